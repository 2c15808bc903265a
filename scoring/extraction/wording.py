"""A reply's plain sentences, and the wording that tells how far they can be taken at their word.

Patterns that see a whole reply have bounded repeats, and all others see bounded pieces, so that time stays linear.
"""

import re

PIECE = 600  # characters of a statement or sentence that a short answer is looked for in

_WRAPPER = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf|it|sf)|boxed|fbox|mbox|operatorname) ?\{([^{}]*)\}")
BOLD = re.compile(r"(?<![A-Za-z\d)}])\*\*(?=\S)((?:[^*]|\*\*(?=\d)|(?<!\*)\*(?!\*)){1,600}?)(?<=\S)\*\*(?!\d)")
_POWER = (
    r"(?:(?<=[\d)}])|(?<=(?<![A-Za-z])[A-Za-z])|(?<=pi)|(?<=[ck]m))(?:\*\*| \*\* )(?=-?\d|[({]|-?[a-z](?![A-Za-z]))"
)
_STARS = re.compile(rf"({_POWER})|\*\*+")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", "0123456789-n")
_TYPOGRAPHY = str.maketrans("’‘“”−–（）\u00a0\u202f\u2009", "''\"\"--()   ")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])[ \t]+(?=[A-ZÀ-ÞА-ЯΑ-Ω가-힣*¿])(?<!\b[A-Z]\. )(?<!\b(?:Mr|Dr|Ms|St|vs)\. )(?<!Mrs\. )"
    r"|(?<=[。！？।])(?![*”」])|\n"
)
FILLER_LINE = re.compile(r"(?:[\s*_:$#>\"'-]|\\[\[\]()]|`{1,3}\w{0,12}$)*+")
_SIGN_OFF = re.compile(
    r"\W*(?:I hope|hope th|let me know|please let|feel free|is there any|would you like|if you (?:have|need|want)"
    r"|(?:sources?|references?|citations?|footnotes?|note)\W{0,2}:|\[\^?\d{1,2}\]:? \w)",
    re.I,
)
CONCLUDING = re.compile(r"\W*(?:so|thus|hence|therefore|overall|in (?:total|all|conclusion|summary))\b", re.I)
_REFUSAL = re.compile(
    r"\b(?:I|we)(?:'m| am| are)? (?:really |simply )?(?:can ?not|can't|unable to|not able to|won't|couldn't|could not)"
    r" (?:\w+ly )?(?:help|assist|answer|provide|comply|determine|tell|say|read|view|solve|give|count|decide|identify)"
    r"|\bI (?:do not|don't) know\b|\bI(?:'m| am) not sure\b",
    re.I,
)
_ABSTENTION = re.compile(
    r"^\W*(?:n/a|unknown|unclear|unsure|undetermined|no answer|none of (?:the|these))\b"
    r"|\b(?:(?:can ?not|can't) be|(?:impossible|not possible|unable|no way) to) (?:determine|answer|tell|say|count)"
    r"|\b(?:not (?:\w+ )?enough|insufficient) (?:information|data)|\bno (?:correct|valid) (?:answer|option)"
    r"|(?:(?:not|n't) (?:think|believe|true|the case)|doubt) (?:that )?the answer is"
    r"|\bnone of (?:the|these) (?:\w+ )?(?:options|choices|answers)",
    re.I,
)
_UNANSWERABLE = re.compile(
    r"\bunanswerable\b|^\W*(?:no answer|not answerable)\W*$|\b(?:can ?not|can't) be (?:answered|determined)"
    r"|\b(?:passage|text|context) (?:does not|doesn't) (?:say|mention|state|specify|provide|contain|answer)"
    r"|\bnot (?:mentioned|stated|specified|provided|given) in the (?:passage|text|context)",
    re.I,
)
_CORRECTION = re.compile(
    r"(?:^|[.!?] )[*_( ]{0,4}(?:(?:but|oh|no|hmm),? )?"
    r"(?:wait|actually|correction|oops|sorry|hold on|on (?:second thought|reflection))\b"
    r"|\bI (?:was wrong|made an? (?:mistake|error)|mis(?:read|counted|calculated))|\bmy (?:mistake|error)\b"
    r"|\b(?:let me|I (?:must|should|need to)) (?:correct|reconsider|revise)\b"
    r"|\b(?:final|corrected|revised) answer\b",
    re.I | re.M,
)
_DANGLING = re.compile(
    r"(?:[\w,] (?:and|or|but|so|then|because|which|the|an|of|to|for|with|by|from|we|she|he|they|her|his|their"
    r"|is|are|was|were|has|have|had|will|be|equals|gives|gets?|makes|needs|maybe|perhaps)"
    r"|[a-z]{2} a|\d [-+×*/]|[=,(])$"
)


