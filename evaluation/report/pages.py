"""The images of the rows that a report shows, with the model's crops marked on them."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from ...errors import PixelWorldError
from ...release.reader import Release
from ...release.sampling import in_turn
from ...vision.pictures import data_uri
from .examples import Answer, Gallery
from .graded import Graded

PAGE_SIZE, FRAME_SIZE = (1024, 2048), (192, 192)
MAX_PAGES = 3  # of one row, beside its frames and the pages that a tool was used on
MAX_BYTES = 4_000_000  # of all the images in a report
MARK = (213, 40, 0)


@dataclass(frozen=True)
class Thumbnail:
    uri: str
    caption: str
    frame: bool


@dataclass(frozen=True)
class Thumbnails:
    shown: list[Thumbnail]
    omitted: int  # to keep the report small


def find_pages(galleries: Sequence[Gallery]) -> dict[Answer, Thumbnails]:
    """Return the pages of each answer, unless its release is gone, or now holds other pixels than the model saw."""
    # Every gallery's first row gets its pages before any gets its second.
    examples = in_turn(gallery.examples for gallery in galleries)
    uses = Counter(answer for example in examples for answer in example.answers)
    found, room = _read(uses), MAX_BYTES
    for answer in filter(found.__contains__, uses):
        pages = found[answer]
        if (needed := uses[answer] * sum(len(page.uri) for page in pages.shown)) <= room:
            room -= needed
        else:
            found[answer] = Thumbnails([], len(pages.shown) + pages.omitted)
    return found


def _read(answers: Iterable[Answer]) -> dict[Answer, Thumbnails]:
    wanted: dict[Graded, set[str]] = defaultdict(set)
    for answer in answers:
        if answer.row["pixel_hash"]:
            wanted[answer.graded].add(answer.id)
    found = {}
    for graded, ids in wanted.items():
        for folder in dict.fromkeys(run.release for run in graded.runs):
            try:
                release = Release.open(Path(folder))
                for row in release.rows(
                    graded.condition.config, graded.condition.split, ["id", "images", "meta", "render"], ids
                ):
                    if json.loads(row["render"]).get("pixel_hash") == graded.rows[row["id"]]["pixel_hash"]:
                        answer = Answer(graded, row["id"])
                        shown = list(_pages(row, answer.turns))
                        found[answer] = Thumbnails(shown, len(row["images"]) - len(shown))
            except (PixelWorldError, OSError):
                continue
    return found


def _pages(row: dict[str, Any], turns: Sequence[dict[str, Any]]) -> Iterator[Thumbnail]:
    meta = json.loads(row["meta"])
    frames = meta["frames"] if meta.get("video") else 0
    marks = defaultdict(list)
    for call, turn in enumerate(turns, 1):
        for region in turn.get("regions", ()):
            marks[region["image"]].append((call, turn["tool"], region["box"]))
    for index, image in enumerate(row["images"]):
        if index >= frames + MAX_PAGES and not marks[index]:
            continue
        small = index < frames and all(tool != "crop" for _, tool, _ in marks[index])
        caption = [f"frame {index + 1}" if index < frames else f"image {index + 1}"]
        caption += [f"{'cropped' if tool == 'crop' else 'selected'} in call {call}" for call, tool, _ in marks[index]]
        boxes = [(call, box) for call, _, box in marks[index]]
        yield Thumbnail(_drawn(image["bytes"], FRAME_SIZE if small else PAGE_SIZE, boxes), ", ".join(caption), small)


def _drawn(data: bytes, size: tuple[int, int], boxes: Sequence[tuple[int, Sequence[int]]]) -> str:
    with Image.open(io.BytesIO(data)) as source:
        width = source.width
        source.draft(None, size)
        image = source.convert("RGB")
    image.thumbnail(size)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    for call, box in boxes:
        left, top, right, bottom = (edge * image.width / width for edge in box)
        draw.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), outline=MARK, width=3)
        draw.rectangle((left, top, left + 16, top + 20), fill=MARK)
        draw.text((left + 8, top + 10), str(call), "white", font, anchor="mm")
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=80)
    return data_uri("jpeg", encoded.getvalue())
