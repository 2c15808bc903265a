"""Sets a line of code so that it can be recovered from the page, character for character."""

import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence

import regex

from . import characters, marks
from .direction import Bidi
from .lines import LONGEST_WORD, NO_STOPS, TAB_SPACES, Color, Formula, Item, Line, Paragraph, Stops, plain_lines
from .shaping import Run, Shaper

LINE_END = re.compile("\r\n|[\r\n]")
_ODD_SPACES = f"{characters.BREAKING_SPACES[2:]}{characters.GLUING_SPACES}\u2028\u2029"
# What would look like a space or like nothing. Joiners and selectors stay where they shape a script or an emoji.
_UNSEEN = regex.compile(
    rf"[{_ODD_SPACES}]|(?!(?<=[^\x00-\x7f])[\u200c\u200d\ufe0e\ufe0f]|\ufe0f\u20e3){characters.INVISIBLE.pattern}",
    regex.V1,
)
_RIGHT_TO_LEFT = r"[\p{bc=R}\p{bc=AL}][\p{bc=R}\p{bc=AL}\p{M}\u200c\u200d\u060c]*"
_RIGHT_TO_LEFT_WORDS = regex.compile(rf"{_RIGHT_TO_LEFT}(?: +{_RIGHT_TO_LEFT})*")
_PIECE = re.compile(r"[^ \t]+|.")
# A long token is broken after a comma or an opening bracket, else between names, else between letters.
_PARTS = (re.compile(r"[^,;(\[{]*[,;(\[{]+|.+"), regex.compile(r"(?:(?=\w)\X)+|\X"))
_HANG_CELLS, _MARK_CELLS = 3, 2
_UNWRAPPED = 1 << 40


def code_lines(
    text: str, shaper: Shaper, room: int, size: int, colors: Sequence[Color | None] = (), stops: Stops = NO_STOPS
) -> Iterator[Line]:
    text = text.rstrip(" \t")
    lines = plain_lines(text, shaper, room) if text.isascii() and not colors else None
    if lines and len(lines) == 1:
        return iter(lines)
    return _CodeLine(text, shaper, room, size, colors[: len(text)], stops).lines()


def code_width(text: str, shaper: Shaper, size: int, stops: Stops = NO_STOPS) -> int:
    """The room that the line needs so as not to wrap, with any spaces at its end."""
    spaces = len(text) - len(text.rstrip(" "))
    return next(code_lines(text, shaper, _UNWRAPPED, size, (), stops)).width + spaces * shaper.space


class _CodeLine(Paragraph):
    """A continued line hangs under its start, after an arrow. Spaces beside a break, and all tabs, are marked.

    Only right-to-left words are reversed. Unicode's whole ordering would show two programs alike.
    """

    def __init__(
        self, text: str, shaper: Shaper, room: int, size: int, colors: Sequence[Color | None], stops: Stops
    ) -> None:
        escapes = [Formula(found.start(), found.end(), _escaped(found[0], shaper)) for found in _UNSEEN.finditer(text)]
        levels = [0] * len(text)
        for words in _RIGHT_TO_LEFT_WORDS.finditer(text):
            levels[slice(*words.span())] = [1] * len(words[0])
        super().__init__(text, shaper, room, colors, escapes, bidi=Bidi(0, levels if any(levels) else ()), stops=stops)
        self.size, self.cell = size, max(shaper.space, shaper["0"].advance)
        depth = sum(item.advance for item in self._gap(0, len(text) - len(text.lstrip(" \t"))))
        self.hang = min(depth, room // 3) + _HANG_CELLS * self.cell

    def lines(self, start: int = 0) -> Iterator[Line]:
        for piece in _PIECE.finditer(self.text, start):
            yield from self._place_space(piece.start()) if piece[0] in " \t" else self._place_word(*piece.span())
        yield self._finish_line()

    def _place_space(self, at: int) -> Iterator[Line]:
        if self.items and self.pen + self.cell > self.room:
            yield self._wrap()
        [item] = self._gap(at, at + 1)
        if self.text[at] == "\t":
            advance = item.advance if item.advance >= self.shaper.space else item.advance + TAB_SPACES * self.cell
            advance = self.cell if self.indent or self.pen + advance > self.room else advance
            item = Item(at, at + 1, advance, marks.mark(marks.TAB, self.size))
        elif self.indent and (not self.items or self.items[-1].run is marks.mark(marks.SPACE, self.size)):
            item = self._marked(item)
        self._add([item])

    def _place_word(self, start: int, end: int, fineness: int = 0) -> Iterator[Line]:
        items = self._items(start, end) if end - start <= LONGEST_WORD else []
        width = sum(item.advance for item in items) if items else _UNWRAPPED
        if self.pen + width > self.room and fineness <= len(_PARTS):
            fits_next = width <= self.room - self.hang and any(item.run and item.run.text for item in self.items)
            if not fits_next:
                for part in itertools.pairwise(self._cuts(start, end, fineness)):
                    yield from self._place_word(*part, fineness + 1)
                return
        if self.items and self.pen + width > self.room:
            yield self._wrap()
        self._add(items or self._items(start, end))

    def _cuts(self, start: int, end: int, fineness: int) -> list[int]:
        token = self.text[start:end]
        ends = characters.forced_break_points(token)
        if fineness < len(_PARTS):
            ends = sorted({part.end() for part in _PARTS[fineness].finditer(token)}.intersection(ends))
        return [start, *(start + offset for offset in ends)]

    def _marked(self, space: Item) -> Item:
        if self.levels:
            self.levels[space.start] = 0
        return space._replace(advance=self.cell, run=marks.mark(marks.SPACE, self.size))

    def _wrap(self) -> Line:
        for index in reversed(range(len(self.items))):
            if self.items[index].run:
                break
            self.items[index] = self._marked(self.items[index])
        return self._finish_line()

    def _finish_line(self) -> Line:
        continued = bool(self.indent)
        drawn = [(item, item.run) for item in self.items if item.run]
        line = super()._finish_line()
        # A mark belongs to the word before it, or else to the line's first.
        joined, word_end = [], None
        for item, run in drawn:
            joined.append(not run.text or word_end in (None, item.start))
            word_end = item.end if run.text else word_end
        if continued:
            line.runs.insert(0, marks.mark(marks.CONTINUED, self.size))
            line.xs.insert(0, self.hang - _MARK_CELLS * self.cell)
            line.colors = [None, *line.colors] if line.colors else ()
        if line.colors:  # themes colour white space faintly
            line.colors = [color if run.text else None for color, run in zip(line.colors, line.runs, strict=True)]
        line.joined = [False, *(joined if continued else joined[1:])]
        return line


def _escaped(character: str, shaper: Shaper) -> Run:
    """A space parts words and is no part of them, even where it is drawn."""
    run = shaper.escaped(character)
    return dataclasses.replace(run, text="") if character in _ODD_SPACES else run
