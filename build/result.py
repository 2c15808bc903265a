"""How a build ended, and the summary that the command prints."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..errors import RenderError, SourceError
from ..release.manifest import SPLITS, Config, counted
from ..release.store import Store
from ..tables import Table, file_size
from .plan import BuildPlan


@dataclass(repr=False)
class BuildResult:
    """What a build made. It stands for its release wherever a path is wanted."""

    plan: BuildPlan
    configs: list[Config] = field(default_factory=list)  # those asked for that are now whole
    missing: dict[str, str] = field(default_factory=dict)  # by task: why its source gave no rows
    refused: dict[str, str] = field(default_factory=dict)  # by task: why a row could not be drawn
    notes: list[str] = field(default_factory=list)  # what the user should know
    built_shards: int = 0
    built_rows: int = 0
    kept_shards: int = 0
    seconds: float = 0

    @property
    def out(self) -> Path:
        return self.plan.options.out

    @property
    def config_names(self) -> list[str]:
        return [config.name for config in self.configs]

    @property
    def failures(self) -> dict[str, str]:
        return self.refused | self.missing

    @property
    def exit_status(self) -> int:
        return 1 if self.refused else 3 if self.missing else 0

    @property
    def work(self) -> str:
        """What was built and kept, as a sentence."""
        return (
            f"Built {counted(self.built_shards, 'shard')} ({counted(self.built_rows, 'row')}) "
            f"and kept {self.kept_shards:,}, in {self.seconds:,.1f} s."
        )

    def check(self) -> Self:
        """Raise if a task could not be built."""
        if self.failures:
            raise (RenderError if self.refused else SourceError)("\n".join(self.failures.values()))
        return self

    def __fspath__(self) -> str:
        return str(self.out)

    def __str__(self) -> str:
        options = self.plan.options
        if self.configs:
            kind = "sample release" if self.plan.sample else "release"
            return f"\n{self._table()}\n\n{self.work} The {kind} is in {self.out}."
        if options.shard and not options.dry_run:
            return (
                f"{self.work} When every share is done, run the same command without --shard to write the manifest.\n"
                f"This share's log is {Store(self.out).share_log(*options.shard)}."
            )
        return ""

    def __repr__(self) -> str:
        """Return all that the command prints but its plan, for a notebook."""
        summary = str(self.plan if self.plan.options.dry_run else self).strip()
        failures = (f"Not built: {cause}" for cause in self.failures.values())
        return "\n".join(filter(None, [summary, *self.notes, *failures]))

    def _table(self) -> Table:
        splits = [split for split in SPLITS if any(split in config.splits for config in self.configs)]
        rows = [
            [config.name, *config.shown_counts(splits), file_size(config.bytes), _remarks(config)]
            for config in self.configs
        ]
        return Table(["config", *(f"{split} rows" for split in splits), "size", ""], rows, words=(0, -1))


def _remarks(config: Config) -> str:
    changes = config.changes()
    escapes = sum(sum(shard.substitutions.values()) for shard in config.all_shards)
    remarks = {
        f"only {', '.join(config.subsets)}": config.unbuilt,
        f"{counted(changes.damaged, 'row')} left out for an absent or damaged picture or video": changes.damaged,
        f"{changes.unlabelled:,} unlabelled left out": changes.unlabelled,
        f"{counted(changes.test_questions, 'test question')} left out of train": changes.test_questions,
        f"{counted(escapes, 'substitution')} in {counted(changes.substituted_rows, 'row')}, "
        f"{changes.rows_without_glyph:,} of them lacking a glyph": escapes,
        f"{counted(changes.raw_formulas, 'formula')} in {counted(changes.rows_with_raw_formulas, 'row')} "
        "drawn as source": changes.raw_formulas,
    }
    return "; ".join(remark for remark, count in remarks.items() if count)
