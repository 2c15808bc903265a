"""Builds a release: check the sources, lay out the shards, build those that are missing, switch the manifest."""

import errno
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain

from ..errors import PixelWorldError, RenderError, SourceError, UsageError
from ..release.gallery.file import GALLERY, is_gallery
from ..release.locking import lock_job, lock_release
from ..release.manifest import Config, Manifest, Shard, config_name, counted
from ..release.reader import Release
from ..release.schema import Row
from ..release.store import SAMPLE_FOLDER, Store
from ..release.verify import repeated_ids
from ..renderers.fonts.loading import font_hashes
from ..tasks.base import Task
from ..tasks.sources.fetching import Source
from .environment import library_versions
from .executors.choice import choose_executor
from .jobs import Blueprint, TaskLayout
from .merge import merge_task, record_missing
from .options import Options
from .outdated import outdated
from .planning.legibility import type_notes
from .planning.plan import Plan, TaskPlan, make_plan
from .progress import Progress, Recorder, Report
from .shard import Job
from .shard_log import ShardLog, log_path


def build_release(tasks: Sequence[Task], source: Source, options: Options, progress: Progress | None = None) -> Report:
    """A task whose source or rows fail is reported, and the others are built. Any other failure raises."""
    watcher, log = progress or Progress(), log_path(options)
    recorder = ShardLog(watcher, log) if log else Recorder(watcher)
    try:
        report = replace(_plan_and_build(tasks, source, options, recorder), notes=recorder.notes)
    except BaseException as error:
        recorder.ended(error)
        raise
    recorder.ended(report)
    return report


def _plan_and_build(tasks: Sequence[Task], source: Source, options: Options, progress: Progress) -> Report:
    store = Store(options.out)
    source.note, source.bars = progress.note, progress.shows_downloads
    choose_executor(options)  # a missing extra is named before any download
    present = _present(store, source)
    plan = make_plan(tasks, source, options, present)
    progress.planned(plan)
    if options.dry_run or not plan.tasks:
        return Report(plan, missing=plan.missing)
    try:
        lock = (
            lock_job(store.root, *options.shard, progress.note)
            if options.shard
            else lock_release(store.root, progress.note)
        )
        with lock:
            if (latest := _present(store, source)) != present:  # another build finished meanwhile
                present, plan = latest, make_plan(tasks, source, options, latest)
            try:
                return _Build(store, source, options, progress, plan, present).run()
            finally:
                if not options.shard:
                    store.sweep()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise PixelWorldError(
            f"no room is left to write {options.out} ({error.strerror}). Finished shards are kept: "
            "free some disk space, and run the same command to go on."
        ) from error


def _present(store: Store, source: Source) -> Manifest | None:
    if source.sample and store.holds_real_rows():
        raise UsageError(
            f"{store.root} holds real rows, and sample rows never share a release with them. "
            f"Name another folder, such as --out {store.root}-sample."
        )
    return store.manifest()


def _no_rows(config: Config) -> SourceError:
    if damaged := config.changes().damaged:
        return SourceError(
            f"{config.task}: no row is left, since {counted(damaged, 'row')} had a picture or video that is absent or "
            "damaged. --strict names the first; fetch or copy the files again."
        )
    return SourceError(f"{config.task}: the source has no labelled row that is left to build.")


def _render_records(release: Release, configs: Sequence[Config]) -> Iterator[Row]:
    sections = (section for config in configs if config.modality != "text" for section in config.sections)
    for shard in (shard for section in sections for shard in section.shards):
        yield from (json.loads(row["render"]) for row in release.shard_rows(shard, ["render"]))


