"""One row as the gallery shows it."""

import io
import json
from dataclasses import dataclass
from typing import Any

from PIL import Image

from ...vision.data_uri import data_uri
from ...vision.masks import auto_mask
from ..manifest import Config
from ..schema import Row

TOKEN_SIZE = 28  # the side of one of Qwen2-VL's vision tokens, and of the mask's cells
_PICTURE_SIZE, _FRAME_SIZE = (1024, 1024), (256, 256)
_MASKED_PIXELS = 5_000_000
_UNSHOWN = ("blocks", "drawn", "sizes", "transcript")


@dataclass(frozen=True)
class Shown:
    uri: str
    width: int  # as stored, whatever the size shown
    height: int
    frame: bool
    blank_cells: str  # an SVG path over the cells that PEAP-Fast would prune
    blank_share: float | None


@dataclass(frozen=True)
class Card:
    config: Config
    row: Row
    images: list[Shown]
    font: str
    settings: dict[str, str]


def vision_tokens(sizes: list[list[int]]) -> int:
    return sum(-(-width // TOKEN_SIZE) * -(-height // TOKEN_SIZE) for width, height in sizes)


def make_card(config: Config, row: Row) -> Card:
    record, meta = json.loads(row["render"]), json.loads(row["meta"])
    frames = meta["frames"] if meta.get("video") else 0
    images = [
        _shown(image["bytes"], drawn, index < frames)
        for index, (image, drawn) in enumerate(zip(row.pop("images"), record["drawn"], strict=True))
    ]
    settings = {key: value for key, value in record.items() if key not in _UNSHOWN}
    settings |= {"seed": config.seed, "vision tokens": vision_tokens(record["sizes"])}
    return Card(config, row, images, record.get("font", ""), {key: _words(v) for key, v in settings.items()})


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={item}" for key, item in value.items())
    return ", ".join(map(_words, value)) or "none" if isinstance(value, list) else str(value)


def _shown(data: bytes, drawn: bool, frame: bool) -> Shown:
    """Our pages are shown byte for byte. Large source pictures are shrunk, to keep the page small."""
    image = Image.open(io.BytesIO(data))
    (width, height), kind = image.size, str(image.format).lower()
    path, share = "", None
    if not frame and width * height <= _MASKED_PIXELS:
        blank = ~auto_mask(image, TOKEN_SIZE // 2, 2)
        side = TOKEN_SIZE
        path = "".join(f"M{x * side} {y * side}h{side}v{side}h-{side}z" for y, x in zip(*blank.nonzero(), strict=True))
        share = float(blank.mean())
    bounds = _FRAME_SIZE if frame else _PICTURE_SIZE
    if not drawn and (width > bounds[0] or height > bounds[1]):
        image.thumbnail(bounds)
        file = io.BytesIO()
        image.convert("RGB").save(file, "JPEG", quality=85)
        kind, data = "jpeg", file.getvalue()
    return Shown(data_uri(kind, data), width, height, frame, path, share)
