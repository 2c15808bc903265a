"""The number that a reply gives: a result, a count, or a rating from 0 to 5."""

import re
from dataclasses import dataclass
from decimal import Decimal

from .cues import dangles
from .statements import CONCLUDING, PIECE, Statement, declines, is_cut_off, plain, sentences, stated

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SUFFIXES = {"k": 10**3, "m": 10**6, "bn": 10**9}  # only a capital M: the small one is metres
_WORD, _SCALE = "|".join(sorted(_WORDS, key=len, reverse=True)), "|".join(_SCALES)
_NUMBER = re.compile(
    r"(?:(?<![\w)%])(?P<minus>-)[$€£]?|(?<![\w.^]))"
    r"(?:(?:(?P<whole>\d{1,9}) )?(?P<top>\d{1,15}) ?/ ?(?P<bottom>[1-9]\d{0,14})(?![.,]?\d)"
    r"|(?P<digits>(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,3}(?: \d00| 0\d\d)+(?!\d)|\d+)"
    r"(?:\.\d+)?(?:e[-+]?\d\d?\b)?|\.\d+)"
    rf"(?: (?P<scale>{_SCALE})\b|(?P<suffix>k|(?-i:M)|bn)\b)?)"
    r"|(?<!the )(?<!this )(?<!that )(?<!each )(?<!which )(?<!no )"
    rf"\b(?P<words>(?:{_WORD})(?:[ -](?:{_WORD})|[ -](?:{_SCALE})(?: and(?= (?:{_WORD})))?)*)\b(?!-[a-z])"
    r"|(?P<none>^\W*(?:none|nobody|no one)\b|\b(?:there (?:is|are|were)|I (?:can )?(?:see|count)) (?:no|none)\b"
    r"|\bthere (?:are|is)(?:n't| not) any\b)|(?P<single>\ba single\b)",
    re.I,
)
_COUNT = re.compile(r"\b(?:there (?:is|are)|I (?:can )?(?:see|count)|(?:image|picture|photo) (?:shows|has|cont))", re.I)
_SCALE_OF_FIVE = re.compile(
    r"\(?\b[01](?:\.0)?(?: \([^()]*\))? ?(?:-|to|and) ?5(?:\.0)?\b\)?|(?: ?/ ?| out of )5(?:\.0+)?\b(?!\.\d)"
    r"|\bsentences? ?[12](?: and 2)?\b|\b(?:two|both|2) sentences\b|\b5-point\b"
    r"|\b[0-5] (?:means|being|meaning|indicates|indicating)\b|\bwhere [0-5] is\b|\band 5 is\b",
    re.I,
)
_REASON = re.compile(r"\b(?:(?:by|from|after) [a-z]+ing|because|since)\b(?!.*(?:, |=|\b(?:so|and|is)\b)).*")
_RATED = re.compile(
    r"\b(?:score|rating|similarity|rate (?:it|this|them))\W{0,3}(?: (?:is|of|as|an?|be|would|about))* ?\d", re.I
)


@dataclass(frozen=True)
class _Found:
    value: Decimal
    start: int
    end: int
    in_digits: bool


def number_of(text: str) -> str | None:
    """A gold answer, in the form that `read_number` gives."""
    found = _numbers(_cleaned(text))
    return _written(found[0].value) if found else None


def with_digits(text: str) -> str:
    """With "three" as "3"."""

    def digits(match: re.Match[str]) -> str:
        return _written(_value(match)) if match["words"] and not text.startswith(" of ", match.end()) else match[0]

    return _NUMBER.sub(digits, text)


def read_number(text: str, question: str = "") -> str | None:
    given = {found.value for found in _numbers(_cleaned(question[: 4 * PIECE])) if found.in_digits}
    return stated(text, lambda said: _statement(said, given), lambda text: _unmarked(text, question, given))


def read_rating(text: str, question: str = "") -> str | None:
    """A number outside the scale is no answer."""

    def statement(said: Statement) -> str | None:
        return _statement(Statement(_SCALE_OF_FIVE.sub(" ", said.text), said.in_prose), set())

    def unmarked(text: str) -> str | None:
        found = [_SCALE_OF_FIVE.sub(" ", plain(sentence)) for sentence in sentences(text, question)]
        for sentence in reversed(found):
            if rated := _RATED.search(sentence):
                return statement(Statement(sentence[rated.end() - 1 :]))
        for sentence in found[-1:] + found[:1]:
            numbers = _numbers(sentence)
            alone = len(sentence.split()) < 3 or len(found) == 1 or CONCLUDING.match(sentence)
            if len(numbers) == 1 and numbers[0].in_digits and alone and not declines(sentence):
                return _written(numbers[0].value)
        return None

    rating = stated(text, statement, unmarked)
    return rating if rating is not None and 0 <= float(rating) <= 5 else None


