"""Where to look for a reply's answer: one list of named rules, of which the first that decides wins.

A rule knows a place in the reply, and the metric's `AnswerParser` knows what an answer looks like. Both return the
answer, or "" if that place settles that there is no single answer, or None to go on to the next rule.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from .languages import ALTERNATIVE, CHECK, EXPLANATION, OR, RESULT
from .statements import MARKUP, Statement, statements
from .wording import CONCLUDING, PIECE, breaks_off, corrects, dangles, declines, plain, sentences

_HESITATION = re.compile(r"\W*(?:(?:but|oh|no),? )?(?:wait|hmm+|hold on)\b", re.I)
_DOUBT = re.compile(r"\b(?:wait|hmm+|hold on|maybe|perhaps|alternatively|let me)\b", re.I)
_REPLACEMENT = re.compile(
    r"(?<=[.,!…\n—])\s{0,3}(?i:(?:(?:but|oh|no|hmm),? )?(?:wait|actually|correction|oops|sorry|I meant?)"
    r"(?:[-—,.:!… ]{1,5}(?:no|wait|actually|sorry|I meant?|make (?:it|that)|(?:it|that)(?:['’]s| is| should be))){0,4})"
    r"[-—,.:!… *]{1,6}(?P<value>\(?[A-Z]\)?|[-$€]{0,2}\d[\d.,/]{0,30}?%?)[.!*\s]{0,6}\Z"
)
_WRONG = (
    r"(?:(?:clearly|actually|obviously|definitely|probably) )?"
    r"(?:(?:(?:a|an|the) )?(?:wrong|incorrect)(?: answer)?|impossible|(?:a|my) mistake"
    r"|not (?:correct|right|it|the (?:right |correct |final )?(?:answer|choice|option|one)))"
)
_DENIAL = re.compile(
    rf"(?:\A(?:(?!\. | (?:because|since|as|and|so|but)\b)[^,;:\n]){{1,40}}? (?:(?:is|was|would be) {_WRONG}"
    r"|(?:isn't|can(?:not|'t) be) (?:correct|right|it|the answer)|is false|ist falsch|es incorrect[ao]|est fau\w+)"
    rf"|\A[^\n.]{{1,40}}?(?:\(| [-—] |, ){_WRONG}"
    rf"|\A[^\n]{{1,40}}?[.,;(\n—]\s*(?:(?:but|no|wait|however),? )*"
    rf"(?:which|that|this)(?: answer)?(?: is| was|'s) {_WRONG})"
    r"(?=\s*(?:$|[.!)\n])|,? (?:because|since|here)\b|[,;:] (?:it|the)\b)",
    re.I,
)
_RETRACTION = re.compile(  # all up to the last words that take back what came before them
    r"(?:.*[.,;!?(\n—–…-][\s*_]{0,4}(?:(?:no|wait),? )?"
    r"((?:just|only|I['’]m(?: just)?) (?:kidd|jok)ing|jk|(?:scratch|ignore) that|never ?mind|I take (?:it|that) back)"
    r"|(?:.*answer(?: is|\W{0,2}:))?\W{0,6}(?:\d[\d.,/]{0,30}(?: \w+)?|(?-i:[A-Z]))\W{0,3}\? (no|nope))(?! ?\w)",
    re.I | re.S,
)
_OFFER = re.compile(
    rf"(?:(?P<doubt>{ALTERNATIVE})|(?<=[(\n—])(?:{OR})|(?:can't|cannot) rule out)[,:]? ?"
    r"(?P<other>(?:(?! (?:if|when|unless) )[^\n,;.?。]|[.,]\d){1,40}?)"
    r"(?: (?:too|as well|instead))?(?:[.。](?!\d)|\)?\.?$|[,;] (?!but|however|if|yet|which))",
    re.I | re.M,
)
_ALSO_POSSIBLE = re.compile(
    r"\b(\w[\w./]{0,20})\)? (?:(?:is|would be) (?:also |equally )?(?:possible|plausible|an option)"
    r"|(?:might|may|could) (?:also )?be (?:right|correct))"
    r"|(?<=\()(?!only|even|as |and |but |or )([^\s()]{1,20})(?: \w+)? (?:if|assuming) [^()\n]*"
)
_WEIGHED = re.compile(r"\W*(\w[\w./]{0,20})\W{1,3}(?:\d\d?(?:\.\d)?%|0\.\d\d?)(?: likely)?\)?(?:[,;\n.]| /| vs\.?|$)")
_RESULT_LINE = re.compile(
    rf"^[#*_ ]{{0,10}}(?:final )?(?:{RESULT})(?: final)?{MARKUP}[:：][*_ ]{{0,6}}"
    r"(?P<value>(?-i:[A-Z])|(?!1\.\s)[-$€]{0,2}\d[\d.,/]{0,30}(?: ?[^\s\d:=*]{1,20})?)[*_. ]{0,6}$",
    re.I | re.M,
)
_EXPLAINS = re.compile(rf"\W{{0,12}}(?:{CHECK}|{EXPLANATION}){MARKUP}[:：\n]", re.I)
_ASKS_FOR_WRONG = re.compile(r"\b(?:incorrect|wrong|false|not|except|untrue|error|mistake)", re.I)


class AnswerParser:
    """Reads one kind of answer. A subclass fills in those of the empty methods that the rules for its `kind` call."""

    kind = ""
    verbatim: Sequence[str] = ()  # answers that a whole reply may be to the letter, though they look like markup

    def __init__(self, question: str = "", same: Callable[[str, str], bool] = str.__eq__) -> None:
        self.question = question
        self.same = same

    def asks_for_wrong(self) -> bool:
        """Return whether calling something wrong may be the way to answer the question."""
        return self.kind == "label" or (self.kind == "choice" and bool(_ASKS_FOR_WRONG.search(self.question)))

    def prose(self, text: str) -> str:
        """Return the text without what would mislead the rules that find no statement in it."""
        return text

    def stated(self, statement: Statement) -> str | None:
        """Read what is stated as the answer."""

    def whole(self, text: str) -> str | None:
        """Read a reply that is an answer as a whole."""

    def announced(self, text: str) -> str | None:
        """Read an answer that this kind's own words announce, as in "the best option is C"."""

    def alone(self, line: str) -> str | None:
        """Read a line that is an answer and no sentence."""

    def verdict(self, sentence: str, text: str) -> str | None:
        """Read an opening sentence that gives the answer, which the rest of the text then describes."""

    def within(self, sentence: str) -> str | None:
        """Read the one answer that a sentence arrives at."""

    def alternative(self, piece: str, doubted: bool) -> str | None:
        """Read what follows "or", or with `doubted` a word such as "maybe", as a second answer."""
        first = piece.split()[0]
        return self.alone(piece) or (self.alone(first) if doubted and first not in ("a", "I") else None)


