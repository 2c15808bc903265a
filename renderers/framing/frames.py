"""Lays content out on the pages that cost a model least, of those that it does not shrink."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...vision.limits import check_limit
from ...vision.profiles.profile import ModelProfile
from ...vision.profiles.resizing import Size
from ...vision.profiles.shapes import Shapes, charges_by_tile, page_shapes
from ..blocks import Text
from ..dense.layout import lay_out_densely
from ..fitting import fit_look
from ..flow import holds_code
from ..geometry import Look, PlacedLine, Sheet, moved
from ..layout import Drawable, lay_out
from ..style import Style
from .wide_tables import with_narrow_tables

Groups = Sequence[Sequence[Drawable]]
_LARGEST_TILING = 2048, 2048
_SHORTEST_LINE = 16  # ems
_MOST_TRIES = 8
_FULL_ENOUGH = 0.9


class Layout(NamedTuple):
    look: Look
    sheets: list[list[Sheet]]  # of each group of blocks
    notes: Counter[str]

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
        # Code and tables keep the width that they need; prose, and anything dense, wraps at any width.
        self._wraps = style.dense or all(
            isinstance(block, Text) and not holds_code(block) and "\t" not in block.text
            for group in groups
            for block in group
        )

    def tokens(self, layout: Layout) -> int:
        return sum(self.profile.view(size, self._is_alone(layout)).tokens for size in layout.sizes)

    def layout(self, look: Look, may_resize: bool = True) -> Layout:
        """`may_resize` lets tables and code take smaller type within the style's range, as on any other page."""
        if self._alone and self.profile.tiles_only_lone_images:
            lone = self._cheapest(look, may_resize, True)
            if self._is_alone(lone):
                return lone
        return self._cheapest(look, may_resize, False)

    def _is_alone(self, layout: Layout) -> bool:
        return self._alone and len(layout.sizes) == 1

    def _cheapest(self, look: Look, may_resize: bool, alone: bool) -> Layout:
        style, bounds = self.style, (look.max_width, look.max_height)
        if style.dense and charges_by_tile(self.profile) and not self._keeps_width:
            bounds = _LARGEST_TILING
        shapes = page_shapes(self.profile, bounds, alone)
        look = _on_page(
            dataclasses.replace(look, padding=round(style.padding[0] * style.scale), height=1), shapes.roomiest
        )
        if may_resize and not style.dense:
            look = fit_look(self.groups, look, style)
        groups = [with_narrow_tables(group, look, style) for group in self.groups]
        best = self._framed(groups, look, shapes)
        extents = [_extent(sheet, look) for group in best.sheets for sheet in group]
        least_width = _SHORTEST_LINE * look.size if self._wraps else max(width for width, _ in extents)
        least_width = max(least_width, look.width if self._keeps_width else 0)
        pages = [shapes.thriftiest(least_width)]
        area = sum(_filled_area(sheet, look) for group in best.sheets for sheet in group)
        if self._wraps and len(extents) <= len(groups) and area < _FULL_ENOUGH * sum(w * h for w, h in best.sizes):
            pages += itertools.islice(shapes.smaller(least_width, area), _MOST_TRIES)

        def cost(layout: Layout) -> tuple[bool, int, int, int]:
            shrunk = any((self.profile.scale(size, alone) or 1) < 1 for size in layout.sizes)
            # At one price, the smaller page is the better: the model enlarges it.
            area = sum(width * height for width, height in layout.sizes)
            return shrunk or (alone and len(layout.sizes) > 1), self.tokens(layout), len(layout.sizes), area

        others = (
            self._framed(groups, _on_page(look, page), shapes)
            for page in dict.fromkeys(pages)
            if page != shapes.roomiest
        )
        return min(itertools.chain([best], others), key=cost)

    def _framed(self, groups: Groups, look: Look, shapes: Shapes) -> Layout:
        notes: Counter[str] = Counter()
        sheets = [
            (lay_out_densely if self.style.dense else lay_out)(group, look, self.style, notes) for group in groups
        ]
        for sheet in itertools.chain.from_iterable(sheets):
            # A right-to-left table stands against the far side of the widest page.
            if unused := min((item.x for item in sheet.items), default=look.margin) - look.margin:
                sheet.items = moved(sheet.items, -unused, 0)
            sheet.width, sheet.height = shapes.around(_extent(sheet, look))
        layout = Layout(look, sheets, notes)
        check_limit("pixels in all", sum(width * height for width, height in layout.sizes))
        return layout


def _on_page(look: Look, page: Size) -> Look:
    return dataclasses.replace(look, width=page[0], max_width=page[0], max_height=page[1])


def _extent(sheet: Sheet, look: Look) -> Size:
    """The least page that holds the sheet's content and its margins."""
    right = bottom = 1
    for item in sheet.items:
        if isinstance(item, PlacedLine):
            right, bottom = max(right, item.x + look.pixels(item.line.width)), max(bottom, item.bottom)
        else:
            right, bottom = max(right, item.x + item.pixels.shape[1]), max(bottom, item.y + item.pixels.shape[0])
    return right + look.margin, bottom + look.padding


def _filled_area(sheet: Sheet, look: Look) -> int:
    lines = (item for item in sheet.items if isinstance(item, PlacedLine))
    return sum(look.pixels(item.line.width - min(item.line.xs)) * (item.bottom - item.top) for item in lines)
