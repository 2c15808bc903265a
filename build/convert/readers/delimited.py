"""CSV and TSV, with whichever separator makes the header name the wanted columns.

pandas and Arrow look for no header, and give no line for a row; the standard `csv` module does the parsing.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path

from ....errors import UsageError
from ..records import LOOKAHEAD, Fits, Reading, Records
from .decoding import open_text
from .grid import Line, find_header, rows_below

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\uffff"  # not a character: in a file of one column, a comma is part of the text
RAGGED = "Put quotes around cells that hold a separator or a line break, and give every row all its cells."


@contextmanager
def open_delimited(path: Path, reading: Reading, fits: Fits) -> Iterator[Records]:
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 26))
    with open_text(path, reading.encoding) as (stream, notes):
        head = list(islice(stream, LOOKAHEAD))
        hint = re.fullmatch(r"sep=(.)\s*", head[0]) if head else None  # Excel's own way to say it
        candidates = [
            (header, separator)
            for separator in (hint[1] if hint else SEPARATORS)
            if (header := find_header(_lenient(head, separator), fits))
        ]
        if not candidates:
            yield Records([], lambda _: iter(()))
            return
        header, separator = max(candidates, key=lambda candidate: candidate[0].rank)
        if len(header.names) == 1:
            separator = NO_SEPARATOR
        # A space after the separator is padding only if the header has it too. Elsewhere it may be indentation.
        padded = head[header.number - 1].count(separator + " ") >= max(header.width - 1, 1)
        body = chain(head[header.number - 1 :], stream)
        lines = _strict(body, path, header.number, separator, padded, reading.quoting)
        rows = rows_below(header, lines, str(path), "line", RAGGED)
        yield Records(header.names, lambda _: rows, f"line {header.number}", [*notes, *header.notes])


def _lenient(head: list[str], separator: str) -> Iterator[Line]:
    """Each line that may start a row, so that a stray quote in a title hides nothing below it."""
    for start in range(len(head)):
        with suppress(csv.Error):
            yield start + 1, next(csv.reader(head[start:], delimiter=separator, skipinitialspace=True), [])


def _strict(body: Iterable[str], path: Path, first: int, separator: str, padded: bool, quoting: bool) -> Iterator[Line]:
    reader = csv.reader(
        body,
        delimiter=separator,
        skipinitialspace=padded,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        strict=True,
    )
    number = first
    try:
        for cells in reader:
            yield number, cells
            number = first + reader.line_num
    except csv.Error as error:
        raise UsageError(
            f"{path}, line {number}: a cell starts with a quote and does not end with one ({error}). Close the quote "
            "and double those inside the cell, or pass --no-quoting if quotes in this file are ordinary characters."
        ) from error
