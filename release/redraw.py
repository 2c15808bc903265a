"""Describes a row's drawn blocks inside the row, so that it can be drawn again from the release alone."""

import dataclasses
import functools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import RenderError
from ..renderers.blocks import Block, Code, FollowUp, Picture, Table, Text
from ..renderers.document import RENDERER_VERSION, Rendering
from ..renderers.style import Style

FIRST_RENDERER = 1  # its rows do not name their renderer, their seed or their style


def describe_settings(style: Style, seed: int) -> dict[str, Any]:
    """The renderer's version, and the seed and the style as far as they are not the defaults."""
    defaults = Style().to_dict()
    changes = {key: value for key, value in style.to_dict().items() if value != defaults.get(key)}
    changes.pop("font_files", None)
    for key in changes.keys() & {"fonts", "code_fonts"}:
        # The folder of a user's file is not published with every row.
        changes[key] = [Path(font).name for font in changes[key]]
    return {"renderer": RENDERER_VERSION} | {key: value for key, value in (("seed", seed), ("style", changes)) if value}


def style_of_row(style: Style, meta: Mapping[str, Any]) -> Style:
    """The row's language is the locale, unless the style names one."""
    language = meta.get("language")
    return _in_language(style, language) if isinstance(language, str) and not style.locale else style


@functools.lru_cache(64)
def _in_language(style: Style, language: str) -> Style:
    try:
        return dataclasses.replace(style, locale=language)
    except RenderError:  # a user's own column, such as "English" or "python"
        return style


def draw_again(row: Mapping[str, Any], style: Style, seed: int, version: int = RENDERER_VERSION) -> Rendering:
    """A stored row as this renderer draws it, or as it lays out the pages of renderer 1.

    `style` and `seed` are its config's.
    """
    style = style_of_row(style, json.loads(row.get("meta") or "{}"))
    return Rendering(stored_blocks(row), style, seed, row["id"], first_renderer=version == FIRST_RENDERER)


def describe_blocks(blocks: Sequence[Block], text: str, drawn: Sequence[bool]) -> list[dict[str, Any]]:
    """Text as spans of `text` where it is found there, tables by their cells, pictures by their place in `images`."""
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
    """The blocks that a stored row's images were made from. It needs `text`, `render` and `images`."""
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
