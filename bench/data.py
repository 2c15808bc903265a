"""The real rows that the benchmarks run on."""

import os
from pathlib import Path
from typing import NamedTuple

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
