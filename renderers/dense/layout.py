"""Blocks to dense sheets."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from ...vision.limits import check_limit
from ..blocks import Code, Table, Text
from ..flow import shown
from ..geometry import PageGeometry, PlacedLine, Sheet, Stamp, Strip, moved, paginate
from ..layout import Drawable, table_engine
from ..style import Style
from ..text.colors import ansi_colors, syntax_colors
from ..text.lines import Color, Line
from .flow import Flow
from .letters import dense_shaper
from .marks import marks_within

_FEWEST_ROWS = 6  # in a column; with fewer, its header would cost more than the column saves


class Unfinished(Text):
    """A piece of a long text, which stops in the middle of a word."""


def lay_out_densely(
    blocks: Sequence[Drawable], geometry: PageGeometry, style: Style, notes: Counter[str]
) -> list[Sheet]:
    """`notes` gains the marks that were drawn."""
    sheets = []
    for sheet in paginate(_strips(blocks, geometry, style, notes), geometry):
        sheets.append(sheet)
        check_limit("pages", len(sheets))
    return sheets


def _strips(blocks: Sequence[Drawable], geometry: PageGeometry, style: Style, notes: Counter[str]) -> Iterator[Strip]:
    shaper, page, used = (
        dense_shaper(geometry.font, geometry.forms, geometry.size),
        geometry.max_height - 2 * geometry.padding,
        0,
    )
    # Neighbouring texts run on as one, and each table stands alone.
    for _, group in itertools.groupby(enumerate(blocks), lambda each: isinstance(each[1], Table) and ~each[0]):
        members = [block for _, block in group]
        gap = geometry.size // 2 if used else 0
        if isinstance(members[0], Table):
            text = " ".join(itertools.chain.from_iterable(members[0].cells()))
            strips = list(
                in_columns(list(table_engine(members[0], geometry, style, shaper).strips()), geometry, used + gap)
            )
        else:
            text = "\n".join(shown(block.text, style) for block in members)
            flow = Flow(text, shaper, geometry.units(geometry.width - 2 * geometry.margin), _colors(members, style))
            strips = [_strip(line, geometry) for line in flow.lines(isinstance(members[-1], Unfinished))]
            notes.update(flow.marks)
        if not text.isascii():
            notes.update(marks_within(text))
        for index, strip in enumerate(strips):
            strip = strip if index else dataclasses.replace(strip, space_above=gap)
            header = strip.header.height if strip.header else 0
            used += strip.space_above + strip.height + header * strip.opens_table
            used = used if used <= page else strip.height + header
            yield strip


def _colors(blocks: Sequence[Drawable], style: Style) -> list[Color | None]:
    """For each character of the blocks and of the line ends between them; nothing if all have the style's colour."""
    own = [_block_colors(block, style) for block in blocks]
    if not any(map(any, own)):
        return []
    filled = (each or [None] * len(shown(block.text, style)) for block, each in zip(blocks, own, strict=True))
    return [color for each in filled for color in (*each, None)]


def _block_colors(block: Drawable, style: Style) -> list[Color | None]:
    if style.ansi == "color" and "\x1b" in block.text:
        return ansi_colors(block.text, style.colors[1])
    if style.highlight and isinstance(block, Code):
        return syntax_colors([shown(block.text, style)], block.language, style.colors[1])[0]
    return []


def _strip(line: Line, geometry: PageGeometry) -> Strip:
    """The line height, or the ink's where that is more. No room is kept for letters that the line does not hold."""
    ascent = geometry.pixels(max([run.top for run in line.runs]) + 2)
    descent = geometry.pixels(max([run.bottom for run in line.runs]) + 2)
    height = max(geometry.line_height, ascent + descent)
    baseline = min(max(ascent, (height * 10 + geometry.size * 6) // 20), height - descent)
    return Strip(geometry.pixels(line.width), height, [PlacedLine(line, 0, 0, baseline, height)])


def in_columns(rows: Sequence[Strip], geometry: PageGeometry, used: int) -> Iterator[Strip]:
    """Each column has the header, and is read to its end before the next. `used` is the height of what lies above."""
    header, gap = rows[0].header, geometry.size
    pitch = max(row.width for row in rows) + gap
    count = min((geometry.width - 2 * geometry.margin + gap) // pitch, len(rows) // _FEWEST_ROWS)
    if header is None or count < 2:
        yield from rows
        return
    page = geometry.max_height - 2 * geometry.padding - header.height
    room = page - used if page - used >= sum(row.height for row in rows[:_FEWEST_ROWS]) else page
    while rows:
        # The last columns are levelled.
        level = sum(row.height for row in rows) // count + max(row.height for row in rows) - 1
        items: list[PlacedLine | Stamp] = []
        width = height = 0
        for left in range(0, count * pitch, pitch)[:: -1 if header.flush_right else 1]:
            ends = itertools.accumulate(row.height for row in rows)
            taken = max(1, sum(1 for _ in itertools.takewhile(min(room, level).__ge__, ends)))
            column, rows, y = rows[:taken], rows[taken:], 0
            for strip in (header, *column) if column else ():
                items += moved(strip.items, left, y)
                y += strip.height
                width, height = max(width, left + strip.width), max(height, y)
        yield Strip(width, height, items, flush_right=header.flush_right)
        room = page
