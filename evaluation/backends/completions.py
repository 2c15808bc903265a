"""The two bodies of the chat completions API: a request written, and an answer read."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...release.messages import ToolCall
from .base import Reply, Request, RequestError, TransientError

# vLLM fills what is not sent from the checkpoint, whose repetition penalty counts the prompt's words too, and so
# would treat text and pixels differently.
GREEDY = {"temperature": 0, "repetition_penalty": 1.0}
# vLLM and SGLang go on from the last turn when told so. Without this, that turn is closed and a new one begun.
CONTINUE = {"continue_final_message": True, "add_generation_prompt": False}

_WITHHELD = re.compile(r"filter|safety|recitation|blocklist|prohibited|sensitive")
_GAVE_UP = ("error", "abort", "insufficient_system_resource")
_CUT_OFF = ("length", "max_tokens", "model_length")
_ENDED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence", *_CUT_OFF)


def request_body(request: Request) -> dict[str, Any]:
    body = {"messages": [turn.to_openai() for turn in request.turns], "max_tokens": request.max_tokens, **GREEDY}
    if request.tools:
        body["tools"] = list(request.tools)
    return body | (CONTINUE if request.prefill else {})


def read_completion(body: str, limit: int, seconds: float, quote: Callable[[str], str]) -> Reply:
    """Return the reply, or raise if the model was not heard. An empty reply counts only if it is said to have ended."""
    try:
        found = json.loads(body)
        choice = found["choices"][0]
        message, finish = choice.get("message") or {}, str(choice.get("finish_reason") or "")
        served = str(found.get("model") or "") or None
        reply = replace(_said(message), seconds=seconds, model=served, **_counts(found.get("usage") or {}))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise TransientError(f"the server's answer is not a chat completion: {quote(body)}") from None
    said, finish = quote(finish) if finish else "none", finish.lower()
    if _WITHHELD.search(finish):
        raise RequestError(f"the server's content filter withheld the reply (finish_reason {said})")
    if finish in _GAVE_UP:
        raise TransientError(f"the server gave up on the reply (finish_reason {said})")
    if finish not in _ENDED and not reply.text.strip():
        raise TransientError(f"the server sent an empty message (finish_reason {said})")
    cut_off = finish in _CUT_OFF or (limit > 0 and reply.completion_tokens == limit)  # some always say "stop"
    # Tokens that were spent with nothing to show for them went on thinking that the server hides.
    return replace(reply, cut_off=cut_off).with_thoughts_apart(opened=cut_off and not reply.text.strip())


def _said(message: dict[str, Any]) -> Reply:
    text = message.get("content") or message.get("refusal") or ""
    if not isinstance(text, str):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    text += "".join(f"\n{ToolCall.from_openai(call).text}" for call in message.get("tool_calls") or ())
    reasoning = message.get("reasoning") or message.get("reasoning_content")
    return Reply(text, 0, reasoning=reasoning if isinstance(reasoning, str) else "")


def _counts(usage: dict[str, Any]) -> dict[str, Any]:
    def count(holder: Any, name: str) -> int | None:
        value = holder.get(name) if isinstance(holder, dict) else None
        return value if isinstance(value, int) else None

    read, written, total = (count(usage, f"{name}_tokens") for name in ("prompt", "completion", "total"))
    thought = count(usage.get("completion_tokens_details"), "reasoning_tokens") or count(usage, "reasoning_tokens")
    cached = count(usage.get("prompt_tokens_details"), "cached_tokens") or count(usage, "cache_read_input_tokens") or 0
    if read is not None and (cached > read or total == read + cached + (written or 0)):
        read += cached  # this server leaves them out of its count
    if read and total and total > read + (written or 0):  # Gemini counts its thinking in the total alone
        thought, written = total - read - (written or 0), total - read
    return {
        "prompt_tokens": read,
        "cached_tokens": cached,
        "completion_tokens": written,
        "reasoning_tokens": thought or None,
        "image_tokens": count(usage.get("prompt_tokens_details"), "image_tokens") or None,
    }
