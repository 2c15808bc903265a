"""Finds the parts of a text whose columns matter: fenced blocks, figures made of characters, and aligned columns."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import regex

from .characters import FILLER, beyond_ascii, in_cells
from .lines import TAB_SPACES, Stops
from .lists import Items

Kind = Literal["prose", "fence", "code", "figure", "columns"]

# Nearly every later line of prose opens with a word or an option's letter.
_UNUSUAL_START = re.compile(r"\n(?![A-Za-z][a-z]+[:,]? [^ ]|[A-Z]\. |[A-Z][a-z]+:\n|\n)")
# An opening fence may follow a label, as in "Question: ```python".
_OPENING = re.compile(r"(?P<label>[^`]*?)(?P<fence>`{3,}|(?<![^ \t])~{3,}(?!~))[ \t]*(?P<language>[\w+#.-]*+)[^`]*")
_BOX_DRAWING = re.compile("[\u2500-\u257f]")
_RULED = re.compile("[ \t]*(?:[|+].*[|+]|[\u2500-\u257f].*)")
# After a compiler's gutter, carets or a squiggle and perhaps a remark.
_POINTER = re.compile(
    r"(?:\S{1,3} (?= ))?[ \t|]*+(?:(?P<up>[~-]*[\^↑▲⬆][\^↑▲⬆~-]*|(?<= )~~+|~~+(?= +~))"
    r"|(?:[↓▼⬇]+|(?<=  )[vV]+$))(?: .*)?"
)
_MAY_POINT = re.compile(r"[|^~↑▲⬆↓▼⬇]|[vV]$")  # a quick test for `_POINTER` and `_LINKS`
_LINKS = re.compile(r"[|:.* ]*\|[|:.* ]*")  # between the two lines that it compares
_WORD = regex.compile(rf"\p{{Ll}}{{2}}|\p{{Lo}}{FILLER}?\p{{Lo}}")
_LONG_WORD = regex.compile(r"\p{Ll}{4}")
_SIGN = regex.compile(rf"[^\w\s{FILLER}]|_")
_NOT_DRAWN = re.compile(
    r"^ *\(?\w{1,3}[.)] [^ .]"  # a list item
    r"|\\[A-Za-z\[\]]|\$\w"  # LaTeX
    r"|```|\"\"\"|'''|>>> |\w &?= |(?<![\])]),$|[;:{\[]$|^ *[\])}]+,?$"  # the short lines of code and JSON
)
_PLAIN_WORD = regex.compile(rf"\p{{Lu}}\p{{Ll}}+[.!?,]?|\p{{Ll}}+[.!?,]|(?:.{FILLER})+")
_GAP = re.compile(r"(?<=\S)(?! {2}\S(?<=[.!?:;] {2}\S)) {2,}(?=\S)")  # but for the two spaces after a sentence
_BAR = re.compile(r"(?<=.)[|│]|(?<=[-=])\+")
_FEWEST_ROWS, _LONGEST_ROW, _WIDEST_LETTER_GRID = 3, 200, 30


class Passage(NamedTuple):
    """The lines from `start` to `end`."""

    start: int
    end: int
    kind: Kind
    language: str = "text"


def may_be_aligned(text: str) -> bool:
    """Return False, quickly, for most texts that are all prose."""
    if (
        "```" in text
        or "~~~" in text
        or ("\n" in text and ("  " in text or "|" in text or _UNUSUAL_START.search(text)))
    ):
        return True
    return not text.isascii() and bool(_BOX_DRAWING.search(beyond_ascii(text)))


def passages(lines: Sequence[str], prose: Collection[int] = (), code: Iterable[range] = ()) -> list[Passage]:
    """Divide the lines into passages. Those in `prose` are no figures or columns, whatever they look like."""
    known = [*(Passage(span.start, span.stop, "code") for span in code), *fenced_passages(lines)]
    settled = {*prose, *(at for passage in known for at in range(passage.start, passage.end))}
    return _merged(len(lines), [*aligned_passages(lines, settled), *known])


def aligned_passages(lines: Sequence[str], prose: Collection[int] = ()) -> list[Passage]:
    """Divide the lines into figures, columns and prose, taking no notice of fences."""
    rows = ["" if len(line) > _LONGEST_ROW or at in prose else in_cells(line.rstrip()) for at, line in enumerate(lines)]
    found = [Passage(*span, "columns") for span in (*_spaced_columns(rows), *_ruled(rows))]
    found += [Passage(*span, "figure") for span in (*_drawings(rows), *_letter_grids(rows), *pointed_spans(rows))]
    return _merged(len(lines), found)


def _merged(count: int, found: Sequence[Passage]) -> list[Passage]:
    """Return passages that cover each line once. Where two overlap, the later one holds."""
    labels: list[tuple[Kind, str]] = [("prose", "text")] * count
    for start, end, kind, language in found:
        if kind != "prose":
            labels[start:end] = [(kind, language)] * (end - start)
    return [Passage(*span, *labels[span[0]]) for span in _spans(labels)]


def _spans(keys: Sequence[object]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each stretch of equal keys that are true."""
    start = 0
    for key, same in itertools.groupby(keys):
        end = start + len(list(same))
        if key:
            yield start, end
        start = end


