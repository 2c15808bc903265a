"""Rewards for the exports `trl-grpo`, `verl` and `easyr1`: the score that `evaluate` would give, from 0 to 1.

A reply to a code row is run, in the sandbox, only with `run_code=True`. `thought_opened=True` says that the chat
template opens a thought, so that a reply which never closes it has no answer.

verl and EasyR1 can load this file by its path, outside the package, so its imports are absolute.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pixelworld.errors import PixelWorldError, UsageError
from pixelworld.scoring.extraction.thoughts import template_opens_thoughts, visible, within_thought
from pixelworld.scoring.grading import CODE_METRICS, Grade, grade_many, grade_transcript, read_meta

__all__ = ["easyr1_reward", "trl_reward", "verl_reward"]

_BOX = re.compile(r"[\s,()\[\]]{1,8}".join([r"(?<![\d.])(\d{1,6}(?:\.\d{1,20})?)"] * 4))


def trl_reward(
    prompts: Sequence[object] = (),
    completions: Sequence[str | Sequence[Mapping[str, Any]]] = (),
    *,
    ground_truth: Sequence[str] | None = None,
    run_code: bool = False,
    thought_opened: bool = False,
    **columns: object,
) -> list[float | None]:
    """None where this machine failed to run a program: TRL leaves such a reply out of its group."""
    if ground_truth is None:
        raise UsageError("trl_reward needs the column `ground_truth`. Keep it, and leave remove_unused_columns False.")
    replies = [reply if isinstance(reply, str) else _text(reply[-1]) for reply in completions]
    opening = [isinstance(prompt, str) and prompt.rstrip().endswith("<think>") for prompt in prompts or ()]
    opened = thought_opened or (bool(opening) and all(opening)) or template_opens_thoughts(replies)
    return [result.score for result in _grades(ground_truth, replies, run_code, opened)]


def verl_reward(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: object = None,
    *,
    run_code: bool = False,
    thought_opened: bool = False,
    on_failure: float | None = None,
    **others: object,
) -> float:
    """verl cannot leave a reply out. If this machine fails to run a program, this raises, or returns `on_failure`."""
    [result] = _grades([ground_truth], [solution_str], run_code, thought_opened)
    return _settled(result, on_failure)


def easyr1_reward(
    reward_inputs: Sequence[Mapping[str, Any]],
    *,
    run_code: bool = False,
    thought_opened: bool = False,
    on_failure: float | None = None,
) -> list[dict[str, float]]:
    """A batch, as EasyR1 gives by default. Failures are handled as in `verl_reward`."""
    truths, replies = ([one[key] for one in reward_inputs] for key in ("ground_truth", "response"))
    results = _grades(truths, replies, run_code, thought_opened or template_opens_thoughts(replies))
    return [{"overall": _settled(result, on_failure), "accuracy": float(result.correct)} for result in results]


def _text(message: Mapping[str, Any]) -> str:
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
    # TRL may have parsed the thought out of the reply, which then lies outside it.
    return f"<think></think>{text}" if message.keys() & {"reasoning_content", "thinking"} else text


def _grades(truths: Sequence[str], replies: Sequence[str], run_code: bool, thought_opened: bool) -> list[Grade]:
    cases = [
        (_unpacked(truth, run_code), within_thought(reply) if thought_opened else reply)
        for truth, reply in zip(truths, replies, strict=True)
    ]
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
