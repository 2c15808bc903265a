"""An answer cell as the gold answer that a metric needs."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_uppercase

from ....scoring.names import Metric
from ....tasks import prompts
from ..records import RowError, listed

# What the prompt asks for, by metric.
FORMS: dict[Metric, str] = {
    "exact": "your answer",
    "choice": prompts.LETTER,
    "number": "a number",
    "math": "a number or an expression",
    "anls": "your answer",
    "rouge_l": "your answer",
}
SPELLINGS = ("letter", "text", "index0", "index1")

NUMBER = re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?|\.\d+)", re.ASCII)


def check_number(answer: str) -> None:
    if not NUMBER.fullmatch(answer):
        raise RowError(
            f"holds {answer!r:.60}, which is not a number written like -1234.5. Write it so, or choose another --metric"
        )


def choice_letter(answer: str, choices: Sequence[str], labels: Sequence[str], spelling: str | None) -> str:
    """The letter of the choice that `answer` means. Unless `spelling` says how, it must have one reading only."""
    readings = _readings(answer, choices, labels)
    places = {place for way in ([spelling] if spelling else ["letter", "text"]) for place in readings[way]}
    if not places:
        advice = "Mend it, or say how answers are written with --answer-is " + "|".join(SPELLINGS)
        if not spelling and (readings["index0"] or readings["index1"]):
            advice = "If it is a position, say what the first choice is called with --answer-is index0 or index1"
        raise RowError(f"holds {answer!r:.60}, which names none of the choices {listed(choices)}. {advice}")
    if not spelling and not readings["letter"]:  # a number may be one choice's text and another's position
        places.update(readings["index0"], readings["index1"])
    if len(places) > 1:
        raise RowError(
            f"holds {answer!r:.60}, which could mean choice {' or '.join(ascii_uppercase[i] for i in sorted(places))}. "
            "Say how answers are written with --answer-is " + "|".join(SPELLINGS)
        )
    return ascii_uppercase[places.pop()]


def _readings(answer: str, choices: Sequence[str], labels: Sequence[str]) -> dict[str, list[int]]:
    places = range(len(choices))
    mark = _plain(answer).removeprefix("(").rstrip(".)")
    return {
        # What the file calls a choice comes before the letter of its position.
        "letter": [place for place, label in zip(places, labels, strict=False) if mark == _plain(label)]
        or [place for place in places if mark == ascii_uppercase[place].lower()],
        "text": [place for place in places if answer == choices[place]]
        or [place for place in places if _plain(answer) == _plain(choices[place])],
        "index0": [place for place in places if answer in (f"{place}", f"{place}.0")],
        "index1": [place for place in places if answer in (f"{place + 1}", f"{place + 1}.0")],
    }


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
