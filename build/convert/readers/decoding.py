"""Bytes to text."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import charset_normalizer

from ....errors import UsageError

# The first that fits wins. Left to rank all it knows, the library takes short Windows-1252 files for other code
# pages, and UTF-8 with rare characters for Windows-1252.
ENCODINGS = ["ascii", "utf_8", "utf_32", "utf_16", "cp1252"]
GARBLED = 0.9  # on the library's scale, Cyrillic or Chinese bytes read as Windows-1252 lie above this
REMEDY = "Save it as UTF-8, or name its encoding, as in --encoding cp1251"


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[tuple[TextIO, list[str]]]:
    """The file with every line end as a line feed, and a note if its encoding is a guess."""
    chosen = encoding or _encoding(path)
    try:
        # Spreadsheets put a byte-order mark before UTF-8.
        is_utf8 = "é".encode(chosen, "replace") == b"\xc3\xa9"
        stream = path.open(encoding="utf_8_sig" if is_utf8 else chosen)
    except LookupError:
        raise UsageError(f"--encoding {chosen} is not a known encoding. Use a name such as cp1252 or gbk.") from None
    guessed = not encoding and chosen == "cp1252"
    try:
        with stream:
            yield stream, ["Read as Windows-1252. If letters come out wrong, pass --encoding."] if guessed else []
    except UnicodeError as error:
        raise UsageError(
            f"{path}, line {_first_bad_line(path, chosen)}: this is not {chosen} text. {REMEDY}."
        ) from error


def _encoding(path: Path) -> str:
    matches = charset_normalizer.from_bytes(
        _sample(path), cp_isolation=ENCODINGS, preemptive_behaviour=False, threshold=math.inf
    )
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos > GARBLED):
        raise UsageError(f"{path} does not look like UTF-8, UTF-16 or Windows-1252 text. {REMEDY}.")
    return "utf_8" if match.encoding == "ascii" else match.encoding


def _sample(path: Path) -> bytes:
    """The first block that is not ASCII, however far in it lies, ending on a whole character."""
    with path.open("rb") as file:
        while (block := file.read(1 << 18)) and block.isascii():
            pass
        sample = bytearray(block)
        while not sample[-1:].isascii() and (more := file.read(4)):
            sample += more
    return bytes(sample)


def _first_bad_line(path: Path, encoding: str) -> int:
    try:
        with path.open(encoding=encoding, errors="replace") as stream:
            return next((number for number, line in enumerate(stream, 1) if "\ufffd" in line), 1)
    except UnicodeError:  # UTF-16 without its byte-order mark
        return 1
