"""Shapes words so that they can be read in very small type."""

import dataclasses
import functools
from array import array
from collections.abc import Sequence

import regex

from ..fonts.glyphs import OWN_SIZE_SHIFT
from ..fonts.loading import EM, OVERHANG
from ..text.shaping import Run, Shaper, escape, shaper_for
from .marks import LITERAL, MARK_LIKE, UNSEEN

# Whatever the style's face: a dotted zero, a capital I with bars, an l with a tail, a 1 with no foot.
STAND_INS = {"0": "dejavu-mono", "I": "fira-mono", "l": "fira-sans", "1": "fira-sans"}
# ASCII is set without kerning and a little apart, or "r." and "rn" would run together. This halves OCR's errors.
_TRACKING = EM // 42
_MARK_FACE = "dejavu-sans"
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
    """The size that the text's own script needs, or 0. A few words in another script are enlarged by themselves."""
    if text.isascii():
        return 0
    shares = {size: 1 - len(pattern.sub("", text)) / len(text) for size, pattern in _INTRICATE.items()}
    return max((size for size, share in shares.items() if share >= _LEADING_SHARE), default=0)


class DenseShaper(Shaper):
    """A run keeps the word as it was typed for its text, whatever is drawn for it."""

    def __init__(self, font: str, forms: str, size: int) -> None:
        self._plain, self._size = shaper_for(font, forms) if forms else shaper_for(font), size
        super().__init__(self._plain.face, forms)
        kinds = {
            "ascii": r"[!-~]+(?!\p{M})",
            "mark_like": rf"{MARK_LIKE.pattern}\p{{M}}*",
            "unseen": UNSEEN.pattern,
            **{f"px{least}": pattern.pattern for least, pattern in _INTRICATE.items() if least > size},
        }
        self._special = regex.compile("|".join(f"(?P<{kind}>{each})" for kind, each in kinds.items()), regex.V1)
        self.mark, self._letter = functools.cache(self._mark), functools.cache(self._spaced_letter)

    def _mark(self, mark: str) -> Run:
        """With no text, a mark is no word."""
        return dataclasses.replace(shaper_for(_MARK_FACE)[mark], text="")

    def _spaced_letter(self, letter: str) -> Run:
        run = (shaper_for(STAND_INS[letter]) if letter in STAND_INS else self._plain)[letter]
        return dataclasses.replace(run, advance=run.advance + _TRACKING)

    def shape(self, text: str, right_to_left: bool = False) -> Run:
        if text.isascii() and not right_to_left:
            return _joined(text, list(map(self._letter, text)))
        runs, start = [], 0
        for found in self._special.finditer(text):
            if start < found.start():
                runs.append(self._plain.shape(text[start : found.start()], right_to_left))
            start = found.end()
            if found.lastgroup == "ascii":
                # From right to left, brackets must be mirrored.
                runs.append(self._plain.shape(found[0], True) if right_to_left else self[found[0]])
            elif found.lastgroup == "mark_like":
                runs += [self.mark(LITERAL), self._plain[found[0]]]
            elif found.lastgroup == "unseen":
                runs.append(shaper_for(_MARK_FACE)[escape(found[0])[0]])
            else:
                runs.append(self._enlarged(self._plain.shape(found[0], right_to_left), int(found.lastgroup[2:])))
        rest = self._plain.shape(text[start:], right_to_left) if start < len(text) else Run("", 0)
        if not runs:
            return rest
        runs.append(rest)
        return _joined(text, runs[::-1] if right_to_left else runs)

    def _enlarged(self, run: Run, size: int) -> Run:
        glyphs = array("i", run.glyphs)
        glyphs[0::3] = array("i", [key | size << OWN_SIZE_SHIFT for key in glyphs[0::3]])
        for axis in (1, 2):
            glyphs[axis::3] = array("i", [place * size // self._size for place in glyphs[axis::3]])
        measures = {side: -(-getattr(run, side) * size // self._size) for side in ("advance", "right", "top", "bottom")}
        return dataclasses.replace(run, glyphs=glyphs.tobytes(), left=run.left * size // self._size, **measures)


def _joined(text: str, runs: Sequence[Run]) -> Run:
    whole, glyphs = Run(text, 0), array("i")
    for run in runs:
        first = len(glyphs)
        glyphs.frombytes(run.glyphs)
        for at in range(first + 1, len(glyphs), 3):
            glyphs[at] += whole.advance
        whole.left, whole.right = min(whole.left, whole.advance + run.left), max(whole.right, whole.advance + run.right)
        whole.top, whole.bottom = max(whole.top, run.top), max(whole.bottom, run.bottom)
        whole.substitutions += run.substitutions
        whole.advance += run.advance
    whole.glyphs, whole.plain = glyphs.tobytes(), whole.left >= -OVERHANG and whole.right <= whole.advance + OVERHANG
    return whole


dense_shaper = functools.lru_cache(16)(DenseShaper)
