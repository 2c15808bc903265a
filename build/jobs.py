"""Fetches a planned task's files, and lays out its configs: every section's fingerprint, and every shard's job."""

import functools
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from ..release.manifest import SPLITS, Config, Section, Shard, config_name, digest, slug
from ..release.questions import QuestionSet, stored_hashes
from ..release.reader import Release
from ..release.store import REAL_FOLDER, SAMPLE_FOLDER
from ..renderers.document import RENDERER_VERSION
from ..renderers.style import load_style
from ..tasks import reading
from ..tasks.base import Entry, Files, Modality, Part
from ..tasks.sources.fetching import Source
from .environment import drawing_environment, picture_environment, reading_environment
from .options import Options
from .planning.plan import TaskPlan
from .planning.sizes import row_bytes, shard_path, shard_ranges
from .rows import RowMaker, question_hash
from .shard import Job

_ROW_FORMAT = 2  # raised when the columns change, which a new format of the manifest need not do
_PROBED_RECORDS = 50


@dataclass(frozen=True)
class Blueprint:
    """A config whose shards are still to be built."""

    config: Config  # its sections have no shards yet
    jobs: list[list[Job]]  # by section

    def finished(self, shards: Mapping[str, Shard]) -> Config:
        sections = (
            replace(section, shards=tuple(shards[job.path] for job in jobs))
            for section, jobs in zip(self.config.sections, self.jobs, strict=True)
        )
        return replace(self.config, sections=tuple(sections))


def _names(parts: Iterable[Part]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"{part.subset}/{part.split}" for part in parts))


