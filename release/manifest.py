"""What a release holds: `manifest.json` as types. No times and no local paths, so equal builds give equal bytes."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ..errors import UsageError

MANIFEST = "manifest.json"
FORMAT = "pixelworld"
FORMAT_VERSION = 3
SPLITS = ("test", "train")
ONLY_SUBSET = "main"  # the subset of a task that has no subsets


def digest(*values: object) -> str:
    """Return a short, stable hash of JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def slug(name: str) -> str:
    """Return a name as it stands in configs and paths."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def config_name(task: str, subset: str | None, variant: str, modality: str) -> str:
    return "_".join(filter(None, (task, slug(subset or ""), variant, modality)))


@dataclass(frozen=True, kw_only=True)
class Shard:
    path: str  # relative to the release, with forward slashes
    rows: int
    bytes: int
    sha256: str
    unlabelled: int = 0  # source records left out because they have no answer
    test_questions: int = 0  # training records left out because their question is in `test`
    substituted_rows: int = 0  # rows in which a character is drawn as an escape
    substitutions: Mapping[str, int] = field(default_factory=dict)  # how often, by reason
    rows_without_glyph: int = 0
    damaged: int = 0  # records left out because their picture or video is absent or cannot be decoded
    raw_formulas: int = 0  # that could not be typeset, and are drawn as their source
    rows_with_raw_formulas: int = 0

    def __post_init__(self) -> None:
        # A manifest may come from anyone, and its paths are read, uploaded and deleted.
        path = PurePosixPath(self.path)
        if path.is_absolute() or ".." in path.parts or "\\" in self.path or path.suffix != ".parquet":
            raise ValueError(f"{self.path!r} is not a Parquet file inside the release")


class Changes(NamedTuple):
    """How the rows of some shards differ from their source, summed."""

    unlabelled: int
    test_questions: int
    substituted_rows: int
    rows_without_glyph: int
    damaged: int
    raw_formulas: int
    rows_with_raw_formulas: int


@dataclass(frozen=True, kw_only=True)
class Section:
    """One subset of one split of a config."""

    split: str
    subset: str
    source_split: str
    source_digest: str
    source_rows: int | None  # records upstream; None if a limit left some files unread
    expected_rows: int | None
    limit: int | None  # None unless it left rows out
    content: str  # equal in sections that hold the same questions, whatever the modality and style
    fingerprint: str  # of everything that decides the shards
    shards: tuple[Shard, ...] = ()

    @property
    def rows(self) -> int:
        return sum(shard.rows for shard in self.shards)

    @property
    def damaged(self) -> int:
        return sum(shard.damaged for shard in self.shards)


@dataclass(frozen=True, kw_only=True)
class Config:
    """A task in one variant and modality, or one subset of that."""

    task: str
    subset: str | None = None
    variant: str  # "" for the task's default prompt in the `paper` style
    modality: str
    prompt: str
    style: Mapping[str, Any] | None  # for `Style.from_dict`; None, like `seed`, in text configs
    seed: int | None
    average: str
    source: str  # "hub", "sample" or "folder"
    revision: str
    task_version: int
    renderer_version: int | None
    sections: tuple[Section, ...] = ()
    absent: tuple[str, ...] = ()  # "<subset>/<split>" that were asked for, and that the source lacks
    unbuilt: tuple[str, ...] = ()  # "<subset>/<split>" that the task has, and that were not asked for

    @property
    def name(self) -> str:
        return config_name(self.task, self.subset, self.variant, self.modality)

    @property
    def splits(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(section.split for section in self.sections))

    @property
    def subsets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(section.subset for section in self.sections))

    @property
    def all_shards(self) -> list[Shard]:
        return [shard for section in self.sections for shard in section.shards]

    @property
    def bytes(self) -> int:
        return sum(shard.bytes for shard in self.all_shards)

    def shown_counts(self, splits: Iterable[str]) -> list[str]:
        """Return a table's cell with the rows of each split, which is empty where the config lacks it."""
        return [f"{self.count(split):,}" if split in self.splits else "" for split in splits]

    def sections_of(self, split: str) -> list[Section]:
        if split not in self.splits:
            raise UsageError(
                f"{self.name} has no split {split!r} in this release, only {', '.join(self.splits)}. "
                "`pixelworld render --splits` adds the splits that a task has."
            )
        return [section for section in self.sections if section.split == split]

    def shards(self, split: str = "test") -> list[Shard]:
        return [shard for section in self.sections_of(split) for shard in section.shards]

    def count(self, split: str = "test") -> int:
        return sum(section.rows for section in self.sections_of(split))

    def fingerprint(self, split: str = "test") -> str:
        return digest([section.fingerprint for section in self.sections_of(split)])

    def limit(self, split: str = "test") -> int | None:
        """Return the `--limit` that left rows out of the split, if one did."""
        return max((section.limit or 0 for section in self.sections_of(split)), default=0) or None

    def absent_subsets(self, split: str = "test") -> list[str]:
        """Return the subsets that the split lacks: the source had none, none was asked for, or no row was sound."""
        empty = (f"{part.subset}/{part.split}" for part in self.sections if part.damaged and not part.rows)
        lacking = (*self.absent, *self.unbuilt, *empty)
        return [part.removesuffix(f"/{split}") for part in lacking if part.endswith(f"/{split}")]

    def damaged(self, split: str = "test") -> int:
        """Return the rows left out because their picture or video is absent or damaged."""
        return sum(section.damaged for section in self.sections_of(split))

    def miscounts(self, split: str | None = None) -> list[str]:
        """Describe each section, of one split or of all, whose source had more or fewer rows than the benchmark."""
        return [
            f"{self.task}/{part.subset}/{part.split} has {counted(part.source_rows, 'row')} in the source, "
            f"where {part.expected_rows:,} were expected"
            for part in (self.sections_of(split) if split else self.sections)
            if part.source_rows is not None and part.expected_rows not in (None, part.source_rows)
        ]

    def changes(self) -> Changes:
        return Changes(*(sum(getattr(shard, name) for shard in self.all_shards) for name in Changes._fields))

    def only(self, subset: str) -> "Config":
        """Return the subset's config: the same files, fewer of them."""
        sections = tuple(section for section in self.sections if section.subset == subset)
        absent = tuple(part for part in self.absent if part.rpartition("/")[0] == subset)
        return replace(self, subset=subset, sections=sections, absent=absent, unbuilt=())


