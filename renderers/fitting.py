"""Moves a row's look within the style's ranges, where the look that chance gave it would harm the content."""

import bisect
import dataclasses
import itertools
from collections import Counter
from collections.abc import Sequence

from .blocks import Table
from .geometry import Look
from .layout import Drawable, sheets_of
from .style import Style


def fit_look(groups: Sequence[Sequence[Drawable]], look: Look, style: Style) -> Look:
    """A row with a table takes a wider page, then smaller type, before it takes a second page or an oversized one.

    If no size gives one page, the smallest gives the fewest. Prose keeps its look.
    """
    tabled = [group for group in groups if any(isinstance(block, Table) for block in group)]
    if not tabled:
        return look

    def fits(candidate: Look) -> bool:
        return all(_is_one_page(group, candidate, style) for group in tabled)

    if fits(look):
        return look
    widest = dataclasses.replace(look, width=look.max_width)
    sizes = range(min(round(style.font_size[0] * style.scale), look.size), look.size + 1)
    if not fits(_sized(widest, sizes[0], style)):
        return _sized(look, sizes[0], style)
    size = sizes[bisect.bisect_left(sizes, True, 1, key=lambda size: not fits(_sized(widest, size, style))) - 1]
    narrow = _sized(look, size, style)
    return narrow if look.width == look.max_width or fits(narrow) else _sized(widest, size, style)


def _sized(look: Look, size: int, style: Style) -> Look:
    return dataclasses.replace(look, size=size, line_height=round(size * style.line_height))


def _is_one_page(blocks: Sequence[Drawable], look: Look, style: Style) -> bool:
    first, *others = itertools.islice(sheets_of(blocks, look, style, Counter()), 2)
    return first.width <= look.max_width and not any(sheet.items for sheet in others)
