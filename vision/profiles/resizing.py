"""The rules by which models resize an image. Each takes a width and a height, and a profile's numbers."""

import bisect
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

Size = tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class Numbers:
    """What the rules read. A cell is the square that a model pays for: a patch for some, a large tile for others."""

    cell: int = 28
    cell_tokens: float = 1
    extra_tokens: int = 0  # for each image
    min_cells: int = 1
    max_cells: int = 16_384
    max_side: int = 16_384

    def price(self, cells: int) -> int:
        # Rounded first, or 2,350 x 1.2 could come to a hair over 2,820.
        return math.ceil(round(cells * self.cell_tokens, 6)) + self.extra_tokens


class Resized(NamedTuple):
    """An image as a model takes it in."""

    tokens: int
    size: Size | None  # after resizing and before padding; None where the vendor does not say


def _nearest_cells(width: int, height: int, model: Numbers) -> Resized:
    """Qwen and GLM round each side to whole cells, and rescale an image that has too few or too many."""
    cell = model.cell
    across, down = round(width / cell), round(height / cell)
    if across * down > model.max_cells:
        excess = math.sqrt(width * height / (model.max_cells * cell**2))
        across, down = (max(1, math.floor(side / excess / cell)) for side in (width, height))
    elif across * down < model.min_cells:
        lack = math.sqrt(model.min_cells * cell**2 / (width * height))
        across, down = (math.ceil(side * lack / cell) for side in (width, height))
    return Resized(model.price(across * down), (across * cell, down * cell))


def _padded_cells(width: int, height: int, model: Numbers) -> Resized:
    """Claude pads to whole cells, after shrinking an image no more than its limits demand."""
    sides = range(1, min(max(width, height), model.max_side) + 1)
    fitting = bisect.bisect(sides, model.max_cells, key=lambda side: _cells(_within(width, height, side), model))
    size = _within(width, height, fitting)
    return Resized(model.price(_cells(size, model)), size)


def _trimmed_cells(width: int, height: int, model: Numbers) -> Resized:
    """OpenAI's newer models pad too, but shrink an image with too many cells until one side is whole cells."""
    size = _within(width, height, model.max_side)
    if _cells(size, model) > model.max_cells:
        across, down = (side * math.sqrt(model.max_cells / math.prod(size)) for side in size)
        trim = min(max(1, int(across)) / across, max(1, int(down)) / down)
        size = round(across * trim * model.cell), round(down * trim * model.cell)
    return Resized(model.price(min(_cells(size, model), model.max_cells)), size)


