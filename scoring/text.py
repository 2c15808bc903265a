"""How near a short text is to its gold, from 0 to 1, as a careful reader judges it in any script.

Case, articles and mere punctuation are ignored. A number's sign and point count, and so do symbols, as in "C++".
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from fractions import Fraction

import regex
from rapidfuzz.distance import LCSseq

from .extraction.numerals import ascii_digits, decimal_of, words_as_digits, written

_FULL_STOPS = tuple(".。।۔։።။។")
_TYPOGRAPHY = str.maketrans("’‘“”−–", "''\"\"--")
# Unicode would also fold these into plain digits and letters, and so make 10² equal 102.
_MEANINGFUL_FORMS = ("<super>", "<sub>", "<fraction>")
# The articles that MLQA's scorer drops. English has SQuAD's.
_ARTICLES = {
    "en": "a an the",
    "es": "un una unos unas el la los las",
    "de": "ein eine einen einem eines einer der die das den dem des",
    "vi": "của là cái chiếc những",
}
_UNSPACED_LETTER = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_UNSPACED = rf"(?:[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}]|{_UNSPACED_LETTER})"
_WORD = regex.compile(rf"{_UNSPACED}\p{{M}}*|(?:(?!{_UNSPACED})\S)+")
_PUNCTUATION = regex.compile(
    r"(?P<meaningful>(?<=\d)[-.:/](?=\d)|(?<![\p{Latin}\d%)-])-(?=\p{Sc}?\d)|(?<=\b\w{1,2})[-*](?![\w-])|(?<=\w)#|%)"
    r"|(?P<separating>[,;、])|[\p{P}\p{Cf}`|~]"
)
_UNIT = regex.compile(r"[\p{Sc}%°]")
_NUMBER = re.compile(r"-?\d{1,100}(?:\.\d{1,100})?")
_TIME = re.compile(r"(\d\d?)(?:[:.]([0-5]\d|-15)(?::00)?)? ?(?:o'?clock ?)?(?:([ap])\.? ?m\.?)?")
_TIME_IN_WORDS = {"(?:12 )?(?:noon|midday)": "12 pm", "(?:12 )?midnight": "12 am", "in the morning": "am"}
_TIME_IN_WORDS |= {"in the (?:afternoon|evening)": "pm", r"^at |\\!?|[{}~]| ?(?:hrs|hours|uhr)$": ""}
_TIME_IN_WORDS |= {r"(?:a )?quarter past (\d+)": r"\1:15", r"half past (\d+)": r"\1:30"}
_TIME_IN_WORDS |= {r"(?:a )?quarter to (?!12 [ap])(\d+)": r"\1:-15"}
_LETTERS_IN_A_WORD = 5  # fewer in a row are shared by chance
_SHORT = 8  # words of an answer that one wrong sign makes wholly wrong


def exact(answer: str, gold: str) -> bool:
    """Return whether both are equal but for case, spacing, Unicode form, a closing full stop or the form of a time."""

    def forms(text: str) -> set[str]:
        text = (" " if any(map(str.isalnum, gold)) else "").join(folded(text).split())
        return {text, text[:-1].rstrip()} - {""} if text.endswith(_FULL_STOPS) else {text}

    time = time_of_day(answer)  # a bare "4:30" may be a ratio or a duration
    is_same_time = time and (time[1] is not None or ":" not in answer) and time == time_of_day(gold)
    return bool(forms(answer) & forms(gold) or is_same_time)


def same_words(answer: str, gold: str, language: str = "en") -> bool:
    said, wanted = _words_of_both(answer, gold, language)
    return said == wanted


def word_f1(answer: str, gold: str, language: str = "en") -> float:
    """Return the F1 of the words that both have, in any order."""
    said, wanted = _words_of_both(answer, gold, language)
    return _f_measure((Counter(_without_chance_letters(said, wanted)) & Counter(wanted)).total(), said, wanted)


def rouge_l(answer: str, gold: str, language: str = "en") -> float:
    """Return the F1 of the most words that both have in the same order."""
    said, wanted = _words_of_both(answer, gold, language)
    return _f_measure(LCSseq.similarity(_without_chance_letters(said, wanted), wanted), said, wanted)


def is_altered(answer: str, gold: str) -> bool:
    """Return whether a short answer has the gold with another sign, point or symbol."""
    return answer.replace(" ", "") != gold.replace(" ", "") and _is_altered(*_words_of_both(answer, gold, "en"))


def same_figures(answer: str, gold: str, margin: Fraction) -> bool:
    """Return whether the words are equal, and each number rounds to the gold's. A lone number has `margin` too."""
    said, wanted = _words_of_both(answer, gold, "en")
    places = {written(Fraction(number)): len(number.partition(".")[2]) for number in _NUMBER.findall(gold)}

    def same(word: str, other: str) -> bool:
        if _UNIT.findall(word) != _UNIT.findall(other):
            return False
        word, other = _UNIT.sub("", word), _UNIT.sub("", other)
        if not (_NUMBER.fullmatch(word) and _NUMBER.fullmatch(other)):
            return word == other
        decimals = places.get(other, len(other.partition(".")[2]))
        allowed = max(Fraction(bool(decimals), 2 * 10**decimals), abs(Fraction(other)) * margin * (len(wanted) == 1))
        return abs(Fraction(word) - Fraction(other)) <= allowed

    return len(said) == len(wanted) and all(map(same, said, wanted))


