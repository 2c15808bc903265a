"""Wording that tells how far a statement can be taken at its word."""

import re

from .languages import CHECK

_CORRECTION = re.compile(
    r"(?:^|[.!?] )[*_( ]{0,4}(?:(?:but|oh|no|hmm),? )?"
    r"(?:wait|actually|correction|oops|sorry|hold on|on (?:second thought|reflection))\b"
    r"|\bI (?:was wrong|made an? (?:mistake|error)|mis(?:read|counted|calculated))|\bmy (?:mistake|error)\b"
    r"|\b(?:let me|I (?:must|should|need to)) (?:correct|reconsider|revise)\b"
    r"|\b(?:final|corrected|revised) answer\b",
    re.I | re.M,
)
_REPLACEMENT = re.compile(
    r"(?<=[.,!…\n—])\s{0,3}(?i:(?:(?:but|oh|no|hmm),? )?(?:wait|actually|correction|oops|sorry|I meant?)"
    r"(?:[-—,.:!… ]{1,5}(?:no|wait|actually|sorry|I meant?|make (?:it|that)|(?:it|that)(?:['’]s| is| should be))){0,4})"
    r"[-—,.:!… *]{1,6}(?P<value>\(?[A-Z]\)?|[-$€]{0,2}\d[\d.,/]{0,30}?%?)[.!*\s]{0,6}\Z"
)
_SUM = r"[^\n]*\d ?[-+*/×x÷] ?\$?\d[^\n=]*="
_STEPS = re.compile(
    r"[\s*_:#]*+(?:let(?:['’]s| us| me)\b|first,|we need to\b|to (?:find|solve|determine|calculate)\b|step 1\b"
    r"|1[.)] [^\n]+\n[\s*]*2[.)] "
    rf"|(?>{_SUM})[^\n]*\n(?!\W*(?:check|verif))(?>{_SUM}))",
    re.I,
)
_NARRATIVE = re.compile(r"[\s*_:]*+[A-Z][a-z]+ (?!because|since|as\b)(?:[^\s.]+ ){2}[^\n]*?(?:\. |\n)\w")
_DANGLING = re.compile(
    r"(?:[\w,] (?:and|or|but|so|then|because|which|the|an|of|to|for|with|by|from|we|she|he|they|her|his|their"
    r"|is|are|was|were|has|have|had|will|be|equals|gives|gets?|makes|needs)|[a-z]{2} a|\d [-+×*/]|[=,(])$"
)
_DOUBT = re.compile(
    r"\b(?:wait|hmm+|hold on|maybe|perhaps|alternatively"
    r"|let(?: me|'s) (?:just )?(?:double|re|check|verify|think|make sure))",
    re.I,
)
_CLOSING_CHECK = re.compile(
    rf"\n[#*_( ]{{0,8}}(?:{CHECK})[*_ ]{{0,4}}[:：][*\s]{{0,8}}(?P<sum>[^\n=]{{1,200}}=[^\n]{{1,200}})\s{{0,8}}\Z", re.I
)
_THINKING_VOICE = re.compile(
    r"\s*(?:(?:okay|alright|hmm+|got it), |(?:here's a )?thinking process\b"
    r"|the user (?:is asking|asks|wants)|thought\n|嗯，)",
    re.I,
)


def corrects(text: str) -> bool:
    """Whether the words take back an answer that was given before them."""
    return bool(_CORRECTION.search(text))


def replacement(text: str) -> str | None:
    """The bare letter or number that a reply puts in place of its answer at the very end, as in "B... no wait, C"."""
    found = _REPLACEMENT.search(text[-200:])
    return found["value"] if found else None


def without_check(text: str) -> str:
    """Without a last line that works back from the result, as "Check: 72 - 48 = 24" does from 72."""
    if (check := _CLOSING_CHECK.search(text)) and not re.search(r"[.,;] \w|[≠✗❌]", check["sum"]):
        before = text[: check.start()].rstrip()
        if set(re.findall(r"\d+", before.rpartition("\n")[2])) & set(re.findall(r"\d+", check["sum"])):
            return before
    return text


def doubts(text: str) -> bool:
    return bool(_DOUBT.search(text))


def thinks_aloud(text: str) -> bool:
    """Whether the text opens as the thoughts of reasoning models do."""
    return bool(_THINKING_VOICE.match(text))


def opens_steps(text: str) -> bool:
    """Whether the text starts with a plan, numbered steps or a chain of sums."""
    return bool(_STEPS.match(text))


def opens_narrative(text: str) -> bool:
    """Whether the text starts with a paragraph of several sentences."""
    return bool(_NARRATIVE.match(text))


def dangles(sentence: str) -> bool:
    """Whether it stops at a word or sign that needs something after it."""
    return bool(_DANGLING.search(sentence))
