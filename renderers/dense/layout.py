"""Blocks to dense sheets."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from ...vision.limits import check_limit
from ..blocks import Code, Table, Text
from ..flow import shown
from ..geometry import Look, PlacedLine, Sheet, Strip, paginate
from ..layout import Drawable, table_engine
from ..style import Style
from ..text import ansi
from ..text.lines import Color, Line
from .columns import in_columns
from .flow import Flow
from .letters import dense_shaper
from .marks import marks_within


class Unfinished(Text):
    """A piece of a long text, which stops in the middle of a word."""


def lay_out_densely(blocks: Sequence[Drawable], look: Look, style: Style, notes: Counter[str]) -> list[Sheet]:
    """`notes` gains the marks that were drawn."""
    sheets = []
    for sheet in paginate(_strips(blocks, look, style, notes), look):
        sheets.append(sheet)
        check_limit("pages", len(sheets))
    return sheets


def _strips(blocks: Sequence[Drawable], look: Look, style: Style, notes: Counter[str]) -> Iterator[Strip]:
    shaper, page, used = dense_shaper(look.font, look.forms, look.size), look.max_height - 2 * look.padding, 0
    # Neighbouring texts run on as one, and each table stands alone.
    for _, group in itertools.groupby(enumerate(blocks), lambda each: isinstance(each[1], Table) and ~each[0]):
        members = [block for _, block in group]
        gap = look.size // 2 if used else 0
        if isinstance(members[0], Table):
            text = " ".join(itertools.chain.from_iterable(members[0].cells()))
            strips = list(in_columns(list(table_engine(members[0], look, style, shaper).strips()), look, used + gap))
        else:
            text = "\n".join(shown(block.text, style) for block in members)
            flow = Flow(text, shaper, look.units(look.width - 2 * look.margin), _colors(members, style))
            strips = [_strip(line, look) for line in flow.lines(isinstance(members[-1], Unfinished))]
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
        return ansi.colors_of(block.text, style.colors[1])
    if style.highlight and isinstance(block, Code):
        from ..text.highlighting import paragraph_colors

        return paragraph_colors([shown(block.text, style)], block.language, style.colors[1])[0]
    return []


def _strip(line: Line, look: Look) -> Strip:
    """The line height, or the ink's where that is more. No room is kept for letters that the line does not hold."""
    ascent = look.pixels(max([run.top for run in line.runs]) + 2)
    descent = look.pixels(max([run.bottom for run in line.runs]) + 2)
    height = max(look.line_height, ascent + descent)
    baseline = min(max(ascent, (height * 10 + look.size * 6) // 20), height - descent)
    return Strip(look.pixels(line.width), height, [PlacedLine(line, 0, 0, baseline, height)])
