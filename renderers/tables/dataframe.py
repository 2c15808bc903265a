"""The paper's table engine: dataframe_image's matplotlib converter, which needs no browser.

The cells go straight to the converter. The library's own way there, through pandas and HTML, is what cuts long cells,
reformats numbers, adds an index and refuses large tables.
"""

import functools
import io
import itertools
import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.font_manager import FontEntry, fontManager
from PIL import Image

from ...errors import RenderError
from ...vision.limits import check_limit
from ..fonts.faces import FALLBACK_FACES, FONT_FILES
from ..fonts.loading import load_face, packaged_path
from ..geometry import PageGeometry, Stamp, Strip
from ..text import characters, emoji_names
from ..text.shaping import Substitution, escape, named_emoji
from .native import starts_at_the_right

try:
    from dataframe_image.converter.matplotlib_table import MatplotlibTableConverter
except ImportError as error:
    raise RenderError(
        f"The dataframe_image engine needs the 'tables' extra ({error}). "
        "In the PixelWorld checkout, run: pip install '.[tables]'"
    ) from error

# Matplotlib can only open faces that are files.
_FACES = tuple(
    dict.fromkeys(name for name in ("dejavu-sans", *FALLBACK_FACES) if not FONT_FILES[name].path.endswith(".py"))
)
_WRAP_LENGTH = 60
_DPI = 100  # the converter's own


class _Converter(MatplotlibTableConverter):  # type: ignore[misc]
    def __init__(self, cells: list[list[str]], size: int) -> None:
        super().__init__(fontsize=size * 72 / _DPI, encode_base64=False, for_document=False)
        self.cells, self.size = cells, size
        # The library's own heights make the lines of a tall cell run into the next row.
        self.heights = [round((max(cell.count("\n") for cell in row) * 1.5 + 2) * size) for row in cells]

    def parse_html(self, tree: object) -> tuple[list[list[list[Any]]], int]:
        return [[[cell, row is self.cells[0], "right", None, "#000000"] for cell in row] for row in self.cells], 1

    def get_text_width(self, text: str, weight: str | None = None) -> int:
        return math.ceil(float(super().get_text_width(text, weight))) + self.size // 2

    def get_row_heights(self) -> list[float]:
        width = round(sum(self.col_widths) * _DPI)
        check_limit("pixels a side", width)
        check_limit("pixels a picture", width * sum(self.heights))
        return [height / _DPI for height in self.heights]


class DataFrameTable:
    def __init__(
        self, cells: Sequence[Sequence[str]], geometry: PageGeometry, levels: Sequence[Sequence[str]] = ()
    ) -> None:
        if levels:  # the converter has no cells that span columns
            cells = [["\n".join(path) for path in zip(*levels, strict=True)], *cells[1:]]
        self.cells = cells
        self.right_to_left = starts_at_the_right(cells, geometry.locale)
        self.substitutions: list[list[Substitution]] = [[] for _ in cells]
        shown = [[_shown(cell, found) for cell in row] for row, found in zip(cells, self.substitutions, strict=True)]
        converter = _Converter([row[::-1] for row in shown] if self.right_to_left else shown, geometry.size)
        needed = {_face_of(character) for character in set("".join(itertools.chain.from_iterable(shown)))}
        families = [_family(name) for name in _FACES if name in needed or name == _FACES[0]]
        with matplotlib.style.context(["default", {"text.parse_math": False, "font.family": families}]):
            picture = converter.run("<table></table>")
        self.pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("L"))
        self.width = self.pixels.shape[1]
        widths = [round(width * _DPI) for width in converter.col_widths]
        self.column_edges = list(itertools.accumulate(widths, initial=(self.width - sum(widths)) // 2))
        self.row_edges = list(itertools.accumulate(converter.heights, initial=0))
        self.row_edges[1] += 2  # the rule under the header stays with it

    def strips(self) -> Iterator[Strip]:
        header = self._strip(0)
        if len(self.cells) == 1:
            yield header
        for row in range(1, len(self.cells)):
            strip = self._strip(row)
            strip.header, strip.opens_table = header, row == 1
            yield strip

    def _strip(self, row: int) -> Strip:
        pixels = self.pixels[self.row_edges[row] : self.row_edges[row + 1]]
        # The converter does not tell where a word lies in its cell, so each word has its cell's box.
        columns = list(itertools.pairwise(self.column_edges))[:: -1 if self.right_to_left else 1]
        words = tuple(
            (word, (left, 0, right, len(pixels)))
            for cell, (left, right) in zip(self.cells[row], columns, strict=True)
            for word in characters.WORD.findall(cell)
        )
        rows = [self.cells[row]] if row else []
        stamp = Stamp(0, 0, pixels, words, tuple(self.substitutions[row]))
        return Strip(self.width, len(pixels), [stamp], flush_right=self.right_to_left, names=self.cells[0], rows=rows)


def _shown(cell: str, substitutions: list[Substitution]) -> str:
    lines = []
    for paragraph in characters.LINE_END.split(cell):
        text = ""
        for character in _with_emoji_names(characters.without_invisibles(paragraph), substitutions).expandtabs(4):
            if _face_of(character):
                text += character
            else:
                shown, substitution = escape(character)
                text += shown
                substitutions.append(substitution)
        lines += textwrap.wrap(text, _WRAP_LENGTH, break_long_words=False, break_on_hyphens=False) or [""]
    return "\n".join(lines)


def _with_emoji_names(text: str, substitutions: list[Substitution]) -> str:
    """Return the text with names in place of emoji that need them, as matplotlib would split those between fonts."""
    if text.isascii():
        return text
    clusters = [text[start:end] for start, end in itertools.pairwise([0, *characters.grapheme_ends(text)])]
    for index, emoji in enumerate(map(named_emoji, clusters)):
        if emoji and emoji[2]:
            clusters[index] = f"⟨{emoji_names.name(clusters[index])}⟩"
            substitutions.append(emoji[2])
    return "".join(clusters)


@functools.lru_cache(4096)
def _face_of(character: str) -> str | None:
    if characters.CONTROL.match(character) or characters.UNDRAWABLE.match(character):
        return None
    if character.isspace() or characters.INVISIBLE.match(character):
        return _FACES[0]
    return next((name for name in _FACES if load_face(name).draws(character)), None)


@functools.cache
def _family(name: str) -> str:
    """Return our checked font file, under a name that no font of the host has."""
    family = f"pixelworld-{name}"
    for weight, face in ((400, name), (700, "dejavu-sans-bold" if name == "dejavu-sans" else name)):
        load_face(face)
        fontManager.ttflist.append(
            FontEntry(fname=str(packaged_path(face)), name=family, weight=weight, size="scalable")
        )
    return family
