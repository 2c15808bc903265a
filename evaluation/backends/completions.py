"""The two bodies of the chat completions API: a request written, and an answer read."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...vision.data_uri import stored_image_uri
from .base import Message, Reply, Request, RequestError
from .thinking import split_thought

# vLLM fills what is not sent from the checkpoint, whose repetition penalty counts the prompt's words too, and so
# would treat text and pixels differently.
GREEDY = {"temperature": 0, "repetition_penalty": 1.0}
# vLLM and SGLang go on from the last turn when told so. Without this, that turn is closed and a new one begun.
CONTINUE = {"continue_final_message": True, "add_generation_prompt": False}

_WITHHELD = re.compile(r"filter|safety|recitation|blocklist|prohibited|sensitive")
_GAVE_UP = ("error", "abort", "insufficient_system_resource")
_CUT_OFF = ("length", "max_tokens", "model_length")
_ENDED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence", *_CUT_OFF)


class TransientError(Exception):
    """The same request may succeed later."""

    def __init__(self, message: str, wait: float = 0.0, unreachable: bool = False) -> None:
        super().__init__(message)
        self.wait, self.unreachable = wait, unreachable


def request_body(request: Request) -> dict[str, Any]:
    body = {"messages": [_message(turn) for turn in request.turns], "max_tokens": request.max_tokens, **GREEDY}
    if request.tools:
        body["tools"] = list(request.tools)
    return body | (CONTINUE if request.prefill else {})


def read_completion(body: str, seconds: float, quote: Callable[[str], str]) -> Reply:
    """Raises if the model was not heard: an empty reply counts only when the server says that it had ended."""
    try:
        found = json.loads(body)
        choice = found["choices"][0]
        message, finish = choice.get("message") or {}, str(choice.get("finish_reason") or "")
        reply = replace(_said(message), seconds=seconds, **_counts(found.get("usage") or {}))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise TransientError(f"the server's answer is not a chat completion: {quote(body)}") from None
    said, finish = quote(finish) if finish else "none", finish.lower()
    if _WITHHELD.search(finish):
        raise RequestError(f"the server's content filter withheld the reply (finish_reason {said})")
    if finish in _GAVE_UP:
        raise TransientError(f"the server gave up on the reply (finish_reason {said})")
    if finish not in _ENDED and not reply.text.strip():
        raise TransientError(f"the server sent an empty message (finish_reason {said})")
    cut_off = finish in _CUT_OFF
    # Tokens that were spent with nothing to show for them went on thinking that the server hides.
    return split_thought(replace(reply, cut_off=cut_off), opened=cut_off and not reply.text.strip())


def _said(message: dict[str, Any]) -> Reply:
    text = message.get("content") or message.get("refusal") or ""
    if not isinstance(text, str):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    text += "".join(_call_as_text(call["function"]) for call in message.get("tool_calls") or ())
    reasoning = message.get("reasoning") or message.get("reasoning_content")
    return Reply(text, 0, reasoning=reasoning if isinstance(reasoning, str) else "")


def _counts(usage: dict[str, Any]) -> dict[str, Any]:
    def count(holder: Any, name: str) -> int | None:
        value = holder.get(name) if isinstance(holder, dict) else None
        return value if isinstance(value, int) else None

    read, written, total = (count(usage, f"{name}_tokens") for name in ("prompt", "completion", "total"))
    thought = count(usage.get("completion_tokens_details"), "reasoning_tokens") or count(usage, "reasoning_tokens")
    if read and total and total > read + (written or 0):  # Gemini counts its thinking in the total alone
        thought, written = total - read - (written or 0), total - read
    return {
        "prompt_tokens": read,
        "completion_tokens": written,
        "reasoning_tokens": thought or None,
        "image_tokens": count(usage.get("prompt_tokens_details"), "image_tokens") or None,
    }


def _message(message: Message) -> dict[str, Any]:
    words = [part for part in message.parts if isinstance(part, str)]
    if len(words) == len(message.parts):
        return {"role": message.role, "content": "\n".join(words)}
    return {"role": message.role, "content": [_part(part) for part in message.parts]}


def _part(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": stored_image_uri(part)}}


def _call_as_text(function: dict[str, Any]) -> str:
    arguments = function.get("arguments") or "{}"
    # Broken arguments stay broken, so that the model hears of them.
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return f'\n<tool_call>\n{{"name": {json.dumps(function["name"])}, "arguments": {written}}}\n</tool_call>'
