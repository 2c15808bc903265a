"""The functions that generated lmms-eval tasks name. lmms-eval imports this module; it does not import lmms-eval."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ...scoring.grading import Row
from .records import Record, graded, totals

# Beside the score, for the tasks that have them.
FIGURES = ("em", "f1", "rouge_l", "recipe_acc", "recipe_anls")
# Each total, and whether more is better.
TOTALS = {
    "score": True,
    **dict.fromkeys(FIGURES, True),
    "unanswered": False,
    "not_scored": False,
    "failed_requests": False,
}

# What lmms-eval puts in place of the reply when a server fails, or its budget is spent. That is no wrong answer.
_FAILED = ("[LMMS_EVAL_REQUEST_FAILED", "[LMMS_EVAL_BUDGET_EXCEEDED")


def images(doc: Row) -> list[Any]:
    return [image.convert("RGB") for image in doc["images"]]


def prompt(doc: Row, lmms_eval_specific_kwargs: object = None) -> str:
    return str(doc["prompt"])


def results(doc: Row, replies: Sequence[str | None], run_code: bool = False) -> dict[str, Record]:
    reply = replies[0]  # None if the server sent no content, as after a filter
    record = {} if reply is None or reply.startswith(_FAILED) else graded(doc, reply, run_code)
    return dict.fromkeys(TOTALS, record)


def results_running_code(doc: Row, replies: Sequence[str | None]) -> dict[str, Record]:
    return results(doc, replies, run_code=True)


def __getattr__(name: str) -> Callable[[Sequence[Record]], float]:
    """Aggregations, such as `score_by_subsets`: a task file can name a function, but cannot give it arguments."""
    total, _, average = name.rpartition("_by_")
    if total not in TOTALS or average not in ("rows", "subsets"):
        raise AttributeError(name)

    def aggregate(records: Sequence[Record]) -> float:
        found = {**totals(filter(None, records), average), "failed_requests": sum(not record for record in records)}
        return found.get(total, math.nan)

    return aggregate
