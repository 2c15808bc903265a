"""A block of text or code, set as lines."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .blocks import Code, Text
from .geometry import PageGeometry
from .style import Style
from .text import code
from .text.characters import LINE_END, RIGHT_TO_LEFT, beyond_ascii
from .text.colors import ansi_colors, has_lexer, syntax_colors, without_ansi
from .text.direction import Bidi, directions
from .text.lines import NO_STOPS, Color, Formula, Line, Stops, break_lines, width_of
from .text.lists import Items, is_marker
from .text.passages import column_stops, may_hold_code, passages
from .text.phrases import phrase_lines
from .text.shaping import shaper_for

Colors = Sequence[Color | None]
_LEFT_TO_RIGHT = Bidi()


class _Part(NamedTuple):
    paragraphs: list[str]
    language: str | None  # None for prose
    colors: Sequence[Colors]  # a terminal's, for each paragraph; empty if there are none


def shown(text: str, style: Style) -> str:
    """Without the escape sequences that the style draws as colours, or drops."""
    return text if style.ansi == "escape" else without_ansi(text)


def holds_code(block: object) -> bool:
    """Whether any of it is drawn in the face for code."""
    if isinstance(block, Text) and may_hold_code(block.text):
        return any(passage.language for passage in passages(LINE_END.split(block.text)))
    return isinstance(block, Code)


def is_all_prose(text: str) -> bool:
    """A quick test, which a text that holds code or columns fails."""
    return "\t" not in text and not may_hold_code(text)


def block_lines(block: Text | Code, geometry: PageGeometry, style: Style, notes: Counter[str]) -> Iterator[Line]:
    """`notes` counts the formulas that were, and were not, typeset."""
    for part in _parts(block, style):
        if part.language is None:
            yield from _prose_lines(part, geometry, style, notes)
        else:
            yield from _code_lines(part, geometry, style, guessed=isinstance(block, Text))


def rigid_widths(block: Text | Code, geometry: PageGeometry, style: Style) -> Iterator[int]:
    """The widths of the lines that had better not wrap: code, and rows of columns."""
    if isinstance(block, Text) and is_all_prose(block.text):
        return
    for paragraphs, language, _ in _parts(block, style):
        if language is None:
            for index, stops in _prose_stops(paragraphs, Items(paragraphs), geometry).items():
                last_cell = paragraphs[index].rpartition("\t")[2]
                yield max(stops.values()) + width_of(last_cell, geometry.shaper(geometry.font, last_cell))
        else:
            columns = _code_stops(paragraphs, geometry)
            for index, text in enumerate(paragraphs):
                shaper = geometry.shaper(geometry.code_font, text)
                yield code.code_width(text.rstrip(" \t"), shaper, geometry.size, columns.get(index, NO_STOPS))


def _parts(block: Text | Code, style: Style) -> list[_Part]:
    text, line_end = shown(block.text, style), code.LINE_END if isinstance(block, Code) else LINE_END
    paragraphs = text.split("\n") if text.isascii() and "\r" not in text else line_end.split(text)
    colors: list[Colors] = []
    if style.ansi == "color" and text != block.text:
        each = ansi_colors(block.text, style.colors[1])
        starts = [0, *(found.end() for found in line_end.finditer(text))]
        colors = [each[start : start + len(paragraph)] for start, paragraph in zip(starts, paragraphs, strict=True)]
        colors = [own if any(own) else () for own in colors]
    if isinstance(block, Code):
        return [_Part(paragraphs, block.language or "text", colors)]
    if not may_hold_code(text):
        return [_Part(paragraphs, None, colors)]
    return [_Part(paragraphs[start:end], language, colors[start:end]) for start, end, language in passages(paragraphs)]


def _code_lines(part: _Part, geometry: PageGeometry, style: Style, guessed: bool) -> Iterator[Line]:
    paragraphs, language, colors = part
    if (
        style.highlight
        and language
        and not any(colors)
        and (not guessed or (language != "text" and has_lexer(language)))
    ):
        colors = syntax_colors(paragraphs, language, style.colors[1])
    columns = _code_stops(paragraphs, geometry)
    for index, text in enumerate(paragraphs):
        shaper, own = geometry.shaper(geometry.code_font, text), colors[index] if colors else ()
        yield from code.code_lines(text, shaper, geometry.room, geometry.size, own, columns.get(index, NO_STOPS))


def _code_stops(paragraphs: Sequence[str], geometry: PageGeometry) -> dict[int, Stops]:
    shaper = shaper_for(geometry.code_font)
    width = functools.partial(code.code_width, shaper=shaper, size=geometry.size)
    return column_stops([text.rstrip(" \t") for text in paragraphs], width, shaper.space)


def _prose_stops(paragraphs: Sequence[str], items: Items, geometry: PageGeometry) -> dict[int, Stops]:
    # The tab after a list's marker makes no column.
    rows = [text if "\t" in text[len(items.leads.get(at, "")) :] else "" for at, text in enumerate(paragraphs)]
    shaper = shaper_for(geometry.font)
    # Narrow spaces would let two columns run together.
    return column_stops(rows, lambda cell: width_of(cell, shaper) + shaper.space, shaper.space)


def _prose_lines(part: _Part, geometry: PageGeometry, style: Style, notes: Counter[str]) -> Iterator[Line]:
    paragraphs, room, items = part.paragraphs, geometry.room, Items(part.paragraphs)
    whole = "".join(paragraphs)
    columns = _prose_stops(paragraphs, items, geometry) if "\t" in whole else {}
    two_way = not whole.isascii() and RIGHT_TO_LEFT.search(beyond_ascii(whole))
    bidis = directions(paragraphs, items.leads, geometry.locale) if two_way else itertools.repeat(_LEFT_TO_RIGHT)
    for index, (text, bidi) in enumerate(zip(paragraphs, bidis, strict=False)):
        shaper, hang, stops = geometry.shaper(geometry.font, text), 0, columns.get(index, NO_STOPS)
        if stops and (last_column := max(stops.values())) < room:
            hang = last_column if last_column <= room * 3 // 4 else room // 2
        else:
            stops = NO_STOPS
            if lead := items.leads.get(index):
                hang = min(width_of(lead, shaper), room // 2)
        formulas: Sequence[Formula] = ()
        if style.latex:
            from .formulas import typeset

            formulas = typeset(text, geometry, room - hang, notes)
        settings = (shaper, room, part.colors[index] if part.colors else (), formulas, hang, bidi, stops)
        unadorned = not (formulas or bidi.base or (part.colors and part.colors[index]))
        quick = unadorned and phrase_lines(text, shaper, room, hang, bidi.levels)
        lines = quick or list(break_lines(text, *settings))
        if items.leads and len(lines) > 1 and any(map(_opens_like_an_item, lines[1:])):
            lines = list(break_lines(items.tied(text), *settings))
        yield from lines


def _opens_like_an_item(line: Line) -> bool:
    return bool(line.runs) and is_marker(line.runs[0].text.partition(" ")[0])