def time_of_day(text: str) -> tuple[int, bool | None] | None:
    """Return the minutes since 12 o'clock, and whether it is after noon, which "4:30" leaves open."""
    text = words_as_digits(folded(text))
    for words, short in _TIME_IN_WORDS.items():
        text = re.sub(words, short, text)
    time = _TIME.fullmatch(" ".join(text.split()).rstrip("."))
    if not time or int(time[1]) > 24 or not (time[3] or ":" in text or "clock" in text):
        return None
    hour = int(time[1])
    after_noon = time[3] == "p" if time[3] else 12 < hour < 24 if hour > 12 or time[1][0] == "0" else None
    return (hour * 60 + int(time[2] or 0)) % (12 * 60), after_noon


def folded(text: str) -> str:
    """Return the text in lower case, and in one of Unicode's forms for an accent, a wide letter or a quote."""
    if not text.isascii():
        kept = (
            c if unicodedata.decomposition(c).startswith(_MEANINGFUL_FORMS) else unicodedata.normalize("NFKC", c)
            for c in text
        )
        text = unicodedata.normalize("NFC", "".join(kept).lower()).translate(_TYPOGRAPHY)
    return text.strip().lower()


def _words_of_both(answer: str, gold: str, language: str) -> tuple[list[str], list[str]]:
    if not (_UNIT.search(answer) and _UNIT.search(gold)) and re.search(r"\d", gold):  # a unit may be left out
        answer, gold = _UNIT.sub("", answer), _UNIT.sub("", gold)
    if wanted := _words(gold, language):
        return _words(answer, language), wanted
    return folded(answer).split(), folded(gold).split()  # the gold is an article or a sign


def _words(text: str, language: str) -> list[str]:
    """Return the words, or the characters of a script without spaces, with each number in one form."""

    def number(digits: re.Match[str]) -> str:
        return written(decimal_of(digits[0], language)) or digits[0]

    text = re.sub(r"\d+(?:[.,]\d+)*|(?<![\w.])\.\d+", number, ascii_digits(folded(text)))
    text = regex.sub(r"(?<=[\p{Sc}<>≤≥±]) (?=\d)|(?<=\d) (?=[%°])|(?<![\w+])\+(?=\d)", "", text)
    text = _PUNCTUATION.sub(lambda mark: mark["meaningful"] or " " * bool(mark["separating"]), text)
    primary = re.split("[-_]", language.lower())[0]
    if primary == "tr":  # its dotted and dotless i do not survive a change of case
        text = text.replace("i̇", "i").replace("ı", "i")
    words = [word.removeprefix("ال") or word if primary == "ar" else word for word in _WORD.findall(text)]
    return [word for word in words if word not in _ARTICLES.get(primary, "").split()]


def _without_chance_letters(said: list[str], wanted: list[str]) -> list[str]:
    """Drop the letters of Thai and its like, unless they stand in a run that the gold has too."""
    letters = {word for word in said if regex.match(_UNSPACED_LETTER, word)}
    if not letters:
        return said
    enough = min(_LETTERS_IN_A_WORD, max(2, len(said)), len(wanted))
    runs = SequenceMatcher(None, said[:2000], wanted, autojunk=False).get_matching_blocks()
    shared = {place for run in runs if run.size >= enough for place in range(run.a, run.a + run.size)}
    return [word for place, word in enumerate(said) if place in shared or word not in letters]


def _f_measure(shared: int, said: Sequence[str], wanted: Sequence[str]) -> float:
    return 2 * shared / (len(said) + len(wanted)) if shared and not _is_altered(said, wanted) else 0.0


def _is_altered(said: Sequence[str], wanted: Sequence[str]) -> bool:
    def bare(words: set[str]) -> set[str]:
        # A number has lost the zeros at its ends, so that 0.50 without its point is 50.
        return {regex.sub(r"[\p{P}\p{S}]", "", word).strip("0") for word in words} - {""}

    missing, extra = set(wanted) - set(said), set(said) - set(wanted)
    has_signs = not all(word.isalnum() for word in missing | extra)
    return len(wanted) <= _SHORT and has_signs and bool(bare(missing) & bare(extra))
