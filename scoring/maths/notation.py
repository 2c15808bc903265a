"""An answer as people type it, in the LaTeX that math-verify reads rightly."""

import re
import unicodedata
from collections.abc import Callable

import regex

from ..extraction.numerals import ascii_digits
from ..extraction.wording import PIECE, plain, with_plain_powers

# Brackets with all that they hold. Any kind closes any other, as in an interval.
BRACKETS = r"(?P<brackets>[(\[{](?![(\[{]{12})(?:[^()\[\]{}]++|(?&brackets))*+[)\]}])"

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθκλμνξπρστφχψω"
} | {"Γ": "Gamma", "Δ": "Delta", "Φ": "Phi", "Ω": "Omega"}
_FUNCTIONS = (
    f"(?:arc)?(?:sin|cos|tan|cot|sec(?= ?[(^]| [xθ])|csc)h?|ln|log|exp|sqrt"
    f"|hbar|(?:max|min|gcd|lcm)(?=\\()|{'|'.join(_GREEK.values())}"
)
_SIGNS = {letter: f"\\{name} " for letter, name in _GREEK.items()} | {
    "√": r"\sqrt ", "∛": r"\sqrt[3]", "∞": r"\infty ", "⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ",
    "⌉": r"\rceil ", "±": r"\pm ", "∓": r"\mp ", "∪": r"\cup ", "∈": r"\in ", "≠": r"\ne ", "≤": r"\le ", "≥": r"\ge ",
    "∠": r"\angle ", "×": "*", "·": "*", "⋅": "*", "÷": "/", "⟨": "(", "⟩": ")", "，": ",", "＝": "=",
    "ℝ": r"\mathbb{R}",
}  # fmt: skip
# Functions as programmers type them, by their name and number of arguments.
_CALLS = {
    ("abs", 1): "|#1|", ("floor", 1): r"\lfloor #1 \rfloor ", ("ceil", 1): r"\lceil #1 \rceil ",
    ("ceiling", 1): r"\lceil #1 \rceil ", ("factorial", 1): "(#1)!", ("cbrt", 1): r"\sqrt[3]{#1}",
    ("log", 2): r"\log_{#2}(#1)", ("pow", 2): "(#1)^{#2}", ("root", 2): r"\sqrt[#2]{#1}",
    **{(name, 2): r"\binom{#1}{#2}" for name in ("binom", "binomial", "comb", "choose", "nCr", "C")},
}  # fmt: skip
_CALL = regex.compile(rf"(?<![\\A-Za-z])((?i:{'|'.join(name for name, _ in _CALLS)})) ?\(((?:[^()]|\([^()]*\))*)\)")
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "万": 4, "亿": 8}
_NUMBER = r"\d+(?:\.\d+)?"
_CELL_END = re.compile(r" ?, ?|(?<=\w) +(?=-?\w)")
_FREE = r"(?<![\d.^_/])"  # where a number starts that is no exponent, index or denominator
# What a root or a power applies to, as in sqrt(x+1), 2^-1 and 2^3^2.
_OPERAND = regex.compile(
    rf"(?<=\\sqrt|\\sqrt\[\d\]|\^) ?(?:(?=[({{]){BRACKETS}"
    rf"|-?(?:{_NUMBER}|\\[a-z]+(?:(?=\{{)(?&brackets))*|[A-Za-z])(?:\^(?R))?)"
)


def _braced(found: regex.Match[str]) -> str:
    operand = found[0].strip()
    inside = _OPERAND.sub(_braced, operand[1:-1] if operand[0] in "({" else operand)
    return f"{{{inside}}}"


def _repeating(found: regex.Match[str]) -> str:
    whole, fixed, period = found.groups()
    return rf"\frac{{{int(whole + fixed + period) - int(whole + fixed or 0)}}}{{{'9' * len(period)}{'0' * len(fixed)}}}"


def _mixed(found: regex.Match[str]) -> str:
    whole, top, bottom = filter(None, found.groups())
    return rf"\frac{{{int(whole) * int(bottom) + int(top)}}}{{{bottom}}}" if int(top) < int(bottom) else found[0]


def _called(found: regex.Match[str]) -> str:
    arguments = _CALL.sub(_called, found[2]).split(",")
    form = _CALLS.get((found[1], len(arguments))) or _CALLS.get((found[1].lower(), len(arguments)))
    return re.sub(r"#(\d)", lambda slot: arguments[int(slot[1]) - 1].strip(), form) if form else found[0]


def _matrix(found: regex.Match[str]) -> str:
    rows = re.split(r"\] ?,? ?\[|;", found[0].strip("[] "))
    return r"\begin{pmatrix}" + r" \\ ".join(_CELL_END.sub("&", row.strip()) for row in rows) + r"\end{pmatrix}"


