"""The choices of a question: the columns that hold them, and their texts without the file's own labels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

from ....tasks import prompts
from ..records import IncompleteRowError, RowError, folded
from .cells import labels_of, list_of, text_of, unpacked
from .fields import Field

# Ways to count choices, each in order.
NUMBERS = [str(number) for number in range(27)]
ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
COUNTS = (list(ascii_lowercase), NUMBERS[:-1], NUMBERS[1:], ROMAN, list("fghjk"))  # the last is every other ACT item's
NAMED = r"(?i:(?:option|choice|answer)[ _]+)?"  # as in "Option B"
FLAGS = {"0", "1", "0.0", "1.0", "true", "false"}  # with which some files mark each choice as right or wrong
COLUMN = re.compile(r"(?P<stem>|op|opt|option|choice|alternative|ans|answer|ending|sol)[ .(-]*(?P<mark>[a-z]|\d+)[.)]?")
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
    as_typed: Sequence[str] = ()  # with the labels that stood in the texts


def choice_columns(columns: Mapping[Field, Sequence[Any]], answers: Sequence[Any] | None) -> list[Field]:
    """Those named like A, B, C or option_1, option_2, given their first values and the first answers."""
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
    return []


def listed_choices(cell: Any) -> tuple[list[str], list[str]]:
    """The texts and labels of a cell that holds all the choices."""
    texts = list_of(cell := unpacked(cell))
    if texts is None and text_of(cell).strip():
        raise RowError(
            'is not a list such as ["red", "green"]. Write it so, or give each choice a column and name them all, '
            "as in --choices-column A,B,C"
        )
    if not texts:
        raise IncompleteRowError("is empty (if the file has no choices, pass --choices-column '')")
    labels = labels_of(cell)
    if set(texts) <= FLAGS and not all(COLUMN.fullmatch(folded(label)) for label in filter(None, labels)):
        raise RowError('gives each choice a score. List the choices, as in ["red", "green"], and name the answer')
    return texts, labels


def checked_choices(cells: Sequence[str], labels: Sequence[str]) -> Choices:
    texts = [cell.strip() for cell in cells]
    while texts and not texts[-1]:  # a row may have fewer choices than the file has columns
        texts.pop()
    if not 2 <= len(texts) <= len(ascii_uppercase):
        fault = IncompleteRowError if len(texts) < 2 else RowError
        raise fault(f"the question has {len(texts)} choice(s), and needs 2 to {len(ascii_uppercase)}")
    if "" in texts:
        raise IncompleteRowError(f"choice {prompts.letter(texts.index(''))} is empty, and a later one is not")
    # We letter the choices ourselves. What starts them is taken for labels only if together they count.
    marks, rests = map(list, zip(*map(split_label, texts), strict=True))
    if len(marks) > 2 and not marks[-1] and texts[0].startswith("("):  # "None of these" was added to labelled choices
        marks.pop()
    counts = [count[: len(marks)] for count in COUNTS]
    if marks in counts:
        return Choices(rests, marks, texts)
    if sorted(marks) in map(sorted, counts):  # shuffled, so an answer "A" may mean the label or the first place
        return Choices(rests, labels, texts)
    return Choices(texts, labels, texts)


def split_label(text: str) -> tuple[str, str]:
    """As in ("b", "8") of "(B) 8". The label is empty where there is none."""
    if not (label := LABEL.match(text)):
        return "", text
    return unicodedata.normalize("NFKC", "".join(label.groups(""))).lower(), text[label.end() :]
