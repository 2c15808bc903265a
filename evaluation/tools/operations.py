"""The images of one conversation, and the operations on them, under the Pixel Reasoner protocol's names and limits."""

import io
import json
import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeGuard

from PIL import Image

CROP_NAMES = ("crop_image_normalized", "crop_image", "zoom_in", "image_zoom_in_tool")
SELECT_NAME = "select_frames"
PADDING = 0.1
MAX_SELECTED = 8
# Sizes are counted in cells of 28 x 28 pixels, one token each for Qwen2.5-VL.
CELL = 28
PICTURE_CELLS, FRAME_CELLS, CROP_CELLS = 8000, 512, (256, 5120)

# A large picture decodes to hundreds of megabytes, which the allocator keeps for each thread that did so.
_DECODER = ThreadPoolExecutor(1)

Box = tuple[int, int, int, int]
Size = tuple[int, int]


class CallError(Exception):
    """The model's mistake, worded for the model."""


@dataclass(frozen=True)
class Region:
    """A part of one of the row's images, as the model was shown it."""

    source: int  # position in the row's `images`
    box: Box  # in the source's own pixels
    size: Size  # as sent
    data: bytes


class Workspace:
    """Images are numbered from 1 as they are shown. A video, whose frames come first, counts as one.

    `boxes` gives the units of a box that is not in fractions: "pixels", "thousandths", or None to go by the call.
    """

    def __init__(self, images: Sequence[bytes], frames: int = 0, boxes: str | None = None) -> None:
        self.frames, self._boxes = frames, boxes
        self._sources = images
        self.inputs = [
            self._whole(source, FRAME_CELLS if source < frames else PICTURE_CELLS) for source in range(len(images))
        ]
        self.added: list[Region] = []

    @property
    def count(self) -> int:
        return bool(self.frames) + len(self.inputs) - self.frames + len(self.added)

    def run(self, name: str, arguments: Mapping[str, Any]) -> list[Region]:
        """Return what a call shows. The caller puts it in `added` if it fits the limits."""
        if name in CROP_NAMES:
            # Qwen3-VL's own tool counts images from 0, and boxes in thousandths.
            index = arguments.get("img_idx")
            target = self._target(arguments.get("target_image", index + 1 if _is_number(index) else 1))
            thousandths = self._boxes == "thousandths" if self._boxes else index is not None
            return [self._crop(target, _fractions(arguments.get("bbox_2d"), target.size, thousandths))]
        if name == SELECT_NAME:
            return self._select(arguments.get("target_frames"))
        raise CallError(f"There is no tool {json.dumps(name)}. The tools are {CROP_NAMES[0]} and {SELECT_NAME}.")

    def _select(self, numbers: object) -> list[Region]:
        if not self.frames:
            raise CallError(f"{SELECT_NAME} works on videos only. To look closer at an image, use {CROP_NAMES[0]}.")
        if not isinstance(numbers, list) or not 1 <= len(numbers) <= MAX_SELECTED:
            raise CallError(f"target_frames must be a list of 1 to {MAX_SELECTED} frame numbers.")
        chosen = [_number_in(number, 1, self.frames, "Each of target_frames") for number in numbers]
        return [self._whole(number - 1, CROP_CELLS[1]) for number in chosen]

    def _target(self, number: object) -> Region:
        if self.frames and not self.added:
            return self.inputs[_number_in(number, 1, len(self.inputs), "target_image") - 1]
        first = 2 if self.frames else 1
        numbered = [*self.inputs[self.frames :], *self.added]
        return numbered[_number_in(number, first, self.count, "target_image") - first]

    def _crop(self, target: Region, fractions: tuple[float, float, float, float]) -> Region:
        x1, y1, x2, y2 = fractions
        left, top, right, bottom = target.box
        width, height = right - left, bottom - top
        box = (
            left + round(max(x1 - PADDING, 0) * width),
            top + round(max(y1 - PADDING, 0) * height),
            left + round(min(x2 + PADDING, 1) * width),
            top + round(min(y2 + PADDING, 1) * height),
        )
        size = (box[2] - box[0], box[3] - box[1])
        if min(size) <= CELL:
            raise CallError(f"The region is {size[0]}x{size[1]} pixels, and both sides must exceed {CELL}.")
        return self._cut(target.source, box, _fit(size, *CROP_CELLS))

    def _whole(self, source: int, cells: int) -> Region:
        with Image.open(io.BytesIO(self._sources[source])) as image:
            size = image.size
        if size[0] * size[1] <= cells * CELL**2:
            return Region(source, (0, 0, *size), size, self._sources[source])
        return self._cut(source, (0, 0, *size), _fit(size, 1, cells))

    def _cut(self, source: int, box: Box, size: Size) -> Region:
        """Cut from the source, so that a crop of a crop loses nothing."""
        return Region(source, box, size, _DECODER.submit(_resampled, self._sources[source], box, size).result())


def _resampled(data: bytes, box: Box, size: Size) -> bytes:
    encoded = io.BytesIO()
    with Image.open(io.BytesIO(data)) as image:
        pixels = image if image.mode in ("L", "RGB") else image.convert("RGB")
        cut = pixels.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=3).convert("RGB")
        if image.format == "PNG":
            cut.save(encoded, "PNG", compress_level=1)
        else:
            cut.save(encoded, "JPEG", quality=95, subsampling=0)
    return encoded.getvalue()


def _is_number(value: object) -> TypeGuard[float]:
    # The bound also turns away NaN, and integers too large for a float.
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e9


def _number_in(value: Any, first: int, last: int, what: str) -> int:
    if not _is_number(value) or value != int(value) or not first <= value <= last:
        raise CallError(f"{what} must be a whole number from {first} to {last}, not {json.dumps(value)[:40]}.")
    return int(value)


def _fractions(bbox: object, size: Size, thousandths: bool) -> tuple[float, float, float, float]:
    if not isinstance(bbox, list) or len(bbox) != 4 or not all(map(_is_number, bbox)):
        raise CallError("bbox_2d must be four numbers: [x1, y1, x2, y2].")
    # No one means a box within the first pixel, so 1.0, and a slight overshoot, are fractions too.
    width, height = (1, 1) if max(bbox) < 2 else (1000, 1000) if thousandths else size
    x1, y1, x2, y2 = bbox[0] / width, bbox[1] / height, bbox[2] / width, bbox[3] / height
    if x2 <= x1 or y2 <= y1:
        raise CallError("bbox_2d is [x1, y1, x2, y2] from the top left, so x2 must exceed x1, and y2 must exceed y1.")
    if x1 >= 1 or y1 >= 1 or x2 <= 0 or y2 <= 0:
        raise CallError(f"bbox_2d lies outside the image ({size[0]}x{size[1]} pixels). Give fractions from 0 to 1.")
    return x1, y1, x2, y2


def _fit(size: Size, fewest: int, most: int) -> Size:
    """Return the nearest size in whole cells whose number is within the bounds."""
    width, height = size[0] / CELL, size[1] / CELL
    across, down = max(round(width), 1), max(round(height), 1)
    if across * down > most:
        scale = math.sqrt(most / (width * height))
        across, down = max(math.floor(width * scale), 1), max(math.floor(height * scale), 1)
    elif across * down < fewest:
        scale = math.sqrt(fewest / (width * height))
        across, down = math.ceil(width * scale), math.ceil(height * scale)
    return across * CELL, down * CELL
