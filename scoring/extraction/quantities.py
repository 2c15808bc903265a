"""The numbers in a piece of text. One that is part of something larger has the value of the whole, or none."""

import ast
import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt

import regex

from .languages import AND_A_HALF, BOUND_AFTER, BOUND_BEFORE, NOT_AFTER, NOT_BEFORE
from .numerals import NUMERAL, ascii_digits, size_of, written
from .wording import plain, with_plain_powers

_IN_WORDS = {"plus": "+", "minus": "-", "times": "*", "x": "*", "multiplied by": "*", "divided by": "/", "over": "/"}
_IN_WORDS |= {"mal": "*", "fois": "*", "vezes": "*", "geteilt durch": "/", "más": "+", "плюс": "+", "минус": "-"}
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"(\d[a-z ]*) \[\d\d?(?:[,-] ?\d\d?)+\]", r"\1"),  # sources that are cited after a number
    (r"<<[^<>]*>>|\\[,!]|\\(?:left|right)(?![a-z])|\\(?=[$%])|\^\{(?:st|nd|rd|th)\}", ""),
    (r"\\[ ;:]|\\q?quad|(?<=\d)~(?!\d)", " "),
    (r"\{([,.])\}", r"\1"),
    (r"\^ ?\{?\\circ\}?", "°"),
    (r"\\approx", "≈"),
    (r"\\(?:times|cdot)(?![a-z])|[×·⋅✕＊]|(?<=\d)(?:x| ?乘以? ?)(?=\d)", "*"),
    (r"\\div|[÷⁄／]|除以", "/"),
    (r"(?<=\d)—(?=\d)|－", "-"),
    (r" ?([¼-¾⅐-⅞])", lambda found: " " + unicodedata.normalize("NFKC", found[1]).replace("⁄", "/")),
    (rf"(?<=\d)( (?:hours?|horas?|heures?|years?|años|ans))?(?:{AND_A_HALF})", r" 1/2\1"),
    (r"^(?:one|a)[ -]half\W*$", "1/2"),
    (r"\b(elfu|milioni) (\d[\d.,]*\d|\d)", r"\2 \1"),  # Swahili puts the scale word first
    (r"(\d+)分[之の](\d+)", r"\2/\1"),
    (r"(?<=\d) squared\b", "^2"),
    (r"(?<=\d) cubed\b", "^3"),
    (rf"(?<=[\d)]) ({'|'.join(_IN_WORDS)}) (?=\$?[\d(])", lambda found: f" {_IN_WORDS[found[1]]} "),
    (r"\^ ?\{(-?\d+)\}", r"^\1"),
    (r"\\?sqrt ?|square root of |Wurzel aus |raíz de |racine de |корень из |根号", "√"),
    (
        r"(?<![\w)}])(?<!\d )√(?:[{(](?=\d+[)}])|(?=\d+(?![\d)}^]|[.,]\d)))(\d{1,15})(?!\d)[)}]?",
        lambda found: str(root) if (root := isqrt(int(found[1]))) ** 2 == int(found[1]) else found[0],
    ),
    (r"(\\[dt]?frac) ?(\d)", r"\1{\2}"),
    (r"(\\[dt]?frac\{[^{}]*\}) ?(\d)", r"\1{\2}"),
    (r"(?<=\d) ?\\[dt]?frac ?\{(\d+)\} ?\{(\d+)\}", r" \1/\2"),
    (r"\\[dt]?frac ?\{([^{}]*)\} ?\{([^{}]*)\}", r"((\1)/(\2))"),
]
_LARGER_UNIT = (
    r" ?(?:hours?|hrs?|h|minutes?|min|feet|foot|ft|'|dollars?|years?|pounds?|lbs?|weeks?|k?m|kg"
    r"|Stunden?|horas?|heures?|час(?:а|ов)?|小时|時間?|시간)(?: (?:and|und|y|et|e|и)|,)? ?"
    r"(?=\0+ ?(?:[Mm]in|мин|sec|inch|in\b|\"|cents?\b|months?|days?|oz|ounces?|c?m\b|g\b|分|분))"
)
# Numerals, masked as \0, that belong together: by arithmetic, or as in "5:30", "7m+1" and "5 m 20 cm".
_COMPOUND = regex.compile(
    r"(?P<term>(?:(?<![A-Za-z\d)%}\0])-)?(?:\$?\0++|\((?!\({8})(?R)\)))"
    rf"(?:(?: ?[-+*/^] ?|:| : |°|[a-z%°] ?[+*] ?| point | (?:minutes )?past |点|…|{_LARGER_UNIT}|(?=\())(?&term))*+"
)
_BEFORE = re.compile(
    r"(?:√(?:\[\d\])?[{(]?|√\[|(?:\\|\b)(?:[dt]?frac|binom|overline|log|ln|sin|cos|tan|exp|pm|pi|neq?|[lg]eq?"
    r"|[pb]?mod(?:ulo)?|root of|half of|twice|(?:quarter|half) past|quarter to)[_^{(\[ ]*"
    r"|(?:[≤≥±∛π^]|(?<![-=])>|<(?=[ =])|[<>]=|\w ?<) ?|\w_\{?|\^\{[^{}]*|[\]}]\{|\b[a-z] ?[-+*/] ?|[\w)}] [+*] "
    r"|(?:π|\bpi\)?) ?[-+*/] ?|\)/|\|[-+]|\b[A-Za-z]\(|\d% of |分[之の](?<!百分之))\$?$"
)
_AFTER = re.compile(
    r"\$? ?(?:[√π∛±^≤≥]|\.?\\(?:pi|[dt]?frac|pm|overline|bar|dot|log|ln|sin|cos|tan|binom|choose|[lg]eq?)(?![a-z])"
    r"|(?:pi|log|ln|sin|cos|tan|factorial|x(?!-[a-z]{2}))\b|[-+*/] ?\(?(?:[abeixyzn]\b(?![ -][a-z])|\\[a-z]|[√π]|pi\b)"
    r"|[<>]=? ?[a-z\d]|分[之の]|(?:halves|half|thirds?|fourths?|fifths?|sixths|eighths|tenths|hundredths)"
    r"(?: of\b|\W*$))"
    r"|[abeiyzn](?![A-Za-z]|\.m)|\+(?! ?\w)|_\{?\d|!!|![ )]?[-+*/]|[\u0304\u0305]|\([a-z] ?[-+]"
    rf"|% of \$?\d|(?<=\.\d)\(\d+\)| [a-z]+ [+*] \$?\d| ?(?:{BOUND_AFTER})|h\d| ?≠| ?(?:remainder|R|余) ?\d"
    r"| ?\(?\\?[pb]?mod(?:ulo)?\b| and (?:a|one|two|three) (?:quarter|third|fourth)| point \w+\W*$"
    r"|(?<=\.\d\d\d)(?:\.\.\.|…|\\l?dots)| (?:to the power|give or take)"
)
_DENIED_BY = re.compile(
    rf"(?:{NOT_BEFORE}|≠|!=|{BOUND_BEFORE}|^\W*(?:over|under|above|below)"
    r"|\b(?:instead of|rather than|never|other than|anything (?:but|except)))(?: (?:be|equal|to|exactly))* ?[$€£]?$",
    re.I,
)
_DENIED = re.compile(rf" ?(?:{NOT_AFTER}|is (?:wrong|incorrect|not (?:the answer|correct|right)))")
_PERCENT = re.compile(r"\$? ?(?:[%％]|per ?cent\b|pct\b|prozent|por ciento|pour ?cent|процент)", re.I)
_OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_MOST_BITS = 4000
_NEAR = 30  # characters beside a number that can change its meaning


