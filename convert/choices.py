"""The choices of a question: the columns that hold them, the file's own labels and scores, and their order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from .cells import list_of, objects_of, text_of, unpacked
from .fields import Field
from .records import IncompleteRowError, Numeral, RowError, folded

# Ways to count choices, each in order.
NUMBERS = [str(number) for number in range(27)]
ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
COUNTS = (list(ascii_lowercase), NUMBERS[:-1], NUMBERS[1:], ROMAN, list("fghjk"))  # the last is every other ACT item's
NAMED = r"(?i:(?:option|choice|answer)[ _]+)?"  # as in "Option B"
COLUMN = re.compile(r"(?P<stem>|op|opt|option|choice|alternative|ans|answer|ending|sol)[ .(-]*(?P<mark>[a-z]|\d+)[.)]?")
WRONG_COLUMN = re.compile(r"(best )?((incorrect|wrong) ?(answer|option|choice|(?=\d))|distractor)(s| ?[a-z]| ?\d+)?")
SCORE_KEY = re.compile(r"(?:label|score|(?:is ?)?(?:correct|answer|right))s?")
ABOUT_THE_OTHERS = re.compile(r"\b(?:all|none|both|neither) of (?:the above|these|the others?)\b", re.IGNORECASE)
CITED_LABELS = re.compile(r"(?i:both |only |neither |either )?(?:\(?[A-E]\)?(?:[\s,&.]|and|n?or|only)*)+")
LABEL = re.compile(
    NAMED
    + r"""(?: [(\[（] (\w{1,4}) [)\]）] [.:]?
          | (\w{1,4}) (?: \s?[)）、] | [.:．：] (?=\s) )
          | ([A-Z]) \s[-–]\s (?! [A-Z]$ )  # A - 3, but neither 1 - x nor A - B
          | ([^\W\d_]) [.:．：] (?! [A-Za-z] (?:\.|$) )  # A.3, but neither 1.5 nor A.D.
          | ([①-⑳ⓐ-ⓩⒶ-Ⓩ])
        ) \s* (?! [\s,&] | (?:and|or) \s+ \(\w\) | only$ ) (?=\S)  # "(1) and (2)" speaks of the question's own list
    """,
    re.VERBOSE,
)


class Choices(NamedTuple):
    texts: Sequence[str] = ()
    labels: Sequence[str] = ()  # what the file calls each, if it says
    right: Sequence[int] = ()  # the places of the right ones
    as_typed: Sequence[str] = ()  # with the labels that stood in the texts


def choice_columns(columns: Mapping[Field, Sequence[Any]], answers: Sequence[Any] | None) -> list[Field]:
    """Returns those named like A, B, C or option_1, option_2, given their first values and the first answers."""
    stems: dict[str, dict[str, Field]] = defaultdict(dict)
    for field in columns:
        if named := COLUMN.fullmatch(folded(str(field[-1]))):
            stems[named["stem"]][named["mark"]] = field
    for stem, marks in stems.items():
        run = max(([marks[mark] for mark in takewhile(marks.__contains__, count)] for count in COUNTS), key=len)
        if len(run) < 2:
            continue
        is_lettered = stem == "" and len(run) > 2 and (answers is None or str(run[0][-1]).isupper())
        if stem.startswith(("op", "choice")) or is_lettered:
            return run
        # Columns a and b may as well be the numbers of a sum, so the answers must bear it out.
        texts = {str(cell).strip() for field in run for cell in columns[field]} | set(NUMBERS[: len(run) + 1])
        naming = [
            str(cell).strip() in texts or re.match(NAMED + r"\W*([A-Za-z]\b|[A-Z]+$)", str(cell))
            for cell in answers or ()
        ]
        if 2 * sum(map(bool, naming)) > len(naming):
            return run
    wrong = [field for field in columns if holds_wrong_choices(field)]
    return [field for field in wrong if not str(field[-1]).lower().endswith("s")] or wrong


def holds_wrong_choices(field: Field) -> bool:
    return bool(WRONG_COLUMN.fullmatch(folded(str(field[-1]))))


def listed_choices(cell: Any, expect_scores: bool) -> Choices:
    """Returns the choices of a cell that holds them all. It may score them, expected or not."""
    items = unpacked(cell)
    if isinstance(items, dict) and not isinstance(items := objects_of(items), list):
        given = {key: text_of(value) for key, value in items.items() if value is not None}
        are_numbers = all(isinstance(text, Numeral) for text in given.values())
        if right := _scored(list(given.values()), list(given), expect_scores and are_numbers):
            return Choices(list(given), right=right)
        return Choices(list(given.values()), list(given))
    if not isinstance(items, list):
        if text_of(items).strip():
            raise RowError('is not a list such as ["red", "green"]. Write it so, or name a column for each choice')
        return Choices()
    if not items or not all(isinstance(item, dict) for item in items):
        return Choices(list_of(items) or ())
    text_key = next((key for key in ("text", "choices", "choice", "option", "answer") if key in items[0]), None)
    texts = [text_of(item.get(text_key) if text_key else item) for item in items]
    labels = [text_of(item.get("label")) for item in items]
    keys = (key for key in items[0] if key != text_key and SCORE_KEY.fullmatch(folded(key)))
    scores = (_scored([text_of(item.get(key)) for item in items], labels, expect_scores) for key in keys)
    return Choices(texts, right=right) if (right := next(filter(len, scores), [])) else Choices(texts, labels)


def best_places(scores: Sequence[str]) -> list[int]:
    """Returns the places of the highest scores, or nothing unless all are numbers or true and false."""
    try:
        values = [float({"true": "1", "false": "0"}.get(score.lower(), score)) for score in scores]
    except ValueError:
        return []
    if values and not any(values):
        raise IncompleteRowError("marks no choice as right")
    return [place for place, value in enumerate(values) if value == max(values)]


def are_flags(texts: Sequence[str]) -> bool:
    """Whether the texts may mark each choice as right or wrong, or give its share of the credit."""
    return all(re.fullmatch(r"0(\.\d+)?|1(\.0+)?|true|false", text, re.IGNORECASE) for text in texts)


def _scored(values: Sequence[str], labels: Sequence[str], expect_scores: bool) -> list[int]:
    """Returns the right places if `values` are scores. In {"A": 0, "B": 1} they may as well be the choices."""
    signs = (are_flags(values), not _are_counted([label.lower() for label in labels]), expect_scores)
    return best_places(values) if sum(signs) >= 2 else []


def wrong_choices(cell: Any, plural: bool) -> list[str]:
    """Returns the texts of a cell of wrong choices. A `plural` column lists them, or parts them as TruthfulQA does."""
    if (texts := list_of(unpacked(cell) if plural else cell)) is not None:
        return texts
    return text_of(cell).split(";") if plural else [text_of(cell)]


def checked_choices(choices: Choices) -> Choices:
    """Returns the choices without outer spaces and empty last ones. An open question has none."""
    texts = [text.strip() for text in choices.texts]
    while texts and not texts[-1]:  # a row may have fewer choices than the file has columns
        texts.pop()
    if len(texts) == 1 or len(texts) > len(ascii_uppercase):
        fault = IncompleteRowError if len(texts) == 1 else RowError
        raise fault(f"the question has {len(texts)} choice(s), and needs 2 to {len(ascii_uppercase)}")
    if "" in texts:
        raise IncompleteRowError(f"choice {ascii_uppercase[texts.index('')]} is empty, and a later one is not")
    return choices._replace(texts=texts, as_typed=texts)


def without_labels(choices: Choices, file_has_labels: bool) -> Choices:
    """Takes off what starts the choices, if together those starts count them. We letter the choices ourselves.

    "1. Mai" and "B. subtilis" start in the same way, so a mark without a bracket needs `file_has_labels`.
    """
    if not choices.texts:
        return choices
    marks, rests = map(list, zip(*map(split_label, choices.texts), strict=True))
    bracketed = re.match(r"[(\[（]|\w{1,4} ?[)）]", choices.texts[0])
    if len(marks) > 2 and not marks[-1] and bracketed:  # "None of these" was added to labelled choices
        marks.pop()
    names = [label.lower() for label in choices.labels[: len(marks)]]
    has_other_labels = _are_counted(names) and sorted(names) != sorted(marks)
    if len(set(rests)) < len(set(choices.texts)) or not (bracketed or (file_has_labels and not has_other_labels)):
        return choices
    if _are_counted(marks):
        return choices._replace(texts=rests, labels=marks)
    # Among shuffled labels, an answer "A" may mean the label or the first place.
    return choices._replace(texts=rests) if _are_counted(sorted(marks)) else choices


def shuffled(texts: Sequence[str], question: str, seed: int) -> list[int]:
    """Returns the places of the choices in a seeded order. "None of the above" stays below the others."""
    ranks = [xxh3_64_intdigest(f"{question}\n{text}".encode(), seed) for text in texts]
    return sorted(range(len(texts)), key=lambda place: (bool(ABOUT_THE_OTHERS.search(texts[place])), ranks[place]))


def cites_labels(question: str, texts: Sequence[str]) -> bool:
    """Whether the question lists its choices itself, or one is like "Both A and B", so that their order matters."""
    return {"A", "B"} <= set(re.findall(r"\b([AB])[.):]", question)) or any(map(CITED_LABELS.fullmatch, texts))


def _are_counted(marks: list[str]) -> bool:
    """Whether the marks count, as a, b, c or 1, 2, 3 do."""
    return bool(marks) and any(marks == count[: len(marks)] for count in COUNTS)


def split_label(text: str) -> tuple[str, str]:
    """Returns a label and the rest, such as ("b", "8") of "(B) 8". The label is empty where there is none."""
    if not (label := LABEL.match(text)):
        return "", text
    return unicodedata.normalize("NFKC", "".join(label.groups(""))).lower(), text[label.end() :]
