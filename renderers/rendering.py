"""Blocks to images, with the record of how they were drawn."""

import functools
import io
import itertools
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray
from PIL import Image

from ..errors import RenderError
from ..vision.pictures import Prepared, prepared, stored_image_uri
from .blocks import Block, Code, FollowUp, Picture, Table, Text, transcript
from .dense.marks import legend, substitution_mark
from .distortion import Warp, distort, warp_of
from .fitting import count_tokens, fit_budget, fit_geometry
from .flow import holds_code, with_markdown_tables
from .geometry import PageGeometry, PageLayout
from .layout import Drawable, choose_geometry, lay_out
from .model_pages import Framer, Groups, Layout, budget_of, sized_layout
from .noise import add_lighting, with_grain
from .painting import Pixels, encode, paint, paint_ink, to_image
from .style import Style, load_style
from .text.colors import ansi_spans
from .text.shaping import REASONS, Substitution
from .words import Word, page_texts, sheet_words

RENDERER_VERSION = 3  # raised by any change that moves a pixel
_SHOWN_PAGES = 8
_PAGE_CSS = "display:block;max-width:100%;margin:4px 0;border:1px solid #8888"


class Rendering:
    """Laid-out content. Pages are painted one at a time, when asked for."""

    def __init__(self, blocks: Sequence[Block], style: Style, seed: int, key: str, alone: bool = True) -> None:
        """`alone` is whether a model will get these images and no others."""
        self._blocks, self._style = blocks, style
        self._row_label, self._noise_label = f"{seed}\0{key}", f"{seed}\0{style.noise_seed}\0{key}"
        parts = _parts(blocks)
        groups = [_with_tables(part) if style.markdown else part for part in parts if isinstance(part, list)]
        geometry = choose_geometry(list(itertools.chain.from_iterable(groups)), style, seed, key)
        self._cost: dict[str, Any] = {}
        if groups and (style.model or style.dense or style.compression):
            layout = self._framed(Framer(groups, style, alone and len(groups) == len(parts)), geometry)
        else:
            layout = self._laid_out(groups, geometry)
        self._geometry, sheets = layout.geometry, iter(layout.sheets)
        self._images: list[PageLayout | Prepared] = []
        self._follow_ups: list[int] = []  # the image on which each starts
        for part in parts:
            if isinstance(part, Picture):
                self._images.append(prepared(part.data))
            else:
                if isinstance(part[0], FollowUp):
                    self._follow_ups.append(len(self._images))
                self._images += next(sheets)
        self._sheets = {index: image for index, image in enumerate(self._images) if isinstance(image, PageLayout)}
        self._digests: dict[int, bytes] = {}
        self._ahead: dict[int, Pixels] = {}

    def _laid_out(self, groups: Groups, geometry: PageGeometry) -> Layout:
        style = self._style
        geometry = fit_geometry(groups, geometry, style)
        if style.token_budget:
            geometry = fit_budget(groups, geometry, style)
        sheets = [lay_out(group, geometry, style) for group in groups]
        if style.token_budget:
            used = count_tokens(itertools.chain.from_iterable(sheets), style.token_size)
            self._cost = {"budget": style.token_budget, "used": used, "token_size": style.token_size}
        return Layout(geometry, sheets)

    def _framed(self, framer: Framer, geometry: PageGeometry) -> Layout:
        style, budget = self._style, budget_of(framer)
        layout = sized_layout(framer, geometry, budget)
        if budget:
            unit = {"model": framer.profile.name} if style.model else {"token_size": style.token_size}
            self._cost = {"budget": budget, "used": framer.tokens(layout), **unit}
        return layout

    def __repr__(self) -> str:
        sizes = ", ".join(f"{width} x {height}" for width, height in self.sizes[:_SHOWN_PAGES])
        return f"<Rendering of {len(self._images)} image(s): {sizes}{', ...' * (len(self._images) > _SHOWN_PAGES)}>"

    def _repr_html_(self) -> str:
        """Return the first pages, for notebooks."""
        shown = [stored_image_uri(file) for file in itertools.islice(self.files(), _SHOWN_PAGES)]
        images = "".join(f'<img src="{uri}" alt="page {n}" style="{_PAGE_CSS}">' for n, uri in enumerate(shown, 1))
        more = len(self._images) - len(shown)
        return f"<div>{images}{f'<p>and {more:,} more in .pages</p>' if more else ''}</div>"

    @functools.cached_property
    def pages(self) -> list[Image.Image]:
        """The images before encoding."""
        return [
            to_image(self._pixels(index)) if isinstance(image, PageLayout) else Image.open(io.BytesIO(image.data))
            for index, image in enumerate(self._images)
        ]

    @property
    def font_size(self) -> int:
        """In pixels: what the style's range, or its budget, came to."""
        return self._geometry.size

    @functools.cached_property
    def marks(self) -> set[str]:
        """The marks and escapes that the dense style drew."""
        if not self._style.dense:
            return set()
        runs = (run for sheet in self._sheets.values() for line in sheet.lines for run in line.runs)
        return {mark for run in runs for mark in run.marks}.union(map(substitution_mark, self.substitutions))

    @property
    def legend(self) -> str:
        """What a model must be told to read the pages: the meaning of their marks. Empty if they have none."""
        return legend(self.marks) if self._style.dense else ""

    @property
    def ansi_sequences(self) -> int:
        """How many of a terminal's escape sequences were drawn as colours or dropped."""
        return 0 if self._style.ansi == "escape" else len(ansi_spans(transcript(self._blocks)))

    @functools.cached_property
    def page_texts(self) -> list[str]:
        """The source of what each image shows, and "" for a picture. Those of one text add up to exactly that text."""
        texts = iter(page_texts(self._blocks, list(self._sheets.values()), self._style))
        return [next(texts) if isinstance(image, PageLayout) else "" for image in self._images]

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """Each image's width and height, known without painting it."""
        return [(image.width, image.height) if isinstance(image, PageLayout) else image.size for image in self._images]

    @functools.cached_property
    def words(self) -> list[Word]:
        """In reading order. A table's header counts again on each page that repeats it."""
        words: list[Word] = []
        for index, sheet in self._sheets.items():
            own = [word for word in sheet_words(sheet, index) if word.text or not self._style.dense]
            if warp := self._warp(index):
                boxes = warp.boxes([word.box for word in own])
                own = [Word(word.text, index, box) for word, box in zip(own, boxes, strict=True)]
            words += own
        return words

    def paint_ahead(self) -> None:
        """Paint the first page now. Done for a batch before any is encoded, this work finds the CPU's caches warm."""
        if 0 in self._sheets:
            self._ahead[0] = self._lit(0)

    def encoded(self) -> list[bytes]:
        """Return the images as files, in the style's format. Pictures keep theirs."""
        return list(self.files())

    def files(self) -> Iterator[bytes]:
        """Yield what `encoded` returns, one image at a time."""
        style = self._style
        for index, image in enumerate(self._images):
            yield (
                encode(self._pixels(index), style.format, style.quality)
                if isinstance(image, PageLayout)
                else image.data
            )

    def ink(self) -> list[NDArray[np.bool_]]:
        """Return, for each image, the pixels that any ink touches. All of a source picture counts."""
        return [
            self._ink(index) if isinstance(image, PageLayout) else np.ones(image.size[::-1], bool)
            for index, image in enumerate(self._images)
        ]

    def _ink(self, index: int) -> NDArray[np.bool_]:
        page, warp = paint_ink(self._sheets[index]), self._warp(index)
        return (warp.apply(page, 255) if warp else page) < 255

    def record(self) -> dict[str, Any]:
        """Return how it was drawn, as JSON holds it. This is cheapest after `encoded` or `pages`."""
        sizes = [list(size) for size in self.sizes]
        digest = xxhash.xxh3_128(repr(sizes).encode())
        for index, image in enumerate(self._images):
            if isinstance(image, PageLayout) and index not in self._digests:
                self._pixels(index)
            digest.update(self._digests[index] if isinstance(image, PageLayout) else image.digest)
        substitutions = [{**found._asdict(), "count": count} for found, count in self.substitutions.items()]
        return (self._settings() if self._sheets else {}) | {
            "substitutions": substitutions,
            "pixel_hash": digest.hexdigest(),
            "sizes": sizes,
            "drawn": [isinstance(image, PageLayout) for image in self._images],
        }

    def _settings(self) -> dict[str, Any]:
        geometry, style, kinds = self._geometry, self._style, {type(block) for block in self._blocks}
        settings: dict[str, Any] = {
            "font": _font_name(geometry.font),
            "size": geometry.size,
            "width": max(sheet.width for sheet in self._sheets.values()),
            "padding": geometry.padding,
            "noise": list(style.noises),
        }
        if Code in kinds or (not style.dense and any(holds_code(block, style) for block in self._blocks)):
            settings |= {
                "code_font": _font_name(geometry.font if style.dense else geometry.code_font),
                "highlight": style.highlight,
            }
        if geometry.forms:
            settings["han_forms"] = geometry.forms
        if self._follow_ups:
            settings["follow_ups"] = self._follow_ups
        if Table in kinds:
            settings["table_engine"] = style.table_engine
        if style.latex:
            formulas = [each for sheet in self._sheets.values() for line in sheet.lines for each in line.formulas]
            settings["latex"] = {"typeset": formulas.count(True), "as_source": formulas.count(False)}
        if count := self.ansi_sequences:
            settings["ansi_sequences"] = count
        if style.profile:
            settings["model"] = style.profile.name
        if self.legend:
            settings["legend"] = self.legend
        if self._cost:
            settings["vision_tokens"] = self._cost
        return settings

    @functools.cached_property
    def substitutions(self) -> Counter[Substitution]:
        return Counter(found for sheet in self._sheets.values() for item in sheet.items for found in item.substitutions)

    def _warp(self, index: int) -> Warp | None:
        sheet, style = self._sheets[index], self._style
        if not (style.scan or style.handwriting):
            return None
        return warp_of(sheet.width, sheet.height, self.font_size, style, f"{self._row_label}\0{index}")

    def _lit(self, index: int) -> Pixels:
        style, label = self._style, f"{self._noise_label}\0{index}"
        page = paint(self._sheets[index], style.colors)
        if warp := self._warp(index):
            distort(page, warp, self.font_size, style, label)
        add_lighting(page, style.noises, style.darkening, label)
        return page

    def _pixels(self, index: int) -> Pixels:
        page = self._ahead.pop(index) if index in self._ahead else self._lit(index)
        page = with_grain(page, self._style, f"{self._noise_label}\0{index}")
        self._digests[index] = xxhash.xxh3_128_digest(page.data)
        return page


