"""Builds a release: check the sources, lay out the shards, build those that are missing, switch the manifest."""

import errno
import functools
import json
import logging
import socket
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path

from ..errors import PixelWorldError, RenderError, SourceError, UsageError
from ..progress import collected_notes, listening, log, unwatched
from ..release.gallery import remove_gallery
from ..release.manifest import Config, Manifest, Shard, config_name, counted
from ..release.questions import QuestionSet
from ..release.reader import Release
from ..release.store import SAMPLE_FOLDER, Store
from ..release.verify import repeated_ids
from ..renderers.fonts.loading import font_hashes
from ..tasks.base import Task
from ..tasks.sources.fetching import Source
from .decontaminate import decontaminated
from .environment import library_versions
from .estimate import type_notes
from .jobs import Blueprint, TaskLayout
from .merge import merge_task, outdated, record_missing
from .on_ray import load_ray, run_on_ray
from .plan import BuildPlan, make_plan
from .records import TaskRecords
from .replacing import check_replacing, origin_of
from .result import BuildResult
from .settings import Options
from .shard import Job
from .workers import run_locally


def build_release(tasks: Sequence[Task], source: Source, options: Options) -> BuildResult:
    """Build the tasks. One whose source or rows fail is named in the result; any other failure raises."""
    began, store = time.monotonic(), Store(options.out)
    source.bars = options.progress is not unwatched
    if options.executor == "ray":
        load_ray()  # a missing extra is named before any download

    def planned(present: Manifest | None) -> BuildPlan:
        plan = make_plan(tasks, source, options, present)
        if present and not (options.replace or plan.replaces_sample):
            for task_plan in plan.tasks:
                check_replacing(task_plan, source, Release(store.root, present), options)
        return plan

    with collected_notes() as notes:
        plan = planned(present := _present(store, source))
        is_share = options.shard and not options.dry_run
        with _share_log(store, plan) if is_share else nullcontext():
            _announce(plan)
            result = BuildResult(plan, missing=dict(plan.missing))
            if plan.tasks and not options.dry_run:
                with _room_explained(options.out), store.locked(options.shard):
                    if (latest := _present(store, source)) != present:  # another build finished meanwhile
                        plan = planned(latest)
                    result = _Build(store, source, plan).run()
            result.notes, result.seconds = notes, time.monotonic() - began
            for cause in result.failures.values():
                log.debug(f"Not built: {cause}")
            log.debug(f"Finished with status {result.exit_status}. {result.work}")
    return result


def explain_failures(failures: Mapping[str, str]) -> None:
    """Log why tasks failed. When many fail alike, as with no network, the remedy is given once."""
    by_remedy: dict[str, list[str]] = defaultdict(list)
    for task, message in failures.items():
        cause, stop, remedy = message.removeprefix(f"{task}: ").rpartition(". ")
        by_remedy[remedy].append(f"{task}: {cause}{stop}")
    for remedy, causes in by_remedy.items():
        for line in (causes[0] + remedy,) if len(causes) == 1 else (*causes, remedy):
            log.warning(line.rstrip())


def _announce(plan: BuildPlan) -> None:
    if plan.tasks:
        log.info(str(plan))
    for note in plan.notes:
        log.warning(note)
    explain_failures(plan.missing)


def _present(store: Store, source: Source) -> Manifest | None:
    if source.sample and store.holds_real_rows():
        raise UsageError(
            f"{store.root} holds real rows, and sample rows never share a release with them. "
            f"Name another folder, such as --out {store.root}-sample."
        )
    return store.manifest()


@contextmanager
def _room_explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise PixelWorldError(
            f"no room is left to write {out} ({error.strerror}). Finished shards are kept: "
            "free some disk space, and run the same command to go on."
        ) from error


@contextmanager
def _share_log(store: Store, plan: BuildPlan) -> Iterator[None]:
    """Keep what a `--shard` job logs in the release, since a cluster's own output is scattered or lost."""
    options = plan.options
    assert options.shard
    path = store.share_log(*options.shard)

    def write(record: logging.LogRecord) -> None:
        if record.levelno != logging.INFO:  # that is the plan, which every share has
            with suppress(OSError):  # a full disk is the build's to report
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                    file.write(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S%z} {record.getMessage()}\n")

    with listening(write, logging.DEBUG):
        tasks = ", ".join([*(planned.task.name for planned in plan.tasks), *plan.missing])
        log.debug(
            f"Started on {socket.gethostname()}: {tasks}; splits {', '.join(options.splits)}; "
            f"limit {options.limit or 'none'}; seed {options.seed}; style {options.page_style.name}."
        )
        try:
            yield
        except BaseException as error:
            log.debug(f"Stopped: {type(error).__name__}: {error}")
            raise


