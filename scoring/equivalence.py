"""Whether two free-form mathematical answers say the same. These rules stand in for MathVerse's model judge."""

import math
import re

from .expressions import evaluate, variables
from .extraction.formulas import value_in
from .extraction.numbers import number_of
from .extraction.statements import PIECE, plain

_POINTS = range(12)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:left|right|displaystyle|quad)(?![a-z])|\\[,;! ]|[$~]", " "),
        (r"\^ ?\{? ?\\circ ?\}?|\\circ|\\degree|[°掳]|\bdeg(?:rees?)?\b", " "),
        (r"\\[dt]frac", r"\\frac"),
        (r"\\frac ?(\d)(\d)", r"\\frac{\1}{\2}"),
        (r"^ ?(\{\d+\}\{\d+\})", r"\\frac\1"),  # one upstream gold has lost its \frac
        (r"\\(?:times|cdot)|[×·]", "*"),
        (r"\\div|÷", "/"),
        (r"\\approx|≈", "="),
        (r"\\leq?(?:slant)?(?![a-z])|<=", "≤"),
        (r"\\geq?(?:slant)?(?![a-z])|>=", "≥"),
        (r"π", r"\\pi "),
        (r"√", r"\\sqrt "),
        (r"∞|\binf(?:inity)?\b", r"\\infty "),
        (r"²", "^2"),
        (r"³", "^3"),
        (r"\\%|\bper ?cent\b", "%"),
        (r"(?<![(\[\d,.])(\d{1,3})((?:(?:,|\{,\})\d{3})+)(?![\d)\]])", lambda m: re.sub(r"\D", "", m[0])),
        (r"\s+", " "),
    )
]
# Each unit's names, and its size in metres, grams or cubic metres.
_UNITS = {
    "mm|millimet(?:er|re)s?": 1e-3,
    "cm|centimet(?:er|re)s?": 1e-2,
    "km|kilomet(?:er|re)s?": 1e3,
    "m|met(?:er|re)s?": 1.0,
    "kg|kilograms?": 1e3,
    "g|grams?": 1.0,
    "m[lL]|millilit(?:er|re)s?": 1e-6,
    "L|[lL]it(?:er|re)s?": 1e-3,
    "%": 1e-2,
}
_UNIT = re.compile(
    rf"(?:(?P<before>square|sq\.?|cubic) )?(?<![A-Za-z\\])(?P<name>{'|'.join(_UNITS)}|units?|ft|feet|in|inches)"
    r"(?: ?\^ ?\{? ?(?P<power>[23]) ?\}?| (?P<after>squared|cubed))?(?: ?/ ?(?:h|hr|s)| per \w+)?$"
)
_POWERS = {"square": 2, "sq": 2, "sq.": 2, "squared": 2, "2": 2, "cubic": 3, "cubed": 3, "3": 3}
_BEARING = re.compile(r"([NS]) ?(\d+(?:\.\d+)?) ?([EW])")
_PART = re.compile(r"(domain|range|increas|decreas|constant|max|min)|([(\[])([^()\[\],]+),([^()\[\]]+)([)\]])", re.I)
_RELATION = re.compile(r"([=<>≤≥])")
_MIRRORED = {"=": "=", "<": ">", ">": "<", "≤": "≥", "≥": "≤"}


def equivalent(answer: str, gold: str) -> bool:
    """Equal values, equations, points or intervals, in any form and unit. A part of the gold is not enough."""
    answer, gold = _normalised(answer), _normalised(gold)
    if not answer:
        return False
    if answer.replace(" ", "").casefold() == gold.replace(" ", "").casefold():
        return True
    if not re.search(r"[\d\\=]", gold) and len(gold) > 2:
        return bool(re.fullmatch(rf"(?:an? |the )?{re.escape(gold)}(?: function)?", answer, re.I))
    if re.search(r"\bwhen\b", gold):  # a function in pieces, whose last piece alone must not pass
        return False
    if wanted := _parts(gold):
        return _same_parts(_parts(answer), wanted)
    if _is_relation(gold):
        return _same_relation(answer, gold)
    if _is_relation(answer) and not re.match(r"(?:[a-zA-Z]|[a-z] ?\([a-z]\)) ?=", answer):
        return False
    return _same_quantity(answer, gold)


def is_option(sentence: str, option: str) -> bool:
    return bool(re.search(r"\d|\\", option)) and equivalent(value_in(sentence), option)


def _normalised(text: str) -> str:
    lines = list(dict.fromkeys(text[:PIECE].strip().split("\n")))
    text = plain(re.sub(r"\\(?:text|mathrm) ?\{", lambda match: " " + match[0], " ".join(lines)).replace("**", "^"))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip(" =").rstrip(". ")


def _parts(text: str) -> dict[str, list[tuple[str, ...]]]:
    """The points and intervals, under the words that introduce them."""
    parts: dict[str, list[tuple[str, ...]]] = {}
    word = ""
    for match in _PART.finditer(text):
        if match[1]:
            word = match[1].lower()
        elif (match[3].strip(), match[4].strip()) != ("x", "y"):
            parts.setdefault(word, []).append(match.groups()[1:])
    return parts


