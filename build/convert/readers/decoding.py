"""Bytes to text, packed with gzip or not."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO

import chardet

from ....errors import UsageError
from ..records import MOST_CHARACTERS

PLAIN = bytes(range(32, 127)) + b"\t\n\r"


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[tuple[TextIO, list[str]]]:
    """The file with every line end as a line feed and, unless it is UTF-8, a note that shows how it was read."""
    with _unpacked(path) as file:
        # The opening, and the lines that are more than plain ASCII: the first of those may come very late.
        lines = enumerate(iter(partial(file.readline, 4096), b""))
        sample = b"".join(islice((line for at, line in lines if at < 10 or line.translate(None, PLAIN)), 500))
    guess = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    name = encoding or guess["encoding"] or "utf-8"
    try:
        text = sample.decode(name, "ignore").removeprefix("\ufeff")
        is_utf8 = text == sample.decode("utf-8-sig", "ignore")
    except LookupError:
        raise UsageError(f"--encoding {name} is not a known encoding. Use a name such as cp1252 or gbk.") from None
    # The line with most to go wrong: where one stray byte spoils UTF-8, that is a garbled line, not the stray one.
    telling = max(text.split("\n"), key=lambda line: len(line) - len(line.encode("ascii", "ignore")))
    shown = re.search(r".{0,60}[^\0-\x7f].{0,60}", telling)
    note = f"Read as {name}" + (f", as in {shown[0].strip()!r}" if shown else "")
    try:
        with _unpacked(path) as file, io.TextIOWrapper(file, "utf-8-sig" if is_utf8 else name) as stream:
            yield stream, [] if is_utf8 else [f"{note}. If letters come out wrong, pass --encoding."]
    except UnicodeError as error:
        raise UsageError(
            f"{path}, line {_first_bad_line(path, name)}: this is not {name} text. Save it as UTF-8, or name its "
            "encoding, as in --encoding cp1251."
        ) from error


def lines_of(stream: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(partial(stream.readline, MOST_CHARACTERS + 1), ""), 1):
        if len(line) > MOST_CHARACTERS:
            raise too_long(path, number)
        if number == 1 and "\0" in line:
            raise UsageError(f"{path}, line 1 holds a zero byte, so it is not text. If it is UTF-16, pass --encoding.")
        yield line


def too_long(path: Path, line: int, remedy: str = "Split it into several") -> UsageError:
    return UsageError(f"{path}, line {line}: a record is over the limit of {MOST_CHARACTERS:,} characters. {remedy}.")


@contextmanager
def _unpacked(path: Path) -> Iterator[IO[Any]]:
    try:
        with path.open("rb") as file:
            # By its first bytes, since browsers unpack a download and keep its name.
            yield io.BufferedReader(gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"{path} is a damaged gzip file ({error}). Copy or download it again.") from error


def _first_bad_line(path: Path, encoding: str) -> int:
    try:
        with _unpacked(path) as file, io.TextIOWrapper(file, encoding, "replace") as stream:
            return next((number for number, line in enumerate(stream, 1) if "\ufffd" in line), 1)
    except UnicodeError:  # UTF-16 without its byte-order mark
        return 1
