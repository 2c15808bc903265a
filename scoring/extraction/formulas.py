"""A free-form answer to a mathematical problem."""

import re
from collections.abc import Callable, Sequence

from .numbers import read_number
from .rules import AnswerParser
from .statements import Statement
from .trimming import without_check
from .wording import BOLD, FILLER_LINE, PIECE, declines, plain, sentences

_MATHEMATICAL = re.compile(r"\d|\\[a-z]|[π√∞]|\b[a-z] ?[=<>]")
_VERB = re.compile(
    r"\b(?:is|are|be|equals|equal to|measures|get|gives|obtain|of approximately|of about)\b:?|(?<=[a-z]): "
    r"|\bat(?= \d\d?:)"
)
_SEVERAL_PARTS = re.compile(r"\b(?:domain|range|increasing|decreasing|local m|when\b.*\bwhen)", re.I)
_WORDS_THEN_NUMBER = re.compile(r"(?=\D*[a-z]{3} )[^=\\(\[]*")  # "Luca needs $0.13"
_QUALIFIER = re.compile(
    r"^(?:\W*(?:approximately|about|roughly|exactly|equal to|given by|at|therefore|thus)\b[:,]?)+ ?"
)
_REMARK = re.compile(
    r",? \(?(?:rounded|correct to|to (?:the nearest|\w+ (?:decimal|d\.p|signif))|when rounded|which|because|since)\b.*"
    r"|(?: ?\((?:to )?|,? to |, )\d ?(?:d\.? ?p\b|s\.? ?f\b|decimal place|sig(?:nificant|\.)? fig).*"
)
_ENVIRONMENT = re.compile(r"\\begin\{(\w{1,12}\*?)\}.{1,600}?\\end\{\1\}|\[\s{0,9}\[.{1,600}?\]\s{0,9}\]", re.S)
_RUNS_ON = re.compile(r"\n(?=[+={^/]|\\(?:cdot|times))|(?<=[+=(-])\n")
_BULLET = re.compile(r"^(?:[-*•]|\d[.)]) +")
_WORD = re.compile(r"(?<![\\A-Za-z])(?!sqrt)[A-Za-z]{4}")
_ASSIGNED = re.compile(r"[A-Za-z](?:_\{?\w\}?)? ?=[^=]*")


class FormulaParser(AnswerParser):
    kind = "formula"

    def __init__(self, golds: Sequence[str], question: str, equivalent: Callable[[str, str], bool]) -> None:
        super().__init__(question, equivalent)
        self.verbatim = golds

    def prose(self, text: str) -> str:
        text = _ENVIRONMENT.sub(lambda found: " ".join(found[0].split()), text)
        # "The domain is ... The range is ..." is one answer.
        return re.sub(r"(?i)(\bdomain\b[^\n]{1,80}?)\.\s+((?:the )?range\b)", r"\1, \2", without_check(text))

    def stated(self, statement: Statement) -> str | None:
        said, onward = _RUNS_ON.sub(" ", statement.plain), statement.with_sequel
        if (environment := _ENVIRONMENT.search(onward)) and "\n" not in onward[: environment.start()]:
            return value_in(self.prose(onward).split("\n")[0])
        if values := _values_on_lines(statement):
            return values
        if said in map(str.strip, self.verbatim):
            return said
        found, has_parts = sentences(said), _SEVERAL_PARTS.search(said)
        if not found or declines(said) or (statement.heading and not has_parts):
            return None
        piece = ", ".join(found) if has_parts else found[0]
        return None if statement.in_prose and not _is_answer(piece) else value_in(piece) or None

    def within(self, sentence: str) -> str | None:
        value = value_in(sentence)
        if _WORDS_THEN_NUMBER.fullmatch(value) and (number := read_number(sentence, self.question).answer):
            return number
        return value if value and _is_answer(value) else None

    def alternative(self, piece: str, doubted: bool) -> str | None:
        """Read a second answer. After a plain "or" it is one more solution instead."""
        return piece if doubted and _MATHEMATICAL.search(piece) and not _WORD.search(piece.split()[0]) else None


def value_in(sentence: str) -> str:
    """Return the part of a sentence that gives the value: "9.4 cm^2" of "So the area is about 9.4 cm^2."."""
    bold = [part for part in BOLD.findall(sentence) if _MATHEMATICAL.search(part)]
    piece = plain(bold[0] if len(bold) == 1 else sentence).rstrip(". ")
    if _SEVERAL_PARTS.search(plain(sentence)) and len(re.findall(r"[(\[][^()\[\]]*,", sentence)) > 1:
        return plain(sentence).rstrip(". ")
    piece = _REMARK.sub("", piece)
    parts = [part for part in _VERB.split(piece) if part.strip()] or [piece]
    mathematical = [part for part in parts if _MATHEMATICAL.search(part)]
    value = re.sub(r"^(?:So|Thus|Hence|Therefore)\b,?", "", (mathematical or parts)[-1])
    return _QUALIFIER.sub("", value.strip()).strip()


def _is_answer(piece: str) -> bool:
    return bool(_MATHEMATICAL.search(piece)) or len(piece.split()) <= 3


def _values_on_lines(statement: Statement) -> str | None:
    """Return the values as one list where each has a line to itself, as "x = 2" above "x = 5"."""
    values = []
    for line in _RUNS_ON.sub(" ", (statement.text + statement.sequel)[:PIECE]).split("\n"):
        value = plain(re.sub(r"^(?:and|or)\b|\b(?:and|or)$", "", _BULLET.sub("", line.strip()))).strip("$,;. ")
        if FILLER_LINE.fullmatch(value):
            continue
        if _WORD.search(value) or not _MATHEMATICAL.search(value):
            break
        values.append(value)
    goes_on = statement.below or re.search(r"(?:,|\band|\bor)$", statement.text)
    is_list = all(map(_ASSIGNED.fullmatch, values)) or (goes_on and "=" not in "".join(values))
    return ", ".join(values) if len(values) > 1 and is_list else None
