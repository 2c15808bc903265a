"""The paper's four low-frequency noises, mixed into one field of light.

Each noise is a sum of terms, and each term a profile across times a profile down, so one small matrix product gives
the field. Profiles and weights are small whole numbers: the product is exact, and so equal on every CPU.
"""

import functools
from collections.abc import Callable, Sequence
from decimal import Context, Decimal

import numpy as np
from numpy.typing import NDArray

from .seeding import draws

CELL = 4  # the field is constant over squares of this many pixels; it changes by about one grey level between them

# The profiles lie end to end in one table, each `_SPAN` entries long. These are the places of their middles.
_SPAN = 8192
_FLAT, _RAMP, _PARABOLA, _BELL = (_SPAN // 2 + index * _SPAN for index in range(4))
_PAGE = 512  # the entries that a page's longer side covers, for a ramp or a parabola
_BELL_SIGMA = 256


# A weight; where the page's left and top edges fall in the table; how many entries the page covers across and down.
_Term = tuple[int, int, int, int, int]


def _radial(seed: int, across: int, down: int) -> list[_Term]:
    weight, x, y = 2 + seed % 7, (seed >> 8 & 255) * across >> 8, (seed >> 16 & 255) * down >> 8
    return [(weight, _PARABOLA - x, _FLAT, across, 0), (weight, _FLAT, _PARABOLA - y, 0, down)]


def _horizontal(seed: int, across: int, down: int) -> list[_Term]:
    return [((1 + seed % 7) * (1 if seed >> 8 & 1 else -1), _RAMP, _FLAT, _PAGE, 0)]


def _vertical(seed: int, across: int, down: int) -> list[_Term]:
    return [((1 + seed % 7) * (1 if seed >> 8 & 1 else -1), _FLAT, _RAMP, 0, _PAGE)]


def _multi_gaussian(seed: int, across: int, down: int) -> list[_Term]:
    terms = []
    for blob in draws(seed)[: 2 + seed % 3]:
        narrowing = 2 + blob % 4  # sigma is from a quarter to a tenth of the page's longer side
        wide, tall = across * narrowing, down * narrowing
        x, y = (blob >> 8 & 255) * wide >> 8, (blob >> 16 & 255) * tall >> 8
        terms.append((1 + (blob >> 24) % 5, _BELL - x, _BELL - y, wide, tall))
    return terms


_NOISES: dict[str, Callable[[int, int, int], list[_Term]]] = {
    "radial": _radial,
    "horizontal": _horizontal,
    "vertical": _vertical,
    "multi_gaussian": _multi_gaussian,
}


def shade_cells(
    width: int, height: int, noises: Sequence[str], darkening: float, label: str
) -> NDArray[np.uint8] | None:
    """How many grey levels each cell of a page loses, from none up to `darkening`; None with no lighting noise."""
    if _NOISES.keys().isdisjoint(noises):
        return None
    columns, rows = -(-width // CELL), -(-height // CELL)
    longer = max(columns, rows)
    across, down = _PAGE * columns // longer, _PAGE * rows // longer
    terms = [
        term
        for (name, noise), seed in zip(_NOISES.items(), draws("lighting", label), strict=False)
        if name in noises
        for term in noise(seed, across, down)
    ]
    table = np.array(terms, np.int32).T[..., None]
    steps = np.arange(longer, dtype=np.int32)
    horizontal = _profiles().take(steps[:columns] * table[3] // columns + table[1])
    vertical = _profiles().take(steps[:rows] * table[4] // rows + table[2])
    vertical *= table[0].astype(np.float32)
    shade = np.dot(vertical.T, horizontal)
    low, high = float(shade.min()), float(shade.max())
    shade -= low
    shade *= (int(255 * darkening) + 0.5) / max(high - low, 1)
    cells: NDArray[np.uint8] = shade.astype(np.uint8)
    return cells


@functools.cache
def _profiles() -> NDArray[np.float32]:
    """Values from 0 to 255. `Decimal.exp`, unlike the CPU's, is the same on every machine."""
    at, exact = np.arange(_SPAN) - _SPAN // 2, Context(prec=12)
    reach = 4 * _BELL_SIGMA
    half = [
        round(exact.multiply(255, exact.exp(exact.divide(Decimal(-x * x), 2 * _BELL_SIGMA**2)))) for x in range(reach)
    ]
    shapes = (
        at * 0 + 255,
        at * 255 // _PAGE,
        at * at * 255 // _PAGE**2,
        np.array(half)[np.minimum(abs(at), reach - 1)],
    )
    return np.concatenate(shapes).clip(0, 255).astype(np.float32)
