"""Cells under a header, as sheets hold them, and CSV and TSV with whichever separator names the wanted columns.

pandas and Arrow look for no header, and give no line for a row; the standard `csv` module does the parsing.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ...build.decoding import open_text
from ...errors import UsageError
from ..records import LOOKAHEAD, MAX_CHARACTERS, ColumnMatcher, Reading, Records, Row, Unreadable, folded, listed
from .text import lines_of, too_long

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\uffff"  # not a character: in a file of one column, a comma is part of the text
NO_QUOTING = "pass --no-quoting if quotes in this file are ordinary characters"
RAGGED = f"Give every row all its cells, and quote those that hold a separator or a line break; or {NO_QUOTING}."
ABOVE = "The header is row {}; {} row(s) above it are not read."
NO_RECORDS = Records([], lambda _: iter(()))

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


def find_header(lines: Iterable[Line], matcher: ColumnMatcher) -> Header | None:
    """Returns the first row that names the wanted columns; failing that, the likeliest, for the error to list."""
    filled = _filled(lines)
    lengths = Counter(len(names) for _, names in filled if len(names) > 1)
    lengths.subtract(set(lengths))  # a row is not one of its own likes
    rows = [
        Header(number, names, matcher.fits(names), lengths[len(names)], ABOVE.format(number, above) if above else "")
        for above, (number, names) in enumerate(filled)
    ]
    for row, below in zip(rows, rows[1:] + rows[-1:], strict=True):
        # A title may be a column's name: "Question" above "question, answer".
        is_title = row.width == 1 and below.rank > row.rank
        if row.fits and not is_title:
            return row
    return max(rows, key=lambda row: row.rank, default=None)


def given_header(lines: Iterable[Line], names: Sequence[str], origin: str) -> Header | None:
    """Returns the user's names as a header. A header row of the file's own is refused, or it would be a question."""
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
    """Returns the rows of `lines`, which `head` starts. `ragged` refuses a row of the wrong width, as its remedy."""
    below = (cells for number, cells in head if number > header.number and any(cells))
    sample = [dict(zip(header.names, cells, strict=False)) for cells in below]
    rows, place = _rows_below(header, lines, origin, unit, ragged), f"{unit} {header.number}" if header.number else ""
    return Records(header.names, lambda _: rows, place, [header.note] if header.note else [], sample)


def _filled(lines: Iterable[Line]) -> list[tuple[int, list[str]]]:
    texts = ((number, [cell.strip() if isinstance(cell, str) else "" for cell in cells]) for number, cells in lines)
    return [(number, cells) for number, cells in texts if any(cells)]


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


@contextmanager
def open_delimited(path: Path, reading: Reading, matcher: ColumnMatcher) -> Iterator[Records]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    with open_text(path, reading.encoding) as (stream, notes):
        rest = lines_of(stream, path)
        head = list(islice(rest, LOOKAHEAD))
        separators = SEPARATORS
        mode = csv.QUOTE_NONE if reading.no_quoting else csv.QUOTE_MINIMAL
        if head and (hint := re.fullmatch(r"sep=(.)\s*", head[0])):  # Excel's own way to say it
            separators, head[0] = hint[1], "\n"
        cut = {separator: list(_lenient(head, separator, mode)) for separator in separators}
        if reading.columns:
            separator = _separator_for(len(reading.columns), cut)
            header = given_header(cut[separator], reading.columns, str(path))
        else:
            headers = {mark: found for mark, lines in cut.items() if (found := find_header(lines, matcher))}
            separator = max(headers, key=lambda mark: headers[mark].rank, default=",")
            header = headers.get(separator)
        if header is None:
            yield NO_RECORDS
            return
        sample, first = cut[separator], max(header.number, 1)
        if len(header.names) == 1 and (header.number or separator != "\t" or header.alike):
            separator = NO_SEPARATOR
        # A space after the separator is padding only if the header has it too. Elsewhere it may be indentation.
        padded = bool(header.number) and head[first - 1].count(separator + " ") >= max(header.width - 1, 1)
        lines = _strict(chain(head[first - 1 :], rest), path, header, separator, padded, mode, reading.quoting)
        records = grid_records(header, sample, lines, str(path), "line", RAGGED)
        yield replace(records, notes=[*notes, *records.notes])


def _separator_for(width: int, cut: dict[str, list[Line]]) -> str:
    """Returns the one that cuts most lines into `width` cells. Tabs in every line outweigh that: prose has none."""

    def merit(separator: str) -> tuple[bool, int, bool, int]:
        widths = [len(cells) for _, cells in cut[separator] if cells]
        is_tab = separator == "\t"
        return is_tab and min(widths, default=0) > 1, widths.count(width), is_tab and width == 1, sum(widths)

    return max(cut, key=merit)


def _lenient(head: list[str], separator: str, mode: Any) -> Iterator[Line]:
    """Yields a row from each line, so that a stray quote in a title hides nothing below it."""
    for start in range(len(head)):
        with suppress(csv.Error):
            reader = csv.reader(head[start:], delimiter=separator, skipinitialspace=True, quoting=mode)
            yield start + 1, next(reader, [])


def _strict(
    body: Iterable[str], path: Path, header: Header, separator: str, padded: bool, mode: Any, trusts_quotes: bool
) -> Iterator[Line]:
    number = max(header.number, 1)
    taken: list[str] = []  # the lines of the row that is being read

    def watched() -> Iterator[str]:
        size = 0
        for line in body:
            if (size := len(line) + (size if taken else 0)) > MAX_CHARACTERS:
                raise too_long(path, number, f"Close the quote that opens there, or {NO_QUOTING}")
            taken.append(line)
            yield line

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=padded, quoting=mode, strict=True)
    try:
        for cells in reader:
            if separator == "\t" and not trusts_quotes and _swallows_rows(taken, len(header.names)):
                raise UsageError(
                    f"{path}, line {number}: quotes join this line and the next {len(taken) - 1} into one row, yet "
                    f"they look like rows of their own. Pass --quoting if they are one row, or {NO_QUOTING}."
                )
            yield number, cells
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        raise UsageError(
            f"{path}, line {number}: a cell starts with a quote and does not end with one ({error}). Close the quote "
            f"and double those inside the cell, or {NO_QUOTING}."
        ) from error


def _swallows_rows(lines: list[str], width: int) -> bool:
    """Whether two lone quotes enclose whole rows. Unlike CSV, TSV is often written with no quoting at all."""
    filled = [line for line in lines if line.strip()]
    is_quoted = any('""' in line or line.count('"') > 1 for line in filled)
    return len(filled) > 2 and not is_quoted and all(line.count("\t") == width - 1 for line in filled)
