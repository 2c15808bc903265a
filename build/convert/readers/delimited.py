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
        if reading.quoting is None and separator in (
            "\t",
            NO_SEPARATOR,
        ):  # such files are often written without quoting
            lines = _noting_joins(lines, notes)
        records = grid_records(header, sample, lines, str(path), "line", RAGGED)
        notes.extend(records.notes)
        yield replace(records, notes=notes)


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


def _noting_joins(lines: Iterator[Line], notes: list[str]) -> Iterator[Line]:
    for number, cells in lines:
        yield number, cells
        if any("\n" in str(cell) for cell in cells):
            notes.append(f"Quotes join several lines into one row, first at line {number}; {NO_QUOTING}.")
            break
    yield from lines


def _are_rows(lines: list[str], separator: str, header: Header, padded: bool) -> bool:
    """Whether most lines have a row's cells without the quotes. A comma of prose has a space or nothing after it."""
    rows = [line.rstrip("\n").split(separator) for line in lines if line.strip(f"{separator} \n")]

    def is_row(cells: list[str]) -> bool:
        named = (cell.strip('"') for cell in cells[: header.width])
        is_prose = separator == "," and not all(cell and (padded or cell[0] != " ") for cell in named)
        return len(cells) == len(header.names) and not is_prose

    return separator != NO_SEPARATOR and sum(map(is_row, rows)) > max(len(rows) / 2, 1)


def _mode(quoting: bool | None) -> Literal[0, 3]:
    return csv.QUOTE_NONE if quoting is False else csv.QUOTE_MINIMAL
