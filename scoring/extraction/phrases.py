"""Answers in free text: a phrase, or one of ReCoRD's entities."""

import re
from collections.abc import Sequence

from ..metrics import normalise
from .languages import CLOSING_VERB
from .markup import plain, without_bold
from .statements import PIECE, declines, sentences, statements

_ENCLOSED = re.compile(
    r"\[([^\[\]]*)\]|\"([^\"]*)\"|'([^']*)'|<([^<>]*)>|\$([^$]*)\$|_([^_]*)_|[«「„《]([^«「„《]*)[»」\"》]"
)
_LATEX_ESCAPE = re.compile(r"\\([%$&#_ ])|\{(,)\}")  # as in \boxed{50\%}
_LABEL = re.compile(r"\s*(?:final )?answer:", re.I)


def read_phrase(text: str, golds: Sequence[str] = ()) -> str | None:
    """The stated answer, or else the whole reply as it stands.

    A reply that is a gold answer to the letter is left alone, since that may hold what looks like markup.
    """
    label = _LABEL.match(text)
    if (whole := text[label.end() if label else 0 :].strip()) and whole in golds:
        return whole if label else text
    found = statements(text)
    for statement in found:
        if not statement.in_prose:
            return statement.text if statement.text in golds else _undecorated(statement.text) or None
    for statement in found:
        if not statement.below or len(statement.text.split()) < 8:
            sentence = (sentences(statement.text) or [""])[0]
            return _undecorated(re.sub(rf"{CLOSING_VERB}[.。।]?$", "", sentence)) or None
    if not text.strip() or re.fullmatch(r"\W*(?:final )?answer\W*:.*", text.strip()[:PIECE], re.I):
        return None
    return without_bold(text)


def read_entity(text: str, candidates: Sequence[str], golds: Sequence[str], question: str = "") -> str | None:
    """A phrase; where that is a sentence about just one candidate, the candidate."""
    phrase = read_phrase(text, golds)
    if phrase is None:
        return None
    known = {normalise(candidate): candidate for candidate in candidates}
    if normalise(phrase) in known:
        return phrase.strip()
    head = re.split(r"\n|[,;:] | \(| - | because ", phrase.strip()[:PIECE])[0]
    others = _named(phrase[len(head) : PIECE].split("\n")[0], known) if phrase[len(head) :].startswith(",") else []
    if normalise(head) in known and not others:
        return head
    if declines(phrase):
        return None
    stressed = {normalise(a + b) for a, b in re.findall(r"\*\*([^*]+)\*\*|\"([^\"]+)\"", text[-PIECE:])} & set(known)
    if len(stressed) == 1 and len(phrase.split()) > 3:
        return known[stressed.pop()]
    found = sentences(phrase)
    query = " ".join(line for line in question.split("\n") if "@placeholder" in line)
    for sentence in found[-1:] + found[:1]:
        named = _named(sentence, known)
        if len(named) > 1:  # the query, with its gap filled
            named = [name for name in named if name not in _named(query, known)]
        if len(named) == 1 and len(sentence.split()) > len(named[0].split()) + 2:
            return known[named[0]]
    return phrase.strip()


def _named(sentence: str, known: dict[str, str]) -> list[str]:
    words = " " + normalise(re.sub(r"[’']s\b", "", sentence)) + " "
    named = [name for name in known if name and f" {name} " in words]
    return [name for name in named if not any(name != other and name in other for other in named)]


def _undecorated(answer: str) -> str:
    if len(answer) > PIECE:
        return without_bold(answer).strip()
    lines = _LATEX_ESCAPE.sub(lambda found: found[1] or found[2], plain(answer)).split("\n")
    numbered = len(lines) > 1 and all(re.match(rf"{place}[.)] ", line) for place, line in enumerate(lines, 1))
    answer = ", ".join(re.sub(r"^\d+[.)] +" if numbered else r"^[-*•] ", "", line) for line in lines)
    # A final stop ends the sentence, unless it ends an abbreviation such as "U.S."
    answer = re.sub(r"(?<!\.[A-Za-z])[.。।]$", "", answer)
    if enclosed := _ENCLOSED.fullmatch(answer):
        answer = enclosed[enclosed.lastindex or 0]
    return answer.strip()
