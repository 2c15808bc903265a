"""Text to positioned glyphs: font fallback, visible escapes, and HarfBuzz."""

import functools
import itertools
import re
import threading
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import regex
import uharfbuzz as hb
from numpy.typing import NDArray

from ..fonts.faces import FALLBACK_FACES, HAND_FACES
from ..fonts.loading import EM, NO_LIGATURES, OVERHANG, REGULAR, Face, FaceStyle, load_face, load_variant
from ..fonts.pairs import Pairs, pairs_of
from . import characters, emoji_names

# A raised or lowered glyph is placed on a whole pixel, which can move it by up to half a pixel of the smallest size.
_ROUNDING_ROOM = EM // 11
GLYPH_BYTES = 12  # in `Run.glyphs`
_CACHED_WORDS, _CACHED_LENGTH = 20_000, 40
_LONGEST_CLUSTER = 64
# Latin letters and punctuation: each is a cluster by itself, and is drawn in the main face if that has it.
_ORDINARY = re.compile("[!-~\xa1-\xac\xae-\u024f\u2010-\u2027\u20ac]+")
_HAND_LETTER = regex.compile(r"([!-~।])(?![\p{M}\ufe0f])")
# The faces in which these look least like other characters.
_HAND_STAND_INS = dict.fromkeys("125ISZ", "caveat") | {"J": "kalam", "|": "dejavu-sans", "।": "noto-devanagari"}
_HAND_TRACKING, _HAND_SPACE = EM // 40, EM * 2 // 5


class Substitution(NamedTuple):
    code_point: str  # several, between spaces, for an emoji
    reason: Literal["control", "no_glyph", "invisible", "emoji"]


REASONS = {
    "control": "a control character",
    "no_glyph": "no font has it",
    "invisible": "it cannot be seen in code",
    "emoji": "an emoji that needs its name beside it",
}


@dataclass(slots=True)
class GlyphRun:
    """Shaped text of one direction and colour, measured in units of `EM` from its origin on the baseline."""

    text: str
    advance: int
    glyphs: bytes = b""  # int32 triples: face index << 16 | glyph, x, y
    left: int = 0
    right: int = 0
    top: int = 0
    bottom: int = 0
    substitutions: tuple[Substitution, ...] = ()
    plain: bool = False  # one ordinary word, whose ink stays near its advance
    stamp: NDArray[np.uint8] | None = None  # a typeset formula or a grey mark, instead of glyphs
    marks: tuple[str, ...] = ()  # those that it holds and that a legend must explain
    glyph_origin: int = 0  # the x in `glyphs` that stands at the run's origin


class _Buffers(threading.local):
    """Reusing a buffer halves the time that HarfBuzz takes for a word."""

    def __init__(self) -> None:
        self.buffer = hb.Buffer()


_BUFFERS = _Buffers()


class _Segment(NamedTuple):
    face: Face
    text: str
    substitution: Substitution | None = None


def escape(character: str) -> tuple[str, Substitution]:
    """Return what is drawn for a control character, or for one that no font has."""
    name = f"U+{ord(character):04X}"
    return f"⟨{name}⟩", Substitution(name, "control" if characters.CONTROL.match(character) else "no_glyph")


def named_emoji(cluster: str) -> tuple[str, str, Substitution | None] | None:
    """Return an emoji's picture if the font has one, and any name that must follow, or None for other text."""
    if not (characters.EMOJI_SEQUENCE.match(cluster) and emoji_names.is_emoji(cluster)):
        return None
    picture = cluster if emoji_names.has_picture(cluster) else ""
    if not (label := emoji_names.label(cluster)):
        return picture, "", None
    return picture, f"⟨{label}⟩", Substitution(" ".join(f"U+{ord(each):04X}" for each in cluster), "emoji")


