"""A reply without what is no part of its answer: echoes, confidences, footnotes and questions that it invents."""

import re
from collections.abc import Sequence
from itertools import pairwise

from .languages import ANSWER_LABEL, CHECK, CONFIDENCE, QUESTION
from .statements import statements
from .wording import CONCLUDING, PIECE, corrects, plain, sentences

_HEADING = re.compile(
    rf"^[#*_>\[ \t]{{0,10}}(?:here(?: is|'s) (?:an? |the )?)?(?:(?:next|new|another|follow-up|practice) )?"
    rf"(?:{QUESTION}|instruction|(?-i:Q|Human|User|USER))"
    r"(?: ?#?\d{1,4}[*_]{0,2}(?:[.):：]|$)|[*_]{0,2}(?: ?[:：]|\]|$)|(?<=Q)\. )"
    r"|^Now\b[^\n.]{0,20}\b(?:summariz|combin)\w* all (?:the )?answers"  # those of the examples in its prompt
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
_EITHER_END = 30_000  # characters of a reply that a short answer is looked for in
_DEGREE = r"[~≈]?(?:about |around )?\d{1,3}(?:\.\d{1,4})?(?: ?%| percent|(?: ?/ ?| out of )\d{1,3})?"
_CONFIDENCE = re.compile(
    rf"(?:[,;(\[<] ?|[-—|] )?[*_\"]{{0,2}}(?:(?:my |overall )?(?:{CONFIDENCE}|probability of being \w+|P\(correct\))"
    r"(?:[ _](?:score|level|rating))?"
    rf"(?: in (?:this|that|my|the)(?: answer| result)?)?[*_\"]{{0,2}}(?: ?[-—:：=>]| is| of)?[*_ ]{{0,4}}"
    rf"(?:(?:(?:very )?high|medium|low)\b ?\(?)?{_DEGREE}(?:</\w+>)?"
    rf"|I(?:['’]m| am) (?:\w+ )?(?:sure|certain|confident) \({_DEGREE}"
    rf"|(?:I(?:['’]m| am) |with )?{_DEGREE} (?:sure|certain(?:ty)?|confiden(?:t|ce))\b"
    r"(?! (?:interval|level|that (?!this|it is (?:right|corr))))"
    r"(?: (?:of|about|in) (?:it|this|that)(?: answer)?)?)[*_)\]]{0,3}",
    re.I,
)
# A last line that only grades the answer above it, unless the question asks for such a figure.
_SELF_RATING = re.compile(
    r"(?:\n|(?<=\.) | \()[-*_ ]{0,4}(?:[\w-]{1,12} )?(?:(?:probability|likelihood|accuracy)[*_]{0,2} ?[:=][*_ ]{0,4}"
    r"(?:[01]?\.\d{1,4}|[\d.]{1,6} ?%)|(?:score|rating)[*_: ]{1,6}[\d.]{1,4} ?(?:/|out of) ?100?)[*_).\s]{0,6}\Z",
    re.I,
)
_ASKS_FOR_RATING = re.compile(r"probab|likelihood|how likely|chance|odds|accura|scor|\brating|\bP\(", re.I)
_FOOTNOTE = re.compile(
    r"(?<!\bis)(?<!\bbe)(?<!\bare)(?<!sqrt)(?:(?<=[\w.%)*]) |(?<=[a-z]{3})|(?<=[\d.%*]))"
    r"(?:\[\^?\d{1,2}\]|【\d[^】\n]{0,30}】){1,5}(?=[.,;]?(?:\s|$))"
    r"|(?<=\w\w[.,])[¹²³⁴-⁹]"
    r"|\n[#* ]{0,6}(?i:references|sources|footnotes)[*:]{0,3}(?:\n{1,2}[-*\[\d].{0,300}){1,20}"
    r"| ?[(\[](?i:(?:see|source:?|cf\.) [^()\n]{1,40}|(?:pp?\.|page|table|figure|ref\.?) ?\d{1,4})[)\]]"
)
_CLOSING_CHECK = re.compile(
    rf"\n[#*_( ]{{0,8}}(?:{CHECK})[*_ ]{{0,4}}[:：][*\s]{{0,8}}(?P<sum>[^\n=]{{1,200}}=[^\n]{{1,200}})\s{{0,8}}\Z", re.I
)


def trimmed(text: str, question: str, golds: Sequence[str]) -> str:
    """Return the part of a reply that a short answer is looked for in."""
    if len(text) > 2 * _EITHER_END + len(golds[0]):  # a model caught in a loop
        text = f"{text[:_EITHER_END]}\n{text[-_EITHER_END:]}"
    text = _without_run_on(_without_echo(text, question), question)
    if not any(map(_FOOTNOTE.search, golds)):
        text = _FOOTNOTE.sub("", text)
    if not _ASKS_FOR_RATING.search(question):
        text = _SELF_RATING.sub("", text)
    return text if re.search(CONFIDENCE, " ".join([question, *golds]), re.I) else _CONFIDENCE.sub("", text)


def without_check(text: str) -> str:
    """Return the text without a last line that works back from the result, as "Check: 72 - 48 = 24" does from 72."""
    if (check := _CLOSING_CHECK.search(text)) and not re.search(r"[.,;] \w|[≠✗❌]", check["sum"]):
        before = text[: check.start()].rstrip()
        if set(re.findall(r"\d+", before.rpartition("\n")[2])) & set(re.findall(r"\d+", check["sum"])):
            return before
    return text


def _without_echo(text: str, question: str) -> str:
    """Drop runs of the question's lines, which small models copy from the page, and its form, as "<a number>"."""
    asked = [line.strip() for line in question.split("\n") if line.strip()]
    pairs = set(pairwise(asked))
    lines = text.split("\n")
    filled = [(place, line.strip()) for place, line in enumerate(lines) if line.strip()]
    copied = {place for (i, a), (j, b) in pairwise(filled) if (a, b) in pairs for place in (i, j)}
    text = "\n".join(line for place, line in enumerate(lines) if place not in copied)
    if form := re.search(r"Answer: (<[^<>]+>)\s*$", question[-PIECE:]):
        text = re.sub(rf"(?:Answer: ?)?{re.escape(form[1])}(?= ?(?:$|\n))", "", text).replace(form[1], "")
    return text


def _without_run_on(text: str, question: str) -> str:
    """Cut the text at the first question that follows an answer and is not the row's own."""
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


def _has_answered(text: str, marked_only: bool) -> bool:
    if any(not one.heading for one in statements(text)):
        return True
    found = sentences(text)
    if marked_only or not found or found[-1].endswith((":", "!", "?")):
        return False
    is_bare = len(found) == 1 and len(found[0].split()) <= 4 and not _PRELUDE.match(found[0])
    concludes = CONCLUDING.match(found[-1]) and not re.search(r"\b(?:let|need|question)", found[-1])
    return bool(is_bare or concludes or _RESULT.fullmatch(found[-1]))
