"""How near one answer is to one gold, from 0 to 1."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq, Levenshtein

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ANLS_THRESHOLD = 0.5
FULL_STOPS = ".。।۔։።။។"
_TYPOGRAPHY = str.maketrans("’‘“”−–", "''\"\"--")
# Unicode would also fold these into plain digits and letters, and so make 10² equal 102.
_MEANINGFUL_FORMS = ("<super>", "<sub>", "<fraction>")


def normalise(text: str) -> str:
    """As SQuAD does it. Punctuation is deleted, so "10.6" equals "106"."""
    return " ".join(re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split())


def word_f1(answer: str, gold: str) -> float:
    said, wanted = normalise(answer).split(), normalise(gold).split()
    shared = (Counter(said) & Counter(wanted)).total()
    return 2 * shared / (len(said) + len(wanted)) if shared else 0.0


def rouge_l(answer: str, gold: str) -> float:
    numbers: dict[str, int] = {}
    said, wanted = (
        [numbers.setdefault(token, len(numbers)) for token in re.findall(r"[a-z0-9]+", normalise(text))]
        for text in (answer, gold)
    )
    return 2 * LCSseq.similarity(said, wanted) / (len(said) + len(wanted)) if said and wanted else 0.0


def anls(answer: str, golds: Sequence[str]) -> float:
    """As the DocVQA challenge defines it, which measures the lengths before it trims."""

    def similarity(gold: str) -> float:
        length = max(len(answer.upper()), len(gold.upper()))
        distance = Levenshtein.distance(_collapsed(answer.lower()), _collapsed(gold.lower()))
        return 1 - distance / length if length else 1.0

    best = max(map(similarity, golds))
    return best if best >= _ANLS_THRESHOLD else 0.0


def recipe_anls(answer: str, gold: str) -> float:
    """Of the Pixel Reasoner recipe: one gold, raw strings, no threshold."""
    return Levenshtein.normalized_similarity(answer, gold)


def folded(text: str) -> str:
    """In lower case, and in one form of the several that Unicode has for an accent, a wide letter or a quote."""
    if not text.isascii():
        kept = (
            c if unicodedata.decomposition(c).startswith(_MEANINGFUL_FORMS) else unicodedata.normalize("NFKC", c)
            for c in text
        )
        text = unicodedata.normalize("NFC", "".join(kept).lower()).translate(_TYPOGRAPHY)
    return text.strip().lower()


def exact(answer: str, gold: str) -> bool:
    """Equal but for case, outer spaces, Unicode form and a closing full stop."""

    def forms(text: str) -> set[str]:
        text = folded(text)
        return {text, text[:-1].rstrip()} - {""} if text.endswith(tuple(FULL_STOPS)) else {text}

    return bool(forms(answer) & forms(gold))


def equal_but_for_case(answer: str, gold: str) -> bool:
    return answer.strip().lower() == gold.strip().lower()


def character_error_rate(transcript: str, text: str) -> float:
    """Edits per character of `text`, with white space collapsed. It exceeds 1 where much was added."""
    text = _collapsed(text)
    return Levenshtein.distance(_collapsed(transcript), text) / max(1, len(text))


def _collapsed(text: str) -> str:
    return " ".join(text.split())
