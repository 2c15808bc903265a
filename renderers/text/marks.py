"""The marks of wrapped code and cut words. They are grey, so that no typed character looks like one."""

import functools

import numpy as np
import uharfbuzz as hb

from ..fonts.loading import EM, load_face
from .shaping import GlyphRun

CONTINUED, TAB, SPACE = ("dejavu-sans", "↪"), ("dejavu-mono", "⇥"), ("dejavu-mono", "␣")
CUT = ("dejavu-sans", "↩")
_DARKNESS = 160  # of 255


@functools.lru_cache(256)
def mark(kind: tuple[str, str], size: int) -> GlyphRun:
    """Return a run that spells nothing, and takes no room by itself."""
    font = load_face(kind[0]).scaled(size * 64)
    raster = hb.RasterDraw()
    raster.transform = (1 / 64, 0, 0, -1 / 64, 0, 0)
    raster.draw_glyph(font, font.get_nominal_glyph(ord(kind[1])))
    image = raster.render()
    box = image.extents
    coverage = np.frombuffer(image.buffer, np.uint8).reshape(box.height, box.stride)[:, : box.width]
    coverage = np.pad(coverage, ((max(box.y_origin, 0), 0), (max(box.x_origin, 0), 0)))
    above, (height, width) = max(-box.y_origin, 0), coverage.shape
    pixels = (255 - coverage.astype(np.uint16) * _DARKNESS // 255).astype(np.uint8)
    return GlyphRun("", 0, b"", 0, width * EM // size, above * EM // size, (height - above) * EM // size, stamp=pixels)
