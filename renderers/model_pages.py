"""Lays content out on the pages that cost a model least, of those that it does not shrink."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import RenderError
from ..vision.limits import check_limit
from ..vision.profiles.profile import ModelProfile
from ..vision.profiles.resizing import Size
from ..vision.profiles.shapes import Shapes, charges_by_tile, page_shapes
from ..vision.profiles.text_tokens import estimate_text_tokens
from .blocks import Table, Text, transcript
from .dense.layout import lay_out_densely, widest_figure
from .dense.letters import dense_shaper, least_size
from .fitting import fit_geometry
from .flow import rigid_widths
from .fonts.loading import EM
from .geometry import PageGeometry, PageLayout, PlacedLine, moved
from .layout import Drawable, lay_out, table_engine
from .style import Style

Groups = Sequence[Sequence[Drawable]]
_LARGEST_TILING = 2048, 2048
_SHORTEST_LINE = 16  # ems
_MOST_TRIES = 8
_FULL_ENOUGH = 0.9

_LARGEST_FOR_A_RATIO = 48  # px


class Layout(NamedTuple):
    geometry: PageGeometry
    sheets: list[list[PageLayout]]  # of each group of blocks

    @property
    def sizes(self) -> list[Size]:
        return [(sheet.width, sheet.height) for group in self.sheets for sheet in group]


class Framer:
    """`alone` is whether the request will hold no images but these pages."""

    def __init__(self, groups: Groups, style: Style, alone: bool) -> None:
        self.groups, self.style, self._alone = groups, style, alone
        # With no model named, a token is a square of `token_size`.
        self.profile = style.profile or ModelProfile(
            name="", rule="padded_cells", cell=style.token_size, max_cells=10**6
        )
        self._keeps_width = style.width[0] == style.width[1]

    def tokens(self, layout: Layout) -> int:
        return sum(self.profile.view(size, self._is_alone(layout)).tokens for size in layout.sizes)

    def overflows(self, layout: Layout) -> bool:
        """Return whether a figure, which cannot wrap, made a page so wide that the model would shrink it."""
        wide = (size for size in layout.sizes if size[0] > layout.geometry.max_width)
        return any((self.profile.scale(size, self._is_alone(layout)) or 1) < 1 for size in wide)

    def layout(self, geometry: PageGeometry, may_resize: bool = True) -> Layout:
        """Return the cheapest layout. `may_resize` lets tables and code take smaller type within the style's range."""
        if self._alone and self.profile.tiles_only_lone_images:
            lone = self._cheapest(geometry, may_resize, True)
            if self._is_alone(lone):
                return lone
        return self._cheapest(geometry, may_resize, False)

    def _is_alone(self, layout: Layout) -> bool:
        return self._alone and len(layout.sizes) == 1

    def _cheapest(self, geometry: PageGeometry, may_resize: bool, alone: bool) -> Layout:
        style, bounds = self.style, (geometry.max_width, geometry.max_height)
        if style.dense and charges_by_tile(self.profile) and not self._keeps_width:
            bounds = _LARGEST_TILING
        shapes = page_shapes(self.profile, bounds, alone)
        geometry = _on_page(
            dataclasses.replace(geometry, padding=round(style.padding[0] * style.scale), height=1), shapes.roomiest
        )
        if may_resize and not style.dense:
            geometry = fit_geometry(self.groups, geometry, style)
        groups = [with_narrow_tables(group, geometry, style) for group in self.groups]
        best = self._framed(groups, geometry, shapes)
        extents = [_extent(sheet, geometry) for group in best.sheets for sheet in group]
        least_width = self._least_width(geometry)
        wraps = least_width is not None
        least_width = least_width or max(width for width, _ in extents)
        least_width = max(least_width, geometry.width if self._keeps_width else 0)
        pages = [shapes.thriftiest(least_width)]
        area = sum(_filled_area(sheet, geometry) for group in best.sheets for sheet in group)
        if wraps and len(extents) <= len(groups) and area < _FULL_ENOUGH * sum(w * h for w, h in best.sizes):
            pages += itertools.islice(shapes.smaller(least_width, area), _MOST_TRIES)

        def cost(layout: Layout) -> tuple[bool, int, int, int]:
            shrunk = any((self.profile.scale(size, alone) or 1) < 1 for size in layout.sizes)
            # At one price, the smaller page is the better: the model enlarges it.
            area = sum(width * height for width, height in layout.sizes)
            return shrunk or (alone and len(layout.sizes) > 1), self.tokens(layout), len(layout.sizes), area

        others = (
            self._framed(groups, _on_page(geometry, page), shapes)
            for page in dict.fromkeys(pages)
            if page != shapes.roomiest
        )
        return min(itertools.chain([best], others), key=cost)

    def _least_width(self, geometry: PageGeometry) -> int | None:
        """Return the narrowest page that the content wraps to, or None if it needs all the width that it takes."""
        blocks, shortest = list(itertools.chain.from_iterable(self.groups)), _SHORTEST_LINE * geometry.size
        if self.style.dense:
            return max(shortest, min(widest_figure(blocks, geometry, self.style), geometry.width))
        rigid = any(not isinstance(block, Text) or any(rigid_widths(block, geometry, self.style)) for block in blocks)
        return None if rigid else shortest

    def _framed(self, groups: Groups, geometry: PageGeometry, shapes: Shapes) -> Layout:
        sheets = [(lay_out_densely if self.style.dense else lay_out)(group, geometry, self.style) for group in groups]
        for sheet in itertools.chain.from_iterable(sheets):
            # A right-to-left table stands against the far side of the widest page.
            if unused := min((item.x for item in sheet.items), default=geometry.margin) - geometry.margin:
                sheet.items = moved(sheet.items, -unused, 0)
            sheet.width, sheet.height = shapes.around(_extent(sheet, geometry))
        layout = Layout(geometry, sheets)
        check_limit("pixels in all", sum(width * height for width, height in layout.sizes))
        return layout


