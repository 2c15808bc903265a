"""The sizes of page that a model takes in without shrinking them, and that waste the least of what it charges."""

import functools
import itertools
import math
from collections.abc import Iterator

from .profile import ModelProfile
from .resizing import Size

_CELL_RULES = ("nearest_cells", "padded_cells", "trimmed_cells")
_MOST_STRETCH = 1.34  # of one side against the other: what an ordinary photograph undergoes in a square
_MOST_STEPS = 64
_LONGEST_ROW = 200  # cells; Qwen's processor refuses a thinner image


class CellShapes:
    """For models that charge by small cells: any whole number of them will do."""

    def __init__(self, profile: ModelProfile, bounds: Size) -> None:
        self._profile = profile
        across, down = (max(1, min(side, profile.max_side) // profile.cell) for side in bounds)
        across = min(across, _LONGEST_ROW, max(math.isqrt(2 * profile.max_cells), profile.max_cells // down))
        self.roomiest = across * profile.cell, min(down, profile.max_cells // across) * profile.cell

    def thriftiest(self, least_width: int) -> Size:
        """The page that holds the most for each token, of those that are wide enough."""
        return self.roomiest

    def smaller(self, least_width: int, area: int) -> Iterator[Size]:
        """Pages that are worth a try for content of about this area, which leaves the roomiest partly empty."""
        cell, (widest, height) = self._profile.cell, self.roomiest
        width = min(widest, 4 * math.isqrt(area)) // cell * cell
        while width >= max(least_width, area // height, cell):
            yield width, height
            width = width * 7 // 8 // cell * cell

    def around(self, size: Size) -> Size:
        """The cheapest page that holds this much."""
        cell, fewest = self._profile.cell, self._profile.min_cells
        across, down = (-(-side // cell) for side in size)
        if across * down < fewest:
            # Enlarged by the model, the page would be rounded up on both sides, and cost more.
            grids = ((max(across, -(-fewest // rows)), rows) for rows in range(down, max(down, math.isqrt(fewest)) + 1))
            across, down = min(grids, key=math.prod)
        return across * cell, down * cell


class TileShapes:
    """For models that charge by large tiles or by the image. Their rules differ, so sizes are simply tried."""

    def __init__(self, profile: ModelProfile, bounds: Size, alone: bool) -> None:
        unit = profile.cell // 4 if profile.cell >= 128 else profile.cell
        steps = [unit * -(-bound // (unit * _MOST_STEPS)) for bound in bounds]
        sides = (
            sorted({*range(step, bound, step), *(bound * quarters // 4 for quarters in range(1, 5))})
            for step, bound in zip(steps, bounds, strict=True)
        )
        prices: dict[Size, int] = {}
        for width, height in itertools.product(*sides):
            tokens, seen = profile.view((width, height), alone)
            less, more = sorted((seen[0] / width, seen[1] / height)) if seen else (1, 1)
            if less >= 1 and more <= less * _MOST_STRETCH:
                prices[width, height] = tokens
        self._prices = prices or {bounds: profile.view(bounds, alone).tokens}
        self._cheapest_first = sorted(self._prices, key=lambda size: (self._prices[size], math.prod(size), size[1]))
        self.roomiest = max(self._prices, key=lambda size: (math.prod(size), size[0]))

    def thriftiest(self, least_width: int) -> Size:
        wide = (size for size in self._prices if size[0] >= least_width)
        return max(wide, key=lambda size: (math.prod(size) / self._prices[size], size[0]), default=self.roomiest)

    def smaller(self, least_width: int, area: int) -> Iterator[Size]:
        for size in self._cheapest_first:
            if size[0] >= least_width and math.prod(size) >= area:
                yield size
                area = math.prod(size) * 9 // 8

    def around(self, size: Size) -> Size:
        return next((each for each in self._cheapest_first if each[0] >= size[0] and each[1] >= size[1]), size)


Shapes = CellShapes | TileShapes


def charges_by_tile(profile: ModelProfile) -> bool:
    """Whether the model has a page size of its own, which we know."""
    return profile.rule not in _CELL_RULES and profile.view((profile.cell, profile.cell)).size is not None


@functools.lru_cache(32)
def page_shapes(profile: ModelProfile, bounds: Size, alone: bool) -> Shapes:
    """`bounds` is the largest page that may be used, and `alone` whether it will be a request's only image."""
    return CellShapes(profile, bounds) if profile.rule in _CELL_RULES else TileShapes(profile, bounds, alone)
