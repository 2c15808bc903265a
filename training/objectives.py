"""What is learnt from a row, before it is given a trainer's shape.

Rows come here without their images, so that a training set can be planned before any is read.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ..errors import UsageError
from ..release.messages import Message, row_legend, row_messages, tools_as_text, with_legend
from ..release.schema import Row
from ..scoring.grading import COLUMNS
from ..tasks.prompts import TRANSCRIBE

UNREAD = b"unread"  # stands for an image in a message

_ASKS_FOR_THINKING = re.compile(r"\b(?:think|reason)\b.{0,20}step.by.step", re.IGNORECASE)
_BARE_ANSWER = re.compile(r"\s*(?:Final )?Answer:")
_TOOLS = (
    "You may call these functions:\n<tools>\n{}\n</tools>\nWrite each call as a JSON object with its "
    '"name" and "arguments", between <tool_call> and </tool_call>.'
)


@dataclass(frozen=True)
class TrainingExample:
    """A request, with the reply to imitate, or with what `rewards` needs to grade any reply."""

    id: str
    task: str
    request: Sequence[Message]
    pages: Sequence[int]  # which of the row's images the request shows, in order
    reply: str = ""
    truth: Mapping[str, Any] = field(default_factory=dict)

    @property
    def messages(self) -> list[Message]:
        return [*self.request, Message("assistant", [self.reply])]


class LeftOut(Exception):
    """The row teaches nothing. `reason` continues "Left out 3 row(s) ..."."""

    def __init__(self, reason: str, remedy: str = "") -> None:
        super().__init__(reason)
        self.reason, self.remedy = reason, remedy


def image_sizes(row: Row) -> list[tuple[int, int]]:
    return [(width, height) for width, height in json.loads(row["render"]).get("sizes", ())]


def imitate(row: Row) -> list[TrainingExample]:
    """Return the row's request, with its target as the reply."""
    if not row["target"]:
        raise _unanswered(row, "to train on", "--answer-column or --target-column, or pass --targets-from")
    return [TrainingExample(row["id"], row["task"], _request(row), range(len(image_sizes(row))), row["target"])]


def solve(row: Row) -> list[TrainingExample]:
    """Return the row's request, with all that its metric needs."""
    if json.loads(row["meta"]).get("unlabelled"):
        raise _unanswered(row, "to reward a reply by", "--answer-column (a chat: with --metric)")
    truth = {"row": {name: row[name] for name in COLUMNS}}
    return [TrainingExample(row["id"], row["task"], _request(row), range(len(image_sizes(row))), truth=truth)]


def transcribe(row: Row) -> list[TrainingExample]:
    """Return a request to read the pages out, with the row's text as the reply."""
    record = json.loads(row["render"])
    if not record.get("transcript"):
        raise LeftOut("with a table or a picture, or in `semi`, so that the pages do not show exactly `text`")
    refuse_escapes(record)
    pages = range(len(record["sizes"]))
    request = [Message.user(with_legend(row_legend(row), TRANSCRIBE), [UNREAD] * len(pages))]
    return [TrainingExample(row["id"], row["task"], request, pages, row["text"], {"text": row["text"]})]


def refuse_escapes(record: Mapping[str, Any]) -> None:
    if record["substitutions"]:
        raise LeftOut("with a character that is drawn as an escape")


def refuse_thoughtless_target(row: Row) -> None:
    """Leave out a row that would teach a model to give the bare answer when it is told to think."""
    asks = json.loads(row["meta"]).get("prompt_kind") == "cot" or _ASKS_FOR_THINKING.search(row["text"][-300:])
    if asks and row["target"] and (_BARE_ANSWER.match(row["target"]) or row["target"] in row["answers"]):
        raise LeftOut(
            "whose prompt asks for thinking, and whose target is the bare answer",
            "Take worked replies from a run with --targets-from, or build the rows with --prompt direct.",
        )


def plain_chat(messages: Sequence[Message], tools: Sequence[Mapping[str, Any]] | None) -> list[Message]:
    """Return a chat as every trainer takes it: tools and their calls written out, and no role twice in a row.

    TRL hands no tools to a vision model's template, and LLaMA-Factory drops a chat whose roles do not alternate.
    """
    written = tools_as_text(messages)
    if tools:
        offer = _TOOLS.format("\n".join(json.dumps(tool, ensure_ascii=False) for tool in tools))
        written.insert(int(written[0].role == "system"), Message("system", [offer]))
    runs = groupby(written, key=lambda message: message.role)
    return [Message(role, [part for message in run for part in message.parts]) for role, run in runs]


def _request(row: Row) -> list[Message]:
    messages = row_messages(row | {"images": [{"bytes": UNREAD}] * len(image_sizes(row))})
    return plain_chat(messages, json.loads(row["meta"]).get("tools"))


def _unanswered(row: Row, purpose: str, flags: str) -> UsageError:
    can_transcribe = json.loads(row["render"]).get("transcript")
    return UsageError(
        f"row {row['id']} has no answer {purpose}. Convert a file that holds the answers, with {flags}."
        + (" Or export it with --objective transcribe." if can_transcribe else "")
    )
