"""What an empty part of a page looks like, estimated from the page's pixels alone."""

from bisect import bisect
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TILE = 8  # small enough to fit between lines of text
_SAMPLED_TILES = 200

# All in grey levels. A tile's span is its greatest value less its least.
_GRAIN_SPREAD = 0.68  # from grain's usual span in a tile to what its 2 x 2 means rarely span in a whole cell
_SLOPE = 10.0  # what lighting and rounding may add within a cell
_FAINT_SPAN = 16.0  # well above this, noise that is not independent from pixel to pixel is texture
_INK_SPAN = 80.0
_LIGHTING = 1.5  # the factor by which the paper may be lit more or less than usual
_TINT = 12.0


@dataclass(frozen=True)
class Background:
    colour: NDArray[np.float32]  # per channel
    spread: float = 0.0  # how far apart the means of 2 x 2 pixels may lie in a blank cell; 0 for one exact colour

    def matches(self, colours: NDArray[Any]) -> NDArray[np.bool_]:
        """Whether each colour (the first axis) is this one under more or less light."""
        light = colours.sum(axis=0, dtype=np.float32) / max(float(self.colour.sum()), 1.0)
        lit = np.multiply.outer(self.colour, light.clip(1 / _LIGHTING, _LIGHTING))
        return np.asarray(np.abs(colours - lit).max(axis=0) <= _TINT + self.spread / 8)


def estimate_background(pixels: NDArray[np.uint8]) -> Background | None:
    """Judge by the quietest tiles of a sample. None if there is no background to prune, as in a photograph."""
    if min(pixels.shape[:2]) < _TILE:
        return None
    tiles = _sample_tiles(pixels)
    low, high = tiles.min(axis=0), tiles.max(axis=0)
    spans = (high - low).max(axis=0)

    # Start from the very quietest, which are blank even on a full page, and take in their like. Grain is weaker
    # where it is clipped at white, so the estimate leans to the upper end.
    ranked = sorted(spans.tolist())
    noise = ranked[len(ranked) // 25]
    for reach in (1.7, 1.35, 1.35):
        ceiling = reach * noise + 3
        noise = ranked[int(0.75 * (bisect(ranked, ceiling) - 1))]
    if noise == 0:
        return Background(_commonest(low.T[spans == 0].astype(np.float32)))

    quiet = tiles.compress(spans <= ceiling, axis=2).astype(np.float32)
    means = quiet.mean(axis=0)
    by_brightness = means.T[means.sum(axis=0).argsort()]
    colour, outliers = by_brightness[len(by_brightness) // 2], len(by_brightness) // 20
    # Lighting dims paper only so far. A smooth picture, such as an X-ray, runs from dark to light.
    if by_brightness[-1 - outliers].mean() > _LIGHTING * by_brightness[outliers].mean() + _SLOPE:
        return None
    # A page is either blank or sharply inked, and its paper shows between the strokes. A photograph has every
    # degree of contrast, and ink that hardly stands out from the grain is not safe to prune around.
    busy = ranked[bisect(ranked, ceiling + _SLOPE) :]
    if len(busy) > len(ranked) // 20 and busy[len(busy) // 2] < noise + _INK_SPAN:
        return None
    if noise > _FAINT_SPAN and _is_grain(quiet - means):
        background = Background(colour, _GRAIN_SPREAD * noise + _SLOPE)
        on_paper = background.matches(means)
    elif noise <= 2 * _FAINT_SPAN:
        # JPEG smooths faint grain, which then hardly averages out.
        background = Background(colour, 1.2 * noise + _SLOPE)
        on_paper = background.matches(high) | background.matches(low)
    else:
        return None
    return background if on_paper.mean() >= 0.9 else None


def _sample_tiles(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """(pixel of the tile, channel, tile), spread by the golden ratio so as not to fall in step with the layout."""
    height, width, channels = pixels.shape
    steps = np.arange(_SAMPLED_TILES)
    tops = steps * (height - _TILE) // (_SAMPLED_TILES - 1)
    lefts = (steps * 0.6180339887 % 1 * (width - _TILE + 1)).astype(np.intp)
    within = np.arange(_TILE)[:, None] * width * channels + np.arange(_TILE * channels)
    return np.asarray(pixels.take(within.reshape(-1, channels, 1) + (tops * width + lefts) * channels))


def _is_grain(deviations: NDArray[np.float32]) -> bool:
    """Grain hardly resembles itself one pixel further down or across. Grass, cloth and gravel do."""
    square = deviations.reshape(_TILE, _TILE, -1)
    down = np.einsum("ijk,ijk->", square[1:], square[:-1])
    across = np.einsum("ijk,ijk->", square[:, 1:], square[:, :-1])
    return bool(max(abs(down), abs(across)) < 0.3 * np.einsum("ijk,ijk->", square, square))


def _commonest(colours: NDArray[np.float32]) -> NDArray[np.float32]:
    _, first, counts = np.unique(colours @ 256.0 ** np.arange(colours.shape[1]), return_index=True, return_counts=True)
    return np.asarray(colours[first[counts.argmax()]])
