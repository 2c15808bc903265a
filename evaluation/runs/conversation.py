"""What is said to the model about one row."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Protocol

from ...errors import UsageError
from ...release.messages import Message, row_legend, row_messages, tools_as_text, with_legend
from ...release.redraw import draw_again
from ...renderers.style import Style
from ...scoring.thoughts import visible
from ...tasks.prompts import TRANSCRIBE
from ..backends.base import Reply, Request
from ..tools.loop import PageText, ToolLoop
from ..tools.prompts import declare_tools
from .condition import ANSWER, Condition
from .journal import Record
from .plan import RunPlan
from .resuming import content_hash
from .suitability import options

_COLUMNS = ("id", "subset", "text", "prompt", "images", "choices", "answer", "answers", "target", "meta", "render")

Row = Mapping[str, Any]


class Script(Protocol):
    def request(self) -> Request: ...

    def advance(self, reply: Reply) -> Record | None:
        """Take the reply, and return the outcome, with its "response", once there is nothing more to ask."""


@dataclass(frozen=True)
class _OneQuestion:
    question: Request
    golds: Collection[str] = ()

    def request(self) -> Request:
        return self.question

    def advance(self, reply: Reply) -> Record:
        if reply.log_likelihoods is None:
            prefill = self.question.prefill
            return {"response": reply.text} | ({} if prefill in ("", ANSWER) else {"prefill": prefill})
        scores = dict(zip(self.question.options, reply.log_likelihoods, strict=True))
        best = max(scores, key=scores.__getitem__)
        best_by_character = max(scores, key=lambda option: scores[option] / max(len(option), 1))
        metrics = {"acc_norm": float(best_by_character in self.golds)}  # as lm-evaluation-harness defines it
        return {"response": f"{ANSWER} {best}", "log_likelihoods": scores, "metrics": metrics}


class _TranscribeFirst:
    """The model reads the pages out. Then, in a new conversation, it gets its own transcript in their place."""

    def __init__(self, condition: Condition, row: Row) -> None:
        self._condition, self._row = condition, row
        self._reading: Record = {}
        # --max-tokens is meant for the answer. No faithful transcript has more tokens than its text has bytes.
        room = max(condition.max_tokens, len(row["text"].encode()))
        reading = Message.user(with_legend(row_legend(row), TRANSCRIBE), _images(row))
        self._step = _OneQuestion(Request([*_system(condition.system_prompt), reading], room))

    def request(self) -> Request:
        return self._step.request()

    def advance(self, reply: Reply) -> Record | None:
        if self._reading:
            return self._step.advance(reply) | self._reading
        transcript = visible(reply.text).strip()
        self._reading = {"transcript": transcript, "transcript_cut_off": reply.cut_off}
        if not transcript:
            return {"response": "", **self._reading}
        question = transcript
        if self._condition.modality == "semi":
            question += "\n" + self._row["prompt"].removeprefix(row_legend(self._row)).removeprefix("\n")
        self._step = _question(
            self._condition, self._row, [*_system(self._condition.system_prompt), Message.user(question)]
        )
        return None


class Conversation:
    """All the requests and replies about one row."""

    def __init__(self, row: Row, script: Script, max_tokens: int) -> None:
        self.id: str = row["id"]
        self.content_hash = content_hash(row)
        self._script, self._max_tokens = script, max_tokens
        self._replies: list[Reply] = []

    def request(self) -> Request:
        return self._script.request()

    def advance(self, reply: Reply) -> Record | None:
        """Take the reply, and return the row's line of replies.jsonl once it is finished. It sums up all turns."""
        self._replies.append(reply)
        outcome = self._script.advance(reply)
        if outcome is None:
            return None
        asked = {"max_tokens": self._max_tokens, "content_hash": self.content_hash}
        return {"id": self.id, **outcome, **_cost(self._replies), **asked}


class Conversations:
    """Reads a condition's rows, and starts the conversation about each."""

    def __init__(self, plan: RunPlan, condition: Condition) -> None:
        self._release, self._count_tokens, self._condition = plan.release, plan.settings.count_tokens, condition
        wanted = {row_id for subset in condition.subsets.values() for row_id in subset.examples}
        solved = plan.release.rows(condition.config, "train", _COLUMNS, wanted) if wanted else ()
        self._solved = {row["id"]: row for row in solved}

    def rows(self, ids: Collection[str]) -> Iterator[Row]:
        return self._release.rows(self._condition.config, self._condition.split, _COLUMNS, ids)

    def start(self, row: Row) -> Conversation:
        condition = self._condition
        examples = [self._solved[row_id] for row_id in condition.subsets[row["subset"]].examples]
        pages = self._pages(row) if condition.read_page else []
        return Conversation(row, _script(condition, row, examples, pages), condition.max_tokens)

    def _pages(self, row: Row) -> list[PageText]:
        """Return the text on each drawn page, which takes drawing the row again."""
        config, record = self._release.config(self._condition.config), json.loads(row["render"])
        if config.style is None or not any(record.get("drawn", ())):
            return []
        rendering = draw_again(row, Style.from_dict(config.style), config.seed or 0)
        if rendering.record()["pixel_hash"] != record["pixel_hash"]:
            raise UsageError(
                f"this installation draws {row['id']} differently from the release, so read_page would give the wrong "
                "text. Render the release again, or install the versions in its manifest."
            )
        texts = compress(rendering.page_texts, record["drawn"])
        return [PageText(text, self._count_tokens(text)) for text in texts]


