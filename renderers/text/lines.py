"""Breaks a paragraph into lines, and orders each line's runs for display."""

import bisect
import itertools
import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..fonts.loading import OVERHANG
from . import characters
from .characters import BREAKING_SPACES, GLUING_SPACES
from .direction import Bidi, bidi_of, runs_right_to_left
from .shaping import Run, Shaper

Color = tuple[int, ...]
Stops = Mapping[int, int]  # for a tab's place in the text, the x that it leads to
NO_STOPS: Stops = {}
TAB_SPACES = 4
# A longer token is never shaped whole, which keeps the time linear in an unbroken text.
LONGEST_WORD = 400
_TOKEN = re.compile(f"[^{BREAKING_SPACES}]+")
_SPACES = BREAKING_SPACES + GLUING_SPACES
_PIECE = re.compile(f"[^{_SPACES}]+|.")
_GLUE = re.compile(f"[{GLUING_SPACES}]")
UNUSUAL_SPACE = re.compile(f"[{BREAKING_SPACES[1:]}{GLUING_SPACES}]")


@dataclass(slots=True)
class Line:
    """Runs in reading order, each with the x of its origin in units of `EM`."""

    runs: list[Run]
    xs: list[int]
    width: int
    joined: Sequence[bool] = ()  # for each run, whether it goes on with the word before it; empty if none does
    colors: Sequence[Color | None] = ()


class Formula(NamedTuple):
    start: int
    end: int
    run: Run


class Item(NamedTuple):
    start: int
    end: int
    advance: int
    run: Run | None  # None for white space


def break_lines(
    text: str,
    shaper: Shaper,
    room: int,
    colors: Sequence[Color | None] = (),
    formulas: Sequence[Formula] = (),
    hang: int = 0,
    bidi: Bidi | None = None,
    stops: Stops = NO_STOPS,
) -> Iterator[Line]:
    """The lines of one paragraph. `colors` has one entry for each character, wrapped lines start `hang` further in,
    and without `bidi` the text alone gives the direction."""
    lines = None if colors or formulas or (bidi and bidi.base) else plain_lines(text, shaper, room, hang)
    return iter(lines) if lines else Paragraph(text, shaper, room, colors, formulas, hang, bidi, stops).lines()


def width_of(text: str, shaper: Shaper) -> int:
    """From the start of a line, with any spaces at the end."""
    pen = 0
    for piece in _PIECE.findall(text):
        if piece in _SPACES:
            pen += _space_advance(piece, pen, shaper)
        else:
            pen += (shaper.shape(piece, True) if runs_right_to_left(piece) else shaper[piece]).advance
    return pen


