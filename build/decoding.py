"""A user's file as text, packed with gzip or not, for `pages` and `convert`."""

import codecs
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

from ..errors import UsageError

BEYOND_ASCII = re.compile(rb"[\0\x80-\xff]|\x1b\$")  # zeros mark UTF-16, and the escape ISO 2022


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[tuple[TextIO, list[str]]]:
    """Yields the file with every line end as a line feed and, unless it is UTF-8, a note that names its encoding."""
    name = encoding or _encoding_of(path)
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise UsageError(f"--encoding {name} is not a known encoding. Use a name such as cp1252 or gbk.") from None
    is_utf8 = codecs.lookup(name).name.startswith("utf-8")
    try:
        with _unpacked(path) as file, io.TextIOWrapper(file, "utf-8-sig" if is_utf8 else name) as stream:
            yield stream, [] if is_utf8 else [f"Read as {name}. If letters come out wrong, pass --encoding."]
    except UnicodeError as error:
        raise UsageError(
            f"{path}, line {_first_bad_line(path, name)}: this is not {name} text. Mend that line, or name the "
            "file's encoding, as in --encoding cp1251."
        ) from error


def _encoding_of(path: Path) -> str:
    """Asks chardet about the opening and the later lines that can tell, since it weighs only the start of a file."""
    with _unpacked(path) as file:
        lines = iter(partial(file.readline, 4096), b"")
        sample = b"".join([*islice(lines, 10), *islice(filter(BEYOND_ASCII.search, lines), 500)])
    # One stray byte makes chardet rule out UTF-8, so it is not shown a few such bytes. Decoding then stops at them.
    tidy = sample.decode(errors="ignore").encode()
    if 2 * (len(sample) - len(tidy)) <= len(re.findall(rb"[\x80-\xff]", tidy)):
        sample = tidy
    guess = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return (BEYOND_ASCII.search(sample) and guess["encoding"]) or "utf-8"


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
