"""The log that each `--shard` leaves in the release, since a cluster's own output is scattered or lost."""

import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ..release.manifest import Shard, counted
from ..release.store import STATE
from .options import Options
from .planning.plan import Plan
from .progress import Progress, Recorder, Report
from .shard import Job


def log_path(options: Options) -> Path | None:
    if options.shard is None or options.dry_run:
        return None
    return options.out / STATE / "logs" / "shard-{}-of-{}.log".format(*options.shard)


class ShardLog(Recorder):
    """Each line is written at once, so a job that is killed leaves all that it did. A second run appends."""

    def __init__(self, watcher: Progress, path: Path) -> None:
        super().__init__(watcher)
        self._path, self._began = path, time.monotonic()
        self._waiting: list[str] | None = []  # until the plan stands, the folder may be a mistake

    def planned(self, plan: Plan) -> None:
        options, early, self._waiting = plan.options, self._waiting or [], None
        tasks = ", ".join([*(task.task.name for task in plan.tasks), *plan.missing])
        self._write(
            f"Started on {socket.gethostname()}: {tasks}; splits {', '.join(options.splits)}; "
            f"limit {options.limit or 'none'}; seed {options.seed}; style {options.style.name}."
        )
        for line in (*early, *plan.notes):
            self._write(line)
        super().planned(plan)

    def note(self, message: str) -> None:
        self._write(message)
        super().note(message)

    def started(self, jobs: Sequence[Job]) -> None:
        self._write(f"To build: {counted(len(jobs), 'shard')}, {counted(sum(job.records for job in jobs), 'record')}.")
        super().started(jobs)

    def built(self, shard: Shard) -> None:
        damaged = f", {shard.damaged:,} left out as damaged" if shard.damaged else ""
        self._write(f"Built {shard.path}: {counted(shard.rows, 'row')}, {shard.bytes:,} bytes{damaged}.")
        super().built(shard)

    def ended(self, outcome: Report | BaseException) -> None:
        seconds = f"{time.monotonic() - self._began:,.1f} s"
        if isinstance(outcome, BaseException):
            self._write(f"Stopped after {seconds}: {type(outcome).__name__}: {outcome}")
            return
        for cause in (*outcome.missing.values(), *outcome.refused.values()):
            self._write(f"Not built: {cause}")
        self._write(
            f"Finished with status {outcome.exit_status} after {seconds}: built "
            f"{counted(outcome.built_shards, 'shard')} ({counted(outcome.built_rows, 'row')}), "
            f"kept {outcome.kept_shards:,}."
        )

    def _write(self, line: str) -> None:
        if self._waiting is not None:
            self._waiting.append(line)
            return
        with suppress(OSError):  # a full disk is the build's to report
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S%z} {line}\n")
