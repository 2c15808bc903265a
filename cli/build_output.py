"""What a build prints: the plan and the summary on standard output, progress and problems on standard error."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from typing import Self

from tqdm import tqdm

from ..build.planning.plan import Plan
from ..build.progress import Progress, Report
from ..build.shard import Job
from ..build.shard_log import log_path
from ..release.manifest import Config, counted
from .printing import print_columns, size


class _Bar(tqdm):  # type: ignore[misc]
    monitor_interval = 0
    _lock = threading.RLock()  # tqdm's own is a semaphore between processes, which a killed build would leak


class BuildPrinter(Progress):
    shows_downloads = True

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._totals: Counter[str] = Counter()
        self._bars: dict[str, _Bar] = {}
        self._told: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for bar in self._bars.values():
            bar.close()

    def planned(self, plan: Plan) -> None:
        self._told = dict(plan.missing)
        if plan.tasks:
            _print_plan(plan)
        sys.stdout.flush()
        for note in plan.notes:
            self.note(note)
        self._explain(plan.missing)

    def note(self, message: str) -> None:
        _Bar.write(f"pixelworld: {message}", file=sys.stderr)

    def started(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            self._totals[_kind(job)] += job.records
        self._open_bar(_kind(jobs[0]))

    def advanced(self, job: Job, records: int) -> None:
        bar = self._open_bar(_kind(job))
        bar.update(records)
        if bar.n >= self._totals[_kind(job)]:
            bar.close()

    def summary(self, report: Report) -> None:
        options, failed = report.plan.options, {**report.missing, **report.refused}
        work = (
            f"Built {counted(report.built_shards, 'shard')} ({counted(report.built_rows, 'row')}) "
            f"and kept {report.kept_shards:,}, in {time.monotonic() - self._began:,.1f} s."
        )
        if report.configs:
            print()
            _print_configs(report.configs)
            print(f"\n{work} The {'sample ' if report.plan.sample else ''}release is in {options.out}.")
        elif options.shard and not options.dry_run and (report.built_shards or report.kept_shards or not failed):
            print(f"{work} When every share is done, run the same command without --shard to write the manifest.")
        if log := log_path(options):
            print(f"This share's log is {log}.")
        sys.stdout.flush()
        self._explain({task: cause for task, cause in failed.items() if self._told.get(task) != cause})
        if failed:
            self.note(f"{'Cannot be' if options.dry_run else 'Not'} built: {', '.join(failed)}.")

    def _explain(self, failures: dict[str, str]) -> None:
        """When many tasks fail alike, as with no network, the remedy is given once."""
        by_remedy: dict[str, list[str]] = {}
        for task, message in failures.items():
            cause, stop, remedy = message.removeprefix(f"{task}: ").rpartition(". ")
            by_remedy.setdefault(remedy, []).append(f"{task}: {cause}{stop}")
        for remedy, causes in by_remedy.items():
            for line in (causes[0] + remedy,) if len(causes) == 1 else (*causes, remedy):
                self.note(line.rstrip())

    def _open_bar(self, kind: str) -> _Bar:
        if kind not in self._bars:
            self._bars[kind] = _Bar(
                desc=kind,
                total=self._totals[kind],
                unit=" rows",
                smoothing=0.05,
                miniters=1,
                mininterval=0.2,
                disable=None,  # unless it is a terminal
                file=sys.stderr,
            )
        return self._bars[kind]


def _kind(job: Job) -> str:
    """Text and images have a bar each: one rate could not tell the time left for both."""
    return "text" if job.maker.modality == "text" else "images"


def _print_plan(plan: Plan) -> None:
    rows = [["task", "modalities", "splits", "rows", "download", "output (about)"]]
    for task in plan.tasks:
        splits = dict.fromkeys(split for limits in task.limits.values() for _, split in limits)
        figures = ["?" if task.rows is None else f"{task.rows:,}", size(task.download_bytes), size(task.output_bytes)]
        rows.append([task.task.name, ",".join(task.limits), ",".join(splits), *figures])
    print_columns(rows, numbers=(3, 4, 5))
    counted = all(task.rows is not None for task in plan.tasks)
    print(
        f"\nDownload {size(sum(task.download_bytes for task in plan.tasks))}; "
        f"output {'about' if counted else 'over'} {size(sum(task.output_bytes for task in plan.tasks))}; "
        f"free disk {size(plan.free_bytes)} at {plan.options.out}."
    )
    if plan.sample:
        print("The source is the sample: model-written questions, not the benchmarks.")
    if plan.replaces_sample:
        print(f"The sample release in {plan.options.out} will be replaced whole.")


def _print_configs(configs: Sequence[Config]) -> None:
    splits = sorted({split for config in configs for split in config.splits})
    rows = [["config", *(f"{split} rows" for split in splits), "size", ""]]
    for config in configs:
        counts = [f"{config.count(split):,}" if split in config.splits else "" for split in splits]
        total = sum(shard.bytes for split in config.splits for shard in config.shards(split))
        rows.append([config.name, *counts, size(total), _remarks(config)])
    print_columns(rows, numbers=range(1, len(splits) + 2))


def _remarks(config: Config) -> str:
    changes = config.changes()
    escapes = sum(sum(shard.substitutions.values()) for split in config.splits for shard in config.shards(split))
    remarks = {
        f"only {', '.join(config.subsets)}": config.unbuilt,
        f"{counted(changes.damaged, 'row')} left out for an absent or damaged picture or video": changes.damaged,
        f"{changes.unlabelled:,} unlabelled left out": changes.unlabelled,
        f"{counted(changes.test_questions, 'test question')} left out of train": changes.test_questions,
        f"{counted(escapes, 'substitution')} in {counted(changes.substituted_rows, 'row')}, "
        f"{changes.rows_without_glyph:,} of them lacking a glyph": escapes,
    }
    return "; ".join(remark for remark, count in remarks.items() if count)
