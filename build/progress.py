"""What a build tells whoever watches it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..release.manifest import Config
from .plan import Plan
from .shard import Job


class Progress:
    """Hears everything and shows nothing."""

    def planned(self, plan: Plan) -> None:
        """Every source is checked, and nothing is downloaded or rendered yet."""

    def note(self, message: str) -> None:
        """Something that the user should know now."""

    def started(self, jobs: Sequence[Job]) -> None:
        """These shards are still to be built."""

    def advanced(self, job: Job, records: int) -> None:
        """More of a job's records are done; fewer if negative, when a job starts again."""


@dataclass
class Report:
    """How a build ended."""

    configs: list[Config] = field(default_factory=list)  # those asked for that are now whole
    missing: dict[str, str] = field(default_factory=dict)  # by task: why its source gave no rows
    refused: dict[str, str] = field(default_factory=dict)  # by task: why a row could not be drawn
    built_shards: int = 0
    built_rows: int = 0
    kept_shards: int = 0

    @property
    def exit_status(self) -> int:
        return 1 if self.refused else 3 if self.missing else 0
