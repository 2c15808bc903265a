"""Sets text in equal cells, as a terminal does, so that its columns line up in any face and any script."""

import dataclasses
import functools

import regex

from ..fonts.faces import SCRIPTS
from ..fonts.loading import EM
from .characters import in_cells
from .shaping import GlyphRun, Shaper, joined_runs, shaper_for

_PROPORTIONAL_CELL = EM * 3 // 5
_NARROWINGS = (90, 80, 70, 60, 50)  # in percent
_JOINING = "".join(rf"\p{{Script={name}}}" for name in SCRIPTS if name not in ("armenian", "georgian", "ethiopic"))
# A word of a script whose letters shape each other shares its cells. Any other letter has its own.
_PIECE = regex.compile(rf"(?:(?=[{_JOINING}\u0640])\X)+|\X")


class CellShaper(Shaper):
    """Each letter stands in the middle of its cell, and is narrowed if it must be. Wide characters take two cells."""

    def __init__(self, letters: Shaper, cell: int = 0) -> None:
        super().__init__(letters.face, letters.forms)
        self._letters = letters
        self._monospaced = not cell and len({letters.space, *(letters[each].advance for each in "il0W")}) == 1
        self.space = cell or (letters.space if self._monospaced else _PROPORTIONAL_CELL)

    def shape(self, text: str, right_to_left: bool = False) -> GlyphRun:
        if self._monospaced and text.isascii() and text.isprintable():
            return self._letters.shape(text, right_to_left)
        pieces = _PIECE.findall(text)
        if len(pieces) == 1:
            return self._centred(text, right_to_left)
        runs = [self._centred(piece, True) if right_to_left else self[piece] for piece in pieces]
        return joined_runs(text, runs[::-1] if right_to_left else runs)

    def _centred(self, piece: str, right_to_left: bool) -> GlyphRun:
        run, room = self._letters.shape(piece, right_to_left), len(in_cells(piece)) * self.space
        percent = next((each for each in _NARROWINGS if run.advance * each <= room * 100), None)
        # A font's own cells may differ from ours by a rounding.
        if run.advance * 100 > room * 102:
            if percent and not run.substitutions:
                run = self._letters.narrowed(percent).shape(piece, right_to_left)
            room = max(room, -(-run.advance * 98 // 100 // self.space) * self.space)
        placed = joined_runs(piece, [GlyphRun("", (room - run.advance) // 2), run])
        return dataclasses.replace(placed, advance=room, plain=placed.plain and placed.right <= room)


@functools.lru_cache(16)
def cell_shaper(font: str, forms: str = "") -> CellShaper:
    return CellShaper(shaper_for(font, forms))
