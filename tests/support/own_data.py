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


def write_json(folder, value):
    return write(folder, "data.json", json.dumps(value, indent=1))


def pdf(*contents):
    """A PDF with a page for each content stream. /F is Helvetica, and /I a grey picture."""
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>/XObject<</I 3 0 R>>"
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(contents)))
    picture = (
        "<</Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Length 1>>stream\nz\nendstream"
    )
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(contents)}>>", picture]
    for content in contents:
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Resources<<{font}>>/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF\n".encode()


def write_jsonl(folder, *records, name="data.jsonl"):
    return write(folder, name, "".join(json.dumps(record) + "\n" for record in records))
