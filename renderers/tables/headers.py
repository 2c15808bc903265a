"""What a table's header says about its layout: the cells that span columns, and the side that it starts from."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from ..text.characters import LETTER, RIGHT_TO_LEFT
from ..text.direction import runs_right_to_left
from ..text.locales import is_right_to_left


class Span(NamedTuple):
    """A cell over the columns from `start` to `end`."""

    text: str
    start: int
    end: int


def single_spans(row: Sequence[str]) -> list[Span]:
    return [Span(text, column, column + 1) for column, text in enumerate(row)]


def header_spans(levels: Sequence[Sequence[str]]) -> list[list[Span]]:
    """Neighbours with the same name under the same name are one cell, except in the lowest level."""
    paths, rows = list(zip(*levels, strict=True)), []
    for depth in range(1, len(levels)):
        spans, start = [], 0
        for path, same in itertools.groupby(path[:depth] for path in paths):
            spans.append(Span(path[-1], start, start := start + len(list(same))))
        rows.append(spans)
    return [*rows, single_spans(levels[-1])]


def starts_at_the_right(cells: Sequence[Sequence[str]], locale: str) -> bool:
    """By most of the header's names, or by the cells if the header has no letters. Any is enough in such a locale."""
    if is_right_to_left(locale):
        return any(RIGHT_TO_LEFT.search(cell) for row in cells for cell in row)
    worded = list(filter(LETTER.search, cells[0])) or list(filter(LETTER.search, itertools.chain(*cells)))
    count = sum(map(runs_right_to_left, worded))
    return 2 * count > len(worded) or (2 * count == len(worded) > 0 and runs_right_to_left(worded[0]))
