"""Moves a row's look within the style's ranges, where the look that chance gave it would harm the content."""

import bisect
import dataclasses
import itertools
from collections import Counter
from collections.abc import Sequence

from .blocks import Table, Text
from .flow import is_all_prose, rigid_widths
from .geometry import Look
from .layout import Drawable, sheets_of
from .style import Style

_WIDTH_STEP = 16


def fit_look(groups: Sequence[Sequence[Drawable]], look: Look, style: Style) -> Look:
    """Prose keeps its look."""
    for group in groups:
        for block in group:
            if not (isinstance(block, Text) and is_all_prose(block.text)):
                return _for_tables(groups, _for_code(groups, look, style), style)
    return look


def _for_code(groups: Sequence[Sequence[Drawable]], look: Look, style: Style) -> Look:
    """A wider page, then smaller type, before a line wraps. No type shrinks for a line that would wrap anyway."""
    texts = (block for group in groups for block in group if not isinstance(block, Table))
    widths = [width for block in texts for width in rigid_widths(block, look, style)]
    if not widths or max(widths) <= look.room:
        return look
    widest = dataclasses.replace(look, width=look.max_width)
    looks = [_sized(widest, size, style) for size in reversed(_sizes(look, style))]
    needed = max((width for width in widths if width <= looks[-1].room), default=0)
    chosen = next(each for each in looks if needed <= each.room)
    if needed < max(widths):
        return chosen
    enough = -(-(chosen.pixels(needed) + 2 * chosen.margin) // _WIDTH_STEP) * _WIDTH_STEP
    return dataclasses.replace(chosen, width=max(look.width, min(enough, look.max_width)))


def _for_tables(groups: Sequence[Sequence[Drawable]], look: Look, style: Style) -> Look:
    """A wider page, then smaller type, before a second page or an oversized one.

    If no size gives one page, the smallest gives the fewest.
    """
    tabled = [group for group in groups if any(isinstance(block, Table) for block in group)]
    if not tabled:
        return look

    def fits(candidate: Look) -> bool:
        return all(_is_one_page(group, candidate, style) for group in tabled)

    if fits(look):
        return look
    widest = dataclasses.replace(look, width=look.max_width)
    sizes = _sizes(look, style)
    if not fits(_sized(widest, sizes[0], style)):
        return _sized(look, sizes[0], style)
    size = sizes[bisect.bisect_left(sizes, True, 1, key=lambda size: not fits(_sized(widest, size, style))) - 1]
    narrow = _sized(look, size, style)
    return narrow if look.width == look.max_width or fits(narrow) else _sized(widest, size, style)


def _sizes(look: Look, style: Style) -> range:
    return range(min(round(style.font_size[0] * style.scale), look.size), look.size + 1)


def _sized(look: Look, size: int, style: Style) -> Look:
    return dataclasses.replace(look, size=size, line_height=round(size * style.line_height))


def _is_one_page(blocks: Sequence[Drawable], look: Look, style: Style) -> bool:
    rows = sum(len(block.rows) + 1 for block in blocks if isinstance(block, Table))
    if rows > 2 and rows * look.line_height > look.max_height:  # known without laying out a cell
        return False
    first, *others = itertools.islice(sheets_of(blocks, look, style, Counter()), 2)
    return first.width <= look.max_width and not any(sheet.items for sheet in others)
