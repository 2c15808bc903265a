"""Reads a user's file as `convert` does, up to the staged questions, so that nothing is drawn."""

import json
import re
import tempfile
from pathlib import Path

from pixelworld.convert.settings import ConvertSettings
from pixelworld.convert.staging import stage

GENERAL = re.compile(r"Read \d|There is no --answer|These chats")


def staged(path, **keywords):
    """The problems as they are stored, and the notes on the rows. `keywords` are those of `convert`."""
    with tempfile.TemporaryDirectory() as folder:
        result = stage(ConvertSettings(path, name="mine", out=folder, **keywords), Path(folder))
        lines = b"".join(Path(folder, f"{subset}.jsonl").read_bytes() for subset in result.subsets).splitlines()
        return list(map(json.loads, lines)), [note for note in result.notes if not GENERAL.match(note)]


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
