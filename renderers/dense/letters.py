"""Shapes words so that they can be read in very small type."""

import dataclasses
import functools
from array import array

import regex

from ..fonts.glyphs import OWN_SIZE_SHIFT
from ..fonts.loading import EM, FaceStyle
from ..text.cells import CellShaper
from ..text.shaping import GlyphRun, Shaper, escape, joined_runs, shaper_for
from .marks import LITERAL, MARK_LIKE, QUOTES, SLANT, UNSEEN

# Whatever the style's face: a dotted zero, a capital I with bars, an l with a tail, a 1 with no foot.
STAND_INS = {"0": "dejavu-mono", "I": "fira-mono", "l": "fira-sans", "1": "fira-sans"}
# ASCII is set without kerning and a little apart, or "r." and "rn" would run together. This halves OCR's errors.
_TRACKING = EM // 42
# The ticks of a double quote stay two at 8 px, and neighbouring quotes stand further apart, so they can be counted.
_TICKS_APART, _QUOTES_APART = EM // 4, EM * 5 // 16
_QUOTE_BEFORE_QUOTE = regex.compile(f"[{QUOTES}](?=[{QUOTES}])")
_MARK_FACE = "dejavu-sans"
_FIGURE_FACE, _FIGURE_CELL = "dejavu-mono", EM * 5 // 8
_LATIN, _LIKE_LATIN = regex.compile("[A-Za-z]"), regex.compile(r"[\p{Greek}\p{Cyrillic}]")
_STACKING_SCRIPTS = (
    "Arabic", "Bengali", "Devanagari", "Ethiopic", "Gujarati", "Gurmukhi", "Kannada", "Khmer", "Lao", "Malayalam",
    "Myanmar", "Oriya", "Sinhala", "Tamil", "Telugu", "Thai",
)  # fmt: skip
# The least size, in pixels, of the characters that have more strokes than small type has room for.
_LEAST_SIZES = {
    12: r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}\u3001-\u303f\u30fb\u30fc\uff01-\uff9f"
    r"\p{Emoji_Presentation}",
    11: "".join(rf"\p{{{script}}}" for script in _STACKING_SCRIPTS) + "\u0640",
}
_INTRICATE = {
    size: regex.compile(rf"(?:(?=[{letters}])(?!{UNSEEN.pattern})\X)+", regex.V1)
    for size, letters in _LEAST_SIZES.items()
}
_LEADING_SHARE = 0.2


def least_size(text: str) -> int:
    """Return the size that the text's own script needs, or 0. A few words of another are enlarged by themselves."""
    if text.isascii():
        return 0
    shares = {size: 1 - len(pattern.sub("", text)) / len(text) for size, pattern in _INTRICATE.items()}
    return max((size for size, share in shares.items() if share >= _LEADING_SHARE), default=0)


def largest_size(text: str) -> int:
    """Return the size to which the text's most intricate letters are enlarged, or 0."""
    return max((size for size, pattern in _INTRICATE.items() if pattern.search(text)), default=0)


def is_mostly_latin(text: str) -> bool:
    return text.isascii() or len(_LATIN.findall(text)) > len(_LIKE_LATIN.findall(text))


class DenseShaper(Shaper):
    """A run keeps the word as it was typed for its text, whatever is drawn for it."""

    def __init__(self, font: str, forms: str, size: int, slants: bool = False, width: int = 100) -> None:
        """`slants` sets Greek and Cyrillic in italics, as many of their letters look like Latin ones."""
        self._plain, self._size = shaper_for(font, forms, FaceStyle(width=width)), size
        super().__init__(self._plain.face, forms)
        kinds = {
            "ascii": r"[!-~]+(?!\p{M})",
            "mark_like": rf"{MARK_LIKE.pattern}\p{{M}}*",
            "unseen": UNSEEN.pattern,
            **({"slanted": rf"(?:{_LIKE_LATIN.pattern}\p{{M}}*)+"} if slants else {}),
            **{f"px{least}": pattern.pattern for least, pattern in _INTRICATE.items() if least > size},
        }
        self._special = regex.compile("|".join(f"(?P<{kind}>{each})" for kind, each in kinds.items()), regex.V1)
        self._letter = functools.cache(self._spaced_letter)

    def narrowed(self, percent: int) -> Shaper:
        return dense_shaper(self.face.name, self.forms, self._size, False, percent)

    def _spaced_letter(self, letter: str) -> GlyphRun:
        run = (shaper_for(STAND_INS[letter]) if letter in STAND_INS else self._plain)[letter]
        if letter == '"':
            run = joined_runs(letter, [dataclasses.replace(self._letter("'"), advance=_TICKS_APART), self._letter("'")])
        return dataclasses.replace(run, advance=run.advance + _TRACKING)

    def shape(self, text: str, right_to_left: bool = False) -> GlyphRun:
        if text.isascii() and not right_to_left:
            letters = list(map(self._letter, text))
            for found in _QUOTE_BEFORE_QUOTE.finditer(text):
                letters[found.start()] = joined_runs(found[0], [letters[found.start()], GlyphRun("", _QUOTES_APART)])
            return joined_runs(text, letters)
        runs, start = [], 0
        for found in self._special.finditer(text):
            if start < found.start():
                runs.append(self._plain.shape(text[start : found.start()], right_to_left))
            start = found.end()
            if found.lastgroup == "ascii":
                # From right to left, brackets must be mirrored.
                runs.append(self._plain.shape(found[0], True) if right_to_left else self[found[0]])
            elif found.lastgroup == "mark_like":
                runs += [mark_run(LITERAL), self._plain[found[0]]]
            elif found.lastgroup == "unseen":
                runs.append(mark_run(escape(found[0])[0]))
            elif found.lastgroup == "slanted":
                run = shaper_for(self.face.name, self.forms, FaceStyle(italic=True))[found[0]]
                runs.append(dataclasses.replace(run, marks=(SLANT,)))
            else:
                runs.append(self._enlarged(self._plain.shape(found[0], right_to_left), int(found.lastgroup[2:])))
        rest = self._plain.shape(text[start:], right_to_left) if start < len(text) else GlyphRun("", 0)
        if not runs:
            return rest
        runs.append(rest)
        return joined_runs(text, runs[::-1] if right_to_left else runs)

    def _enlarged(self, run: GlyphRun, size: int) -> GlyphRun:
        glyphs = array("i", run.glyphs)
        glyphs[0::3] = array("i", [key | size << OWN_SIZE_SHIFT for key in glyphs[0::3]])
        for axis in (1, 2):
            glyphs[axis::3] = array("i", [place * size // self._size for place in glyphs[axis::3]])
        measures = {side: -(-getattr(run, side) * size // self._size) for side in ("advance", "right", "top", "bottom")}
        return dataclasses.replace(run, glyphs=glyphs.tobytes(), left=run.left * size // self._size, **measures)


@functools.cache
def mark_run(mark: str) -> GlyphRun:
    """Return a mark, which has no text and so is no word."""
    return dataclasses.replace(shaper_for(_MARK_FACE)[mark], text="", marks=(mark,))


dense_shaper = functools.lru_cache(16)(DenseShaper)


@functools.lru_cache(8)
def figure_shaper(forms: str, size: int, largest: int) -> CellShaper:
    """Return a shaper whose cells hold any letter, where some are enlarged to `largest` pixels."""
    return CellShaper(dense_shaper(_FIGURE_FACE, forms, size), max(_FIGURE_CELL, EM * largest // (2 * size)))
