"""Blocks to sheets."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Protocol

from ..errors import RenderError
from ..vision.limits import check_limit
from .blocks import Code, MarkdownTable, Table, Text
from .flow import block_strips, cell_lines, markdown_cell_lines, shown
from .geometry import PageGeometry, PageLayout, Strip, kept_whole, paginate
from .seeding import between, draws
from .style import Style
from .tables.native import NativeTable
from .text.characters import visible_length
from .text.locales import han_forms
from .text.shaping import Shaper

Drawable = Text | Code | Table
# Text of this many characters gets the widest page.
_FULL_WIDTH_LENGTH = 1600


class TableEngine(Protocol):
    width: int

    def strips(self) -> Iterator[Strip]: ...


def choose_geometry(blocks: Sequence[Drawable], style: Style, seed: int, key: str) -> PageGeometry:
    font, code_font, size_draw, padding_draw = draws("look", seed, key)[:4]
    texts = _checked_texts(blocks)
    if style.ansi != "escape":
        texts = [shown(text, style) for text in texts]
    whole = "".join(texts)
    length = visible_length(whole) - (sum(text.count("\r\n") for text in texts) if "\r" in whole else 0)
    low, high = style.width
    width = min(high, low + (high - low) * length // _FULL_WIDTH_LENGTH // 16 * 16)
    size = round(between(size_draw, style.font_size) * style.scale)
    return PageGeometry(
        font=style.fonts[font % len(style.fonts)],
        code_font=style.code_fonts[code_font % len(style.code_fonts)],
        size=size,
        line_height=round(size * style.line_height),
        padding=round(between(padding_draw, style.padding) * style.scale),
        width=round((high if length >= _FULL_WIDTH_LENGTH else width) * style.scale),
        max_width=round(high * style.scale),
        height=round(style.height * style.scale),
        max_height=round(style.max_height * style.scale),
        locale=style.locale,
        forms=han_forms(whole, style.locale),
    )


def _checked_texts(blocks: Sequence[Drawable]) -> list[str]:
    texts: list[str] = []
    for block in blocks:
        if isinstance(block, Table):
            _check_table(block)
            texts += itertools.chain.from_iterable(block.cells())
        else:
            texts.append(block.text)
    check_limit("characters", sum(map(len, texts)))
    return texts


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


def lay_out(blocks: Sequence[Drawable], geometry: PageGeometry, style: Style) -> list[PageLayout]:
    """Return the sheets of consecutive blocks."""
    sheets: list[PageLayout] = []
    pixels = 0
    for sheet in sheets_of(blocks, geometry, style):
        sheets.append(sheet)
        pixels += sheet.width * sheet.height
        check_limit("pages", len(sheets))
        check_limit("pixels in all", pixels)
    # Line ends at the very end of the text do not earn a page of their own.
    while len(sheets) > 1 and not sheets[-1].items:
        sheets.pop()
    return sheets


def sheets_of(blocks: Sequence[Drawable], geometry: PageGeometry, style: Style) -> Iterator[PageLayout]:
    """Yield the sheets, laid out only as far as they are asked for."""
    tables = {id(block): table_engine(block, geometry, style) for block in blocks if isinstance(block, Table)}
    if tables:
        widest = max(table.width for table in tables.values()) + 2 * geometry.margin
        check_limit("pixels a side", widest)
        geometry = dataclasses.replace(geometry, width=max(geometry.width, widest))

    set_apart = (Table, Code) if style.markdown else Table

    def strips() -> Iterator[Strip]:
        for index, block in enumerate(blocks):
            if isinstance(block, Table):
                own = kept_whole(tables[id(block)].strips(), geometry)
            else:
                own = block_strips(block, geometry, style)
            if index and (isinstance(block, set_apart) or isinstance(blocks[index - 1], set_apart)):
                yield dataclasses.replace(next(own), space_above=geometry.size // 2)
            yield from own

    return paginate(strips(), geometry)


def table_engine(table: Table, geometry: PageGeometry, style: Style, shaper: Shaper | None = None) -> TableEngine:
    cells, levels = table.cells(), table.header_levels()
    if style.ansi != "escape":
        cells, levels = ([[shown(cell, style) for cell in row] for row in rows] for rows in (cells, levels))
    if isinstance(table, MarkdownTable):
        return NativeTable(
            cells, levels, geometry, lambda cell, room: markdown_cell_lines(cell, room, geometry, style), is_typed=True
        )
    if style.table_engine == "native":
        return NativeTable(cells, levels, geometry, lambda cell, room: cell_lines(cell, room, geometry, shaper))
    from .tables.dataframe import DataFrameTable

    return DataFrameTable(cells, geometry, levels)
