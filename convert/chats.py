"""A cell as the messages of a chat, in the forms of OpenAI, Anthropic, Gemini, ShareGPT and LLaMA-Factory."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..release.messages import Message, Role, ToolCall, tools_as_text, with_call_ids
from .cells import first_of, json_of, objects_of, text_of, unpacked
from .readers.pictures import pictures_in
from .records import IncompleteRowError, RowError

PICTURE = "<image>"  # stands in a turn's text for a picture that another column holds
CALLS = ("function_call", "tool_call", "tool_use")  # as a speaker, or as the type of a part
RESULTS = ("function_call_output", "tool_result")
THOUGHTS = ("reasoning", "thinking", "redacted_thinking")
SPEAKERS: dict[Role, tuple[str, ...]] = {
    "system": ("system", "developer"),
    "user": ("user", "human", "prompter"),
    "assistant": ("assistant", "gpt", "chatgpt", "model", "bot", "ai", "bard", "bing", *CALLS),
    "tool": ("tool", "function", "observation", "tool_response", "function_response", "ipython"),
}
MAY_FOLLOW = {"system": "user", "user": "assistant", "assistant": "user or tool", "tool": "assistant, tool or user"}
SPEAKER_KEYS, CONTENT_KEYS = ("role", "from"), ("content", "value", "text", "parts")
CALL_KEYS, RESULT_KEYS = ("tool_calls", "function_call", "functionCall"), ("functionResponse", "function_response")

Piece = str | bytes | ToolCall | Message  # a Message is a tool's result inside another turn


def is_chat(cell: Any, spelt: bool = False) -> bool:
    """Whether the cell holds turns. With `spelt`, text that spells them counts too, which is how CSV holds a chat."""
    if isinstance(cell, str):
        return spelt and bool(re.match(r"""\s*\[\s*\{.*["'](role|from|parts)["']""", cell, re.DOTALL))
    if isinstance(cell, dict):
        return isinstance(first_of(cell, *SPEAKER_KEYS), list)
    first = cell[0] if isinstance(cell, list) and cell else None
    return isinstance(first, dict) and bool(first.keys() & {*SPEAKER_KEYS, "parts"})


def chat_of(cell: Any, system: str = "", folder: Path | None = None) -> list[Message]:
    """Returns a chat that starts with the system or the user. Without the `folder` of its pictures, each is PICTURE."""
    chat = _messages(cell, folder)
    if chat and chat[0].role == "system":
        system = chat.pop(0).text or system  # as in the trainers, the chat's own comes before a column's
    if not chat:
        raise IncompleteRowError("has no turn of the user's")
    before = "system"
    for number, message in enumerate(chat, 1):
        if message.role not in (due := MAY_FOLLOW[before]):
            raise IncompleteRowError(f"has the {message.role} speak in turn {number}, where the {due} is due")
        may_be_wordless = message.tool_calls or message.role == "tool" or (message.images and number == 1)
        if not (message.text.strip() or may_be_wordless):
            raise IncompleteRowError(f"has no text in turn {number}")
        if message.images and message.role != "user":
            raise IncompleteRowError(f"has a picture in turn {number}, and only the user's turns can hold one")
        before = message.role
    return [*([Message("system", [system])] if system.strip() else []), *with_call_ids(chat)]


def with_pictures(chat: Sequence[Message], pictures: Sequence[bytes]) -> list[Message]:
    """Puts a column's pictures where the user's turns have PICTURE, or else all into the first."""
    turns = [place for place, message in enumerate(chat) if message.role == "user"]
    counts = [chat[place].text.count(PICTURE) for place in turns]
    if not any(counts[1:]):
        counts[0] = len(pictures)
    if sum(counts) != len(pictures):
        raise IncompleteRowError(f"the chat has {PICTURE} {sum(counts)} time(s), for {len(pictures)} picture(s)")
    filled, rest = list(chat), iter(pictures)
    for place, count in zip(turns, counts, strict=True):
        own = [*chat[place].images, *(next(rest) for _ in range(count))]
        filled[place] = Message.user(chat[place].text.replace(PICTURE, "").strip(), own) if count else chat[place]
    if not all(filled[place].text for place in turns[1:]):
        raise IncompleteRowError("a later turn of the chat has a picture and no text")
    return filled


def turn_text(cell: Any) -> str:
    """Returns a text, or that of one turn or its parts, as TRL's `completion` and Gemini's system prompt are."""
    if not isinstance(cell, list | dict):
        return text_of(cell)
    if not is_chat(cell):
        cell = [{"role": "assistant", "content": first_of(cell, *CONTENT_KEYS) if isinstance(cell, dict) else cell}]
    if len(messages := _messages(cell, None)) != 1:
        raise RowError("holds a chat, where one turn is needed. Name a whole chat with --text-column")
    return tools_as_text(messages)[0].text


def tools_of(cell: Any) -> list[dict[str, Any]]:
    """Returns the functions on offer, as OpenAI's schemas."""
    offered = _objects(cell) if cell and cell != "[]" else []
    groups = (first_of(tool, "functionDeclarations", "function_declarations") or [tool] for tool in offered)
    functions = (_function(tool).items() for group in groups for tool in group)
    schemas = ({key.replace("input_schema", "parameters"): v for key, v in one if key != "type"} for one in functions)
    return [{"type": "function", "function": json.loads(json_of(schema))} for schema in schemas]


def left_out(cell: Any) -> set[str]:
    """Returns what the turns hold beside what is kept, such as a weight or a model's reasoning."""
    turns = [item for item in _objects(cell) if _role(item) != "tool" and first_of(item, *SPEAKER_KEYS)]
    keys = {key for turn in turns for key, value in turn.items() if value}
    contents = (first_of(turn, *CONTENT_KEYS) for turn in turns)
    if any(_is_thought(part) for content in contents if isinstance(content, list) for part in content):
        keys.add("reasoning")
    return keys - {*SPEAKER_KEYS, *CONTENT_KEYS, *CALL_KEYS, "type"}


def _objects(cell: Any) -> list[dict[str, Any]]:
    items = objects_of(unpacked(cell))
    if not isinstance(items, list) or not items or not all(isinstance(item, dict) for item in items):
        raise RowError('is not a list of objects. Write it as JSON, as in [{"role": "user", "content": "Hello"}]')
    return items


def _role(item: dict[str, Any]) -> Role:
    # Gemini may leave out the user, and OpenAI's Responses have calls and results stand alone.
    speaker = text_of(first_of(item, *SPEAKER_KEYS) or ("assistant" if item.get("type") else "user")).strip().lower()
    if role := next((role for role, names in SPEAKERS.items() if speaker in names), None):
        return role
    raise IncompleteRowError(f"has the speaker {speaker!r:.40}, and only {', '.join(SPEAKERS)} can be kept")


def _messages(cell: Any, folder: Path | None) -> list[Message]:
    chat: list[Message] = []
    for item in _objects(cell):
        role, speaker, content = _role(item), first_of(item, *SPEAKER_KEYS), first_of(item, *CONTENT_KEYS)
        if speaker in CALLS:
            pieces = list(_calls(content))
        else:
            pieces = list(_pieces([item] if item.get("type") and not speaker else content, folder, role == "tool"))
        pieces += _calls(first_of(item, *CALL_KEYS) or [])
        parts = [piece for piece in pieces if isinstance(piece, str | bytes)]
        calls = [piece for piece in pieces if isinstance(piece, ToolCall)]
        results = [piece for piece in pieces if isinstance(piece, Message)]
        chat += results
        if calls and chat and chat[-1].role == "assistant":  # some forms give each call a turn of its own
            parts, calls = [*chat[-1].parts, *parts], [*chat.pop().tool_calls, *calls]
        if parts or calls or not (results or _is_thought(item)):
            chat.append(Message(role, parts, calls, text_of(item.get("tool_call_id"))))
    return chat


def _pieces(content: Any, folder: Path | None, is_result: bool = False) -> Iterator[Piece]:
    """Yields what a turn's content holds. A tool's result may be any JSON, in place of parts."""
    parts = content if isinstance(content, list) else [content] if content else []
    if is_result and not isinstance(content, str | None) and not (parts and all(map(_is_part, parts))):
        parts = [json_of(content)]
    for part in parts:
        if not isinstance(part, dict):
            yield text_of(part)
        elif not _is_thought(part):
            yield from _part(part, folder)


def _part(part: dict[str, Any], folder: Path | None) -> Iterator[Piece]:
    kind, inline = text_of(part.get("type")), first_of(part, "inlineData", "inline_data")
    if (call := first_of(part, *CALL_KEYS)) or kind in CALLS:
        yield from _calls(call or first_of(part, "value", "tool_call") or part)
    elif isinstance(result := first_of(part, *RESULT_KEYS), dict):
        yield Message("tool", [json_of(result.get("response"))], tool_call_id=text_of(result.get("id")))
    elif kind in RESULTS:
        said = _pieces(first_of(part, "content", "output", "value"), folder, is_result=True)
        key = text_of(first_of(part, "tool_use_id", "call_id"))
        yield Message("tool", [piece for piece in said if isinstance(piece, str | bytes)], tool_call_id=key)
    elif inline or "image" in kind or (not kind and part.get("image")):
        held = inline or first_of(part, "image_url", "image", "source", "url", "path", "value")
        yield from [page.picture for page in pictures_in(held, folder)] if held and folder else [PICTURE]
    elif kind.endswith("text") or (not kind and part.get("text") is not None):
        yield text_of(first_of(part, "text", "value", "content"))
    else:
        raise IncompleteRowError(f"has a part {kind or ', '.join(part)!r:.40}, which is no text, picture or tool call")


def _is_part(part: Any) -> bool:
    return isinstance(part, dict) and bool(re.search("text|image", str(part.get("type"))) or part.keys() & RESULT_KEYS)


def _is_thought(part: Any) -> bool:
    return isinstance(part, dict) and (part.get("type") in THOUGHTS or part.get("thought") is True)


def _calls(cell: Any) -> Iterator[Piece]:
    """Yields one call or several, from objects or from their JSON."""
    calls = unpacked(cell)
    for call in calls if isinstance(calls, list) else [calls]:
        function = _function(call)
        arguments = first_of(function, "arguments", "args", "input", "parameters") or {}
        spelt = text_of(arguments) if isinstance(arguments, str) else json_of(arguments)
        yield ToolCall(text_of(function["name"]), spelt, text_of(first_of(call, "call_id", "id")))


def _function(item: Any) -> dict[str, Any]:
    function = item.get("function") or item if isinstance(item, dict) else None
    if not isinstance(function, dict) or not function.get("name"):
        raise IncompleteRowError("has a tool or a tool call that is no function with a name")
    return function
