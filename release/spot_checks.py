"""Checks of a few rows' pixels: drawing them again, and reading them back."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ..errors import RenderError
from ..renderers.document import RENDERER_VERSION
from ..renderers.style import Style
from ..vision import ocr
from .manifest import Config
from .reader import Release
from .redraw import draw_again
from .sampling import pick_rows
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


class Redrawn(NamedTuple):
    """One row, drawn again. It has the same pixels if both fields are None."""

    problem: str | None = None
    other_renderer: int | None = None  # the older version that drew it differently, which is no fault


def rerender(release: Release, count: int) -> Iterator[Redrawn]:
    for config, row in pick_rows(release, list(release.manifest.configs.values()), count):
        yield _redrawn(config, row)


def _redrawn(config: Config, row: Row) -> Redrawn:
    name, version = f"{config.name}: {row['id']}", config.renderer_version or RENDERER_VERSION
    if version > RENDERER_VERSION:
        return Redrawn(
            f"{name} was drawn by renderer {version}, and this is renderer {RENDERER_VERSION}. "
            "Check it with the PixelWorld version that the manifest names."
        )
    try:
        record = draw_again(row, Style.from_dict(config.style or {}), config.seed or 0).record()
    except RenderError as error:
        return Redrawn(f"{name} cannot be drawn again: {error}")
    if record["pixel_hash"] == json.loads(row["render"])["pixel_hash"]:
        return Redrawn()
    if version < RENDERER_VERSION:
        return Redrawn(other_renderer=version)
    return Redrawn(
        f"{name} has other pixels when drawn again. Compare the installed libraries with those in the manifest."
    )


def read_back(release: Release, count: int) -> Iterator[Reading]:
    """Only rows whose pages were drawn from exactly their `text` can be checked."""
    configs = list(release.manifest.configs.values())
    for config, row in pick_rows(release, configs, count, lambda record: record.get("transcript")):
        record, text = json.loads(row["render"]), " ".join(row["text"].split())
        read = " ".join(word for image in row["images"] for word in ocr.read_text(image["bytes"]).split())
        errors = Levenshtein.distance(read, text)
        yield Reading(config.name, config.task, row["id"], record["font"], record["size"], len(text), errors)
