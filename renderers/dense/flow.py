"""Runs a text on from line to line, through its own line ends."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator, Sequence

from ..fonts.loading import EM
from ..text.cells import CellShaper
from ..text.direction import Bidi, bidi_of, runs_right_to_left
from ..text.lines import LONGEST_WORD, Item, Line, LineBuilder, total_advance
from ..text.shaping import GlyphRun
from .letters import mark_run
from .marks import BLANKS, CUT, TOKEN

_WIDEST_GAP = 6 * EM  # a word is cut rather than leave more of a line empty
_NEAR = 6  # a cut moves back by up to this many letters to follow punctuation
# Their codes are drawn, so they must not reorder the text as well.
_BIDI_CONTROLS = re.compile("[\u2028-\u202e\u2066-\u2069]")


def dense_bidi(text: str, in_cells: bool) -> Bidi:
    """Return the text's directions. The rows of a figure all start at the left."""
    plain = _BIDI_CONTROLS.sub("\ufffd", text)
    return bidi_of(plain, not in_cells and runs_right_to_left(plain))


class DenseBuilder(LineBuilder):
    """Fills every line, and draws white space as marks."""

    def lines(self, unfinished: bool = False) -> Iterator[Line]:
        """Yield the lines. An `unfinished` text stops in the middle of a word."""
        at, is_uniform = 0, not (self.edges or self.levels)
        gap = Item(0, 0, self.shaper.space, None)  # a space's place matters only for its direction
        blank_run = functools.cache(self._blank)
        for word, space, blank in TOKEN.findall(self.text):
            end = at + len(word or blank)
            if end - at > LONGEST_WORD:
                items, width = [], self.room + 1
            elif blank or is_uniform:  # one run, which is worth a short cut: a text is laid out on several pages
                run = blank_run(blank) if blank else self.shaper[word]
                items, width = [Item(at, end, run.advance, run)], run.advance
            else:
                width = total_advance(items := self.shaped(at, end))
            if self.pen + width > self.room and self.items and (blank or self.room - self.pen < _WIDEST_GAP):
                yield self.finish_line()
            if blank or self.pen + width <= self.room:
                self.items += items
                self.pen += width
            else:
                yield from self.cut_word(at, end, self._after_punctuation, lambda _: mark_run(CUT))
            if space:
                self.items.append(gap if is_uniform else Item(end, end + 1, gap.advance, None))
                self.pen += gap.advance
            at = end + 1 if space else end
        if self.items:
            if unfinished:
                self.add([Item(at - 1, at, mark_run(CUT).advance, mark_run(CUT))])
            yield self.finish_line()

    def _blank(self, blank: str) -> GlyphRun:
        run = mark_run(BLANKS[blank])
        if isinstance(self.shaper, CellShaper):  # the mark takes the cells of the white space that it stands for
            return dataclasses.replace(run, advance=len(blank) * self.shaper.space, plain=False)
        return run

    def _after_punctuation(self, places: Sequence[int]) -> int:
        last = len(places) - 1
        near = range(last, max(last - _NEAR, 0), -1)
        return next((index for index in near if not self.text[places[index] - 1].isalnum()), last)

    def joins(self, drawn: Sequence[Item]) -> Sequence[bool]:
        if not self.edges:
            return ()
        pairs = itertools.pairwise(drawn)
        return [False, *(one.end == two.start and one.spells and two.spells for one, two in pairs)]
