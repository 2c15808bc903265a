"""The names by which a row asks to be graded and measured, and the golds that each metric can match."""

import re
from collections.abc import Callable, Mapping, Sequence
from string import ascii_uppercase
from typing import Any, Literal, get_args

Row = Mapping[str, Any]
# A user's metric takes a row and the reply without its thoughts. It returns a score, or figures with a "score".
MetricFunction = Callable[[Row, str], float | Mapping[str, float]]
OwnMetric = str | MetricFunction

# How one reply is graded. Stored as meta["metric"], so that a row can be graded without its task.
Metric = Literal[
    "choice",  # `choices` are the options' texts, and `answer` is the right one's letter, or "A, C" for a set
    "label",  # `choices` are the words that the prompt offers, and `answer` is one of them
    "similarity",  # a real number from 0 to 5
    "number",  # equal as numbers; meta["language"] settles "70.000"
    "exact",  # equal to one of `answers`, but for case, outer spaces, Unicode form and a closing full stop
    "span",  # F1 and exact match over `answers`; meta: "language"; "abstain", the gold of an unanswerable row
    "entity",  # ReCoRD's exact match and F1 over `answers`; `choices` are the candidates
    "rouge_l",  # the best over `answers`
    "tablebench",  # by meta["qsubtype"], with ROUGE-L beside it
    "anls",  # the best over `answers`
    "math",  # a choice where `choices` is filled, else an expression; meta["rounding"] = False for exact golds
    "python",  # meta: "imports" (run before the reply), "setup" (after it), "tests"; or "stub" and "entry_point"
    "python_output",  # `answer` is a Python literal
    "python_input",  # a call of `f`; meta: "code", which defines it, and the "output" that it must give
    "chart",  # `answer` assigns y_references; meta: "table" ({"columns", "data"}), "chart_type"
]
METRICS: tuple[str, ...] = get_args(Metric)

# How a subset's grades become its score. Stored as meta["measure"].
Measure = Literal[
    "mean",
    "matthews",  # meta["positive"] names class 1
    "accuracy_f1",  # likewise
    "accuracy_macro_f1",
    "pearson_spearman",
    "multirc",  # meta["positive"], and meta["group"] for the question that a candidate belongs to
]

_UNLISTED_CHOICES = 10  # the letters that the scorer reads where a row lists no choices


def gold_fault(metric: str, answers: Sequence[str], choices: Sequence[str]) -> str | None:
    """Say why none of the accepted answers can score, as the end of a sentence about the first, if none can."""
    faults = [_fault(metric, answer, choices) for answer in answers]
    return faults[0] if faults and all(faults) else None


def _fault(metric: str, answer: str, choices: Sequence[str]) -> str | None:
    if metric == "choice" or (metric == "math" and choices):
        valid, named = ascii_uppercase[: len(choices) or _UNLISTED_CHOICES], set(re.findall(r"\w+", answer.upper()))
        if not named or not named <= set(valid):
            return f"is not a choice's letter from A to {valid[-1]}, as the metric {metric} needs"
    elif metric == "label" and choices and answer not in choices:
        return f"is not one of the choices {list(choices)!r:.200}, as the metric label needs"
    elif metric == "number" and not answer.isdecimal():
        from .extraction.numbers import number_of  # its patterns take long to compile

        return None if number_of(answer) else "is not a number, as the metric number needs"
    return None