def fenced_passages(lines: Sequence[str]) -> Iterator[Passage]:
    """Yield each fenced block with its fences, and then its code alone. One that is never closed names its language."""
    bare = [text.strip() for text in lines]
    index = 0
    unclosed: set[str] = set()
    while index < len(lines):
        text, index = lines[index], index + 1
        if not (("```" in text or "~~~" in text) and (opening := _OPENING.fullmatch(text))):
            continue
        fence, label, language = opening["fence"], opening["label"].strip(), opening["language"]
        rest = text[opening.end("fence") :].strip()
        if label and rest != language:
            continue
        later = () if fence in unclosed else range(index, len(bare))
        end = next((at for at in later if bare[at].startswith(fence) and not bare[at].strip(fence[0])), None)
        if end is None:
            unclosed.add(fence)
            if label or not language or fence[0] == "~":
                continue
            end = len(bare)
        # Even where Markdown is drawn, fences among other words are shown, and so are tildes that may be a rule.
        kind: Kind = "code" if label or rest != language or (fence[0] == "~" and not language) else "fence"
        yield Passage(index if label else index - 1, min(end + 1, len(bare)), kind)
        yield Passage(index, end, "code", language or "text")
        index = end + 1


def pointed_spans(rows: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield each line of carets, arrows or links together with the lines that it points at."""
    for at, row in enumerate(rows):
        if not (len(row) <= _LONGEST_ROW and _MAY_POINT.search(row)):
            continue
        above, below = (len(rows[near]) if 0 <= near < len(rows) else 0 for near in (at - 1, at + 1))
        if found := _POINTER.fullmatch(row):
            if 0 < (above if found["up"] else below) <= _LONGEST_ROW:
                yield (at - 1, at + 1) if found["up"] else (at, at + 2)
        elif len(row) <= above == below <= _LONGEST_ROW and _LINKS.fullmatch(row):
            yield at - 1, at + 2


def _drawings(rows: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield lines without words that were placed with spaces, typed to one width, or ruled: mazes, trees and sums."""

    def is_wordless(row: str) -> bool:
        if not row or _LONG_WORD.search(row) or _NOT_DRAWN.search(row):
            return False
        return not _WORD.search(row) or 2 * len(_SIGN.findall(row)) >= len(row) - row.count(" ")

    for start, end in _spans(list(map(is_wordless, rows))):
        own = rows[start:end]
        indents = {len(row) - len(row.lstrip()) for row in own}
        placed = len(indents) > 1 or any("  " in row.lstrip() or not _SIGN.sub("", row).strip() for row in own)
        [(width, count)] = Counter(map(len, own)).most_common(1)
        one_width = width > 2 and 4 * count >= 3 * len(own)
        if len(own) > 1 and (placed or (one_width and not all(map(str.isalnum, own)))):
            yield start, end


def _letter_grids(rows: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield lines of one width without spaces, such as a word search, unless they may be a short list of words."""
    for start, end in _spans([len(row) if len(row) > 2 and " " not in row else 0 for row in rows]):
        own = rows[start:end]
        if len(own) < _FEWEST_ROWS or all(map(_PLAIN_WORD.fullmatch, own)) or all(map(_NOT_DRAWN.search, own)):
            continue
        if len(own[0]) <= _WIDEST_LETTER_GRID and (len(own) > _FEWEST_ROWS or not all(map(str.islower, own))):
            yield start, end


def _ruled(rows: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield lines between bars that were typed to one width, and lines that start with box-drawing characters."""
    shapes = [_RULED.fullmatch(row) and (len(row) if row[-1] in "|+" else -1) for row in rows]
    return ((start, end) for start, end in _spans(shapes) if end - start > 1)


def _spaced_columns(rows: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield lines that all have a run of spaces, or a bar, at one place. List items do not count."""
    leads = Items(rows).leads
    start, shared = 0, set[int]()
    for index, row in enumerate([*rows, ""]):
        places = set()
        if index not in leads and ("  " in row.lstrip() or "|" in row or "│" in row or "+" in row):
            gaps = _GAP.finditer(row, len(row) - len(row.lstrip(" #/")))  # past a comment's sign
            places = {at for gap in gaps for at in range(*gap.span())}
            places.update(-bar.start() for bar in _BAR.finditer(row))
        if shared & places:
            shared &= places
            continue
        if index - start >= _FEWEST_ROWS or (index - start == 2 and _is_no_accident(shared)):
            yield start, index
        start, shared = index, places


def _is_no_accident(shared: set[int]) -> bool:
    """Two lines may agree by chance, but hardly in two places or in a wide gap."""
    return sum(at - 1 not in shared for at in shared) > 1 or any({at + 1, at + 2} <= shared for at in shared)


def column_stops(lines: Sequence[str], width: Callable[[str], int], space: int) -> dict[int, Stops]:
    """Return the tab stops of each line that is a row of tab-separated cells.

    A column starts at the first ordinary stop that is a space or more past the widest cell before it.
    """
    tab = TAB_SPACES * space
    found: dict[int, Stops] = {}
    for start, last in _spans(list(itertools.starmap(_are_rows, itertools.pairwise(lines)))):
        rows = [line.split("\t") for line in lines[start : last + 1]]
        stops = [0]
        for column in itertools.zip_longest(*(row[:-1] for row in rows), fillvalue=""):
            stops.append(-(-(stops[-1] + max(map(width, column)) + space) // tab) * tab)
        for index, row in enumerate(rows, start):
            places = itertools.accumulate(len(cell) + 1 for cell in row[:-1])
            found[index] = {place - 1: stop for place, stop in zip(places, stops[1:], strict=False)}
    return found


def _are_rows(above: str, below: str) -> bool:
    """Return whether two lines share columns: both have as many tabs, or the same depth, and not only to indent."""
    if "\t" not in above or "\t" not in below:
        return False
    inner = [text.lstrip("\t").count("\t") for text in (above, below)]
    if above.count("\t") == below.count("\t"):
        return any(inner)
    return all(inner) and above.count("\t") - inner[0] == below.count("\t") - inner[1]
