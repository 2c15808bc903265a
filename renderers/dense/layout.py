"""Blocks to dense sheets."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence

from ...vision.limits import check_limit
from ..blocks import Code, Table, Text
from ..flow import shown
from ..geometry import PageGeometry, PageLayout, PlacedLine, Stamp, Strip, moved, paginate
from ..layout import Drawable, table_engine
from ..style import Style
from ..text.characters import in_cells
from ..text.colors import ansi_colors, syntax_colors
from ..text.lines import Color, Line, Paragraph
from ..text.passages import aligned_passages, may_be_aligned
from ..text.shaping import Shaper
from .flow import DenseBuilder, dense_bidi
from .letters import dense_shaper, figure_shaper, is_mostly_latin, largest_size

_LONGEST_LISTING = 24  # in lines
_FEWEST_ROWS = 6  # in a column; with fewer, its header would cost more than the column saves


class Unfinished(Text):
    """A piece of a long text, which stops in the middle of a word."""


def lay_out_densely(blocks: Sequence[Drawable], geometry: PageGeometry, style: Style) -> list[PageLayout]:
    sheets = []
    for sheet in paginate(_strips(blocks, geometry, style), geometry):
        sheets.append(sheet)
        check_limit("pages", len(sheets))
    return sheets


def widest_figure(blocks: Sequence[Drawable], geometry: PageGeometry, style: Style) -> int:
    """Return the width of a page on which no row of a figure wraps."""
    widths = [0]
    for block in blocks:
        text = "" if isinstance(block, Table) else shown(block.text, style)
        for rows in _figures(text, isinstance(block, Code)):
            cell = _figure_shaper(text[rows[0][0] : rows[-1][1]], geometry).space
            widths += [(len(in_cells(text[start:end])) + 2) * cell for start, end in rows]
    return geometry.pixels(max(widths)) + 2 * geometry.margin


def _strips(blocks: Sequence[Drawable], geometry: PageGeometry, style: Style) -> Iterator[Strip]:
    page, used = geometry.max_height - 2 * geometry.padding, 0
    # Neighbouring texts run on as one, and each table stands alone.
    for _, group in itertools.groupby(enumerate(blocks), lambda each: isinstance(each[1], Table) and ~each[0]):
        members = [block for _, block in group]
        gap = geometry.size // 2 if used else 0
        if isinstance(members[0], Table):
            table = table_engine(
                members[0], geometry, style, dense_shaper(geometry.font, geometry.forms, geometry.size)
            )
            strips = in_columns(list(table.strips()), geometry, used + gap)
        else:
            strips = (_strip(line, geometry) for line in _lines(members, geometry, style))
        for index, strip in enumerate(strips):
            strip = strip if index else dataclasses.replace(strip, space_above=gap)
            header = strip.header.height if strip.header else 0
            used += strip.space_above + strip.height + header * strip.opens_table
            used = used if used <= page else strip.height + header
            yield strip


def _lines(blocks: Sequence[Drawable], geometry: PageGeometry, style: Style) -> Iterator[Line]:
    """Yield full lines, but for the rows of a figure, each of which has a line of its own."""
    text, colors = "\n".join(shown(block.text, style) for block in blocks), _colors(blocks, style)
    running = dense_shaper(geometry.font, geometry.forms, geometry.size, is_mostly_latin(text))

    def lines(start: int, end: int, shaper: Shaper) -> Iterator[Line]:
        bidi = dense_bidi(text[start:end], in_cells=shaper is not running)
        paragraph = Paragraph(text[start:end], shaper, geometry.room, geometry.size, 0, bidi, None, colors[start:end])
        return DenseBuilder(paragraph).lines(isinstance(blocks[-1], Unfinished) and end == len(text))

    done = 0
    for rows in _figures(text, all(isinstance(block, Code) for block in blocks)):
        yield from lines(done, rows[0][0], running)
        done = rows[-1][1]
        shaper = _figure_shaper(text[rows[0][0] : done], geometry)
        for start, end in rows:
            yield from lines(start, end, shaper)
    yield from lines(done, len(text), running)


@functools.lru_cache(2)  # a text is laid out on several pages, to find the cheapest
def _figures(text: str, is_code: bool) -> list[list[tuple[int, int]]]:
    """Return the start and end of each row of each figure.

    Long listings and the aligned comments of code run on, as their own lines would cost several times the tokens.
    """
    if not may_be_aligned(text):
        return []
    lines = text.split("\n")
    starts = [min(at, len(text)) for at in itertools.accumulate((len(line) + 1 for line in lines), initial=0)]
    return [
        list(itertools.pairwise(starts[start : end + 1]))
        for start, end, kind, _ in aligned_passages(lines)
        if kind == "figure" or (kind == "columns" and not is_code and end - start <= _LONGEST_LISTING)
    ]


def _figure_shaper(figure: str, geometry: PageGeometry) -> Shaper:
    return figure_shaper(geometry.forms, geometry.size, largest_size(figure))


def _colors(blocks: Sequence[Drawable], style: Style) -> list[Color | None]:
    """Return a colour for each character of the joined blocks, or nothing if all have the style's colour."""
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
    """Return a strip of the line height, or of the ink's where that is more."""
    ascent = geometry.pixels(max([run.top for run in line.runs]) + 2)
    descent = geometry.pixels(max([run.bottom for run in line.runs]) + 2)
    height = max(geometry.line_height, ascent + descent)
    baseline = min(max(ascent, (height * 10 + geometry.size * 6) // 20), height - descent)
    return Strip(geometry.pixels(line.width), height, [PlacedLine(line, 0, 0, baseline, height, geometry.size)])


def in_columns(rows: Sequence[Strip], geometry: PageGeometry, used: int) -> Iterator[Strip]:
    """Yield the rows in columns side by side, each under the header. `used` is the height of what lies above."""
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
        width, height, shown_rows = 0, 0, []
        for left in range(0, count * pitch, pitch)[:: -1 if header.flush_right else 1]:
            ends = itertools.accumulate(row.height for row in rows)
            taken = max(1, sum(1 for _ in itertools.takewhile(min(room, level).__ge__, ends)))
            column, rows, y = rows[:taken], rows[taken:], 0
            shown_rows += [cells for strip in column for cells in strip.rows]
            for strip in (header, *column) if column else ():
                items += moved(strip.items, left, y)
                y += strip.height
                width, height = max(width, left + strip.width), max(height, y)
        yield Strip(width, height, items, flush_right=header.flush_right, rows=shown_rows, names=header.names)
        room = page
