"""The script that holds math-verify. It reads one comparison from each line of its input, and answers with a line.

The library keeps time with signals, which only a main thread can do, and nothing can stop a thread. Hence a process.
"""

import contextlib
import json
import logging
import math
import re
import signal
import sys
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy
from math_verify import verify

_SECONDS_FOR_A_GOLD = 10
_GRACE = 0.2  # for an operation that no handler can interrupt
_DIGITS = 60
_LARGEST = 10_000
_POINTS = 10
_ENOUGH_POINTS = 3
_CONVERSION = ConversionConfig(lowercase_symbols=False)  # or else R - r is zero
_PRODUCT = re.compile(r"((?<![\d._^])\d+|\)) ?(?=\(|\\frac|\\binom)")  # the library reads 2(3) as a mixed number, 5


class _OutOfTime(BaseException):
    """No Exception, since the library swallows those."""


def main() -> None:
    logging.disable()
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        job = json.loads(line)
        start = time.process_time()
        same: bool | None
        try:
            with _within(_SECONDS_FOR_A_GOLD):
                gold = _parsed(job["gold"])
            start = time.process_time()
            with _within(job["seconds"]):
                answer = _parsed(job["answer"])
                is_hopeless = _is_enormous(answer) and not _is_enormous(gold)
                same = not is_hopeless and _same(answer, gold, sympy.Rational(job["tolerance"]))
        except _OutOfTime:
            same = None
        except Exception:  # it is no formula, or has no value
            same = False
        print(json.dumps([same, time.process_time() - start]), file=replies, flush=True)


@contextlib.contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Limit CPU time, so that a busy machine changes no verdict. The second timer ends the process."""

    def stop(*_: object) -> None:
        raise _OutOfTime

    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds + _GRACE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.setitimer(signal.ITIMER_PROF, 0)


@lru_cache(maxsize=256)
def _parsed(latex: str) -> Any:
    """Parse with exact decimals, and with i as the imaginary unit."""
    parsed = latex2sympy(_PRODUCT.sub(r"\1*", latex), is_real=True, conversion_config=_CONVERSION)
    exact = {number: sympy.Rational(str(number)) for number in parsed.atoms(sympy.Float)}
    exact |= {symbol: sympy.I for symbol in parsed.atoms(sympy.Symbol) if symbol.name == "i"}
    return parsed.xreplace(exact)


def _is_enormous(formula: Any) -> bool:
    """Return whether a part has too many digits or terms. The innermost come first, so each is safe to estimate."""
    at = dict.fromkeys(formula.free_symbols, 3)
    for part in sympy.postorder_traversal(formula):
        if isinstance(part, sympy.Pow | sympy.exp) and not part.base.is_Matrix:
            sizes = [part.exp.evalf(5, subs=at) * sympy.log(part.base.evalf(5, subs=at))]
        elif isinstance(part, sympy.factorial | sympy.gamma | sympy.binomial):
            sizes = [part.args[-1]]
        elif isinstance(part, sympy.Sum | sympy.Product):
            sizes = [last for _, _, last in part.limits]
        else:
            continue
        if any(size.is_finite and abs(size) > _LARGEST for size in (one.evalf(5, subs=at) for one in sizes)):
            return True
    return False


def _same(answer: Any, gold: Any, tolerance: Any) -> bool:
    if gold.is_Matrix or answer.is_Matrix:
        answer, gold = sympy.Matrix(answer.doit()), sympy.Matrix(gold.doit())
        return bool(answer.shape == gold.shape) and all(_same(a, b, 0) for a, b in zip(answer, gold, strict=True))
    if gold.is_Relational and answer.is_Relational and _is_multiple(answer, gold):
        return True
    if isinstance(answer, sympy.Expr) and isinstance(gold, sympy.Expr):
        settled = _settled_by_value(answer.doit(), gold.doit(), tolerance)
        if settled is not None:
            return settled
    return bool(verify(gold, answer, allow_set_relation_comp=True, timeout_seconds=None))


def _settled_by_value(answer: Any, gold: Any, tolerance: Any) -> bool | None:
    """Compare by value if possible. The library takes any two tiny values for equal, and misses some products."""
    if gold.is_Rational and answer.is_Rational:
        return bool(abs(answer - gold) <= tolerance)
    agreed = 0
    for said, wanted in _values(answer, gold):
        size = max(abs(said), abs(wanted)) if said and wanted else 1
        if abs(said - wanted) > tolerance + size * sympy.Rational(1, 10 ** (_DIGITS - 10)):
            return False
        agreed += 1
    return True if agreed >= (_ENOUGH_POINTS if answer.free_symbols | gold.free_symbols else 1) else None


def _is_multiple(answer: Any, gold: Any) -> bool:
    """Return whether one relation is the other rearranged. The library cannot solve an inequality in two variables."""
    differences = ((relation.lhs - relation.rhs).doit() for relation in (answer, gold))
    ratios = [said / wanted for said, wanted in _values(*differences) if wanted]
    if len(ratios) < _ENOUGH_POINTS or not ratios[0] or any(abs(ratio / ratios[0] - 1) > 1e-40 for ratio in ratios):
        return False
    return bool(gold.rel_op == (answer if sympy.re(ratios[0]) > 0 else answer.reversed).rel_op)


def _values(*formulas: Any) -> Iterator[list[Any]]:
    """Yield the values at fixed points where all are defined. Both signs occur, so |x - 3| differs from x - 3."""
    symbols = sorted(set().union(*(formula.free_symbols for formula in formulas)), key=str)
    real = symbols and not any(formula.has(sympy.I) for formula in formulas)
    for point in range(_POINTS if symbols else 1):
        at = {
            symbol: sympy.Float(6.3 / 3 ** (point % 3) * math.sin(1.7 * (place + 1) * (point + 1) + place), 2 * _DIGITS)
            for place, symbol in enumerate(symbols)
        }
        values = [formula.xreplace(at).evalf(_DIGITS) for formula in formulas]
        if all(value.is_number and value.is_finite and (value.is_real or not real) for value in values):
            yield values


if __name__ == "__main__":
    main()
