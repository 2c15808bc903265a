"""CSV and TSV, with whichever separator makes the header name the wanted columns.

pandas and Arrow look for no header, and give no line for a row; the standard `csv` module does the parsing.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from ....errors import UsageError
from ..records import LOOKAHEAD, MOST_CHARACTERS, NO_RECORDS, Reading, Records, Wanted
from .decoding import lines_of, open_text, too_long
from .grid import Header, Line, find_header, given_header, grid_records

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\uffff"  # not a character: in a file of one column, a comma is part of the text
NO_QUOTING = "pass --no-quoting if quotes in this file are ordinary characters"
RAGGED = (
    f"Give every row all its cells, with quotes around those that hold a separator or a line break; or {NO_QUOTING}."
)


@contextmanager
def open_delimited(path: Path, reading: Reading, wanted: Wanted) -> Iterator[Records]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))
    with open_text(path, reading.encoding) as (stream, notes):
        rest = lines_of(stream, path)
        head = list(islice(rest, LOOKAHEAD))
        separators = SEPARATORS
        if head and (hint := re.fullmatch(r"sep=(.)\s*", head[0])):  # Excel's own way to say it
            separators, head[0] = hint[1], "\n"
        cut = {separator: list(_lenient(head, separator, reading.quoting)) for separator in separators}
        if reading.header:
            separator = _separator_for(len(reading.header), cut)
            header = given_header(cut[separator], reading.header, str(path))
        else:
            headers = {mark: found for mark, lines in cut.items() if (found := find_header(lines, wanted))}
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
        lines = _strict(chain(head[first - 1 :], rest), path, header, separator, padded, reading.quoting)
        records = grid_records(header, sample, lines, str(path), "line", RAGGED)
        yield replace(records, notes=[*notes, *records.notes])


def _separator_for(width: int, cut: dict[str, list[Line]]) -> str:
    """The one that cuts most lines into `width` cells. Tabs in every line outweigh that: prose has none."""

    def merit(separator: str) -> tuple[bool, int, bool, int]:
        widths = [len(cells) for _, cells in cut[separator] if cells]
        is_tab = separator == "\t"
        return is_tab and min(widths, default=0) > 1, widths.count(width), is_tab and width == 1, sum(widths)

    return max(cut, key=merit)


def _lenient(head: list[str], separator: str, quoting: bool | None) -> Iterator[Line]:
    """Each line that may start a row, so that a stray quote in a title hides nothing below it."""
    for start in range(len(head)):
        with suppress(csv.Error):
            reader = csv.reader(head[start:], delimiter=separator, skipinitialspace=True, quoting=_mode(quoting))
            yield start + 1, next(reader, [])


def _strict(
    body: Iterable[str], path: Path, header: Header, separator: str, padded: bool, quoting: bool | None
) -> Iterator[Line]:
    number = max(header.number, 1)
    taken: list[str] = []  # the lines of the row that is being read

    def watched() -> Iterator[str]:
        size = 0
        for line in body:
            if (size := len(line) + (size if taken else 0)) > MOST_CHARACTERS:
                raise too_long(path, number, f"Close the quote that opens there, or {NO_QUOTING}")
            taken.append(line)
            yield line

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=padded, quoting=_mode(quoting), strict=True)
    try:
        for cells in reader:
            if quoting is None and len(taken) > 1 and _are_rows(taken, separator, header, padded):
                raise UsageError(
                    f"{path}, line {number}: quotes join this line and the next {len(taken) - 1} into one row, yet "
                    f"each looks like a row of its own. Pass --quoting if they are one row, or {NO_QUOTING}."
                )
            yield number, cells
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        raise UsageError(
            f"{path}, line {number}: a cell starts with a quote and does not end with one ({error}). Close the quote "
            f"and double those inside the cell, or {NO_QUOTING}."
        ) from error


def _are_rows(lines: list[str], separator: str, header: Header, padded: bool) -> bool:
    """Whether each line has a row's cells when quotes are ignored. A comma of prose has a space or nothing after it."""
    rows = [line.rstrip("\n").split(separator) for line in lines if line.strip(f"{separator} \n")]
    if separator == NO_SEPARATOR or len(rows) < 2 or any(len(cells) != len(header.names) for cells in rows):
        return False
    named = (cell.strip('"') for cells in rows for cell in cells[: header.width])
    return separator == "\t" or all(cell and (padded or cell[0] != " ") for cell in named)


def _mode(quoting: bool | None) -> Literal[0, 3]:
    return csv.QUOTE_NONE if quoting is False else csv.QUOTE_MINIMAL
