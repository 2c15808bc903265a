"""Lays out a task's configs: every section's fingerprint, and every shard's job."""

import functools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ..release.manifest import SPLITS, Config, Section, Shard, config_name, digest, slug
from ..release.store import REAL_FOLDER, SAMPLE_FOLDER
from ..renderers.rendering import RENDERER_VERSION
from ..renderers.style import load_style
from ..tasks.base import Entry, Modality, Part
from ..tasks.sources.fetching import Source
from .environment import code_digest, drawing_environment, picture_environment, reading_environment
from .estimate import row_bytes, shard_path, shard_ranges
from .records import Chosen, TaskRecords
from .rows import RowMaker
from .settings import Options
from .shard import Job

_ROW_FORMAT = 2  # raised when what a row holds changes, which a new format of the manifest need not do
_PROBED_RECORDS = 50


@dataclass(frozen=True)
class Blueprint:
    """A config whose shards are still to be built."""

    config: Config  # its sections have no shards yet
    section_jobs: list[list[Job]]

    @property
    def jobs(self) -> list[Job]:
        return [job for jobs in self.section_jobs for job in jobs]

    def finished(self, shards: Mapping[str, Shard]) -> Config:
        sections = (
            replace(section, shards=tuple(shards[job.path] for job in jobs))
            for section, jobs in zip(self.config.sections, self.section_jobs, strict=True)
        )
        return replace(self.config, sections=tuple(sections))


class TaskLayout:
    """Turns the records that a task's configs take into their blueprints."""

    def __init__(self, records: TaskRecords, source: Source, options: Options) -> None:
        self._records, self._plan, self._task = records, records.plan, records.task
        self._source, self._options = source, options
        self._code = code_digest(self._task)
        self._contents: dict[int, tuple[str, int | None]] = {}

    def blueprint(self, modality: Modality) -> Blueprint:
        task, options, drawn = self._task, self._options, modality != "text"
        limits, wording = self._plan.limits[modality], self._records.wording
        # A text config may hold source pictures, but their look depends on neither the seed nor the style.
        style, seed = (options.page_style, options.seed) if drawn else (load_style("paper"), 0)
        maker = RowMaker(
            modality=modality,
            prompt=wording.kind,
            style=style,
            seed=seed,
            sample=self._source.sample,
            strict=options.strict,
        )
        splits = [split for split in SPLITS if any(split == theirs for _, theirs in limits)]
        places = dict.fromkeys((p.subset, split) for split in splits for p in self._plan.parts if p.split == split)
        taken = [
            (chosen, limits[place])
            for place in places
            if place in limits
            for chosen in self._records.choose(*place, limits[place])
        ]
        laid_out = [self._section(chosen, limit, maker) for chosen, limit in taken]
        config = Config(
            task=task.name,
            variant=options.variant(task, modality),
            modality=modality,
            prompt=wording.name,
            style=json.loads(json.dumps(style.to_dict())) if drawn else None,
            seed=seed if drawn else None,
            average=task.average,
            source=self._source.kind_for(task),
            revision=taken[0][0].files.revision,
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
        """Return the job as it can run."""
        return replace(job, test_questions=self._records.test_questions) if job.part.split == "train" else job

    def _section(self, chosen: Chosen, limit: int | None, maker: RowMaker) -> tuple[Section, list[Job]]:
        task, (part, files, records, indices) = self._task, chosen
        if id(chosen) not in self._contents:  # every modality asks, and the answer may take a pass over the records
            self._contents[id(chosen)] = self._content(chosen), self._characters(chosen)
        content, characters = self._contents[id(chosen)]
        size = row_bytes(task, maker.modality, maker.style, characters)
        ranges = shard_ranges(task, maker.modality, len(indices), size)
        if maker.modality == "text":
            look: object = picture_environment() if task.row_bytes else None
        else:
            look = [maker.seed, maker.style.to_dict(), drawing_environment(maker.style)]
        # `datasets` caches a release by its file names, so these must change whenever the rows do.
        fingerprint = digest(content, maker.modality, len(ranges), look)
        name = config_name(task.name, None, self._options.variant(task, maker.modality), maker.modality)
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
            limit=limit if len(indices) < records or not files.complete else None,
            content=content,
            fingerprint=fingerprint,
        )
        job = functools.partial(
            Job, task=task, part=part, files=files, maker=maker, wording=self._records.wording, row_bytes=size
        )
        return section, [job(indices=indices[a:b], path=shard_path(folder, i)) for i, (a, b) in enumerate(ranges)]

    def _content(self, chosen: Chosen) -> str:
        """Return a hash of all that decides which questions a section holds, and in which words."""
        task, (part, files, records, indices) = self._task, chosen
        left_out = None
        if part.split == "train":
            tests = [self._records.fetch(test).files.digest for test in self._records.test_parts]
            left_out = [tests, self._records.foreign_matches(chosen)]
        return digest(
            [_ROW_FORMAT, task.name, task.version, self._records.wording.name, files.sample, files.digest],
            [part.subset, part.split, part.source_split, list(part.columns), dict(part.where)],
            records if len(indices) == records else list(indices),
            [left_out, reading_environment(task, files.sample), self._code],
        )

    def _characters(self, chosen: Chosen) -> int | None:
        """Return the mean length of the first prompts, where that is cheap to learn and may decide the shards."""
        if chosen.part.prompt_length and not chosen.files.sample:
            return chosen.part.prompt_length
        if self._task.row_bytes or len(chosen.indices) <= _PROBED_RECORDS:
            return None
        first = self._records.outcomes(chosen._replace(indices=chosen.indices[:_PROBED_RECORDS]))
        lengths = [len(entry.example.text) for _, entry in first if isinstance(entry, Entry)]
        return sum(lengths) // max(len(lengths), 1)


def _names(parts: Iterable[Part]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"{part.subset}/{part.split}" for part in parts))
