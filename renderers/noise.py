"""The paper's noises: four of low frequency, mixed into one field of light, and grain.

Each lighting noise is a sum of terms, and each term a profile across times a profile down, so one small matrix product
gives the field. Profiles and weights are small whole numbers: the product is exact, and so equal on every CPU.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from decimal import Context, Decimal, localcontext
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .painting import Pixels
from .seeding import draws
from .style import Style

CELL = 4  # the field is constant over squares of this many pixels; it changes by about one grey level between them

# The profiles lie end to end in one table, each `_SPAN` entries long. These are the places of their middles.
_SPAN = 8192
_FLAT, _RAMP, _PARABOLA, _BELL = (_SPAN // 2 + index * _SPAN for index in range(4))
_PAGE = 512  # the entries that a page's longer side covers, for a ramp or a parabola
_BELL_SIGMA = 256


# A weight; where the page's left and top edges fall in the table; how many entries the page covers across and down.
_Term = tuple[int, int, int, int, int]

# Drawing fresh normal numbers would cost several times the rest of the page. Grain is cut from one pool instead,
# which holds more pixels than a page of the preset styles, so that none repeats within a page.
_POOL_PIXELS = 1 << 20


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
    """Return the grey levels that each cell loses, from none up to `darkening`, or None with no lighting noise."""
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
    """Return values from 0 to 255. `Decimal.exp`, unlike the CPU's, is the same on every machine."""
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


class _Grain(NamedTuple):
    """clip(value + noise, 0, 255) in bytes: clamp the value between `low` and `high`, then add with wrap-around."""

    low: Pixels
    high: Pixels
    noise: Pixels


def add_lighting(page: Pixels, noises: Sequence[str], darkening: float, label: str) -> None:
    height, width = page.shape[:2]
    shade = shade_cells(width, height, noises, darkening, label)
    if shade is None:
        return
    # One multiplication repeats a 16-bit value four times, much faster than `repeat` does.
    light = ((np.uint16(256) - shade) * np.uint64(0x0001000100010001)).view(np.uint16)[:, :width]
    for channel in (page,) if page.ndim == 2 else (page[..., 0], page[..., 1], page[..., 2]):
        product = light.repeat(CELL, axis=0)[:height]
        product *= channel
        product >>= 8
        channel[...] = product


def with_grain(page: Pixels, style: Style, label: str) -> Pixels:
    """Return a grey or RGBX page with its grain, as RGBX if it has any. The page may be changed in place."""
    if "grain" not in style.noises or not style.grain_sigma:
        return page
    pool = _grain_pool(style.grain_sigma)
    if page.ndim == 2:
        words = page.astype(np.uint32)
        words *= np.uint32(0x01010101)
        page = words.view(np.uint8).reshape(*page.shape, 4)
    flat, size = page.reshape(-1), len(pool.noise)
    # A page larger than the pool takes it again from a new offset.
    for lap, start in enumerate(range(0, len(flat), size)):
        offset, part = draws("grain", label, lap)[0] % _POOL_PIXELS * 4, flat[start : start + size]
        for band, at in ((part[: size - offset], offset), (part[size - offset :], 0)):
            if len(band):
                cut = slice(at, at + len(band))
                np.minimum(band, pool.high[cut], out=band)
                np.maximum(band, pool.low[cut], out=band)
                band += pool.noise[cut]
    return page


@functools.lru_cache(2)
def _grain_pool(sigma: float) -> _Grain:
    # PCG64's raw stream is stable across NumPy versions; its normal numbers are not promised to be.
    uniform = np.random.PCG64(20250131).random_raw(_POOL_PIXELS).astype("<u8").view("<u2")
    values = _normal_quantiles(sigma)
    pool = _Grain(
        *(table.astype(np.uint8)[uniform] for table in (np.maximum(-values, 0), 255 - np.maximum(values, 0), values))
    )
    pool.low[3::4], pool.high[3::4], pool.noise[3::4] = 255, 255, 0
    return pool


def _normal_quantiles(sigma: float) -> np.ndarray[tuple[int], np.dtype[np.int16]]:
    """Return 65,536 equally likely whole values of a normal distribution, the same on every machine."""
    values = range(-255, 256)
    with localcontext(Context(prec=20)):
        totals = list(
            itertools.accumulate((-Decimal(value * value) / (2 * Decimal(sigma) ** 2)).exp() for value in values)
        )
        edges = [round(total / totals[-1] * 65536) for total in totals]
    return np.array(values, np.int16).repeat(np.diff(edges, prepend=0))
