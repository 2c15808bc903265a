"""Blocks to images, with the record of how they were drawn."""

import functools
import io
import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray
from PIL import Image

from ..errors import RenderError
from ..vision.pictures import Prepared, prepared
from .blocks import Block, Code, FollowUp, Picture, Table
from .budget import count_tokens, fit_budget
from .encoding import encode, to_image
from .fitting import fit_look
from .geometry import Sheet
from .layout import Drawable, choose_look, lay_out
from .noise import add_lighting, with_grain
from .painting import Pixels, paint, paint_ink
from .style import Style
from .text.shaping import Substitution
from .words import Word, sheet_words

RENDERER_VERSION = 2  # raised by any change that moves a pixel


class Rendering:
    """Laid-out content. Pages are painted one at a time, when asked for."""

    def __init__(self, blocks: Sequence[Block], style: Style, seed: int, key: str) -> None:
        self._blocks, self._style = blocks, style
        self._noise_label = f"{seed}\0{style.noise_seed}\0{key}"
        parts = _parts(blocks)
        groups = [part for part in parts if isinstance(part, list)]
        self._look = choose_look(list(itertools.chain.from_iterable(groups)), style, seed, key)
        self._look = fit_look(groups, self._look, style)
        if style.token_budget:
            self._look = fit_budget(groups, self._look, style)
        self._formulas: Counter[str] = Counter()
        self._images: list[Sheet | Prepared] = []
        self._follow_ups: list[int] = []  # the image on which each starts
        for part in parts:
            if isinstance(part, Picture):
                self._images.append(prepared(part.data))
            else:
                if isinstance(part[0], FollowUp):
                    self._follow_ups.append(len(self._images))
                self._images += lay_out(part, self._look, style, self._formulas)
        self._sheets = {index: image for index, image in enumerate(self._images) if isinstance(image, Sheet)}
        self._digests: dict[int, bytes] = {}
        self._ahead: dict[int, Pixels] = {}

    @functools.cached_property
    def pages(self) -> list[Image.Image]:
        """The images before encoding."""
        return [
            to_image(self._pixels(index)) if isinstance(image, Sheet) else Image.open(io.BytesIO(image.data))
            for index, image in enumerate(self._images)
        ]

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """Each image's width and height, known without painting it."""
        return [(image.width, image.height) if isinstance(image, Sheet) else image.size for image in self._images]

    @functools.cached_property
    def words(self) -> list[Word]:
        """In reading order. A table's header counts again on each page that repeats it."""
        return [word for index, sheet in self._sheets.items() for word in sheet_words(sheet, index, self._look.size)]

    def paint_ahead(self) -> None:
        """Paint the first page now. Done for a batch before any is encoded, this work finds the CPU's caches warm."""
        if 0 in self._sheets:
            self._ahead[0] = self._lit(0)

    def encoded(self) -> list[bytes]:
        """The images as files, in the style's format. Pictures keep theirs."""
        style = self._style
        return [
            encode(self._pixels(index), style.format, style.quality) if isinstance(image, Sheet) else image.data
            for index, image in enumerate(self._images)
        ]

    def ink(self) -> list[NDArray[np.bool_]]:
        """For each image, the pixels that any ink touches. All of a source picture counts."""
        return [
            paint_ink(image, self._look.size) < 255 if isinstance(image, Sheet) else np.ones(image.size[::-1], bool)
            for image in self._images
        ]

    def record(self) -> dict[str, Any]:
        """What was drawn with, as JSON holds it. Cheapest after `encoded` or `pages`, which hash what they paint."""
        sizes = [list(size) for size in self.sizes]
        digest = xxhash.xxh3_128(repr(sizes).encode())
        for index, image in enumerate(self._images):
            if isinstance(image, Sheet) and index not in self._digests:
                self._pixels(index)
            digest.update(self._digests[index] if isinstance(image, Sheet) else image.digest)
        substitutions = [{**found._asdict(), "count": count} for found, count in self._substitutions.items()]
        return (self._settings() if self._sheets else {}) | {
            "substitutions": substitutions,
            "pixel_hash": digest.hexdigest(),
            "sizes": sizes,
            "drawn": [isinstance(image, Sheet) for image in self._images],
        }

    def _settings(self) -> dict[str, Any]:
        look, style, kinds = self._look, self._style, {type(block) for block in self._blocks}
        settings: dict[str, Any] = {
            "font": _font_name(look.font),
            "size": look.size,
            "width": max(sheet.width for sheet in self._sheets.values()),
            "padding": look.padding,
            "noise": list(style.noises),
        }
        if Code in kinds:
            settings |= {"code_font": _font_name(look.code_font), "highlight": style.highlight}
        if self._follow_ups:
            settings["follow_ups"] = self._follow_ups
        if Table in kinds:
            settings["table_engine"] = style.table_engine
        if style.latex:
            settings["latex"] = {"typeset": self._formulas["typeset"], "as_source": self._formulas["as_source"]}
        if style.token_budget:
            used = count_tokens(self._sheets.values(), style.token_size)
            settings["vision_tokens"] = {"budget": style.token_budget, "used": used, "token_size": style.token_size}
        return settings

    @functools.cached_property
    def _substitutions(self) -> Counter[Substitution]:
        return Counter(found for sheet in self._sheets.values() for item in sheet.items for found in item.substitutions)

    def _lit(self, index: int) -> Pixels:
        page = paint(self._sheets[index], self._look.size, self._style.colors)
        add_lighting(page, self._style, f"{self._noise_label}\0{index}")
        return page

    def _pixels(self, index: int) -> Pixels:
        page = self._ahead.pop(index) if index in self._ahead else self._lit(index)
        page = with_grain(page, self._style, f"{self._noise_label}\0{index}")
        self._digests[index] = xxhash.xxh3_128_digest(page.data)
        return page


def render(blocks: Sequence[Block], style: Style, *, seed: int, key: str, strict: bool = False) -> Rendering:
    """The pixels depend on these arguments and `RENDERER_VERSION` alone. `key` is the row's id."""
    rendering = Rendering(blocks, style, seed, key)
    if strict and rendering._substitutions:
        found = ", ".join(
            f"{code_point} ({'a control character' if reason == 'control' else 'no font has it'})"
            for code_point, reason in itertools.islice(rendering._substitutions, 10)
        )
        raise RenderError(f"The text holds {found}. Mend the text, or leave out strict to draw a visible escape.")
    return rendering


def _parts(blocks: Sequence[Block]) -> list[list[Drawable] | Picture]:
    """Each picture by itself, and the blocks between pictures together."""
    parts: list[list[Drawable] | Picture] = []
    for block in blocks:
        if isinstance(block, Picture):
            parts.append(block)
        elif parts and isinstance(parts[-1], list) and not isinstance(block, FollowUp):
            parts[-1].append(block)
        else:
            parts.append([block])
    return parts


def _font_name(font: str) -> str:
    """Without the folder of a user's file, which would be published with the row."""
    return Path(font).name if "." in font else font
