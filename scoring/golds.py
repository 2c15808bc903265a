"""Finds gold answers that no reply could match under their metric."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from .names import Metric

_UNLISTED_CHOICES = 10  # the letters that the scorer reads where a row lists no choices


def gold_fault(metric: Metric, answers: Sequence[str], choices: Sequence[str]) -> str | None:
    """Why none of the accepted answers can score, as the end of a sentence about the first. None if one can."""
    faults = [_fault(metric, answer, choices) for answer in answers]
    return faults[0] if faults and all(faults) else None


def _fault(metric: Metric, answer: str, choices: Sequence[str]) -> str | None:
    # The scorer's own functions decide, and are imported only for the metric that needs them.
    if metric == "choice" or (metric == "math" and choices):
        named = set(re.findall(r"\w+", answer.upper()))
        count = len(choices) or _UNLISTED_CHOICES
        if not named or not named <= set(ascii_uppercase[:count]):
            return f"is not a choice's letter from A to {ascii_uppercase[:count][-1]}, as the metric {metric} needs"
    elif metric == "label":
        if choices and answer not in choices:
            return f"is not one of the choices {list(choices)!r:.200}, as the metric label needs"
    elif metric == "number" and not answer.isdecimal():
        from .extraction.numbers import number_of

        if number_of(answer) is None:
            return "is not a number, as the metric number needs"
    elif metric == "rouge_l":
        from .metrics import rouge_l

        if not rouge_l(answer, answer):
            return (
                "has no word that rouge_l counts (only a-z and 0-9, without articles), so no reply could score. "
                "Use the metric anls or exact"
            )
    return None
