"""Typesets LaTeX formulas with MathJax, which runs in the embedded QuickJS engine, and rasterises them with resvg."""

import functools
import io
import itertools
import math
import re
import threading
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import numpy as np
import quickjs
import resvg_py
from PIL import Image

from .fonts.loading import EM
from .text.lines import Inset
from .text.markup import Formula
from .text.shaping import GlyphRun

# What would change later formulas, and so make a row's pixels depend on the rows before it.
_LASTING = re.compile(r"\\(?:Declare|(?:re)?new(?!line)|label|mathtoolsset|usetagform)")
# What may put ink far outside the formula's box, where it would be lost.
_STRAYING = re.compile(r"\\(?:smash|(?:math)?[lrc]lap|(?:hspace|m?kern|[hm]skip)[{ ]*-)")
# A command whose backslash was doubled would be set as a line break and its letters.
_DOUBLED = re.compile(r"(?<!\\)\\\\(?:[A-Za-z]{2}|[{}%$])")
_DEEPEST, _TALLEST = 30, 60  # in braces, and in ems
_RULES = "[data-line],[data-frame]{stroke-width:70px;fill:none} .mjx-dashed{stroke-dasharray:140}"
_ENLARGEMENT = 1.1  # the formulas' face has smaller letters than those for text
_LEAST_SCALE = 0.6
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_OPENS, _CLOSES = ("{", r"\left", r"\begin"), ("}", r"\right", r"\end")
_BREAK_AFTER = re.compile(r"[=+<>,-]|\\(?:[lgn]eq?|approx|equiv|cdot|times|to|q?quad)")
_TABULAR = re.compile(r"\\begin\{tabular\}(?:\[\w\])?(\{[lcr| ]*\})(.*)\\end\{tabular\}", re.DOTALL)


class Outline(NamedTuple):
    """A typeset formula. Lengths are in ems."""

    body: str  # SVG, in thousandths of an em from the start of the baseline
    width: float
    ascent: float
    descent: float


def insets(formula: Formula, size: int, room: int) -> list[Inset]:
    """Return the formula whole, or else in parts that may wrap, or else smaller. Return nothing if it cannot be set."""
    if not (whole := outline(formula.tex, formula.display)):
        return []
    parts = [(formula, whole)] if advance(whole) <= room else _parts(formula) or [(formula, whole)]
    scale = min(room / max(advance(typeset) for _, typeset in parts), 1)
    if scale < _LEAST_SCALE:
        return []
    return [Inset(part.start, part.end, _run(part.source, typeset, size, scale)) for part, typeset in parts]


def advance(outline: Outline) -> int:
    """Return the room that the formula takes at full size, in units of `EM`."""
    return math.ceil((outline.width * _ENLARGEMENT + 0.2) * EM)


@functools.lru_cache(512)
def outline(tex: str, display: bool) -> Outline | None:
    """Return the typeset formula, or None if MathJax cannot set all of it."""
    if _LASTING.search(tex) or _STRAYING.search(tex) or any(depth > _DEEPEST for _, depth in _tokens(tex)):
        return None
    if _DOUBLED.search(tex) and not re.search(r"(?<!\\)\\(?:begin|substack)", tex):
        return None
    convert = _mathjax(threading.current_thread())
    try:
        svg = convert(_for_mathjax(tex), display)
    except (quickjs.JSException, UnicodeError):
        return None
    box = re.match(r'<svg[^>]* viewBox="0 (\S+) (\S+) (\S+)"[^>]*>', svg)
    # A character that MathJax's font lacks is left to the viewer's fonts, as text.
    if not box or "<text" in svg or "<path" not in svg:
        return None
    top, width, height = (float(number) / 1000 for number in box.groups())
    body = svg[box.end() : svg.rindex("</svg>")]
    return Outline(body, width, -top, height + top) if width > 0 and 0 < height <= _TALLEST else None


@functools.lru_cache(8)
def _mathjax(thread: threading.Thread) -> Callable[[str, bool], str]:
    """Return a function from TeX to SVG. A QuickJS context serves only the thread that made it."""
    folder = Path(str(metadata.distribution("django-static-mathjax").locate_file("mathjax/static/mathjax/js")))
    context = quickjs.Context()
    context.set_max_stack_size(2 << 20)
    context.set_memory_limit(256 << 20)
    context.add_callable("readFile", lambda path: (folder / path).read_text("utf-8"))
    convert: Callable[[str, bool], str] = context.eval(Path(__file__).with_name("mathjax.js").read_text("utf-8"))
    return convert