def render(blocks: Sequence[Block], style: Style, *, seed: int, key: str, strict: bool = False) -> Rendering:
    """Lay out the row whose id is `key`. Its pixels depend on these arguments and `RENDERER_VERSION` alone."""
    rendering = Rendering(blocks, style, seed, key)
    if strict and rendering.substitutions:
        found = ", ".join(
            f"{code_point} ({REASONS[reason]})" for code_point, reason in itertools.islice(rendering.substitutions, 10)
        )
        raise RenderError(f"The text holds {found}. Mend the text, or leave out strict to draw a visible escape.")
    return rendering


def _parts(blocks: Sequence[Block]) -> list[list[Drawable] | Picture]:
    """Return each picture by itself, and the blocks between pictures together."""
    parts: list[list[Drawable] | Picture] = []
    for block in blocks:
        if isinstance(block, Picture):
            parts.append(block)
        elif parts and isinstance(parts[-1], list) and not isinstance(block, FollowUp):
            parts[-1].append(block)
        else:
            parts.append([block])
    return parts


def _with_tables(blocks: Sequence[Drawable]) -> list[Drawable]:
    return [
        piece for block in blocks for piece in (with_markdown_tables(block) if isinstance(block, Text) else [block])
    ]


def _font_name(font: str) -> str:
    """Return the name without the folder of a user's file, which would be published with the row."""
    return Path(font).name if "." in font else font


