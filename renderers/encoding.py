"""Pixels to image files. A page is grey (rows x columns) or RGBX (rows x columns x 4)."""

import struct

import numpy as np
import simplejpeg
from isal import isal_zlib
from PIL import Image

from .painting import Pixels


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
    """Unfiltered rows through ISA-L's deflate: several times faster than Pillow, which always filters."""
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