class _Build:
    """One run, under its lock."""

    def __init__(self, store: Store, source: Source, plan: BuildPlan) -> None:
        self.store, self.source, self.plan, self.options = store, source, plan, plan.options
        self.result = BuildResult(plan, missing=dict(plan.missing))
        self.shards = {**{shard.path: shard for shard in plan.held.shards()}, **store.receipts()}
        # A task that fails is taken out of both.
        self.records = {planned.task.name: TaskRecords(planned, source, plan.options) for planned in plan.tasks}
        self.blueprints: dict[str, list[Blueprint]] = {}

    def run(self) -> BuildResult:
        jobs: list[Job] = []
        for records in list(self.records.values()):
            try:
                jobs += self._lay_out(records)
            except SourceError as error:
                self._fail(records.task, error)
        if jobs:
            self._build(jobs)
        if self.blueprints and not self.options.shard:
            self._commit()
        return self.result

    def _lay_out(self, records: TaskRecords) -> list[Job]:
        """Return the task's shards that are still to be built."""
        task = records.task
        if records.plan.has_train and not records.costly:  # a costly task loses them at the end, unread
            records.foreign_questions = self._other_test_questions(records)
        layout = TaskLayout(records, self.source, self.options)
        blueprints = [layout.blueprint(modality) for modality in records.plan.limits]
        pending = []
        for job in chain.from_iterable(map(self._share, blueprints)):
            shard = self.shards.get(job.path)
            # Built again under --strict, a shard with a substitution or a damaged picture fails at that row.
            fails = shard and self.options.strict and (shard.substituted_rows or shard.damaged)
            if shard and self.store.intact(shard) and not fails:
                self.result.kept_shards += 1
            else:
                pending.append(replace(layout.ready(job), repairs=shard is not None))
        self.blueprints[task.name] = blueprints
        return pending

    def _other_test_questions(self, own: TaskRecords) -> QuestionSet:
        """Return the test questions that the release will hold beside those that the task itself declares."""
        found = [self._held_test_questions]
        for other in (records for records in self.records.values() if records is not own):
            with suppress(SourceError):  # that task fails in its own turn
                found += [other.fetched_questions(part.subset) for part in other.test_parts]
        return QuestionSet.union(found)

    @functools.cached_property
    def _held_test_questions(self) -> QuestionSet:
        """The test questions of the tasks whose test splits this build does not read."""
        held = self.plan.held.without([name for name, records in self.records.items() if records.test_parts])
        with suppress(PixelWorldError):  # a missing shard stops the commit, but must not keep ours from being mended
            return QuestionSet.of_release(Release(self.store.root, held))
        return QuestionSet()

    def _share(self, blueprint: Blueprint) -> list[Job]:
        """A share depends on its config alone, so that jobs agree on it whatever else has failed or finished."""
        if not self.options.shard:
            return blueprint.jobs
        index, count = self.options.shard
        return blueprint.jobs[(index + zlib.crc32(blueprint.config.name.encode())) % count :: count]

    def _build(self, jobs: list[Job]) -> None:
        needed, free = sum(job.records * job.row_bytes for job in jobs), self.plan.free_bytes
        if needed > free:
            log.warning(f"The disk may fill up: about {needed / 1e6:,.0f} MB to write, {free / 1e6:,.0f} MB free.")
        # Text is quick and finds corrupt records early. Then the largest first, so that workers finish together.
        jobs.sort(key=lambda job: (job.maker.modality != "text", -job.records * job.row_bytes))
        totals, done = Counter[str](), Counter[str]()
        for job in jobs:
            totals[_label(job)] += job.records

        def advance(job: Job, records: int) -> None:
            if records:
                done[label := _label(job)] += records
                self.options.progress(label, done[label], totals[label])

        log.debug(f"To build: {counted(len(jobs), 'shard')}, {counted(totals.total(), 'record')}.")
        self.options.progress(_label(jobs[0]), 0, totals[_label(jobs[0])])
        execute = run_on_ray if self.options.executor == "ray" else run_locally
        with closing(execute(jobs, self._wanted, self.store.root, self.options.workers, advance)) as outcomes:
            for job, outcome in outcomes:
                if isinstance(outcome, Shard):
                    self.shards[outcome.path] = outcome
                    self.result.built_shards += 1
                    self.result.built_rows += outcome.rows
                    damaged = f", {outcome.damaged:,} left out as damaged" if outcome.damaged else ""
                    log.debug(
                        f"Built {outcome.path}: {counted(outcome.rows, 'row')}, {outcome.bytes:,} bytes{damaged}."
                    )
                elif not isinstance(outcome, SourceError | RenderError):
                    raise outcome
                elif self._wanted(job):
                    self._fail(job.task, outcome)

    def _wanted(self, job: Job) -> bool:
        return job.task.name in self.blueprints

    def _fail(self, task: Task, error: SourceError | RenderError) -> None:
        del self.records[task.name]
        self.blueprints.pop(task.name, None)
        (self.result.refused if isinstance(error, RenderError) else self.result.missing)[task.name] = str(error)
        log.warning(f"{task.name} is stopped; the cause is given at the end.")

    def _commit(self) -> None:
        held = manifest = self.plan.held
        for records in list(self.records.values()):
            try:
                manifest = self._with_task(manifest, records)
            except SourceError as error:
                self._fail(records.task, error)
        if not self.result.configs:
            return
        reasons = dict.fromkeys(self.result.missing, "its source was unavailable or corrupt")
        manifest = record_missing(manifest, reasons | dict.fromkeys(self.result.refused, "a row could not be drawn"))
        manifest = decontaminated(Release(self.store.root, manifest))
        self.result.configs = [manifest.configs[config.name] for config in self.result.configs]
        if manifest.configs != held.configs:
            manifest = replace(manifest, libraries=library_versions(), fonts={**manifest.fonts, **font_hashes()})
        self.store.commit(manifest, self._superseded())
        plans = [records.plan for records in self.records.values()]
        self.store.record_origins(
            {f"{plan.task.name}/{part.split}": origin_of(plan, self.source) for plan in plans for part, _ in plan.asked}
        )
        if self.plan.replaces_sample:
            remove_gallery(self.store.root)

    def _with_task(self, manifest: Manifest, records: TaskRecords) -> Manifest:
        """Return the manifest with the task's new configs, and say what the user should know of them."""
        task, variant = records.task, self.options.variant(records.task)
        configs = [blueprint.finished(self.shards) for blueprint in self.blueprints[task.name]]
        if not any(section.rows for config in configs for section in config.sections):
            raise _no_rows(configs[0])
        is_new = manifest.configs.get(configs[0].name) != configs[0]
        if is_new and (problem := repeated_ids(Release(self.store.root, manifest), configs[0])):
            raise SourceError(problem)
        manifest = merge_task(manifest, task, variant, configs, records.unbuilt_questions(configs))
        for config in configs:
            own = manifest.configs.get(config_name(task.name, None, variant, config.modality))
            self.result.configs.append(own or manifest.configs[config.name])
        release, built = Release(self.store.root, manifest), self.result.configs[-1]
        notes = [*_surprises(built), *outdated(release, built)]
        if not records.plan.tried:
            sections = [section for config in configs if config.style for section in config.sections]
            drawn = (json.loads(row["render"]) for row in release.section_rows(sections, ["render"]))
            notes += type_notes(task.name, drawn, self.options, "rows")
        for note in notes:
            log.warning(note)
        return manifest

    def _superseded(self) -> Iterator[Shard]:
        """Yield leftovers of other settings for the sections just built. Those of others may be someone's work."""
        jobs = (job for blueprints in self.blueprints.values() for blueprint in blueprints for job in blueprint.jobs)
        folders = {job.path.rpartition("-")[0] for job in jobs}  # up to the fingerprint
        for path, shard in self.store.receipts().items():
            if path.rpartition("-")[0] in folders or (path.startswith(f"{SAMPLE_FOLDER}/") and not self.source.sample):
                yield shard


def _label(job: Job) -> str:
    """Text and images are counted apart: one rate could not tell the time left for both."""
    return "text" if job.maker.modality == "text" else "images"


def _no_rows(config: Config) -> SourceError:
    changes = config.changes()
    if changes.damaged:
        return SourceError(
            f"{config.task}: no row is left, since {counted(changes.damaged, 'row')} had a picture or video that is "
            "absent or damaged. --strict names the first; fetch or copy the files again."
        )
    if changes.test_questions:
        return SourceError(
            f"{config.task}: no row is left, since every question is in a test split of this release. "
            "Give it other questions, or build it into another folder with --out."
        )
    return SourceError(f"{config.task}: the source has no labelled row that is left to build.")


def _surprises(config: Config) -> Iterator[str]:
    if damaged := config.changes().damaged:
        yield (
            f"{config.task} is built without {counted(damaged, 'row')} whose picture or video is absent or "
            "damaged. --strict stops at the first, and names it."
        )
    yield from (f"{miscount}." for miscount in config.miscounts())
