"""The folder that a document's pages are written to."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import UsageError

LEGEND = "legend.txt"
_PAGE = re.compile(r"page-\d{5,}\.(png|jpg)")


def page_name(number: int, image_format: str) -> str:
    return f"page-{number:05}.{'png' if image_format == 'png' else 'jpg'}"


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A folder whose files replace the earlier pages in `out`, once all are written. Other files are left alone."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file. Name a folder for the pages with --out.")
    earlier = [path for path in out.glob("page-*") if _PAGE.fullmatch(path.name)]
    if bool(earlier) != (out / LEGEND).is_file():
        found = earlier[0].name if earlier else LEGEND
        raise UsageError(f"{out} holds a {found} that this command may not have written. Name another --out.")
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.is_dir())
    with tempfile.TemporaryDirectory(prefix=".pages-", dir=nearest) as stage:
        yield Path(stage)
        out.mkdir(parents=True, exist_ok=True)
        for path in earlier:
            path.unlink()
        for path in Path(stage).iterdir():
            path.replace(out / path.name)
