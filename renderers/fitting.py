"""Changes a row's geometry where the one that chance gave it would harm the content or pass a token budget."""

import bisect
import dataclasses
import itertools
import math
from collections.abc import Iterable, Sequence

from ..errors import RenderError
from .blocks import Table
from .flow import is_plain_prose, rigid_widths
from .geometry import PageGeometry, PageLayout
from .layout import Drawable, lay_out, sheets_of
from .style import Style

_WIDTH_STEP = 16


def fit_geometry(groups: Sequence[Sequence[Drawable]], geometry: PageGeometry, style: Style) -> PageGeometry:
    """Return a geometry in which code and tables wrap and break least. Prose keeps its own."""
    for group in groups:
        for block in group:
            if not is_plain_prose(block, style):
                return _for_tables(groups, _for_code(groups, geometry, style), style)
    return geometry


def _for_code(groups: Sequence[Sequence[Drawable]], geometry: PageGeometry, style: Style) -> PageGeometry:
    """Return a wider page, then smaller type, before a line wraps. No type shrinks for a line that wraps anyway."""
    texts = (block for group in groups for block in group if not isinstance(block, Table))
    widths = [width for block in texts for width in rigid_widths(block, geometry, style)]
    if not widths or max(widths) <= geometry.room:
        return geometry
    widest = dataclasses.replace(geometry, width=geometry.max_width)
    geometries = [widest.sized(size, style.line_height) for size in reversed(_sizes(geometry, style))]
    needed = max((width for width in widths if width <= geometries[-1].room), default=0)
    chosen = next(each for each in geometries if needed <= each.room)
    if needed < max(widths):
        return chosen
    enough = -(-(chosen.pixels(needed) + 2 * chosen.margin) // _WIDTH_STEP) * _WIDTH_STEP
    return dataclasses.replace(chosen, width=max(geometry.width, min(enough, geometry.max_width)))


def _for_tables(groups: Sequence[Sequence[Drawable]], geometry: PageGeometry, style: Style) -> PageGeometry:
    """Return a wider page, then smaller type, before a second page or an oversized one.

    If no size gives one page, the smallest gives the fewest.
    """
    tabled = [group for group in groups if any(isinstance(block, Table) for block in group)]
    if not tabled:
        return geometry

    def fits(candidate: PageGeometry) -> bool:
        return all(_is_one_page(group, candidate, style) for group in tabled)

    if fits(geometry):
        return geometry
    widest = dataclasses.replace(geometry, width=geometry.max_width)
    sizes = _sizes(geometry, style)
    if not fits(widest.sized(sizes[0], style.line_height)):
        return geometry.sized(sizes[0], style.line_height)
    size = sizes[
        bisect.bisect_left(sizes, True, 1, key=lambda size: not fits(widest.sized(size, style.line_height))) - 1
    ]
    narrow = geometry.sized(size, style.line_height)
    return narrow if geometry.width == geometry.max_width or fits(narrow) else widest.sized(size, style.line_height)


def _sizes(geometry: PageGeometry, style: Style) -> range:
    return range(min(round(style.font_size[0] * style.scale), geometry.size), geometry.size + 1)


def _is_one_page(blocks: Sequence[Drawable], geometry: PageGeometry, style: Style) -> bool:
    rows = sum(len(block.rows) + 1 for block in blocks if isinstance(block, Table))
    if rows > 2 and rows * geometry.line_height > geometry.max_height:  # known without laying out a cell
        return False
    first, *others = itertools.islice(sheets_of(blocks, geometry, style), 2)
    return first.width <= geometry.max_width and not any(sheet.items for sheet in others)


def count_tokens(sheets: Iterable[PageLayout], token_size: int) -> int:
    return sum(-(-sheet.width // token_size) * -(-sheet.height // token_size) for sheet in sheets)


def fit_budget(groups: Sequence[Sequence[Drawable]], geometry: PageGeometry, style: Style) -> PageGeometry:
    """Return the geometry if it fits. Otherwise the page loses its blank space first, then the type shrinks."""

    def tokens(candidate: PageGeometry) -> int:
        return sum(count_tokens(lay_out(group, candidate, style), style.token_size) for group in groups)

    def tightest(size: int) -> tuple[int, PageGeometry]:
        return min(
            ((tokens(each), each) for each in _tight_geometries(geometry, style, size)), key=lambda pair: pair[0]
        )

    if tokens(geometry) <= style.token_budget:
        return geometry
    low, high = min(style.min_font_size, geometry.size), geometry.size
    needed, best = tightest(low)
    if needed > style.token_budget:
        raise RenderError(
            f"The text does not fit into {style.token_budget} vision tokens of {style.token_size} px: at font size "
            f"{low} it needs {needed}. Raise token_budget, or lower min_font_size."
        )
    while low < high:
        size = (low + high + 1) // 2
        needed, candidate = tightest(size)
        if needed <= style.token_budget:
            low, best = size, candidate
        else:
            high = size - 1
    return best


def _tight_geometries(geometry: PageGeometry, style: Style, size: int) -> list[PageGeometry]:
    unit, side = style.token_size, math.isqrt(style.token_budget)
    narrowest = -(-6 * size // unit)
    columns = {max(narrowest, min(side * halves // 2, geometry.max_width // unit)) for halves in (6, 4, 3, 2)}
    return [
        dataclasses.replace(
            geometry.sized(size, style.line_height),
            padding=min(geometry.padding, style.padding[0]),
            width=count * unit,
            max_width=count * unit,
            height=unit,
            max_height=max(unit, geometry.max_height // unit * unit),
            grid=unit,
        )
        for count in sorted(columns, reverse=True)
    ]