def _on_page(geometry: PageGeometry, page: Size) -> PageGeometry:
    return dataclasses.replace(geometry, width=page[0], max_width=page[0], max_height=page[1])


def _extent(sheet: PageLayout, geometry: PageGeometry) -> Size:
    """Return the least page that holds the sheet's content and its margins."""
    right = bottom = 1
    for item in sheet.items:
        if isinstance(item, PlacedLine):
            right, bottom = max(right, item.x + -(-item.line.width * item.size // EM)), max(bottom, item.bottom)
        else:
            right, bottom = max(right, item.x + item.pixels.shape[1]), max(bottom, item.y + item.pixels.shape[0])
    return right + geometry.margin, bottom + geometry.padding


def _filled_area(sheet: PageLayout, geometry: PageGeometry) -> int:
    lines = (item for item in sheet.items if isinstance(item, PlacedLine))
    return sum(geometry.pixels(item.line.width - min(item.line.xs)) * (item.bottom - item.top) for item in lines)


class BudgetError(RenderError):
    """The content costs more than its budget even in the smallest type."""

    def __init__(self, message: str, needed: int = 0) -> None:
        super().__init__(message)
        self.needed = needed


def budget_of(framer: Framer) -> int | None:
    if framer.style.compression:
        return int(estimate_text_tokens(_text(framer)) / framer.style.compression)
    return framer.style.token_budget or None


def sized_layout(framer: Framer, geometry: PageGeometry, budget: int | None) -> Layout:
    style = framer.style
    needed = least_size(_text(framer)) if style.dense else 0

    def at(size: int, may_resize: bool = False) -> Layout:
        return framer.layout(geometry.sized(size, style.line_height), may_resize)

    if style.compression:
        low = max(style.min_font_size, needed)
        high = max(low, _LARGEST_FOR_A_RATIO)
    else:
        best = at(max(geometry.size, needed), may_resize=True)
        while framer.overflows(best) and best.geometry.size > max(style.min_font_size, needed):
            best = at(best.geometry.size - 1)
        if budget is None or framer.tokens(best) <= budget:
            return best
        low, high = max(min(style.min_font_size, best.geometry.size), needed), best.geometry.size - 1
    assert budget is not None
    best = at(low)
    if (tokens := framer.tokens(best)) > budget:
        raise BudgetError(_refusal(framer, budget, tokens, low, low > needed), tokens)
    # The cost grows with the square of the size, so sizes that are far too large, and slow to lay out, are not tried.
    while low < high:
        size = min((low + high + 1) // 2, 2 * low)
        if framer.tokens(candidate := at(size)) <= budget and not framer.overflows(candidate):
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


def with_narrow_tables(blocks: Sequence[Drawable], geometry: PageGeometry, style: Style) -> list[Drawable]:
    if style.table_engine != "native":
        return list(blocks)
    return [
        part for block in blocks for part in (_split(block, geometry, style) if isinstance(block, Table) else [block])
    ]


def _split(table: Table, geometry: PageGeometry, style: Style) -> Iterator[Table]:
    """Yield parts that fit the page. Each starts with the first column, which usually names the rows."""
    cells, count = [list(row) for row in (table.columns, *table.rows)], len(table.columns)
    shaper = dense_shaper(geometry.font, geometry.forms, geometry.size) if style.dense else None

    def part(start: int, end: int) -> Table:
        header, *rows = ([row[0], *row[start:end]] for row in cells)
        return type(table)(header, rows)

    def is_too_wide(table: Table) -> bool:
        return table_engine(table, geometry, style, shaper).width > geometry.max_width - 2 * geometry.margin

    if count < 3 or not is_too_wide(table):
        yield table
        return
    start = 1
    while start < count:
        # No column is narrower than a letter.
        ends = range(start + 2, min(count, start + geometry.max_width // geometry.size) + 1)
        end = start + 1 + bisect.bisect_left(ends, True, key=lambda end, start=start: is_too_wide(part(start, end)))  # type: ignore[misc]
        yield part(start, end)
        start = end
