"""The native table engine: a ruled grid whose cells are laid out like any other text."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..fonts.loading import EM
from ..geometry import Look, PlacedLine, Stamp, Strip, line_strip, moved
from ..text.characters import LINE_END
from ..text.lines import Line, break_lines
from ..text.shaping import Shaper, shaper_for

_RULE_GREY = 110
# In ems. A column is not squeezed below the first, and a word is broken only when it is wider than the second.
_NARROWEST, _WIDEST_WORD = 5, 24
_UNWRAPPED = 2000 * EM  # wider than any page


class NativeTable:
    def __init__(self, cells: Sequence[Sequence[str]], look: Look, shaper: Shaper | None = None) -> None:
        self.cells, self.look, self.shaper = cells, look, shaper_for(look.font) if shaper is None else shaper
        self.rule = max(1, look.size // 30)
        self.pad_x, self.pad_y = look.size * 3 // 10 + 1, max(1, look.size // 8)
        self._measured = {cell: _measure(cell, self.shaper) for cell in set(itertools.chain.from_iterable(cells))}
        self._rules: dict[tuple[int, int, int], NDArray[np.uint8]] = {}
        self.columns = self._column_widths()
        self.edges = [0]
        for width in self.columns:
            self.edges.append(self.edges[-1] + self.rule + width + 2 * self.pad_x)
        self.width = self.edges[-1] + self.rule

    def _column_widths(self) -> list[int]:
        """Each column's natural width, with the widest ones capped just enough to fit the page."""
        look, natural, least = self.look, [], []
        for column in zip(*self.cells, strict=True):
            sizes = [self._measured[cell] for cell in column]
            widest = max(size.width for size in sizes)
            word = min(max(size.word for size in sizes), _WIDEST_WORD * EM)
            natural.append(look.pixels(max(widest, EM // 2)))
            least.append(look.pixels(max(word, min(widest, _NARROWEST * EM), EM // 2)))
        room = look.max_width - 2 * look.margin - len(natural) * (self.rule + 2 * self.pad_x) - self.rule
        low, high = 0, max(natural)
        while low < high:
            cap = (low + high + 1) // 2
            fits = sum(max(floor, min(width, cap)) for width, floor in zip(natural, least, strict=True)) <= room
            low, high = (cap, high) if fits else (low, cap - 1)
        return [max(floor, min(width, low)) for width, floor in zip(natural, least, strict=True)]

    def strips(self) -> Iterator[Strip]:
        header = self._strip(self._lines(self.cells[0]), top=self.rule, bottom=2 * self.rule)
        if len(self.cells) == 1:
            yield header
        room = self.look.max_height - 2 * self.look.padding - header.height - 2 * self.pad_y - self.rule
        # Under a header that fills the page by itself, the page grows instead.
        room = room if room >= self.look.line_height else self.look.max_height
        first = True
        for row in self.cells[1:]:
            lines = self._lines(row)
            while any(lines):
                counts = [_fitting(cell, room) for cell in lines]
                part = [cell[:count] for cell, count in zip(lines, counts, strict=True)]
                lines = [cell[count:] for cell, count in zip(lines, counts, strict=True)]
                # A row that goes on overleaf is left open at the bottom.
                strip = self._strip(part, top=0, bottom=0 if any(lines) else self.rule)
                strip.header, strip.opens_table, first = header, first, False
                yield strip

    def _lines(self, row: Sequence[str]) -> list[list[Strip]]:
        cells = []
        for cell, width in zip(row, self.columns, strict=True):
            room, measured = self.look.units(width), self._measured[cell]
            lines = measured.lines if measured.lines and measured.width <= room else _broken(cell, self.shaper, room)
            cells.append([line_strip(line, self.look) for line in lines])
        return cells

    def _strip(self, cells: list[list[Strip]], top: int, bottom: int) -> Strip:
        items: list[PlacedLine | Stamp] = []
        lowest, width = 0, self.width
        for edge, lines in zip(self.edges, cells, strict=False):
            x, y = edge + self.rule + self.pad_x, top + self.pad_y
            for line in lines:
                items += moved(line.items, x, y)
                y += line.height
                width = max(width, x + line.width)
            lowest = max(lowest, y)
        height = lowest + self.pad_y + bottom
        if (shape := (height, top, bottom)) not in self._rules:
            self._rules[shape] = self._draw_rules(*shape)
        items.append(Stamp(0, 0, self._rules[shape]))
        return Strip(width, height, items)

    def _draw_rules(self, height: int, top: int, bottom: int) -> NDArray[np.uint8]:
        rules = np.full((height, self.width), 255, np.uint8)
        for edge in self.edges:
            rules[:, edge : edge + self.rule] = _RULE_GREY
        rules[:top] = rules[height - bottom :] = _RULE_GREY
        return rules


class _Measured(NamedTuple):
    width: int  # of the cell's longest line, unwrapped
    word: int  # of its longest word
    lines: list[Line] | None  # unwrapped; None where they would change in a narrower column that they fit


def _broken(cell: str, shaper: Shaper, room: int) -> list[Line]:
    return [line for paragraph in LINE_END.split(cell) for line in break_lines(paragraph, shaper, room)]


def _measure(cell: str, shaper: Shaper) -> _Measured:
    lines, widest, word = _broken(cell, shaper, _UNWRAPPED), 0, 0
    for line in lines:
        if line.runs:
            # A right-to-left line is set against the far end of the room.
            widest = max(widest, line.width - (min(line.xs) if line.width >= _UNWRAPPED else 0))
            word = max(word, *[run.advance for run in line.runs])
    return _Measured(widest, word, lines if cell.isascii() else None)


def _fitting(lines: list[Strip], room: int) -> int:
    """How many of a cell's lines go into one strip: at least one."""
    for count, line in enumerate(lines):
        room -= line.height
        if room < 0:
            return max(count, 1)
    return len(lines)
