"""The native table engine: a ruled grid whose cells are laid out like any other text."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..fonts.loading import EM
from ..geometry import PageGeometry, PlacedLine, Stamp, Strip, line_strip, moved
from ..text.breaking import word_runs
from ..text.characters import LETTER, RIGHT_TO_LEFT
from ..text.direction import runs_right_to_left
from ..text.lines import Line
from ..text.locales import is_right_to_left

CellSetter = Callable[[str, int], list[Line]]  # returns the lines of a cell that has this much room
_RULE_GREY = 110
# In ems. A column is not squeezed below the first, and a word is broken only when it is wider than the second.
_NARROWEST, _WIDEST_WORD = 5, 24
_UNWRAPPED = 2000 * EM  # wider than any page


class Span(NamedTuple):
    """A cell over the columns from `start` to `end`."""

    text: str
    start: int
    end: int


def single_spans(row: Sequence[str]) -> list[Span]:
    return [Span(text, column, column + 1) for column, text in enumerate(row)]


def header_spans(levels: Sequence[Sequence[str]]) -> list[list[Span]]:
    """Return the cells of each level. Equal neighbours under one name are one cell, except in the lowest level."""
    paths, rows = list(zip(*levels, strict=True)), []
    for depth in range(1, len(levels)):
        spans, start = [], 0
        for path, same in itertools.groupby(path[:depth] for path in paths):
            spans.append(Span(path[-1], start, start := start + len(list(same))))
        rows.append(spans)
    return [*rows, single_spans(levels[-1])]


def starts_at_the_right(cells: Sequence[Sequence[str]], locale: str) -> bool:
    """Return whether most of the header, or else of the cells, runs from right to left, or any in such a locale."""
    if is_right_to_left(locale):
        return any(RIGHT_TO_LEFT.search(cell) for row in cells for cell in row)
    worded = list(filter(LETTER.search, cells[0])) or list(filter(LETTER.search, itertools.chain(*cells)))
    count = sum(map(runs_right_to_left, worded))
    return 2 * count > len(worded) or (2 * count == len(worded) > 0 and runs_right_to_left(worded[0]))


class NativeTable:
    def __init__(
        self,
        cells: Sequence[Sequence[str]],
        levels: Sequence[Sequence[str]],
        geometry: PageGeometry,
        set_cell: CellSetter,
        is_typed: bool = False,
    ) -> None:
        """`levels` are the rows of a header that has several, and stand for the first row of `cells`.

        A table that `is_typed` in a text has that text for its source, so its strips do not name their columns.
        """
        self.header, self.rows = header_spans(levels or cells[:1]), cells[1:]
        self.geometry, self._set_cell = geometry, set_cell
        self._names = () if is_typed else cells[0]
        self.right_to_left = starts_at_the_right(cells, geometry.locale)
        self.rule = max(1, geometry.size // 30)
        self.pad_x, self.pad_y = geometry.size * 3 // 10 + 1, max(1, geometry.size // 8)
        texts = set(itertools.chain(*(levels or cells[:1]), *self.rows))
        self._measured = {cell: _measure(cell, set_cell) for cell in texts}
        self._rules: dict[tuple[int, int], NDArray[np.uint8]] = {}
        self.columns = self._column_widths()
        self.edges = [0]
        for width in self.columns:
            self.edges.append(self.edges[-1] + self.rule + width + 2 * self.pad_x)
        self.width = self.edges[-1] + self.rule

    def _column_widths(self) -> list[int]:
        """Return each column's natural width, with the widest ones capped just enough to fit the page."""
        geometry, natural, least = self.geometry, [], []
        for column in zip([span.text for span in self.header[-1]], *self.rows, strict=True):
            sizes = [self._measured[cell] for cell in column]
            widest = max(size.width for size in sizes)
            word = min(max(size.word for size in sizes), _WIDEST_WORD * EM)
            natural.append(geometry.pixels(max(widest, EM // 2)))
            least.append(geometry.pixels(max(word, min(widest, _NARROWEST * EM), EM // 2)))
        for span in itertools.chain.from_iterable(reversed(self.header[:-1])):
            size = self._measured[span.text]
            self._stretch(natural, span, geometry.pixels(size.width))
            self._stretch(least, span, geometry.pixels(min(size.word, _WIDEST_WORD * EM)))
        room = geometry.max_width - 2 * geometry.margin - len(natural) * (self.rule + 2 * self.pad_x) - self.rule
        low, high = 0, max(natural)
        while low < high:
            cap = (low + high + 1) // 2
            fits = sum(max(floor, min(width, cap)) for width, floor in zip(natural, least, strict=True)) <= room
            low, high = (cap, high) if fits else (low, cap - 1)
        return [max(floor, min(width, low)) for width, floor in zip(natural, least, strict=True)]

    def _stretch(self, widths: list[int], span: Span, needed: int) -> None:
        """Widen the columns under a name, evenly, until they hold it."""
        count = span.end - span.start
        lacking = needed - sum(widths[span.start : span.end]) - (count - 1) * (self.rule + 2 * self.pad_x)
        for column in range(span.start, span.end):
            widths[column] += max(-(-lacking // count), 0)

    def strips(self) -> Iterator[Strip]:
        header = self._header()
        if not self.rows:
            yield header
        room = self.geometry.max_height - 2 * self.geometry.padding - header.height - 2 * self.pad_y - self.rule
        # Under a header that fills the page by itself, the page grows instead.
        room = room if room >= self.geometry.line_height else self.geometry.max_height
        first = True
        for row in self.rows:
            spans = single_spans(row)
            lines = self._lines(spans)
            while any(lines):
                counts = [_fitting(cell, room) for cell in lines]
                part = [cell[:count] for cell, count in zip(lines, counts, strict=True)]
                lines = [cell[count:] for cell, count in zip(lines, counts, strict=True)]
                strip = self._band(spans, part, top=0)
                # A row that goes on overleaf is left open at the bottom.
                bottom = 0 if any(lines) else self.rule
                strip.height += bottom
                if (shape := (strip.height, bottom)) not in self._rules:
                    self._rules[shape] = self._draw_rules(spans, strip.height, 0, bottom)
                strip.items.append(self._stamp(self._rules[shape], 0))
                strip.header, strip.opens_table, first = header, first, False
                strip.names, strip.rows = self._names, [row]
                yield strip

    def _header(self) -> Strip:
        header = Strip(self.width, 0, [], flush_right=self.right_to_left, names=self._names)
        for depth, spans in enumerate(self.header):
            band = self._band(spans, self._lines(spans), self.rule, centred=depth < len(self.header) - 1)
            bottom = 2 * self.rule if depth == len(self.header) - 1 else 0
            rules = self._draw_rules(spans, band.height + bottom, self.rule, bottom)
            for span in spans if depth else ():
                if not span.text:  # the name above reaches down
                    rules[: self.rule, self.edges[span.start] + self.rule : self.edges[span.end]] = 255
            header.items += [*moved(band.items, 0, header.height), self._stamp(rules, header.height)]
            header.width, header.height = max(header.width, band.width), header.height + len(rules)
        return header

    def _inner_width(self, span: Span) -> int:
        return self.edges[span.end] - self.edges[span.start] - self.rule - 2 * self.pad_x

    def _lines(self, spans: Sequence[Span]) -> list[list[Strip]]:
        cells = []
        for span in spans:
            room, measured = self.geometry.units(self._inner_width(span)), self._measured[span.text]
            lines = measured.lines if measured.lines and measured.width <= room else self._set_cell(span.text, room)
            cells.append([line_strip(line, self.geometry) for line in lines])
        return cells

    def _band(self, spans: Sequence[Span], cells: list[list[Strip]], top: int, centred: bool = False) -> Strip:
        """Return one row's text, without its rules."""
        items: list[PlacedLine | Stamp] = []
        lowest, width = 0, self.width
        for span, lines in zip(spans, cells, strict=True):
            edge = self.edges[-1] - self.edges[span.end] if self.right_to_left else self.edges[span.start]
            left, y = edge + self.rule + self.pad_x, top + self.pad_y
            for line in lines:
                x = left + self._shift(line, span, centred) if centred or self.right_to_left else left
                for item in line.items:
                    items.append(item.moved(x, y))
                y += line.height
                # Comparisons, as this runs for every cell in every size that is tried.
                if x + line.width > width:
                    width = x + line.width
            if y > lowest:
                lowest = y
        return Strip(width, lowest + self.pad_y, items, flush_right=self.right_to_left)

    def _shift(self, line: Strip, span: Span, centred: bool) -> int:
        spare = max(self._inner_width(span) - line.width, 0)
        if not centred:
            return spare
        # A right-to-left line is set against the right already.
        start = min((min(item.line.xs) for item in line.items if isinstance(item, PlacedLine)), default=0)
        return (spare - self.geometry.pixels(start)) // 2

    def _draw_rules(self, spans: Sequence[Span], height: int, top: int, bottom: int) -> NDArray[np.uint8]:
        rules = np.full((height, self.width), 255, np.uint8)
        for edge in (0, *(self.edges[span.end] for span in spans)):
            rules[:, edge : edge + self.rule] = _RULE_GREY
        rules[:top] = rules[height - bottom :] = _RULE_GREY
        return rules

    def _stamp(self, rules: NDArray[np.uint8], y: int) -> Stamp:
        return Stamp(0, y, rules[:, ::-1] if self.right_to_left else rules)


class _Measured(NamedTuple):
    width: int  # of the cell's longest line, unwrapped
    word: int  # of its longest word
    lines: list[Line]  # unwrapped; empty where they would change in a narrower column that they fit


def _measure(cell: str, set_cell: CellSetter) -> _Measured:
    lines, widest, word = set_cell(cell, _UNWRAPPED), 0, 0
    for line in lines:
        if line.runs:
            # A right-to-left line is set against the far end of the room.
            widest = max(widest, line.width - (min(line.xs) if line.width >= _UNWRAPPED else 0))
            word = max(word, *[run.advance for run, _ in word_runs(line)])
    return _Measured(widest, word, lines if cell.isascii() else [])


def _fitting(lines: list[Strip], room: int) -> int:
    """Return how many of a cell's lines go into one strip: at least one."""
    for count, line in enumerate(lines):
        room -= line.height
        if room < 0:
            return max(count, 1)
    return len(lines)
