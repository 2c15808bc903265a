"""Thoughts that a server's chat template opened, and that were cut off before any tag could show it."""

import json
import re
from typing import TYPE_CHECKING

from ...scoring.extraction.thoughts import closes_unopened_thought, template_opens_thoughts
from . import journal
from .condition import Condition
from .journal import Record

if TYPE_CHECKING:
    from .folder import Run

# Qwen3.5 thinks by default from 4B on.
_THINKS_UNASKED = re.compile(r"qwen-?3[._][5-9](?!b|\W?(0[._]8|2)b)|thinking|qwq|qvq|deepseek-r1", re.IGNORECASE)


def settle_thoughts(run: "Run", condition: Condition) -> None:
    """Such a reply looks like an answer. Only the run's other replies can tell, and they may arrive after it."""
    if run.server is None or condition.prefill is not None:
        return
    replies = run.replies(condition)
    doubtful = [reply for reply in replies.values() if _is_doubtful(reply)]
    if doubtful and _template_opens_thoughts(run, condition):
        for reply in doubtful:
            reply.update(_as_thought(reply))
        journal.replace(run.path(condition, "replies.jsonl"), map(json.dumps, replies.values()))


def with_old_thoughts(replies: dict[str, Record]) -> dict[str, Record]:
    """Format 1 kept the thinking inside the response, so its finished replies still show the closing tag."""
    if not template_opens_thoughts(reply["response"] for reply in replies.values() if not reply.get("cut_off")):
        return replies
    return {row_id: reply | _as_thought(reply) if _is_doubtful(reply) else reply for row_id, reply in replies.items()}


def _is_doubtful(reply: Record) -> bool:
    return bool(reply.get("cut_off")) and "reasoning" not in reply and not closes_unopened_thought(reply["response"])


def _template_opens_thoughts(run: "Run", condition: Condition) -> bool:
    alike = (one for one in run.conditions.values() if one.request == condition.request and one.prefill is None)
    replies = [reply for one in alike for reply in run.replies(one).values()]
    if any(reply.get("thought_opened") for reply in replies):
        return True
    if any(not reply.get("cut_off") for reply in replies):
        return False
    # Every reply was cut off, so only the request and the model's name are left to go by.
    template = condition.request.get("chat_template_kwargs")
    switch = template.get("enable_thinking") if isinstance(template, dict) else None
    return bool(_THINKS_UNASKED.search(run.model) if switch is None else switch)


def _as_thought(reply: Record) -> Record:
    tokens = reply.get("completion_tokens")
    return {"response": "", "reasoning": reply["response"], "reasoning_tokens": tokens, "cut_off_thinking": True}
