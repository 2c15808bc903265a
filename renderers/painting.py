"""Sheets to pixels, and pixels to files. A page is grey (rows x columns) or RGBX (rows x columns x 4)."""

import dataclasses
import struct
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import simplejpeg
from isal import isal_zlib
from numpy.typing import NDArray
from PIL import Image

from .fonts.glyphs import COLUMN_BIAS, PHASE_BITS, atlas_for
from .fonts.loading import EM
from .geometry import PageLayout, PlacedLine, Stamp
from .text.lines import Color, Line
from .text.shaping import GLYPH_BYTES

Pixels = NDArray[np.uint8]
_BLACK_ON_WHITE = ((0, 0, 0), (255, 255, 255))
_LINES_AT_ONCE = 32  # bounds the lists of inked pixels


def paint_ink(sheet: PageLayout) -> Pixels:
    """Return the sheet as black on white."""
    page = np.empty((sheet.height, sheet.width), np.uint8)
    page.fill(255)
    by_size: dict[int, list[PlacedLine]] = defaultdict(list)
    for item in sheet.items:
        if isinstance(item, Stamp):
            _stamp(page, item.x, item.y, item.pixels)
        else:
            by_size[item.size].append(item)
            if item.line.joined:
                _stamp_runs(page, item)
    for size, lines in by_size.items():
        for start in range(0, len(lines), _LINES_AT_ONCE):
            _paint_lines(page, lines[start : start + _LINES_AT_ONCE], size)
    return page


def paint(sheet: PageLayout, colors: tuple[Color, Color]) -> Pixels:
    """Return a grey page for black on white, and otherwise one of red, green, blue and 255."""
    highlighted = any(isinstance(item, PlacedLine) and item.line.colors for item in sheet.items)
    if colors == _BLACK_ON_WHITE and not highlighted:
        return paint_ink(sheet)
    page = np.empty((sheet.height, sheet.width, 4), np.uint8)
    page[:] = (*colors[1], 255)
    for color, layer in (_layers(sheet) if highlighted else {None: sheet}).items():
        grey = paint_ink(layer)
        inked = (grey < 255).nonzero()
        kept = grey[inked].astype(np.uint16)[:, None]
        page[inked] = (
            page[inked] * kept + np.array((*(color or colors[0]), 255), np.uint16) * (255 - kept) + 127
        ) // 255
    return page


def _layers(sheet: PageLayout) -> dict[Color | None, PageLayout]:
    layers: dict[Color | None, PageLayout] = defaultdict(lambda: PageLayout(sheet.width, sheet.height))
    for item in sheet.items:
        if isinstance(item, PlacedLine) and item.line.colors:
            for run, x, color in zip(item.line.runs, item.line.xs, item.line.colors, strict=True):
                layers[color].items.append(dataclasses.replace(item, line=Line([run], [x], 0, [False])))
        else:
            layers[None].items.append(item)
    return layers


def _stamp(page: Pixels, x: int, y: int, pixels: Pixels) -> None:
    area = page[y : y + pixels.shape[0], x : x + pixels.shape[1]]
    np.minimum(area, pixels, out=area)


def _stamp_runs(page: Pixels, placed: PlacedLine) -> None:
    size = placed.size
    for run, x in zip(placed.line.runs, placed.line.xs, strict=True):
        if run.stamp is not None:
            _stamp(page, placed.x + x * size // EM, placed.baseline + -run.top * size // EM, run.stamp)


def _paint_lines(page: Pixels, lines: Sequence[PlacedLine], size: int) -> None:
    """Paint the lines. Each step is one pass over all glyphs or all inked pixels, in place where it can be."""
    width, scale = page.shape[1], size << PHASE_BITS
    shaped: list[bytes] = []
    counts: list[int] = []
    origins: list[int] = []  # places in the flat page, in phases times `EM`
    for placed in lines:
        corner = (placed.baseline * width + placed.x - COLUMN_BIAS << PHASE_BITS) * EM + EM // 2
        for run, x in zip(placed.line.runs, placed.line.xs, strict=True):
            shaped.append(run.glyphs)
            counts.append(len(run.glyphs) // GLYPH_BYTES)
            origins.append(corner + (x - run.glyph_origin) * scale)
    glyphs = np.frombuffer(b"".join(shaped), np.int32).astype(np.int64)
    xs = np.array(origins, np.int64).repeat(counts)
    xs += glyphs[1::3] * scale
    xs //= EM
    inked, lengths = atlas_for(size).pixels(glyphs[::3] << PHASE_BITS | xs & (1 << PHASE_BITS) - 1)
    xs >>= PHASE_BITS
    if np.count_nonzero(ys := glyphs[2::3]):
        xs -= (ys * size + EM // 2) // EM * width
    places = inked >> 20
    places *= width - 4096
    places += inked >> 8  # row * width + column
    places += xs.astype(np.int32).repeat(lengths)
    greys = inked.astype(np.uint8)
    del inked  # so that the next array reuses memory that is in the CPU's cache
    places = places.astype(np.intp)
    np.minimum.at(page.ravel(), places, greys)


def to_image(page: Pixels) -> Image.Image:
    size = page.shape[1], page.shape[0]
    return Image.frombytes("L", size, page) if page.ndim == 2 else Image.frombytes("RGB", size, page, "raw", "RGBX")


def encode(page: Pixels, image_format: str, quality: int) -> bytes:
    if image_format == "png":
        return _png(page)
    if page.ndim == 2:
        return bytes(simplejpeg.encode_jpeg(page[..., None], quality, "GRAY", "Gray", fastdct=False))
    return bytes(simplejpeg.encode_jpeg(page, quality, "RGBX", "420", fastdct=False))


def _png(page: Pixels) -> bytes:
    """Return unfiltered rows through ISA-L's deflate, which is several times faster than Pillow with its filters."""
    height, width = page.shape[:2]
    channels = page if page.ndim == 2 else page[..., :3].reshape(height, -1)
    rows = np.empty((height, 1 + channels.shape[1]), np.uint8)
    rows[:, 0] = 0
    rows[:, 1:] = channels
    header = struct.pack(">IIBBBBB", width, height, 8, 0 if page.ndim == 2 else 2, 0, 0, 0)
    chunks = (_chunk(b"IHDR", header), _chunk(b"IDAT", isal_zlib.compress(rows, 1)), _chunk(b"IEND", b""))
    return b"".join((b"\x89PNG\r\n\x1a\n", *chunks))


def _chunk(kind: bytes, data: bytes) -> bytes:
    checksum = isal_zlib.crc32(data, isal_zlib.crc32(kind))
    return b"".join((struct.pack(">I", len(data)), kind, data, struct.pack(">I", checksum)))
