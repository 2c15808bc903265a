"""Where each word was drawn, and which part of the text each page shows."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .blocks import Block, Code, Table, Text
from .fonts.loading import EM
from .geometry import Box, PageLayout, PlacedLine, Strip
from .style import Style
from .text.breaking import word_runs
from .text.colors import ansi_spans, without_ansi


@dataclass(frozen=True, slots=True)
class Word:
    """Characters between spaces, or the part of them on one line. The box holds all their ink."""

    text: str
    page: int
    box: Box  # left, top, right, bottom; the last two are exclusive


def sheet_words(sheet: PageLayout, page: int) -> Iterator[Word]:
    for item in sheet.items:
        if isinstance(item, PlacedLine):
            yield from _line_words(item, page)
        else:
            for text, (left, top, right, bottom) in item.words:
                yield Word(text, page, (item.x + left, item.y + top, item.x + right, item.y + bottom))


def _line_words(placed: PlacedLine, page: int) -> Iterator[Word]:
    joined, all_runs, size = placed.line.joined, word_runs(placed.line), placed.size
    starts = [index for index in range(len(all_runs)) if not (joined and joined[index])]
    for start, end in itertools.pairwise([*starts, len(all_runs)]):
        runs = all_runs[start:end]
        # A direction mark may be placed far from the word that it is typed in.
        visible = [(run, x) for run, x in runs if run.right > run.left] or runs
        left, right = min(x + run.left for run, x in visible), max(x + run.right for run, x in visible)
        # A third of a pixel on each side covers the rounding of glyph positions.
        left, right = (left * size - EM // 3) // EM, -((-right * size - EM // 3) // EM)
        text = "".join(run.text for run, _ in runs)
        yield Word(text, page, (placed.x + left, placed.top, placed.x + right, placed.bottom))


def page_texts(blocks: Sequence[Block], sheets: Sequence[PageLayout], style: Style) -> list[str]:
    """Return the source of what each sheet shows. The rows of a `Table` are given as Markdown."""
    source = "\n".join(block.text for block in blocks if isinstance(block, Text | Code))
    # Each page's stretches of text and of tables. A table that was typed in the text is part of the text.
    stretches = [
        (page, names, list(strips))
        for page, sheet in enumerate(sheets)
        for names, strips in itertools.groupby(sheet.strips, lambda strip: strip.names)
    ]
    texts = iter(_divided(source, [strips for _, names, strips in stretches if not names], style))
    pages = [""] * len(sheets)
    for page, names, strips in stretches:
        piece = Table(names, [row for strip in strips for row in strip.rows]).text if names else next(texts)
        pages[page] += "\n" * (pages[page][-1:] not in ("", "\n")) + piece
    return pages


def _divided(source: str, stretches: Sequence[Sequence[Strip]], style: Style) -> list[str]:
    """Return the source, cut before each stretch's first word, or before its line's start if it opens one."""
    hidden = [] if style.ansi == "escape" else ansi_spans(source)
    shown = without_ansi(source) if hidden else source
    cuts, done = [], 0
    for strips in stretches:
        cut = None
        lines = (item.line for strip in strips for item in strip.items if isinstance(item, PlacedLine))
        for text in (run.text for line in lines for run in line.runs if run.text):
            if (at := shown.find(text, done)) >= 0:
                cut = (shown.rfind("\n", done, at) + 1 or at) if cut is None else cut
                done = at + len(text)
        cuts.append(done if cut is None else cut)
    for start, end in hidden:
        cuts = [cut + end - start if cut > start else cut for cut in cuts]
    return [source[start:end] for start, end in itertools.pairwise([0, *cuts[1:], len(source)])]
