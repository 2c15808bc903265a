"""Pictures and PDFs: as the input itself, a row for each page, or named in a column."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, UnidentifiedImageError

from ....errors import UsageError
from ..records import Reading, Records, Row, RowError, Wanted, listed
from .pdfs import is_pdf, pdf_pages

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".pdf")


class Page(NamedTuple):
    picture: bytes
    text: str | None = None  # a PDF's text layer


@contextmanager
def open_pictures(path: Path, reading: Reading, wanted: Wanted) -> Iterator[Records]:
    root = path if path.is_dir() else path.parent
    found = [file.relative_to(root) for file in path.rglob("*") if file.is_file()] if path.is_dir() else []
    names = sorted((name.as_posix() for name in found if not any(p.startswith(".") for p in name.parts)), key=_natural)
    others = [name for name in names if not name.lower().endswith(SUFFIXES)]
    names = [name for name in names if name.lower().endswith(SUFFIXES)] if path.is_dir() else [path.name]
    if not names:
        raise UsageError(f"{path} is a folder without pictures or PDFs. To convert a data file in it, name that file.")

    def rows() -> Iterator[Row]:
        for name in names:
            try:
                data = (root / name).read_bytes()
                for page, picture in enumerate(pages(data), 1):
                    key = f"{name}#{page}" if page > 1 or is_pdf(data) else name
                    yield key, {"id": key, "file": name, "page": str(page), "image": picture}
            except RowError as error:
                raise UsageError(f"{root / name} {error}.") from error

    notes = [f"Not pictures or PDFs, and so not read: {listed(others)}."] if others else []
    yield Records(["id", "file", "page", "image"], lambda _: rows(), notes=notes, pictures=True)


def pictures_in(cell: Any, folder: Path) -> list[Page]:
    """The pages of what a cell holds or names. Paths start at `folder`."""
    if isinstance(cell, Page):
        return [cell]
    if isinstance(cell, list):
        return [picture for item in cell for picture in pictures_in(item, folder)]
    if isinstance(cell, dict) and cell.keys() & {"bytes", "path"}:
        return pictures_in(cell.get("bytes") or cell.get("path"), folder)
    if isinstance(cell, bytes):
        return list(pages(cell))
    if cell is not None and not isinstance(cell, str):
        raise RowError("holds neither a picture nor the path of one")
    if not (name := (cell or "").strip()):
        return []
    if re.match(r"(\w+://|data:)", name):
        raise RowError(
            f"holds the address {name[:60]!r}, and nothing is downloaded. Save the picture and give its path"
        )
    try:
        return list(pages((folder / name.replace("\\", "/")).read_bytes()))
    except (OSError, ValueError) as error:
        raise RowError(f"names a file that cannot be read ({str(error)[:300]}). Paths start at {folder}") from error
    except RowError as error:
        raise RowError(f"names {name!r}, which {error}") from error


def pages(data: bytes) -> Iterator[Page]:
    """Each page as a picture file. A picture of one page stays byte for byte what it is."""
    if is_pdf(data):
        yield from (Page(_png(drawn), text) for drawn, text in pdf_pages(data))
        return
    try:
        with Image.open(io.BytesIO(data)) as picture:
            count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1  # scanners write such files
            for index in range(count):
                picture.seek(index)
                picture.load()
                yield Page(data if count == 1 else _png(picture))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = "" if isinstance(error, UnidentifiedImageError) else f" ({error})"
        raise RowError(f"is not a readable picture or PDF{cause}. Replace or remove it") from error


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    (picture.convert("RGB") if picture.mode in ("CMYK", "YCbCr") else picture).save(file, "PNG", compress_level=3)
    return file.getvalue()


def _natural(name: str) -> tuple[list[str], str]:
    """Sorts page2 before page10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)], name
