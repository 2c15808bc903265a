"""Finds the parts of a text whose columns matter: fenced blocks, grids, and aligned or tab-separated columns."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .characters import beyond_ascii
from .lines import TAB_SPACES, Stops
from .lists import Items

# An opening fence may follow a label, as in "Question: ```python".
_OPENING = re.compile(r"(?P<label>[^`]*?)(?P<fence>`{3,}|(?<![^ \t])~{3,}(?!~))[ \t]*(?P<language>[\w+#.-]*+)[^`]*")
_GRID_LINE = re.compile("[ \t]*(?:[|+].*[|+]|[\u2500-\u257f].*)[ \t]*")
_BOX_DRAWING = re.compile("[\u2500-\u257f]")
_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
_SENTENCE_GAP = re.compile(r"(?<=[.!?:;]) {2}(?=\S)")
_FEWEST_ROWS, _LONGEST_ROW = 3, 200


class Passage(NamedTuple):
    """Paragraphs `start` to `end`. They are prose if `language` is None."""

    start: int
    end: int
    language: str | None


def may_hold_code(text: str) -> bool:
    """A quick test that ordinary prose fails."""
    if "```" in text or "~~~" in text or ("\n" in text and ("  " in text or "|" in text)):
        return True
    return not text.isascii() and bool(_BOX_DRAWING.search(beyond_ascii(text)))


def passages(paragraphs: Sequence[str]) -> list[Passage]:
    languages: list[str | None] = [None] * len(paragraphs)
    for start, end, language in (*_grids(paragraphs), *_spaced_columns(paragraphs), *_fenced(paragraphs)):
        languages[start:end] = [language] * (end - start)
    found, start = [], 0
    for language, same in itertools.groupby(languages):
        found.append(Passage(start, start := start + len(list(same)), language))
    return found


def _fenced(paragraphs: Sequence[str]) -> Iterator[Passage]:
    """The fences are drawn too, as typed. A block that is never closed must name its language."""
    bare = [text.strip() for text in paragraphs]
    index = 0
    unclosed: set[str] = set()
    while index < len(paragraphs):
        text, index = paragraphs[index], index + 1
        if not (("```" in text or "~~~" in text) and (opening := _OPENING.fullmatch(text))):
            continue
        fence, label, language = opening["fence"], opening["label"].strip(), opening["language"]
        if label and text[opening.end("fence") :].strip() != language:
            continue
        later = () if fence in unclosed else range(index, len(bare))
        end = next((at for at in later if bare[at].startswith(fence) and not bare[at].strip(fence[0])), None)
        if end is None:
            unclosed.add(fence)
            if label or not language or fence[0] == "~":
                continue
            end = len(bare)
        yield Passage(index if label else index - 1, min(end + 1, len(bare)), "text")
        yield Passage(index, end, language or "text")
        index = end + 1


def _grids(paragraphs: Sequence[str]) -> Iterator[Passage]:
    """Lines between bars that were typed to the same length, and lines that start with box-drawing characters."""

    def shape(index: int) -> int:
        text = paragraphs[index].rstrip()
        return 0 if not _GRID_LINE.fullmatch(text) else len(text) if text[-1] in "|+" else -1

    for key, group in itertools.groupby(range(len(paragraphs)), shape):
        if key and len(rows := list(group)) > 1:
            yield Passage(rows[0], rows[-1] + 1, "text")


def _spaced_columns(paragraphs: Sequence[str]) -> Iterator[Passage]:
    """Lines that all have a run of spaces at one place. List items and the two spaces after a sentence do not count."""
    leads = Items(paragraphs).leads
    start, shared = 0, set[int]()
    for index, text in enumerate([*paragraphs, ""]):
        gaps = set()
        if "  " in text and len(text) <= _LONGEST_ROW and index not in leads:
            gaps = {at for gap in _GAP.finditer(text) for at in range(*gap.span()) if not _is_pause(text, gap)}
        if not (shared := shared & gaps):
            if index - start >= _FEWEST_ROWS:
                yield Passage(start, index, "text")
            start, shared = index, gaps


def _is_pause(text: str, gap: re.Match[str]) -> bool:
    return bool(_SENTENCE_GAP.match(text, gap.start()))


def column_stops(paragraphs: Sequence[str], width: Callable[[str], int], space: int) -> dict[int, Stops]:
    """For each paragraph that is a row of tab-separated cells. A column starts at the first ordinary stop that is a
    space or more past the widest cell before it."""
    tab = TAB_SPACES * space
    found: dict[int, Stops] = {}
    for group in _groups(paragraphs):
        rows = [paragraphs[index].split("\t") for index in group]
        stops = [0]
        for column in itertools.zip_longest(*(row[:-1] for row in rows), fillvalue=""):
            stops.append(-(-(stops[-1] + max(map(width, column)) + space) // tab) * tab)
        for index, row in zip(group, rows, strict=True):
            places = itertools.accumulate(len(cell) + 1 for cell in row[:-1])
            found[index] = {place - 1: stop for place, stop in zip(places, stops[1:], strict=False)}
    return found


def _groups(paragraphs: Sequence[str]) -> Iterator[range]:
    start = 0
    for index, (above, below) in enumerate(itertools.pairwise([*paragraphs, ""]), 1):
        if not _are_rows(above, below):
            if index - start > 1:
                yield range(start, index)
            start = index


def _are_rows(above: str, below: str) -> bool:
    """Tabs that only indent make no columns, and lines of different depth share theirs only if they have as many."""
    if "\t" not in above or "\t" not in below:
        return False
    inner = [text.lstrip("\t").count("\t") for text in (above, below)]
    if above.count("\t") == below.count("\t"):
        return any(inner)
    return all(inner) and above.count("\t") - inner[0] == below.count("\t") - inner[1]
