"""Plain text as records, and the lines of any text file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TextIO

from ...build.decoding import open_text
from ...errors import UsageError
from ..records import MAX_CHARACTERS, ColumnMatcher, Reading, Records, Row


@contextmanager
def open_plain(path: Path, reading: Reading, matcher: ColumnMatcher) -> Iterator[Records]:
    """Yields a row for each line, each paragraph or the whole file."""
    with open_text(path, reading.encoding) as (stream, notes):
        lines = enumerate(lines_of(stream, path), 1)
        unit = reading.rows or "line"
        runs = groupby(lines, lambda line: {"line": line[0], "paragraph": line[1].isspace(), "file": 0}[unit])
        rows = (_row(path, run) for _, run in runs)
        yield Records(["text"], lambda _: (row for row in rows if row[1]["text"].strip()), notes=notes)


def lines_of(stream: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(partial(stream.readline, MAX_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_CHARACTERS:
            raise too_long(path, number)
        if number == 1 and "\0" in line:
            raise UsageError(f"{path}, line 1 holds a zero byte, so it is not text. If it is UTF-16, pass --encoding.")
        yield line


def too_long(path: Path, line: int, remedy: str = "Split it into several") -> UsageError:
    return UsageError(f"{path}, line {line}: a record is over the limit of {MAX_CHARACTERS:,} characters. {remedy}.")


def _row(path: Path, lines: Iterable[tuple[int, str]]) -> Row:
    first, size, texts = 0, 0, []
    for number, line in lines:
        first, size = first or number, size + len(line)
        if size > MAX_CHARACTERS:
            raise too_long(path, first)
        texts.append(line)
    return f"line {first}", {"text": "".join(texts).strip("\n")}
