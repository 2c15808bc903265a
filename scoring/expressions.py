"""The value of a formula in LaTeX or plain text. Nothing is executed, and every value is a float."""

import math
import re
from collections.abc import Callable

_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "ln": math.log,
    "log": math.log10,
    "exp": math.exp,
    "abs": abs,
}
_CONSTANTS = {"pi": math.pi, "infty": math.inf, "e": math.e}
_NAMES = "|".join([*_FUNCTIONS, "frac", "pi", "infty", "theta"])
_TOKEN = re.compile(rf"\d+\.?\d*|\.\d+|{_NAMES}|[a-zA-Z](?:_\{{?\w\}}?)?|\S")
_CLOSERS = {"(": ")", "{": "}", "[": "]"}


def variables(formula: str) -> set[str]:
    return {token for token in _TOKEN.findall(formula) if _is_variable(token)}


def evaluate(formula: str, point: int = 0) -> float | None:
    """None if it is no formula, or is undefined there. At each `point`, each variable has a fixed value of its own."""
    if re.search(r"[a-z]{3}", re.sub(_NAMES, " ", formula)):  # a word, and no product of variables
        return None
    parser = _Parser(_TOKEN.findall(formula.replace("\\", " ")), point)
    try:
        value = parser.sum()
    except (ValueError, ArithmeticError, IndexError, RecursionError):
        return None
    return None if parser.tokens or math.isnan(value) else value


def _is_variable(token: str) -> bool:
    return token[0].isalpha() and token not in _FUNCTIONS and token not in _CONSTANTS and token != "frac"


class _Parser:
    def __init__(self, tokens: list[str], point: int) -> None:
        self.tokens = tokens[::-1]
        self.point = point
        self.in_bars = False

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def expect(self, token: str) -> None:
        if self.tokens.pop() != token:
            raise ValueError(token)

    def sum(self) -> float:
        value = self.product()
        while self.peek() in ("+", "-"):
            value += self.product()
        return value

    def product(self) -> float:
        value = self.signed()
        while True:
            token = self.peek()
            if token in ("*", "/", ":"):
                self.tokens.pop()
                value = value * self.signed() if token == "*" else value / self.signed()
            elif token[:1].isalpha() or token in _CLOSERS or (token == "|" and not self.in_bars):
                value *= self.power()
            else:
                return value

    def signed(self) -> float:
        if self.peek() in ("+", "-"):
            return -self.signed() if self.tokens.pop() == "-" else self.signed()
        return self.power()

    def power(self) -> float:
        value = self.atom()
        if self.peek() == "^":
            self.tokens.pop()
            return math.pow(value, self.signed())
        return value

    def atom(self) -> float:
        token = self.tokens.pop()
        if token in _CLOSERS:
            value = self.sum()
            self.expect(_CLOSERS[token])
            return value
        if token == "|":
            self.in_bars = True
            value = abs(self.sum())
            self.expect("|")
            self.in_bars = False
            return value
        if token == "frac":
            return self.atom() / self.atom()
        if token == "sqrt" and self.peek() == "[":
            degree = self.atom()
            return math.pow(self.atom(), 1 / degree)
        if token in _FUNCTIONS:
            return _FUNCTIONS[token](self.atom())
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if _is_variable(token):
            # Spread over both signs, so that |x - 3| differs from x - 3 and from 3 - x.
            return 6.3 * math.sin(sum(map(ord, token)) * 1.7 * (self.point + 1) + self.point)
        return float(token)
