"""The user's own data, as a task and a source for `build_release`."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ...errors import UsageError
from ...release.manifest import Config, slug
from ...release.store import Store
from ...tasks.base import Files, Part, Task
from ...tasks.registry import GROUPS, TASKS
from ...tasks.sources.fetching import FolderSource
from ..options import Options
from .questions.recipe import Recipe
from .records import Reading
from .staging import Staged, stage
from .task import staged_task


class StagedSource(FolderSource):
    def __init__(self, staged: Staged) -> None:
        super().__init__(staged.folder)
        self.staged = staged

    def fetch(self, task: Task, part: Part, limit: int | None = None, seed: int = 0) -> Files:
        return replace(super().fetch(task, part, limit, seed), complete=self.staged.complete)


@contextmanager
def own_task(
    origin: str, name: str, reading: Reading, recipe: Recipe, options: Options, licence: str | None = None
) -> Iterator[tuple[Task, StagedSource]]:
    """Reads and checks `origin`, a path or "hub:OWNER/NAME". The task can be built until the block ends."""
    _check_name(name)
    [split] = options.splits
    manifest = Store(options.out).manifest()
    held = [config for config in manifest.configs.values() if config.task == name] if manifest else []
    limit = options.limit
    if limit and split == "train":  # room for the test questions that will be left out
        limit += max((config.count("test") for config in held if "test" in config.splits), default=0)
    with tempfile.TemporaryDirectory(prefix="pixelworld-convert-") as folder:
        staged = stage(origin, reading, recipe, split, limit, Path(folder))
        task = staged_task(staged, name, split, licence)
        _check_other_split(task, held, options)
        yield task, StagedSource(staged)


def _check_name(name: str) -> None:
    if name in TASKS or name in GROUPS:
        raise UsageError(f"--name {name} is taken by a built-in task or group. Choose another, such as my_{name}.")
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        example = slug(name) if re.fullmatch(r"[a-z]\w*", slug(name), re.ASCII) else "my_data"
        raise UsageError(
            f"--name {name!r} cannot start the name of a config. Use lower-case letters, digits and single "
            f"underscores, with a letter first, as in {example}."
        )


def _check_other_split(task: Task, held: list[Config], options: Options) -> None:
    """The modalities of a task have the same rows, so its splits must have the same modalities."""
    others = [config for config in held if set(config.splits) - set(options.splits)]
    if others and (modalities := {config.modality for config in others}) != set(task.modalities):
        raise UsageError(
            f"{options.out} holds another split of {task.name} as {', '.join(sorted(modalities))}, and this one "
            f"would be {', '.join(sorted(task.modalities))}. Use the same kinds of column, or another --name."
        )
