"""A block of text or code, set as strips of lines."""

import bisect
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .blocks import Code, MarkdownTable, Table, Text
from .fonts.loading import FaceStyle
from .geometry import PageGeometry, Strip, kept_whole, line_strip
from .style import Style
from .text import code, markup
from .text.breaking import break_lines, word_lines
from .text.cells import cell_shaper
from .text.characters import LINE_END, RIGHT_TO_LEFT, beyond_ascii
from .text.colors import ansi_colors, has_lexer, syntax_colors, without_ansi
from .text.direction import Bidi, directions, own_bidi
from .text.lines import UNWRAPPED, Color, Inset, Line, Paragraph, Stops, width_of
from .text.lists import Items, is_marker
from .text.markup import Marked
from .text.passages import Kind, column_stops, fenced_passages, may_be_aligned, passages, pointed_spans
from .text.shaping import Shaper, shaper_for

Colors = Sequence[Color | None]
_LEFT_TO_RIGHT = Bidi()
_HEADING_SIZES = {1: 1.5, 2: 1.3, 3: 1.15}
_VARIANTS = {"": FaceStyle(), "bold": FaceStyle(bold=True), "italic": FaceStyle(italic=True)}
_DIAGRAM = re.compile(r"\[asy\](?:(?!\[asy\]).)*?\[/asy\]", re.DOTALL)  # a program that draws, as MATH has them
_DIAGRAM_EDGE = re.compile(r"(?<=\S) *(?=\[asy\])|(?<=\[/asy\]) *(?=\S)")


class _Part(NamedTuple):
    kind: Kind
    lines: list[str]
    colors: Sequence[Colors]  # a terminal's, for each line; empty if there are none
    language: str = "text"


def shown(text: str, style: Style) -> str:
    """Return the text without the escape sequences that the style draws as colours, or drops."""
    return text if style.ansi == "escape" else without_ansi(text)


def holds_code(block: object, style: Style) -> bool:
    """Return whether any of the block is drawn in the face for code."""
    if not isinstance(block, Text | Code) or is_plain_prose(block, style):
        return False
    return any(part.kind != "prose" for part in _parts(block, style))


def is_plain_prose(block: object, style: Style) -> bool:
    """Return True, quickly, for most blocks that wrap at any width."""
    if not isinstance(block, Text) or "\t" in block.text or may_be_aligned(block.text):
        return False
    return not (style.latex and ("$" in block.text or "\\" in block.text))


