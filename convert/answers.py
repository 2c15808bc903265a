"""An answer cell as the gold answer that a metric needs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import Any, Literal, get_args

import regex

from ..scoring.extraction.numerals import decimal_mark
from ..tasks import prompts
from .cells import list_of, objects_of, text_of, unpacked
from .choices import NAMED, SCORE_KEY, Choices, are_flags, best_places, split_label
from .records import IncompleteRowError, Numeral, RowError, folded, listed

# What the prompt asks for, by metric.
FORMS = {
    "exact": "your answer",
    "choice": prompts.LETTER,
    "number": "a number",
    "math": "a number or an expression",
    "span": "a short phrase",
    "anls": "your answer",
    "rouge_l": "your answer",
}
TWO_READINGS = "An answer such as 2,125 or 2.125 is read with a decimal comma, as --language says"
ENGLISH_NUMBER = "An answer is written the English way, as 0.25 and 276,000 are"
SEVERAL = "the letters of all right options"
Spelling = Literal["letter", "text", "index0", "index1"]
SPELLINGS = get_args(Spelling)

NUMBERS = {  # by the decimal mark
    ".": re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d\d?)?", re.ASCII),
    ",": re.compile(r"[-+]?(?:[0-9]+|[1-9][0-9]{0,2}(?:[.\s][0-9]{3})+)(?:,[0-9]+)?"),
}
# How GSM8K, Minerva and the sets that follow them end a worked solution.
RESULT = re.compile(r"(?s:.*)(?<!\S)(?:####|[Tt]he (?:final )?answer is:?|Answer:) *(\S.*?)\.?(?: I hope.*)?\Z")
BOX = regex.compile(r"\\(?:boxed|fbox)(?: *\{((?:[^{}\\]++|\\.|\{(?1)\})*+)\}| +([^\s$]+))", regex.DOTALL)
BETWEEN_BOXES = re.compile(r"(?:[\s$,]|and|\\text\{ *and *\}|(?:or[\s$]*)?[a-z] ?=)*")  # "or" alone gives another form
PROSE = re.compile(r"(?:(?<![\\\w])[^\W\d_]{2,}\s.*?){8}", re.DOTALL)
LETTERS = re.compile(NAMED + r"\(?([A-J]|(?<=\()[a-j])[.)]?(?:[, ]+[A-J])*")
BETWEEN = re.compile(r"(?:[\s,;|/&+、，]|\band\b)+|(?<=\))(?=\()")


def answers_in(cell: Any, plural: bool) -> list[str]:
    """Returns the accepted answers. Text that spells a list may be the answer itself, unless the column is `plural`."""
    items = unpacked(cell) if plural else cell
    marked = objects_of(items) if isinstance(items, dict) and "text" in items else items
    keys = (key for item in marked if isinstance(item, dict) for key in item) if isinstance(marked, list) else ()
    if any(SCORE_KEY.fullmatch(folded(key)) and key != "answer" for key in keys):
        raise RowError("marks its answers as right or wrong, and all would be accepted. Name it with --choices-column")
    texts = [text_of(cell)] if (listing := list_of(items)) is None else listing
    return [text if isinstance(text, Numeral) else text.strip() for text in texts if text.strip()]


def result_of(solution: str) -> str | None:
    """Returns the result that a worked solution marks, by a box or on its last line."""
    if boxes := list(BOX.finditer(solution)):
        last = [boxes.pop()]  # boxes side by side, as around two roots, are one result
        while boxes and BETWEEN_BOXES.fullmatch(solution, boxes[-1].end(), last[0].start()):
            last.insert(0, boxes.pop())
        return ", ".join(dict.fromkeys((box[1] or box[2] or "").strip() for box in last))
    return result[1] if (result := RESULT.match(solution)) else None


def open_golds(golds: Sequence[str], metric: str, language: str | None, worked: bool) -> list[str]:
    """Returns the golds of a question without choices, as `metric` needs them. `worked` is the file's habit."""
    if metric in ("number", "math"):
        golds = [_with_decimal_point(result_of(gold) or gold, language or "") for gold in golds]
    elif metric == "exact" and worked:
        golds = [result_of(gold) or gold for gold in golds]
    for gold in golds:
        if metric == "math" and PROSE.search(re.sub(r"\\text\{.*?\}", "", gold[:1000])):
            raise IncompleteRowError("is a worked solution without a result in \\boxed{} or after ####")
        if metric == "number" and not NUMBERS["."].fullmatch(gold):
            remedy = "Write it so, name its --language, or choose another --metric"
            raise RowError(f"holds {gold!r:.60}, which is not a number written like -1234.5. {remedy}")
    return list(dict.fromkeys(golds))


