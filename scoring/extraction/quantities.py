"""The numbers in a piece of text. One that is part of something larger has the value of the whole, or none."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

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
    (r"\\(?:times|cdot)(?![a-z])|[×·⋅✕＊]", "*"),
    (r"\\div|[÷⁄／]", "/"),
    (r"(?<=\d)—(?=\d)|－", "-"),
    (r" ?([¼-¾⅐-⅞])", lambda found: " " + unicodedata.normalize("NFKC", found[1]).replace("⁄", "/")),
    (rf"(?<=\d)(?:{AND_A_HALF})", " 1/2"),
    (r"(?<=\d)( (?:hours?|horas?|heures?|years?|años|ans)) (?:and a half|y medi[ao]|et demie?)\b", r" 1/2\1"),
    (r"(?<=\d) ?乘以? ?(?=\d)", "*"),
    (r"(?<=\d) ?除以 ?(?=\d)", "/"),
    (r"^(?:one|a)[ -]half\W*$", "1/2"),
    (r"\b(elfu|milioni) (\d[\d.,]*\d|\d)", r"\2 \1"),  # Swahili puts the scale word first
    (r"(\d+)分[之の](\d+)", r"\2/\1"),
    (r"(?<=\d) squared\b", "^2"),
    (r"(?<=\d) cubed\b", "^3"),
    (r"(?<=\d) to the power(?: of)? ", "^"),
    (
        rf"(?<=[\d)]) ({'|'.join(_IN_WORDS)}) (?=\$?[\d(])|(?<=\d)(x)(?=\d)",
        lambda found: f" {_IN_WORDS[found[1] or 'x']} ",
    ),
    (r"\^ ?\{(-?\d+)\}", r"^\1"),
    (r"(?<=[\d)])\^ ?\{([^{}]*)\}", r"^(\1)"),
    (
        r"(?:\\?sqrt|√|square root of|Wurzel aus|raíz de|racine de|корень из|根号)"
        r" ?(?:\{([^{}]*)\}|(\d+(?:\.\d+)?)|(?=\())",
        lambda found: f"√({found[1] or found[2]})" if found.lastindex else "√",
    ),
    (
        r"\\[dt]?frac ?(\d|\{[^{}]*\}) ?(\d|\{[^{}]*\})",
        lambda found: f"\0({found[1].strip('{}')})/({found[2].strip('{}')})\1",
    ),
    (r"(?<=\d) ?\0\((\d+)\)/\((\d+)\)\x01", r" \1/\2"),
    ("\0", "("),
    ("\x01", ")"),
]
_JOINS = re.compile(r"\)*(?: ?[-+*/^] ?[-($√]*| ?\(*√\(+|\(+|:| : )")
_BEFORE = re.compile(
    r"(?:(?:\\|\b)(?:sqrt|[dt]?frac|binom|log|ln|sin|cos|tan|exp|pm|pi|neq?|[lg]eq?"
    r"|[pb]?mod|root of|half of|twice)[_^{(\[ ]*"
    r"|(?:[≤≥±∛π^]|(?<![-=])>|<(?=[ =])|[<>]=|\w ?<) ?|\w_\{?|[\]}]\{|\b[a-z] ?[-+*/] ?|[\w)}] [+*] "
    r"|(?:π|\bpi\)?) ?[-+*/] ?|\)/|\|[-+]|\b[A-Za-z]\(|\d% of |分[之の](?<!百分之))\$?$"
)
_AFTER = re.compile(
    r"\$? ?(?:[√π∛±^≤≥]|\.?\\(?:sqrt|pi|[dt]?frac|pm|overline|bar|dot|log|ln|sin|cos|tan|binom|choose|[lg]eq?)(?![a-z])"
    r"|(?:pi|log|ln|sin|cos|tan|factorial|x(?!-[a-z]{2}))\b|[-+*/] ?\(?(?:[abeixyzn]\b(?![ -][a-z])|\\[a-z]|[√π]|pi\b)"
    r"|[<>]=? ?[a-z\d]|分[之の]|(?:halves|half|thirds?|fourths?|fifths?|sixths|eighths|tenths|hundredths)"
    r"(?: of\b|\W*$))"
    r"|[abeiyzn](?![A-Za-z]|\.m)|\+(?! ?\w)|_\{?\d|!!|![ )]?[-+*/]|[\u0304\u0305]|\([a-z] ?[-+]"
    rf"|% of \$?\d|(?<=\.\d)\(\d+\)| [a-z]+ [+*] \$?\d| ?(?:{BOUND_AFTER})|h\d| ?≠| ?(?:remainder|R|余) ?\d"
    r"| ?\(?\\?[pb]?mod\b| and (?:a|one|two|three) (?:quarter|third|fourth)| point \w+\W*$"
)
_IN_A_FORMULA = re.compile(r"[!-+./@-~]*")  # no space, and nothing that separates or compares
_IN_A_TERM = re.compile(r"°|[a-z%°] ?[+*] ?| point |点|…")  # as in 7°30' or 7m+1
_TWO_UNITS = re.compile(
    r" ?(?:hours?|hrs?|h|minutes?|min|feet|foot|ft|'|dollars?|years?|pounds?|lbs?|weeks?|k?m|kg"
    r"|Stunden?|horas?|heures?|час(?:а|ов)?|小时|時間?|시간)(?: (?:and|und|y|et|e|и)|,)? ?\d+ ?"
    r"(?:[Mm]in|мин|sec|inch|in\b|\"|cents?\b|months?|days?|oz|ounces?|c?m\b|g\b|分|분)"
)
_DENIED_BY = re.compile(
    rf"(?:{NOT_BEFORE}|≠|!=|{BOUND_BEFORE}|^\W*(?:over|under|above|below)"
    r"|\b(?:instead of|rather than|never|anything but))(?: (?:be|equal|to|exactly))* ?[$€£]?$",
    re.I,
)
_DENIED = re.compile(rf" ?(?:{NOT_AFTER}|is (?:wrong|incorrect|not (?:the answer|correct|right)))")
_PERCENT = re.compile(r"\$? ?(?:[%％]|per ?cent\b|pct\b|prozent|por ciento|pour ?cent|процент)", re.I)
_OPERATIONS: dict[type[ast.AST], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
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
    runs: list[list[re.Match[str]]] = []
    for match in matches:
        if runs and _is_joined(runs[-1][-1], match):
            runs[-1].append(match)
        else:
            runs.append([match])
    found = [_quantity(piece, run, language) for run in runs]
    for place in range(1, len(found)):
        left, right = found[place - 1 : place + 1]
        between = piece[left.end : right.start]
        in_formula = left.value is None and _IN_A_FORMULA.fullmatch(between)
        if in_formula or _IN_A_TERM.fullmatch(between) or _TWO_UNITS.match(piece, left.end):
            found[place - 1 : place + 1] = replace(left, value=None), replace(right, value=None)
    return found


def _is_joined(left: re.Match[str], right: re.Match[str]) -> bool:
    between = left.string[left.end() : right.start()]
    if between.endswith("(") and between.strip("()") == "":  # "2(3)" is a product, and "18(9 eggs)" has a remark
        return left.string.startswith(")", right.end())
    return bool(_JOINS.fullmatch(between)) or (between.strip(")") == " " and right["minus"] == "-")


def _quantity(piece: str, run: Sequence[re.Match[str]], language: str) -> Quantity:
    start = len(piece[: run[0].start()].rstrip("(√"))
    end = len(piece) - len(piece[run[-1].end() :].lstrip(")"))
    while piece[start] == "(" and piece.count("(", start, end) > piece.count(")", start, end):
        start += 1
    while piece[end - 1] == ")" and piece.count(")", start, end) > piece.count("(", start, end):
        end -= 1
    negated = piece[start] in "(√" and re.search(r"(?<![\w)])-$", piece[:start][-2:])
    start -= bool(negated)
    before, after = piece[max(0, start - _NEAR) : start], piece[end : end + _NEAR]
    endless = re.search(r"\.\d+$", run[-1][0]) and re.match(r"\.\.\.|…|\\l?dots", after)
    is_argument = piece[start] == "(" and re.search(r"\b[A-Za-z]$", before)
    whole = not (_BEFORE.search(before) or _AFTER.match(piece, end) or endless or is_argument)
    value = _value(piece, start, end, run, language) if whole else None
    denied = bool(_DENIED_BY.search(before) or _DENIED.match(after))
    return Quantity(value, start, end, bool(run[0]["digits"] or run[0]["top"]), denied, bool(_PERCENT.match(after)))


def _value(piece: str, start: int, end: int, run: Sequence[re.Match[str]], language: str) -> Fraction | None:
    sizes = {f"n{place}": size for place, match in enumerate(run) if (size := size_of(match, language)) is not None}
    formula = ""
    for place, match in enumerate(run):
        formula += piece[start : match.start()] + "-" * bool(match["minus"]) + f"n{place}"
        start = match.end()
    formula = re.sub(r"[$ ]", "", formula + piece[start:end]).replace("^", "**").replace("√", "root")
    formula = re.sub(r"(?<=[\d)])(?=root|\()", "*", formula)
    if len(sizes) < len(run) or (formula == "n0-n1" and sizes["n0"] < sizes["n1"]):  # "3-4" is a range
        return None
    try:
        return _worked_out(ast.parse(formula, mode="eval").body, sizes)
    except (SyntaxError, ArithmeticError, RecursionError, MemoryError):
        return None


def _worked_out(node: ast.expr, sizes: Mapping[str, Fraction]) -> Fraction:
    """Return the exact value of a formula, or raise ArithmeticError."""
    match node:
        case ast.Name(name):
            return sizes[name]
        case ast.UnaryOp(ast.USub(), operand):
            return -_worked_out(operand, sizes)
        case ast.Call(ast.Name("root"), [operand]):
            square = _worked_out(operand, sizes)
            root = Fraction(math.isqrt(abs(square.numerator)), math.isqrt(square.denominator))
            if root * root == square:
                return root
        case ast.BinOp(left, sign, right):
            a, b = _worked_out(left, sizes), _worked_out(right, sizes)
            if type(sign) in _OPERATIONS and _bits(a) + _bits(b) < _MOST_BITS:
                return _OPERATIONS[type(sign)](a, b)
            if isinstance(sign, ast.Pow) and b.denominator == 1 and _bits(a) * abs(b) < _MOST_BITS:
                return a**b.numerator
    raise ArithmeticError


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())
