"""A reply's thinking, kept apart from its answer."""

import re
from dataclasses import replace

from .base import Reply

_OPENING = r"<(?:seed:)?think>|\[THINK\]|◁think▷|<\|channel>thought|<\|channel\|>analysis<\|message\|>"
_OPENS = re.compile(_OPENING)
_CLOSES = re.compile(r"</(?:seed:)?think>|\[/THINK\]|◁/think▷|<channel\|>|<\|channel\|>final<\|message\|>")


def opens_thought(prompt: str) -> bool:
    """Whether a chat template has left the model inside a thought, as Qwen3.5's does."""
    return bool(re.search(rf"(?:{_OPENING})\s*$", prompt))


def split_thought(reply: Reply, opened: bool = False) -> Reply:
    """Moves a thought at the start of the text to `reasoning`. `opened` says that the prompt began one."""
    text = reply.text.lstrip()
    start, end = _OPENS.match(text), _CLOSES.search(text)
    begins = start.end() if start else 0
    if end and (start or not _OPENS.search(text, 0, end.start())):
        answer = text[end.end() :].lstrip("\n")
        reply = replace(reply, text=answer, reasoning=text[begins : end.start()].strip(), thought_opened=not start)
    elif reply.cut_off and (start or opened):
        reply = replace(reply, text="", reasoning=text[begins:].strip())
    if reply.cut_off and not reply.text.strip() and (reply.reasoning or reply.reasoning_tokens or opened):
        counted = reply.reasoning_tokens or reply.completion_tokens
        return replace(reply, cut_off_thinking=True, reasoning_tokens=counted)
    return reply
