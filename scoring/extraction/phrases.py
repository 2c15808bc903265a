"""Answers in free text: a phrase, or one of ReCoRD's entities."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..official import normalise
from .languages import ALTERNATIVE, CLOSING_VERB
from .rules import AnswerParser, Extraction, extract
from .statements import Statement
from .wording import PIECE, declines, plain, sentences, without_bold

_ENCLOSED = re.compile(
    r"\[([^\[\]]*)\]|\"([^\"]*)\"|'([^']*)'|<([^<>]*)>|\$([^$]*)\$|_([^_]*)_|[«「„《]([^«「„《]*)[»」\"》]"
)
_LATEX_ESCAPE = re.compile(r"\\([%$&#_ ])|\{(,)\}")  # as in \boxed{50\%}
_YES_OR_NO = re.compile(
    r"\b(yes|no|true|false)\b(?= ?(?:$|[,.;:!(\n—]|- )| (?:because|since|it|there|they|he|she)\b)", re.I
)
_MOST_WORDS = 8  # of a short answer


def without_reason(found: Extraction, gold: str) -> Extraction:
    """Cut "Yes, there is a dog" to its "Yes" where the gold is such a word, and cut "because" off a gold."""
    phrase = (found.answer or "").strip()
    if (cut := re.split(r",? (?:because|since) ", phrase)[0]) == gold:
        return replace(found, answer=cut)
    said = _YES_OR_NO.match(phrase)
    is_only_one = len({word.lower() for word in _YES_OR_NO.findall(phrase)}) == 1
    return replace(found, answer=said[1]) if said and is_only_one and _YES_OR_NO.fullmatch(gold.rstrip(".")) else found


class PhraseParser(AnswerParser):
    kind = "phrase"

    def __init__(self, golds: Sequence[str]) -> None:
        super().__init__()
        self.verbatim = golds

    def stated(self, statement: Statement) -> str | None:
        said, gold = statement.text, self.verbatim[0]
        if said in self.verbatim and said:
            return said
        if said.lower().rstrip(".") == f"not {gold.lower()}":
            return ""
        if gold.strip() and not any(map(str.isalnum, gold)):  # brackets and stars are the answer, and no markup
            return re.sub(r"\\(?=[{}])", "", said).strip("".join(set("*`\"'$. ") - set(gold)) + " ") or None
        if "\n" in gold.strip():
            lines = [line for line in (said + statement.sequel).split("\n") if line.strip()]
            return "\n".join(lines[: sum(bool(line.strip()) for line in gold.split("\n"))])
        if statement.in_prose:
            if statement.below and len(said.split()) >= _MOST_WORDS:
                return None
            said = re.sub(rf"{CLOSING_VERB}[.。।]?$", "", (sentences(said) or [""])[0])
        return _undecorated(said) or None

    def whole(self, text: str) -> str | None:
        is_empty = not text.strip() or re.fullmatch(r"\W*(?:final )?answer\W*:.*", text.strip()[:PIECE], re.I)
        return None if is_empty else without_bold(text)

    def alternative(self, piece: str, doubted: bool) -> str | None:
        """Read a second name or number, where the gold is short and expresses no doubt itself."""
        is_prose = any(len(gold.split()) > _MOST_WORDS or re.search(ALTERNATIVE, gold, re.I) for gold in self.verbatim)
        is_name = " " not in piece or not any(word[0].islower() for word in piece.split())
        return piece if doubted and is_name and not is_prose else None


def read_entity(text: str, candidates: Sequence[str], golds: Sequence[str], question: str = "") -> Extraction:
    """Extract a phrase. Where that is a sentence about just one candidate, extract the candidate."""
    found = extract(text, PhraseParser(golds))
    return replace(found, answer=found.answer and _entity(found.answer, candidates, question))


def _entity(phrase: str, candidates: Sequence[str], question: str) -> str | None:
    known = {normalise(candidate): candidate for candidate in candidates}
    if normalise(phrase) in known:
        return phrase.strip()
    if declines(phrase):
        return None
    head = re.split(r"\n|[;:] | \(| - |,? (?:because|since|as|who|which) ", phrase.strip()[:PIECE])[0]
    if normalise(head) in known:
        return head
    found = sentences(phrase)
    query = _named(" ".join(line for line in question.split("\n") if "@placeholder" in line), known)
    for sentence in found[-1:] + found[:1]:
        named = _named(sentence.rpartition(", so ")[2], known)
        named = [name for name in named if name not in query] or named  # a reply may be the query with its gap filled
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
