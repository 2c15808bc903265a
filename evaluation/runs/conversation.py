"""What is said to the model about one row."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ...tasks.prompts import TRANSCRIBE
from ..backends.base import Message, Reply, Request
from ..tools.loop import ToolLoop
from .folder import Arm
from .journal import Record

COLUMNS = ("id", "prompt", "images", "meta")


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
        return {"response": reply.text}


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
        return {
            "id": self.id,
            **outcome,
            "seconds": round(sum(one.seconds for one in self._replies), 4),
            "prompt_tokens": _total([one.prompt_tokens for one in self._replies]),
            "completion_tokens": _total([one.completion_tokens for one in self._replies]),
            "cut_off": reply.cut_off,
        }


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def _script(arm: Arm, row: Mapping[str, Any]) -> Script:
    images = [image["bytes"] for image in row["images"]]
    if arm.tools and images:
        meta = json.loads(row["meta"])
        frames = meta["frames"] if meta.get("video") else 0
        return ToolLoop(
            row["prompt"], images, frames=frames, max_tokens=arm.max_tokens, system_prompt=arm.system_prompt
        )
    system = [Message("system", [arm.system_prompt])] if arm.system_prompt else []
    user = Message("user", [*images, TRANSCRIBE if arm.transcribe else row["prompt"]])
    return _OneQuestion(Request([*system, user], arm.max_tokens))
