"""Blocks to sheets."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Protocol

from ..errors import RenderError
from ..vision.limits import check_limit
from .blocks import Code, Table, Text
from .geometry import Look, Sheet, Strip, line_strip, paginate
from .seeding import between, draws
from .style import Style
from .tables.native import NativeTable
from .text.characters import LINE_END, visible_length
from .text.lines import break_lines
from .text.shaping import shaper_for

Drawable = Text | Code | Table
# Text of this many characters gets the widest page.
_FULL_WIDTH_LENGTH = 1600


class TableEngine(Protocol):
    width: int

    def strips(self) -> Iterator[Strip]: ...


def choose_look(blocks: Sequence[Drawable], style: Style, seed: int, key: str) -> Look:
    font, code_font, size_draw, padding_draw = draws("look", seed, key)[:4]
    length = _checked_length(blocks)
    low, high = style.width
    width = min(high, low + (high - low) * length // _FULL_WIDTH_LENGTH // 16 * 16)
    size = round(between(size_draw, style.font_size) * style.scale)
    return Look(
        font=style.fonts[font % len(style.fonts)],
        code_font=style.code_fonts[code_font % len(style.code_fonts)],
        size=size,
        line_height=round(size * style.line_height),
        padding=round(between(padding_draw, style.padding) * style.scale),
        width=round((high if length >= _FULL_WIDTH_LENGTH else width) * style.scale),
        max_width=round(high * style.scale),
        height=round(style.height * style.scale),
        max_height=round(style.max_height * style.scale),
    )


def _checked_length(blocks: Sequence[Drawable]) -> int:
    texts: list[str] = []
    for block in blocks:
        if isinstance(block, Table):
            _check_table(block)
            texts += itertools.chain.from_iterable(block.cells())
        else:
            texts.append(block.text)
    check_limit("characters", sum(map(len, texts)))
    return sum(visible_length(text) - text.count("\r\n") for text in texts)


def _check_table(table: Table) -> None:
    if not len(table.columns):
        raise RenderError("The table has no columns. Give it a header, with empty names if it has none.")
    check_limit("table cells", len(table.columns) * (len(table.rows) + 1))
    for number, row in enumerate(table.rows, 1):
        if len(row) != len(table.columns):
            raise RenderError(
                f"Row {number} of the table has {len(row)} cells, but the header has {len(table.columns)}. "
                "Fill the short rows with empty strings."
            )


def lay_out(blocks: Sequence[Drawable], look: Look, style: Style, notes: Counter[str]) -> list[Sheet]:
    """The sheets of consecutive blocks. `notes` counts the formulas that were, and were not, typeset."""
    tables = {id(block): _table(block, look, style) for block in blocks if isinstance(block, Table)}
    if tables:
        widest = max(table.width for table in tables.values()) + 2 * look.margin
        check_limit("pixels a side", widest)
        look = dataclasses.replace(look, width=max(look.width, widest))
    strips = itertools.chain.from_iterable(
        tables[id(block)].strips() if isinstance(block, Table) else _text_strips(block, look, style, notes)
        for block in blocks
    )
    sheets: list[Sheet] = []
    pixels = 0
    for sheet in paginate(strips, look):
        sheets.append(sheet)
        pixels += sheet.width * sheet.height
        check_limit("pages", len(sheets))
        check_limit("pixels in all", pixels)
    # Line ends at the very end of the text do not earn a page of their own.
    while len(sheets) > 1 and not sheets[-1].items:
        sheets.pop()
    return sheets


def _table(table: Table, look: Look, style: Style) -> TableEngine:
    if style.table_engine == "native":
        return NativeTable(table.cells(), look)
    from .tables.dataframe import DataFrameTable

    return DataFrameTable(table.cells(), look)


def _text_strips(block: Text | Code, look: Look, style: Style, notes: Counter[str]) -> Iterator[Strip]:
    shaper = shaper_for(look.code_font if isinstance(block, Code) else look.font)
    room = look.units(look.width - 2 * look.margin)
    paragraphs = LINE_END.split(block.text)
    if isinstance(block, Code) and style.highlight:
        from .text.highlighting import paragraph_colors

        colors = paragraph_colors(paragraphs, block.language, style.colors[1])
        broken = (break_lines(text, shaper, room, colors=each) for text, each in zip(paragraphs, colors, strict=True))
    elif isinstance(block, Text) and style.latex:
        from .formulas import typeset

        broken = (break_lines(text, shaper, room, formulas=typeset(text, look, room, notes)) for text in paragraphs)
    else:
        broken = (break_lines(text, shaper, room) for text in paragraphs)
    for lines in broken:
        for line in lines:
            yield line_strip(line, look)
