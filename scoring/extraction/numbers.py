"""The number that a reply gives: a result, a count, or a rating from 0 to 5."""

import re
from decimal import Context
from fractions import Fraction

from .cues import dangles, without_check
from .languages import AND, OR
from .markup import bold_parts, plain
from .numerals import MIXED, NUMERAL, decimal_mark, size_of
from .quantities import Quantity, cleaned, quantities
from .statements import CONCLUDING, PIECE, Statement, declines, is_cut_off, sentences, stated

_COUNT = re.compile(r"\b(?:there (?:is|are)|I (?:can )?(?:see|count)|(?:image|picture|photo) (?:shows|has|cont))", re.I)
_SCALE_OF_FIVE = re.compile(
    r"\(?\b[01](?:\.0)?(?: \([^()]*\))? ?(?:-|to|and) ?5(?:\.0)?\b\)?|(?: ?/ ?| out of )5(?:\.0+)?\b(?!\.\d)"
    r"|\bsentences? ?[12](?: and 2)?\b|\b(?:two|both|2) sentences\b|\b5-point\b"
    r"|\b[0-5] (?:means|being|meaning|indicates|indicating)\b|\bwhere [0-5] is\b|\band 5 is\b",
    re.I,
)
_REASON = re.compile(r"\b(?:(?:by|from|after) [a-z]+ing|because|since)\b(?!.*(?:, |=|\b(?:so|and|is)\b)).*")
_KNOWN_SPAN = re.compile(r"\b(?:in|over|for|during|across) (?:the|those|these|all) (?:first |last )?\d+ [a-z]+")
_RATED = re.compile(
    r"\b(?:score|rating|similarity|rate (?:it|this|them))\W{0,3}(?: (?:is|of|as|an?|be|would|about))* ?\d", re.I
)
_FILLER = re.compile(r"\b(?:about|approximately|exactly|therefore|thus|then|just|only|still|a total of)\b")
_ALTERNATIVE = re.compile(rf"(?P<unit> ?[^\s\d,(]*?),? ?\(?(?:{OR})(?: maybe| possibly| perhaps)? ?\$?")
_RANGE_OR_LIST = re.compile(rf" ?(?:{AND}|to|bis|à|[~～〜到至;]|から|\.\.+) ?\$?| ")
_SYMBOLIC = re.compile(r"[\dπ∞]|\\(?:pi|infty)")
_LARGEST_FACTORIAL = 12  # "Answer: 5!" may mean 120, while "Answer: 42!" only exclaims


def number_of(text: str) -> str | None:
    """A gold answer, in the form that `read_number` gives."""
    found = quantities(cleaned(text[:PIECE]))
    return (_written(found[0].value) or None) if found else None


def with_digits(text: str) -> str:
    """With "three" as "3"."""

    def digits(match: re.Match[str]) -> str:
        return _written(size_of(match)) if match["words"] and not text.startswith(" of ", match.end()) else match[0]

    return NUMERAL.sub(digits, text)


def read_number(text: str, question: str = "", language: str = "") -> str | None:
    """`language`, a BCP 47 tag, tells whether "70.000" is seventy or seventy thousand."""
    # Our instruction is in English, and so are many replies to a German question. They write 57,500 or copy 57.500.
    in_english = re.search(r"\b[Tt]he [a-z]+ [a-z]|(?<!\S)\$\d+,\d{3}(?![\d$])", text)
    reader = _Reader(question, MIXED if in_english and decimal_mark(language) == "," else language)
    return stated(text, reader.statement, reader.unmarked) or None


def read_rating(text: str, question: str = "") -> str | None:
    """A number outside the scale is no answer."""
    reader = _Reader("", "")

    def statement(said: Statement) -> str | None:
        return reader.statement(Statement(_SCALE_OF_FIVE.sub(" ", said.text), said.in_prose))

    def unmarked(text: str) -> str | None:
        found = [_SCALE_OF_FIVE.sub(" ", plain(sentence)) for sentence in sentences(text, question)]
        for sentence in reversed(found):
            if rated := _RATED.search(sentence):
                return statement(Statement(sentence[rated.end() - 1 :]))
        for sentence in found[-1:] + found[:1]:
            numbers = reader.numbers(sentence)
            alone = len(sentence.split()) < 3 or len(found) == 1 or CONCLUDING.match(sentence)
            if len(numbers) == 1 and numbers[0].in_digits and alone and not declines(sentence):
                return _written(numbers[0].value)
        return None

    rating = stated(text, statement, unmarked)
    return rating if rating and 0 <= float(rating) <= 5 else None


