"""ARC: grade-school science questions, in an easy and a challenging set."""

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream

CITATION = """@article{clark2018arc,
  title={Think you have Solved Question Answering? Try {ARC}, the {AI2} Reasoning Challenge},
  author={Clark, Peter and Cowhey, Isaac and Etzioni, Oren and Khot, Tushar and Sabharwal, Ashish and
          Schoenick, Carissa and Tafjord, Oyvind},
  journal={arXiv preprint arXiv:1803.05457},
  year={2018}
}"""

ROWS = {"Easy": {"test": 2376, "train": 2251}, "Challenge": {"test": 1172, "train": 1119}}


def convert(record: Record, context: Context) -> Example | None:
    # Some questions label their options 1 to 4. All are shown with letters.
    key, labels = record["answerKey"], record["choices"]["label"]
    if not key:
        return None
    if key not in labels:
        raise ValueError(f"the answer key {key!r} is not among the labels {labels}")
    question = record["question"].strip()
    choices = [choice.strip() for choice in record["choices"]["text"]]
    return Example(
        blocks=[Text(prompts.multiple_choice(question, choices, context.prompt))],
        answer=prompts.letter(labels.index(key)),
        choices=choices,
        metric="choice",
        source_id=record["id"],
        question=question,
    )


TASK = Task(
    name="arc",
    title="ARC",
    upstream=Upstream(
        repo="allenai/ai2_arc",
        revision="210d026faf9955653af8916fad021475a3f00453",
        licence="CC BY-SA 4.0",
        citation=CITATION,
    ),
    parts=[
        Part(
            files=[f"ARC-{level}/{split}-*.parquet"],
            subset=level.lower(),
            split=split,
            source_split=split,
            columns=["id", "question", "choices", "answerKey"],
            expected=rows,
        )
        for level, splits in ROWS.items()
        for split, rows in splits.items()
    ],
    convert=convert,
    average="subsets",
    notes="Options that upstream numbers 1 to 4 are lettered like the rest.",
)
