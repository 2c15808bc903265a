"""V* Bench: multiple-choice questions about small things in large photographs."""

import re

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream
from ..multimodal.pictures import picture

CITATION = """@inproceedings{wu2024vstar,
  title={V*: Guided Visual Search as a Core Mechanism in Multimodal LLMs},
  author={Wu, Penghao and Xie, Saining},
  booktitle={CVPR},
  year={2024}
}"""


def convert(record: Record, context: Context) -> Example:
    text, answer = record["text"].strip(), record["label"].strip()
    options = list(re.finditer(r"^\(([A-Z])\) *(.*)", text, re.M))
    letters = [option[1] for option in options]
    if answer not in letters or letters != [prompts.letter(index) for index in range(len(letters))]:
        raise ValueError(f"the text has no options lettered from (A) that include the label {answer!r}")
    if context.prompt == "cot":
        # What follows the options asks for the letter alone.
        text = f"{text[: options[-1].end()]}\n{prompts.closing(prompts.LETTER, 'cot')}"
    return Example(
        blocks=[picture(record["image"]), Text(text)],
        answer=answer,
        target=answer if context.prompt == "direct" else "",
        choices=[option[2].strip() for option in options],
        metric="choice",
        meta={"recipe": True},
        source_id=record["question_id"],
        question=text[: options[0].start()].strip(),
    )


TASK = Task(
    name="vstar",
    title="V* Bench",
    upstream=Upstream(
        repo="lmms-lab-encoder/vstar-bench",
        revision="b44023b4dca749ed8a76b85eb576627d05a1c174",
        citation=CITATION,
        redistributable=False,
    ),
    parts=[
        Part(
            files=["data/test-*.parquet"],
            subset=category,
            columns=["question_id", "image", "text", "label"],
            where={"category": category},
            expected=rows,
        )
        for category, rows in {"direct_attributes": 115, "relative_position": 76}.items()
    ],
    convert=convert,
    modalities=("semi", "peap"),
    notes="`semi` is the usual setting, with the benchmark's own prompt; `peap` draws the question too.",
    instruction_pattern=r".+\Z",
    shard_rows=100,
    row_bytes=1_500_000,
)
