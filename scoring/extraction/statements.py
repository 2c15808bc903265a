"""The places where a reply states its answer, whatever kind of answer that is."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from .languages import ALTERNATIVE, ANSWER_IS, ANSWER_LABEL, IF, OR
from .wording import FILLER_LINE, PIECE, corrects, plain, sentences

_LAST_STATEMENTS = 40

MARKUP = r"[*_`\"'} \t]{0,8}"
_TAG = r"[\w ]{0,9}answer\w{0,9}|ans|final|choice|option|label|solution|conclusion|result|output|verdict|prediction"
_MARKER = re.compile(
    r"(?P<box>\\(?:boxed|fbox) ?\{)"
    rf"|(?P<tag><(?:{_TAG})>|\[answer\]|<\|?begin_of_box\|?>|(?<![\w\]])\[\[(?=[^\[\],\n]{{1,80}}\]\][.*]*$))"
    r"|(?P<field>[\"'](?:final[_ ]?)?(?:answer|label|prediction)[\"']\s{0,4}:\s{0,12})"
    rf"|(?P<label>(?:(?<![a-z])(?:answers?(?:\(s\))?|ans)|{ANSWER_LABEL}){MARKUP}[\u00a0\u202f]?[:：=]|【答案】"
    rf"|^[#*_ \t]{{0,10}}(?:(?:(?:final|correct) )?answer|{ANSWER_LABEL}){MARKUP}(?:$|[-–—] )"
    r"|^#### ?(?=[-$]{0,2}\d[\d,.]{0,30} ?$))"
    r"|(?P<prose>\banswers?(?: (?:to|for) (?:the|this|your) (?:question|problem)(?: \"[^\"\n]{1,200}\")?"
    r"| here| choice| option| letter|, (?:therefore|then),)?"
    rf"{MARKUP} (?:is|are|(?:would|should|must|will|seems to|appears to) be)\b(?:{MARKUP}:)?"
    rf"|(?:{ANSWER_IS})(?: ?[:：])?|\b(?:solutions|roots) are:$)",
    re.I | re.M,
)
_CLOSING_TAG = re.compile(rf"</(?:{_TAG})>|\[/answer\]|<\|?end_of_box\|?>", re.I)
_BRACE = re.compile(r"\\.|[{}]")
_SUPPOSED = re.compile(
    r"(?:\b(?:if|whether|unless|suppose|assum\w+|"
    r"(?:might|may|could) (?:think|say|argue)|(?:not|n't) (?:think|mean|believe|true|the case)|doubt)\b"
    rf"|{IF})[^.,:;!?\n，。、]*$",
    re.I,
)
_DISOWNED = re.compile(
    r"\b(?:wrong|incorrect|tempting|previous|earlier|initial|falsche|mauvaise|не(?:верный|правильный)) $|错误的?$"
    r"|\b(?:check|verify|confirm)(?:ing)? (?:our|the|my|this) $|(?:\bnot|n't) (?:\$|\\\()?$",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"[\[<({$]{0,2}(?:(?:insert |put )?(?:your|the) )?(?:(?:final|correct|chosen|short|single|option|option's) )?"
    r"(?:answer|letter|number|label|option|choice|value|entity|score)(?: (?:goes )?here)?[\]>)}]{0,2}\W{0,4}"
    r"|<[^<>]*\b(?:letter|number|answer|label)\b[^<>:]*>\W*|(?:\[your [^\]]*\]|\$LETTER|AnswerName1).*"
    r"|[.…_\\?\s]*",
    re.I | re.S,
)
_SUM = r"[^\n]*\d ?[-+*/×x÷] ?\$?\d[^\n=]*="
_STEPS = re.compile(
    r"[\s*_:#]*+(?:let(?:['’]s| us| me)\b|first,|we need to\b|to (?:find|solve|determine|calculate)\b|step 1\b"
    r"|1[.)] [^\n]+\n[\s*]*2[.)] "
    rf"|(?>{_SUM})[^\n]*\n(?!\W*(?:check|verif))(?>{_SUM}))",
    re.I,
)
_NARRATIVE = re.compile(r"[\s*_:]*+[A-Z][a-z]+ (?!because|since|as\b)(?:[^\s.]+ ){2}[^\n]*?(?:\. |\n)\w")
_GAP = r"(?:[\s$*•,;-]|\\[()\[\] ,]|\\q?quad|\\text\{|\}|\b\w(?:_\w)? ?=|\d[.)] )*+"
_SIDE_BY_SIDE = re.compile(rf"{_GAP}(?:and)?(?:\W*(?:the )?(?:second|third|other)(?: \w+)?(?: is|:))?{_GAP}", re.I)
_INSTEAD = re.compile(rf"(?:{_GAP}[.(]?{_GAP}(?:{OR})|[^\n]{{0,30}}?\s*(?:{ALTERNATIVE})){_GAP}(?:the )?", re.I)


@dataclass(frozen=True)
class Statement:
    """What follows one "Answer:", or stands in one box, answer tag or JSON field."""

    text: str
    in_prose: bool = False  # "the answer is ...", which need not be followed by an answer
    below: bool = False  # it starts on a later line than its marker
    heading: bool = False  # "Answer:" as the heading of a worked solution
    repeats: bool = False  # it comes directly after another statement
    sequel: str = ""  # how the reply goes on

    @property
    def plain(self) -> str:
        return plain(self.text[:PIECE])

    @property
    def with_sequel(self) -> str:
        return plain(self.text[:PIECE] + self.sequel[:PIECE].removeprefix("$"))


def statements(text: str, golds: Sequence[str] = ()) -> list[Statement]:
    """Return the statements, the last first. An explicit one outranks the prose after it, unless that corrects it."""
    ranked: list[Statement] = []
    explicit_end = None
    for marker, found in _in_order(text, golds):
        if found.in_prose and explicit_end is not None and not corrects(text[explicit_end : marker.end()]):
            ranked.insert(1, found)
            continue
        ranked.insert(0, found)
        working = found.heading or (marker["label"] and _NARRATIVE.match(text[marker.end() : marker.end() + PIECE]))
        explicit_end = None if found.in_prose or working else marker.end()
    return ranked


@lru_cache(maxsize=8)  # this search is the slowest part of grading a long reply
def _markers(text: str) -> tuple[re.Match[str], ...]:
    return tuple(_MARKER.finditer(text))[-_LAST_STATEMENTS:]


def _in_order(text: str, golds: Sequence[str]) -> Iterator[tuple[re.Match[str], Statement]]:
    """Yield each statement with its marker, without suppositions and echoes of the answer template."""
    last, last_end = "", 0
    for marker in _markers(text):
        before, rest = text[max(0, marker.start() - 80) : marker.start()], text[marker.end() :]
        if _DISOWNED.search(before) or (marker["prose"] and _SUPPOSED.search(before)):
            continue
        found, length = _after(marker, rest)
        is_gold = found.text and {found.text, found.text.removesuffix(".").strip("`* ")} & set(golds)  # as "?" may be
        if not is_gold and len(found.text) <= PIECE and _PLACEHOLDER.fullmatch(found.plain or found.text):
            continue
        between = text[last_end : marker.start()] if last and 0 <= marker.start() - last_end < 80 else None
        found = replace(found, text=_offered_before(marker, before, last, between, found.text) + found.text)
        last, last_end = found.text, marker.end() + length
        if (marker["label"] or marker["prose"]) and (stop := rest.find(". ", 0, length)) > 0:
            last, last_end = rest[:stop].strip(), marker.end() + stop
        repeats = between is not None and not between.strip(" .\n")
        yield marker, replace(found, repeats=repeats, sequel=rest[length:])


def _offered_before(marker: re.Match[str], before: str, last: str, between: str | None, own: str) -> str:
    """Return the start of the answer that a statement continues: boxes side by side are one, and so is "A or B"."""
    if either := marker["box"] and re.search(r"(?i)\beither (\S+ or )(?:\$|\\\()?$", before):
        return either[1]
    if between is None or own == last:
        return ""
    if _INSTEAD.fullmatch(between):
        return f"{last.rstrip('.')} or "
    if _SIDE_BY_SIDE.fullmatch(between) and (marker["box"] or marker["tag"]):
        return f"{last} and " if "and" in between else f"{last}, "
    return ""


def _after(marker: re.Match[str], rest: str) -> tuple[Statement, int]:
    """Return the statement that a marker opens, and how much of the rest it takes up."""
    if marker["box"]:
        inside = _braced(rest)
        return Statement(" ".join(inside.split())), len(inside) + 1
    if marker["field"]:
        return Statement(_field(rest)), len(rest)
    if marker["tag"]:
        closing = re.search(r"\]\]", rest) if marker[0] == "[[" else _CLOSING_TAG.search(rest)
        inside = rest[: closing.start() if closing else None].strip()
        is_working = not re.search("ans|box", marker[0], re.I) and len(sentences(inside[:PIECE])) > 1
        return Statement(inside, heading=is_working), closing.end() if closing else len(rest)
    text, below, length = _line(rest)
    heading = bool(_STEPS.match(rest[:PIECE])) or (below and len(sentences(text)) > 3)
    return Statement(text, bool(marker["prose"]), below, heading), length


def _braced(rest: str) -> str:
    depth = 1
    for brace in _BRACE.finditer(rest, 0, 4 * PIECE):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return rest[: brace.start()]
    return ""


def _field(rest: str) -> str:
    try:
        value = json.JSONDecoder(strict=False, parse_float=str, parse_int=str).raw_decode(rest[: 10 * PIECE])[0]
    except (ValueError, RecursionError):
        quoted = re.match(r"([\"'])(.*?)\1\s?(?:[,}\n]|$)", rest[:PIECE])
        return quoted[2] if quoted else re.split(r"[}\n]", rest[:PIECE])[0].strip(" ,")
    return ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


def _line(rest: str) -> tuple[str, bool, int]:
    """Return the rest of the line, or else the next paragraph; whether it is that paragraph; and where it ends."""
    lines = rest.split("\n", 60)[:60]
    filled = [place for place, line in enumerate(lines) if not FILLER_LINE.fullmatch(line)]
    if not filled or filled[0] == 0 or re.fullmatch(r"-|>[> ]*", lines[0].strip()):
        return _CLOSING_TAG.split(lines[0], 1)[0].strip(), False, len(lines[0])
    end = next(place for place in filled if place + 1 not in filled) + 1
    return "\n".join(line.strip() for line in lines[filled[0] : end]), True, len("\n".join(lines[:end]))
