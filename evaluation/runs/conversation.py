"""What is said to the model about one row."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ...tasks.base import PEAP_PROMPT
from ...tasks.prompts import TRANSCRIBE
from ..backends.base import Message, Reply, Request
from ..tools.loop import ToolLoop
from .arm import ANSWER, Arm
from .journal import Record
from .ways import options

COLUMNS = ("id", "prompt", "images", "choices", "meta")


class Script(Protocol):
    def request(self) -> Request: ...

    def advance(self, reply: Reply) -> Record | None:
        """The outcome, with its "response", once there is nothing more to ask."""


@dataclass(frozen=True)
class _OneQuestion:
    question: Request

    def request(self) -> Request:
        return self.question

    def advance(self, reply: Reply) -> Record:
        if reply.log_likelihoods is None:
            return {"response": reply.text}
        scores = dict(zip(self.question.options, reply.log_likelihoods, strict=True))
        return {"response": f"{ANSWER} {max(scores, key=scores.__getitem__)}", "log_likelihoods": scores}


class Conversation:
    def __init__(self, arm: Arm, row: Mapping[str, Any]) -> None:
        self.id: str = row["id"]
        self._script = _script(arm, row)
        self._replies: list[Reply] = []

    def request(self) -> Request:
        return self._script.request()

    def advance(self, reply: Reply) -> Record | None:
        """The row's line of replies.jsonl, once it is finished. Time and tokens are those of all its turns."""
        self._replies.append(reply)
        outcome = self._script.advance(reply)
        if outcome is None:
            return None
        prompt_tokens = _total([one.prompt_tokens for one in self._replies])
        image_tokens = _total([one.image_tokens for one in self._replies])
        cpu_seconds = [one.cpu_seconds for one in self._replies if one.cpu_seconds is not None]
        return {
            "id": self.id,
            **outcome,
            "seconds": round(sum(one.seconds for one in self._replies), 4),
            "cpu_seconds": round(sum(cpu_seconds), 4) if cpu_seconds else None,
            "prompt_tokens": prompt_tokens,
            "image_tokens": image_tokens,
            "text_tokens": None if prompt_tokens is None or image_tokens is None else prompt_tokens - image_tokens,
            "completion_tokens": _total([one.completion_tokens for one in self._replies]),
            "cut_off": reply.cut_off,
        }


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def _script(arm: Arm, row: Mapping[str, Any]) -> Script:
    images = [image["bytes"] for image in row["images"]]
    prompt = _prompt(arm, row)
    if arm.tools and images:
        meta = json.loads(row["meta"])
        frames = meta["frames"] if meta.get("video") else 0
        return ToolLoop(prompt, images, frames=frames, max_tokens=arm.max_tokens, system_prompt=arm.system_prompt)
    system = [Message("system", [arm.system_prompt])] if arm.system_prompt else []
    messages = [*system, Message("user", [*images, prompt] if prompt or not images else images)]
    if arm.likelihood:
        return _OneQuestion(Request(messages, arm.max_tokens, prefill=arm.prefill or ANSWER, options=options(row)))
    return _OneQuestion(Request(messages, arm.max_tokens, prefill=arm.prefill or ""))


def _prompt(arm: Arm, row: Mapping[str, Any]) -> str:
    prompt: str = TRANSCRIBE if arm.transcribe else row["prompt"]
    if arm.image_prompt is None:
        return prompt
    # What a style adds to the usual line, such as the meaning of its marks, stays.
    return prompt.replace(PEAP_PROMPT, arm.image_prompt).strip() if PEAP_PROMPT in prompt else arm.image_prompt
