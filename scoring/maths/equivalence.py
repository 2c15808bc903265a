"""Takes two answers apart into their names, lists, points and intervals, and compares the parts."""

import re
from collections.abc import Callable, Sequence

import regex

from ..extraction.formulas import value_in
from ..extraction.numbers import ASKS_FOR_PERCENT, SHARE
from ..extraction.wording import plain
from ..text import time_of_day
from .algebra import Algebra
from .notation import BRACKETS, latex, with_powers_of_ten
from .units import with_dollars_named
from .values import can_be, is_spelt_alike, same_value

_SEPARATOR = r"(?:[,;] ?)?(?:\b(?:and|or|oder|und|ou)\b|[或和])|[,;、]|\\cup(?![a-z])"
_EQUALS = r"[=≈]|\\in(?![a-z])"
_INEQUALITY = re.compile(r"[<>]|\\(?:[lg]e|ne)(?![a-z])")
_NAME = re.compile(
    r"(?![xyz] ?[xyz]$)(?:m? ?\\(?:angle|triangle|theta|alpha|beta|phi|lambda|overline|vec)|[A-Za-z. '{}]|_\{?\w+\}?)+"
    r"(?:\^\{-1\})?(?:\( ?(?:[a-z]|-?\d+) ?\))?"
)
_NAMES = re.compile(r"\( ?[a-z\\]+(?: ?, ?[a-z\\]+)+ ?\)")
_LABELLED = re.compile(r"(domain|range|increas|decreas|constant|max|min)|[(\[][^()\[\],]+,[^()\[\]]+[)\]]", re.I)
_WORDS = re.compile(r"(?![abc]{2,3}$|[xyz]{2,3}$|mn$|pq$)[^\W\d_]{2}(?:[^\W\d_]|[ .'-])*")  # while "xyz" is algebra
_RESTATED = re.compile(r" \((?:or |about |approx\w* |[=≈] ?)+([^()]*)\)$")
_ASKS_FOR_TIME = re.compile(r"\b(?:time|when|o?'?clock|[ap]\.?m)\b", re.I)
_ASKS_FOR_RATIO = re.compile(r"\b(?:ratio|odds|scale|proportion)", re.I)