def _with_decimal_point(gold: str, language: str) -> str:
    """Returns a number of a language with a decimal comma as the scorer reads golds. Anything else stays."""
    if isinstance(gold, Numeral) or decimal_mark(language) != "," or not NUMBERS[","].fullmatch(gold):
        return gold
    number = re.sub(r"[.\s]", "", gold).replace(",", ".")
    # As a reply in that language, 1.500 would be a thousand and a half.
    return number + "0" if re.search(r"\.\d{3}$", number) else number


def number_habits(answers: Sequence[str], metric: str, language: str | None) -> Iterator[str]:
    """Yields what the golds show of how a file writes numbers, where its language has a decimal comma."""
    if metric in ("number", "math") and decimal_mark(language or "") == ",":
        for gold in (result_of(answer) or answer for answer in answers if not isinstance(answer, Numeral)):
            if re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", gold):
                yield TWO_READINGS
            if NUMBERS["."].fullmatch(gold) and (gold.endswith(",000") or not NUMBERS[","].fullmatch(gold)):
                yield ENGLISH_NUMBER


def right_places(answers: Sequence[str], choices: Choices, spelling: str | None, by_letter: bool = False) -> list[int]:
    """Returns the places of the choices that the answers name or score. With `by_letter`, "C" is no choice's text."""
    if len(answers) == 1 and not any(_readings(answers[0], choices).values()):
        answers = list_of(unpacked(answers[0])) or _parts(result_of(answers[0]) or answers[0], choices)
    readings = [_readings(answer, choices) for answer in answers]
    are_places = spelling and len(set(answers)) == len(answers)  # as [0, 1] is under --answer-is index0
    may_be_scores = (are_flags(answers) and not are_places) or not all(any(ways.values()) for ways in readings)
    if len(answers) == len(choices.texts) and may_be_scores and (places := best_places(answers)):
        return places
    spelling = spelling or ("letter" if by_letter and all(ways["letter"] for ways in readings) else None)
    return sorted({_place(answer, ways, choices, spelling) for answer, ways in zip(answers, readings, strict=True)})


def _parts(answer: str, choices: Choices) -> list[str]:
    """Returns the choices that a text such as "A, C" or "AC" lists, or else the text."""
    run = list(answer) if answer.isupper() and list(answer) == sorted(set(answer)) else []
    for parts in (re.split(r"\s*[,;|]\s*", answer), BETWEEN.split(answer), run):
        # All in one spelling, since "B. tin" is one choice with the wrong label rather than two.
        if parts and any(all(_readings(part, choices)[way] for part in parts) for way in SPELLINGS):
            return parts
    return [answer]


def _place(answer: str, readings: dict[str, list[int]], choices: Choices, spelling: str | None) -> int:
    """Returns the place of the choice that `answer` means. Without `spelling`, it must have one reading only."""
    places = {place for way in ([spelling] if spelling else ["letter", "text"]) for place in readings[way]}
    say_how = f"say how answers are written with --answer-is {'|'.join(SPELLINGS)}"
    if not places:
        advice = f"Mend it, {say_how}, list its column among the choices, or pass --choices-column '' if those are none"
        if not spelling and (readings["index0"] or readings["index1"]):
            advice = "If it is a position, say what the first choice is called with --answer-is index0 or index1"
        raise RowError(f"holds {answer!r:.60}, which names none of the choices {listed(choices.texts)}. {advice}")
    if not spelling and not readings["letter"]:  # a number may be one choice's text and another's position
        places.update(readings["index0"], readings["index1"])
    if len(places) > 1:
        either = " or ".join(ascii_uppercase[place] for place in sorted(places))
        raise RowError(f"holds {answer!r:.60}, which could mean choice {either}. To tell which, {say_how}")
    return places.pop()


def _readings(answer: str, choices: Choices) -> dict[str, list[int]]:
    """Returns the places that the answer may mean, for each way to spell one."""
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
