"""A cell as the turns of a chat, in the `messages` shape or ShareGPT's."""

import re
from typing import Any, NamedTuple

from ..records import IncompleteRowError, RowError
from .cells import text_of, unpacked

PICTURE = "<image>"  # stands in a turn's text for a picture that another column holds
ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "prompter"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "model", "bot", "ai", "bard", "bing"), "assistant"),
}
SPEAKER_KEYS, TEXT_KEYS = ("role", "from"), ("content", "value", "text")


class Turn(NamedTuple):
    role: str  # system, user or assistant
    text: str


def is_chat(cell: Any, spelt: bool = False) -> bool:
    """With `spelt`, text that spells a list of objects counts too, which is how CSV holds a chat."""
    if isinstance(cell, str):
        return spelt and bool(re.match(r"\s*\[\s*\{", cell))
    first = cell[0] if isinstance(cell, list) and cell else cell
    if not isinstance(first, dict) or not (speakers := [first[key] for key in SPEAKER_KEYS if key in first]):
        return False
    return isinstance(cell, list) or isinstance(speakers[0], list)


def chat_of(cell: Any, system: str = "") -> list[Turn]:
    """A system turn if there is one, and then the user's and the assistant's turns in alternation."""
    turns = [_turn(item, number) for number, item in enumerate(_items(cell), 1)]
    first = 1 if turns[0].role == "system" else 0
    for index, turn in enumerate(turns[first:]):
        if turn.role != (due := ("user", "assistant")[index % 2]):
            raise IncompleteRowError(f"has the {turn.role} speak in turn {first + index + 1}, where the {due} is due")
        if not turn.text.strip():
            raise IncompleteRowError(f"has no text in turn {first + index + 1}")
    if len(turns) == first:
        raise IncompleteRowError("has no turn of the user's")
    if first and turns[0].text.strip():
        system = turns[0].text  # as in the trainers, the chat's own comes before a column's
    return [*([Turn("system", system)] if system.strip() else []), *turns[first:]]


def reply_of(cell: Any) -> str:
    """A text, or a chat of one turn, as TRL's `completion` is."""
    if not is_chat(cell):
        return text_of(cell)
    turns = [_turn(item, number) for number, item in enumerate(_items(cell), 1)]
    if [turn.role for turn in turns] != ["assistant"]:
        raise RowError("holds a chat, where one reply is needed. Name a whole chat with --text-column")
    return turns[0].text


def other_keys(cell: Any) -> set[str]:
    """What the turns hold beside a speaker and a text, such as a weight or a model's reasoning."""
    return {key for item in _items(cell) for key, value in item.items() if value} - {*SPEAKER_KEYS, *TEXT_KEYS}


def _items(cell: Any) -> list[dict[str, Any]]:
    items = unpacked(cell)
    if isinstance(items, dict):  # `datasets` may store a list of objects as an object of lists
        lists = {key: value for key, value in items.items() if isinstance(value, list)}
        if len(set(map(len, lists.values()))) == 1:
            items = [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]
    if not isinstance(items, list) or not items or not all(isinstance(item, dict) for item in items):
        raise RowError('is not a chat. Write it as JSON, as in [{"role": "user", "content": "Hello"}]')
    return items


def _turn(item: dict[str, Any], number: int) -> Turn:
    speaker, content = (next(filter(None, map(item.get, keys)), None) for keys in (SPEAKER_KEYS, TEXT_KEYS))
    if item.get("tool_calls") or item.get("function_call"):
        speaker = "a tool call"
    if (role := ROLES.get(text_of(speaker).strip().lower())) is None:
        raise IncompleteRowError(
            f"has {speaker!r:.40} as turn {number}, and only system, user and assistant can be kept"
        )
    return Turn(role, "\n".join(map(_part, content)) if isinstance(content, list) else text_of(content))


def _part(part: Any) -> str:
    if not isinstance(part, dict):
        return text_of(part)
    if part.get("type") == "image" and not any(value for key, value in part.items() if key not in ("type", "index")):
        return PICTURE
    if part.get("text") is None:
        raise IncompleteRowError(f"has a part of type {part.get('type')!r:.40}, and a turn can hold only text")
    return text_of(part["text"])
