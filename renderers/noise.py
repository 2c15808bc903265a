"""Lays lighting and grain over a page."""

import functools
import itertools
from decimal import Context, Decimal, localcontext
from typing import NamedTuple

import numpy as np

from .lighting import CELL, shade_cells
from .painting import Pixels
from .seeding import draws
from .style import Style

# Drawing fresh normal numbers would cost several times the rest of the page. Grain is cut from one pool instead,
# which holds more pixels than a page of the preset styles, so that none repeats within a page.
_POOL_PIXELS = 1 << 20


class _Grain(NamedTuple):
    """clip(value + noise, 0, 255) in bytes: clamp the value between `low` and `high`, then add with wrap-around."""

    low: Pixels
    high: Pixels
    noise: Pixels


def add_lighting(page: Pixels, style: Style, label: str) -> None:
    height, width = page.shape[:2]
    shade = shade_cells(width, height, style.noises, style.darkening, label)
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
    """`page` is grey or RGBX, and may be changed in place. With grain the result is RGBX."""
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
    """65,536 equally likely whole values of a normal distribution. `Decimal.exp` is the same on every machine."""
    values = range(-255, 256)
    with localcontext(Context(prec=20)):
        totals = list(
            itertools.accumulate((-Decimal(value * value) / (2 * Decimal(sigma) ** 2)).exp() for value in values)
        )
        edges = [round(total / totals[-1] * 65536) for total in totals]
    return np.array(values, np.int16).repeat(np.diff(edges, prepend=0))