class MathChecker:
    """Compares what one reply answers with golds. Without `rounding`, a decimal stands for exactly its value."""

    def __init__(self, rounding: bool = True, question: str = "") -> None:
        self.algebra = Algebra()
        self.rounding = rounding
        self.question = question

    def equivalent(self, answer: str, gold: str) -> bool:
        """Return whether both say the same, in any form and unit. A part of the gold is not enough."""
        if (same_time := self.same_time(plain(answer), plain(gold))) is not None:
            return same_time
        answer, gold = with_powers_of_ten(answer, gold), with_powers_of_ten(gold, answer)
        answer, gold = with_dollars_named(answer, gold), with_dollars_named(gold, answer)
        answer, gold = latex(answer), latex(gold)
        answer = _RESTATED.sub(lambda found: f" or {found[1]}" if found[0].startswith(" (or ") else "", answer)
        if not answer or is_spelt_alike(answer, gold):
            return bool(answer)
        if letter := re.fullmatch(r"\(([A-Z])\)", gold):
            return bool(re.fullmatch(rf"\(?{letter[1]}(?:\)|[.):] (?!or\b|and\b)[^()]*)?", answer, re.I))
        if _WORDS.fullmatch(gold) or re.search(r"\bwhen\b", gold, re.I):  # or a function in pieces
            return is_spelt_alike(re.sub(r"^(?:an?|the) | function$", "", answer.lower()), gold.lower())
        if any(wanted := _labelled(gold)):
            said = _labelled(answer)
            if len(wanted) == 1 and list(said) == [""]:
                said = dict.fromkeys(wanted, said[""])
            return said.keys() == wanted.keys() and all(_paired(said[key], wanted[key], self.item) for key in said)
        if SHARE.fullmatch(gold) and not ASKS_FOR_PERCENT.search(self.question):
            answer = answer.replace("%", "/100")
        if re.fullmatch(r"-?\d+,\d+", answer) and "," not in gold:
            answer = answer.replace(",", ".")
        return self.several(answer, gold)

    def same_time(self, answer: str, gold: str) -> bool | None:
        """Compare times of day. Return None where the gold is none, as where "8:20" is a ratio."""
        said, wanted = time_of_day(answer), time_of_day(gold)
        may_be_ratio = re.fullmatch(r"[1-9]\d?:\d\d", gold.strip("$ "))
        is_ratio = _ASKS_FOR_RATIO.search(self.question) or not (said or _ASKS_FOR_TIME.search(self.question))
        if not wanted or (may_be_ratio and is_ratio):
            return None
        if not said or said[0] != wanted[0]:
            return False
        return said[1] == wanted[1] or wanted[1] is None or (said[1] is None and not may_be_ratio)

    def is_option(self, sentence: str, option: str) -> bool:
        return bool(re.search(r"\d|\\", option)) and self.equivalent(value_in(sentence), option)

    def several(self, answer: str, gold: str) -> bool:
        """Compare lists, sets and unions in any order, unless the order tells which value has which name."""
        said, wanted = _items(answer), _items(gold)
        if _INEQUALITY.search(answer) and len(said) > 1 and bool(re.search(r"\band\b", answer)) != ("and" in gold):
            return False
        if len(wanted) == 1 and len(said) == 1:
            return self.item(said[0], wanted[0])
        if len(wanted) == 1 and len(said) <= 3 and all(self.item(item, wanted[0]) for item in said):
            return True  # "1/2 or 0.5"
        point = _coordinates(_named(gold)[1]) if not re.search(r"\bor\b|\\\{|\\pm|\\cup|[<>]|\\[lg]e", answer) else []
        if _has_names(wanted) or (point and len(wanted) == 1 and gold.endswith(")")):
            return self.in_order(_by_name(said, wanted), wanted if len(wanted) > 1 else point)
        if _paired(said, wanted, self.item):
            return True
        # One set of numbers may be cut into intervals in several ways.
        answer, gold = _named(answer)[1], _named(gold)[1]
        are_sets = all(re.search(r"\\cup|\\ne|^[(\[].*,.*[)\]]$", text) for text in (answer, gold))
        return are_sets and "\\cup" in answer + gold and can_be(answer, gold) and self.algebra.same(answer, gold)

    def in_order(self, said: Sequence[str], wanted: Sequence[str]) -> bool:
        return len(said) == len(wanted) and all(map(self.item, said, wanted))

    def item(self, answer: str, gold: str) -> bool:
        if is_spelt_alike(answer, gold):
            return True
        (said_name, said), (name, wanted) = _named(answer), _named(gold)
        has_variable = re.search(r"(?<![A-Za-z\\])[txy]\b|\d[txy]", wanted)
        is_function = has_variable and re.fullmatch(r"[xyz]|[a-z]\([a-z]\)", name)
        if re.search(_EQUALS, f"{said} {wanted}") or (is_function and _differ(said_name, name)):
            answer, gold = (re.sub(r"^[a-z] ?\( ?x ?\) ?(?==)", "y", text) for text in (answer, gold))
            are_equations = all(len(re.findall(_EQUALS, text)) == 1 for text in (answer, gold))
            is_unsolved = name and not is_function
            return are_equations and not is_unsolved and can_be(answer, gold) and self.algebra.same(answer, gold)
        if _differ(said_name, name):
            return False
        if _INEQUALITY.search(said + " " + wanted):
            return can_be(said, wanted) and self.algebra.same(said, wanted)
        if "matrix}" in wanted and (column := _coordinates(said)):
            rows = r"\\".join("&".join(_coordinates(row) or [row]) for row in column)
            said = rf"\begin{{pmatrix}}{rows}\end{{pmatrix}}"
        elif point := _coordinates(wanted):
            if column_vector := re.fullmatch(r"\\begin\{[pb]matrix\}([^&]*)\\end\{[pb]matrix\}", said):
                said = "(" + column_vector[1].replace("\\\\", ",") + ")"
            return (said[:1], said[-1:]) == (wanted[0], wanted[-1]) and self.in_order(_coordinates(said), point)
        if "\\{" in (said[:2], wanted[:2]):  # a set within a list
            return said[:2] == wanted[:2] and _items(said) != [said] and self.several(said, wanted)
        exact_side = _split(answer.rpartition("≈")[0], _EQUALS)[-1:]  # of "√2 ≈ 1.4"
        return any(same_value(side, wanted, self.algebra, self.rounding) for side in (said, *exact_side))


