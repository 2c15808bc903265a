"""Exact match and F1 of an answer that is a span of a passage, in any script."""

import string
from collections import Counter

import regex

from .metrics import folded

# The articles that MLQA's scorer drops. English has SQuAD's.
_ARTICLES = {
    "en": "a an the",
    "es": "un una unos unas el la los las",
    "de": "ein eine einen einem eines einer der die das den dem des",
    "vi": "của là cái chiếc những",
}
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_TOKEN = regex.compile(rf"(?!\d){_UNSPACED}\p{{M}}*|(?:\d|(?!{_UNSPACED})\S)+")
_PUNCTUATION = regex.compile(rf"[\p{{P}}\p{{Cf}}{regex.escape(string.punctuation)}]")


def span_figures(answer: str, gold: str, language: str) -> tuple[float, float]:
    """Exact match and F1."""
    language = language.replace("_", "-").partition("-")[0].lower()
    said, wanted = _tokens(answer, language), _tokens(gold, language)
    if not wanted:  # the gold is an article or a sign
        same = float(folded(answer) == folded(gold))
        return same, same
    shared = (Counter(said) & Counter(wanted)).total()
    return float(said == wanted), 2 * shared / (len(said) + len(wanted))


def _tokens(text: str, language: str) -> list[str]:
    """Words, or characters in a script without spaces, with no case, punctuation or articles."""
    if language == "tr":  # its dotted and dotless i do not survive a change of case
        text = folded(text).replace("i̇", "i").replace("ı", "i")
    words = _TOKEN.findall(_PUNCTUATION.sub("", folded(text)))
    if language == "ar":
        words = [word.removeprefix("ال") or word for word in words]
    articles = _ARTICLES.get(language, "").split()
    return [word for word in words if word not in articles]
