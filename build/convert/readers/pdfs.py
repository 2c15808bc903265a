"""A PDF's pages as pictures, each with its text layer where that can be trusted."""

import unicodedata
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from PIL import Image

from ....errors import import_extra
from ..records import RowError

DPI = 144
LONGEST_SIDE = 4096  # a poster is drawn at a lower resolution
STAMP_LENGTH = 200  # a scanner's name or a page number, on top of a scan


def is_pdf(data: bytes) -> bool:
    return data.lstrip()[:5] == b"%PDF-"


def pdf_pages(data: bytes) -> Iterator[tuple[Image.Image, str | None]]:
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
    """None where it may not say what the page shows, which leaves the page to OCR."""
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
    """What was typed into them is drawn, and is not in the text layer."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            return True
    return False
