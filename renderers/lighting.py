"""The paper's four low-frequency noises, mixed into one field of light.

Only +, -, *, / and sqrt are used, one NumPy call each. IEEE 754 fixes their results on every CPU, unlike `exp`'s.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .seeding import draws, fraction

CELL = 4  # the field is constant over squares of this many pixels; it changes by about one grey level between them
Field = NDArray[np.float32]


def _radial(x: Field, y: Field, seeds: Sequence[int]) -> Field:
    across, down = x - fraction(seeds[1]) * float(x[-1]), y - fraction(seeds[2]) * float(y[-1, 0])
    return np.sqrt(across * across + down * down)


def _horizontal(x: Field, y: Field, seeds: Sequence[int]) -> Field:
    return x * ((1 if seeds[1] & 1 else -1) / float(x[-1]))


def _vertical(x: Field, y: Field, seeds: Sequence[int]) -> Field:
    return y * ((1 if seeds[1] & 1 else -1) / float(y[-1, 0]))


def _multi_gaussian(x: Field, y: Field, seeds: Sequence[int]) -> Field:
    count, width, height = 2 + seeds[1] % 3, float(x[-1]), float(y[-1, 0])
    blobs = np.array([fraction(seed) for seed in seeds[2 : 2 + 3 * count]], np.float32).reshape(3, count, 1)
    distances = np.concatenate((x - blobs[0] * width, y[:, 0] - blobs[1] * height), axis=1) / (blobs[2] * 0.12 + 0.1)
    # (1 - t / 32) ** 32 stands in for exp(-t), with t = distance ** 2 / 2.
    bells = np.maximum(1 - distances * distances / 64, 0.125)
    for _ in range(5):
        bells *= bells
    bells[bells < 1e-6] = 0  # products of tiny values would be subnormal, which is slow
    field: Field = bells[0, : len(x)] * bells[0, len(x) :, None]
    for bell in bells[1:]:
        field += bell[: len(x)] * bell[len(x) :, None]
    return field


_SHADES: dict[str, Callable[[Field, Field, Sequence[int]], Field]] = {
    "radial": _radial,
    "horizontal": _horizontal,
    "vertical": _vertical,
    "multi_gaussian": _multi_gaussian,
}


def light_cells(
    width: int, height: int, noises: Sequence[str], darkening: float, label: str
) -> NDArray[np.uint8] | None:
    """The brightness of each cell of a page, from 255 down to `darkening` less; None with no lighting noise."""
    chosen = [noise for noise in noises if noise in _SHADES]
    if not chosen:
        return None
    columns, rows = -(-width // CELL), -(-height // CELL)
    x = np.arange(1, columns + 1, dtype=np.float32) / max(columns, rows)
    y = np.arange(1, rows + 1, dtype=np.float32)[:, None] / max(columns, rows)
    shade = np.zeros((rows, columns), np.float32)
    for noise in chosen:
        seeds = draws(noise, label)
        shade += _SHADES[noise](x, y, seeds) * (0.1 + fraction(seeds[0]))
    low, high = float(shade.min()), float(shade.max())
    shade -= low
    shade *= (int(255 * darkening) + 0.5) / max(high - low, 1e-6)
    return ~shade.astype(np.uint8)
