"""Builds lines from a paragraph: the shaping, cutting and ordering that prose, code and dense text share."""

import bisect
import dataclasses
import itertools
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..fonts.loading import OVERHANG
from . import characters, marks
from .characters import BREAKING_SPACES, GLUING_SPACES
from .direction import Bidi, runs_right_to_left
from .shaping import GlyphRun, Shaper

Color = tuple[int, ...]
Stops = Mapping[int, int]  # for a tab's place in the text, the x that it leads to
TAB_SPACES = 4
# A longer token is never shaped whole, which keeps the time linear in an unbroken text.
LONGEST_WORD = 400
UNWRAPPED = 1 << 40  # room for any line
_TOKEN = re.compile(f"[^{BREAKING_SPACES}]+")
_SPACES = BREAKING_SPACES + GLUING_SPACES
_PIECE = re.compile(f"[^{_SPACES}]+|.")
_GLUE = re.compile(f"[{GLUING_SPACES}]")


@dataclass(slots=True)
class Line:
    """Runs in reading order, each with the x of its origin in units of `EM`."""

    runs: list[GlyphRun]
    xs: list[int]
    width: int
    joined: Sequence[bool] = ()  # for each run, whether it goes on with the word before it; empty if none does
    colors: Sequence[Color | None] = ()
    formulas: Sequence[bool] = ()  # on a paragraph's first line: whether each of its formulas was typeset

    def keep_ink_inside(self) -> None:
        """Move and widen the line so that no ink passes its ends by more than `OVERHANG`."""
        shift = max([0, *(-OVERHANG - x - run.left for x, run in zip(self.xs, self.runs, strict=True))])
        self.xs = [x + shift for x in self.xs]
        rights = (x + run.right - OVERHANG for x, run in zip(self.xs, self.runs, strict=True))
        self.width = max([self.width + shift, *rights])


class Inset(NamedTuple):
    """A ready run, such as a formula, that is drawn for the text from `start` to `end`."""

    start: int
    end: int
    run: GlyphRun


@dataclass(slots=True)
class Paragraph:
    """A text without line ends, and how it is to be set. Lengths are in units of `EM`."""

    text: str
    shaper: Shaper
    room: int
    size: int  # in pixels
    hang: int = 0  # wrapped lines start this much further in
    bidi: Bidi = Bidi()  # noqa: RUF009 (immutable)
    stops: Stops | None = None
    colors: Sequence[Color | None] = ()  # one for each character, or none
    shapers: Sequence[Shaper] = ()  # likewise, where some characters are emphasised
    insets: Sequence[Inset] = ()


@dataclass(slots=True)
class Item:
    """A word, a part of one, a space or a mark, with its place in the text."""

    start: int
    end: int
    advance: int
    run: GlyphRun | None  # None for white space
    x: int = 0  # once its line is finished

    @property
    def spells(self) -> bool:
        """Whether it shows some of the text, and is neither white space nor a mark."""
        return bool(self.run and self.run.text)


def total_advance(items: Sequence[Item]) -> int:
    return items[0].advance if len(items) == 1 else sum(item.advance for item in items)


def width_of(text: str, shaper: Shaper) -> int:
    """Return the text's width from the start of a line, with any spaces at its end."""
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