_REWRITES: list[tuple[str, str | Callable[[regex.Match[str]], str]]] = [
    (r"\\begin\{(cases|align[\w*]*)\}(.*)\\end\{\1\}", lambda found: found[2].replace("&", "").replace("\\\\", ",")),
    (r"\\var(?=phi|epsilon|theta)", r"\\"),
    (r"\[ ?\[[^\[\]]+\](?: ?,? ?\[[^\[\]]+\])* ?\]|\[[^\[\];]+ [^\[\];]+(?:;[^\[\];]+)+\]", _matrix),
    (r"(?:math|np)\.(?=[a-z])|\bMatrix(?=\()", ""),
    (r"(?<![\\A-Za-z])a(sin|cos|tan)(?=h? ?\()|\\?(sin|cos|tan)\^\{?-1\}?", r"arc\1\2"),
    (r"(?<![\\A-Za-z])(?:Sqrt|Sin|Cos|Tan|Log|Ln|Exp|Pi|PI)\b", lambda found: found[0].lower()),
    (_CALL.pattern, _called),
    (r"\b(\w+) choose (\w+)\b", r"\\binom{\1}{\2}"),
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
    (r"\+/-", r"\\pm "),
    (r"\\langle(.*?)\\rangle|^<([^<>]*,[^<>]*)>$", r"(\1\2)"),
    (r"(?<=[)\]]) ?U ?(?=[(\[])", r" \\cup "),
    (r"(?i)\ball real(?:s| numbers)\b|\\mathbb ?\{R\}", r"(-\\infty,\\infty)"),
    (r"\b(?:[Ii]nf(?:inity)?|oo)\b", r"\\infty "),
    (r"\\%|\bper ?cent\b", "%"),
    (r"[₀-₉]+", lambda found: f"_{{{unicodedata.normalize('NFKC', found[0])}}}"),
    (r"\\varnothing|∅|^\\?\{ ?\\?\}$", r"\\emptyset"),
    (r"\blog(2|10)(?=\()", r"log_{\1}"),
    (rf"(?<![\\A-Za-z])({_FUNCTIONS})(?![a-wA-Z]|[xyz][a-z])", r"\\\1 "),
    (r"([¼-¾⅐-⅞])", lambda found: r"\frac{{{}}}{{{}}}".format(*unicodedata.normalize("NFKC", found[1]).split("⁄"))),
    (rf"(?<=\d) ?({'|'.join(_SCALES)})", lambda found: f"*10^{{{_SCALES[found[1]]}}}"),
    (r"(?<=\d) ?x ?(?=10\^)", "*"),
    (r"(\d*)\.(\d*)\\(?:overline|bar) ?\{?(\d+)\}?", _repeating),
    (r"(?<=\d)(?:\.\.\.|…|\\l?dots)", ""),
    (r"(?<=\d)\.(?!\d)", ""),
    (r"(?<!\d)\.(?=\d)", "0."),
    (r"(?<=\d) \(?(?:in )?base[ -](\d+)\)?", r"_{\1}"),
    (r"\s+", " "),
    (r"(?<=\\frac) ?(\w|\\pi)", r"{\1}"),
    (r"(?<=\\frac\{[^{}]*\}) ?(\w|\\pi)", r"{\1}"),
    (_OPERAND.pattern, _braced),
    (r"(\\sqrt\[\d*[13579]\])\{-([\d./]+|\\frac\{\d+\}\{\d+\})\}", r"(-\1{\2})"),  # the real root, not the complex one
    (r"\(mod (\w+)\)|\\pmod ?\{(\w+)\}|\\?(?<![a-z])b?mod(?:ulo)? (\w+)", r"\\mod \1\2\3"),
    (rf"{_FREE}(\d+)(?: ?\\frac\{{(\d+)\}}\{{(\d+)\}}| (?:and )?(\d+)/(\d+))", _mixed),
    (rf"{_FREE}(\d+) ?/ ?(\d+)(?= ?[a-z(\\])", r"\\frac{\1}{\2}"),  # 1/2x is half of x
    (
        rf"(\\(?:sin|cos|tan|cot|sec|csc)(?:\^\{{\d\}})?) ?(?:\( ?({_NUMBER}) ?° ?\)|({_NUMBER}) ?°)",
        r"\1(\\frac{\2\3\\pi}{180})",
    ),
]
_E_NOTATION = re.compile(r"(?<=\d)[eE]([-+]?\d{1,12})(?![\w^]|\.\d)")


def latex(text: str) -> str:
    """Return the answer in one spelling of LaTeX."""
    lines = dict.fromkeys(text[:PIECE].strip().split("\n"))  # one of MathVerse's golds says its line twice
    text = re.sub(r"\\(?:text|mathrm|mbox) ?\{(?![ei]\})", lambda wrapper: " " + wrapper[0], " ".join(lines))
    text = with_plain_powers(ascii_digits(plain(text))).translate(str.maketrans(_SIGNS))
    for pattern, replacement in _REWRITES:
        text = regex.sub(pattern, replacement, text)
    return text.strip(" =≈").rstrip(".。 ")


def with_powers_of_ten(text: str, other: str) -> str:
    """Spell out e notation. "2e-1" stays if the other side has Euler's number, since it may mean 2e - 1."""
    has_euler = re.search(r"(?<![A-Za-z\\])e(?![A-Za-z])", _E_NOTATION.sub("", other))
    return text if has_euler else _E_NOTATION.sub(lambda found: f"*10^{{{int(found[1])}}}", text)
