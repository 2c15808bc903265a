"""The number that a reply gives: a result, a count, or a rating from 0 to 5."""

import re
from dataclasses import replace
from fractions import Fraction

from .languages import AND, OR
from .numerals import MIXED, NUMERAL, decimal_mark, size_of, written
from .quantities import Quantity, cleaned, quantities
from .rules import AnswerParser, Extraction, extract
from .statements import Statement
from .trimming import without_check
from .wording import BOLD, PIECE, dangles, declines, plain, sentences

SHARE = re.compile(r"-?0\.\d+")
ASKS_FOR_PERCENT = re.compile(r"\b(?:what|which|the|in|as a|how many) percent|\(%\)", re.I)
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
    r"\b(?:answer|score|rating|similarity|rate|give|say|assign|so|thus|therefore|overall)\W{0,3}"
    r"(?: (?:is|of|as|an?|be|would|about|it|this|them|the pair))* ?\d",
    re.I,
)
_FILLER = re.compile(r"\b(?:about|approximately|exactly|therefore|thus|then|just|only|still|a total of)\b")
_ALTERNATIVE = re.compile(rf"(?P<unit> ?[^\s\d,(]*?),? ?\(?(?:{OR}) ?\$?")
_RANGE_OR_LIST = re.compile(rf" ?(?:{AND}|to|bis|à|[~～〜到至;]|から|\.\.+) ?\$?| ")
_SYMBOLIC = re.compile(r"[\dπ∞]|\\(?:pi|infty)")
_FACTORIAL = re.compile(r"\$?(?:[3-9]|1[012])!\$?\.?")  # "Answer: 5!" may mean 120, while "Answer: 42!" only exclaims


def number_of(text: str) -> str | None:
    """Return a gold answer in the form that `read_number` gives."""
    found = quantities(cleaned(text[:PIECE]))
    return (found[0].text or None) if found else None


def same_number(one: str, other: str) -> bool:
    """Return whether two extracted numbers are equal. Against a plain number, 35% is both 35 and 0.35."""
    bare, percentage = sorted((one, other), key=lambda text: text.endswith("%"))
    if bare.endswith("%") or not percentage.endswith("%"):
        return one == other
    is_share = SHARE.fullmatch(other)  # an answer of 0.95% misses a gold of 0.95
    return bare == written(Fraction(percentage[:-1]) / 100) or (bare == percentage[:-1] and not is_share)


def read_number(text: str, question: str = "", language: str = "") -> Extraction:
    """Extract a number, as "70000" or "35%". `language`, a BCP 47 tag, tells whether "70.000" is seventy."""
    # Our instruction is in English, and so are many replies to a German question. They write 57,500 or copy 57.500.
    in_english = re.search(r"\b[Tt]he [a-z]+ [a-z]|(?<!\S)\$\d+,\d{3}(?![\d$])", text)
    return extract(text, _NumberParser(question, MIXED if in_english and decimal_mark(language) == "," else language))


def read_rating(text: str, question: str = "") -> Extraction:
    """Extract a number from 0 to 5. One outside that scale is no answer."""
    found = extract(text, _RatingParser(question))
    on_scale = found.answer and not found.answer.endswith("%") and 0 <= float(found.answer) <= 5
    return found if on_scale else replace(found, answer=None)


class _NumberParser(AnswerParser):
    kind = "number"

    def __init__(self, question: str, language: str = "") -> None:
        super().__init__(question, same_number)
        self.language = language
        given = NUMERAL.finditer(cleaned(question[: 4 * PIECE]))
        self.given = {size_of(match, language) for match in given if match["digits"]} - {None}

    def prose(self, text: str) -> str:
        return without_check(text)

    def numbers(self, piece: str) -> list[Quantity]:
        return [number for number in quantities(piece, self.language) if not number.denied]

    def stated(self, statement: Statement) -> str | None:
        found = sentences(statement.plain)
        if not found or statement.heading or (len(found) > 2 and statement.below):
            return None
        piece = cleaned(found[0])
        numbers = self.numbers(piece)
        if not numbers or (_FACTORIAL.fullmatch(piece) and not statement.in_prose):
            return "" if not statement.in_prose and (quantities(piece) or _SYMBOLIC.search(piece)) else None
        if not re.search(r"[^\W\d_]{2}", _FILLER.sub("", piece[: numbers[0].start])):
            rest = piece[numbers[0].end :].split("(")[0]
            is_sum = re.match(r"(?: dozen)? ?=| ?[a-z]* ?[-+*/x\\].*=", rest)
            if is_sum or (numbers[0].value is None and re.search("[=≈]", piece)):
                return self.within(piece)
            return "" if _wavers(piece, numbers, 0) else numbers[0].text
        if declines(piece) or dangles(piece):
            return None
        if statement.in_prose and "=" not in piece and not re.match(r"that\b|[A-Z]|[^\x00-\x7f]", piece):
            return None
        return self.within(found[0])

    def alone(self, line: str) -> str | None:
        is_one_word = re.fullmatch(r"\S*\d\S{0,4}|[!-~]+", line) and line != "1."  # which starts a list of steps
        numbers = self.numbers(cleaned(line)) if is_one_word else []
        return numbers[0].text or None if len(numbers) == 1 else None

    def verdict(self, sentence: str, text: str) -> str | None:
        """Read a count, which comes first. A calculation ends in its result instead."""
        piece = cleaned(sentence)
        if not _COUNT.search(piece) or declines(piece) or "=" in text or "total" in sentences(text)[-1]:
            return self.alone(sentence)
        numbers = self.numbers(piece)
        if not numbers or (numbers[0].in_digits and numbers[0].value in self.given):
            return None
        return "" if _wavers(piece, numbers, 0) else numbers[0].text

    def within(self, sentence: str) -> str | None:
        """Return the number that a sentence arrives at: in bold, after its last equals sign, or the last not given."""
        bold = [part for part in BOLD.findall(sentence) if re.search(r"\d", part) and "tep " not in part]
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
        return numbers[place].text


class _RatingParser(_NumberParser):
    kind = "rating"

    def prose(self, text: str) -> str:
        return "\n".join(_SCALE_OF_FIVE.sub(" ", plain(sentence)) for sentence in sentences(text, self.question))

    def stated(self, statement: Statement) -> str | None:
        return super().stated(Statement(_SCALE_OF_FIVE.sub(" ", statement.plain), statement.in_prose))

    def announced(self, text: str) -> str | None:
        rated = list(_RATED.finditer(text))
        return self.stated(Statement(text[rated[-1].end() - 1 :])) if rated else None

    def within(self, sentence: str) -> str | None:
        return None  # a number in passing, as in "both mention 2 men", is no rating


def _wavers(piece: str, numbers: list[Quantity], place: int) -> bool:
    """Return whether the next number is a second answer: in "3 or 4" it is, in "120 minutes or 2 hours" not."""
    if not 0 <= place < len(numbers) - 1 or numbers[place].value == numbers[place + 1].value:
        return False
    if numbers[place].text and numbers[place + 1].text and same_number(numbers[place].text, numbers[place + 1].text):
        return False
    between, rest = piece[numbers[place].end : numbers[place + 1].start], piece[numbers[place + 1].end :]
    if alternative := _ALTERNATIVE.fullmatch(between):
        return rest.startswith(alternative["unit"].rstrip())
    if between in (", ", "，", " ") and re.match(r" ?(?!and|or)[^\W\d]", rest):  # "In week 2, 18 eggs are left"
        return False
    return between == ", " or bool(_RANGE_OR_LIST.fullmatch(between))
