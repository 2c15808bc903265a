"""What a hand or a scanner does to a page: it bends it, and changes its ink and its light.

Pixels are moved and mixed in whole numbers, so they are equal on every CPU. The page keeps its size and all its ink.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from .geometry import Box
from .noise import add_lighting
from .painting import Pixels
from .seeding import draws, fraction
from .style import LIGHTINGS, Style

Field = NDArray[np.int32]
_BITS = 6
_ONE = 1 << _BITS  # a pixel, in a field

# At strength 1. A hand's waves are in ems: how far apart across and down, and how far they move ink across and down.
_WAVES = ((0.5, 0.5, 0.05, 0.05), (1.6, 1.2, 0.08, 0.07), (6, 3, 0, 0.16))
_PRESSURE = 0.3  # the share of its darkness that ink may lose
_SKEW, _MOST_SHRINKING = 0.02, 0.05  # in radians, and as a share of the page
_BLUR = 0.03  # in ems
_DARKENING, _FADING, _SENSOR_NOISE = 0.18, 0.08, 7
_PIXELS_A_SPECK = 4000


class Warp(NamedTuple):
    """The pixel at (x, y) shows the flat page at (x + right[y, x], y + down[y, x])."""

    right: Field
    down: Field

    def apply(self, plane: Pixels, outside: int) -> Pixels:
        """Return one channel, bent. `outside` is the grey beyond the page's edges."""
        height, width = plane.shape
        source = np.pad(plane, ((1, 2), (1, 2)), constant_values=outside).ravel()
        xs = (self.right + np.arange(1, width + 1, dtype=np.int32) * _ONE).clip(0, (width + 1) * _ONE)
        ys = (self.down + np.arange(1, height + 1, dtype=np.int32)[:, None] * _ONE).clip(0, (height + 1) * _ONE)
        at = ((ys >> _BITS) * (width + 3) + (xs >> _BITS)).astype(np.intp)
        xs &= _ONE - 1
        ys &= _ONE - 1
        upper, lower = (row.take(at) * (_ONE - xs) + row[1:].take(at) * xs for row in (source, source[width + 3 :]))
        bent: Pixels = (upper * (_ONE - ys) + lower * ys + _ONE**2 // 2 >> 2 * _BITS).astype(np.uint8)
        return bent

    def boxes(self, boxes: list[Box]) -> Iterator[Box]:
        """Yield, for each box on the flat page, the least one that holds all that it held."""
        reach = [int(abs(field).max()) // _ONE + 2 for field in self]
        for left, top, right, bottom in boxes:
            x, y = max(left - reach[0], 0), max(top - reach[1], 0)
            across, down = (field[y : bottom + reach[1], x : right + reach[0]] for field in self)
            xs = across + np.arange(x, x + across.shape[1], dtype=np.int32) * _ONE
            ys = down + np.arange(y, y + down.shape[0], dtype=np.int32)[:, None] * _ONE
            inside = (xs > (left - 1) * _ONE) & (xs < right * _ONE) & (ys > (top - 1) * _ONE) & (ys < bottom * _ONE)
            columns, rows = (np.flatnonzero(inside.any(axis)).tolist() or [0] for axis in (0, 1))
            yield x + columns[0], y + rows[0], x + columns[-1] + 1, y + rows[-1] + 1


def warp_of(width: int, height: int, size: int, style: Style, label: str) -> Warp:
    """Return how the style bends a page with type of this size."""
    warp = Warp(np.zeros((height, width), np.int32), np.zeros((height, width), np.int32))
    if style.handwriting:
        for index, (across, down, *reaches) in enumerate(_WAVES):
            for axis, (field, reach) in enumerate(zip(warp, reaches, strict=True)):
                if amplitude := round(reach * size * style.handwriting * _ONE):
                    waves = _waves(width, height, across * size, down * size, f"{label}\0{index}\0{axis}")
                    field += (waves - 128) * amplitude >> 7
        # The edges stay where they are, so that no ink leaves the page.
        for step in range(min(size, width // 2, height // 2)):
            for edge in (field[at] for field in (*warp, warp.right.T, warp.down.T) for at in (step, -1 - step)):
                edge[:] = edge * step // size
    if style.scan:
        for field, corners in zip(warp, _corners(width, height, style.scan, label), strict=True):
            sides = [top + (bottom - top) * np.arange(height) // max(height - 1, 1) for top, bottom in corners]
            left, right = (side.astype(np.int32)[:, None] for side in sides)
            field += left + ((right - left) * (np.arange(width, dtype=np.int32) * 1024 // max(width - 1, 1)) >> 10)
    return warp


def _corners(width: int, height: int, strength: float, label: str) -> list[list[list[int]]]:
    """Return how far the page's corners are moved, by axis, side and end. It is turned, tilted, and shrunk to fit."""
    turn, sign, *tilts = map(fraction, draws("skew", label))
    aspect = max(width / height, height / width)
    angle = min(_SKEW, _MOST_SHRINKING / aspect) * strength * (0.4 + 0.6 * turn) * (1 if sign < 0.5 else -1)
    shrink = (abs(angle) * aspect + tilt * 0.015 * strength for tilt in tilts)
    xs, ys = (-width * _ONE / 2, width * _ONE / 2), (-height * _ONE / 2, height * _ONE / 2)
    return [
        [[round(x * next(shrink) - y * angle) for y in ys] for x in xs],
        [[round(y * next(shrink) + x * angle) for y in ys] for x in xs],
    ]


def distort(page: Pixels, warp: Warp, size: int, style: Style, label: str) -> None:
    """Change a grey or RGBX page, in place, as the style's hand and scanner do."""
    height, width = page.shape[:2]
    planes = [page] if page.ndim == 2 else [page[..., channel] for channel in range(3)]
    for plane, paper in zip(planes, style.colors[1], strict=False):
        # Beside a scanned page, the scanner's lid shows.
        plane[:] = warp.apply(plane, paper * 29 // 32 if style.scan else paper)
        if style.handwriting:
            lost = round(min(_PRESSURE * style.handwriting, 0.6) * 256)
            plane[:] = _faded(plane, paper, _waves(width, height, size, size, f"{label}\0pen") * lost >> 8)
        if style.scan:
            plane[:] = _scanned(plane, paper, size, style.scan, label)
    if style.scan:
        add_lighting(page, LIGHTINGS, min(_DARKENING * style.scan, 0.7), f"{label}\0scan")


def _scanned(plane: Pixels, paper: int, size: int, strength: float, label: str) -> Pixels:
    height, width = plane.shape
    specks = _random(width * height * round(strength * 100) // (100 * _PIXELS_A_SPECK) * 6, f"{label}\0specks")
    clear = abs(plane.astype(np.int16) - paper) < 48
    for x, y, look in specks.view("<u2").reshape(-1, 3).tolist():
        x, y = x * width >> 16, y * height >> 16
        # A speck beside a digit would be read as a decimal point, and so would a black one anywhere.
        if clear[max(y - size // 2, 0) : y + size // 2, max(x - size, 0) : x + size].all():
            plane[y : y + 1 + look % 2, x : x + 1 + look // 2 % 2] = abs(paper - 40 - (look >> 10))
    blurred = np.asarray(Image.fromarray(plane).filter(ImageFilter.GaussianBlur(_BLUR * size * strength)))
    noise = _random(width * height, f"{label}\0sensor").reshape(height, width).astype(np.int16) - 128
    grey = _faded(blurred, paper, round(_FADING * strength * 256)) + (noise * round(_SENSOR_NOISE * strength) >> 7)
    scanned: Pixels = grey.clip(0, 255).astype(np.uint8)
    return scanned


def _faded(plane: Pixels, paper: int, lost: Field | int) -> Field:
    """Return the plane with its ink moved towards the paper by `lost` 256ths."""
    grey = plane.astype(np.int32)
    return grey + ((paper - grey) * lost >> 8)


def _waves(width: int, height: int, across: float, down: float, label: str) -> Field:
    """Return smooth values from 0 to 255, with a new one about every `across` and `down` pixels."""
    columns, rows = int(width / across) + 2, int(height / down) + 2
    nodes = Image.fromarray(_random(columns * rows, label).reshape(rows, columns))
    return np.asarray(nodes.resize((width, height), Image.Resampling.BICUBIC)).astype(np.int32)


def _random(count: int, label: str) -> Pixels:
    """Return random bytes. PCG64's raw stream is stable across NumPy versions."""
    return (
        np.random.PCG64(draws("distortion", label)[:4]).random_raw(-(-count // 8)).astype("<u8").view(np.uint8)[:count]
    )