def _statement(said: Statement, given: set[Decimal]) -> str | None:
    found = sentences(said.text)
    if not found or said.heading or (len(found) > 2 and said.below):
        return None
    piece = _cleaned(found[0])
    numbers = _numbers(piece)
    if not numbers:
        return None
    lead = re.sub(
        r"\b(?:about|approximately|exactly|therefore|thus|then|just|only|still|a total of)\b",
        "",
        piece[: numbers[0].start],
    )
    if not re.search(r"[A-Za-z]{2}", lead):
        if re.match(r" ?[a-z]* ?[-+*/×x÷\\].*=", piece[numbers[0].end :].split("(")[0] or "") or lead.strip() == "(":
            return _result(piece, given)
        return None if _wavers(piece, numbers, 0) or re.match(r"none of", piece, re.I) else _written(numbers[0].value)
    if declines(piece) or dangles(piece):
        return None
    if said.in_prose and "=" not in piece and not re.match(r"that\b|[A-Z]", piece):
        return None
    return _result(found[0], given)


def _unmarked(text: str, question: str, given: set[Decimal]) -> str | None:
    found = sentences(text, question)
    if not found or declines(found[-1]):
        return None
    for sentence in (found[-1], found[0]):
        alone = _numbers(_cleaned(sentence)) if len(sentence.split()) == 1 else []
        if len(alone) == 1 and (sentence != "1." or len(found) == 1):  # "1." may start a list of steps
            return _written(alone[0].value)
    # A count comes first, and a description follows it. A calculation ends in its result.
    calculates = "=" in text or "total" in found[-1] or any(map(CONCLUDING.match, found[1:]))
    first = _cleaned(found[0])
    if _COUNT.search(first) and not calculates and not declines(first):
        numbers = _numbers(first)
        if numbers and not (numbers[0].in_digits and numbers[0].value in given):
            return None if _wavers(first, numbers, 0) else _written(numbers[0].value)
    if dangles(found[-1]) or (is_cut_off(found) and not CONCLUDING.match(found[-1])):
        return None
    for sentence in found[:-3:-1]:
        if not sentence.endswith("?") and (number := _result(sentence, given)) is not None:
            return number
    return None


def _result(sentence: str, given: set[Decimal]) -> str | None:
    """The number that a sentence arrives at: in bold, after its last equals sign, or the last that was not given."""
    bold = [part for part in re.findall(r"\*\*([^*]+)\*\*", sentence) if re.search(r"\d", part) and "tep " not in part]
    piece = _cleaned(bold[-1] if bold else sentence)
    piece = re.sub(r"^(?:step )?\d+[.:)] (?=\D)", "", piece, flags=re.I)
    aside = re.sub(r"\([^()]*\)", "", piece)
    piece = aside if re.search(r"\d", aside) else piece
    main = _REASON.sub("", piece)
    if any(number.in_digits and number.value not in given for number in _numbers(main)):
        piece = main
    after = re.split(r"[=≈]", piece)[-1]
    numbers = _numbers(after)
    numbers = [number for number in numbers if number.in_digits] or numbers
    if not numbers:
        return None
    new = [place for place, number in enumerate(numbers) if number.value not in given]
    place = 0 if after != piece else (new or [len(numbers) - 1])[-1]
    if _wavers(after, numbers, place) or _wavers(after, numbers, place - 1):
        return None
    return _written(numbers[place].value)


def _wavers(piece: str, numbers: list[_Found], place: int) -> bool:
    """ "3 or 4", "3-4", and "3, 4, 5"."""
    if not 0 <= place < len(numbers) - 1 or numbers[place].value == numbers[place + 1].value:
        return False
    between = piece[numbers[place].end : numbers[place + 1].start]
    return bool(re.fullmatch(r",? or (?:maybe |possibly )?\$?|-| to \$?|, ", between))


def _cleaned(piece: str) -> str:
    piece = re.sub(r"<<[^<>]*>>|\\[,!]", "", plain(piece)).replace("{,}", ",").replace("\\$", "$")
    piece = re.sub(r"(\d?)\\[dt]?frac ?\{(\d+)\} ?\{(\d+)\}", lambda m: f"{m[1]} {m[2]}/{m[3]}".lstrip(), piece)
    return piece.replace("\\approx", "≈")


def _numbers(piece: str) -> list[_Found]:
    return [
        _Found(
            -_value(match) if match["minus"] else _value(match), *match.span(), bool(match["digits"] or match["top"])
        )
        for match in _NUMBER.finditer(piece)
    ]


def _value(match: re.Match[str]) -> Decimal:
    if match["top"]:
        return Decimal(match["whole"] or 0) + Decimal(match["top"]) / Decimal(match["bottom"])
    if match["digits"]:
        scale = (_SCALES | _SUFFIXES).get((match["scale"] or match["suffix"] or "").lower(), 1)
        return Decimal(re.sub(r"[, ]", "", match["digits"])) * scale
    total, current = 0, int(bool(match["single"]))
    for word in re.findall(r"\w+", (match["words"] or "").lower()):
        if word == "hundred":
            current *= 100
        elif word in _SCALES:
            total, current = total + current * _SCALES[word], 0
        else:
            current += _WORDS.get(word, 0)
    return Decimal(total + current)


def _written(value: Decimal) -> str:
    return format(value.normalize() + 0, "f")
