"""Small images with marks in known places, and requests that hold them."""

import io

from PIL import Image, ImageDraw

from pixelworld.evaluation.backends.base import Request
from pixelworld.release.messages import Message


def marked_page(size, *boxes, paper="white", ink="black"):
    page = Image.new("RGB", size, paper)
    for box in boxes:
        ImageDraw.Draw(page).rectangle(box, fill=ink)
    return page


def encoded(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def ask(*parts, max_tokens=6):
    parts = [part if isinstance(part, str | bytes) else encoded(part) for part in parts]
    return Request([Message("user", parts)], max_tokens)