def _shaped(face: Face, text: str, right_to_left: bool, features: dict[str, bool] | None, forms: str = "") -> GlyphRun:
    buffer = _BUFFERS.buffer
    buffer.clear_contents()
    buffer.add_str(text)
    buffer.direction = "rtl" if right_to_left else "ltr"
    buffer.language = forms or "und"  # HarfBuzz would take the locale's
    if forms and not characters.LETTER.search(text):
        buffer.script = "Hani"  # punctuation has forms of its own too
    buffer.guess_segment_properties()
    hb.shape(face.font, buffer, features)
    glyphs: list[int] = []
    pen = left = right = top = bottom = 0
    inks = face.inks
    for info, position in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True):
        if ink := inks[info.codepoint]:
            key, ink_left, ink_right, ink_top, ink_bottom = ink
            x, y = pen + position.x_offset, position.y_offset
            glyphs += (key, x, y)
            if y:
                ink_top, ink_bottom = ink_top + y + _ROUNDING_ROOM, ink_bottom - y + _ROUNDING_ROOM
            # Comparisons, as four calls of min and max would double the cost of a new word.
            if x + ink_left < left:
                left = x + ink_left
            if x + ink_right > right:
                right = x + ink_right
            if ink_top > top:
                top = ink_top
            if ink_bottom > bottom:
                bottom = ink_bottom
        pen += position.x_advance
    plain = left >= -OVERHANG and right <= pen + OVERHANG
    return GlyphRun(text, pen, array("i", glyphs).tobytes(), left, max(right, pen), top, bottom, (), plain)


class Shaper(dict[str, GlyphRun]):
    """`shaper[word]` is the word, shaped from left to right with one main face. Short words are cached."""

    def __init__(self, face: Face, forms: str = "") -> None:
        super().__init__()
        self.face, self.forms = face, forms  # the language whose forms Han characters take
        self._has_ascii = all(face.draws(chr(code)) for code in range(33, 127))
        self._draws = functools.cache(face.draws)
        self._segments_of = functools.lru_cache(4096)(self._cluster_segments)
        self.space_width = functools.cache(self._space_width)
        self.space = _shaped(face, " ", False, None).advance or EM // 4

    @functools.cached_property
    def pairs(self) -> Pairs | None:
        """The table from which its ASCII can be spaced, if it shapes that as the face alone does."""
        return pairs_of(self.face) if type(self) is Shaper else None

    def narrowed(self, percent: int) -> "Shaper":
        return shaper_for(self.face.name, self.forms, self.face.variant._replace(width=percent))

    def __missing__(self, text: str) -> GlyphRun:
        run = self.shape(text)
        if len(text) <= _CACHED_LENGTH:
            if len(self) >= _CACHED_WORDS:
                self.clear()
            self[text] = run
        return run

    def shape(self, text: str, right_to_left: bool = False) -> GlyphRun:
        if self._has_ascii and text.isascii() and text.isprintable():
            return _shaped(self.face, text, right_to_left, NO_LIGATURES)
        if not self.forms and _ORDINARY.fullmatch(text) and all(map(self._draws, text)):
            return _shaped(self.face, text, right_to_left, NO_LIGATURES)
        runs = []
        for face, part, substitution in self._segments(text):
            features = None if face.name == "noto-emoji" or characters.SCRIPT.search(part) else NO_LIGATURES
            forms = self.forms if face.from_user or face.name == "noto-cjk" else ""
            face = load_variant(face.name, self.face.variant)
            runs.append(_shaped(face, part, right_to_left and substitution is None, features, forms))
            runs[-1].substitutions = (substitution,) if substitution else ()
        return joined_runs(text, runs[::-1] if right_to_left else runs)

    def escaped(self, character: str) -> GlyphRun:
        """Return the escape of a character that would otherwise look like a space, or like nothing."""
        shown, substitution = escape(character)
        run = _shaped(load_face("dejavu-sans"), shown, False, NO_LIGATURES)
        run.text, run.substitutions = character, (substitution._replace(reason="invisible"),)
        return run

    def _space_width(self, space: str) -> int:
        if space in " \u00a0":
            return self.space
        return _shaped(self.face, space, False, None).advance or EM // 4

    def _segments(self, text: str) -> list[_Segment]:
        text = characters.without_invisibles(text)
        clusters = (text[start:end] for start, end in itertools.pairwise([0, *characters.grapheme_ends(text)]))
        parts = itertools.chain.from_iterable(
            self._segments_of(cluster) if len(cluster) <= _LONGEST_CLUSTER else self._cluster_segments(cluster)
            for cluster in clusters
        )
        segments: list[_Segment] = []
        for (face, escaped), group in itertools.groupby(parts, lambda part: (part.face, bool(part.substitution))):
            members = list(group)
            segments += members if escaped else [_Segment(face, "".join(part.text for part in members))]
        return segments

    def _cluster_segments(self, cluster: str) -> tuple[_Segment, ...]:
        """Return the cluster by face. A letter and its marks go to one face if any has them all, so that they meet."""
        visible = characters.INVISIBLE.sub("", cluster)
        if not (self.face.from_user and all(map(self.face.draws, visible))) and (emoji := named_emoji(cluster)):
            picture, name, substitution = emoji
            parts = _Segment(load_face("noto-emoji"), picture), _Segment(load_face("dejavu-sans"), name, substitution)
            return tuple(part for part in parts if part.text)
        if not characters.CONTROL.search(cluster):
            spellings = (set(visible), set(unicodedata.normalize("NFC", visible)))
            undrawable = characters.UNDRAWABLE.search(cluster)
            for face in self._candidates(cluster):
                if (face.from_user or not undrawable) and any(all(map(face.draws, each)) for each in spellings):
                    return (_Segment(face, cluster),)
        if len(cluster) > 1:
            return tuple(itertools.chain.from_iterable(map(self._segments_of, visible)))
        return (_Segment(load_face("dejavu-sans"), *escape(cluster)),)

    def _candidates(self, cluster: str) -> Iterator[Face]:
        if self.face.from_user:
            yield self.face
        if script := characters.SCRIPT.match(cluster):
            yield load_face(f"noto-{script.lastgroup}")
        if characters.EMOJI.match(cluster):
            yield load_face("noto-emoji")
        yield self.face
        yield from map(load_face, FALLBACK_FACES)