@dataclass(frozen=True)
class Quantity:
    value: Fraction | None  # None for "6√3", "5:30" or "3-4"
    start: int
    end: int
    in_digits: bool
    denied: bool  # as in "not 5" or "more than 5"
    percent: bool

    @property
    def text(self) -> str:
        return written(self.value) + "%" * (self.percent and self.value is not None)


def cleaned(piece: str) -> str:
    """Return the piece with ASCII digits, and with arithmetic in one plain notation."""
    piece = with_plain_powers(ascii_digits(plain(piece)))
    for pattern, replacement in _REWRITES:
        piece = re.sub(pattern, replacement, piece)
    return piece


def quantities(piece: str, language: str = "") -> list[Quantity]:
    """Return the numbers of a piece that has been through `cleaned`."""
    matches = list(NUMERAL.finditer(piece))
    if any(match["digits"] or match["top"] for match in matches):  # 一 is also part of many a word
        matches = [match for match in matches if not match["han"]]
    masked = piece.replace("\0", " ")
    for match in matches:
        mask = ("-" if match["minus"] else "").ljust(len(match[0]), "\0")
        masked = masked[: match.start()] + mask + masked[match.end() :]
    found = []
    for compound in _COMPOUND.finditer(masked):
        start, end = compound.span()
        numerals = [match for match in matches if start < match.end() <= end]
        before, after = piece[max(0, start - _NEAR) : start], piece[end : end + _NEAR]
        is_argument = piece[start] == "(" and re.search(r"\b[A-Za-z]$", before)
        is_part = _BEFORE.search(before) or _AFTER.match(piece, end) or is_argument
        value = None if is_part else _value(compound[0], [size_of(match, language) for match in numerals])
        denied = bool(_DENIED_BY.search(before) or _DENIED.match(after))
        in_digits = bool(numerals[0]["digits"] or numerals[0]["top"])
        found.append(Quantity(value, start, end, in_digits, denied, bool(_PERCENT.match(after))))
    return found


def _value(compound: str, sizes: Sequence[Fraction | None]) -> Fraction | None:
    """Return the value of a masked compound, given the sizes of its numerals, if it is plain arithmetic."""
    places = iter(range(len(sizes)))
    formula = re.sub(r"\0+", lambda _: str(next(places)), re.sub(r"[$ ]", "", compound).replace("^", "**"))
    try:
        value = _worked_out(ast.parse(re.sub(r"(?<=[\d)])\(", "*(", formula), mode="eval").body, sizes)
    except (SyntaxError, ArithmeticError, RecursionError, MemoryError):
        return None
    return None if formula == "0-1" and value < 0 else value  # "3-4" is a range


def _worked_out(node: ast.expr, sizes: Sequence[Fraction | None]) -> Fraction:
    """Return the exact value of a formula whose numbers are places in `sizes`, or raise ArithmeticError."""
    match node:
        case ast.Constant(int(place)) if (size := sizes[place]) is not None:
            return size
        case ast.UnaryOp(ast.USub(), operand):
            return -_worked_out(operand, sizes)
        case ast.BinOp(left, sign, right):
            a, b = _worked_out(left, sizes), _worked_out(right, sizes)
            if type(sign) in _OPERATIONS and _bits(a) + _bits(b) < _MOST_BITS:
                return Fraction(_OPERATIONS[type(sign)](a, b))
            if isinstance(sign, ast.Pow) and b.denominator == 1 and _bits(a) * abs(b) < _MOST_BITS:
                return a**b.numerator
    raise ArithmeticError


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())
