"""Cuts a long text into pieces that are drawn one at a time, so that memory does not grow with its length."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, TextIO

# A piece ends on a page that is partly filled, so it is as long as memory allows.
_DENSE_CHARACTERS = 200_000
_CHARACTERS, _LINES = 100_000, 2_000
_LOOK_BACK = 2_000


class Extent(NamedTuple):
    characters: int
    lines: int
    blank: bool
    binary: bool


class Piece(NamedTuple):
    text: str
    alone: bool
    unfinished: bool  # it stops in the middle of a word


def measure(stream: TextIO) -> Extent:
    """Reads the stream through, which also finds any fault of decoding before a page is drawn, and rewinds it."""
    characters, lines, blank, binary = 0, 0, True, False
    for text in iter(partial(stream.read, _CHARACTERS), ""):
        characters, lines = characters + len(text), lines + text.count("\n")
        blank, binary = blank and text.isspace(), binary or "\0" in text
    stream.seek(0)
    return Extent(characters, lines, blank, binary)


def pieces(stream: TextIO, extent: Extent, dense: bool) -> Iterator[Piece]:
    """Of about equal length. Each ends with a line if it can, or else with a word."""
    shares = (
        [extent.characters / _DENSE_CHARACTERS] if dense else [extent.characters / _CHARACTERS, extent.lines / _LINES]
    )
    count, rest = math.ceil(max(shares)), ""
    for _ in range(count - 1):
        text = rest + stream.read(extent.characters // count)
        ends = (text.rfind(blank, max(len(text) - _LOOK_BACK, 0)) + 1 for blank in "\n \t")
        end = next(filter(None, ends), len(text))
        yield Piece(text[:end], False, text[end - 1] not in "\n \t")
        rest = text[end:]
    yield Piece(rest + stream.read(), count == 1, False)