def block_strips(block: Text | Code, geometry: PageGeometry, style: Style) -> Iterator[Strip]:
    """Yield a strip for each line."""
    for part in _parts(block, style):
        if part.kind == "prose":
            yield from _prose_strips(part.lines, geometry, style, part.colors)
        elif part.kind == "fence" and style.markdown:
            yield Strip(0, geometry.line_height // 3, [])
        else:
            lines = _code_lines(part, geometry, style, guessed=isinstance(block, Text))
            strips = map(line_strip, lines, itertools.repeat(geometry))
            yield from kept_whole(strips, geometry) if part.kind == "figure" else strips


def rigid_widths(block: Text | Code, geometry: PageGeometry, style: Style) -> Iterator[int]:
    """Yield the widths of what had better not wrap: lines of code, rows of columns, and formulas."""
    if is_plain_prose(block, style):
        return
    for kind, lines, _, _ in _parts(block, style):
        if kind != "prose":
            columns = _code_stops(lines, geometry)
            for index, text in enumerate(lines):
                yield code.code_width(text.rstrip(" \t"), geometry.cells(text), geometry.size, columns.get(index))
            continue
        for index, stops in _prose_stops(lines, Items(lines), geometry).items():
            last_cell = lines[index].rpartition("\t")[2]
            yield max(stops.values()) + width_of(last_cell, geometry.shaper(last_cell))
        if style.latex:
            from .formulas import advance, outline

            outlines = (outline(each.tex, each.display) for each in markup.find_formulas("\n".join(lines)))
            yield from map(advance, filter(None, outlines))


def _parts(block: Text | Code, style: Style) -> list[_Part]:
    text, line_end = shown(block.text, style), code.LINE_END if isinstance(block, Code) else LINE_END
    has_diagram = style.latex and isinstance(block, Text) and "[asy]" in text and "\x1b" not in block.text
    text = _DIAGRAM_EDGE.sub("\n", text) if has_diagram else text
    lines = text.split("\n") if text.isascii() and "\r" not in text else line_end.split(text)
    colors: list[Colors] = []
    if style.ansi == "color" and "\x1b" in block.text:
        each = ansi_colors(block.text, style.colors[1])
        starts = [0, *(found.end() for found in line_end.finditer(text))]
        colors = [each[start : start + len(line)] for start, line in zip(starts, lines, strict=True)]
        colors = [own if any(own) else () for own in colors]
    if isinstance(block, Code):
        return [_Part("code", lines, colors, block.language or "text")]
    if not (may_be_aligned(text) or has_diagram):
        return [_Part("prose", lines, colors)]
    formulas, diagrams = _latex_lines("\n".join(lines)) if style.latex else ((), ())
    found = passages(lines, {at for span in formulas for at in span}, diagrams)
    return [_Part(kind, lines[start:end], colors[start:end], language) for start, end, kind, language in found]


def _latex_lines(text: str) -> tuple[list[range], list[range]]:
    """Return the lines of each formula that could not be part of a maze, and of each diagram's program."""
    ends = [found.start() for found in re.finditer("\n", text)]

    def lines(start: int, end: int) -> range:
        return range(bisect.bisect_left(ends, start), bisect.bisect_left(ends, end) + 1)

    formulas = [lines(each.start, each.end) for each in markup.find_formulas(text) if re.search(r"\w", each.tex)]
    return formulas, [lines(*found.span()) for found in _DIAGRAM.finditer(text)]


def _code_lines(part: _Part, geometry: PageGeometry, style: Style, guessed: bool) -> Iterator[Line]:
    kind, lines, colors, language = part
    if style.highlight and not any(colors) and (not guessed or (language != "text" and has_lexer(language))):
        colors = syntax_colors(lines, language, style.colors[1])
    columns = _code_stops(lines, geometry)
    # A figure that wrapped would mean something else, so the page widens instead.
    whole = range(len(lines)) if kind == "figure" else {at for span in pointed_spans(lines) for at in range(*span)}
    for index, text in enumerate(lines):
        paragraph = Paragraph(text, geometry.cells(text), UNWRAPPED if index in whole else geometry.room, geometry.size)
        paragraph.stops, paragraph.colors = columns.get(index), colors[index] if colors else ()
        yield from code.code_lines(paragraph)


def _code_stops(lines: Sequence[str], geometry: PageGeometry) -> dict[int, Stops]:
    shaper = cell_shaper(geometry.code_font)
    width = functools.partial(code.code_width, shaper=shaper, size=geometry.size)
    return column_stops([text.rstrip(" \t") for text in lines], width, shaper.space)


def _prose_stops(lines: Sequence[str], items: Items, geometry: PageGeometry) -> dict[int, Stops]:
    # The tab after a list's marker makes no column.
    rows = [text if "\t" in text[len(items.leads.get(at, "")) :] else "" for at, text in enumerate(lines)]
    shaper = shaper_for(geometry.font)
    # Narrow spaces would let two columns run together.
    return column_stops(rows, lambda cell: width_of(cell, shaper) + shaper.space, shaper.space)


def _prose_strips(
    texts: list[str], geometry: PageGeometry, style: Style, colors: Sequence[Colors] = ()
) -> Iterator[Strip]:
    """Yield the lines of these paragraphs. Text that a terminal coloured is a log, and holds no markup."""
    marked: list[Marked] = []
    if (style.markdown or style.latex) and not any(colors):
        marked, colors = list(markup.read("\n".join(texts), style.markdown, style.latex)), ()
        texts = [each.text for each in marked]
    room, items, whole = geometry.room, Items(texts), "".join(texts)
    columns = _prose_stops(texts, items, geometry) if "\t" in whole else {}
    two_way = not whole.isascii() and RIGHT_TO_LEFT.search(beyond_ascii(whole))
    bidis = directions(texts, items.leads, geometry.locale) if two_way else itertools.repeat(_LEFT_TO_RIGHT)
    for index, (text, bidi) in enumerate(zip(texts, bidis, strict=False)):
        paragraph = Paragraph(text, geometry.shaper(text), room, geometry.size, 0, bidi)
        if (stops := columns.get(index)) and (last_column := max(stops.values())) < room:
            paragraph.stops, paragraph.hang = stops, last_column if last_column <= room * 3 // 4 else room // 2
        elif lead := items.leads.get(index):
            paragraph.hang = min(width_of(lead, paragraph.shaper), room // 2)
        if colors:
            paragraph.colors = colors[index]
        if marked:
            yield from _marked_strips(paragraph, marked[index], items, geometry, style)
        else:
            for line in _item_lines(paragraph, items):
                yield line_strip(line, geometry)


def _item_lines(paragraph: Paragraph, items: Items) -> list[Line]:
    """Return the paragraph's lines, of which none but the first opens like one more of the list's items."""
    lines = break_lines(paragraph)
    if items.leads and any(line.runs and is_marker(line.runs[0].text.partition(" ")[0]) for line in lines[1:]):
        return break_lines(dataclasses.replace(paragraph, text=items.tied(paragraph.text)))
    return lines


def _marked_strips(
    paragraph: Paragraph, marked: Marked, items: Items, geometry: PageGeometry, style: Style
) -> list[Strip]:
    """Return the lines of a paragraph with its emphasis and formulas, as a heading or a display if it is one."""
    if marked.heading:
        geometry = geometry.sized(round(geometry.size * _HEADING_SIZES.get(marked.heading, 1)), style.line_height)
        paragraph.room, paragraph.size = geometry.room, geometry.size
    lines = _marked_lines(paragraph, marked, items, geometry)
    is_display = marked.is_display and all(lines[0].formulas)
    for line in lines if is_display else ():
        shift = max(paragraph.room - line.width + line.xs[0], 0) // 2 - line.xs[0]
        line.xs, line.width = [x + shift for x in line.xs], line.width + shift
    strips = [line_strip(line, geometry) for line in lines]
    if is_display or marked.heading:
        strips[0].space_above = geometry.size // 3
        strips[-1].height += geometry.size // 3
    if marked.heading:
        strips[0].keep = sum(strip.height for strip in strips) + geometry.line_height
    return strips


def _marked_lines(paragraph: Paragraph, marked: Marked, items: Items, geometry: PageGeometry) -> list[Line]:
    if any(marked.emphasis):
        shapers = {
            kind: geometry.cells(marked.text) if kind == "code" else geometry.shaper(marked.text, _VARIANTS[kind])
            for kind in set(marked.emphasis)
        }
        paragraph.shapers = [shapers[kind] for kind in marked.emphasis]
    typeset: list[list[Inset]] = []
    if marked.formulas:
        from .formulas import insets

        typeset = [insets(formula, paragraph.size, paragraph.room - paragraph.hang) for formula in marked.formulas]
    paragraph.insets = list(itertools.chain.from_iterable(typeset))
    if (at := marked.bullet) is not None:
        paragraph.insets.append(Inset(at, at + 1, dataclasses.replace(paragraph.shaper["•"], text=marked.text[at])))
    lines = _item_lines(paragraph, items)
    lines[0].formulas = list(map(bool, typeset))
    return lines


def cell_lines(cell: str, room: int, geometry: PageGeometry, shaper: Shaper | None = None) -> list[Line]:
    """Return the lines of a table's cell, drawn as typed."""
    if shaper is None and not geometry.forms and (line := _one_line(cell, geometry.font)) and line.width <= room:
        return [line]
    shaper = geometry.shaper(cell) if shaper is None else shaper
    lines = []
    for text in LINE_END.split(cell):
        paragraph = Paragraph(text, shaper, room, geometry.size, 0, own_bidi(text))
        lines += word_lines(paragraph) or break_lines(paragraph)  # a table measures each word anyway
    return lines


@functools.lru_cache(2048)  # a table is laid out in several sizes, to find the largest that fits
def _one_line(cell: str, font: str) -> Line | None:
    """Return a cell of ordinary words, unwrapped, or None for any other."""
    lines = cell.isprintable() and word_lines(Paragraph(cell, shaper_for(font), UNWRAPPED, 0))
    return lines[0] if lines else None


def markdown_cell_lines(cell: str, room: int, geometry: PageGeometry, style: Style) -> list[Line]:
    """Return the lines of a Markdown table's cell, with its emphasis and formulas."""
    marked = markup.read_cell(cell, style.latex)
    paragraph = Paragraph(marked.text, geometry.shaper(cell), room, geometry.size, 0, own_bidi(marked.text))
    return _marked_lines(paragraph, marked, Items([]), geometry)


def with_markdown_tables(block: Text) -> list[Text | Table]:
    """Return the text in pieces, with each of its Markdown tables as a block."""
    lines = LINE_END.split(block.text)
    fenced = {at for passage in fenced_passages(lines) for at in range(passage.start, passage.end)}
    pieces: list[Text | Table] = []
    done = 0
    for start, end, (header, *rows) in markup.find_tables(
        ["" if at in fenced else line for at, line in enumerate(lines)]
    ):
        pieces += [Text("\n".join(lines[done:start]).strip("\n")), MarkdownTable(header, rows)]
        done = end
    pieces.append(Text("\n".join(lines[done:]).strip("\n")))
    return [piece for piece in pieces if piece.text] if done else [block]
