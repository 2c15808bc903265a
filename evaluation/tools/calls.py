"""A tool call in a reply's text, in each syntax that model families are trained to write."""

import json
import re
from contextlib import suppress
from typing import Any

from .operations import CallError

OPEN, CLOSE = "<tool_call>", "</tool_call>"
_CLOSING = {OPEN: CLOSE, "<|tool_call>": "<tool_call|>"}  # the second is Gemma 4's
_OPENING = re.compile("|".join(map(re.escape, _CLOSING)))
_CALLS = re.compile(r"<\|?tool_call>.*?(?:</tool_call>|<tool_call\|>|$)", re.DOTALL)

_XML = re.compile(r"\s*<function=([^>\n]+)>(.*)</function>", re.DOTALL)  # Qwen3.5
_XML_ARGUMENT = re.compile(r"<parameter=([^>\n]+)>([^<]*)</parameter>")
_KEYED = re.compile(r"\s*(\w+)\s*(<arg_key>.*)", re.DOTALL)  # GLM-4.5
_KEYED_ARGUMENT = re.compile(r"<arg_key>([^<]+)</arg_key>\s*<arg_value>([^<]*)</arg_value>")
_GEMMA = re.compile(r"\s*call:(\w+)(\{.*\})", re.DOTALL)
_GEMMA_PIECE = re.compile(r'<\|"\|>(.*?)<\|"\|>|(?<=[{,])\s*([A-Za-z_]\w*)(?=:)', re.DOTALL)


def without_calls(text: str) -> str:
    return _CALLS.sub("", text)


def mentions_calls(text: str) -> bool:
    return bool(_OPENING.search(text))


def split_after_call(text: str) -> tuple[str, str]:
    """Return the reply to the end of its last call, and the rest. A whole call need not have its closing tag."""
    openings = list(_OPENING.finditer(text))
    if not openings:
        return "", text
    before, after, closing = text[: openings[-1].end()], text[openings[-1].end() :], _CLOSING[openings[-1][0]]
    call, closed, rest = after.partition(closing)
    if not closed:
        end = _end_of_call(after)
        if end is None:
            return text, ""
        call, rest = after[:end], after[end:]
    return before + call + closing, rest


def last_call(asked: str) -> tuple[str, dict[str, Any]]:
    """Return the name and arguments of the call that ends `asked`."""
    body = _OPENING.split(asked)[-1]
    for closing in _CLOSING.values():
        body = body.removesuffix(closing)
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        name, arguments = _parsed(body)
        if isinstance(name, str) and isinstance(arguments, dict):
            return name, arguments
    raise CallError('A call must be valid JSON of the form {"name": "...", "arguments": {...}}.')


def _end_of_call(text: str) -> int | None:
    if found := _XML.match(text):
        return found.end()
    try:
        return json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))[1]
    except (ValueError, RecursionError):
        return None


def _parsed(body: str) -> tuple[Any, Any]:
    for whole, argument in ((_XML, _XML_ARGUMENT), (_KEYED, _KEYED_ARGUMENT)):
        if found := whole.match(body):
            return found[1].strip(), {key.strip(): _value(text) for key, text in argument.findall(found[2])}
    if found := _GEMMA.match(body):
        # JSON, but for its bare keys and its own quotation mark.
        return found[1], json.loads(_GEMMA_PIECE.sub(lambda piece: json.dumps(piece[2] or piece[1]), found[2]))
    call = json.loads(body)
    arguments = call["arguments"]
    return call["name"], json.loads(arguments) if isinstance(arguments, str) else arguments


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text.strip()
