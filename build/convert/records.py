"""What every reader gives: named columns, and rows that know where they stand in the file."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Row = tuple[str, Mapping[str, Any]]  # a place such as "line 7", and the cells by column
Fits = Callable[[Iterable[str]], bool]  # whether these column names hold all that is asked for

# A header, or the keys of JSON records, must show itself within this many rows.
LOOKAHEAD = 100


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the user said about how to read their data."""

    file_format: str | None = None
    encoding: str | None = None
    quoting: bool = True
    rows: str = "line"  # of plain text: line, paragraph or file
    part: str | None = None  # a sheet, the key of a JSON list, or a Hub split
    config: str | None = None
    revision: str | None = None


@dataclass(frozen=True)
class Records:
    columns: Sequence[str]
    read: Callable[[Sequence[str]], Iterator[Row]]  # the rows, once, with at least these columns
    header: str = ""  # where the column names stand
    notes: Sequence[str] = ()  # what the reader decided, for the user to check
    pictures: bool = False  # the rows are the pictures of column `image`, and hold no text


@dataclass(frozen=True)
class Unreadable:
    """A cell that cannot be given as typed. It is an error only in a column that is used."""

    reason: str


class RowError(Exception):
    """A fault in one row. Whoever knows the row's place adds it."""


class IncompleteRowError(RowError):
    """A cell that every row needs is empty."""


def folded(name: str) -> str:
    """A column name without what people vary: case, spaces, underscores and Unicode forms."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def listed(names: Iterable[str]) -> str:
    shown = [repr(name if len(name) <= 40 else name[:40] + "...") for name in names if name]
    return ", ".join(shown[:60]) + (f" and {len(shown) - 60} more" if len(shown) > 60 else "") or "none"