class HandShaper(Shaper):
    """Writes as a careful hand does. Letters stand apart, the zero has a dot, the one a flag and the capital I bars."""

    def __init__(self, face: Face, forms: str = "") -> None:
        super().__init__(face, forms)
        self.space = max(self.space, _HAND_SPACE)

    def shape(self, text: str, right_to_left: bool = False) -> GlyphRun:
        if right_to_left or not _HAND_LETTER.search(text):
            return super().shape(text, right_to_left)
        if len(text) > 1:
            return joined_runs(text, [self[piece] for piece in _HAND_LETTER.split(text) if piece])
        face = load_variant(_HAND_STAND_INS.get(text, self.face.name), self.face.variant)
        run = self._dotted_zero() if text == "0" else _shaped(face, text, False, None)
        # Slanted ink passes the letter's advance, and would touch the next letter.
        run.advance = (run.advance + run.right) // 2 + _HAND_TRACKING
        # Caveat's digits stand far from the left, and would seem to start a new word.
        return joined_runs(text, [GlyphRun("", -EM // 16), run]) if text in "0125" else run

    def _dotted_zero(self) -> GlyphRun:
        variant = self.face.variant
        faces = load_variant("caveat", variant._replace(width=variant.width * 6 // 5)), load_face("kalam-light")
        zero, dot = (_shaped(face, text, False, None) for face, text in zip(faces, "0.", strict=True))
        (x, y), (own_x, own_y) = _centre(faces[0], "0"), _centre(faces[1], ".")
        zero.glyphs += array("i", [array("i", dot.glyphs)[0], x - own_x, y - own_y]).tobytes()
        return zero


def _centre(face: Face, character: str) -> tuple[int, int]:
    left, top, width, height = face.font.get_glyph_extents(face.font.get_nominal_glyph(ord(character)))
    return left + width // 2, top + height // 2


def joined_runs(text: str, runs: Sequence[GlyphRun]) -> GlyphRun:
    """Return one run of these, set side by side from the left."""
    whole, glyphs = GlyphRun(text, 0), array("i")
    for run in runs:
        first = len(glyphs)
        glyphs.frombytes(run.glyphs)
        for at in range(first + 1, len(glyphs), 3):
            glyphs[at] += whole.advance
        # Comparisons, as in `_shaped`: the dense style joins every new word from its letters.
        if whole.advance + run.left < whole.left:
            whole.left = whole.advance + run.left
        if whole.advance + run.right > whole.right:
            whole.right = whole.advance + run.right
        if run.top > whole.top:
            whole.top = run.top
        if run.bottom > whole.bottom:
            whole.bottom = run.bottom
        whole.substitutions += run.substitutions
        whole.marks += run.marks
        whole.advance += run.advance
    whole.glyphs, whole.plain = glyphs.tobytes(), whole.left >= -OVERHANG and whole.right <= whole.advance + OVERHANG
    return whole


def shaper_for(font: str, forms: str = "", variant: FaceStyle = REGULAR) -> Shaper:
    return _cached_shaper(font, forms, variant)  # a cache tells calls apart by the arguments that they spell out


@functools.lru_cache(48)
def _cached_shaper(font: str, forms: str, variant: FaceStyle) -> Shaper:
    return (HandShaper if font in HAND_FACES else Shaper)(load_variant(font, variant), forms)