class TaskLayout:
    """`release` is asked for the test questions of a task that declares no test part of its own."""

    def __init__(self, plan: TaskPlan, source: Source, options: Options, release: Release | None = None) -> None:
        self._plan, self._task, self._source, self._options = plan, plan.task, source, options
        self._wording = options.wording_for(plan.task)
        self._test_parts = [part for part in plan.parts if part.split == "test"]
        self._release = release
        self._fetched: dict[tuple[int, int | None], tuple[Files, int]] = {}
        self._lengths: dict[int, int] = {}
        self._stops: dict[tuple[int, int], int] = {}

    def blueprint(self, modality: Modality) -> Blueprint:
        task, options, drawn = self._task, self._options, modality != "text"
        limits = self._plan.limits[modality]
        # A text config may hold source pictures, but nothing in it depends on the seed or the style.
        style, seed = (options.style, options.seed) if drawn else (load_style("paper"), 0)
        maker = RowMaker(
            modality=modality,
            prompt=self._wording.kind,
            style=style,
            seed=seed,
            sample=self._source.sample,
            strict=options.strict,
        )
        laid_out = []
        splits = [split for split in SPLITS if any(split == theirs for _, theirs in limits)]
        for split in splits:
            taken: Counter[str] = Counter()  # two parts may share a subset, and so its limit
            for part in self._plan.parts:
                if part.split == split and (part.subset, split) in limits:
                    section, jobs = self._section(part, maker, limits[part.subset, split], taken[part.subset])
                    taken[part.subset] += sum(job.records for job in jobs)
                    laid_out.append((section, jobs))
        config = Config(
            task=task.name,
            variant=options.variant(task, modality),
            modality=modality,
            prompt=self._wording.name,
            style=json.loads(json.dumps(style.to_dict())) if drawn else None,
            seed=seed if drawn else None,
            average=task.average,
            source=self._source.kind_for(task),
            revision=next(iter(self._fetched.values()))[0].revision,
            task_version=task.version,
            renderer_version=RENDERER_VERSION if drawn else None,
            sections=tuple(section for section, _ in laid_out),
            absent=_names(part for part in self._plan.absent if (part.subset, part.split) in limits),
            unbuilt=_names(
                part for part in task.parts if part.split in splits and (part.subset, part.split) not in limits
            ),
        )
        return Blueprint(config, [jobs for _, jobs in laid_out])

    def ready(self, job: Job) -> Job:
        """The job as it can run. The test split is read only if a training shard really has to be built."""
        return replace(job, test_questions=self._test_questions) if job.part.split == "train" else job

    def _section(self, part: Part, maker: RowMaker, limit: int | None, taken: int) -> tuple[Section, list[Job]]:
        task, options = self._task, self._options
        files, records = self._fetch(part, limit)
        stop = records if limit is None else self._stop(part, files, records, max(limit - taken, 0))
        content = digest(
            [_ROW_FORMAT, task.name, task.version, self._wording.name, files.sample, files.digest, stop],
            [part.subset, part.split, part.source_split, list(part.columns), dict(part.where)],
            self._test_digests() if part.split == "train" else None,
            # Absent where a task has none, so that its fingerprints depend on neither.
            *filter(None, [reading_environment(task, files.sample), options.code.get(task.name)]),
        )
        size = row_bytes(task, maker.modality, maker.style, self._characters(part, files, stop))
        ranges = shard_ranges(task, maker.modality, stop, size)
        if maker.modality == "text":
            look: object = picture_environment() if task.row_bytes else None
        else:
            look = [maker.seed, maker.style.to_dict(), drawing_environment(maker.style)]
        # `datasets` caches a release by its file names, so these must change whenever the rows do.
        fingerprint = digest(content, maker.modality, len(ranges), look)
        name = config_name(task.name, None, options.variant(task, maker.modality), maker.modality)
        folder = (
            f"{SAMPLE_FOLDER if files.sample else REAL_FOLDER}/{name}/{part.split}/{slug(part.subset)}-{fingerprint}"
        )
        section = Section(
            split=part.split,
            subset=part.subset,
            source_split=part.source_split,
            source_digest=files.digest,
            source_rows=records if files.complete else None,
            expected_rows=None if files.sample else part.expected,
            limit=limit if stop < records or not files.complete else None,
            content=content,
            fingerprint=fingerprint,
        )
        job = functools.partial(
            Job, task=task, part=part, files=files, maker=maker, wording=self._wording, row_bytes=size
        )
        return section, [job(start=a, stop=b, path=shard_path(folder, index)) for index, (a, b) in enumerate(ranges)]

    def _fetch(self, part: Part, limit: int | None) -> tuple[Files, int]:
        key = (id(part), limit)
        if key not in self._fetched:
            files = self._source.fetch(self._task, part, limit, self._options.seed)
            self._fetched[key] = files, reading.count(self._task, part, files)
        return self._fetched[key]

    def _characters(self, part: Part, files: Files, records: int) -> int | None:
        """The mean length of the first prompts, where that is cheap to learn and may decide the shards."""
        if part.prompt_length and not files.sample:
            return part.prompt_length
        if self._task.row_bytes or records <= _PROBED_RECORDS:
            return None
        if id(part) not in self._lengths:
            first = reading.outcomes(self._task, part, files, self._wording, 0, _PROBED_RECORDS)
            lengths = [len(entry.example.text) for entry in first if isinstance(entry, Entry)]
            self._lengths[id(part)] = sum(lengths) // max(len(lengths), 1)
        return self._lengths[id(part)]

    def _stop(self, part: Part, files: Files, records: int, limit: int) -> int:
        """How many records give `limit` rows: in `train`, more than that where some are left out."""
        # Where further files were fetched, they are those of the first `limit` records alone.
        if part.split != "train" or not 0 < limit < records or files.further:
            return min(limit, records)
        key = (id(part), limit)
        if key not in self._stops:
            rows = stop = 0
            for entry in reading.outcomes(self._task, part, files, self._wording, 0, records):
                stop += 1
                rows += isinstance(entry, Entry) and question_hash(entry.example) not in self._test_questions
                if rows == limit:
                    break
            self._stops[key] = stop
        return self._stops[key]

    def _test_digests(self) -> list[str]:
        if held := self._held_test():
            return [section.content for section in held.sections_of("test")]
        return [self._fetch(part, None)[0].digest for part in self._test_parts]

    @functools.cached_property
    def _test_questions(self) -> QuestionSet:
        return QuestionSet(self._test_hashes())

    def _test_hashes(self) -> Iterator[str]:
        if self._release and (held := self._held_test()):
            yield from stored_hashes(self._release, held, "test")
        for part in self._test_parts:
            files, records = self._fetch(part, None)
            for entry in reading.outcomes(self._task, part, files, self._wording, 0, records):
                if isinstance(entry, Entry):
                    yield question_hash(entry.example)

    def _held_test(self) -> Config | None:
        """The release's config with the most test rows of this task, if the task itself has none."""
        if self._release is None or any(part.split == "test" for part in self._task.parts):
            return None
        configs = self._release.manifest.configs.values()
        held = [config for config in configs if config.task == self._task.name and "test" in config.splits]
        return max(held, key=lambda config: (config.count(), config.modality == "text"), default=None)