class _Reader:
    """Each method gives None where it finds no answer, and "" where the answer that it finds is not one number."""

    def __init__(self, question: str, language: str) -> None:
        self.question = question
        self.language = language
        given = NUMERAL.finditer(cleaned(question[: 4 * PIECE]))
        self.given = {size_of(match, language) for match in given if match["digits"]} - {None}

    def numbers(self, piece: str) -> list[Quantity]:
        return [number for number in quantities(piece, self.language) if not number.denied]

    def statement(self, said: Statement) -> str | None:
        found = sentences(said.text)
        if not found or said.heading or (len(found) > 2 and said.below):
            return None
        piece = cleaned(found[0])
        numbers = self.numbers(piece)
        if not numbers:
            return "" if not said.in_prose and (quantities(piece) or _SYMBOLIC.search(piece)) else None
        if not re.search(r"[^\W\d_]{2}", _FILLER.sub("", piece[: numbers[0].start])):
            rest = piece[numbers[0].end :].split("(")[0]
            if re.match(r"(?: dozen)? ?=| ?[a-z]* ?[-+*/x\\].*=", rest) or (
                numbers[0].value is None and re.search("[=≈]", piece)
            ):
                return self.result(piece)
            if re.match(r"none of", piece, re.I):
                return None
            factorial = re.fullmatch(r"\$?(\d\d?)!\$?\.?", piece)
            if factorial and not said.in_prose and 2 < int(factorial[1]) <= _LARGEST_FACTORIAL:
                return ""
            return "" if _wavers(piece, numbers, 0) else _written(numbers[0].value)
        if declines(piece) or dangles(piece):
            return None
        if said.in_prose and "=" not in piece and not re.match(r"that\b|[A-Z]|[^\x00-\x7f]", piece):
            return None
        return self.result(found[0])

    def unmarked(self, text: str) -> str | None:
        found = sentences(without_check(text), self.question)
        if not found or declines(found[-1]):
            return None
        for sentence in (found[-1], found[0]):
            alone = self.numbers(cleaned(sentence)) if re.fullmatch(r"\S*\d\S{0,4}|[!-~]+", sentence) else []
            # "1." may start a list of steps.
            if len(alone) == 1 and (len(found) == 1 or (sentence != "1." and alone[0].value is not None)):
                return _written(alone[0].value)
        # A count comes first, and a description follows it. A calculation ends in its result.
        calculates = "=" in text or "total" in found[-1] or any(map(CONCLUDING.match, found[1:]))
        first = cleaned(found[0])
        if _COUNT.search(first) and not calculates and not declines(first):
            numbers = self.numbers(first)
            if numbers and not (numbers[0].in_digits and numbers[0].value in self.given):
                return "" if _wavers(first, numbers, 0) else _written(numbers[0].value)
        if dangles(found[-1]) or (is_cut_off(found) and not CONCLUDING.match(found[-1])):
            return None
        for sentence in found[:-3:-1]:
            if not sentence.endswith(("?", "？")) and (number := self.result(sentence)) is not None:
                return number
        return None

    def result(self, sentence: str) -> str | None:
        """The number that a sentence arrives at: in bold, after its last equals sign, or the last not given."""
        bold = [part for part in bold_parts(sentence) if re.search(r"\d", part) and "tep " not in part]
        piece = cleaned(bold[-1] if bold else sentence)
        piece = re.sub(r"^(?:step )?\d+[.:)] (?=\D)", "", piece, flags=re.I)
        aside = re.sub(r"(?<![-+*/^√(\w])(?<![-+*/=] )\((?!or )[^()]*\)(?! ?[-+*/^)])", "", piece)
        piece = aside if re.search(r"\d", aside) else piece
        main = _KNOWN_SPAN.sub("", _REASON.sub("", piece))
        if any(number.in_digits and number.value not in self.given for number in self.numbers(main)):
            piece = main
        after = re.split(r"(?<![<>!])[=≈＝]", piece)[-1]
        numbers = self.numbers(after)
        numbers = [number for number in numbers if number.in_digits] or numbers
        if not numbers:
            return None
        new = [place for place, number in enumerate(numbers) if number.value not in self.given]
        place = 0 if after != piece else (new or [len(numbers) - 1])[-1]
        if _wavers(after, numbers, place) or _wavers(after, numbers, place - 1):
            return ""
        return _written(numbers[place].value)


def _wavers(piece: str, numbers: list[Quantity], place: int) -> bool:
    """ "3 or 4", "3 to 4" and "3, 4, 5" do. "120 minutes or 2 hours" does not."""
    if not 0 <= place < len(numbers) - 1 or numbers[place].value == numbers[place + 1].value:
        return False
    between, rest = piece[numbers[place].end : numbers[place + 1].start], piece[numbers[place + 1].end :]
    if alternative := _ALTERNATIVE.fullmatch(between):
        return rest.startswith(alternative["unit"].rstrip())
    if between in (", ", "，", " ") and re.match(r" ?(?!and|or)[^\W\d]", rest):  # "In week 2, 18 eggs are left"
        return False
    return between == ", " or bool(_RANGE_OR_LIST.fullmatch(between))


def _written(value: Fraction | None) -> str:
    if value is None:
        return ""
    exactly = Context(prec=max(28, value.numerator.bit_length() // 3 + 1))
    return format(exactly.normalize(exactly.divide(value.numerator, value.denominator)), "f")
