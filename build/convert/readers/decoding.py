"""Bytes to text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import chardet

from ....errors import UsageError

PLAIN = bytes(range(32, 127)) + b"\t\n\r"


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[tuple[TextIO, list[str]]]:
    """The file with every line end as a line feed and, unless it is UTF-8, a note that shows how it was read."""
    with path.open("rb") as file:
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
    shown = re.search(r".{0,60}[^\0-\x7f].{0,60}", text)
    note = f"Read as {name}" + (f", as in {shown[0].strip()!r}" if shown else "")
    try:
        with path.open(encoding="utf-8-sig" if is_utf8 else name) as stream:
            yield stream, [] if is_utf8 else [f"{note}. If letters come out wrong, pass --encoding."]
    except UnicodeError as error:
        raise UsageError(
            f"{path}, line {_first_bad_line(path, name)}: this is not {name} text. Save it as UTF-8, or name its "
            "encoding, as in --encoding cp1251."
        ) from error


def _first_bad_line(path: Path, encoding: str) -> int:
    try:
        with path.open(encoding=encoding, errors="replace") as stream:
            return next((number for number, line in enumerate(stream, 1) if "\ufffd" in line), 1)
    except UnicodeError:  # UTF-16 without its byte-order mark
        return 1
