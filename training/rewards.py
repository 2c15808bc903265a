"""Rewards for the exports `trl-grpo`, `verl` and `easyr1`: the score that `evaluate` would give, from 0 to 1.

All three take these keywords:

- `model`: the folder or Hub id of the model in training. Its chat template says whether a reply begins inside a
  thought, in which case one that never closes it has no answer. `thought_opened` says so directly.
- `run_code`: a reply to a code row is run, in the sandbox, only with this.
- `metric`: a function, or the name of one, that grades answers in place of each row's own metric.

verl and EasyR1 can load this file by its path, outside the package, so its imports are absolute.
"""

import functools
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pixelworld.errors import PixelWorldError, UsageError, import_extra
from pixelworld.progress import log
from pixelworld.scoring.grading import CODE_METRICS, Grade, grade_many, grade_transcript, read_meta
from pixelworld.scoring.names import OwnMetric
from pixelworld.scoring.thoughts import closes_unopened_thought, opens_thought, visible, vote_on_opening, within_thought

__all__ = ["easyr1_reward", "trl_reward", "verl_reward"]

_BOX = re.compile(r"[\s,()\[\]]{1,8}".join([r"(?<![\d.])(\d{1,6}(?:\.\d{1,20})?)"] * 4))
_SENTENCE_END = re.compile(r"(?<=\w\w|.\W|\W\d)[.!?]\s+|\n")  # but not the "B." of an option


def trl_reward(
    prompts: Sequence[object] = (),
    completions: Sequence[str | Sequence[Mapping[str, Any]]] = (),
    *,
    ground_truth: Sequence[str] | None = None,
    model: str | None = None,
    thought_opened: bool | None = None,
    run_code: bool = False,
    metric: OwnMetric | None = None,
    **columns: object,
) -> list[float | None]:
    """Return each reply's reward, or None where this machine failed to run a program: TRL leaves that reply out."""
    if ground_truth is None:
        raise UsageError("trl_reward needs the column `ground_truth`. Keep it, and leave remove_unused_columns False.")
    if thought_opened is None and prompts and all(isinstance(prompt, str) for prompt in prompts):
        thought_opened = any(opens_thought(str(prompt)) for prompt in prompts) or None
    replies = [reply if isinstance(reply, str) else _text(reply[-1]) for reply in completions]
    return [result.score for result in _grades(ground_truth, replies, model, thought_opened, run_code, metric)]


def verl_reward(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: object = None,
    *,
    model: str | None = None,
    thought_opened: bool | None = None,
    run_code: bool = False,
    metric: OwnMetric | None = None,
    on_failure: float | None = None,
    **others: object,
) -> float:
    """Return one reply's reward. If this machine fails to run a program, raise, or return `on_failure`."""
    [result] = _grades([ground_truth], [solution_str], model, thought_opened, run_code, metric)
    return _settled(result, on_failure)


def easyr1_reward(
    reward_inputs: Sequence[Mapping[str, Any]],
    *,
    model: str | None = None,
    thought_opened: bool | None = None,
    run_code: bool = False,
    metric: OwnMetric | None = None,
    on_failure: float | None = None,
) -> list[dict[str, float]]:
    """Return the rewards of a batch, as EasyR1 gives by default. Failures are handled as in `verl_reward`."""
    truths, replies = ([one[key] for one in reward_inputs] for key in ("ground_truth", "response"))
    results = _grades(truths, replies, model, thought_opened, run_code, metric)
    return [{"overall": _settled(result, on_failure), "accuracy": float(result.correct)} for result in results]


def _text(message: Mapping[str, Any]) -> str:
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
    # TRL may have parsed the thought out of the reply, which then lies after its end.
    if message.get("reasoning_content") or message.get("thinking"):
        return f"</think>{text}"
    return f"<think></think>{text}" if message.keys() & {"reasoning_content", "thinking"} else text


def _grades(
    truths: Sequence[str],
    replies: Sequence[str],
    model: str | None,
    opened: bool | None,
    run_code: bool,
    metric: OwnMetric | None,
) -> list[Grade]:
    if opened is None and model:
        opened = _template_opens_thought(model)
    if opened is None and any(map(closes_unopened_thought, replies)):
        opened = True
    unpacked = [_unpacked(truth, run_code or metric is not None) for truth in truths]
    cases = [(truth, _outside_thought(reply, truth, opened)) for truth, reply in zip(unpacked, replies, strict=True)]
    answers = grade_many([(truth["row"], reply) for truth, reply in cases if "row" in truth], run_code, metric)
    return [next(answers) if "row" in truth else _reading(truth, reply) for truth, reply in cases]


@functools.cache
def _template_opens_thought(model: str) -> bool | None:
    """Return whether the model's chat template begins a thought for it, or None if it cannot be read here."""
    try:
        tokenizer = import_extra("transformers", "models", "Reading it").AutoTokenizer.from_pretrained(model)
        chat = [{"role": "user", "content": "Hello"}]
        return opens_thought(tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True))
    except (OSError, ValueError) as error:
        log.warning(f"The chat template of {model} cannot be read, so its replies must show where they think: {error}")
        return None


def _outside_thought(reply: str, truth: Mapping[str, Any], opened: bool | None) -> str:
    """Return the reply so that no part of it which may be a thought is graded. `opened` is None if nobody knows."""
    if opened:
        return within_thought(reply)
    if opened is None and "row" in truth and vote_on_opening(reply) is None and visible(reply) == reply:
        # It breaks off and has no tags, as a thought that was cut off does. An answer that it went past is a guess.
        is_short_answer = not _SENTENCE_END.search(truth["row"]["answer"])
        if is_short_answer or "```" in reply:
            return _SENTENCE_END.split(reply.rstrip())[-1]
    return reply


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
    """Grade a box by its intersection over union. A reply that names several different boxes has chosen none."""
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
