"""The geometry of one row, and the strips and sheets that its content is laid out on. All in pixels."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..vision.limits import check_limit
from .fonts.loading import EM, OVERHANG, REGULAR, FaceStyle
from .text.cells import cell_shaper
from .text.lines import Line
from .text.locales import han_forms
from .text.shaping import Shaper, Substitution, shaper_for

Box = tuple[int, int, int, int]


@dataclass(slots=True)
class PageGeometry:
    """A style's ranges, settled for one row. Never changed in place, but a frozen class is slow to make."""

    font: str
    code_font: str
    size: int
    line_height: int
    padding: int
    width: int
    max_width: int  # tables widen the page this far before their cells wrap
    height: int
    max_height: int
    grid: int = 1  # the page's sides are multiples of this
    locale: str = ""
    forms: str = ""  # the language whose forms the row's Han characters take

    @property
    def margin(self) -> int:
        """At the sides: the padding, or the room that overhanging ink needs."""
        return max(self.padding, self.pixels(OVERHANG) + 1)

    @property
    def room(self) -> int:
        """For a line, in units of `EM`."""
        return self.units(self.width - 2 * self.margin)

    def shaper(self, text: str, variant: FaceStyle = REGULAR) -> Shaper:
        """Return the shaper for this paragraph of prose."""
        return shaper_for(self.font, self.forms and han_forms(text, self.locale, self.forms), variant)

    def cells(self, text: str) -> Shaper:
        """Return the shaper for this line of code."""
        return cell_shaper(self.code_font, self.forms and han_forms(text, self.locale, self.forms))

    def sized(self, size: int, line_height: float) -> "PageGeometry":
        """Return it with another size of type. `line_height` is a multiple of that."""
        return replace(self, size=size, line_height=round(size * line_height))

    def pixels(self, units: int) -> int:
        return -(-units * self.size // EM)

    def units(self, pixels: int) -> int:
        return pixels * EM // self.size


@dataclass(slots=True)
class PlacedLine:
    line: Line
    x: int
    top: int
    baseline: int
    bottom: int
    size: int  # of its type

    def moved(self, right: int, down: int) -> "PlacedLine":
        return PlacedLine(
            self.line, self.x + right, self.top + down, self.baseline + down, self.bottom + down, self.size
        )

    @property
    def substitutions(self) -> list[Substitution]:
        return [found for run in self.line.runs if run.substitutions for found in run.substitutions]


class Stamp(NamedTuple):
    """A ready bitmap, 0 for ink and 255 for none: a table's rule, or a whole table from another engine."""

    x: int
    y: int
    pixels: NDArray[np.uint8]
    words: tuple[tuple[str, Box], ...] = ()  # boxes inside the bitmap
    substitutions: tuple[Substitution, ...] = ()

    def moved(self, right: int, down: int) -> "Stamp":
        return Stamp(self.x + right, self.y + down, self.pixels, self.words, self.substitutions)


@dataclass(slots=True)
class Strip:
    """A band of content that is never split between pages."""

    width: int
    height: int
    items: list[PlacedLine | Stamp]
    header: "Strip | None" = None  # drawn before this strip if it opens a page or its table
    opens_table: bool = False
    space_above: int = 0  # left out at the top of a page
    keep: int = 0  # the height, from this strip's top, that should share a page
    flush_right: bool = False
    # In a table: the columns' names, and the rows that it shows.
    names: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


@dataclass(slots=True)
class PageLayout:
    """One page, laid out. Items are in reading order."""

    width: int
    height: int
    items: list[PlacedLine | Stamp] = field(default_factory=list)
    strips: list[Strip] = field(default_factory=list)  # that they came from, without the headers of tables

    @property
    def lines(self) -> list[Line]:
        return [item.line for item in self.items if isinstance(item, PlacedLine)]


def line_strip(line: Line, geometry: PageGeometry) -> Strip:
    """Return the line's strip, which grows where the ink is taller than the line height, so that none overlaps."""
    if not line.runs:
        return Strip(geometry.pixels(line.width), geometry.line_height, [])
    top = bottom = 0
    for run in line.runs:
        if run.top > top:
            top = run.top
        if run.bottom > bottom:
            bottom = run.bottom
    # `geometry.pixels` and `max` are written out, as this runs for every line.
    size, line_height = geometry.size, geometry.line_height
    usual = (line_height * 10 + size * 6) // 20
    above, below = -(-(top + 2) * size // EM), -(-(bottom + 2) * size // EM)
    ascent = above if above > usual else usual
    height = ascent + (below if below > line_height - usual else line_height - usual)
    return Strip(-(-line.width * size // EM), height, [PlacedLine(line, 0, 0, ascent, height, size)])


def moved(items: Iterable[PlacedLine | Stamp], right: int, down: int) -> list[PlacedLine | Stamp]:
    return [item.moved(right, down) for item in items]


def kept_whole(strips: Iterator[Strip], geometry: PageGeometry) -> Iterator[Strip]:
    """Return the strips of a table or a figure, which starts a new page rather than be split, if it fits on one."""
    ahead = [next(strips)]
    height = ahead[0].height + (ahead[0].header.height if ahead[0].header else 0)
    for strip in strips:
        ahead.append(strip)
        if (height := height + strip.height) > geometry.max_height - 2 * geometry.padding:
            break
    else:
        ahead[0].keep = height
    return itertools.chain(ahead, strips)


def paginate(strips: Iterable[Strip], geometry: PageGeometry) -> Iterator[PageLayout]:
    """Yield pages, each of which grows to `max_height`, and further only for a single strip that is taller."""
    margin, end = geometry.margin, geometry.max_height - geometry.padding
    sheet, y = PageLayout(0, 0), geometry.padding
    for strip in strips:
        header = strip.header if strip.opens_table else None
        if y > geometry.padding:
            if y + strip.space_above + max(strip.keep, strip.height + (header.height if header else 0)) > end:
                yield _finished(sheet, y, geometry)
                sheet, y, header = PageLayout(0, 0), geometry.padding, strip.header
            else:
                y += strip.space_above
        sheet.strips.append(strip)
        for part in (header, strip) if header else (strip,):
            x = max(margin, geometry.width - margin - part.width) if part.flush_right else margin
            for item in part.items:
                sheet.items.append(item.moved(x, y))
            y += part.height
            if part.width > sheet.width:
                sheet.width = part.width
    yield _finished(sheet, y, geometry)


def _finished(sheet: PageLayout, bottom: int, geometry: PageGeometry) -> PageLayout:
    """Return the sheet, which is as wide as its content so far, with its margins and its height."""
    sides = max(geometry.width, sheet.width + 2 * geometry.margin), max(geometry.height, bottom + geometry.padding)
    sheet.width, sheet.height = (-(-side // geometry.grid) * geometry.grid for side in sides)
    check_limit("pixels a side", max(sheet.width, sheet.height))
    check_limit("pixels a page", sheet.width * sheet.height)
    return sheet
