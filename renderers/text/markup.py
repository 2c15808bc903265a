"""Reads the Markdown and the LaTeX in prose.

Benchmarks are not written in Markdown, and a full parser damages them: it turns 2*x*y into 2xy, renumbers lists, joins
lines and drops tags. So only what can hardly mean anything else is taken for markup, and all the rest stays as typed.
"""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import regex

Emphasis = Literal["", "bold", "italic", "code"]

_BODY = r"(?:\\.|(?!\n\s*\n|\n\(?[A-Z][.)] |```)[^\\$])"  # it ends before a blank line, an option or a fence
_FORMULA = regex.compile(
    rf"\$\$(?P<display>{_BODY}{{1,2000}}+)\$\$"
    r"|\\\[(?P<display>(?:\\[^\[\]]|[^\\`]){1,2000}+)\\\]"
    r"|\\\((?P<inline>(?:\\[^()]|[^\\`]){1,2000}+)\\\)"
    r"|(?P<display>\\begin\{(?P<name>(?:align|alignat|eqnarray|equation|gather|multline)\*?|aligned|array|cases|tabular"
    r"|[pbvBV]?matrix)\}[^`]{1,2000}?\\end\{(?P=name)\})"
    rf"|\$(?P<dollars>{_BODY}{{1,2000}}+)\$"
    r"|\\.|`[^`\n]+`",  # an escaped dollar, or one in code, opens nothing
    regex.DOTALL,
)
_TEX = re.compile(r"\\.|\^|_\{")
_NOT_TEX = re.compile(r"^(?:[,;)]\s|\.\.?$)|(?<!\\)#")
_AMOUNT = re.compile(r" ?\.?\d")
_SUFFIX = re.compile(r"(?:th|st|nd|rd|s)\b")
_FUNCTIONS = "sin|cos|tan|cot|sec|csc|log|exp|mod|max|min|gcd|lcm|lim|det"
_PROSE_WORD = regex.compile(rf"(?<=\s)(?!(?:{_FUNCTIONS})\b)(?:\p{{Ll}}{{3,}}|or|to|is|of|in|at)(?=[\s,.])|\p{{Lo}}")

_HEADING = regex.compile(r"(#{1,6}) +(?=.*\p{L})(?!\p{Ll})")  # not "#### 18" or "# of apples"
_STATEMENT = re.compile(r"\s*(?:(?:def|class|import|from|for|if|while|return|#) |[\w.\[\]]+ ?[-+*/]?=|[\w.]+\()")
_BULLET = regex.compile(r" *([-*]) +(?=.*[\p{L}\0])")
_LABEL = re.compile(r" *(?:\(?\w{1,3}[.)]|[-*]) +")
_BEFORE, _AFTER = r"(?<![^\s(\[\"“\p{Lo}\p{ea=W}\p{ea=F}])", r"(?![^\s)\]\"”.,;:!?'’\p{Lo}\p{ea=W}\p{ea=F}])"
_STARRED = r"[\w\0\"“(](?:[^*]{0,300}[\w\0.:!?)\"”%：。])?"
_INLINE = regex.compile(
    r"(?<![`\w])`(?P<code>[^`\s](?:[^`]{0,300}[^`\s])?)`(?![`\w])"
    rf"|{_BEFORE}(?:\*\*(?P<bold>{_STARRED})\*\*|\*(?=[\p{{L}}\0][^*;]*\*)(?P<italic>{_STARRED})\*){_AFTER}"
)
_TEXT_COMMAND = regex.compile(
    r"\\textbf\{(?P<bold>[^{}]+)\}|\\(?:textit|emph)\{(?P<italic>[^{}]+)\}|\\(?=[$%](?![A-Za-z{(_]))"
)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_HEADER_RULE = re.compile(r"\s*:?-+:?\s*")


class Formula(NamedTuple):
    start: int
    source: str  # as typed
    tex: str  # without its delimiters
    display: bool

    @property
    def end(self) -> int:
        return self.start + len(self.source)


class Marked(NamedTuple):
    """A paragraph as it is shown, without the signs of its markup. Its formulas still stand in it as typed."""

    text: str
    emphasis: Sequence[Emphasis] = ()  # one for each character, or none
    formulas: Sequence[Formula] = ()
    heading: int = 0  # its level
    bullet: int | None = None  # where the sign of a list item stands

    @property
    def is_display(self) -> bool:
        """Whether it is one formula that stands by itself."""
        return any(each.display and not each.start and each.end >= len(self.text) - 1 for each in self.formulas)


def find_formulas(text: str) -> Iterator[Formula]:
    at = 0
    while found := _FORMULA.search(text, at):
        at = found.end()
        before, after = text[max(found.start() - 1, 0) : found.start()], text[at : at + 3]
        if not (tex := found["display"] or found["inline"] or found["dollars"]):
            continue
        if _is_text(tex) or (found["dollars"] and not _is_mathematics(tex, before, after)):
            at = found.start() + 1
        else:
            yield Formula(found.start(), found[0], tex, bool(found["display"]))


def _is_text(body: str) -> bool:
    return bool(_PROSE_WORD.search(body) or _NOT_TEX.search(body)) and not _TEX.search(body)


