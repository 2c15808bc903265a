"""A row describes what was drawn, so that it can be drawn again, and its words found, from the release alone."""

import dataclasses
import functools
import io
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from ..errors import RenderError, UsageError
from ..renderers.blocks import Block, Code, FollowUp, Picture, Table, Text
from ..renderers.rendering import RENDERER_VERSION, Rendering
from ..renderers.style import PRESETS, Style
from ..renderers.words import Word
from .reader import Release

_FIRST_RENDERER = 1  # its rows do not name their renderer, their seed or their style
_NEEDED = ("id", "text", "render")


def describe_settings(style: Style, seed: int) -> dict[str, Any]:
    """Return the renderer's version, and the seed and the style as far as they are not the defaults."""
    defaults = Style().to_dict()
    changes = {key: value for key, value in style.to_dict().items() if value != defaults.get(key)}
    changes.pop("font_files", None)
    for key in changes.keys() & {"fonts", "code_fonts"}:
        # The folder of a user's file is not published with every row.
        changes[key] = [Path(font).name for font in changes[key]]
    return {"renderer": RENDERER_VERSION} | {key: value for key, value in (("seed", seed), ("style", changes)) if value}


def style_of_row(style: Style, meta: Mapping[str, Any]) -> Style:
    """Return the style with the row's language as its locale, unless it names one."""
    language = meta.get("language")
    return _in_language(style, language) if isinstance(language, str) and not style.locale else style


@functools.lru_cache(64)
def _in_language(style: Style, language: str) -> Style:
    try:
        return dataclasses.replace(style, locale=language)
    except RenderError:  # a user's own column, such as "English" or "python"
        return style


def draw_again(row: Mapping[str, Any], style: Style, seed: int) -> Rendering:
    """Return a stored row as this renderer draws it. `style` and `seed` are its config's."""
    style = style_of_row(style, json.loads(row.get("meta") or "{}"))
    return Rendering(stored_blocks(row), style, seed, row["id"])


def describe_blocks(blocks: Sequence[Block], text: str, drawn: Sequence[bool]) -> list[dict[str, Any]]:
    """Return each block for `render`: text as a span of `text`, a table's cells, a picture's place in `images`."""
    pictures = (index for index, is_page in enumerate(drawn) if not is_page)
    described: list[dict[str, Any]] = []
    cursor = 0
    for block in blocks:
        entry: dict[str, Any]
        if isinstance(block, Picture):
            entry = {"kind": "picture", "image": next(pictures)}
        elif isinstance(block, Table):
            entry = {"kind": "table", "cells": block.cells()}
            if levels := block.header_levels():
                entry["header_levels"] = levels
        else:
            entry = {"kind": "code", "language": block.language} if isinstance(block, Code) else {"kind": "text"}
            if isinstance(block, FollowUp):
                entry["kind"] = "follow-up"
            if (start := text.find(block.text, cursor)) < 0:
                entry["text"] = block.text
            else:
                cursor = start + len(block.text)
                entry.update(start=start, end=cursor)
        described.append(entry)
    return described


def stored_blocks(row: Mapping[str, Any]) -> list[Block]:
    """Return the blocks that a stored row's images were made from. It needs `text`, `render` and `images`."""
    blocks: list[Block] = []
    for entry in json.loads(row["render"]).get("blocks", ()):
        if entry["kind"] == "picture":
            blocks.append(Picture(row["images"][entry["image"]]["bytes"]))
        elif entry["kind"] == "table":
            header, *rows = entry["cells"]
            blocks.append(Table(list(zip(*entry.get("header_levels", ()), strict=True)) or header, rows))
        else:
            text = entry["text"] if "text" in entry else row["text"][entry["start"] : entry["end"]]
            prose = FollowUp if entry["kind"] == "follow-up" else Text
            blocks.append(Code(text, entry["language"]) if entry["kind"] == "code" else prose(text))
    return blocks


def word_boxes(row: Mapping[str, Any], release: str | os.PathLike[str] | Release | None = None) -> list[Word]:
    """Return the words on a released row's pages, in reading order. `Word.page` is an index into its `images`.

    Boxes are given only if drawing the row again gives its pixels. `release` is needed where the row does not tell
    all of its style: for a font file of your own, and for renderer 1 with a seed or a style of your own.
    Pictures from a source have no known words.
    """
    record = _record(row)
    if not any(record["drawn"]):
        return []
    version = record.get("renderer", _FIRST_RENDERER)
    whole, has_pictures = _with_picture_bytes(row, record)
    if not has_pictures and version != RENDERER_VERSION:
        raise UsageError(
            f"{row['id']} holds pictures, and checking its boxes takes their bytes. Read the row undecoded: "
            "dataset.cast_column('images', datasets.Sequence(datasets.Image(decode=False)))."
        )
    cause = ""
    for style, seed in _settings(row, record, release):
        try:
            rendering = draw_again(whole, Style.from_dict(style), seed)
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
    """Return the row with encoded pictures, and whether they are its own. Blank ones stand in for decoded ones."""
    images = list(row.get("images") or [None] * len(record["drawn"]))
    lost = [at for at, is_page in enumerate(record["drawn"]) if not is_page and not isinstance(images[at], Mapping)]
    for at in lost:
        Image.new("1", record["sizes"][at]).save(file := io.BytesIO(), "PNG")
        images[at] = {"bytes": file.getvalue()}
    return {**row, "images": images}, not lost


def _settings(
    row: Mapping[str, Any], record: Mapping[str, Any], release: str | os.PathLike[str] | Release | None
) -> Iterator[tuple[Mapping[str, Any], int]]:
    """Yield each style and seed that the row may have been drawn with, the likeliest first."""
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
