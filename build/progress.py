"""What a build tells whoever watches it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..errors import RenderError, SourceError
from ..release.manifest import Config, Shard, counted
from .planning.plan import Plan
from .shard import Job


class Progress:
    """Hears everything and shows nothing."""

    shows_downloads = False  # whether the Hub's client may draw its own progress bars

    def planned(self, plan: Plan) -> None:
        """Every source is checked, and nothing is downloaded or rendered yet."""

    def note(self, message: str) -> None:
        """Something that the user should know now."""

    def started(self, jobs: Sequence[Job]) -> None:
        """These shards are still to be built."""

    def advanced(self, job: Job, records: int) -> None:
        """More of a job's records are done; fewer if negative, when a job starts again."""

    def built(self, shard: Shard) -> None:
        """One more shard is on disk."""


class Recorder(Progress):
    """Passes everything on, and keeps the notes for the result."""

    def __init__(self, watcher: Progress) -> None:
        self._watcher, self.shows_downloads = watcher, watcher.shows_downloads
        self.notes: list[str] = []

    def planned(self, plan: Plan) -> None:
        self.notes += plan.notes
        self._watcher.planned(plan)

    def note(self, message: str) -> None:
        self.notes.append(message)
        self._watcher.note(message)

    def started(self, jobs: Sequence[Job]) -> None:
        self._watcher.started(jobs)

    def advanced(self, job: Job, records: int) -> None:
        self._watcher.advanced(job, records)

    def built(self, shard: Shard) -> None:
        self._watcher.built(shard)

    def ended(self, outcome: "Report | BaseException") -> None:
        """The caller learns that by itself."""


@dataclass(repr=False)
class Report:
    """How a build ended."""

    plan: Plan
    configs: list[Config] = field(default_factory=list)  # those asked for that are now whole
    missing: dict[str, str] = field(default_factory=dict)  # by task: why its source gave no rows
    refused: dict[str, str] = field(default_factory=dict)  # by task: why a row could not be drawn
    notes: list[str] = field(default_factory=list)  # what the user should know
    built_shards: int = 0
    built_rows: int = 0
    kept_shards: int = 0

    @property
    def out(self) -> Path:
        return self.plan.options.out

    @property
    def config_names(self) -> list[str]:
        return [config.name for config in self.configs]

    @property
    def exit_status(self) -> int:
        return 1 if self.refused else 3 if self.missing else 0

    def check(self) -> Self:
        """Raise if a task could not be built."""
        if failures := [*self.refused.values(), *self.missing.values()]:
            raise (RenderError if self.refused else SourceError)("\n".join(failures))
        return self

    def __fspath__(self) -> str:
        """The result stands for its release wherever a path is wanted."""
        return str(self.out)

    def __repr__(self) -> str:
        lines = [f"{'A plan for the' if self.plan.options.dry_run else 'The'} release in {self.out}"]
        for config in self.configs:
            counts = (counted(config.count(split), f"{split} row") for split in config.splits)
            lines.append(f"{config.name}: {', '.join(counts)}")
        if self.plan.options.dry_run:
            lines += [f"{task.task.name}: about {task.output_bytes / 1e6:,.1f} MB" for task in self.plan.tasks]
        elif self.plan.options.shard:
            lines.append("This was one share. When all are done, make the same call without `shard` to finish it.")
        failures = (f"Not built: {cause}" for cause in (*self.refused.values(), *self.missing.values()))
        return "\n  ".join([*lines, *self.notes, *failures])
