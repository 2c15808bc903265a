"""The one message type: of users' chats, of stored rows, of exports and of requests.

A chat with a system turn or several user turns is one row. `meta["chat"]` holds every message before `target`, in
OpenAI's form and without pictures, and `meta["tools"]` the functions on offer. `images` holds the pages of the user's
turns, and `render["follow_ups"]` the image on which each user turn after the first starts.
"""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from ..errors import UsageError
from ..vision.pictures import stored_image_uri

Role = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str  # JSON as the model wrote it, which may be broken
    id: str = ""

    @classmethod
    def from_openai(cls, call: Mapping[str, Any]) -> "ToolCall":
        """Reads an item of `tool_calls`, or a bare function with its `name` and `arguments`."""
        function = call.get("function") or call
        arguments = function.get("arguments") or "{}"
        written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        return cls(function["name"], written, call.get("id") or "")

    def to_openai(self) -> dict[str, Any]:
        return {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": self.arguments}}

    @property
    def text(self) -> str:
        """The call as a model without native tool calls writes it."""
        return f'<tool_call>\n{{"name": {json.dumps(self.name)}, "arguments": {self.arguments}}}\n</tool_call>'


@dataclass(frozen=True)
class Message:
    role: Role
    parts: Sequence[str | bytes] = ()  # text, and encoded images, in order
    tool_calls: Sequence[ToolCall] = ()  # of an assistant
    tool_call_id: str = ""  # of a tool: the call that it answers

    @classmethod
    def user(cls, text: str, images: Sequence[bytes] = ()) -> "Message":
        """Returns a user's turn with the images before the text."""
        return cls("user", [*images, text] if text or not images else [*images])

    @classmethod
    def from_openai(cls, message: Mapping[str, Any]) -> "Message":
        """Reads a message of the chat completions API. Its images must be `data:` addresses."""
        try:
            role: Role = "system" if message["role"] == "developer" else message["role"]
            if role not in get_args(Role):
                raise ValueError(f"its role is not one of {', '.join(get_args(Role))}")
            content = message.get("content")
            parts = [content] if isinstance(content, str) else [_read_part(part) for part in content or ()]
            calls = tuple(map(ToolCall.from_openai, message.get("tool_calls") or ()))
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise UsageError(f"{message!r:.80} is not a message in OpenAI's form: {cause}.") from error
        return cls(role, parts, calls, message.get("tool_call_id") or "")

    def to_openai(self) -> dict[str, Any]:
        """Returns the message as the chat completions API takes it. Without images, its content is one string."""
        message: dict[str, Any] = {"role": self.role, "content": self.text}
        if self.images:
            message["content"] = [_write_part(part) for part in self.parts]
        if self.tool_calls:
            message["tool_calls"] = [call.to_openai() for call in self.tool_calls]
        if self.tool_call_id:
            message["tool_call_id"] = self.tool_call_id
        return message

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def images(self) -> list[bytes]:
        return [part for part in self.parts if isinstance(part, bytes)]


def with_call_ids(chat: Sequence[Message]) -> Iterator[Message]:
    """Gives each call an id, which servers need. A result without one answers the first call that still waits."""
    waiting: list[str] = []
    for number, message in enumerate(chat, 1):
        if message.role == "tool":
            key = message.tool_call_id or next(iter(waiting), "")
            waiting = [other for other in waiting if other != key]
            yield replace(message, tool_call_id=key)
        else:
            calls = [replace(one, id=one.id or f"call_{number}_{at}") for at, one in enumerate(message.tool_calls)]
            waiting = [call.id for call in calls]
            yield replace(message, tool_calls=calls) if calls else message


def tools_as_text(messages: Sequence[Message]) -> list[Message]:
    """Returns the chat for a template or trainer that knows no tools: calls and results are written into the turns."""
    plain: list[Message] = []
    for before, message in zip([None, *messages], messages, strict=False):
        role, parts = message.role, [*filter(None, message.parts), *(call.text for call in message.tool_calls)]
        if role == "tool":
            result = message.text.removeprefix("<tool_response>").removesuffix("</tool_response>").strip("\n")
            role, parts = "user", [f"<tool_response>\n{result}\n</tool_response>", *message.images]
        if role == "user" and before and before.role == "tool":  # the turns must alternate
            parts = [*plain.pop().parts, *parts]
        plain.append(Message(role, parts or message.parts))
    return plain


def row_messages(row: Mapping[str, Any]) -> list[Message]:
    """Returns all that comes before a stored row's `target`. It needs prompt, images, meta and render."""
    images = [image["bytes"] for image in row["images"]]
    chat = json.loads(row["meta"]).get("chat")
    if not chat:
        return [Message.user(row["prompt"], images)]
    record = json.loads(row["render"])
    drawn = any(record.get("drawn", ()))
    starts = [0, *record.get("follow_ups", ())]
    shares = (images[start:stop] for start, stop in zip(starts, [*starts[1:], len(images)], strict=True))
    return [
        Message.user(row["prompt"] if drawn else message.text, next(shares, [])) if message.role == "user" else message
        for message in map(Message.from_openai, chat)
    ]


def row_legend(row: Mapping[str, Any]) -> str:
    """Returns the meaning of the marks on a stored row's dense pages, or nothing. It needs render."""
    return str(json.loads(row["render"]).get("legend", ""))


def with_legend(legend: str | None, prompt: str) -> str:
    """Puts the legend before a prompt. Dense pages cannot be read without it, whatever is asked about them."""
    return "\n".join(filter(None, (legend, prompt)))


def _read_part(part: Mapping[str, Any]) -> str | bytes:
    if part["type"] == "text":
        return str(part["text"])
    if part["type"] != "image_url" or not part["image_url"]["url"].startswith("data:"):
        raise ValueError("a part is neither text nor an image in a data: address")
    return base64.b64decode(part["image_url"]["url"].partition(",")[2])


def _write_part(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": stored_image_uri(part)}}
