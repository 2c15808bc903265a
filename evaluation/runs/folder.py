"""A run: one model's replies on one release, with all that is needed to grade them. It holds no credential."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from ...errors import UsageError
from ...files import write_file
from ...progress import log
from ..backends.redaction import Redactor, split_credentials
from . import journal
from .condition import Condition, Subset
from .journal import Record
from .thoughts import with_old_thoughts

RUN_FILE = "run.json"
FORMAT = "pixelworld-run"
FORMAT_VERSION = 3

# The files in each condition's folder.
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
    conditions: dict[str, Condition] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    served_model: str | None = None  # as the server names it in its replies, or a hash of a local model's weights
    name: str | None = None  # the user's name for the model
    parameters: float | None = None  # the model's size
    # Of the last `evaluate` that asked anything. Format 1 recorded neither.
    package_version: str | None = None
    scorer_version: int | None = None
    redactor: Redactor = field(default_factory=Redactor, repr=False)  # of the credentials that formats 1 and 2 stored

    @property
    def label(self) -> str:
        """The model's name in tables and figures."""
        return self.name or self.model

    @property
    def lost_prompts(self) -> bool:
        """Whether a run of format 2 kept replies although its server was seen to cut prompts or to drop images."""
        return any(note.startswith(("the server counted fewer", "the server counted too few")) for note in self.notes)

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
                stored = record.pop("conditions" if version >= 3 else "arms")
                redactor = Redactor(secret for one in stored for secret in split_credentials(one.get("request", {}))[1])
                conditions = {condition.name: condition for condition in map(_condition, stored)}
                return cls(root=root, conditions=conditions, redactor=redactor, **record)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UsageError(
                f"{path} is damaged, or is not a PixelWorld run ({error!r}). Restore it, or name another folder."
            ) from error
        raise UsageError(
            f"{root} is a run of format version {version}, and this PixelWorld reads up to version {FORMAT_VERSION}. "
            "Install a newer PixelWorld."
        )

    def save(self) -> None:
        record: Record = {"format": FORMAT, "format_version": FORMAT_VERSION}
        record |= {one.name: getattr(self, one.name) for one in fields(self) if one.name not in ("root", "redactor")}
        record["conditions"] = [asdict(condition) for condition in self.conditions.values()]
        write_file(self.root / RUN_FILE, json.dumps(record, indent=1) + "\n")

    def note(self, note: str) -> None:
        """Say a note once, and store it, so that every report repeats it."""
        if note not in self.notes:
            log.warning(note)
            self.notes.append(note)
            self.save()

    def bind_to(self, served_model: str | None) -> None:
        """Record which weights answer, and refuse others."""
        if served_model and self.served_model is None:
            self.served_model = served_model
            self.save()
        elif served_model and served_model != self.served_model:
            raise UsageError(
                f"{self.root} holds replies of {self.served_model}, and {self.model} is now {served_model}. "
                "Bring back the first model, or give another --out."
            )

    def path(self, condition: Condition, name: str) -> Path:
        return self.root / condition.name / name

    def rows(self, condition: Condition) -> dict[str, Record]:
        return {row["id"]: row for row in journal.read(self.path(condition, ROWS), "subset", "meta")}

    def replies(self, condition: Condition) -> dict[str, Record]:
        """Return the last reply to each row, also to rows outside the present sample, in today's form."""
        replies = {}
        for reply in self._read(condition, REPLIES, "response", "seconds"):
            if isinstance(reply["response"], str):
                checked = self.server is None or bool(reply.get("prompt_tokens"))
                replies[reply["id"]] = {"max_tokens": condition.max_tokens, "prompt_checked": checked, **reply}
        return with_old_thoughts(replies)

    def failures(self, condition: Condition) -> dict[str, str]:
        """Return the last error of each row that ever failed."""
        failures = journal.read(self.path(condition, FAILURES), "error")
        return {failure["id"]: self.redactor.message(str(failure["error"])) for failure in failures}

    def was_asked(self, condition: Condition) -> bool:
        return any(any(journal.read(self.path(condition, name))) for name in (REPLIES, TURNS))

    def rewrite(self, condition: Condition, name: str, records: Iterable[Record]) -> None:
        write_file(self.path(condition, name), "".join(f"{json.dumps(record)}\n" for record in records))

    def forget(self, condition: Condition, name: str, ids: Collection[str]) -> None:
        """Take the records of these rows out of a file, and delete it if none is left."""
        if ids and (kept := [record for record in self._read(condition, name) if record["id"] not in ids]):
            self.rewrite(condition, name, kept)
        elif ids:
            self.path(condition, name).unlink(missing_ok=True)

    def scrub(self) -> None:
        """Take out of the journals what a server echoed of the credentials that an older format stored."""
        for condition in self.conditions.values() if self.redactor.secrets else ():
            failures = self.failures(condition).items()
            self.rewrite(condition, FAILURES, ({"id": row_id, "error": error} for row_id, error in failures))
            for name in (REPLIES, TURNS):
                self.rewrite(condition, name, list(self._read(condition, name)))

    def _read(self, condition: Condition, name: str, *keys: str) -> Iterator[Record]:
        for record in journal.read(self.path(condition, name), *keys):
            yield json.loads(self.redactor.reply(json.dumps(record))) if self.redactor.secrets else record


def _condition(record: Record) -> Condition:
    subsets = {name: Subset(**subset) for name, subset in record["subsets"].items()}
    record = record | {"subsets": subsets, "request": split_credentials(record.get("request", {}))[0]}
    condition = Condition(**record)
    if Path(condition.name).name != condition.name:
        raise ValueError(f"{condition.name} is not a config's name")
    return condition