class LineBuilder:
    """Fills one line after another. A subclass decides where they end."""

    def __init__(self, paragraph: Paragraph, edges: Sequence[int] = ()) -> None:
        """No run spans one of the `edges`, or a change of direction, colour or emphasis."""
        self.paragraph = paragraph
        self.text, self.shaper, self.room, self.hang = paragraph.text, paragraph.shaper, paragraph.room, paragraph.hang
        self.levels = list(paragraph.bidi.levels)
        self.insets = {inset.start: inset for inset in paragraph.insets}
        changes = {*edges, *(edge for inset in paragraph.insets for edge in inset[:2])}
        for values in (self.levels, paragraph.colors, list(map(id, paragraph.shapers))):
            changes.update(itertools.compress(itertools.count(1), map(operator.ne, values, values[1:])))
        self.edges = sorted(changes)
        self.items: list[Item] = []
        self.indent = self.pen = 0

    def shaped(self, start: int, end: int) -> list[Item]:
        """Return the items of a word, or of a part of one."""
        if not self.edges:
            return [self._item(start, end)]
        inner = self.edges[bisect.bisect_right(self.edges, start) : bisect.bisect_left(self.edges, end)]
        items: list[Item] = []
        for first, last in itertools.pairwise([start, *inner, end]):
            if inset := self.insets.get(first):
                items.append(Item(first, inset.end, inset.run.advance, inset.run))
            elif not items or first >= items[-1].end:
                items.append(self._item(first, last))
        return items

    def _item(self, start: int, end: int) -> Item:
        text, shapers = self.text[start:end], self.paragraph.shapers
        shaper = shapers[start] if shapers else self.shaper
        run = shaper.shape(text, True) if self.levels and self.levels[start] % 2 else shaper[text]
        return Item(start, end, run.advance, run)

    def spaces(self, start: int, end: int) -> list[Item]:
        """Return the items of white space that follows what the line holds."""
        items, pen, stops = [], self.pen, self.paragraph.stops
        for at in range(start, end):
            stop = stops.get(at, 0) if stops and not self.indent else 0
            advance = stop - pen if stop > pen else _space_advance(self.text[at], pen, self.shaper)
            items.append(Item(at, at + 1, advance, None))
            pen += advance
        return items

    def add(self, items: list[Item]) -> None:
        self.items += items
        self.pen += total_advance(items)

    def cut_word(
        self, start: int, end: int, choose: Callable[[Sequence[int]], int], mark: Callable[[int], GlyphRun | None]
    ) -> Iterator[Line]:
        """Place a word in parts, and yield the lines that it fills.

        `choose` gets the places where this line could end, the first of which adds nothing, and returns the index of
        the best. `mark` returns what ends a line that is cut at a place.
        """
        whole = [self.insets[at] for at in range(start, end) if at in self.insets]
        places = {start + offset for offset in (0, *characters.forced_break_points(self.text[start:end]))}
        places.difference_update(*(range(first, last) for first, last, _ in whole))
        cuts = sorted(places.union(*(inset[:2] for inset in whole)))

        def part(first: int, last: int) -> list[Item]:
            ending = mark(at) if (at := cuts[last]) < end else None
            return self.shaped(cuts[first], at) + ([Item(at - 1, at, ending.advance, ending)] if ending else [])

        # Letters measured one by one say roughly where a line ends; shaping the line then makes sure.
        reach = [0, *itertools.accumulate(total_advance(self.shaped(*cut)) for cut in itertools.pairwise(cuts))]
        first = 0
        while True:
            last = bisect.bisect_right(reach, reach[first] + self.room - self.pen) - 1
            items: list[Item] = []
            if last > first and cuts[last] < end and (ending := mark(cuts[last])):
                last = bisect.bisect_right(reach, reach[first] + self.room - self.pen - ending.advance) - 1
            while last > first and not items:
                last = last if cuts[last] == end else first + choose(cuts[first : last + 1])
                if last > first and self.pen + total_advance(items := part(first, last)) > self.room:
                    items, last = [], last - 1
            if not items and not self.items:  # one letter is wider than the line, so the page widens
                items = part(first, last := first + 1)
            if items:
                self.add(items)
                if cuts[first := last] == end:
                    return
            yield self.finish_line()

    def finish_line(self) -> Line:
        """Return the line that was filled, with its runs placed in the order of display, and start the next."""
        items, indent, colors = self.items, self.indent, self.paragraph.colors
        self.items, self.indent, self.pen = [], self.hang, self.hang
        while items and items[-1].run is None:
            items.pop()
        pen = max(self.room - indent - total_advance(items), 0) if self.paragraph.bidi.base else indent
        order = characters.display_order([self.levels[item.start] for item in items]) if self.levels else None
        for item in [items[index] for index in order] if order else items:
            item.x = pen
            pen += item.advance
        drawn = [item for item in items if item.run]
        runs = [item.run for item in drawn if item.run]
        line = Line(runs, [item.x for item in drawn], pen, self.joins(drawn))
        if colors:  # marks keep their own grey
            line.colors = [colors[item.start] if item.spells else None for item in drawn]
        if not all(run.plain for run in runs):
            line.keep_ink_inside()
        return line

    def joins(self, drawn: Sequence[Item]) -> Sequence[bool]:
        """Return, for each item, whether it goes on with the word before it."""
        return [False, *(after.start <= before.end for before, after in itertools.pairwise(drawn))]


