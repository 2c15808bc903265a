"""The heat maps, side by side: a column for each reading and a row for each page."""

import io
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from ...vision.masks import Mask
from .analysis import AttentionMap, DrawnRow
from .measures import Weights

_HEAT = colormaps["YlOrRd"]
_PRUNED = (0.78, 0.85, 0.93)
_COLUMN_INCHES = 5.4


def draw(drawn: DrawnRow, readings: Sequence[AttentionMap], title: str, file_format: str) -> bytes:
    pages = list(map(_lettering, drawn.images, drawn.rendering.ink()))
    heights = [_COLUMN_INCHES * page.shape[0] / page.shape[1] for page in pages]
    figure = Figure(figsize=(_COLUMN_INCHES * len(readings) + 0.3, sum(heights) + 1.5), layout="constrained")
    panels = figure.subplots(len(pages), len(readings), squeeze=False, height_ratios=heights)
    for column, reading in zip(panels.T, readings, strict=True):
        for panel, picture in zip(column, _pictures(drawn, reading, pages), strict=True):
            panel.imshow(picture)
            panel.set(xticks=[], yticks=[])
        reply = textwrap.shorten(reading.reply, 56, placeholder=" …")
        column[0].set_title(f"{reading.name}, {reading.prompt_tokens} tokens\n“{reply}”", size=10, parse_math=False)
        column[-1].set_xlabel(_caption(reading), size=9)
    figure.suptitle(title, size=11, parse_math=False)
    scale = figure.colorbar(ScalarMappable(cmap=_HEAT), ax=panels, location="bottom", shrink=0.25, aspect=40, pad=0.02)
    scale.set_ticks([0, 1], labels=["no attention", "the column's most"], size=9)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, dpi=100)
    return buffer.getvalue()


def _lettering(image: bytes, ink: Mask) -> Weights:
    """Return the page as black on white, without its lighting and grain, which would pass for attention."""
    grey = np.asarray(Image.open(io.BytesIO(image)).convert("L"), float)
    contrast = np.abs(grey - np.median(grey)) * ink
    return np.asarray(1 - contrast / max(contrast.max(), 1))


def _pictures(drawn: DrawnRow, reading: AttentionMap, pages: Sequence[Weights]) -> list[Weights]:
    heat = [np.zeros(page.shape) for page in pages]
    seen = [np.full(page.shape, reading.grids is None) for page in pages]
    if reading.grids is None:
        # Tokens have no layout of their own, so the words are shown where the page has them.
        for word, weight in zip(drawn.rendering.words, reading.on_words, strict=True):
            left, top, right, bottom = (max(round(edge), 0) for edge in word.box)
            heat[word.page][top:bottom, left:right] = weight
    # Backwards, so that where a page has two grids the finer, which comes first, shows what was pruned.
    for grid in reversed(reading.grids or []):
        shape = pages[grid.page].shape
        heat[grid.page] += _stretched(grid.weights, shape) * grid.weights.size / pages[grid.page].size
        seen[grid.page] = _stretched(grid.kept, shape)

    # One token often takes a large share, and would leave the rest pale on a linear scale.
    values = np.concatenate([page[page > 0] for page in heat])
    top_value = np.quantile(values, 0.99) if len(values) else 1.0
    pictures = []
    for page, warmth, visible in zip(pages, heat, seen, strict=True):
        level = np.sqrt(warmth / top_value).clip(max=1)
        tint = np.where(warmth[..., None] > 0, 0.25 + 0.75 * _HEAT(level)[..., :3], 1.0)
        pictures.append(np.where(visible[..., None], page[..., None] * tint, _PRUNED))
    return pictures


def _stretched(cells: NDArray[np.generic], shape: tuple[int, ...]) -> NDArray[np.float64]:
    rows, columns = (np.arange(length) * count // length for length, count in zip(shape, cells.shape, strict=True))
    return np.asarray(cells[np.ix_(rows, columns)], float)


def _caption(reading: AttentionMap) -> str:
    if reading.grids is None:
        return "attention on each word's tokens, laid out as on the page"
    correlation = "undefined" if reading.correlation is None else f"{reading.correlation:.2f}"
    pruned = "" if all(grid.kept.all() for grid in reading.grids) else "; blue is pruned"
    return f"rank correlation with text {correlation}; {reading.blank_attention:.0%} on blank patches{pruned}"
