"""Where each word was drawn."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from .fonts.loading import EM
from .geometry import Box, PlacedLine, Sheet
from .text.phrases import word_runs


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


def _line_words(placed: PlacedLine, page: int, size: int) -> Iterator[Word]:
    joined, all_runs = placed.line.joined, word_runs(placed.line)
    starts = [index for index in range(len(all_runs)) if not (joined and joined[index])]
    for start, end in itertools.pairwise([*starts, len(all_runs)]):
        runs = all_runs[start:end]
        # A direction mark may be placed far from the word that it is typed in.
        visible = [(run, x) for run, x in runs if run.right > run.left] or runs
        left, right = min(x + run.left for run, x in visible), max(x + run.right for run, x in visible)
        # A third of a pixel on each side covers the rounding of glyph positions.
        left, right = (left * size - EM // 3) // EM, -((-right * size - EM // 3) // EM)
        text = "".join(run.text for run, _ in runs)
        yield Word(text, page, (placed.x + left, placed.top, placed.x + right, placed.bottom))
