"""Rows of cells under a header, as CSV files and sheets hold them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ....errors import UsageError
from ..records import Fits, Row, Unreadable, listed

Cell = str | Unreadable
Line = tuple[int, Sequence[Cell]]


@dataclass(frozen=True)
class Header:
    number: int
    names: list[str]
    fits: bool
    alike: int  # other rows that are cut into as many cells, if that is more than one
    above: int  # rows that are not empty

    @property
    def notes(self) -> list[str]:
        return [f"The header is row {self.number}; {self.above} row(s) above it are not read."] if self.above else []

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))

    @property
    def rank(self) -> tuple[int, ...]:
        return (1, self.width) if self.fits else (0, self.alike, -self.number, self.width)


def find_header(lines: Iterable[Line], fits: Fits) -> Header | None:
    """The first row that names the wanted columns; failing that, the likeliest, for the error to list."""
    named = ((number, [cell.strip() if isinstance(cell, str) else "" for cell in cells]) for number, cells in lines)
    filled = [(number, names) for number, names in named if any(names)]
    lengths = Counter(len(names) for _, names in filled if len(names) > 1)
    rows = [
        Header(number, names, fits(names), max(lengths[len(names)] - 1, 0), above)
        for above, (number, names) in enumerate(filled)
    ]
    for row, below in zip(rows, rows[1:] + rows[-1:], strict=True):
        # A title may be a column's name: "Question" above "question, answer".
        is_title = row.width == 1 and below.rank > row.rank
        if row.fits and not is_title:
            return row
    return max(rows, key=lambda row: row.rank, default=None)


def rows_below(header: Header, lines: Iterable[Line], origin: str, unit: str, ragged: str = "") -> Iterator[Row]:
    """The data rows. `ragged` is the remedy for a row of the wrong width, in formats where that is a fault."""
    names = header.names
    needed = max(index for index, name in enumerate(names) if name) + 1
    for number, cells in lines:
        if number <= header.number:
            continue
        bare = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
        if not any(bare):
            continue
        # Unnamed columns right of the last named one are a trailing separator's, and hold nothing.
        if ragged and (len(cells) < needed or any(bare[needed:])):
            raise UsageError(
                f"{origin}, {unit} {number}: {len(cells)} cell(s), but the header on {unit} {header.number} names "
                f"the columns {listed(names)}. {ragged}"
            )
        if bare == names and header.width > 1:
            raise UsageError(f"{origin}, {unit} {number} repeats the header, as when files are joined. Delete it.")
        yield f"{unit} {number}", dict(zip(names, cells, strict=False))
