"""What every reader is told, and what it gives: named columns, and rows that know where they stand in the file."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Literal, Protocol

from ..commands import Converted, Settings, optional, setting, to_list
from ..errors import PixelWorldError, UsageError

Cells = Mapping[str, Any]  # by column
Row = tuple[str, Cells]  # after a place such as "line 7"

# A header, or the keys of JSON records, must show itself within this many rows.
LOOKAHEAD = 100
# One record is held in memory at a time, so these bound what a file can cost.
MAX_CHARACTERS = 16_000_000
MAX_DEPTH = 64


def _to_columns(given: object) -> list[str]:
    """Returns names that came as a list or joined by commas. An empty name keeps its place."""
    names = given.split(",") if isinstance(given, str) else to_list(given)
    if not all(isinstance(name, str) for name in names):
        raise ValueError("The names of columns must be texts.")
    return [name.strip() for name in names] if any(map(str.strip, names)) else []


ColumnNames = Annotated[Converted[str | Iterable[str] | None, list[str] | None], optional(_to_columns)]
Format = Literal["csv", "json", "parquet", "arrow", "xlsx", "text", "pictures"]


class Reading(Settings):
    """How to read the file."""

    format: Format | None = setting("where the file's name does not tell", default=None)
    encoding: str | None = setting("such as cp1251; guessed without it", default=None, metavar="NAME")
    columns: ColumnNames = setting("the columns of a table without a header row", default=None, metavar="A,B,C")
    quoting: bool = setting("quotes in this TSV file enclose cells, even around lines like rows", default=False)
    no_quoting: bool = setting("quotes in this CSV or TSV file are ordinary characters", default=False)
    rows: Literal["line", "paragraph", "file"] | None = setting("what a row of plain text is", default=None)
    part: str | None = setting("the sheet, JSON list or data set split to read", default=None, metavar="NAME")
    config: str | None = setting("of the Hub data set", default=None, metavar="NAME")
    revision: str | None = setting("of the Hub data set", default=None, metavar="REV")

    def check(self) -> None:
        if self.quoting and self.no_quoting:
            raise UsageError("--quoting and --no-quoting do not go together. Leave one out.")


class ColumnMatcher(Protocol):
    """Tells a reader whether it has found the header or the records."""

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
    notes: Sequence[str] = ()  # what the reader decided, for the user to check
    sample: Sequence[Cells] = ()  # the first rows, which show what is nested in them
    outer: str = ""  # the key of the JSON list that holds the records
    pictures: bool = False  # the rows are the pictures of column `image`, and hold no text


class Numeral(str):
    """A cell that the file stores as a number, as it is spelt there. Its decimal mark is a point in every language."""


@dataclass(frozen=True)
class Unreadable:
    """A cell that cannot be given as typed. It is an error only in a column that is used."""

    reason: str


class RowError(Exception):
    """A fault in one row. Whoever knows the row's place adds it."""


class IncompleteRowError(RowError):
    """A row lacks something that every row needs. The user may choose to leave such rows out."""


@contextmanager
def reported_as(failure: str) -> Iterator[None]:
    """Turns whatever a library's parser or HTTP client raises into `failure`, followed by the library's own words."""
    try:
        yield
    except PixelWorldError:
        raise
    except Exception as error:
        raise UsageError(f"{failure}\n{str(error).strip() or type(error).__name__}") from error


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """Returns a column name without what people vary: case, spaces, underscores and Unicode forms."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def listed(names: Iterable[str]) -> str:
    shown = [repr(name if len(name) <= 40 else name[:40] + "...") for name in names if name]
    return ", ".join(shown[:60]) + (f" and {len(shown) - 60} more" if len(shown) > 60 else "") or "none"
