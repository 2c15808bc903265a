"""Any stored row as the turns of a conversation.

A chat with a system turn or several user turns is one row. `meta["chat"]` holds every turn before `target`, `images`
the pages of the user's turns, and `render["follow_ups"]` the image on which each user turn after the first starts.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple


class ChatTurn(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str
    images: Sequence[bytes] = ()  # they go before the text


def asked_turns(row: Mapping[str, Any]) -> list[ChatTurn]:
    """All that comes before the row's `target`, ending on a user's turn. It needs prompt, images, meta and render."""
    images = [image["bytes"] for image in row["images"]]
    chat = json.loads(row["meta"]).get("chat")
    if not chat:
        return [ChatTurn("user", row["prompt"], images)]
    record = json.loads(row["render"])
    drawn = any(record.get("drawn", ()))
    starts = [0, *record.get("follow_ups", ())]
    shares = (images[start:stop] for start, stop in zip(starts, [*starts[1:], len(images)], strict=True))
    return [
        ChatTurn("user", row["prompt"] if drawn else turn["content"], next(shares, []))
        if turn["role"] == "user"
        else ChatTurn(turn["role"], turn["content"])
        for turn in chat
    ]
