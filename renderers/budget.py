"""Fits content into a number of vision tokens, with the largest type that allows it."""

import dataclasses
import math
from collections import Counter
from collections.abc import Iterable, Sequence

from ..errors import RenderError
from .geometry import Look, Sheet
from .layout import Drawable, lay_out
from .style import Style


def count_tokens(sheets: Iterable[Sheet], token_size: int) -> int:
    return sum(-(-sheet.width // token_size) * -(-sheet.height // token_size) for sheet in sheets)


def fit_budget(groups: Sequence[Sequence[Drawable]], look: Look, style: Style) -> Look:
    """The look itself if it fits. Otherwise the page loses its padding and blank space first, then the type shrinks."""

    def tokens(candidate: Look) -> int:
        return sum(count_tokens(lay_out(group, candidate, style, Counter()), style.token_size) for group in groups)

    def tightest(size: int) -> tuple[int, Look]:
        return min(((tokens(each), each) for each in _tight_looks(look, style, size)), key=lambda pair: pair[0])

    if tokens(look) <= style.token_budget:
        return look
    low, high = min(style.min_font_size, look.size), look.size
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


def _tight_looks(look: Look, style: Style, size: int) -> list[Look]:
    unit, side = style.token_size, math.isqrt(style.token_budget)
    narrowest = -(-6 * size // unit)
    columns = {max(narrowest, min(side * halves // 2, look.max_width // unit)) for halves in (6, 4, 3, 2)}
    return [
        dataclasses.replace(
            look,
            size=size,
            line_height=round(size * style.line_height),
            padding=min(look.padding, style.padding[0]),
            width=count * unit,
            max_width=count * unit,
            height=unit,
            max_height=max(unit, look.max_height // unit * unit),
            grid=unit,
        )
        for count in sorted(columns, reverse=True)
    ]
