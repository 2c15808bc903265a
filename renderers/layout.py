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
from .text.lines import Formula, Line, break_lines, width_of
from .text.lists import Items, is_marker
from .text.shaping import Shaper, shaper_for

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
    sheets: list[Sheet] = []
    pixels = 0
    for sheet in sheets_of(blocks, look, style, notes):
        sheets.append(sheet)
        pixels += sheet.width * sheet.height
        check_limit("pages", len(sheets))
        check_limit("pixels in all", pixels)
    # Line ends at the very end of the text do not earn a page of their own.
    while len(sheets) > 1 and not sheets[-1].items:
        sheets.pop()
    return sheets


def sheets_of(blocks: Sequence[Drawable], look: Look, style: Style, notes: Counter[str]) -> Iterator[Sheet]:
    """Laid out only as far as they are asked for."""
    tables = {id(block): table_engine(block, look, style) for block in blocks if isinstance(block, Table)}
    if tables:
        widest = max(table.width for table in tables.values()) + 2 * look.margin
        check_limit("pixels a side", widest)
        look = dataclasses.replace(look, width=max(look.width, widest))

    def strips() -> Iterator[Strip]:
        for index, block in enumerate(blocks):
            if isinstance(block, Table):
                own = _kept_whole(tables[id(block)].strips(), look)
            else:
                own = _text_strips(block, look, style, notes)
            if index and (isinstance(block, Table) or isinstance(blocks[index - 1], Table)):
                yield dataclasses.replace(next(own), space_above=look.size // 2)
            yield from own

    return paginate(strips(), look)


def _kept_whole(strips: Iterator[Strip], look: Look) -> Iterator[Strip]:
    """A table that fits on a page starts a new one rather than be split."""
    ahead = [next(strips)]
    height = ahead[0].height + (ahead[0].header.height if ahead[0].header else 0)
    for strip in strips:
        ahead.append(strip)
        if (height := height + strip.height) > look.max_height - 2 * look.padding:
            break
    else:
        ahead[0].keep = height
    return itertools.chain(ahead, strips)


def table_engine(table: Table, look: Look, style: Style, shaper: Shaper | None = None) -> TableEngine:
    if style.table_engine == "native":
        return NativeTable(table.cells(), look, shaper)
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
    elif isinstance(block, Text):
        broken = _prose_lines(paragraphs, shaper, room, look, style, notes)
    else:
        broken = (break_lines(text, shaper, room) for text in paragraphs)
    for lines in broken:
        for line in lines:
            yield line_strip(line, look)


def _prose_lines(
    paragraphs: list[str], shaper: Shaper, room: int, look: Look, style: Style, notes: Counter[str]
) -> Iterator[Iterator[Line]]:
    items = Items(paragraphs)
    for index, text in enumerate(paragraphs):
        formulas: list[Formula] = []
        lead = items.leads.get(index)
        hang = min(width_of(lead, shaper), room // 2) if lead else 0
        if style.latex:
            from .formulas import typeset

            formulas = typeset(text, look, room - hang, notes)
        lines = list(break_lines(text, shaper, room, (), formulas, hang))
        if items.leads and any(line.runs and is_marker(line.runs[0].text) for line in lines[1:]):
            lines = list(break_lines(items.tied(text), shaper, room, (), formulas, hang))
        yield iter(lines)
