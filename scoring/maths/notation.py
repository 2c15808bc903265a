"""An answer as people type it, in the LaTeX that math-verify reads rightly."""

import re
import unicodedata
from collections.abc import Callable

from ..extraction.markup import plain, with_plain_powers
from ..extraction.numerals import ascii_digits
from ..extraction.statements import PIECE

_FUNCTIONS = "(?:arc)?(?:sin|cos|tan|cot|sec(?= ?[(^])|csc)h?|ln|log|exp|sqrt|pi|theta|alpha|beta"
_SIGNS = {
    "π": r"\pi ", "θ": r"\theta ", "α": r"\alpha ", "β": r"\beta ", "√": r"\sqrt ", "∛": r"\sqrt[3]", "∞": r"\infty ",
    "±": r"\pm ", "∓": r"\mp ", "∪": r"\cup ", "∈": r"\in ", "≠": r"\ne ", "≤": r"\le ", "≥": r"\ge ", "∠": r"\angle ",
    "×": "*", "·": "*", "⋅": "*", "÷": "/", "⟨": "(", "⟩": ")", "，": ",", "＝": "=", "ℝ": r"\mathbb{R}",
}  # fmt: skip
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "万": 4, "亿": 8}
_NUMBER = r"\d+(?:\.\d+)?"
_FREE = r"(?<![\d.^_/])"  # where a number starts that is no exponent, index or denominator


def _repeating(found: re.Match[str]) -> str:
    whole, fixed, period = found.groups()
    return rf"\frac{{{int(whole + fixed + period) - int(whole + fixed or 0)}}}{{{'9' * len(period)}{'0' * len(fixed)}}}"


def _mixed(found: re.Match[str]) -> str:
    whole, top, bottom = filter(None, found.groups())
    return rf"\frac{{{int(whole) * int(bottom) + int(top)}}}{{{bottom}}}" if int(top) < int(bottom) else found[0]


_Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]
_SPELLING: list[_Rewrite] = [
    (r"(?<=\d)(?:,\\! ?|\{,\}|\\,| )(?=\d{3}(?![\d/]))", ""),
    (r"(?<=\d)\{,\}", "."),
    (r"(?<![(\[\d,.])(?<!\\\{)[1-9]\d{0,2}(?:,\d{3})+(?![\d)\]]|,\d)", lambda found: found[0].replace(",", "")),
    (r"\\(?:left|right|displaystyle|q?quad|[bB]igg?[lr]?)(?![a-z])|(?<!\\)\\[,;:! ]|\\?[$€£]|~", " "),
    (r"\^ ?\{? ?\\circ ?\}?(?<!\^\\circ\})|\^ ?\\circ|\\circ|\\degree|[º掳度]|(?<![a-z])deg(?:rees?)?\b", "°"),
    (r"\\[dtc]frac", r"\\frac"),
    (r"^ ?(\{\d+\}\{\d+\})", r"\\frac\1"),  # one of MathVerse's golds has lost its \frac
    (r"\\(?:times|cdot)(?![a-z])", "*"),
    (r"\\div", "/"),
    (r"\\approx", "≈"),
    (r"\\leq?(?:slant)?(?![a-z])|<=", r"\\le "),
    (r"\\geq?(?:slant)?(?![a-z])|>=", r"\\ge "),
    (r"\\neq(?![a-z])|!=", r"\\ne "),
    (r"\\([lg])t(?![a-z])", lambda found: "<" if found[1] == "l" else ">"),
    (r"\+/-", r"\\pm "),
    (r"\\langle", "("),
    (r"\\rangle", ")"),
    (r"^<([^<>]*,[^<>]*)>$", r"(\1)"),
    (r"(?<=[)\]]) ?U ?(?=[(\[])", r" \\cup "),
    (r"(?i)\ball real(?:s| numbers)\b|\\mathbb ?\{R\}", r"(-\\infty,\\infty)"),
    (r"\binf(?:inity)?\b", r"\\infty "),
    (r"\\%|\bper ?cent\b", "%"),
    (r"[₀-₉]+", lambda found: f"_{{{unicodedata.normalize('NFKC', found[0])}}}"),
    (r"\\varnothing|∅|^\\?\{ ?\\?\}$", r"\\emptyset"),
    (r"\\?\blg\b", r"\\log"),
    (r"\blog(2|10)(?=\()", r"log_{\1}"),
    (r"(?<![\\A-Za-z])cbrt", r"\\sqrt[3]"),
    (rf"(?<![\\A-Za-z])({_FUNCTIONS})(?![a-wA-Z]|[xyz][a-z])", r"\\\1 "),
    (r"\babs ?\(([^()]*)\)", r"|\1|"),
    (r"([¼-¾⅐-⅞])", lambda found: r"\frac{{{}}}{{{}}}".format(*unicodedata.normalize("NFKC", found[1]).split("⁄"))),
    (rf"(?<=\d) ?({'|'.join(_SCALES)})", lambda found: f"*10^{{{_SCALES[found[1]]}}}"),
    (r"(?<=\d)[eE]([-+]?\d+)(?![\w.^])(?<!e[-+]\d)", r"*10^{\1}"),
    (r"(\.\d+)e([-+]\d)\b", r"\1*10^{\2}"),
    (r"(\d*)\.(\d*)\\(?:overline|bar) ?\{?(\d+)\}?", _repeating),
    (r"(?<=\d)(?:\.\.\.|…|\\l?dots)", ""),
    (r"(?<=\d)\.(?!\d)", ""),
    (r"(?<!\d)\.(?=\d)", "0."),
    (r"(?<=\d) \(?(?:in )?base[ -](\d+)\)?", r"_{\1}"),
    (r"\s+", " "),
]
_MEANING: list[_Rewrite] = [
    (rf"{_FREE}(\d+)(?: ?\\frac\{{(\d+)\}}\{{(\d+)\}}| (?:and )?(\d+)/(\d+))", _mixed),
    (rf"{_FREE}(\d+) ?/ ?(\d+)(?= ?[a-z(\\])", r"\\frac{\1}{\2}"),  # 1/2x is half of x
    (
        rf"(\\(?:sin|cos|tan|cot|sec|csc)(?:\^\{{\d\}})?) ?(?:\( ?({_NUMBER}) ?° ?\)|({_NUMBER}) ?°)",
        r"\1(\\frac{\2\3\\pi}{180})",
    ),
]
_TAKES_ARGUMENTS = re.compile(r"\\(frac|binom)|\\sqrt ?(?:\[[^\[\]]*\])?|\^")
_ONE_SIGN = re.compile(r" ?(\\[a-z]+|[^\s{])")
_OPERAND = re.compile(rf" ?(-?(?:{_NUMBER}|\\[a-z]+|[A-Za-z]))")


