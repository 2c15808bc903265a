"""Thoughts that a server's chat template opened, and that were cut off before any tag could show it.

Such a reply looks like an answer. Only the model's other replies can tell that it is none.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...scoring.thoughts import closes_unopened_thought, template_opens_thoughts
from .journal import Record

# Qwen3.5 thinks by default from 4B on.
_THINKS_UNASKED = re.compile(r"qwen-?3[._][5-9](?!b|\W?(0[._]8|2)b)|thinking|qwq|qvq|deepseek-r1", re.IGNORECASE)


def may_be_a_thought(reply: Record) -> bool:
    return bool(reply.get("cut_off")) and "reasoning" not in reply and not closes_unopened_thought(reply["response"])


def as_thoughts(replies: Mapping[str, Record]) -> dict[str, Record]:
    """Return the replies as they read after a template that opens a thought."""
    return {row_id: _as_thought(reply) if may_be_a_thought(reply) else reply for row_id, reply in replies.items()}


def with_old_thoughts(replies: dict[str, Record]) -> dict[str, Record]:
    """Settle the replies of format 1. It kept thoughts inside the response, so finished ones show the closing tag."""
    finished = (reply["response"] for reply in replies.values() if not reply.get("cut_off"))
    unsettled = any(map(may_be_a_thought, replies.values())) and template_opens_thoughts(finished)
    return as_thoughts(replies) if unsettled else replies


def server_opens_thoughts(replies: Sequence[Record], request: Mapping[str, Any], model: str) -> bool:
    """Return whether the template opens a thought, judging by all the replies to one form of request."""
    if any(reply.get("thought_opened") for reply in replies):
        return True
    if any(not reply.get("cut_off") for reply in replies):
        return False
    # Every reply was cut off, so only the request and the model's name are left to go by.
    template = request.get("chat_template_kwargs")
    switch = template.get("enable_thinking") if isinstance(template, dict) else None
    return bool(_THINKS_UNASKED.search(model) if switch is None else switch)


def _as_thought(reply: Record) -> Record:
    thought = {"reasoning": reply["response"], "reasoning_tokens": reply.get("completion_tokens")}
    return reply | thought | {"response": "", "cut_off_thinking": True}
