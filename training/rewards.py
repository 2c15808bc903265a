"""Rewards for the exports `trl-grpo`, `verl` and `easyr1`: the score that `evaluate` would give, from 0 to 1.

A reply to a code row is run, in the sandbox, only with `run_code=True`. verl and EasyR1 can load this file by its
path, outside the package, so its imports are absolute.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pixelworld.errors import PixelWorldError, UsageError
from pixelworld.scoring.extraction.statements import visible
from pixelworld.scoring.grading import CODE_METRICS, Grade, grade_many, grade_transcript, read_meta

__all__ = ["easyr1_reward", "trl_reward", "verl_reward"]

_BOX = re.compile(r"[\s,()\[\]]{1,8}".join([r"(?<![\d.])(\d{1,6}(?:\.\d{1,20})?)"] * 4))


def trl_reward(
    prompts: object = None,
    completions: Sequence[str | Sequence[Mapping[str, Any]]] = (),
    *,
    ground_truth: Sequence[str] | None = None,
    run_code: bool = False,
    **columns: object,
) -> list[float | None]:
    """None where this machine failed to run a program: TRL leaves such a reply out of its group."""
    if ground_truth is None:
        raise UsageError("trl_reward needs the column `ground_truth`. Keep it, and leave remove_unused_columns False.")
    replies = [reply if isinstance(reply, str) else _text(reply[-1].get("content")) for reply in completions]
    return [result.score for result in _grades(zip(ground_truth, replies, strict=True), run_code)]


def verl_reward(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: object = None,
    *,
    run_code: bool = False,
    on_failure: float | None = None,
    **others: object,
) -> float:
    """verl cannot leave a reply out. If this machine fails to run a program, this raises, or returns `on_failure`."""
    [result] = _grades([(ground_truth, solution_str)], run_code)
    return _settled(result, on_failure)


def easyr1_reward(
    reward_inputs: Sequence[Mapping[str, Any]], *, run_code: bool = False, on_failure: float | None = None
) -> list[dict[str, float]]:
    """A batch, as EasyR1 gives by default. Failures are handled as in `verl_reward`."""
    results = _grades([(one["ground_truth"], one["response"]) for one in reward_inputs], run_code)
    return [{"overall": _settled(result, on_failure), "accuracy": float(result.correct)} for result in results]


def _text(content: str | Sequence[Mapping[str, Any]] | None) -> str:
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content or ())


def _grades(replies: Iterable[tuple[str, str]], run_code: bool) -> list[Grade]:
    cases = [(_unpacked(truth, run_code), reply) for truth, reply in replies]
    answers = grade_many([(truth["row"], reply) for truth, reply in cases if "row" in truth], run_code)
    return [next(answers) if "row" in truth else _reading(truth, reply) for truth, reply in cases]


def _reading(truth: Mapping[str, Any], reply: str) -> Grade:
    return _overlap(truth["box"], reply) if "box" in truth else grade_transcript(truth, reply)


def _unpacked(ground_truth: str, run_code: bool) -> dict[str, Any]:
    try:
        truth = json.loads(ground_truth)
    except (TypeError, ValueError):
        truth = None
    if not isinstance(truth, dict) or not truth.keys() & {"row", "text", "box"}:
        raise UsageError(
            f"the ground truth {ground_truth!r:.60} was not written by `pixelworld export`. Pass the export's column "
            "unchanged, and give rows from elsewhere a reward function of their own."
        )
    if "row" in truth and not run_code and read_meta(truth["row"])["metric"] in CODE_METRICS:
        raise UsageError(
            f"a reply to {truth['row']['id']} is a program, and can be rewarded only by running it. Give the reward "
            "function run_code=True, as `pixelworld export` printed."
        )
    return truth


def _overlap(gold: Sequence[int], reply: str) -> Grade:
    """Intersection over union. A reply that names several different boxes has chosen none."""
    boxes = {tuple(map(float, found)) for found in _BOX.findall(visible(reply))}
    if len(boxes) != 1:
        return Grade(None, 0.0)
    [box] = boxes
    shared = _area([*map(max, box[:2], gold[:2]), *map(min, box[2:], gold[2:])])
    return Grade(str(list(box)), shared / (_area(box) + _area(gold) - shared))


def _area(box: Sequence[float]) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def _settled(result: Grade, on_failure: float | None) -> float:
    if result.score is not None:
        return result.score
    if on_failure is None:
        raise PixelWorldError(
            f"this machine failed to grade a reply ({result.detail}), which says nothing of the reply. "
            "Free some memory and resume, or give the reward function on_failure=0 to go on regardless."
        )
    return float(on_failure)
