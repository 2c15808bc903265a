"""Rows of cells under a header, as CSV files and sheets hold them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ....errors import UsageError
from ..records import Records, Row, Unreadable, Wanted, folded, listed

Cell = str | Unreadable
Line = tuple[int, Sequence[Cell]]


@dataclass(frozen=True)
class Header:
    number: int  # 0 where the user named the columns, and the file has no header row
    names: list[str]
    fits: bool
    alike: int  # other rows that are cut into as many cells, if that is more than one
    note: str

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))

    @property
    def rank(self) -> tuple[int, ...]:
        return (1, self.width) if self.fits else (0, self.alike, -self.number, self.width)


def find_header(lines: Iterable[Line], wanted: Wanted) -> Header | None:
    """The first row that names the wanted columns; failing that, the likeliest, for the error to list."""
    filled = _filled(lines)
    lengths = Counter(len(names) for _, names in filled if len(names) > 1)
    rows = [
        Header(number, names, wanted.fits(names), max(lengths[len(names)] - 1, 0), _above(number, above))
        for above, (number, names) in enumerate(filled)
    ]
    for row, below in zip(rows, rows[1:] + rows[-1:], strict=True):
        # A title may be a column's name: "Question" above "question, answer".
        is_title = row.width == 1 and below.rank > row.rank
        if row.fits and not is_title:
            return row
    return max(rows, key=lambda row: row.rank, default=None)


def given_header(lines: Iterable[Line], names: Sequence[str], origin: str) -> Header | None:
    """The user's names. They are never put on a header row of the file's own, which would become a question."""
    if not (filled := _filled(lines)):
        return None
    number, first = filled[0]
    alike = sum(len(cells) == len(names) for _, cells in filled)
    if list(map(folded, first)) == list(map(folded, names)):
        return Header(number, list(names), True, alike, "")
    known = {"question", "prompt", "problem", "answer", *(folded(name) for name in names if len(name) > 1)}
    # One such word among choices may be chance, but a question is never a single word like these.
    if len(known.intersection(map(folded, first))) >= 2 or folded(first[0]) in known:
        raise UsageError(f"{origin} starts with a header row: {listed(first)}. Leave out --columns, or delete the row.")
    return Header(0, list(names), True, alike, f"The first row is read as data, not as a header: {listed(first)}.")


def grid_records(
    header: Header, head: Iterable[Line], lines: Iterable[Line], origin: str, unit: str, ragged: str = ""
) -> Records:
    """`head` is the start of `lines`. `ragged` is the remedy for a row of the wrong width, where that is a fault."""
    below = (cells for number, cells in head if number > header.number and any(cells))
    return Records(
        header.names,
        lambda _: _rows_below(header, lines, origin, unit, ragged),
        header=f"{unit} {header.number}" if header.number else "",
        notes=[header.note] if header.note else [],
        sample=[dict(zip(header.names, cells, strict=False)) for cells in below],
    )


def _filled(lines: Iterable[Line]) -> list[tuple[int, list[str]]]:
    texts = ((number, [cell.strip() if isinstance(cell, str) else "" for cell in cells]) for number, cells in lines)
    return [(number, cells) for number, cells in texts if any(cells)]


def _above(number: int, count: int) -> str:
    return f"The header is row {number}; {count} row(s) above it are not read." if count else ""


def _rows_below(header: Header, lines: Iterable[Line], origin: str, unit: str, ragged: str) -> Iterator[Row]:
    names = header.names
    # Unnamed columns right of a header's last name are a trailing separator's, and hold nothing.
    needed = max(index for index, name in enumerate(names) if name) + 1 if header.number else len(names)
    naming = f"the header on {unit} {header.number}" if header.number else "--columns"
    for number, cells in lines:
        if number <= header.number:
            continue
        bare = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
        if not any(bare):
            continue
        if (ragged and len(cells) < needed) or ((ragged or not header.number) and any(bare[needed:])):
            raise UsageError(
                f"{origin}, {unit} {number}: {len(cells)} cell(s), but {naming} names the columns {listed(names)}. "
                + (ragged or "Name every column.")
            )
        if bare == names and header.width > 1:
            raise UsageError(f"{origin}, {unit} {number} repeats the header, as when files are joined. Delete it.")
        yield f"{unit} {number}", dict(zip(names, cells, strict=False))
