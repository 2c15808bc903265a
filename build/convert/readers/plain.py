"""Plain text, with a row for each line, each paragraph or the whole file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from ..records import MOST_CHARACTERS, Reading, Records, Row, Wanted
from .decoding import lines_of, open_text, too_long

PIECES = ("line", "paragraph", "file")


@contextmanager
def open_plain(path: Path, reading: Reading, wanted: Wanted) -> Iterator[Records]:
    with open_text(path, reading.encoding) as (stream, notes):
        lines = enumerate(lines_of(stream, path), 1)
        runs = groupby(lines, lambda line: {"line": line[0], "paragraph": line[1].isspace(), "file": 0}[reading.rows])
        rows = (_row(path, run) for _, run in runs)
        yield Records(["text"], lambda _: (row for row in rows if row[1]["text"].strip()), notes=notes)


def _row(path: Path, lines: Iterable[tuple[int, str]]) -> Row:
    first, size, texts = 0, 0, []
    for number, line in lines:
        first, size = first or number, size + len(line)
        if size > MOST_CHARACTERS:
            raise too_long(path, first)
        texts.append(line)
    return f"line {first}", {"text": "".join(texts).strip("\n")}
