"""What HarfBuzz does to each pair of ASCII characters, as a table, so that a paragraph is spaced in one step."""

import functools
from collections.abc import Sequence

import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray

from .faces import PAIRWISE_FACES
from .loading import NO_LIGATURES, OVERHANG, REGULAR, Face

IRREGULAR = 1 << 30  # in place of an advance: the word must be shaped whole
_PRINTABLE = [chr(code) for code in range(33, 127)]


class Pairs:
    """`advances[first | second << 8]` is the first character's advance, where a space ends its word."""

    def __init__(self, face: Face) -> None:
        inks = {each: ink for each in _PRINTABLE if (ink := face.inks[face.font.get_nominal_glyph(ord(each))])}
        space = face.font.get_nominal_glyph(ord(" "))
        self.glyphs = np.zeros((128, 3), np.int32)  # as a `Run` holds them, with x still to come
        self.glyphs[:, 0] = face.inks.key(space)
        self.glyphs[list(map(ord, inks)), 0] = [ink[0] for ink in inks.values()]
        self._tops = sorted(((max(ink[3], 0), each) for each, ink in inks.items()), reverse=True)
        self._bottoms = sorted(((max(ink[4], 0), each) for each, ink in inks.items()), reverse=True)

        firsts, seconds = np.array([ord(each) for each in inks]), np.array([ord(each) for each in inks])[:, None]
        pairs = [first + second for second in inks for first in inks]
        kerned = _advances(face, pairs, "Latn").reshape(len(inks), -1)
        # A word with no letter is in no script, and a font may kern it otherwise.
        signs = [at for at, pair in enumerate(pairs) if not (pair[0].isalpha() or pair[1].isalpha())]
        differs = kerned.flat[signs] != _advances(face, [pairs[at] for at in signs], "Zyyy")
        kerned.flat[np.array(signs)[differs]] = IRREGULAR
        alone = [face.font.get_glyph_h_advance(ink[0] & 0xFFFF) for ink in inks.values()]
        advances = np.vstack([kerned, alone])
        _, lefts, rights, _, _ = np.array(list(inks.values())).T
        advances[(lefts < -OVERHANG) | (rights > advances + OVERHANG) | (advances <= 0)] = IRREGULAR

        table = np.full((128, 256), IRREGULAR, np.int64)
        table[np.vstack([seconds, [ord(" ")]]), firsts] = advances
        table[:, ord(" ")] = face.font.get_glyph_h_advance(space)
        self.advances = table.reshape(-1)

    def heights(self, text: str) -> tuple[int, int]:
        """Return how far the text's ink reaches above and below the baseline."""
        return _first_held(self._tops, text), _first_held(self._bottoms, text)


def _first_held(ranked: Sequence[tuple[int, str]], text: str) -> int:
    for height, character in ranked:
        if character in text:
            return height
    return 0


def _advances(face: Face, pairs: Sequence[str], script: str) -> NDArray[np.int64]:
    """Return the first character's advance in each pair, if the pair does nothing else to its glyphs."""
    buffer, text = hb.Buffer(), " ".join(pairs) + " "
    buffer.add_str(text)
    buffer.direction, buffer.language, buffer.script = "ltr", "und", script
    hb.shape(face.font, buffer, NO_LIGATURES)
    nominal = {each: face.font.get_nominal_glyph(ord(each)) for each in set(text)}
    kept = np.array([info.codepoint for info in buffer.glyph_infos]) == [nominal[each] for each in text]
    firsts = [IRREGULAR if each.x_offset or each.y_offset else each.x_advance for each in buffer.glyph_positions[::3]]
    return np.where(kept[0::3] & kept[1::3], firsts, IRREGULAR)


@functools.cache
def pairs_of(face: Face) -> Pairs | None:
    return Pairs(face) if face.name in PAIRWISE_FACES and face.variant == REGULAR else None
