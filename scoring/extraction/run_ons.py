"""Where a reply stops answering its question, as a base model does that goes on to invent the next one."""

import re

from .cues import corrects, dangles, doubts, thinks_aloud
from .languages import ANSWER_LABEL, QUESTION
from .markup import plain
from .statements import CONCLUDING, PIECE, is_cut_off, sentences, statements, tail

_HEADING = re.compile(
    rf"^[#*_>\[ \t]{{0,10}}(?:here(?: is|'s) (?:an? |the )?)?(?:(?:next|new|another|follow-up|practice) )?"
    rf"(?:{QUESTION}|instruction|(?-i:Q|Human|User|USER))"
    r"(?: ?#?\d{1,4}[*_]{0,2}(?:[.):：]|$)|[*_]{0,2}(?: ?[:：]|\]|$)|(?<=Q)\. )"
    r"|^The following are multiple choice questions|(?<=[\w.)]) (?P<inline>(?-i:Question)):"
    r"|^[#*_ \t]{0,10}(?P<weak>(?:example|task|input)(?: ?#?\d{1,4})?[*_]{0,2}:|user$)"
    # With no heading: a word problem, or a question or options and at once an answer.
    r"|^(?=(?P<bare>(?=[^\n]{0,300}\d[^\n]{0,300}\. [^\n]{12,300}\?$)"
    r"|[^\n]{12,600}(?:[?？]|(?=\n\(?A[.)] ))[ \t]{0,4}\n{1,2}(?:\(?[A-J][.)] [^\n]{1,300}\n{1,2}){0,10}"
    rf"(?:(?:answer|solution|(?-i:A)|{ANSWER_LABEL}) ?[:：]|the answer is)))",
    re.I | re.M,
)
_SELF_CHECK = re.compile(r"\b(?:right|correct|sure|check|sense|answer|I)\b[^.]*$|^(?:But|However|Hmm)\b")
_RESULT = re.compile(r"A: .+|.*[-+*/×x] ?\$?[\d.,]+ ?= ?\$?[\d.,]+")
_PRELUDE = re.compile(r"\W*(?:sure|ok(?:ay)?|certainly|of course|alright|great|here|let|solution|step)\b|#|.*:", re.I)
_FINAL = re.compile(r"final answer", re.I)
_MOST_HEADINGS = 10


def without_run_on(text: str, question: str) -> str:
    """Up to the first question that follows an answer and is not the row's own."""
    asked = " ".join(question.split())
    for count, heading in zip(range(_MOST_HEADINGS), _HEADING.finditer(text), strict=False):
        before, after = text[: heading.start()], text[heading.end() :]
        line = " ".join(plain(after.lstrip()[:PIECE].split("\n")[0]).split())
        is_bare = heading["bare"] is not None
        if (line and line[:200] in asked) or corrects(line) or (is_bare and _SELF_CHECK.search(line)):
            continue
        # A model may put questions to itself from the start, on its way to a final answer.
        if count and _FINAL.search(after) and not _FINAL.search(before):
            continue
        if _has_answered(before, marked_only=is_bare or bool(heading["inline"] or heading["weak"])):
            return before
    return text


def is_unfinished_thought(text: str) -> bool:
    """Whether the reply breaks off while it is still weighing its answer. A thought need not carry a tag."""
    found = sentences(text[-4 * PIECE :])
    if not found or (statements(found[-1][-60:]) and not doubts(found[-1]) and not dangles(found[-1])):
        return False
    unpunctuated = re.search(r"[\w,(=+-]$", found[-1]) and (len(found[-1].split()) > 2 or doubts(found[-1]))
    if not (is_cut_off(found) or unpunctuated):
        return False
    said = statements(text)
    if thinks_aloud(text):
        return doubts(tail(text)) or (is_cut_off(found) and not CONCLUDING.match(found[-1]))
    weighs = doubts(tail(text)) and (is_cut_off(found) or doubts(found[-1]))
    return weighs and bool(said) and all(one.in_prose for one in said)


def _has_answered(text: str, marked_only: bool) -> bool:
    if any(not one.heading for one in statements(text)):
        return True
    found = sentences(text)
    if marked_only or not found or found[-1].endswith((":", "!", "?")):
        return False
    is_bare = len(found) == 1 and len(found[0].split()) <= 4 and not _PRELUDE.match(found[0])
    concludes = CONCLUDING.match(found[-1]) and not re.search(r"\b(?:let|need|question)", found[-1])
    return bool(is_bare or concludes or _RESULT.fullmatch(found[-1]))
