"""What is learnt from a row, before it is given a trainer's shape."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import UsageError
from ..release.chats import ChatTurn, asked_turns
from ..release.schema import Row
from ..scoring.grading import COLUMNS
from ..tasks.prompts import TRANSCRIBE


@dataclass(frozen=True)
class Lesson:
    """A request, with the reply to imitate and with what `rewards` needs to grade any other."""

    id: str
    task: str
    asked: Sequence[ChatTurn]
    reply: str
    truth: Mapping[str, Any]

    @property
    def turns(self) -> list[ChatTurn]:
        return [*self.asked, ChatTurn("assistant", self.reply)]

    @property
    def images(self) -> list[bytes]:
        return [image for turn in self.asked for image in turn.images]


class LeftOut(Exception):
    """The row teaches nothing under this objective. The message continues "Left out 3 row(s) ..."."""


Objective = Callable[[Row], list[Lesson]]


def imitate(row: Row) -> list[Lesson]:
    if not row["target"]:
        raise _unanswered(row, "to train on", "--answer-column or --target-column")
    return [Lesson(row["id"], row["task"], asked_turns(row), row["target"], {})]


def solve(row: Row) -> list[Lesson]:
    if json.loads(row["meta"]).get("unlabelled"):
        raise _unanswered(row, "to reward a reply by", "--answer-column (a chat: with --metric)")
    return [Lesson(row["id"], row["task"], asked_turns(row), "", {"row": {name: row[name] for name in COLUMNS}})]


def transcribe(row: Row) -> list[Lesson]:
    record = json.loads(row["render"])
    if not record.get("transcript"):
        raise LeftOut("with a table or a picture, or in `semi`, so that the pages do not show exactly `text`")
    refuse_escapes(record)
    pages = [image["bytes"] for image in row["images"]]
    asked = [ChatTurn("user", with_legend(record.get("legend"), TRANSCRIBE), pages)]
    return [Lesson(row["id"], row["task"], asked, row["text"], {"text": row["text"]})]


def with_legend(legend: str | None, prompt: str) -> str:
    """The marks on a dense page mean nothing without their legend."""
    return f"{legend}\n{prompt}" if legend else prompt


def refuse_escapes(record: Mapping[str, Any]) -> None:
    if record["substitutions"]:
        raise LeftOut("with a character that is drawn as an escape")


def _unanswered(row: Row, purpose: str, flags: str) -> UsageError:
    can_transcribe = json.loads(row["render"]).get("transcript")
    return UsageError(
        f"row {row['id']} has no answer {purpose}. Convert a file that holds the answers, with {flags}."
        + (" Or export it with --objective transcribe." if can_transcribe else "")
    )
