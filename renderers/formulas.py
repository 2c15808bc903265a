"""Typesets LaTeX formulas with matplotlib's mathtext. Whatever it cannot set faithfully stays as source."""

import contextlib
import functools
import logging
import re
from collections import Counter
from collections.abc import Iterator

import matplotlib.style
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from numpy.typing import NDArray

from .geometry import PageGeometry
from .text.lines import Formula
from .text.shaping import Run

# A single dollar opens only before a non-space, and closes only after one and before no digit or capital:
# "$5 to $9" is money, and "$HOME/$USER" is shell.
_FORMULA = re.compile(
    r"(?<!\\)(?:\$\$([^$]{1,400})\$\$|\$(?!\s)([^$]{1,400})(?<![\s\\])\$(?![\dA-Z])|\\\((.{1,400}?)\\\)|\\\[(.{1,400}?)\\\])"
)
_DEEPEST = 6  # the parser's time explodes with nesting


def typeset(paragraph: str, geometry: PageGeometry, room: int, notes: Counter[str]) -> list[Formula]:
    formulas = []
    for found in _FORMULA.finditer(paragraph):
        raster = _rasterise(found[found.lastindex or 0], geometry.size)
        if raster is None or geometry.units(raster[0].shape[1] + 2) > room:
            notes["as_source"] += 1
            continue
        notes["typeset"] += 1
        pixels, depth = raster
        advance = geometry.units(pixels.shape[1] + 1)
        top, bottom = geometry.units(pixels.shape[0] - depth), geometry.units(depth)
        formulas.append(Formula(*found.span(), Run(found[0], advance, b"", 0, advance, top, bottom, stamp=pixels)))
    return formulas


@functools.lru_cache(256)
def _rasterise(source: str, size: int) -> tuple[NDArray[np.uint8], int] | None:
    """The formula's pixels, and how many of their rows lie below the baseline."""
    if not (source.isascii() and source.isprintable()) or _nesting(source) > _DEEPEST:
        return None
    font = FontProperties(family="DejaVu Sans", size=size * 1.1, math_fontfamily="stix")
    try:
        with matplotlib.style.context("default"), _warnings_as_errors():
            raster = MathTextParser("agg").parse(f"${source}$", dpi=72, prop=font)
    except (ValueError, RuntimeError):
        return None
    coverage = np.asarray(raster.image)
    inked = np.flatnonzero(coverage.any(axis=0))
    if not len(inked):
        return None
    return 255 - coverage[:, inked[0] : inked[-1] + 1], min(max(round(raster.depth), 0), coverage.shape[0])


def _nesting(source: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[{}]|\\left|\\right", source):
        depth += 1 if bracket in ("{", "\\left") else -1
        deepest = max(deepest, depth)
    return deepest


@contextlib.contextmanager
def _warnings_as_errors() -> Iterator[None]:
    """Mathtext draws a dummy for a symbol that it lacks, and only logs it."""

    def refuse(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            raise ValueError(record.getMessage())
        return False

    logger = logging.getLogger("matplotlib.mathtext")
    level = logger.level
    logger.setLevel(logging.WARNING)
    logger.addFilter(refuse)
    try:
        yield
    finally:
        logger.removeFilter(refuse)
        logger.setLevel(level)
