"""A small task in a user's file. Files in the folder at TOY_SIGNALS let a test stop it at a chosen record."""

import os
import signal
import sys
import time
from pathlib import Path

from pixelworld import Example, Part, Task, Text, Upstream


def obey(signals, record):
    (signals / f"pid-{os.getpid()}").write_text(" ".join(sys.modules))
    if (signals / f"die-{record['id']}").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    hold = signals / f"hold-{record['id']}"
    if hold.exists():
        (signals / f"held-{os.getpid()}").touch()
    while hold.exists():
        time.sleep(0.02)


def convert(record, context):
    if signals := os.environ.get("TOY_SIGNALS"):
        obey(Path(signals), record)
    if record["answer"] is None:
        return None
    instruction = "Think, then answer." if context.prompt == "cot" else "Answer."
    blocks = [Text(instruction), Text(record["question"])]
    return Example(blocks=blocks, answer=record["answer"].strip(), source_id=record["id"], question=record["question"])


def toy(name):
    parts = [
        Part(files=[f"{subset}-{split}.jsonl"], subset=subset, split=split, source_split=split, expected=expected)
        for split, expected in (("test", 4), ("train", None))
        for subset in ("red", "blue")
    ]
    upstream = Upstream(repo=f"toys/{name}", licence="CC0", citation="@misc{toy}")
    return Task(name=name, upstream=upstream, parts=parts, convert=convert, shard_rows=2)


TASK = toy("toy")
