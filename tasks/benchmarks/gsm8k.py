"""GSM8K: grade-school word problems, each with a worked solution and a whole number as its result."""

import re

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream

CITATION = """@article{cobbe2021gsm8k,
  title={Training Verifiers to Solve Math Word Problems},
  author={Cobbe, Karl and Kosaraju, Vineet and Bavarian, Mohammad and others},
  journal={arXiv preprint arXiv:2110.14168},
  year={2021}
}"""

# The direct prompt does not ask for working and does not forbid it, so that the worked solution is a valid reply.
CLOSINGS = {
    "direct": "End your reply with a line in this form:\nAnswer: <a number>",
    "cot": prompts.closing("a number", "cot"),
}


def convert(record: Record, context: Context) -> Example:
    solution, marker, result = record["answer"].rpartition("####")
    answer = result.strip().replace(",", "")
    if not marker or not re.fullmatch(r"-?\d+(\.\d+)?", answer):
        raise ValueError("the solution does not end in '#### <number>'")
    question = record["question"].strip()
    return Example(
        blocks=[Text(f"{question}\n{CLOSINGS[context.prompt]}")],
        answer=answer,
        target=prompts.reply(answer, re.sub(r"<<.*?>>", "", solution).strip()),
        metric="number",
        question=question,
    )


TASK = Task(
    name="gsm8k",
    title="GSM8K",
    upstream=Upstream(
        repo="openai/gsm8k", revision="740312add88f781978c0658806c59bc2815b9866", licence="MIT", citation=CITATION
    ),
    parts=[
        Part(
            files=[f"main/{split}-*.parquet"],
            split=split,
            source_split=split,
            columns=["question", "answer"],
            expected=rows,
        )
        for split, rows in {"test": 1319, "train": 7473}.items()
    ],
    convert=convert,
    notes="Answers are compared as numbers, without thousands commas; the paper's code compares raw text.",
)
