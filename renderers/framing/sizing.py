"""Chooses the size of type on pages that are shaped for a model: the style's, or the largest that a budget allows."""

import dataclasses
import itertools

from ...errors import RenderError
from ...vision.profiles.text_tokens import estimate_text_tokens
from ..blocks import transcript
from ..dense.letters import least_size
from ..geometry import Look
from .frames import Framer, Layout

_LARGEST_FOR_A_RATIO = 48  # px


class BudgetError(RenderError):
    """The content costs more than its budget even in the smallest type."""

    def __init__(self, message: str, needed: int = 0) -> None:
        super().__init__(message)
        self.needed = needed


def budget_of(framer: Framer) -> int | None:
    if framer.style.compression:
        return int(estimate_text_tokens(_text(framer)) / framer.style.compression)
    return framer.style.token_budget or None


def sized_layout(framer: Framer, look: Look, budget: int | None) -> Layout:
    style = framer.style
    needed = least_size(_text(framer)) if style.dense else 0

    def at(size: int, may_resize: bool = False) -> Layout:
        return framer.layout(
            dataclasses.replace(look, size=size, line_height=round(size * style.line_height)), may_resize
        )

    if style.compression:
        low = max(style.min_font_size, needed)
        high = max(low, _LARGEST_FOR_A_RATIO)
    else:
        best = at(max(look.size, needed), may_resize=True)
        if budget is None or framer.tokens(best) <= budget:
            return best
        low, high = max(min(style.min_font_size, best.look.size), needed), best.look.size - 1
    assert budget is not None
    best = at(low)
    if (tokens := framer.tokens(best)) > budget:
        raise BudgetError(_refusal(framer, budget, tokens, low, low > needed), tokens)
    # The cost grows with the square of the size, so sizes that are far too large, and slow to lay out, are not tried.
    while low < high:
        size = min((low + high + 1) // 2, 2 * low)
        if framer.tokens(candidate := at(size)) <= budget:
            low, best = size, candidate
        else:
            high = size - 1
    return best


def _text(framer: Framer) -> str:
    return transcript(itertools.chain.from_iterable(framer.groups))


def _refusal(framer: Framer, budget: int, tokens: int, size: int, may_shrink: bool) -> str:
    style, profile = framer.style, framer.profile
    unit = f"of {profile.name}" if style.profile else f"of {style.token_size} px"
    cheapest = profile.view((profile.cell, profile.cell)).tokens
    others = (
        [] if tokens <= cheapest else ["lower min_font_size"] * may_shrink + ["use the dense style"] * (not style.dense)
    )
    if style.compression:
        text_tokens = estimate_text_tokens(_text(framer))
        reached = text_tokens * 100 // tokens / 100
        first = f"Lower compression to {reached}" if reached else "Leave out compression"
        return (
            f"The text, of about {text_tokens:,} tokens, cannot be compressed {style.compression:g} times: at font "
            f"size {size} it needs {tokens:,} vision tokens {unit}. {', or '.join([first, *others])}."
        )
    return (
        f"The text does not fit into {budget} vision tokens {unit}: at font size {size} it needs {tokens}. "
        f"{', or '.join([f'Raise token_budget to {tokens}', *others])}."
    )
