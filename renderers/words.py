"""Where each word was drawn."""

from collections.abc import Iterator
from dataclasses import dataclass

from .fonts import EM
from .geometry import Box, PlacedLine, Sheet


@dataclass(frozen=True, slots=True)
class Word:
    """Characters between spaces, or the part of them on one line. The box holds all their ink."""

    text: str
    page: int
    box: Box  # left, top, right, bottom; the last two are exclusive


def sheet_words(sheet: Sheet, page: int, size: int) -> Iterator[Word]:
    for item in sheet.items:
        if isinstance(item, PlacedLine):
            yield from _line_words(item, page, size)
        else:
            for text, (left, top, right, bottom) in item.words:
                yield Word(text, page, (item.x + left, item.y + top, item.x + right, item.y + bottom))


def _line_words(placed: PlacedLine, page: int, size: int) -> list[Word]:
    words: list[Word] = []
    line = placed.line
    for index, (run, x) in enumerate(zip(line.runs, line.xs, strict=True)):
        # A quarter of a pixel on each side covers the rounding of glyph positions.
        left = placed.x + ((x + run.left) * size - EM // 4) // EM
        right = placed.x - (-(x + run.right) * size - EM // 4) // EM
        text = run.text
        if line.joined and line.joined[index]:
            before = words.pop()
            text, left, right = before.text + text, min(left, before.box[0]), max(right, before.box[2])
        words.append(Word(text, page, (left, placed.top, right, placed.bottom)))
    return words
