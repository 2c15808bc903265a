"""The public way to draw one text or table."""

import operator
from collections.abc import Iterable
from pathlib import Path

from ..errors import RenderError
from .blocks import Block, Code, Table, Text
from .document import Rendering, render
from .style import Style, load_style


def render_text(
    text: str, seed: int = 0, style: str | Path | Style = "paper", *, language: str | None = None, strict: bool = False
) -> Rendering:
    """Draw `text` exactly as typed. With a `language` it is code, and gets a monospaced face."""
    if not isinstance(text, str):
        raise RenderError(f"render_text takes a string, not {type(text).__name__}. Decode or format it first.")
    return _render(Code(text, language) if language else Text(text), seed, style, strict)


def render_table(
    columns: Iterable[object],
    rows: Iterable[Iterable[object]],
    seed: int = 0,
    style: str | Path | Style = "paper",
    *,
    strict: bool = False,
) -> Rendering:
    """Draw a table. Strings are drawn as they are, `None` as `null`, and other cells as `str` gives them."""
    return _render(Table(_listed(columns), [_listed(row) for row in _listed(rows)]), seed, style, strict)


def _listed(values: object) -> list[object]:
    # A string or a dict would iterate as letters or keys, and be drawn wrongly in silence.
    if isinstance(values, str | bytes | dict) or not isinstance(values, Iterable):
        raise RenderError(f"A table's columns and rows must be lists, not {type(values).__name__}.")
    return list(values)


def _render(block: Block, seed: int, style: str | Path | Style, strict: bool) -> Rendering:
    try:
        whole = operator.index(seed)
    except TypeError:
        raise RenderError(f"The seed must be a whole number, not {seed!r}.") from None
    return render([block], load_style(style), seed=whole, key="", strict=strict)
