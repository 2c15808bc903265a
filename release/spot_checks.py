"""Checks of a few rows' pixels: drawing them again, and reading them back."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ..errors import RenderError
from ..progress import Progress
from ..renderers.rendering import RENDERER_VERSION
from ..renderers.style import Style
from ..tables import Table
from ..vision import ocr
from .reader import Release
from .redraw import draw_again
from .sampling import pick_rows

_WORST_ROWS = 5


class _ReadRow(NamedTuple):
    """One row's pages as OCR reads them. White space is collapsed on both sides."""

    config: str
    task: str
    id: str
    font: str
    size: int
    characters: int
    errors: int


def rerender(release: Release, count: int, progress: Progress) -> tuple[str, list[str]]:
    """Draw rows again, and return what to say of them and the problems. An older renderer's pixels may differ."""
    rows, same, by_older, problems = 0, 0, Counter[int](), []
    for rows, (config, row) in enumerate(pick_rows(release, list(release.manifest.configs.values()), count), 1):
        name, version = f"{config.name}: {row['id']}", config.renderer_version or RENDERER_VERSION
        progress("drawn", rows, count)
        if version > RENDERER_VERSION:
            problems.append(
                f"{name} was drawn by renderer {version}, and this is renderer {RENDERER_VERSION}. "
                "Check it with the PixelWorld version that the manifest names."
            )
            continue
        try:
            record = draw_again(row, Style.from_dict(config.style or {}), config.seed or 0).record()
        except RenderError as error:
            problems.append(f"{name} cannot be drawn again: {error}")
            continue
        if record["pixel_hash"] == json.loads(row["render"])["pixel_hash"]:
            same += 1
        elif version < RENDERER_VERSION:
            by_older[version] += 1
        else:
            problems.append(
                f"{name} has other pixels when drawn again. Compare the installed libraries with those in the manifest."
            )
    differences = (
        f"Renderer {RENDERER_VERSION} draws {differing:,} of them differently from renderer {version}, which drew the "
        f"release. That is no fault: only renderer {version} gives their pixels again."
        for version, differing in by_older.items()
    )
    return "\n".join([f"Drew {rows:,} rows again: {same:,} have the same pixels.", *differences]), problems


def read_back(release: Release, count: int, progress: Progress) -> str:
    """Read rows by OCR, and return their error rates. Only pages drawn from exactly their `text` can be checked."""
    configs, rows = list(release.manifest.configs.values()), list[_ReadRow]()
    for config, row in pick_rows(release, configs, count, lambda record: record.get("transcript")):
        record, text = json.loads(row["render"]), " ".join(row["text"].split())
        read = " ".join(word for image in row["images"] for word in ocr.read_text(image["bytes"]).split())
        errors = Levenshtein.distance(read, text)
        rows.append(_ReadRow(config.name, config.task, row["id"], record["font"], record["size"], len(text), errors))
        progress("read", len(rows), count)
    if not rows:
        return "No row has pages that were drawn from its text alone, so none was read back."
    worst = sorted(rows, key=lambda row: -row.errors / max(row.characters, 1))[:_WORST_ROWS]
    lines = [[row.id, row.config, f"{row.font} {row.size}", _rate([row])] for row in worst]
    tables = [
        _rates_by("task", rows),
        _rates_by("font", rows),
        Table(["worst rows", "config", "font", "errors"], lines, words=(0, 1, 2)),
    ]
    heading = f"\nOCR read {len(rows):,} rows back with {_rate(rows)} character errors, its own included."
    return "\n\n".join([heading, *map(str, tables)])


def _rates_by(field: str, rows: Sequence[_ReadRow]) -> Table:
    names = sorted({getattr(row, field) for row in rows})
    groups = {name: [row for row in rows if getattr(row, field) == name] for name in names}
    return Table([field, "rows", "errors"], [[name, str(len(group)), _rate(group)] for name, group in groups.items()])


def _rate(rows: Sequence[_ReadRow]) -> str:
    return f"{sum(row.errors for row in rows) / max(sum(row.characters for row in rows), 1):.2%}"
