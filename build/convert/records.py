"""What every reader gives: named columns, and rows that know where they stand in the file."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

Cells = Mapping[str, Any]  # by column
Row = tuple[str, Cells]  # after a place such as "line 7"

# A header, or the keys of JSON records, must show itself within this many rows.
LOOKAHEAD = 100
# One record is held in memory at a time, so these bound what a file can cost.
MOST_CHARACTERS = 16_000_000
MOST_DEPTH = 64


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the user said about how to read their data."""

    file_format: str | None = None
    encoding: str | None = None
    quoting: bool | None = None  # None reads quotes as CSV does, but stops where they seem to join rows
    header: Sequence[str] = ()  # the names of the columns, for a table without a header row
    rows: str = "line"  # of plain text: line, paragraph or file
    part: str | None = None  # a sheet, the key of a JSON list, or a Hub split
    config: str | None = None
    revision: str | None = None


class Wanted(Protocol):
    """How a reader tells where in a file the rows are."""

    def fits(self, names: Iterable[str]) -> bool:
        """Whether a header of these names holds all that is asked for."""

    def uses(self, name: str) -> bool:
        """Whether a column of this name would play a part."""

    def lists_above(self, record: Cells, outer: str = "") -> int | None:
        """In how many lists this record's questions lie, or None if it shows none."""


@dataclass(frozen=True)
class Records:
    columns: Sequence[str]
    read: Callable[[Sequence[str]], Iterator[Row]]  # the rows, once, with at least these columns
    header: str = ""  # where the column names stand
    notes: Sequence[str] = ()  # what the reader decided, for the user to check; complete once the rows are read
    sample: Sequence[Cells] = ()  # the first rows, which show what is nested in them
    outer: str = ""  # the key of the JSON list that holds the records
    pictures: bool = False  # the rows are the pictures of column `image`, and hold no text


NO_RECORDS = Records([], lambda _: iter(()))


@dataclass(frozen=True)
class Unreadable:
    """A cell that cannot be given as typed. It is an error only in a column that is used."""

    reason: str


class RowError(Exception):
    """A fault in one row. Whoever knows the row's place adds it."""


class IncompleteRowError(RowError):
    """A row lacks something that every row needs. The user may choose to leave such rows out."""


def folded(name: str) -> str:
    """A column name without what people vary: case, spaces, underscores and Unicode forms."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def listed(names: Iterable[str]) -> str:
    shown = [repr(name if len(name) <= 40 else name[:40] + "...") for name in names if name]
    return ", ".join(shown[:60]) + (f" and {len(shown) - 60} more" if len(shown) > 60 else "") or "none"
