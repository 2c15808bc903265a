"""Small tasks and data files for the tests of sources and readers."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from pixelworld.renderers.blocks import Text
from pixelworld.tasks import reading
from pixelworld.tasks.base import Example, Part, Task, Upstream

PIN = "ab" * 20
REPO = "acme/sums"
PART = Part(files=["data/test-*"], columns=["question", "answer"])


def convert(record, context):
    return None if record["answer"] is None else Example(blocks=[Text(record["question"])], answer=record["answer"])


def make_task(repo=REPO, revision=PIN, **fields):
    upstream = Upstream(repo=repo, revision=revision)
    return Task(**{"name": "sums", "upstream": upstream, "parts": [PART], "convert": convert, **fields})


def sums(start, stop):
    return [{"question": f"{n} + 1?", "answer": str(n + 1), "odd": n % 2 == 1} for n in range(start, stop)]


def write(path, records, **parquet_options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path, **parquet_options)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    else:
        path.write_text(json.dumps(records))
    return path


def write_repository(root, repo=REPO):
    """Three test files of four rows, and a train file that no test part needs."""
    for index in range(3):
        write(root / repo / f"data/test-0000{index}-of-00003.parquet", sums(4 * index, 4 * index + 4))
    write(root / repo / "data/train-00000-of-00001.parquet", sums(100, 104))
    return root / repo


def read_all(source, task, part=PART, prompt="direct", limit=None):
    files = source.fetch(task, part, limit)
    return list(reading.entries(task, part, files, prompt, 0, reading.count(task, part, files)))


def row_of(example):
    """As much of a release's row as grading needs."""
    meta = json.dumps({**example.meta, "metric": example.metric})
    answers = example.answers or [example.answer]
    return {"answer": example.answer, "answers": answers, "choices": example.choices, "meta": meta}
