"""Describes a row's drawn blocks inside the row, so that it can be drawn again from the release alone."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..renderers.blocks import Block, Code, FollowUp, Picture, Table, Text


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
            blocks.append(Table(entry["cells"][0], entry["cells"][1:]))
        else:
            text = entry["text"] if "text" in entry else row["text"][entry["start"] : entry["end"]]
            prose = FollowUp if entry["kind"] == "follow-up" else Text
            blocks.append(Code(text, entry["language"]) if entry["kind"] == "code" else prose(text))
    return blocks
