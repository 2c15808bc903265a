"""Breaks a paragraph of prose into lines, by the quickest of three ways that give the same ones.

`phrase_lines` spaces a whole paragraph from a table of letter pairs, and saves about a quarter of a page of English.
`word_lines` looks up each word, and halves the time of code and tables. `ProseBuilder` sets anything.
"""

import bisect
import functools
import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from ..fonts.pairs import IRREGULAR, Pairs
from . import characters
from .lines import LONGEST_WORD, Line, Paragraph, ProseBuilder
from .shaping import GLYPH_BYTES, GlyphRun, Shaper, shaper_for

_SHORTEST = 15  # characters; the words of a shorter text are looked up sooner one by one
_LONGEST_KEPT = 80
_MOST_FOREIGN = 0.2  # of the characters
_BEYOND_ASCII = re.compile("[^\x00-\x7f]")
_UNUSUAL_SPACE = re.compile(f"[{characters.BREAKING_SPACES[1:]}{characters.GLUING_SPACES}]")
_PAIR = np.dtype("<u2")
_WORD = re.compile("[^ ]+")


class Phrase(GlyphRun):
    """Several words and the spaces between them."""

    __slots__ = ("shaper",)
    shaper: Shaper

    def words(self, x: int) -> Iterator[tuple[GlyphRun, int]]:
        for word in self.text.split(" "):
            if word:
                yield self.shaper[word], x
                x += self.shaper[word].advance
            x += self.shaper.space


def word_runs(line: Line) -> list[tuple[GlyphRun, int]]:
    """Return the line's runs and their places, with each phrase as its words."""
    placed = list(zip(line.runs, line.xs, strict=True))
    if Phrase not in map(type, line.runs):
        return placed
    return [word for run, x in placed for word in (run.words(x) if isinstance(run, Phrase) else [(run, x)])]


def break_lines(paragraph: Paragraph) -> list[Line]:
    is_plain = not (paragraph.colors or paragraph.shapers or paragraph.insets or paragraph.bidi.base)
    quick = is_plain and (phrase_lines(paragraph) or word_lines(paragraph))
    return quick or list(ProseBuilder(paragraph).lines())


def word_lines(paragraph: Paragraph) -> list[Line] | None:
    """Return the lines of ordinary words between spaces, or None for any other text."""
    text, shaper, room, space = paragraph.text, paragraph.shaper, paragraph.room, paragraph.shaper.space
    if "\t" in text or not (text.isascii() or _has_ordinary_words(text)):
        return None
    lines: list[Line] = []
    runs: list[GlyphRun] = []
    xs: list[int] = []
    pen = end = 0
    for word in text.split(" "):
        if word:
            if len(word) > LONGEST_WORD or not (run := shaper[word]).plain:
                return None
            if pen + run.advance > room:
                pen += paragraph.hang - end - space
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


def _has_ordinary_words(text: str) -> bool:
    rest = characters.beyond_ascii(text)
    return not any(each.search(rest) for each in (_UNUSUAL_SPACE, characters.UNSPACED, characters.RIGHT_TO_LEFT))


def phrase_lines(paragraph: Paragraph) -> list[Line] | None:
    """Return the lines of a left-to-right paragraph, or None for one that gains nothing from the table of pairs."""
    text, shaper, room, hang = paragraph.text, paragraph.shaper, paragraph.room, paragraph.hang
    if len(text) < _SHORTEST or "\t" in text or not (pairs := shaper.pairs):
        return None
    if len(text) <= _LONGEST_KEPT and text.isascii() and text[-1] != " ":
        line = _unwrapped(text, shaper.face.name, pairs)
        if line.width <= room:
            return [Line(line.runs, line.xs, line.width)]
    foreign, length = characters.beyond_ascii(text), len(text.rstrip(" "))
    if len(foreign) > _MOST_FOREIGN * length or not length:
        return None
    spaced = _Spaced(text, shaper, pairs)
    pens, hard = spaced.pens, _hard_places(text, foreign, paragraph.bidi.levels) if foreign else ()
    if pens[-1] >= IRREGULAR:  # a word too long to shape whole
        return None
    lines: list[Line] = []
    start, indent, general = 0, 0, None
    while start < length:
        last = bisect.bisect_right(pens, pens[start] - indent + room) - 1
        if last >= length:
            words, end, moves_whole = text[start:length], length, True
        else:
            cut = text.rfind(" ", 0, last + 1)
            # The word that does not fit counts too, as a part of it might.
            first, end = word.span() if (word := _WORD.search(text, cut + 1)) else (length, length)
            words = text[start:cut].rstrip(" ") if cut > 0 else ""
            moves_whole = end - first <= LONGEST_WORD and pens[end] - pens[first] <= room - hang
        is_hard = hard and bisect.bisect_left(hard, start) < bisect.bisect_left(hard, end)
        if words and moves_whole and not is_hard and (len(words) <= LONGEST_WORD or not _has_long_word(words)):
            lines.append(spaced.line(start, start + len(words), indent))
            start, indent = start + len(words) + 1, hang
            continue
        general = general or ProseBuilder(paragraph)
        for line in general.lines(start):
            lines.append(line)
            if general.wrapped_at and text[general.wrapped_at - 1] == " ":
                start, indent = general.wrapped_at, hang
                break
        else:
            break
    return lines