def _same_parts(said: dict[str, list[tuple[str, ...]]], wanted: dict[str, list[tuple[str, ...]]]) -> bool:
    def same(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
        return (a[0], a[3]) == (b[0], b[3]) and _same_value(a[1], b[1]) and _same_value(a[2], b[2])

    if len(wanted) == len(said) == 1 and "" in (*wanted, *said):
        said = dict(zip(wanted, said.values(), strict=True))
    return said.keys() == wanted.keys() and all(
        len(said[word]) == len(pairs) and all(any(same(a, b) for a in said[word]) for b in pairs)
        for word, pairs in wanted.items()
    )


def _is_relation(text: str) -> bool:
    """An inequality, or an equation between variables, which "r = 5" and "Area = 3x" are not."""
    sides = _RELATION.split(text)
    if len(sides) != 3:
        return False
    left, sign, right = (side.strip() for side in sides)
    if sign != "=":
        return True
    if re.fullmatch(r"y|[a-z] ?\(x\)", left):
        return bool(variables(_measured(right)[0]))
    return bool(re.search(r"[-+^]|frac|\d ?[xy]", left) and variables(left) & {"x", "y"})


def _same_relation(answer: str, gold: str) -> bool:
    """Both sides' differences are in one ratio everywhere."""
    answer, gold = (re.sub(r"^[a-z] ?\( ?[a-z] ?\) ?(?==)", "y", text) for text in (answer, gold))
    if not _RELATION.search(answer) and re.match(r"y ?=", gold):
        answer = f"y={answer}"
    said, wanted = _RELATION.split(answer), _RELATION.split(gold)
    if len(said) != 3:
        return False
    ratios = []
    for point in _POINTS:
        a, b, c, d = (evaluate(side, point) for side in (*said[::2], *wanted[::2]))
        if a is not None and b is not None and c is not None and d is not None and c != d:
            ratios.append((a - b) / (c - d))
    if len(ratios) < 3 or not ratios[0] or not all(math.isclose(r, ratios[0], rel_tol=1e-6) for r in ratios):
        return False
    return wanted[1] == (said[1] if ratios[0] > 0 else _MIRRORED[said[1]])


def _measured(text: str) -> tuple[str, float | None, int]:
    """The formula, the size of its unit if that is known, and the unit's power."""
    text = text.strip()
    if bearing := _BEARING.fullmatch(text):
        start, turn = (0, 1) if bearing[1] == "N" else (180, -1)
        return f"{(start + turn * float(bearing[2]) * (1 if bearing[3] == 'E' else -1)) % 360:g}", None, 1
    unit = _UNIT.search(text)
    if unit is None or not unit.start():
        # A true bearing's T, or the name of what is counted.
        return re.sub(r"(?<=\d) ?T$|(?<=[\d}])(?: (?!pi\b)[A-Za-z]{2,})+$", "", text), None, 1
    size = next((size for names, size in _UNITS.items() if re.fullmatch(names, unit["name"])), None)
    return text[: unit.start()], size, _POWERS.get(unit["before"] or unit["power"] or unit["after"], 1)


def _last_side(text: str) -> str:
    sides = [side for side in text.split("=") if side.strip()] or [""]
    # "5 = s" names its value on the right.
    return sides[-2] if len(sides) > 1 and re.fullmatch(r" ?[a-zA-Z] ?", sides[-1]) else sides[-1]


def _same_quantity(answer: str, gold: str) -> bool:
    side = re.sub(r" \((?:or |about |approx\w* |= ?)[^()]*\)$", "", answer)
    said, said_unit, said_power = _measured(_last_side(side))
    wanted, unit, power = _measured(_last_side(gold))
    if re.fullmatch(r"[A-Za-z -]{3,}", said) and evaluate(said) is None:
        said = number_of(said) or said
    if said_unit and unit and said_unit != unit:
        return _same_value(said, wanted, said_unit**said_power / unit**power)
    if "%" in gold and "%" not in answer and _same_value(said, wanted, 100):
        return True
    if "%" in answer and "%" not in gold and _same_value(said, wanted, 0.01):
        return True
    return _same_value(said, wanted)


def _same_value(answer: str, gold: str, scale: float = 1.0) -> bool:
    if variables(gold):
        pairs = [(evaluate(answer, point), evaluate(gold, point)) for point in _POINTS]
        close = [a is not None and math.isclose(a * scale, b, abs_tol=1e-9) for a, b in pairs if b is not None]
        return len(close) >= 3 and all(close)
    said, wanted = evaluate(answer), evaluate(gold)
    if said is None or wanted is None or variables(answer):
        return False
    return math.isclose(said * scale, wanted, abs_tol=_rounding(answer.strip(), gold.strip(), scale) + 1e-12)


def _rounding(answer: str, gold: str, scale: float) -> float:
    """Half the last place of a rounded gold; or, where the gold is an exact form, of a well-rounded answer."""
    number = re.compile(r"-? ?(\d*)\.?(\d*)")
    if rounded := number.fullmatch(gold):
        figures = len((rounded[1] + rounded[2]).lstrip("0"))
        return 0.5 * 0.1 ** len(rounded[2]) if figures >= (2 if rounded[2] else 3) else 0.0
    rounded = number.fullmatch(answer)
    if rounded and rounded[2] and (len(rounded[2]) > 1 or len(rounded[1]) > 1):
        return 0.5 * 0.1 ** len(rounded[2]) * scale
    return 0.0
