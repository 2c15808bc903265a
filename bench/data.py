"""The real rows that the benchmarks run on."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from pixelworld.tasks import reading
from pixelworld.tasks.base import Entry, Files, Part, Task
from pixelworld.tasks.registry import TASKS
from pixelworld.tasks.sources.fetching import open_source


class Rows(NamedTuple):
    task: Task
    part: Part
    files: Files

    def entries(self, start: int, stop: int) -> list[Entry]:
        return list(filter(None, reading.entries(*self, self.task.default_prompt, start, stop)))


def source_name() -> str:
    """The copies in PIXELWORLD_TEST_DATA if it is set, and otherwise the Hub."""
    folder = os.environ.get("PIXELWORLD_TEST_DATA")
    return str(Path(folder, "hub")) if folder else "hub"


def real_rows(name: str, subset: str = "main") -> Rows:
    task = TASKS[name]
    part = next(part for part in task.parts if (part.split, part.subset) == ("test", subset))
    return Rows(task, part, open_source(source_name()).fetch(task, part, None))


def column(name: str, subset: str, column: str) -> list[str]:
    """A column of a task's upstream Parquet files, as it is there."""
    files = real_rows(name, subset).files
    return [value for path in files.paths for value in pq.read_table(files.root / path)[column].to_pylist()]


def prose() -> list[str]:
    """BoolQ's paragraphs from Wikipedia, each once."""
    return list(dict.fromkeys(column("superglue", "boolq", "passage")))


def cut_into(words: Iterator[str], characters: int, count: int) -> list[str]:
    """`count` texts of about that many characters."""
    texts = []
    for _ in range(count):
        text = next(words)
        while len(text) < characters:
            text += f" {next(words)}"
        texts.append(text)
    return texts