def _is_mathematics(body: str, before: str, rest: str) -> bool:
    """Return whether what stands between two dollar signs is a formula, given the characters around them."""
    after = rest[:1]
    if _AMOUNT.match(body) and (after.isdigit() or before.isupper()):  # "$5 to $9", "US$5"
        return False
    if _TEX.search(body):
        return not (_AMOUNT.match(body) and _PROSE_WORD.search(re.sub(r"\{[^{}]*\}", "", body)))
    if before == "$":
        return False
    if after.isdigit():  # "5$, 10$" and "$A$1", but "$-$4"
        return len(body) == 1 and not (before.isdigit() or body.isalpha())
    if before.isdigit():  # "5$ or 10$", but "3$x$"
        return len(body) == 1
    if after.isascii() and (after.isalpha() or after == "{"):  # "$HOME/$USER" and "$a$b", but "$5$cm" and "$n$th"
        return after.islower() and (body[-1].isdigit() or bool(_SUFFIX.match(rest)))
    if body[-1].isspace():  # "$ x + 1 $", but "$ 5 + $ 3"
        return body[0].isspace() and body.strip()[-1:] not in "+-*/=,"
    return not (_AMOUNT.match(body) and body[-1] in "+-*/=(–")


def read(text: str, markdown: bool, latex: bool) -> Iterator[Marked]:
    """Yield the paragraphs of a text whose lines end in "\\n". A displayed formula is one by itself."""
    formulas = list(find_formulas(text)) if latex else []
    masked = _masked(text, formulas)
    lines, starts, start = masked.split("\n"), [formula.start for formula in formulas], 0
    # A lone dash may be a minus, and dashes among plus signs are a diff.
    is_list = markdown and sum(map(bool, map(_BULLET.match, lines))) > 1 and not re.search(r"(?m)^\+ ", masked)
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        end = start + len(line)
        own = formulas[bisect.bisect_left(starts, start) : bisect.bisect_left(starts, end)]
        own = [formula._replace(start=formula.start - start) for formula in own]
        heading = _HEADING.match(line) if markdown else None
        if heading and heading[1] == "#" and _STATEMENT.match(below):  # a comment in code that has no fence
            heading = None
        marked = _without_signs(text[start:end].replace("\n", " "), line, own, heading, markdown, latex)
        if is_list and (bullet := _BULLET.match(line)):
            marked = marked._replace(bullet=bullet.start(1))
        yield from _displays_apart(marked)
        start = end + 1


def read_cell(text: str, latex: bool) -> Marked:
    """Return a cell of a Markdown table, which is no heading, list or display."""
    formulas = list(find_formulas(text)) if latex else []
    return _without_signs(text, _masked(text, formulas), formulas, None, True, latex)


def _masked(text: str, formulas: Sequence[Formula]) -> str:
    """Return the text with a NUL for each character of its formulas."""
    edges = [0, *(edge for formula in formulas for edge in (formula.start, formula.end)), len(text)]
    pieces = enumerate(itertools.pairwise(edges))
    return "".join("\0" * (end - start) if index % 2 else text[start:end] for index, (start, end) in pieces)


def _without_signs(
    text: str, masked: str, formulas: list[Formula], heading: regex.Match[str] | None, markdown: bool, latex: bool
) -> Marked:
    kinds: list[Emphasis | None] = ["bold" if heading else ""] * len(text)  # None for a sign
    if heading:
        kinds[: heading.end()] = [None] * heading.end()
    for pattern in [_TEXT_COMMAND] * latex + [_INLINE] * markdown:
        for found in pattern.finditer(masked):
            start, end = found.span(found.lastgroup) if found.lastgroup else (found.end(), found.end())
            for at in range(*found.span()):
                # Code shows what was typed, even where that looks like a command.
                is_shown = start <= at < end and (kinds[at] is not None or found.lastgroup == "code")
                kinds[at] = found.lastgroup if is_shown else None
    if None not in kinds:
        return Marked(text, (), formulas)
    places = [0, *itertools.accumulate(kind is not None for kind in kinds)]
    return Marked(
        "".join(letter for letter, kind in zip(text, kinds, strict=True) if kind is not None),
        [kind for kind in kinds if kind is not None],
        [formula._replace(start=places[formula.start]) for formula in formulas],
        len(heading[1]) if heading else 0,
    )


def _displays_apart(marked: Marked) -> Iterator[Marked]:
    """Yield each displayed formula, and the text between them. One that follows an option's letter stays there."""
    text, edges = marked.text, [0]
    for formula in marked.formulas:
        if formula.display and not marked.heading and not _LABEL.fullmatch(text, 0, formula.start):
            edges += [formula.start, formula.end + text.startswith(tuple(".,;:?!"), formula.end)]
    if len(edges) == 1:
        yield marked
        return
    for start, end in itertools.pairwise([*edges, len(text)]):
        if piece := text[start:end].lstrip(" ") if start else text[:end]:
            start = end - len(piece)
            own = [each._replace(start=each.start - start) for each in marked.formulas if start <= each.start < end]
            if piece.strip():
                yield Marked(piece, marked.emphasis[start:end], own, 0, None if start else marked.bullet)


def find_tables(lines: Sequence[str]) -> Iterator[tuple[int, int, list[list[str]]]]:
    """Yield the first line, the end and the cells of each Markdown table. All its rows are as long as its header."""
    rows = [_cells(line) for line in lines]
    end = 0
    for start, (header, rule) in enumerate(itertools.pairwise(rows)):
        if start >= end and len(rule) == len(header) > 0 and all(map(_HEADER_RULE.fullmatch, rule)):
            end = next((at for at in range(start + 2, len(rows)) if not rows[at]), len(rows))
            if all(len(row) == len(header) for row in rows[start + 2 : end]):
                yield start, end, [header, *rows[start + 2 : end]]


def _cells(line: str) -> list[str]:
    if "|" not in line:
        return []
    line = line.strip()
    borders = [found.start() for found in _CELL_BORDER.finditer(_masked(line, list(find_formulas(line))))]
    cells = [line[start + 1 : end] for start, end in itertools.pairwise([-1, *borders, len(line)])]
    cells = cells[not cells[0] : len(cells) - (not cells[-1])]
    return [cell.strip().replace("\\|", "|") for cell in cells] if borders else []
