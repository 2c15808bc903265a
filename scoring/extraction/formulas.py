"""A free-form answer to a mathematical problem."""

import re
from collections.abc import Sequence

from .cues import dangles, without_check
from .markup import bold_parts, plain
from .numbers import read_number
from .statements import CONCLUDING, Statement, declines, is_cut_off, sentences, stated

_MATHEMATICAL = re.compile(r"\d|\\[a-z]|[π√∞]|\b[a-z] ?[=<>]")
_VERB = re.compile(
    r"\b(?:is|are|be|equals|equal to|measures|get|gives|obtain|of approximately|of about)\b:?|(?<=[a-z]): "
)
_SEVERAL_PARTS = re.compile(r"\b(?:domain|range|increasing|decreasing|local m|when\b.*\bwhen)", re.I)
_ASSIGNED = re.compile(r"[-•$ ]*([A-Za-z](?:_\w)?) ?=[^=]*$")
_WORDS_THEN_NUMBER = re.compile(r"(?=\D*[a-z]{3} )[^=\\(\[]*")  # "Luca needs $0.13"
_HEDGE = re.compile(r"^(?:\W*(?:approximately|about|roughly|exactly|equal to|given by|at|therefore|thus)\b[:,]?)+ ?")
_REMARK = re.compile(
    r",? \(?(?:rounded|correct to|to (?:the nearest|\w+ (?:decimal|d\.p|signif))|when rounded|which|because|since)\b.*"
    r"|(?: ?\((?:to )?|,? to |, )\d ?(?:d\.? ?p\b|s\.? ?f\b|decimal place|sig(?:nificant|\.)? fig).*"
)


def read_formula(text: str, golds: Sequence[str] = (), question: str = "") -> str | None:
    """The answer as it is written. A reply that is a gold answer to the letter is left alone."""
    if (whole := text.strip().removeprefix("Answer:").strip()) and whole in map(str.strip, golds):
        return whole

    def statement(said: Statement) -> str | None:
        if said.text in map(str.strip, golds):
            return said.text
        found = sentences(said.text)
        if not found or declines(said.text) or (said.heading and not _SEVERAL_PARTS.search(said.text)):
            return None
        if "\\begin" in found[0]:
            return " ".join(said.text.split())
        if len({name[1] for line in found if (name := _ASSIGNED.match(line))}) == len(found) > 1:
            return ", ".join(line.lstrip("-• ").rstrip(",") for line in found)
        piece = ", ".join(found) if _SEVERAL_PARTS.search(said.text) else found[0]
        return None if said.in_prose and not _is_answer(piece) else value_in(piece)

    return stated(text, statement, lambda text: _unmarked(text, question))


def value_in(sentence: str) -> str:
    """The part of a sentence that gives the value: "So the area is about 9.4 cm^2." gives "9.4 cm^2"."""
    bold = [part for part in bold_parts(sentence) if _MATHEMATICAL.search(part)]
    piece = plain(bold[0] if len(bold) == 1 else sentence).rstrip(". ")
    if _SEVERAL_PARTS.search(plain(sentence)) and len(re.findall(r"[(\[][^()\[\]]*,", sentence)) > 1:
        return plain(sentence).rstrip(". ")
    piece = _REMARK.sub("", piece)
    parts = [part for part in _VERB.split(piece) if part.strip()] or [piece]
    mathematical = [part for part in parts if _MATHEMATICAL.search(part)]
    return _HEDGE.sub("", re.sub(r"^(?:So|Thus|Hence|Therefore)\b,?", "", (mathematical or parts)[-1]).strip()).strip()


def _is_answer(piece: str) -> bool:
    return bool(_MATHEMATICAL.search(piece)) or len(piece.split()) <= 3


def _unmarked(text: str, question: str) -> str | None:
    found = sentences(without_check(text), question)
    if not found or declines(found[-1]) or found[-1].endswith("?"):
        return None
    if dangles(found[-1]) or (is_cut_off(found) and not CONCLUDING.match(found[-1])):
        return None
    parts = [sentence for sentence in found[-2:] if len(_SEVERAL_PARTS.findall(sentence)) == 1]
    if len(parts) == 2:  # "The domain is ... The range is ..."
        return value_in(", ".join(parts))
    for sentence in found[:-3:-1]:
        value = value_in(sentence)
        if _WORDS_THEN_NUMBER.fullmatch(value) and (number := read_number(sentence, question)):
            return number
        if value and _is_answer(value):
            return value
    return None