@dataclass(frozen=True)
class Extraction:
    answer: str | None
    rule: str


@dataclass
class _Reply:
    text: str
    parser: AnswerParser

    @cached_property
    def statements(self) -> list[Statement]:
        return statements(self.text, self.parser.verbatim)

    @cached_property
    def prose(self) -> str:
        return self.parser.prose(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return [line.strip()[:PIECE] for line in self.prose.split("\n") if line.strip()] or [""]

    @cached_property
    def sentences(self) -> list[str]:
        return sentences(self.prose, self.parser.question) or [""]


def extract(text: str, parser: AnswerParser) -> Extraction:
    """Return the answer that a reply without thoughts gives, and the name of the rule that decided."""
    found = _by_first_rule(_Reply(text, parser))
    whole = re.sub(r"(?i)^\s*(?:final )?answer:", "", text).strip()
    verbatim = next((known for known in parser.verbatim if whole and known.strip() == whole), None)
    return Extraction(verbatim, "verbatim") if verbatim and (found.answer or "").strip() != whole else found


def _by_first_rule(reply: _Reply) -> Extraction:
    for name, rule, kinds in RULES:
        if reply.parser.kind in kinds and (answer := rule(reply)) is not None:
            return Extraction(answer or None, name)
    return Extraction(None, "no answer")


def _no_answer_if(condition: object) -> str | None:
    return "" if condition else None


def _unfinished_thought(reply: _Reply) -> str | None:
    """Find a reply that breaks off while it still weighs its answer. A thought need not carry a tag."""
    if not reply.statements:
        return None
    last = reply.statements[0]
    later = sentences(last.text + last.sequel)[1:]
    wavers = _DOUBT.search if last.in_prose else _HESITATION.match  # an "Answer:" may be followed by its explanation
    return _no_answer_if(any(map(wavers, later)) and (breaks_off(later[-1]) or re.search(r" (?:[a-z]+|I)$", later[-1])))


def _correction(reply: _Reply) -> str | None:
    """Read what the reply puts in place of its answer at the very end, as in "B... no wait, C"."""
    if found := _REPLACEMENT.search(reply.text[-200:]):
        return reply.parser.stated(Statement(found["value"]))
    last = (sentences(reply.text[-PIECE:]) or [""])[-1]
    return reply.parser.announced(last) if corrects(last) and not (last.endswith("?") or statements(last)) else None


def _denial(reply: _Reply) -> str | None:
    """Read only what follows where the stated answer is called wrong or taken back, as in "Answer: 18 is wrong"."""
    said = reply.statements[0].with_sequel if reply.statements else reply.text * (len(reply.sentences) == 1)
    denial = _RETRACTION.match(reply.text) or (None if reply.parser.asks_for_wrong() else _DENIAL.match(said))
    if not denial or any(denial[denial.lastindex or 0] in gold for gold in reply.parser.verbatim):
        return None
    rest = denial.string[denial.end() :].lstrip(".!),;: \n")
    return _by_first_rule(_Reply(rest, reply.parser)).answer or ""


def _hedge(reply: _Reply) -> str | None:
    """Find a second answer that is offered beside the first, as in "7, possibly 8", or a run of different ones."""
    parser, stated = reply.parser, reply.statements
    if len({one.text for one in stated[:3]}) == 3 and all(one.repeats for one in stated[:2]):
        return ""
    said = sentences(stated[0].with_sequel)[:3] if stated else sentences(plain(reply.text[-PIECE:]))[-2:]
    text = _ALSO_POSSIBLE.sub(r"maybe \1\2", "\n".join(said))
    if parser.kind != "phrase" and (one := _WEIGHED.match(text)) and (two := _WEIGHED.match(text, one.end())):
        text = f"{one[1]}, maybe {two[1]}"  # "B (60%), C (40%)", while a phrase may list shares
    for offer in _OFFER.finditer(text):
        before = sentences(text[: offer.start()].rstrip(" ,;(—-"))
        if not before or not offer["other"].strip() or (not stated and "\n" in text[offer.end() :]):
            continue
        first = parser.stated(Statement(re.sub(r",? \(?(?:but|or|(?:al)?though)\b.*", "", before[0 if stated else -1])))
        other = parser.alternative(offer["other"].strip(), bool(offer["doubt"]))
        if first and other and not parser.same(other, first):
            return ""
    return None


def _stated_answer(reply: _Reply) -> str | None:
    """Read the foremost "Answer:", box, tag, JSON field or "the answer is" that holds an answer or declines to."""
    for statement in reply.statements:
        if (answer := reply.parser.stated(statement)) is not None or declines(statement.plain):
            return answer or ""
    return None


def _result_line(reply: _Reply) -> str | None:
    """Read the last "Result: 72" if it is no step: it comes before all working, or only an explanation follows."""
    for last in list(_RESULT_LINE.finditer(reply.text))[-1:]:
        before, rest = reply.text[: last.start()], reply.text[last.end() :]
        is_used = re.search(rf"\b{re.escape(last['value'].split()[0])} ?[-+*/×x÷] ?\d", rest)
        is_final = not (before.strip() or is_used) or not rest.strip() or _EXPLAINS.match(rest)
        if is_final and not corrects(rest) and not any(map(CONCLUDING.match, sentences(rest)[-1:])):
            return reply.parser.stated(Statement(last["value"]))
    return None


def _opening_line(reply: _Reply) -> str | None:
    """Read a first line that is an answer, unless the reply corrects itself or ends in another bare answer."""
    first, last = reply.lines[0], reply.lines[-1]
    if len(reply.lines) > 1 and (corrects(reply.prose) or (" " not in last and reply.parser.alone(last))):
        return None
    return reply.parser.alone(first)


def _opening_verdict(reply: _Reply) -> str | None:
    concludes = any(map(CONCLUDING.match, reply.sentences[1:])) or corrects(reply.prose)
    return None if concludes else reply.parser.verdict(reply.sentences[0], reply.prose)


def _cut_off(reply: _Reply) -> str | None:
    last = reply.sentences[-1]
    is_working = len(reply.sentences) > 2 and not CONCLUDING.match(last)
    return _no_answer_if(breaks_off(last) if is_working else dangles(last))


def _within(reply: _Reply, found: Iterable[str]) -> str | None:
    answers = (reply.parser.within(one) for one in found if one and not one.endswith(("?", "？")))
    return next((answer for answer in answers if answer is not None), None)


_SHORT = {"choice", "label", "number", "rating", "formula"}
_ALL = {*_SHORT, "phrase"}

# The name that a grade records, the rule, and the kinds of answer that it applies to.
RULES: list[tuple[str, Callable[[_Reply], str | None], set[str]]] = [
    ("unfinished thought", _unfinished_thought, _ALL),
    ("correction", _correction, _SHORT),
    ("denial", _denial, _ALL),
    ("hedge", _hedge, _ALL),
    ("stated answer", _stated_answer, _ALL),
    ("result line", _result_line, _SHORT),
    ("whole reply", lambda reply: reply.parser.whole(reply.text), {"phrase", "choice", "label"}),
    ("announced answer", lambda reply: reply.parser.announced(reply.prose), {"choice", "rating"}),
    ("opening line", _opening_line, _SHORT),
    ("refusal", lambda reply: _no_answer_if(declines(reply.sentences[-1])), _SHORT),
    ("closing line", lambda reply: reply.parser.alone(reply.sentences[-1]), _SHORT),
    ("opening verdict", _opening_verdict, {"label", "number"}),
    ("cut off", _cut_off, _SHORT),
    ("closing sentence", lambda reply: _within(reply, reply.sentences[-1:]), _SHORT),
    ("next-to-last sentence", lambda reply: _within(reply, reply.sentences[-2:-1]), {"number", "formula"}),
    ("conclusion", lambda reply: _within(reply, filter(CONCLUDING.match, reply.sentences[-2:-4:-1])), _SHORT),
    ("opening sentence", lambda reply: _within(reply, reply.sentences[: len(reply.sentences) <= 4]), {"choice"}),
]
