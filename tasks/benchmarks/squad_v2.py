"""SQuAD v2: questions about Wikipedia passages, half of which their passage does not answer."""

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream

CITATION = """@inproceedings{rajpurkar2018squad2,
  title={Know What You Don't Know: Unanswerable Questions for {SQuAD}},
  author={Rajpurkar, Pranav and Jia, Robin and Liang, Percy},
  booktitle={Proceedings of the 56th Annual Meeting of the Association for Computational Linguistics},
  year={2018}
}"""

ABSTAIN = "unanswerable"


def convert(record: Record, context: Context) -> Example:
    passage, question = Text(record["context"].strip()), record["question"].strip()
    answers = list(dict.fromkeys(answer.strip() for answer in record["answers"]["text"])) or [ABSTAIN]
    closing = prompts.closing(f"a short phrase from the passage, or {ABSTAIN} if it does not say", context.prompt)
    return Example(
        blocks=[passage, Text(f"Question: {question}\n{closing}")],
        context=[passage],
        answer=answers[0],
        answers=answers,
        metric="span",
        meta={"language": "en", "abstain": ABSTAIN},
        source_id=record["id"],
        question=question,
    )


TASK = Task(
    name="squad_v2",
    title="SQuAD v2",
    upstream=Upstream(
        repo="rajpurkar/squad_v2",
        revision="3ffb306f725f7d2ce8394bc1873b24868140c412",
        licence="CC BY-SA 4.0",
        citation=CITATION,
    ),
    parts=[
        Part(
            files=[f"squad_v2/{source_split}-*.parquet"],
            split=split,
            source_split=source_split,
            columns=["id", "context", "question", "answers"],
            expected=rows,
        )
        for split, source_split, rows in (("test", "validation", 11_873), ("train", "train", 130_319))
    ],
    convert=convert,
    modalities=("text", "peap", "semi"),
    prompt_length=1000,
    notes="`test` is upstream's validation split. A reply of `unanswerable` stands for the benchmark's empty answer.",
)