def latex(text: str) -> str:
    lines = dict.fromkeys(text[:PIECE].strip().split("\n"))  # one of MathVerse's golds says its line twice
    text = re.sub(r"\\(?:text|mathrm|mbox) ?\{(?![ei]\})", lambda wrapper: " " + wrapper[0], " ".join(lines))
    text = with_plain_powers(ascii_digits(plain(text))).translate(str.maketrans(_SIGNS))
    for pattern, replacement in _SPELLING:
        text = re.sub(pattern, replacement, text)
    text = _with_braces(text)
    for pattern, replacement in _MEANING:
        text = re.sub(pattern, replacement, text)
    return text.strip(" =≈").rstrip(".。 ")


def closing_bracket(text: str, start: int) -> int | None:
    """Of the bracket at `start`. Any kind closes any other, as in an interval."""
    depth = 0
    for place in range(start, len(text)):
        depth += (text[place] in "([{") - (text[place] in ")]}")
        if depth == 0:
            return place
    return None


def _with_braces(text: str) -> str:
    """Around the arguments of \\frac12, sqrt(x+1) and 2^-1. From the right, since 2^3^2 is 2^9."""
    for command in reversed(list(_TAKES_ARGUMENTS.finditer(text))):
        place = command.end()
        for _ in range(2 if command[1] else 1):
            start = place + text.startswith(" ", place)
            if text.startswith("{" if command[1] else ("{", "("), start) and (end := closing_bracket(text, start)):
                argument, end = text[start + 1 : end], end + 1
            elif token := (_ONE_SIGN if command[1] else _OPERAND).match(text, place):
                argument, end = token[1], token.end()
                while text.startswith("{" if "\\" in argument else "^{" if command[0] == "^" else "\0", end):
                    last = closing_bracket(text, text.index("{", end)) or len(text)
                    argument, end = argument + text[end : last + 1], last + 1
            else:
                break
            braced = f"{text[:place].rstrip()}{{{argument}}}"
            text, place = braced + text[end:], len(braced)
    return text