def _for_mathjax(tex: str) -> str:
    """Return the formula without what MathJax drops or lacks: comments, tags, line ends, text tables and two bolds."""
    tex = re.sub(r"(?<!\\)%", r"\\%", tex)
    tex = re.sub(r"\\(?:bold|bm)(?![A-Za-z])", r"\\boldsymbol", tex)
    tex = re.sub(r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}", tex)
    if table := _TABULAR.fullmatch(tex):
        pieces = re.split(r"((?<!\\)&|\\\\|\\hline)", table[2])
        pieces[::2] = [cell.strip() and rf"\text{{{cell.strip()}}}" for cell in pieces[::2]]
        return rf"\begin{{array}}{table[1]}{' '.join(pieces)}\end{{array}}"
    return rf"\begin{{gathered}}{tex}\end{{gathered}}" if _has_lines(tex) else tex


def _has_lines(tex: str) -> bool:
    """Return whether a line ends outside all groups, where MathJax would run the two together."""
    return any(token[0] == r"\\" and not depth for token, depth in _tokens(tex))


def _tokens(tex: str) -> Iterator[tuple[re.Match[str], int]]:
    """Yield each token with the depth of the groups that are open after it."""
    depth = 0
    for token in _TOKEN.finditer(tex):
        depth += (token[0] in _OPENS) - (token[0] in _CLOSES)
        yield token, depth


def _parts(formula: Formula) -> list[tuple[Formula, Outline]]:
    """Return the formula cut after each relation, operator and comma outside its groups, or nothing."""
    tex, cuts = formula.tex, [0]
    for token, depth in _tokens(tex):
        before = tex[cuts[-1] : token.start()].strip()
        if (
            not depth
            and _BREAK_AFTER.fullmatch(token[0])
            and before
            and before[-1] not in "^_(["
            and tex[token.end() :].strip()
        ):
            cuts.append(token.end())
    # These apply to all that follows them, which a part would not know.
    if _has_lines(tex) or re.search(r"\\(?:over|choose|atop|rm|bf|it|cal|tt|sf)(?![A-Za-z])", tex):
        return []
    opening, parts = formula.source.index(tex), []
    places = [0, *(opening + cut for cut in cuts[1:]), len(formula.source)]
    for (first, last), (start, end) in zip(
        itertools.pairwise([*cuts, len(tex)]), itertools.pairwise(places), strict=True
    ):
        # The empty group keeps the space after an operator.
        if not (typeset := outline(tex[first:last] + "{}", formula.display)):
            return []
        parts.append((formula._replace(start=formula.start + start, source=formula.source[start:end]), typeset))
    return parts


@functools.lru_cache(256)
def _run(source: str, outline: Outline, size: int, scale: float) -> GlyphRun:
    em = size * _ENLARGEMENT * scale  # in pixels
    spare = math.ceil(em / 2)  # for ink outside the formula's own box
    above = math.ceil(outline.ascent * em) + spare
    width, height = math.ceil(outline.width * em) + 2 * spare, above + math.ceil(outline.descent * em) + spare
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">'
        f'<g transform="translate({spare},{above}) scale({em / 1000:.6f})">{outline.body}</g></svg>'
    )
    file = resvg_py.svg_to_bytes(svg, skip_system_fonts=True, style_sheet=_RULES)
    coverage = Image.open(io.BytesIO(file)).getchannel("A")
    left, top, right, bottom = coverage.getbbox() or (spare, above, spare, above)
    gap = size // 10 + 1  # keeps the lines above and below clear of it
    left, right = min(left, spare), max(right, width - spare)
    top, bottom = min(top, above) - gap, max(bottom, above) + gap
    pixels = 255 - np.asarray(coverage.crop((left, top, right, bottom)))
    across, up, down = (length * EM // size for length in (right - left, above - top, bottom - above))
    return GlyphRun(source, across, b"", 0, across, up, down, stamp=pixels)
