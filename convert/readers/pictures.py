"""Pictures and PDFs: as the input itself, a row for each page, or named in a column."""

import base64
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, UnidentifiedImageError

from ...errors import UsageError, import_extra
from ..cells import unpacked
from ..records import ColumnMatcher, Reading, Records, Row, RowError, listed

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".pdf")
BASE64 = re.compile(r"(?:data:[^,]*;base64,|(?=[^.]{32}))([\w+/\s-]*)=*", re.ASCII)
DPI = 144
LONGEST_SIDE = 4096  # a poster is drawn at a lower resolution
STAMP_LENGTH = 200  # a scanner's name or a page number, on top of a scan


class PicturePage(NamedTuple):
    picture: bytes
    text: str | None = None  # a PDF's text layer


@contextmanager
def open_pictures(path: Path, reading: Reading, matcher: ColumnMatcher) -> Iterator[Records]:
    root = path if path.is_dir() else path.parent
    found = [file.relative_to(root) for file in path.rglob("*") if file.is_file()] if path.is_dir() else []
    names = sorted((name.as_posix() for name in found if not any(p.startswith(".") for p in name.parts)), key=_natural)
    others = [name for name in names if not name.lower().endswith(PICTURE_SUFFIXES)]
    names = [name for name in names if name.lower().endswith(PICTURE_SUFFIXES)] if path.is_dir() else [path.name]
    if not names:
        raise UsageError(f"{path} is a folder without pictures or PDFs. To convert a data file in it, name that file.")

    def rows() -> Iterator[Row]:
        for name in names:
            try:
                data = (root / name).read_bytes()
                for page, picture in enumerate(pages(data), 1):
                    key = f"{name}#{page}" if page > 1 or _is_pdf(data) else name
                    yield key, {"id": key, "file": name, "page": str(page), "image": picture}
            except RowError as error:
                raise UsageError(f"{root / name} {error}.") from error

    notes = [f"Not pictures or PDFs, and so not read: {listed(others)}."] if others else []
    yield Records(["id", "file", "page", "image"], lambda _: rows(), notes=notes, pictures=True)


def pictures_in(cell: Any, folder: Path) -> list[PicturePage]:
    """Returns the pages of what a cell holds, spells in base64 or names. Paths start at `folder`."""
    if isinstance(cell, PicturePage):
        return [cell]
    if isinstance(cell := unpacked(cell), list):
        return [picture for item in cell for picture in pictures_in(item, folder)]
    if isinstance(cell, dict) and (keys := [key for key in ("bytes", "data", "path", "url") if key in cell]):
        return pictures_in(next(filter(None, map(cell.get, keys)), None), folder)
    if isinstance(cell, bytes):
        return list(pages(cell))
    if cell is not None and not isinstance(cell, str):
        raise RowError("holds neither a picture nor the path of one")
    if not (name := (cell or "").strip()):
        return []
    if re.match(r"\w+://", name):
        raise RowError(f"holds the address {name[:60]!r}, and nothing is downloaded. Give a saved picture's path")
    try:
        path, encoded = folder / name.replace("\\", "/"), BASE64.fullmatch(name)
        if encoded and not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a long text
            return list(pages(base64.urlsafe_b64decode(f"{encoded[1]}==")))
        return list(pages(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise RowError(f"names a file that cannot be read ({str(error)[:300]}). Paths start at {folder}") from error
    except RowError as error:
        raise RowError(f"holds {name!r:.200}, which {error}") from error


def pages(data: bytes) -> Iterator[PicturePage]:
    """Yields each page as a picture file. A picture of one page stays byte for byte what it is."""
    if _is_pdf(data):
        yield from (PicturePage(_png(drawn), text) for drawn, text in _pdf_pages(data))
        return
    try:
        with Image.open(io.BytesIO(data)) as picture:
            count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1  # scanners write such files
            for index in range(count):
                picture.seek(index)
                picture.load()
                yield PicturePage(data if count == 1 else _png(picture))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = "" if isinstance(error, UnidentifiedImageError) else f" ({error})"
        raise RowError(f"is not a readable picture or PDF{cause}. Replace or remove it") from error


def _is_pdf(data: bytes) -> bool:
    return data.lstrip()[:5] == b"%PDF-"


def _pdf_pages(data: bytes) -> Iterator[tuple[Image.Image, str | None]]:
    pdfium = import_extra("pypdfium2", "ocr", "Reading a PDF")
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            document.init_forms()  # or what was typed into a form is not drawn
            for page in document:
                with closing(page):
                    drawn = page.render(scale=min(DPI / 72, LONGEST_SIDE / max(page.get_size())))
                    yield drawn.to_pil(), _text_layer(page, pdfium.raw)
    except pdfium.PdfiumError as error:
        raise RowError(f"is not a readable PDF ({error}). Save it again without a password, or remove it") from error


def _text_layer(page: Any, raw: Any) -> str | None:
    """Returns the page's text, or None where it may not say what the page shows, which leaves the page to OCR."""
    with closing(page.get_textpage()) as layer:
        # PDFium joins the halves of a word that a line end cuts, and marks the place with U+0002.
        text = str(layer.get_text_bounded()).replace("\r\n", "\n").replace("\x02", "-\n").strip()
        unmapped = sum(raw.FPDFText_HasUnicodeMapError(layer, index) == 1 for index in range(layer.count_chars()))
    unmapped += sum(unicodedata.category(letter) in ("Cc", "Co") and not letter.isspace() for letter in text)
    if 10 * unmapped > len(text) or _has_form_fields(page, raw):
        return None
    boxes = [picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    is_scan = len(text) < STAMP_LENGTH and 2 * covered > page.get_width() * page.get_height()
    return None if is_scan else text or None


def _has_form_fields(page: Any, raw: Any) -> bool:
    """Whether something may be typed into the page, which is drawn but is not in the text layer."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            return True
    return False


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    (picture.convert("RGB") if picture.mode in ("CMYK", "YCbCr") else picture).save(file, "PNG", compress_level=3)
    return file.getvalue()


def _natural(name: str) -> tuple[list[str], str]:
    """Sorts page2 before page10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)], name
