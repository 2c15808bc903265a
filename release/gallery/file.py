"""The gallery's file, and how to tell it from someone else's."""

import os
from pathlib import Path

GALLERY = "gallery.html"
_OPENING = b'<!doctype html>\n<meta name="generator" content="PixelWorld gallery">\n'


def is_gallery(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING


def save(path: Path, page: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        scratch.write_bytes(_OPENING + page.encode())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
