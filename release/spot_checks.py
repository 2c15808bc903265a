"""Checks of a few rows' pixels: drawing them again, and reading them back."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ..errors import RenderError
from ..renderers.document import RENDERER_VERSION, render
from ..renderers.style import Style
from ..vision import ocr
from .manifest import Config
from .picking import pick_rows
from .reader import Release
from .redraw import stored_blocks
from .schema import Row


class Reading(NamedTuple):
    """One row's pages as OCR reads them. White space is collapsed on both sides."""

    config: str
    task: str
    id: str
    font: str
    size: int
    characters: int
    errors: int


def rerender(release: Release, count: int) -> Iterator[str | None]:
    """For each picked row, its problem or None."""
    for config, row in pick_rows(release, list(release.manifest.configs.values()), count):
        problem = _redrawing_problem(config, row)
        yield problem and f"{config.name}: {row['id']} {problem}"


def _redrawing_problem(config: Config, row: Row) -> str | None:
    if config.renderer_version not in (None, RENDERER_VERSION):
        return (
            f"was drawn by renderer {config.renderer_version}, and this is renderer {RENDERER_VERSION}. "
            "Check it with the PixelWorld version that the manifest names."
        )
    try:
        style = Style.from_dict(config.style or {})
        record = render(stored_blocks(row), style, seed=config.seed or 0, key=row["id"]).record()
    except RenderError as error:
        return f"cannot be drawn again: {error}"
    if record["pixel_hash"] != json.loads(row["render"])["pixel_hash"]:
        return "has other pixels when drawn again. Compare the installed libraries with those in the manifest."
    return None


def read_back(release: Release, count: int) -> Iterator[Reading]:
    """Only rows whose pages were drawn from exactly their `text` can be checked."""
    configs = list(release.manifest.configs.values())
    for config, row in pick_rows(release, configs, count, lambda record: record.get("transcript")):
        record, text = json.loads(row["render"]), " ".join(row["text"].split())
        read = " ".join(word for image in row["images"] for word in ocr.read_text(image["bytes"]).split())
        errors = Levenshtein.distance(read, text)
        yield Reading(config.name, config.task, row["id"], record["font"], record["size"], len(text), errors)
