"""The functions that generated lmms-eval tasks name. lmms-eval imports this module; it does not import lmms-eval."""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

from ...errors import UsageError
from ...scoring.grading import Row
from .records import Record, graded, totals

# Beside the score, for the tasks that have them.
FIGURES = ("official", "em", "f1", "rouge_l", "recipe_acc", "recipe_anls")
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
_NO_CONTENT = "'NoneType' object has no attribute 'split'"  # how it fails on null content without token counts
# The limits of Qwen's own checkpoints. lmms-eval's defaults are narrower, so they enlarge and shrink pages.
QWEN_LIMITS = "min_pixels=3136,max_pixels=12845056"
_LARGEST_OWN_MINIMUM = 65_536  # Qwen3-VL's


def images(doc: Row) -> list[Any]:
    """Return a row's images, unless the model that asks for them would change them."""
    pictures = [image.convert("RGB") for image in doc["images"]]
    model = _calling_model()
    if pictures and getattr(model, "is_simple", False) and hasattr(model, "_encode_image_data_url"):
        raise UsageError(
            f"lmms-eval's {type(model).__name__} encodes every page again as JPEG, so its score would not be that of "
            "this release. Serve the model and use --model openai, or run `pixelworld evaluate`."
        )
    least, most = getattr(model, "min_pixels", None) or 0, getattr(model, "max_pixels", None) or math.inf
    areas = [picture.width * picture.height for picture in pictures]
    if any(area > most or (area < least and least > _LARGEST_OWN_MINIMUM) for area in areas):
        raise UsageError(
            f"lmms-eval's {type(model).__name__} would resize the pages of {doc['id']}, so its score would not be "
            f"that of this release. Add {QWEN_LIMITS} to --model_args."
        )
    return pictures


def _calling_model() -> object:
    """Return the local model that is asking. lmms-eval tells a task nothing of it, so only the stack shows it."""
    frame = inspect.currentframe()
    while frame and not hasattr(frame.f_locals.get("self"), "processor"):
        frame = frame.f_back
    return frame and frame.f_locals["self"]


def prompt(doc: Row, lmms_eval_specific_kwargs: object = None) -> str:
    return str(doc["prompt"])


def results(doc: Row, replies: Sequence[str | None], run_code: bool = False) -> dict[str, Record]:
    reply = replies[0] or ""  # a server sends no content for a thought that never closed, which is a wrong answer
    reply = "" if reply.startswith(_FAILED) and reply.endswith(_NO_CONTENT) else reply
    record = {} if reply.startswith(_FAILED) else graded(doc, reply, run_code)
    return dict.fromkeys(TOTALS, record)


def results_running_code(doc: Row, replies: Sequence[str | None]) -> dict[str, Record]:
    return results(doc, replies, run_code=True)


def __getattr__(name: str) -> Callable[[Sequence[Record]], float]:
    """Return an aggregation, such as `score_by_subsets`. A task file can name a function but give it no arguments."""
    total, _, average = name.rpartition("_by_")
    if total not in TOTALS or average not in ("rows", "subsets"):
        raise AttributeError(name)

    def aggregate(records: Sequence[Record]) -> float:
        found = {**totals(filter(None, records), average), "failed_requests": sum(not record for record in records)}
        return found.get(total, math.nan)

    return aggregate
