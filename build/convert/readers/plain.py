"""Plain text, with a row for each line, each paragraph or the whole file."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TextIO

from ..records import Fits, Reading, Records, Row
from .decoding import open_text


@contextmanager
def open_plain(path: Path, reading: Reading, fits: Fits) -> Iterator[Records]:
    with open_text(path, reading.encoding) as (stream, notes):
        rows = (_row(number, text) for number, text in PIECES[reading.rows](stream) if text.strip())
        yield Records(["text"], lambda _: rows, notes=notes)


def _row(number: int, text: str) -> Row:
    return f"line {number}", {"text": text.strip("\n")}


def _lines(stream: TextIO) -> Iterator[tuple[int, str]]:
    return enumerate(stream, 1)


def _paragraphs(stream: TextIO) -> Iterator[tuple[int, str]]:
    for _, run in groupby(_lines(stream), key=lambda line: line[1].isspace()):
        numbers, lines = zip(*run, strict=True)
        yield numbers[0], "".join(lines)


def _whole(stream: TextIO) -> Iterator[tuple[int, str]]:
    yield 1, stream.read()


PIECES = {"line": _lines, "paragraph": _paragraphs, "file": _whole}