class _Build:
    """One run, under its lock."""

    def __init__(
        self, store: Store, source: Source, options: Options, progress: Progress, plan: Plan, present: Manifest | None
    ) -> None:
        self.store, self.source, self.options, self.progress, self.plan = store, source, options, progress, plan
        self.held = Manifest(sample=source.sample) if present is None or plan.replaces_sample else present
        self.report = Report(plan, missing=dict(plan.missing))
        self.blueprints: dict[str, list[Blueprint]] = {}  # of the tasks that have not failed
        self.shards = {**{shard.path: shard for shard in self.held.shards()}, **store.receipts()}

    def run(self) -> Report:
        if not self.options.shard:
            self.store.sweep()  # first, since a full disk may be why the last run stopped
        jobs: list[Job] = []
        for task_plan in self.plan.tasks:
            try:
                jobs += self._lay_out(task_plan)
            except SourceError as error:
                self._fail(task_plan.task, error)
        self._build(jobs)
        if self.blueprints and not self.options.shard:
            self._commit()
        return self.report

    def _lay_out(self, plan: TaskPlan) -> list[Job]:
        """The task's shards that are still to be built."""
        layout = TaskLayout(plan, self.source, self.options, Release(self.store.root, self.held))
        blueprints = self.blueprints[plan.task.name] = [layout.blueprint(modality) for modality in plan.limits]
        pending = []
        for job in chain.from_iterable(map(self._share, blueprints)):
            shard = self.shards.get(job.path)
            # Built again under --strict, a shard with a substitution or a damaged picture fails at that row.
            fails = shard and self.options.strict and (shard.substituted_rows or shard.damaged)
            if shard and self.store.intact(shard) and not fails:
                self.report.kept_shards += 1
            else:
                pending.append(replace(layout.ready(job), repairs=shard is not None))
        return pending

    def _share(self, blueprint: Blueprint) -> list[Job]:
        """A share depends on its config alone, so that jobs agree on it whatever else has failed or finished."""
        jobs = list(chain.from_iterable(blueprint.jobs))
        if not self.options.shard:
            return jobs
        index, count = self.options.shard
        return jobs[(index + zlib.crc32(blueprint.config.name.encode())) % count :: count]

    def _build(self, jobs: list[Job]) -> None:
        if not jobs:
            return
        needed, free = sum(job.records * job.row_bytes for job in jobs), self.plan.free_bytes
        if needed > free:
            self.progress.note(
                f"The disk may fill up: about {needed / 1e6:,.0f} MB to write, {free / 1e6:,.0f} MB free."
            )
        # Text is quick and finds corrupt records early. Then the largest first, so that workers finish together.
        jobs.sort(key=lambda job: (job.maker.modality != "text", -job.records * job.row_bytes))
        self.progress.started(jobs)
        with closing(choose_executor(self.options)(jobs, self._wanted, self.options, self.progress)) as outcomes:
            for job, outcome in outcomes:
                if isinstance(outcome, Shard):
                    self.shards[outcome.path] = outcome
                    self.report.built_shards += 1
                    self.report.built_rows += outcome.rows
                    self.progress.built(outcome)
                elif not isinstance(outcome, SourceError | RenderError):
                    raise outcome
                elif self._wanted(job):
                    self._fail(job.task, outcome)

    def _wanted(self, job: Job) -> bool:
        return job.task.name in self.blueprints

    def _fail(self, task: Task, error: SourceError | RenderError) -> None:
        self.blueprints.pop(task.name, None)
        (self.report.refused if isinstance(error, RenderError) else self.report.missing)[task.name] = str(error)
        self.progress.note(f"{task.name} is stopped; the cause is given at the end.")

    def _commit(self) -> None:
        manifest = self.held
        for task, tried in ((plan.task, plan.tried) for plan in self.plan.tasks if plan.task.name in self.blueprints):
            configs = [blueprint.finished(self.shards) for blueprint in self.blueprints[task.name]]
            if not any(section.rows for config in configs for section in config.sections):
                self._fail(task, _no_rows(configs[0]))
                continue
            new = self.held.configs.get(configs[0].name) != configs[0]
            if new and (problem := next(repeated_ids(Release(self.store.root, manifest), configs[0]), None)):
                self._fail(task, SourceError(problem))
                continue
            variant = self.options.variant(task)
            manifest = merge_task(manifest, task, variant, configs)
            for config in configs:
                own = manifest.configs.get(config_name(task.name, None, variant, config.modality))
                self.report.configs.append(own or manifest.configs[config.name])
            self._check_counts(self.report.configs[-1])
            release = Release(self.store.root, manifest)
            unchecked = () if tried else _render_records(release, configs)
            for note in chain(
                outdated(release, task, self.report.configs[-1]), type_notes(task.name, unchecked, self.options, "rows")
            ):
                self.progress.note(note)
        if not self.report.configs:
            return
        reasons = dict.fromkeys(self.report.missing, "its source was unavailable or corrupt")
        manifest = record_missing(manifest, reasons | dict.fromkeys(self.report.refused, "a row could not be drawn"))
        if manifest.configs != self.held.configs:
            manifest = replace(manifest, libraries=library_versions(), fonts={**manifest.fonts, **font_hashes()})
        self.store.commit(manifest, self._superseded())
        if self.plan.replaces_sample and is_gallery(gallery := self.store.root / GALLERY):
            gallery.unlink()

    def _superseded(self) -> Iterator[Shard]:
        """Leftovers of other settings for the sections just built. Those of others may be someone's work."""
        jobs = (job for blueprint in chain.from_iterable(self.blueprints.values()) for job in chain(*blueprint.jobs))
        folders = {job.path.rpartition("-")[0] for job in jobs}  # up to the fingerprint
        for path, shard in self.store.receipts().items():
            if path.rpartition("-")[0] in folders or (path.startswith(f"{SAMPLE_FOLDER}/") and not self.source.sample):
                yield shard

    def _check_counts(self, config: Config) -> None:
        if damaged := config.changes().damaged:
            self.progress.note(
                f"{config.task} is built without {counted(damaged, 'row')} whose picture or video is absent or "
                "damaged. --strict stops at the first, and names it."
            )
        for section in config.sections:
            if section.miscounted:
                self.progress.note(
                    f"{config.task}/{section.subset}/{section.split} has {section.source_rows:,} rows; "
                    f"{section.expected_rows:,} were expected."
                )