def _split(text: str, separator: str) -> list[str]:
    """Split at the separators that stand outside all brackets."""
    parts = regex.split(f"{BRACKETS}(*SKIP)(*FAIL)|{separator}", text)
    return [part.strip() for part in parts if part and part.strip()]


def _items(text: str) -> list[str]:
    """Return the members of a list, set or union, with both signs of each ±."""
    if members := regex.fullmatch(rf"(?:[A-Za-z] ?(?:=|\\in) ?)?\\?(?=\{{){BRACKETS}", text):
        text = re.sub(r"^ ?[a-z](?: ?\\in ?\(-\\infty,\\infty\))? ?(?:[|:]|\\mid)|\\$", "", members[1][1:-1])
    items = []
    for item in _split(text, _SEPARATOR):
        signs = ("+-", "-+") if re.search(r"\\(?:pm|mp)(?![a-z])", item) else ("",)
        items += [item.replace("\\pm", pair[0]).replace("\\mp", pair[1]) if pair else item for pair in signs]
    return items


def _coordinates(text: str) -> list[str]:
    """Return the parts of a point or an interval, and none of anything else."""
    parts = _split(text[1:-1], ",") if regex.fullmatch(rf"(?!\{{){BRACKETS}", text) else []
    return parts if len(parts) > 1 else []


def _named(text: str) -> tuple[str, str]:
    """Return the name and the value of "x = 5" or "2 + 3 = 5". An equation between variables is all value."""
    sides = _split(text, _EQUALS)
    if len(sides) < 2:
        return "", text
    if _NAME.fullmatch(sides[0]) or _NAMES.fullmatch(sides[0]):
        return re.sub(r"[ {}]", "", sides[0]), sides[-1]
    if re.search(r"(?<![A-Za-z\\])[A-Za-z](?![A-Za-z])|\b[xyz]{2}\b", sides[0]) and len(sides) == 2:
        return "", text
    return (sides[-1], sides[-2]) if re.fullmatch(r"[A-Za-z]", sides[-1]) else ("", sides[-1])


def _differ(name: str, other: str) -> bool:
    """Return whether the names differ. Two letters do, while "Area" and "A", or "y" and "f(x)", may name one thing."""
    return name != other and all(re.fullmatch(r"[a-z](?:_\w)?|\\[a-z]+", one) for one in (name, other))


def _has_names(items: Sequence[str]) -> bool:
    """Return whether each value has a name of its own. Those of "x_1 = 2, x_2 = 3" are only numbered."""
    names = {_named(item)[0].partition("_")[0] for item in items}
    return len(items) > 1 and len(names) == len(items) and "" not in names


def _by_name(said: Sequence[str], wanted: Sequence[str]) -> Sequence[str]:
    """Return the values of a point or a list in the order of the gold's names, or else of x, y and z."""
    names = [_named(item)[0].lower() for item in wanted] if len(wanted) > 1 else ["x", "y", "z"][: len(said)]
    named = {_named(item)[0].lower(): item for item in said}
    if len(said) == len(names) and named.keys() == set(names):
        return [named[name] for name in names]
    return _coordinates(_named(said[0])[1]) if len(said) == 1 else said


def _labelled(text: str) -> dict[str, list[str]]:
    """Return the points and intervals, under the words that introduce them."""
    parts: dict[str, list[str]] = {}
    word = ""
    for match in _LABELLED.finditer(text):
        if match[1]:
            word = match[1].lower()
        elif not _NAMES.fullmatch(match[0]):
            parts.setdefault(word, []).append(match[0])
    return parts


def _paired(said: Sequence[str], wanted: Sequence[str], same: Callable[[str, str], bool]) -> bool:
    left = list(wanted)
    if len(said) != len(wanted):
        return False
    for item in said:
        partner = item if item in left else next((other for other in left if same(item, other)), None)
        if partner is None:
            return False
        left.remove(partner)
    return True
