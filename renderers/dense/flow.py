"""Runs a text on from line to line, through its own line ends."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence

from ..fonts.loading import EM, OVERHANG
from ..text import characters
from ..text.direction import bidi_of, runs_right_to_left
from ..text.lines import LONGEST_WORD, Color, Line
from ..text.shaping import Run
from .letters import DenseShaper
from .marks import BLANKS, CUT, TOKEN

_WIDEST_GAP = 6 * EM  # a word is cut rather than leave more of a line empty
_NEAR = 6  # a cut moves back by up to this many letters to follow punctuation
# Their codes are drawn, so they must not reorder the text as well.
_BIDI_CONTROLS = re.compile("[\u2028-\u202e\u2066-\u2069]")

_Item = tuple[int, Run]  # with its place in the text


class Flow:
    """`colors` has an entry for each character, or none. `marks` gathers those that were drawn between words."""

    def __init__(self, text: str, shaper: DenseShaper, room: int, colors: Sequence[Color | None] = ()) -> None:
        self.marks: set[str] = set()
        self._text, self._shaper, self._room, self._colors = text, shaper, room, colors
        plain = _BIDI_CONTROLS.sub("\ufffd", text)
        self._base_level, self._levels = bidi_of(plain, runs_right_to_left(plain))
        self._edges = sorted(
            {at for each in (self._levels, colors) for at in range(1, len(each)) if each[at] != each[at - 1]}
        )
        self._space = Run(" ", shaper.space)
        self._items: list[_Item] = []
        self._pen = 0

    def lines(self, unfinished: bool = False) -> Iterator[Line]:
        """An `unfinished` text stops in the middle of a word."""
        at = 0
        for word, space, blank in TOKEN.findall(self._text):
            end = at + len(word or blank)
            if blank:
                self.marks.add(BLANKS[blank])
                items = [(at, self._shaper.mark(BLANKS[blank]))]
            else:
                items = self._shaped(at, end) if len(word) <= LONGEST_WORD else []
            width = items[0][1].advance if len(items) == 1 else _width(items) or self._room + 1
            if self._pen + width > self._room and self._items and (blank or self._room - self._pen < _WIDEST_GAP):
                yield self._finish_line()
            if blank or self._pen + width <= self._room:
                self._items += items
                self._pen += width
            else:
                yield from self._place_cut(at, end)
            if space:
                self._items.append((end, self._space))
                self._pen += self._space.advance
            at = end + len(space)
        if self._items:
            yield self._finish_line(cut=unfinished)

    def _shaped(self, start: int, end: int) -> list[_Item]:
        """One run for each direction and colour."""
        if not self._edges and not self._levels:
            return [(start, self._shaper[self._text[start:end]])]
        inner = self._edges[bisect.bisect_right(self._edges, start) : bisect.bisect_left(self._edges, end)]
        return [
            (
                at,
                self._shaper.shape(self._text[at:to], True) if self._level(at) % 2 else self._shaper[self._text[at:to]],
            )
            for at, to in itertools.pairwise([start, *inner, end])
        ]

    def _place_cut(self, start: int, end: int) -> Iterator[Line]:
        cuts = [start, *(start + offset for offset in characters.forced_break_points(self._text[start:end]))]
        # Letters measured one by one say roughly where a line ends; shaping them together then makes sure.
        reach = list(itertools.accumulate((_width(self._shaped(*cut)) for cut in itertools.pairwise(cuts)), initial=0))
        first, final = 0, len(cuts) - 1
        while True:
            room = self._room - self._pen - self._shaper.mark(CUT).advance
            last = max(first, bisect.bisect_right(reach, reach[first] + room) - 1)
            if last < final:
                near = range(last, max(first, last - _NEAR), -1)
                last = next((index for index in near if not self._text[cuts[index] - 1].isalnum()), last)
            # A letter that is wider than an empty line widens the page.
            least = first if self._items else first + 1
            last = max(last, least)
            while _width(items := self._shaped(cuts[first], cuts[last])) > room and last > least:
                last -= 1
            if last > first:
                self._items += items
                self._pen += _width(items)
            if last == final:
                return
            yield self._finish_line(cut=last > first)
            first = last

    def _finish_line(self, cut: bool = False) -> Line:
        items, self._items, self._pen = self._items, [], 0
        if items[-1][1] is self._space:
            items.pop()
        if cut:
            self.marks.add(CUT)
            items.append((len(self._text), self._shaper.mark(CUT)))
        pen = max(self._room - _width(items), 0) if self._base_level else 0
        origins = {}
        for at, run in self._display_order(items):
            origins[at] = pen
            pen += run.advance
        drawn = [item for item in items if item[1] is not self._space]
        runs, xs = [run for _, run in drawn], [origins[at] for at, _ in drawn]
        if not all(run.plain for run in runs):
            shift = max(0, *(-OVERHANG - x - run.left for x, run in zip(xs, runs, strict=True)))
            xs = [x + shift for x in xs]
            pen = max(pen + shift, *(x + run.right - OVERHANG for x, run in zip(xs, runs, strict=True)))
        line = Line(runs, xs, pen)
        if self._edges:
            pairs = itertools.pairwise(drawn)
            line.joined = [
                False,
                *(bool(run.text) and at + len(before.text) == to for (at, before), (to, run) in pairs),
            ]
        if self._colors:
            line.colors = [self._colors[at] if run.text else None for at, run in drawn]
        return line

    def _level(self, at: int) -> int:
        return self._levels[at] if at < len(self._levels) else self._base_level

    def _display_order(self, items: list[_Item]) -> list[_Item]:
        return characters.display_order(items, [self._level(at) for at, _ in items]) if self._levels else items


def _width(items: Sequence[_Item]) -> int:
    return sum(run.advance for _, run in items)