def _space_advance(space: str, pen: int, shaper: Shaper) -> int:
    if space != "\t":
        return shaper.space_width(space)
    # The next stop that is at least half a space away, so that a tab always shows.
    tab = TAB_SPACES * shaper.space
    return ((pen + shaper.space // 2) // tab + 1) * tab - pen


def plain_lines(text: str, shaper: Shaper, room: int, hang: int = 0) -> list[Line] | None:
    """The fast path: what `Paragraph` gives for ordinary words between spaces, or None for any other text."""
    if "\t" in text or not (text.isascii() or _is_plain(text)):
        return None
    space = shaper.space
    lines: list[Line] = []
    runs: list[Run] = []
    xs: list[int] = []
    pen = end = 0
    for word in text.split(" "):
        if word:
            if len(word) > LONGEST_WORD or not (run := shaper[word]).plain:
                return None
            if pen + run.advance > room:
                pen += hang - end - space
                if not runs or pen + run.advance > room:
                    return None
                lines.append(Line(runs, xs, end))
                runs, xs = [], []
            runs.append(run)
            xs.append(pen)
            pen = end = pen + run.advance
        pen += space
    lines.append(Line(runs, xs, end))
    return lines


def _is_plain(text: str) -> bool:
    rest = characters.beyond_ascii(text)
    return not (UNUSUAL_SPACE.search(rest) or characters.UNSPACED.search(rest) or characters.RIGHT_TO_LEFT.search(rest))


class Paragraph:
    """The general path. A word moves whole to the next line if it fits there; otherwise it is broken where Unicode
    allows, or at worst between two letters. A line break stands for one space, and any further ones are kept."""

    def __init__(
        self,
        text: str,
        shaper: Shaper,
        room: int,
        colors: Sequence[Color | None] = (),
        formulas: Sequence[Formula] = (),
        hang: int = 0,
        bidi: Bidi | None = None,
        stops: Stops = NO_STOPS,
    ) -> None:
        self.text, self.shaper, self.room, self.colors, self.hang = text, shaper, room, colors, hang
        self.formulas = {formula.start: formula for formula in formulas}
        self.base_level, levels = bidi or bidi_of(text, runs_right_to_left(text))
        self.levels, self.stops = list(levels), stops
        edges = {edge for glue in _GLUE.finditer(text) for edge in glue.span()}
        edges.update(edge for formula in formulas for edge in formula[:2])
        for values in (self.levels, colors):
            edges.update(itertools.compress(itertools.count(1), map(operator.ne, values, values[1:])))
        self.edges = sorted(edges)
        self.items: list[Item] = []
        self.indent = self.pen = 0
        self.wrapped_at: int | None = None  # where the line after the last wrap between words starts

    def lines(self, start: int = 0) -> Iterator[Line]:
        """`start` is 0, or where a line starts after a wrap between words."""
        self.items, self.wrapped_at = [], None
        self.indent = self.pen = self.hang if start else 0
        masked = self.text
        if self.formulas:  # spaces inside one do not part tokens
            letters = list(masked)
            for first, last, _ in self.formulas.values():
                letters[first:last] = "x" * (last - first)
            masked = "".join(letters)
        for token in _TOKEN.finditer(masked, start):
            yield from self._place(start, *token.span())
            start = token.end()
        yield self._finish_line()

    def _place(self, gap_start: int, start: int, end: int) -> Iterator[Line]:
        gap = self._gap(gap_start, start)
        items = self._items(start, end) if end - start <= LONGEST_WORD else None
        width = _width(items) if items else self.room + 1
        if self.items and self.pen + _width(gap) + width > self.room:
            moves_whole = width <= self.room - self.hang and not characters.UNSPACED.search(self.text, start, end)
            if moves_whole or self.pen + _width(gap) >= self.room:
                self.wrapped_at = gap_start + 1
                yield self._finish_line()
                gap = self._gap(gap_start + 1, start)
        for item in gap:
            if self.pen + item.advance > self.room:
                yield self._finish_line()
            self._add([item])
        if items and self.pen + width <= self.room:
            self._add(items)
        else:
            yield from self._place_broken(start, end)

    def _place_broken(self, start: int, end: int) -> Iterator[Line]:
        token = self.text[start:end]
        allowed = {start + offset for offset in characters.break_opportunities(token)}
        cuts = [start, *(start + offset for offset in characters.forced_break_points(token))]
        if self.formulas:
            whole = [self.formulas[at] for at in range(start, end) if at in self.formulas]
            inside = {at for formula in whole for at in range(formula.start + 1, formula.end)}
            allowed.update(edge for formula in whole for edge in formula[:2])
            cuts = sorted({*cuts, *(edge for formula in whole for edge in formula[:2])} - inside)
        # Letters measured one by one say roughly where a line ends; shaping the line then makes sure.
        reach = list(itertools.accumulate((_width(self._items(*cut)) for cut in itertools.pairwise(cuts)), initial=0))
        first = 0
        while True:
            last = bisect.bisect_right(reach, reach[first] + self.room - self.pen) - 1
            follows_words = self.pen > self.hang and any(item.run for item in self.items)
            items: list[Item] = []
            while last > first and not items:
                breaks = (index for index in range(last, first, -1) if cuts[index] in allowed)
                last = next(breaks, first if follows_words else last)
                if last > first:
                    items = self._items(cuts[first], cuts[last])
                    if self.pen + _width(items) > self.room:
                        items, last = [], last - 1
            if not items and not self.items:
                # One letter is wider than the line. The page widens.
                last = first + 1
                items = self._items(cuts[first], cuts[last])
            if items:
                self._add(items)
                first = last
                if cuts[first] == end:
                    return
            yield self._finish_line()

    def _gap(self, start: int, end: int) -> list[Item]:
        items, pen = [], self.pen
        for at in range(start, end):
            stop = 0 if self.indent else self.stops.get(at, 0)
            advance = stop - pen if stop > pen else _space_advance(self.text[at], pen, self.shaper)
            items.append(Item(at, at + 1, advance, None))
            pen += advance
        return items

    def _items(self, start: int, end: int) -> list[Item]:
        if start in self.formulas and self.formulas[start].end == end:
            return [Item(start, end, self.formulas[start].run.advance, self.formulas[start].run)]
        inner = self.edges[bisect.bisect_right(self.edges, start) : bisect.bisect_left(self.edges, end)]
        if inner:
            items: list[Item] = []
            for piece_start, piece_end in itertools.pairwise([start, *inner, end]):
                if not items or piece_start >= items[-1].end:
                    formula = self.formulas.get(piece_start)
                    items += self._items(piece_start, formula.end if formula else piece_end)
            return items
        text = self.text[start:end]
        if text in GLUING_SPACES:
            return [Item(start, end, self.shaper.space_width(text), None)]
        run = self.shaper.shape(text, True) if self.levels and self.levels[start] % 2 else self.shaper[text]
        return [Item(start, end, run.advance, run)]

    def _add(self, items: list[Item]) -> None:
        self.items += items
        self.pen += _width(items)

    def _finish_line(self) -> Line:
        items, indent = self.items, self.indent
        self.items, self.indent, self.pen = [], self.hang, self.hang
        while items and items[-1].run is None:
            items.pop()
        pen = max(self.room - indent - _width(items), 0) if self.base_level else indent
        origins = {}
        for item in self._display_order(items):
            origins[item.start] = pen
            pen += item.advance
        drawn = [(item, item.run) for item in items if item.run]
        shift = max([0, *(-OVERHANG - origins[item.start] - run.left for item, run in drawn)])
        xs = [origins[item.start] + shift for item, _ in drawn]
        runs = [run for _, run in drawn]
        width = max([pen + shift, *(x + run.right - OVERHANG for x, run in zip(xs, runs, strict=True))])
        joined = [False, *(after.start == before.end for (before, _), (after, _) in itertools.pairwise(drawn))]
        return Line(runs, xs, width, joined, [self.colors[item.start] for item, _ in drawn] if self.colors else ())

    def _display_order(self, items: list[Item]) -> list[Item]:
        return characters.display_order(items, [self.levels[item.start] for item in items]) if self.levels else items


def _width(items: Sequence[Item]) -> int:
    return sum(item.advance for item in items)
