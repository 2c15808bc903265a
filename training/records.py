"""A lesson as the record that each trainer reads. The images are a column of their own, in the order of the turns."""

import json
from collections.abc import Iterable

import pyarrow as pa

from ..release.chats import ChatTurn
from ..release.schema import Row
from .lessons import Lesson

STRING = pa.string()
_PART = pa.struct([("type", STRING), ("text", STRING)])
IN_PARTS = pa.list_(pa.struct([("role", STRING), ("content", pa.list_(_PART))]))
TAGGED = pa.list_(pa.struct([("role", STRING), ("content", STRING)]))
VERL_COLUMNS = {
    "data_source": STRING,
    "prompt": TAGGED,
    "reward_model": pa.struct([("style", STRING), ("ground_truth", STRING)]),
    "extra_info": pa.struct([("index", pa.int64()), ("id", STRING)]),
}


def in_parts(turns: Iterable[tuple[str, str, int]]) -> list[Row]:
    """TRL's messages, from each turn's role, text and number of images."""
    # A part with an `image` key, even a null one, does not count as a placeholder.
    return [
        {
            "role": role,
            "content": [*({"type": "image", "text": None} for _ in range(images)), {"type": "text", "text": text}],
        }
        for role, text, images in turns
    ]


def trl(lesson: Lesson, index: int) -> Row:
    return {"messages": in_parts(map(_counted, lesson.turns))}


def sharegpt(lesson: Lesson, index: int) -> Row:
    return {"messages": _tagged(lesson.turns)}


def trl_grpo(lesson: Lesson, index: int) -> Row:
    return {"prompt": in_parts(map(_counted, lesson.asked)), "ground_truth": _truth(lesson)}


def verl(lesson: Lesson, index: int) -> Row:
    return {
        "data_source": f"pixelworld/{lesson.task}",
        "prompt": _tagged(lesson.asked),
        "reward_model": {"style": "rule", "ground_truth": _truth(lesson)},
        "extra_info": {"index": index, "id": lesson.id},
    }


def easyr1(lesson: Lesson, index: int) -> Row:
    messages = _tagged(lesson.asked)
    # EasyR1 makes one user turn of `problem`, so a chat is written out inside it.
    script = "\n\n".join(f"{message['role'].title()}: {message['content']}" for message in messages)
    return {"problem": script if len(messages) > 1 else messages[0]["content"], "answer": _truth(lesson)}


def _counted(turn: ChatTurn) -> tuple[str, str, int]:
    return turn.role, turn.text, len(turn.images)


def _tagged(turns: Iterable[ChatTurn]) -> list[Row]:
    return [{"role": turn.role, "content": "<image>" * len(turn.images) + turn.text} for turn in turns]


def _truth(lesson: Lesson) -> str:
    return json.dumps(lesson.truth, ensure_ascii=False)