def _cost(replies: Sequence[Reply]) -> Record:
    prompt_tokens = _total([one.prompt_tokens for one in replies])
    image_tokens = _total([one.image_tokens for one in replies])
    cpu_seconds = [one.cpu_seconds for one in replies if one.cpu_seconds is not None]
    record: Record = {
        "seconds": round(sum(one.seconds for one in replies), 4),
        "cpu_seconds": round(sum(cpu_seconds), 4) if cpu_seconds else None,
        "prompt_tokens": prompt_tokens,
        "image_tokens": image_tokens,
        "text_tokens": None if prompt_tokens is None or image_tokens is None else prompt_tokens - image_tokens,
        "completion_tokens": _total([one.completion_tokens for one in replies]),
        "cut_off": replies[-1].cut_off,
        "prompt_checked": all(one.prompt_checked for one in replies),
    }
    if replies[-1].cut_off and replies[-1].out_of_room:
        record["out_of_room"] = True
    if thinking := [one for one in replies if one.thought]:
        record["reasoning"] = "\n\n".join(one.reasoning for one in thinking if one.reasoning)
        record["reasoning_tokens"] = _total([one.reasoning_tokens for one in thinking])
        record["cut_off_thinking"] = replies[-1].cut_off_thinking
        record["thought_opened"] = any(one.thought_opened for one in thinking)
    return record


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def _script(condition: Condition, row: Row, examples: Sequence[Row], pages: Sequence[PageText]) -> Script:
    images = _images(row)
    if condition.tools and images:
        meta = json.loads(row["meta"])
        return ToolLoop(
            _reworded(condition, row, row["prompt"]),
            images,
            frames=meta["frames"] if meta.get("video") else 0,
            max_tokens=condition.max_tokens,
            system_prompt=condition.system_prompt,
            boxes=condition.boxes,
            pages=pages,
        )
    if condition.transcribe_first and images:
        return _TranscribeFirst(condition, row)
    if condition.transcribe:
        prompt = _reworded(condition, row, with_legend(row_legend(row), TRANSCRIBE))
        return _question(condition, row, [*_system(condition.system_prompt), Message.user(prompt, images)])
    own_system = [turn.text for turn in row_messages(row) if turn.role == "system"]
    offered = json.loads(row["meta"]).get("tools")
    messages = _system(condition.system_prompt, *own_system, offered and declare_tools(offered))
    for example in examples:
        # The examples must answer in the form that the model is made to answer in.
        forced = condition.likelihood or condition.prefill == ANSWER
        answer = f"{ANSWER} {example['answer']}" if forced else example["target"]
        messages += [*_turns(condition, example), Message("assistant", [answer])]
    return _question(condition, row, [*messages, *_turns(condition, row)])


def _question(condition: Condition, row: Row, messages: Sequence[Message]) -> _OneQuestion:
    if condition.likelihood:
        request = Request(messages, condition.max_tokens, prefill=condition.prefill or ANSWER, options=options(row))
        return _OneQuestion(request, {row["answer"], *row["answers"]})
    return _OneQuestion(Request(messages, condition.max_tokens, prefill=condition.prefill or ""))


def _turns(condition: Condition, row: Row) -> list[Message]:
    """Return the row's turns after the system's. Tool calls are written out, as a row's target has them."""
    turns = [
        Message.user(_reworded(condition, row, turn.text), turn.images) if turn.role == "user" else turn
        for turn in row_messages(row)
    ]
    return tools_as_text([turn for turn in turns if turn.role != "system"])


def _images(row: Row) -> list[bytes]:
    return [image["bytes"] for image in row["images"]]


def _system(*texts: str | None) -> list[Message]:
    joined = "\n\n".join(filter(None, texts))
    return [Message("system", [joined])] if joined else []


def _reworded(condition: Condition, row: Row, prompt: str) -> str:
    return prompt if condition.image_prompt is None else with_legend(row_legend(row), condition.image_prompt)
