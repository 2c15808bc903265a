"""Sets a line of code so that it can be recovered from the page, character for character."""

import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence

import regex

from . import characters, marks
from .breaking import word_lines
from .direction import Bidi
from .lines import LONGEST_WORD, TAB_SPACES, UNWRAPPED, Inset, Item, Line, LineBuilder, Paragraph, Stops, total_advance
from .shaping import GlyphRun, Shaper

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


def code_lines(paragraph: Paragraph) -> list[Line]:
    """Return the lines on which one line of code is set. The paragraph is changed in place."""
    text = paragraph.text = paragraph.text.rstrip(" \t")
    if text.isascii() and not paragraph.colors and (lines := word_lines(paragraph)) and len(lines) == 1:
        return lines
    paragraph.bidi = code_bidi(text)
    paragraph.insets = [Inset(at.start(), at.end(), _escaped(at[0], paragraph.shaper)) for at in _UNSEEN.finditer(text)]
    return list(_CodeBuilder(paragraph).lines())


def code_width(text: str, shaper: Shaper, size: int, stops: Stops | None = None) -> int:
    """Return the room that the line needs so as not to wrap, with any spaces at its end."""
    spaces = len(text) - len(text.rstrip(" "))
    return code_lines(Paragraph(text, shaper, UNWRAPPED, size, stops=stops))[0].width + spaces * shaper.space


def code_bidi(text: str) -> Bidi:
    """Return levels that reverse right-to-left words alone. Unicode's whole ordering would show two programs alike."""
    levels = [0] * len(text)
    for words in _RIGHT_TO_LEFT_WORDS.finditer(text):
        levels[slice(*words.span())] = [1] * len(words[0])
    return Bidi(0, levels if any(levels) else ())


class _CodeBuilder(LineBuilder):
    """A continued line hangs under its start, after an arrow. Spaces beside a break, and all tabs, are marked."""

    def __init__(self, paragraph: Paragraph) -> None:
        super().__init__(paragraph)
        self.size, self.cell = paragraph.size, self.shaper.space
        depth = total_advance(self.spaces(0, len(self.text) - len(self.text.lstrip(" \t"))))
        self.hang = min(depth, self.room // 3) + _HANG_CELLS * self.cell

    def lines(self) -> Iterator[Line]:
        for piece in _PIECE.finditer(self.text):
            yield from self._place_space(piece.start()) if piece[0] in " \t" else self._place_word(*piece.span())
        yield self.finish_line()

    def _place_space(self, at: int) -> Iterator[Line]:
        if self.items and self.pen + self.cell > self.room:
            yield self._wrap()
        [item] = self.spaces(at, at + 1)
        if self.text[at] == "\t":
            advance = item.advance if item.advance >= self.shaper.space else item.advance + TAB_SPACES * self.cell
            advance = self.cell if self.indent or self.pen + advance > self.room else advance
            item = Item(at, at + 1, advance, marks.mark(marks.TAB, self.size))
        elif self.indent and (not self.items or self.items[-1].run is marks.mark(marks.SPACE, self.size)):
            item = self._marked(item)
        self.add([item])

    def _place_word(self, start: int, end: int, fineness: int = 0) -> Iterator[Line]:
        items = self.shaped(start, end) if end - start <= LONGEST_WORD else []
        width = total_advance(items) if items else UNWRAPPED + 1
        if self.pen + width > self.room and fineness <= len(_PARTS):
            fits_next = width <= self.room - self.hang and any(item.spells for item in self.items)
            if not fits_next:
                for part in itertools.pairwise(self._cuts(start, end, fineness)):
                    yield from self._place_word(*part, fineness + 1)
                return
        if self.items and self.pen + width > self.room:
            yield self._wrap()
        self.add(items or self.shaped(start, end))

    def _cuts(self, start: int, end: int, fineness: int) -> list[int]:
        token = self.text[start:end]
        ends = characters.forced_break_points(token)
        if fineness < len(_PARTS):
            ends = sorted({part.end() for part in _PARTS[fineness].finditer(token)}.intersection(ends))
        return [start, *(start + offset for offset in ends)]

    def _marked(self, space: Item) -> Item:
        if self.levels:
            self.levels[space.start] = 0
        return Item(space.start, space.end, self.cell, marks.mark(marks.SPACE, self.size))

    def _wrap(self) -> Line:
        for index in reversed(range(len(self.items))):
            if self.items[index].run:
                break
            self.items[index] = self._marked(self.items[index])
        return self.finish_line()

    def finish_line(self) -> Line:
        continued = bool(self.indent)
        line = super().finish_line()
        if continued:
            line.runs.insert(0, marks.mark(marks.CONTINUED, self.size))
            line.xs.insert(0, self.hang - _MARK_CELLS * self.cell)
            line.colors = [None, *line.colors] if line.colors else ()
        line.joined = [False, *(line.joined if continued else line.joined[1:])]
        return line

    def joins(self, drawn: Sequence[Item]) -> Sequence[bool]:
        """Return which items go on with a word. A mark belongs to the word before it, or else to the line's first."""
        joined, word_end = [], None
        for item in drawn:
            joined.append(not item.spells or word_end in (None, item.start))
            word_end = item.end if item.spells else word_end
        return joined


def _escaped(character: str, shaper: Shaper) -> GlyphRun:
    """Return the escape of an unseen character. A space parts words and is no part of them, even where it is drawn."""
    run = shaper.escaped(character)
    return dataclasses.replace(run, text="") if character in _ODD_SPACES else run
