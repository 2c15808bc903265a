"""OCR is slow, and every modality and every question that shows a slide needs its text. So each is read once."""

import functools
import hashlib
import importlib.metadata
import json
from contextlib import suppress
from pathlib import Path

from ...vision import ocr
from ..cache import cache_folder


def cached_text(picture: bytes) -> str:
    note = cache_folder("ocr") / f"{hashlib.sha256(_reader_identity() + picture).hexdigest()}.json"
    with suppress(OSError, ValueError):  # a note that another process is still writing is not JSON yet
        return str(json.loads(note.read_bytes()))
    text = ocr.read_text(picture)
    with suppress(OSError):
        note.write_text(json.dumps(text), "ascii")
    return text


@functools.cache
def _reader_identity() -> bytes:
    versions = " ".join(map(importlib.metadata.version, ("rapidocr", "onnxruntime")))
    return versions.encode() + Path(ocr.__file__).read_bytes()