@dataclass(frozen=True, kw_only=True)
class TaskInfo:
    """What the card says of a task."""

    title: str
    repo: str
    licence: str
    citation: str
    redistributable: bool
    notes: str
    default_prompt: str
    versions: Mapping[str, str] = field(default_factory=dict)  # of other software that made its rows


@dataclass(frozen=True, kw_only=True)
class Manifest:
    sample: bool
    libraries: Mapping[str, str] = field(default_factory=dict)  # of the last build that changed a config
    fonts: Mapping[str, str] = field(default_factory=dict)  # SHA-256 by name
    tasks: Mapping[str, TaskInfo] = field(default_factory=dict)
    missing: Mapping[str, str] = field(default_factory=dict)  # tasks that were asked for and are not here, with why
    configs: Mapping[str, Config] = field(default_factory=dict)  # whole tasks only; see `all_configs`
    # By task and subset: the test questions that were read, where some of them have no row. See `QuestionSet`.
    unbuilt_questions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def all_configs(self) -> Iterator[Config]:
        """Yield every config that can be loaded: each task's, then those of its subsets."""
        for config in self.configs.values():
            yield config
            yield from (config.only(subset) for subset in config.subsets if subset != ONLY_SUBSET)

    def shards(self) -> list[Shard]:
        """Return every file of rows, once."""
        return list({shard.path: shard for config in self.configs.values() for shard in config.all_shards}.values())

    def text_config(self, config: Config) -> Config | None:
        """Return the text config with the same ids: the variant's own, or else the one that styles share."""
        info = self.tasks[config.task]
        for variant in (config.variant, "" if config.prompt == info.default_prompt else config.prompt):
            if text := self.configs.get(config_name(config.task, None, variant, "text")):
                return text.only(config.subset) if config.subset in text.subsets and config.subset else text
        return None

    def without(self, tasks: Collection[str], reason: str = "may not be redistributed") -> "Manifest":
        """Return the same release with some tasks left out, and listed as missing."""
        return replace(
            self,
            tasks={name: info for name, info in self.tasks.items() if name not in tasks},
            configs={name: config for name, config in self.configs.items() if config.task not in tasks},
            unbuilt_questions={name: own for name, own in self.unbuilt_questions.items() if name not in tasks},
            missing={**self.missing, **{name: reason for name in self.tasks if name in tasks}},
        )

    def gaps(self) -> list[str]:
        """Return every way in which the release holds less, or other, than its sources should give."""
        gaps = [f"{task} is not included: {reason}" for task, reason in sorted(self.missing.items())]
        for _, config in sorted(self.configs.items()):
            gaps += [f"{config.task}/{part} is absent from the source" for part in config.absent]
            if config.unbuilt:
                gaps.append(f"{config.task} was built without {', '.join(config.unbuilt)}")
            for section in config.sections:
                if section.damaged:
                    gaps.append(
                        f"{config.task}/{section.subset}/{section.split} lacks {counted(section.damaged, 'row')} "
                        "whose picture or video is absent or damaged"
                    )
                if section.limit is not None:
                    gaps.append(f"{config.task} {section.split} is limited to {counted(section.limit, 'row')} a subset")
            gaps += config.miscounts()
        return list(dict.fromkeys(gaps))

    def to_json(self) -> str:
        record: dict[str, Any] = {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(self)}
        for name in ("libraries", "fonts", "tasks", "missing", "configs", "unbuilt_questions"):
            record[name] = dict(sorted(record[name].items()))
        return json.dumps(record, indent=1) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        try:
            record = json.loads(path.read_bytes())
            if not isinstance(record, dict) or record.pop("format", None) != FORMAT:
                raise ValueError('it has no "format": "pixelworld"')
            version = record.pop("format_version")
            if version <= FORMAT_VERSION:
                tasks = {name: TaskInfo(**info) for name, info in record["tasks"].items()}
                configs = {name: _config(config) for name, config in record["configs"].items()}
                return cls(**{**record, "tasks": tasks, "configs": configs})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise UsageError(
                f"{path} is damaged, or is not a PixelWorld manifest: {cause}. "
                "Name another folder, or move that file away and render again."
            ) from error
        raise UsageError(
            f"{path.parent} is a release of format version {version}, and this PixelWorld reads up to version "
            f"{FORMAT_VERSION}. Install a newer PixelWorld."
        )


def _config(record: dict[str, Any]) -> Config:
    sections = tuple(
        Section(**{**section, "shards": tuple(Shard(**shard) for shard in section["shards"])})
        for section in record["sections"]
    )
    lacking = {"absent": tuple(record["absent"]), "unbuilt": tuple(record.get("unbuilt", ()))}
    return Config(**{**record, "sections": sections, **lacking})
