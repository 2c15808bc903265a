"""Reads a user's file as `convert` does, up to the staged questions, so that nothing is drawn."""

import json
import tempfile
from pathlib import Path

from pixelworld.build.convert.questions.columns import Columns
from pixelworld.build.convert.questions.recipe import Recipe
from pixelworld.build.convert.records import Reading
from pixelworld.build.convert.staging import QUESTIONS, stage


def staged(path, **settings):
    """The questions and the notes. `settings` are fields of Reading, Columns and Recipe."""

    def fields(kind):
        return {name: settings.pop(name) for name in list(settings) if name in kind.__dataclass_fields__}

    reading, columns = Reading(**fields(Reading)), Columns(**fields(Columns))
    with tempfile.TemporaryDirectory() as folder:
        result = stage(str(path), reading, Recipe(columns=columns, **settings), "test", None, Path(folder))
        return [json.loads(line) for line in Path(folder, QUESTIONS).read_bytes().splitlines()], result.notes


def pairs(path, **settings):
    return [(question["text"], *question.get("answers", ())) for question in staged(path, **settings)[0]]


def write(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_jsonl(folder, *records, name="data.jsonl"):
    return write(folder, name, "".join(json.dumps(record) + "\n" for record in records))
