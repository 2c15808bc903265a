"""The quickest way to set prose: a whole paragraph is spaced from a table of pairs, with no work for each word."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..fonts.loading import OVERHANG
from ..fonts.pairs import IRREGULAR, Pairs, pairs_of
from . import characters
from .direction import Bidi
from .lines import LONGEST_WORD, UNUSUAL_SPACE, Line, Paragraph
from .shaping import Run, Shaper

_SHORTEST = 60  # characters; the words of a shorter text are looked up sooner one by one
_BEYOND_ASCII = re.compile("[^\x00-\x7f]")
_WORD = re.compile("[^ ]+")


@dataclass(slots=True, kw_only=True)
class Phrase(Run):
    """Several words and the spaces between them."""

    shaper: Shaper

    def words(self, x: int) -> Iterator[tuple[Run, int]]:
        for word in self.text.split(" "):
            if word:
                yield self.shaper[word], x
                x += self.shaper[word].advance
            x += self.shaper.space


def word_runs(line: Line) -> list[tuple[Run, int]]:
    """The line's runs and their places, with each phrase as its words."""
    placed = zip(line.runs, line.xs, strict=True)
    return [word for run, x in placed for word in (run.words(x) if isinstance(run, Phrase) else [(run, x)])]


def phrase_lines(text: str, shaper: Shaper, room: int, hang: int = 0, levels: Sequence[int] = ()) -> list[Line] | None:
    """What `Paragraph` gives for a left-to-right paragraph in which no word is broken. Otherwise None."""
    text = text.rstrip(" ")
    if len(text) < _SHORTEST or "\t" in text or not (pairs := pairs_of(shaper.face.name)):
        return None
    if (foreign := characters.beyond_ascii(text)) and UNUSUAL_SPACE.search(foreign):
        return None
    spaced, lines, start = _Spaced(text, shaper, pairs, levels), list[Line](), 0
    while start < len(text):
        indent = hang if lines else 0
        last = bisect.bisect_right(spaced.pens, spaced.pens[start] - indent + room) - 1
        words = text[start : last if last == len(text) else max(text.rfind(" ", start, last + 1), 0)].rstrip(" ")
        if not words or (len(words) > LONGEST_WORD and max(map(len, words.split(" "))) > LONGEST_WORD):
            return None
        lines.append(spaced.line(start, start + len(words), indent))
        start += len(words) + 1
        # A word in a script without spaces would have started on the line before.
        if foreign and (word := _WORD.search(text, start)) and characters.UNSPACED.search(word[0]):
            return None
    return lines


class _Spaced:
    """`pens[at]` is where that character would stand if the paragraph were one line."""

    def __init__(self, text: str, shaper: Shaper, pairs: Pairs, levels: Sequence[int]) -> None:
        self._text, self._shaper, self._pairs, self._levels = text, shaper, pairs, levels
        codes = f" {text if text.isascii() else _BEYOND_ASCII.sub(chr(0), text)} ".encode()
        overlapping = np.ndarray((len(text) + 1,), "<u2", codes, strides=(1,))
        advances = pairs.advances.take(overlapping)
        if levels:
            advances[[at + 1 for at in itertools.compress(range(len(text)), levels) if text[at] != " "]] = IRREGULAR
        self._pens = advances.cumsum()
        # The start and end of each word that the table does not cover, the last one first.
        self._shaped: list[tuple[int, int]] = []
        if self._pens[-1] >= IRREGULAR:
            for at in reversed(np.flatnonzero(advances[1:] == IRREGULAR).tolist()):
                if not self._shaped or at < self._shaped[-1][0]:
                    start, end = text.rfind(" ", 0, at) + 1, codes.index(b" ", at + 1) - 1
                    advances[start + 1 : end + 1] = 0
                    advances[end] = self._advance(start, end) if end - start <= LONGEST_WORD else IRREGULAR
                    self._shaped.append((start, end))
            self._pens = advances.cumsum()
        self.pens = self._pens.data
        self._glyphs = pairs.glyphs.take(np.frombuffer(codes, np.uint8, offset=1), axis=0)

    def line(self, start: int, end: int, indent: int) -> Line:
        """Lines are asked for in order."""
        origin = self.pens[start] - indent
        line = Line([], [], self.pens[end] - origin)
        if self._levels and any(self._levels[start:end]):
            self._shaped = [word for word in self._shaped if word[0] >= end]
            paragraph = self._two_way(start, end)
            paragraph.indent = paragraph.pen = indent
            return next(paragraph.lines())
        while self._shaped and self._shaped[-1][0] < end:
            first, last = self._shaped.pop()
            self._add_phrase(line, start, first, origin)
            line.runs.append(self._shaper[self._text[first:last]])
            line.xs.append(self.pens[first] - origin)
            start = last
        self._add_phrase(line, start, end, origin)
        if not all(run.plain for run in line.runs):
            shift = max(0, *(-OVERHANG - x - run.left for x, run in zip(line.xs, line.runs, strict=True)))
            line.xs = [x + shift for x in line.xs]
            line.width = max(
                line.width + shift, *(x + run.right - OVERHANG for x, run in zip(line.xs, line.runs, strict=True))
            )
        return line

    def _advance(self, start: int, end: int) -> int:
        if any(self._levels[start:end]):
            return self._two_way(start, end).advance()
        return self._shaper[self._text[start:end]].advance

    def _two_way(self, start: int, end: int) -> Paragraph:
        """A word or a line that holds right-to-left text."""
        return Paragraph(self._text[start:end], self._shaper, IRREGULAR, bidi=Bidi(0, self._levels[start:end]))

    def _add_phrase(self, line: Line, start: int, end: int, origin: int) -> None:
        if not (text := self._text[start:end].lstrip(" ")):
            return
        start = end - len(text)
        glyphs, pen = self._glyphs[start:end], self.pens[start]
        glyphs[:, 1] = self._pens[start:end] - pen
        advance, (top, bottom) = self.pens[end] - pen, self._pairs.heights(text)
        line.runs.append(
            Phrase(text, advance, glyphs.tobytes(), 0, advance, top, bottom, (), True, shaper=self._shaper)
        )
        line.xs.append(pen - origin)
