"""The words of a stored row and where they lie, found by drawing the row again."""

import io
import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from PIL import Image

from ..errors import RenderError, UsageError
from ..renderers.document import RENDERER_VERSION
from ..renderers.style import PRESETS, Style
from ..renderers.words import Word
from .reader import Release
from .redraw import FIRST_RENDERER, draw_again

_NEEDED = ("id", "text", "render")


def word_boxes(row: Mapping[str, Any], release: str | os.PathLike[str] | Release | None = None) -> list[Word]:
    """The words on a released row's pages, in reading order. `Word.page` is an index into the row's `images`.

    Boxes are given only if drawing the row again gives its pixels. `release` is needed where the row does not tell
    all of its style: for a font file of your own, and for renderer 1 with a seed or a style of your own.
    Pictures from a source have no known words.
    """
    record = _record(row)
    if not any(record["drawn"]):
        return []
    version = record.get("renderer", FIRST_RENDERER)
    whole, has_pictures = _with_picture_bytes(row, record)
    if not has_pictures and version != RENDERER_VERSION:
        raise UsageError(
            f"{row['id']} holds pictures, and checking its boxes takes their bytes. Read the row undecoded: "
            "dataset.cast_column('images', datasets.Sequence(datasets.Image(decode=False)))."
        )
    cause = ""
    for style, seed in _settings(row, record, release):
        try:
            rendering = draw_again(whole, Style.from_dict(style), seed, version)
        except RenderError as error:
            cause = f" {error}"
            continue
        drawn = rendering.record()
        # The hash covers the pictures too. Without them, all else that was recorded must agree.
        compared = ["pixel_hash"] if has_pictures else drawn.keys() - {"pixel_hash"}
        if all(drawn[key] == record.get(key) for key in compared):
            return rendering.words
    raise UsageError(_mismatch(row["id"], version, release is not None) + cause)


def _record(row: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(row, Mapping) or not all(isinstance(row.get(column), str) for column in _NEEDED):
        raise UsageError(f"word_boxes takes one row of a release, with its columns {', '.join(_NEEDED)} and meta.")
    record: dict[str, Any] = json.loads(row["render"])
    if "drawn" not in record:
        raise UsageError(f"{row['id']} has no pages in this config. Take the row from a peap or semi config.")
    return record


def _with_picture_bytes(row: Mapping[str, Any], record: Mapping[str, Any]) -> tuple[Mapping[str, Any], bool]:
    """`datasets` hands out decoded pictures. Blank ones of their sizes stand in, and the second value is False."""
    images = list(row.get("images") or [None] * len(record["drawn"]))
    lost = [at for at, is_page in enumerate(record["drawn"]) if not is_page and not isinstance(images[at], Mapping)]
    for at in lost:
        Image.new("1", record["sizes"][at]).save(file := io.BytesIO(), "PNG")
        images[at] = {"bytes": file.getvalue()}
    return {**row, "images": images}, not lost


def _settings(
    row: Mapping[str, Any], record: Mapping[str, Any], release: str | os.PathLike[str] | Release | None
) -> Iterator[tuple[Mapping[str, Any], int]]:
    """Each style and seed that the row may have been drawn with, the likeliest first."""
    if release is not None:
        configs = (release if isinstance(release, Release) else Release.open(release)).manifest.configs.values()
        yield from (
            (config.style, config.seed or 0)
            for config in configs
            if config.style and config.task == row.get("task", config.task)
        )
    if "renderer" in record:
        yield record.get("style", {}), record.get("seed", 0)
    else:
        engine = {"table_engine": record.get("table_engine", "native")}
        yield from ((PRESETS[name].to_dict() | engine, 0) for name in ("paper", "clean"))


def _mismatch(row_id: str, version: int, has_release: bool) -> str:
    remedy = "Install the versions in the release's manifest"
    if version != RENDERER_VERSION:
        remedy = f"Renderer {version} drew it and this is renderer {RENDERER_VERSION}, so render the release again"
    hint = "" if has_release else " If it has a seed, a style or a font file of its own, pass its folder as `release`."
    return f"{row_id} has other pixels when drawn again, so its boxes would be wrong.{hint} {remedy}."
