"""Reads text back from pictures, with RapidOCR (the `ocr` extra)."""

import functools
import io
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ..errors import RenderError
from .pictures import prepare

_MARGIN = 16  # the detector clips letters that stand close to the edge


def read_text(picture: bytes) -> str:
    """The lines of text in an image file, from the top."""
    image = ImageOps.expand(Image.open(io.BytesIO(prepare(picture))).convert("RGB"), _MARGIN, "white")
    # The orientation classifier turns some upright lines over.
    result = load_engine()(np.asarray(image)[..., ::-1].copy(), use_cls=False)
    if not getattr(result, "txts", None):
        return ""
    lines: list[list[tuple[float, str]]] = []
    bottom = -1.0
    for box, text in sorted(zip(result.boxes, result.txts, strict=True), key=lambda found: found[0][:, 1].mean()):
        if box[:, 1].mean() > bottom:
            lines.append([])
            bottom = box[:, 1].mean() + np.ptp(box[:, 1]) / 3
        lines[-1].append((box[:, 0].min(), text))
    return "\n".join(" ".join(text for _, text in sorted(line)) for line in lines)


@functools.cache
def load_engine() -> Any:
    try:
        from rapidocr import RapidOCR

        return RapidOCR(params={"Global.log_level": "critical"})
    except ImportError as error:
        raise RenderError(
            f"OCR needs the 'ocr' extra ({error}). In the PixelWorld checkout, run: pip install '.[ocr]'"
        ) from error