@functools.lru_cache(1024)
def _unwrapped(text: str, font: str, pairs: Pairs) -> Line:
    """Return a short text as one line. It is kept, because a task's instructions come again in every row."""
    return _Spaced(text, shaper_for(font), pairs).line(0, len(text), 0)


def _has_long_word(words: str) -> bool:
    return max(map(len, words.split(" "))) > LONGEST_WORD


def _hard_places(text: str, foreign: str, levels: Sequence[int]) -> list[int]:
    """Return the places of right-to-left text, of unusual spaces, and of scripts that break without spaces."""
    places = list(itertools.compress(itertools.count(), levels))
    if hard := {*_UNUSUAL_SPACE.findall(foreign), *characters.UNSPACED.findall(foreign)}:
        places += [found.start() for found in _BEYOND_ASCII.finditer(text) if found[0] in hard]
    return sorted(places)


class _Spaced:
    """`pens[at]` is where that character would stand if the paragraph were one line."""

    def __init__(self, text: str, shaper: Shaper, pairs: Pairs) -> None:
        self._text, self._shaper, self._pairs = text, shaper, pairs
        codes = f" {text if text.isascii() else _BEYOND_ASCII.sub(chr(0), text)} ".encode()
        overlapping = np.ndarray(len(text) + 1, _PAIR, codes, 0, (1,))
        advances = pairs.advances.take(overlapping)
        advances[0] = 0
        self._pens = np.add.accumulate(advances)
        self.pens = self._pens.data
        # The start and end of each word that the table does not cover, the last one first.
        self._shaped: list[tuple[int, int]] = []
        if self.pens[-1] >= IRREGULAR:
            for at in reversed(np.flatnonzero(advances[1:] == IRREGULAR).tolist()):
                if not self._shaped or at < self._shaped[-1][0]:
                    start, end = text.rfind(" ", 0, at) + 1, codes.index(b" ", at + 1) - 1
                    advances[start + 1 : end + 1] = 0
                    advances[end] = shaper[text[start:end]].advance if end - start <= LONGEST_WORD else IRREGULAR
                    self._shaped.append((start, end))
            np.add.accumulate(advances, out=self._pens)
        glyphs = pairs.glyphs.take(np.frombuffer(codes, np.uint8, -1, 1), axis=0)
        glyphs[:, 1] = self._pens
        self._glyphs = glyphs.tobytes()

    def line(self, start: int, end: int, indent: int) -> Line:
        """Return the text from `start` to `end` as a line. Lines are asked for in order."""
        origin = self.pens[start] - indent
        line, plain = Line([], [], self.pens[end] - origin), True
        while self._shaped and self._shaped[-1][0] < end:
            first, last = self._shaped.pop()
            if first >= start:
                self._add_phrase(line, start, first, origin)
                line.runs.append(run := self._shaper[self._text[first:last]])
                line.xs.append(self.pens[first] - origin)
                start, plain = last, plain and run.plain
        self._add_phrase(line, start, end, origin)
        if not plain:
            line.keep_ink_inside()
        return line

    def _add_phrase(self, line: Line, start: int, end: int, origin: int) -> None:
        if not (text := self._text[start:end].lstrip(" ")):
            return
        start = end - len(text)
        glyphs, pen = self._glyphs[start * GLYPH_BYTES : end * GLYPH_BYTES], self.pens[start]
        advance, (top, bottom) = self.pens[end] - pen, self._pairs.heights(text)
        phrase = Phrase(text, advance, glyphs, 0, advance, top, bottom)
        phrase.glyph_origin, phrase.shaper = pen, self._shaper
        line.runs.append(phrase)
        line.xs.append(pen - origin)
