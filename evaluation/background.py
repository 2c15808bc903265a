"""What an empty part of a page looks like, estimated from the page's pixels alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TILE = 8  # small enough to fit between lines of text
_SAMPLED_TILES = 300
_GRAIN_REACH = 1.6  # from the grain's usual peak in a tile to a peak that a whole cell rarely shows
_SLOPE = 6.0  # grey levels that lighting may add within a cell
_SMOOTH_NOISE = 8.0  # above this, noise that is not independent from pixel to pixel is texture
_INK_CONTRAST = 50.0
_LIGHTING = 1.5  # how much brighter or darker than its usual colour the paper may be lit
_TINT = 12.0


@dataclass(frozen=True)
class Background:
    colour: NDArray[np.float32]  # per channel
    grain: float = 0.0  # how far noise may take one pixel from the mean around it
    slope: float = 0.0

    @property
    def even(self) -> bool:
        """Exactly one colour, so that any other value is content."""
        return not self.grain and not self.slope

    def matches(self, colours: NDArray[Any]) -> NDArray[np.bool_]:
        """Whether each colour (the last axis) is this one under more or less light."""
        channels = np.ones(len(self.colour), np.float32)
        light = np.clip(colours @ channels / max(float(self.colour.sum()), 1.0), 1 / _LIGHTING, _LIGHTING)
        return np.asarray((np.abs(colours - light[..., None] * self.colour) <= _TINT).all(axis=-1))


def estimate_background(pixels: NDArray[np.uint8]) -> Background | None:
    """Judge by the quietest tiles of a sample. None if there is no background to prune, as in a photograph."""
    if min(pixels.shape[:2]) < _TILE:
        return None
    tiles = _sample_tiles(pixels)
    means = tiles.mean(axis=0)
    tiles -= means
    peaks = np.abs(tiles).max(axis=0).max(axis=1)

    # Start from the very quietest, which are blank even on a full page, and take in their like. Grain is weaker
    # where it is clipped at white, so the estimate leans to the upper end.
    ranked = np.sort(peaks)
    noise = float(ranked[len(ranked) // 25])
    for reach in (1.7, 1.35, 1.35):
        ceiling = reach * noise + 2
        noise = float(ranked[int(0.75 * (np.searchsorted(ranked, ceiling, side="right") - 1))])
    if noise == 0:
        return Background(_commonest(means[peaks == 0]))

    quiet = peaks <= ceiling
    colours = means[quiet]
    colour = colours[np.argsort(colours.sum(axis=1))[len(colours) // 2]]
    if noise > _SMOOTH_NOISE and _is_grain(tiles[:, quiet]):
        background = Background(colour, _GRAIN_REACH * noise, _SLOPE)
        return background if background.matches(colours).mean() >= 0.9 else None
    # A page is either blank or sharply inked. A photograph has every degree of contrast between the two.
    busy = ranked[ranked > ceiling + _SLOPE]
    if noise > _SMOOTH_NOISE or (len(busy) and busy[len(busy) // 2] < _INK_CONTRAST):
        return None
    return Background(colour, 2 * _GRAIN_REACH * noise, _SLOPE)


def _sample_tiles(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(pixel of the tile, tile, channel), spread by the golden ratio so as not to fall in step with lines of text."""
    height, width, channels = pixels.shape
    steps = np.arange(_SAMPLED_TILES)
    tops = steps * (height - _TILE) // (_SAMPLED_TILES - 1)
    lefts = (steps * 0.6180339887 % 1 * (width - _TILE + 1)).astype(np.intp)
    windows = np.lib.stride_tricks.sliding_window_view(pixels.reshape(height, -1), (_TILE, _TILE * channels))
    tiles = windows[tops, lefts * channels].reshape(_SAMPLED_TILES, _TILE * _TILE, channels)
    return tiles.transpose(1, 0, 2).astype(np.float32, order="C")


def _is_grain(deviations: NDArray[np.float32]) -> bool:
    """Grain hardly resembles itself one pixel further down or across. Grass, cloth and gravel do."""
    square = deviations.reshape(_TILE, _TILE, -1)
    down = np.einsum("ijk,ijk->", square[1:], square[:-1])
    across = np.einsum("ijk,ijk->", square[:, 1:], square[:, :-1])
    return bool(max(abs(down), abs(across)) < 0.3 * np.einsum("ijk,ijk->", square, square))


def _commonest(colours: NDArray[np.float32]) -> NDArray[np.float32]:
    _, first, counts = np.unique(colours @ 256.0 ** np.arange(colours.shape[1]), return_index=True, return_counts=True)
    return np.asarray(colours[first[counts.argmax()]])
