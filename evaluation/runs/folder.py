"""A run: one model's replies on one release, with all that is needed to grade them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from ...errors import UsageError
from . import journal
from .arm import Arm, Subset
from .journal import Record

__all__ = ["Arm", "Run", "Subset", "claim"]

RUN_FILE = "run.json"
FORMAT = "pixelworld-run"
FORMAT_VERSION = 2

# The files in each arm's folder.
ROWS = "rows.jsonl"  # the rows to be answered, without their images
REPLIES = "replies.jsonl"
FAILURES = "failures.jsonl"
TURNS = "turns.jsonl"  # replies that called a tool, until their rows are finished
CODE_GRADES = "code-grades.jsonl"  # so that a report need not run the code again


@dataclass(kw_only=True)
class Run:
    root: Path
    model: str
    server: str | None  # host and port; None for a local model
    release: str  # where it was last seen
    arms: dict[str, Arm] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Of the last `evaluate` that asked anything. Format 1 recorded neither.
    package_version: str | None = None
    scorer_version: int | None = None

    @classmethod
    def open(cls, root: Path) -> "Run":
        path = root / RUN_FILE
        if not path.is_file():
            raise UsageError(f"{root} is not a run: it has no {RUN_FILE}. Make one with `pixelworld evaluate --out`.")
        try:
            record = json.loads(path.read_bytes())
            if record.pop("format") != FORMAT:
                raise ValueError(f"its format is not {FORMAT}")
            version = record.pop("format_version")
            if version <= FORMAT_VERSION:
                arms = [_arm(arm) for arm in record.pop("arms")]
                return cls(root=root, arms={arm.name: arm for arm in arms}, **record)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UsageError(
                f"{path} is damaged, or is not a PixelWorld run ({error!r}). Restore it, or name another folder."
            ) from error
        raise UsageError(
            f"{root} is a run of format version {version}, and this PixelWorld reads up to version {FORMAT_VERSION}. "
            "Install a newer PixelWorld."
        )

    def save(self) -> None:
        record = {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(self)}
        del record["root"]
        record["arms"] = list(record["arms"].values())
        journal.replace(self.root / RUN_FILE, [json.dumps(record, indent=1)])

    def path(self, arm: Arm, name: str) -> Path:
        return self.root / arm.name / name

    def rows(self, arm: Arm) -> dict[str, Record]:
        return {row["id"]: row for row in journal.read(self.path(arm, ROWS), "subset", "meta")}

    def replies(self, arm: Arm) -> dict[str, Record]:
        """Also those to rows outside the present sample, which a later one may take in."""
        replies = journal.read(self.path(arm, REPLIES), "response", "seconds")
        return {reply["id"]: reply for reply in replies if isinstance(reply["response"], str)}

    def failures(self, arm: Arm) -> dict[str, str]:
        """The last error of each row that ever failed."""
        return {failure["id"]: failure["error"] for failure in journal.read(self.path(arm, FAILURES), "error")}

    def was_asked(self, arm: Arm) -> bool:
        return any(any(journal.read(self.path(arm, name))) for name in (REPLIES, TURNS))


def _arm(record: Record) -> Arm:
    arm = Arm(**{**record, "subsets": {name: Subset(**subset) for name, subset in record["subsets"].items()}})
    if Path(arm.name).name != arm.name:
        raise ValueError(f"{arm.name} is not a config's name")
    return arm


@contextmanager
def claim(root: Path) -> Iterator[None]:
    """Make the folder, and keep other runs out of it. The system frees the lock if this process is killed."""
    foreign = root.is_file() or (root.is_dir() and any(not path.name.startswith(".") for path in root.iterdir()))
    if foreign and not (root / RUN_FILE).exists():
        raise UsageError(f"{root} exists and is not a run. Give --out a new or empty folder.")
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UsageError(f"another evaluation is writing to {root}. Wait for it, or give another --out.") from None
    try:
        yield
    finally:
        lock.release()
