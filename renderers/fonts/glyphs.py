"""Rasterised glyphs, kept as lists of inked pixels so that a whole page of them is painted in one step."""

import functools
import threading

import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray

from .loading import LOADED

PHASE_BITS = 1  # glyphs are placed to half a pixel, which keeps kerning at small sizes
# A pixel is one int32: its row from the baseline << 20 | its column from the origin, plus the bias, << 8 | its grey.
COLUMN_BIAS = 1024
OWN_SIZE_SHIFT = 26  # a glyph's key may hold, from this bit up, a size of at most 15 px that overrides the page's
_CACHED_BYTES = 4_000_000  # for each size
_SLOTS = 8161  # a prime that sets the Latin letters of consecutive faces 496 slots apart


class Atlas(dict[int, bytes]):
    """`atlas[(face index << 16 | glyph) << PHASE_BITS | phase]` gives the glyph's pixels at one size."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.bytes = 0
        # A second cache that NumPy can index, with no Python step for each glyph. A key's slot is its remainder.
        self._keys = np.full(_SLOTS, -1, np.int64)
        self._bitmaps = np.empty(_SLOTS, object)
        self._counts = np.zeros(_SLOTS, np.intp)
        self._lock = threading.Lock()

    def pixels(self, keys: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        """Return these glyphs' pixels end to end, and how many each has."""
        slots = keys % len(self._keys)
        with self._lock:
            bitmaps, counts = self._bitmaps.take(slots).tolist(), self._counts.take(slots)
            for at in (self._keys.take(slots) != keys).nonzero()[0].tolist():
                key, slot = keys.item(at), slots.item(at)
                self._bitmaps[slot] = bitmaps[at] = self[key]
                self._counts[slot] = counts[at] = len(bitmaps[at]) // 4
                self._keys[slot] = key
        return np.frombuffer(b"".join(bitmaps), np.int32), counts

    def __missing__(self, key: int) -> bytes:
        glyph, phase = divmod(key, 1 << PHASE_BITS)
        own_size, glyph = divmod(glyph, 1 << OWN_SIZE_SHIFT)
        raster = hb.RasterDraw()
        # Powers of two only, so that no rounding depends on whether the CPU fuses multiply and add.
        raster.transform = (1 / 64, 0, 0, -1 / 64, phase / (1 << PHASE_BITS), 0)
        raster.draw_glyph(_sized_font(glyph >> 16, own_size or self.size), glyph & 0xFFFF)
        image = raster.render()
        box = image.extents
        coverage = np.frombuffer(image.buffer or b"", np.uint8)
        inked = coverage.nonzero()[0]
        rows, columns = np.divmod(inked, box.stride or 1)
        corner = (box.y_origin << 20) + (box.x_origin + COLUMN_BIAS << 8) + 255
        pixels: bytes = ((rows << 20) + (columns << 8) + corner - coverage[inked]).astype(np.int32).tobytes()
        if self.bytes > _CACHED_BYTES:
            self.clear()
            self._keys[:], self._bitmaps[:] = -1, None
            self.bytes = 0
        self.bytes += len(pixels)
        self[key] = pixels
        return pixels


@functools.lru_cache(24)
def atlas_for(size: int) -> Atlas:
    return Atlas(size)


@functools.lru_cache(256)
def _sized_font(face_index: int, size: int) -> hb.Font:
    return LOADED[face_index].scaled(size * 64)