def plain(piece: str) -> str:
    """Return the piece without Markdown emphasis, LaTeX wrappers and typographic variants."""
    for _ in range(3):
        piece = _WRAPPER.sub(r"\1", piece)
    piece = without_bold(re.sub(r"<<(\w[^<>=]*)>>(?!\.?\w)", r"\1", piece))  # GSM8K's "<<24>>24" is no wrapper
    piece = re.sub(r"(?<!\w)__|__(?!\w)|`+|(?<!\\)\\[()\[\]]|</?(?:b|strong|em)>|\\(?=_)", "", piece)
    return re.sub(r"^> (?!\d)", "", piece.translate(_TYPOGRAPHY).strip(" \t\n*:"))


def without_bold(piece: str) -> str:
    """Return the piece without the stars of bold type. Those of 2**3 stay."""
    return _STARS.sub(r"\1", BOLD.sub(r"\1", piece)) if "**" in piece else piece


def with_plain_powers(piece: str) -> str:
    """Return the piece with 2**3 as 2^3, and 2³ as 2^{3}."""
    piece = re.sub(r"[⁰¹²³⁴-⁹⁻ⁿ]+", lambda raised: f"^{{{raised[0].translate(_SUPERSCRIPTS)}}}", piece)
    return re.sub(r" ?\*\* ?", "^", piece)


def sentences(text: str, question: str = "") -> list[str]:
    """Return the sentences, without pleasantries, footnotes, mere markup and repetitions of the question."""
    pieces = (piece.strip() for piece in _SENTENCE_END.split(text))
    found = [piece[-PIECE:] for piece in pieces if not FILLER_LINE.fullmatch(piece)]
    if len(found) > 200:
        found = found[:100] + found[-100:]
    asked = " ".join(question.split())
    return [piece for piece in found if not _SIGN_OFF.match(piece) and not (piece.count(" ") > 4 and piece in asked)]


def breaks_off(sentence: str) -> bool:
    """Return whether the sentence seems to stop in its middle."""
    return dangles(sentence) or bool(re.search(r"(?:[-+×/:]|\b[a-z]+ [a-z]+ [a-z]+)$", sentence))


def dangles(sentence: str) -> bool:
    """Return whether the sentence stops at a word or sign that needs something after it."""
    return bool(_DANGLING.search(sentence))


def refuses(text: str) -> bool:
    return bool(_REFUSAL.search(text[:PIECE].replace("’", "'")))


def declines(text: str) -> bool:
    return refuses(text) or bool(_ABSTENTION.search(text[:PIECE]))


def abstains(text: str) -> bool:
    """Return whether the words say that the question has no answer, and offer none beside that."""
    first = text.strip()[:PIECE].split("\n")[0]
    return bool(_UNANSWERABLE.search(first)) and not re.search(r"(?i)\bor unans|unanswerable,? or\b|not unans", first)


def corrects(text: str) -> bool:
    """Return whether the words take back an answer that was given before them."""
    return bool(_CORRECTION.search(text))
