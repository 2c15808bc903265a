"""Upstream rows with pictures, for the tests of the tasks that have them."""

import io

from PIL import Image

from pixelworld.renderers.blocks import Picture
from pixelworld.tasks.base import Context
from pixelworld.tasks.sources.fetching import open_source
from support.task_data import read_all

DIRECT, COT = Context("main", "test", "direct"), Context("main", "test", "cot")


def cell(content):
    """Tasks never decode a picture, so any bytes do."""
    return {"bytes": content if isinstance(content, bytes) else str(content).encode(), "path": None}


def encoded(size=(40, 30), colour="red", mode="RGB", kind="PNG"):
    file = io.BytesIO()
    Image.new(mode, size, colour).save(file, kind)
    return file.getvalue()


def pictures(example, modality):
    return [block.data for block in example.view(modality).blocks if isinstance(block, Picture)]


def examples(root, task, part=None, prompt="direct"):
    """By source id."""
    entries = read_all(open_source(root), task, part or task.parts[0], prompt)
    return {entry.source_id: entry.example for entry in entries}