class ProseBuilder(LineBuilder):
    """A word moves whole to the next line if it fits there. Otherwise it is broken where Unicode allows, or at worst
    between two letters, and marked. A line break stands for one space, and any further ones are kept."""

    def __init__(self, paragraph: Paragraph) -> None:
        super().__init__(paragraph, [edge for glue in _GLUE.finditer(paragraph.text) for edge in glue.span()])
        self.wrapped_at: int | None = None  # where the line after the last wrap between words starts

    def lines(self, start: int = 0) -> Iterator[Line]:
        """Yield the lines from `start`, which is 0 or follows a wrap between words."""
        self.items, self.wrapped_at = [], None
        self.indent = self.pen = self.hang if start else 0
        masked = self.text
        if self.insets:  # spaces inside one do not part tokens
            letters = list(masked)
            for first, last, _ in self.insets.values():
                letters[first:last] = "x" * (last - first)
            masked = "".join(letters)
        for token in _TOKEN.finditer(masked, start):
            yield from self._place(start, *token.span())
            start = token.end()
        yield self.finish_line()

    def _item(self, start: int, end: int) -> Item:
        if (text := self.text[start:end]) in GLUING_SPACES:
            return Item(start, end, self.shaper.space_width(text), None)
        return super()._item(start, end)

    def _place(self, gap_start: int, start: int, end: int) -> Iterator[Line]:
        gap = self.spaces(gap_start, start)
        items = self.shaped(start, end) if end - start <= LONGEST_WORD else None
        width = total_advance(items) if items else self.room + 1
        if self.items and self.pen + total_advance(gap) + width > self.room:
            moves_whole = width <= self.room - self.hang and not characters.UNSPACED.search(self.text, start, end)
            if moves_whole or self.pen + total_advance(gap) >= self.room:
                self.wrapped_at = gap_start + 1
                yield self.finish_line()
                gap = self.spaces(gap_start + 1, start)
        for item in gap:
            if self.pen + item.advance > self.room:
                yield self.finish_line()
            self.add([item])
        if items and self.pen + width <= self.room:
            self.add(items)
        else:
            yield from self._place_broken(start, end)

    def _place_broken(self, start: int, end: int) -> Iterator[Line]:
        beside_insets = {edge for at in range(start, end) if at in self.insets for edge in self.insets[at][:2]}
        allowed = beside_insets | {start + offset for offset in characters.break_opportunities(self.text[start:end])}

        def choose(places: Sequence[int]) -> int:
            follows_words = self.pen > self.hang and any(item.run for item in self.items)
            breaks = (index for index in range(len(places) - 1, 0, -1) if places[index] in allowed)
            return next(breaks, 0 if follows_words else len(places) - 1)

        def mark(at: int) -> GlyphRun | None:
            # Nobody reads a space into a break in a script that has none.
            if at in beside_insets or characters.SPACELESS.search(self.text, at - 1, at + 1):
                return None
            run = marks.mark(marks.CUT, self.paragraph.size)
            return dataclasses.replace(run, advance=run.right, marks=(marks.CUT[1],))

        return self.cut_word(start, end, choose, mark)