def _short_side_tiles(width: int, height: int, model: Numbers) -> Resized:
    """GPT-4o fits the image in a square, and then brings its short side down to a tile and a half."""
    size = _within(width, height, model.max_side)
    if min(size) > (short := model.cell * 3 // 2):
        size = size[0] * short // min(size), size[1] * short // min(size)
    return Resized(model.price(_cells(size, model)), size)


def _long_side_tiles(width: int, height: int, model: Numbers) -> Resized:
    """SmolVLM and Idefics3 scale the long side to `max_side`, up or down, and stretch the image over whole tiles."""
    short = int(model.max_side / (width / height) if width >= height else model.max_side * (width / height))
    many, few = -(-model.max_side // model.cell), -(-max(1, short + short % 2) // model.cell)
    return _stretched(*((many, few) if width >= height else (few, many)), model)


def _nearest_grid(width: int, height: int, model: Numbers) -> Resized:
    """InternVL stretches the image over the grid of tiles that is nearest to it in shape."""
    return _stretched(*_grid_like(width, height, model), model)


def _square(width: int, height: int, model: Numbers) -> Resized:
    """Gemma 3 stretches every image to one square."""
    return _stretched(1, 1, model)


def _fixed_area(width: int, height: int, model: Numbers) -> Resized:
    """Gemma 4 keeps the shape, and scales up or down to the most whole cells that it allows."""
    factor = math.sqrt(model.max_cells * model.cell**2 / (width * height))
    across, down = (min(max(1, int(side * factor / model.cell)), model.max_cells) for side in (width, height))
    return Resized(model.price(across * down), (across * model.cell, down * model.cell))


def _most_tiles(width: int, height: int, model: Numbers) -> Resized:
    """Phi-3.5 gives the long side as many tiles as it can and pads the short one. Each row of features has an end."""
    shape = max(width, height) / min(width, height)
    many = max(count for count in range(1, model.max_cells + 1) if count * math.ceil(count / shape) <= model.max_cells)
    long, short = many * model.cell, max(1, int(many * model.cell / shape))
    size = (long, short) if width >= height else (short, long)
    row_ends = math.isqrt(int(model.cell_tokens)) * (-(-size[1] // model.cell) + 1)
    return Resized(model.price(_cells(size, model) + 1) + row_ends, size)


def _any_resolution(width: int, height: int, model: Numbers) -> Resized:
    """LLaVA-OneVision pads to the smallest grid that keeps the most pixels, and pools what passes `max_cells` tiles."""

    def zoom(grid: Size) -> float:
        return min(grid[0] * model.cell / width, grid[1] * model.cell / height)

    def kept(grid: Size) -> int:
        return min(int(width * zoom(grid)) * int(height * zoom(grid)), width * height)

    counts, features = range(1, model.max_side // model.cell + 1), math.isqrt(int(model.cell_tokens))
    grid = max(((across, down) for down in counts for across in counts), key=lambda g: (kept(g), -g[0] * g[1]))
    columns, rows = grid[0] * features, grid[1] * features
    if width / height > columns / rows:
        rows -= (rows - int(round(height * (columns / width), 7))) // 2 * 2
    else:
        columns -= (columns - int(round(width * (rows / height), 7))) // 2 * 2
    if (pooling := math.sqrt(columns * rows / (model.max_cells * features**2))) > 1.1:
        columns, rows = int(columns // pooling), int(rows // pooling)
    return Resized(model.price(1) + (columns + 1) * rows, (round(width * zoom(grid)), round(height * zoom(grid))))


def _overview_and_tiles(width: int, height: int, model: Numbers) -> Resized:
    """DeepSeek-OCR always pays for an overview of `max_side`, and adds tiles once a side is longer than one."""
    if max(width, height) <= model.cell:
        zoom = model.max_side / max(width, height)
        return Resized(model.price(0), (round(width * zoom), round(height * zoom)))
    across, down = _grid_like(width, height, model)
    row_ends = math.isqrt(int(model.cell_tokens)) * down
    return Resized(model.price(across * down) + row_ends, (across * model.cell, down * model.cell))


def _proportional_tiles(width: int, height: int, model: Numbers) -> Resized:
    """Gemini 2 cuts all but small images into tiles of about two thirds of the short side."""
    tile = max(width, height) if max(width, height) <= model.cell else max(1, min(width, height) * 2 // 3)
    return Resized(model.price(-(-width // tile) * -(-height // tile)), None)


def _flat(width: int, height: int, model: Numbers) -> Resized:
    """Gemini 3 has one price for any image."""
    return Resized(model.price(1), None)


def _within(width: int, height: int, side: int) -> Size:
    longer = max(width, height, side)
    return max(1, round(width * side / longer)), max(1, round(height * side / longer))


def _cells(size: Size, model: Numbers) -> int:
    return -(-size[0] // model.cell) * -(-size[1] // model.cell)


def _stretched(across: int, down: int, model: Numbers) -> Resized:
    overview = across * down > 1
    return Resized(model.price(across * down + overview), (across * model.cell, down * model.cell))


def _grid_like(width: int, height: int, model: Numbers) -> Size:
    """Of two grids that are equally near in shape, the larger is taken if the image covers over half of it."""
    grids = _grids(model.min_cells, model.max_cells)
    gaps = [abs(width / height - across / down) for across, down in grids]
    least = min(gaps)
    nearest = [grid for grid, gap in zip(grids, gaps, strict=True) if gap == least]
    return [nearest[0], *(grid for grid in nearest if 2 * width * height > math.prod(grid) * model.cell**2)][-1]


@functools.cache
def _grids(fewest: int, most: int) -> list[Size]:
    grids = [(across, down) for across in range(1, most + 1) for down in range(1, most // across + 1)]
    return sorted((grid for grid in grids if math.prod(grid) >= fewest), key=math.prod)


RULES: dict[str, Callable[[int, int, Numbers], Resized]] = {
    "nearest_cells": _nearest_cells,
    "padded_cells": _padded_cells,
    "trimmed_cells": _trimmed_cells,
    "short_side_tiles": _short_side_tiles,
    "long_side_tiles": _long_side_tiles,
    "nearest_grid": _nearest_grid,
    "square": _square,
    "fixed_area": _fixed_area,
    "most_tiles": _most_tiles,
    "any_resolution": _any_resolution,
    "overview_and_tiles": _overview_and_tiles,
    "proportional_tiles": _proportional_tiles,
    "flat": _flat,
}
