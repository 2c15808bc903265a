"""An answer cell as the gold answer that a metric needs."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from ....scoring.golds import gold_fault
from ....scoring.names import Metric
from ....tasks import prompts
from ..records import RowError, folded, listed
from .cells import list_of, text_of, unpacked
from .choices import FLAGS, NAMED, Choices, split_label

# What the prompt asks for, by metric.
FORMS: dict[Metric, str] = {
    "exact": "your answer",
    "choice": prompts.LETTER,
    "number": "a number",
    "math": "a number or an expression",
    "span": "a short phrase",
    "anls": "your answer",
    "rouge_l": "your answer",
}
SEVERAL = "the letters of all right options"
SPELLINGS = ("letter", "text", "index0", "index1")

NUMBER = re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?|\.\d+)", re.ASCII)
RESULT = re.compile(r"(?<!\S)#### *(\S.*)\Z")  # the end of a worked solution, in GSM8K and the sets that follow it
BETWEEN = re.compile(r"(?:[\s,;|/&+、，]|\band\b)+|(?<=\))(?=\()")
VERDICTS = {"label", "correct", "is correct", "iscorrect", "isanswer", "is answer"}


def gold_answers(cell: Any, plural: bool, metric: Metric, choices: Choices, spelling: str | None) -> list[str]:
    """Every accepted answer. Several right choices are one answer, "A, C", since a reply must name them all."""
    # Text that spells a list may be the answer itself, so it is unpacked only in a `plural` column, named `answers`.
    items = unpacked(cell) if plural else cell
    if isinstance(items, list) and any(isinstance(item, dict) and VERDICTS & set(map(folded, item)) for item in items):
        raise RowError("marks its answers as right or wrong, and all would be accepted. Keep the right ones alone")
    texts = list_of(items)
    answers = list(filter(None, map(str.strip, [text_of(cell)] if texts is None else texts)))
    if metric == "choice":
        return [", ".join(sorted(_letters(answers, choices, spelling)))] if answers else []
    if metric in ("number", "math"):
        answers = [result[1] if (result := RESULT.search(answer)) else answer for answer in answers]
    for answer in answers if metric == "number" else ():
        if not NUMBER.fullmatch(answer):
            raise RowError(
                f"holds {answer!r:.60}, which is not a number written like -1234.5. Write it so, or choose another "
                "--metric"
            )
    if fault := gold_fault(metric, answers, ()):
        raise RowError(f"holds {answers[0]!r:.60}, which {fault}")
    return list(dict.fromkeys(answers))


def _letters(answers: Sequence[str], choices: Choices, spelling: str | None) -> set[str]:
    if len(answers) == 1 and not any(_readings(answers[0], choices).values()):
        answers = _parts(answers[0], choices)
    if len(answers) == len(choices.texts) and set(answers) <= FLAGS:
        raise RowError("holds a 0 or 1 for each choice. List the right choices instead, as in A, C")
    return {_letter(answer, choices, spelling) for answer in answers}


def _parts(answer: str, choices: Choices) -> list[str]:
    """The choices that a text such as "A, C" or "AC" lists, or else the text."""
    run = list(answer) if answer.isupper() and list(answer) == sorted(set(answer)) else []
    for parts in (list_of(unpacked(answer)), re.split(r"\s*[,;|]\s*", answer), BETWEEN.split(answer), run):
        # All in one spelling, since "B. tin" is one choice with the wrong label rather than two.
        if parts and any(all(_readings(part, choices)[way] for part in parts) for way in SPELLINGS):
            return parts
    return [answer]


def _letter(answer: str, choices: Choices, spelling: str | None) -> str:
    """The letter of the choice that `answer` means. Unless `spelling` says how, it must have one reading only."""
    readings = _readings(answer, choices)
    places = {place for way in ([spelling] if spelling else ["letter", "text"]) for place in readings[way]}
    if not places:
        advice = f"Mend it, say how answers are written with --answer-is {'|'.join(SPELLINGS)}, or pass "
        advice += "--choices-column '' if those are no choices"
        if not spelling and (readings["index0"] or readings["index1"]):
            advice = "If it is a position, say what the first choice is called with --answer-is index0 or index1"
        raise RowError(f"holds {answer!r:.60}, which names none of the choices {listed(choices.texts)}. {advice}")
    if not spelling and not readings["letter"]:  # a number may be one choice's text and another's position
        places.update(readings["index0"], readings["index1"])
    if len(places) > 1:
        raise RowError(
            f"holds {answer!r:.60}, which could mean choice {' or '.join(ascii_uppercase[i] for i in sorted(places))}. "
            "Say how answers are written with --answer-is " + "|".join(SPELLINGS)
        )
    return ascii_uppercase[places.pop()]


def _readings(answer: str, choices: Choices) -> dict[str, list[int]]:
    places = range(len(choices.texts))

    def labelled(mark: str) -> list[int]:
        # What the file calls a choice comes before the letter of its position.
        own = [place for place, label in zip(places, choices.labels, strict=False) if mark == _plain(label)]
        return own or [place for place in places if mark == ascii_uppercase[place].lower()]

    mark, rest = split_label(answer)
    bare = re.sub(rf"^{NAMED}\(?|[.)]+$", "", _plain(answer))
    marked = [place for place in places if choices.as_typed[place] != choices.texts[place]]
    return {
        "letter": labelled(_plain(answer).removeprefix("(").rstrip(".)"))
        or labelled(bare)
        or [place for place in labelled(mark) if mark and _plain(rest) == _plain(choices.texts[place])],
        "text": [place for place in places if answer in (choices.texts[place], choices.as_typed[place])]
        or [place for place in places if _plain(answer) == _plain(choices.texts[place])]
        or [place for place in marked if bare == split_label(choices.as_typed[place])[0]],
        "index0": [place for place in places if answer in (f"{place}", f"{place}.0")],
        "index1": [place for place in places if answer in (f"{place + 1}", f"{place + 1}.0")],
    }


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
