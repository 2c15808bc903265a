"""A task of your own. Render it with: pixelworld render --tasks docs/examples/capitals/task.py --out capitals"""

from pixelworld import Example, Part, Task, Text, Upstream

LEAD_IN = {"direct": "Reply with one line:", "cot": "Think step by step, then end with this line:"}


def convert(record, context):
    if record["capital"] is None:
        return None  # unlabelled: left out, and counted
    question = f"What is the capital of {record['country']}?"
    return Example(
        blocks=[Text(f"{question}\n{LEAD_IN[context.prompt]}\nAnswer: <a city>")],
        answer=record["capital"],
        metric="exact",
        source_id=record["code"],
        question=question,
    )


TASK = Task(
    name="capitals",
    upstream=Upstream(folder="data", licence="CC0-1.0"),
    parts=[
        Part(files=["test.jsonl"], columns=["code", "country", "capital"]),
        Part(files=["train.jsonl"], columns=["code", "country", "capital"], split="train", source_split="train"),
    ],
    convert=convert,
)
