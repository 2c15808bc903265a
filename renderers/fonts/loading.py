"""Loads faces, by catalogue name or from a file that the user names. The host's fonts are never looked at."""

import base64
import binascii
import functools
import hashlib
import importlib.util
import lzma
import re
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

from ...errors import RenderError
from .faces import ENLARGEMENTS, FONT_FILES

EM = 2048  # text is shaped in integer units of this em, once for all sizes
# Ink may pass a line's ends by this much; margins are never narrower.
OVERHANG = EM * 15 // 100
# One glyph for each typed character: "fi" and "->" stay two.
NO_LIGATURES = {"liga": False, "clig": False, "calt": False}
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
_REINSTALL = "Reinstall the pinned fonts: pip install --force-reinstall -r requirements.txt"
_LARGEST_EMBEDDED = 8_000_000
_BLANK_BY_DESIGN = "\u2800"  # the empty Braille cell


class Inks(dict[int, tuple[int, int, int, int, int] | None]):
    """For each glyph that has ink: its key among all faces' glyphs, and how far left, right, up and down it reaches."""

    def __init__(self, font: hb.Font, face_index: int) -> None:
        super().__init__()
        self._font, self._face_bits = font, face_index << 16

    def key(self, glyph: int) -> int:
        return self._face_bits | glyph

    def __missing__(self, glyph: int) -> tuple[int, int, int, int, int] | None:
        left, top, width, height = self._font.get_glyph_extents(glyph) or (0, 0, 0, 0)
        self[glyph] = (self.key(glyph), left, left + width, top, -top - height) if width and height else None
        return self[glyph]


class FaceStyle(NamedTuple):
    """How a face's outlines are changed. Unlike a family's own bold and italic, this serves every script."""

    bold: bool = False
    italic: bool = False
    width: int = 100  # in percent


REGULAR = FaceStyle()


class Face:
    def __init__(self, name: str, data: bytes, variant: FaceStyle = REGULAR) -> None:
        self.name, self.data, self.variant = name, data, variant
        self.from_user = name not in FONT_FILES
        self.outlines = hb.Face(data)
        self.font = self.scaled(EM)
        LOADED.append(self)
        self.inks = Inks(self.font, LOADED.index(self))

    def scaled(self, em: int) -> hb.Font:
        font, height = hb.Font(self.outlines), em * ENLARGEMENTS.get(self.name, 100) // 100
        font.scale = (height * self.variant.width // 100, height)
        if self.variant.bold:
            font.synthetic_bold = (1 / 32, 1 / 64, False)
        if self.variant.italic:
            font.synthetic_slant = 7 / 32
        return font

    def draws(self, character: str) -> bool:
        """Return whether it has ink for the character. Some fonts map characters to empty glyphs."""
        glyph = self.font.get_nominal_glyph(ord(character))
        return bool(glyph) and (self.inks[glyph] is not None or character == _BLANK_BY_DESIGN)


# Shaped text names a face by its place here.
LOADED: list[Face] = []


@functools.cache
def load_face(name: str) -> Face:
    face = Face(name, _packaged_bytes(name) if name in FONT_FILES else _user_bytes(name))
    if not face.outlines.glyph_count:
        raise RenderError(f"{name} is not a TrueType or OpenType font. Name a .ttf or .otf file.")
    return face


@functools.cache
def load_variant(name: str, variant: FaceStyle) -> Face:
    return load_face(name) if variant == REGULAR else Face(name, load_face(name).data, variant)


def font_hashes() -> dict[str, str]:
    """Return the SHA-256 that each packaged font is held to when it is loaded."""
    return {name: file.sha256 for name, file in FONT_FILES.items()}


@functools.cache
def user_font_hash(path: str) -> str:
    return hashlib.sha256(load_face(path).data).hexdigest()


def _user_bytes(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise RenderError(f"The font file {path} cannot be read ({error.strerror}). Check its path.") from error


def packaged_path(name: str) -> Path:
    file = FONT_FILES[name]
    # No code of a font's package is ever run. For a name without dots, `find_spec` imports nothing.
    spec = importlib.util.find_spec(file.package)
    if spec is None or spec.origin is None or not (path := Path(spec.origin).parent / file.path).is_file():
        raise RenderError(f"The font {name} ({file.path} of the package {file.package}) is missing. {_REINSTALL}")
    return path


def _embedded_font(module: bytes) -> bytes:
    """Return the font that a module of pymupdf-fonts holds as LZMA in Base64. The module is read as data."""
    try:
        packed = base64.b64decode(b"".join(re.findall(rb"b'([A-Za-z0-9+/=]*)'", module)))
        return lzma.LZMADecompressor().decompress(packed, _LARGEST_EMBEDDED)
    except (binascii.Error, lzma.LZMAError):
        return b""


def _packaged_bytes(name: str) -> bytes:
    file, path = FONT_FILES[name], packaged_path(name)
    data = _embedded_font(path.read_bytes()) if path.suffix == ".py" else path.read_bytes()
    if hashlib.sha256(data).hexdigest() != file.sha256:
        raise RenderError(f"The font {name} at {path} is not the pinned file, so pixels would differ. {_REINSTALL}")
    return data
