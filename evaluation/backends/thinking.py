"""A reply's thinking, kept apart from its answer."""

import re
from dataclasses import replace

from .base import Reply

_MARKERS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",  # Mistral
    "◁think▷": "◁/think▷",  # Kimi-VL
    "<|channel>thought": "<channel|>",  # Gemma 4
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",  # gpt-oss
}
_OPENING, _CLOSING = ("|".join(map(re.escape, markers)) for markers in (_MARKERS, _MARKERS.values()))
_OPENS, _CLOSES = re.compile(_OPENING), re.compile(_CLOSING)
_THOUGHTS = re.compile(rf"(?:{_OPENING}).*?(?:{_CLOSING}|\Z)", re.DOTALL)


def opens_thought(prompt: str) -> bool:
    """Whether a chat template has left the model inside a thought, as Qwen3.5's does."""
    return bool(re.search(rf"(?:{_OPENING})\s*$", prompt))


def without_thoughts(text: str) -> str:
    """A thought that is never closed runs to the end, and one that was never opened began with the prompt."""
    return _CLOSES.split(_THOUGHTS.sub("", text))[-1]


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