def render_text(
    text: str, seed: int = 0, style: str | Path | Style = "paper", *, language: str | None = None, strict: bool = False
) -> Rendering:
    """Draw `text` in a style. With a `language` it is code, and is set in equal cells."""
    if not isinstance(text, str):
        raise RenderError(f"render_text takes a string, not {type(text).__name__}. Decode or format it first.")
    return _render(Code(text, language) if language else Text(text), seed, style, strict)


def render_table(
    columns: Iterable[object],
    rows: Iterable[Iterable[object]],
    seed: int = 0,
    style: str | Path | Style = "paper",
    *,
    strict: bool = False,
) -> Rendering:
    """Draw a table. Strings are drawn as they are, `None` as `null`, and other cells as `str` gives them."""
    return _render(Table(_listed(columns), [_listed(row) for row in _listed(rows)]), seed, style, strict)


def _listed(values: object) -> list[object]:
    # A string or a dict would iterate as letters or keys, and be drawn wrongly in silence.
    if isinstance(values, str | bytes | dict) or not isinstance(values, Iterable):
        raise RenderError(f"A table's columns and rows must be lists, not {type(values).__name__}.")
    return list(values)


def _render(block: Block, seed: int, style: str | Path | Style, strict: bool) -> Rendering:
    try:
        whole = operator.index(seed)
    except TypeError:
        raise RenderError(f"The seed must be a whole number, not {seed!r}.") from None
    return render([block], load_style(style), seed=whole, key="", strict=strict)
