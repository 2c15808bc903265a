"""Whether one value equals another, given their units and the rounding that their digits imply."""

import re
from fractions import Fraction

from ..extraction.numbers import number_of
from .algebra import Algebra
from .units import measured

_DECIMAL = re.compile(r"[-+]? ?(\d+)(?:\.(\d+))?")
_RATIO = re.compile(r"([-+]?) ?(?:\\frac\{(-?\d+)\}\{(\d+)\}|(\d+) ?/ ?(\d+))")
_IN_WORDS = re.compile(r"(?!.*\b(?:not|than|or|of)\b)[A-Za-z -]{3,}|[〇-鿿]+")
_PLACES_WITHOUT_ROUNDING = 6  # math-verify's own


def same_value(answer: str, gold: str, algebra: Algebra, rounding: bool) -> bool:
    (said, said_unit), (wanted, unit) = measured(answer), measured(gold)
    if _IN_WORDS.fullmatch(said) and _DECIMAL.fullmatch(wanted):
        said = number_of(said) or said

    def same(scale: Fraction = Fraction(1)) -> bool:
        return _same_number(said, wanted, scale, _tolerance(said, wanted, scale, rounding), algebra)

    if said_unit and unit and said_unit.kind == unit.kind:
        return same(said_unit.size / unit.size if said_unit.size and unit.size else Fraction(1))
    kinds = (said_unit.kind if said_unit else "", unit.kind if unit else "")
    if "degrees" in kinds and ("radians" in kinds or ("" in kinds and "\\pi" in said + wanted)):
        one, other = (said, wanted) if kinds[0] == "degrees" else (wanted, said)
        return rounding and _same_number(rf"({one})\pi", other, Fraction(1, 180), Fraction(), algebra)
    if all(kinds):
        return "degrees" in kinds and bool({"celsius", "fahrenheit"}.intersection(kinds)) and same()
    if "percent" in kinds:
        return same() or same(Fraction(100) if unit else Fraction(1, 100))
    # What looked like a unit on one side may be a variable, as in "4m^2" and "(2m)^2".
    return same() or (bool(unit) and gold[len(wanted) :].strip()[:1] in said and algebra.same(answer, gold))


def _same_number(said: str, wanted: str, scale: Fraction, tolerance: Fraction, algebra: Algebra) -> bool:
    if scale == 1 and is_spelt_alike(said, wanted):
        return True
    if (a := _rational(said)) is not None and (b := _rational(wanted)) is not None:
        return abs(a * scale - b) <= tolerance
    if not can_be(said, wanted):
        return False
    scaled = said if scale == 1 else rf"({said})*\frac{{{scale.numerator}}}{{{scale.denominator}}}"
    return algebra.same(scaled, wanted, tolerance)


def is_spelt_alike(answer: str, gold: str) -> bool:
    return re.sub(r"(?<!\d) | (?!\d)", "", answer) == re.sub(r"(?<!\d) | (?!\d)", "", gold)


def can_be(answer: str, gold: str) -> bool:
    """Return False for what the library would misread, as words, "2 3", "x2" and "1:2:3", and for huge powers."""
    said, wanted = (re.sub(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+", "#", text) for text in (answer, gold))
    if any(not set(word) <= set(wanted.lower()) for word in re.findall(r"[a-z]{3,}", said.lower())):
        return False
    bare = (re.sub(r"\\(?!pi|frac|sqrt|end)[a-z]+(?: ?[_^]\{?\w+\}?)?", "#", text) for text in (answer, gold))
    return not any(re.search(r"(?<![_^])\d \d|:.*:|[})a-z] ?\d+$|\^\{-?\d{5}", text) for text in bare)


def _rational(formula: str) -> Fraction | None:
    if _DECIMAL.fullmatch(formula):
        return Fraction(formula.replace(" ", ""))
    if (ratio := _RATIO.fullmatch(formula)) and (bottom := int(ratio[3] or ratio[5])):
        return Fraction(int(ratio[2] or ratio[4]), bottom) * (-1 if ratio[1] == "-" else 1)
    return None


def _tolerance(said: str, wanted: str, scale: Fraction, rounding: bool) -> Fraction:
    """Return half the last place of a rounded gold or, where the gold is exact, of a well-rounded answer."""
    if rounded := _DECIMAL.fullmatch(wanted):
        scale, enough = Fraction(1), 2
    elif rounded := _DECIMAL.fullmatch(said):
        enough = 2 if len(rounded[2] or "") > 1 else 3
    if not rounded or not rounded[2] or len((rounded[1] + rounded[2]).lstrip("0")) < enough:
        return Fraction()
    if not rounding and (len(rounded[2]) < _PLACES_WITHOUT_ROUNDING or _DECIMAL.fullmatch(wanted)):
        return Fraction()
    return scale / 2 / Fraction(10) ** len(rounded[2])
