"""The few rows that a report shows in full: those that flipped, and those that used tools."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from ..columns import Column
from ..comparisons import side
from ..summary import Summary
from .tables import title

SHOWN = 6  # rows of each comparison; report.json names them all
MAX_ROWS = 72  # in all, shared among the galleries
MAX_CHARACTERS = 4000  # of one prompt or reply


@dataclass(frozen=True)
class Answer:
    column: Column
    id: str

    @property
    def label(self) -> str:
        grade = self.column.marks[self.id].grade
        score = "not scored" if grade.score is None else f"score {grade.score:.2f}"
        reply = self.column.replies[self.id]
        flags = {
            "no answer": grade.extracted is None,
            "cut off while thinking" if reply.get("cut_off_thinking") else "cut off": reply.get("cut_off"),
            f"stopped at the limit on {reply.get('stopped')}": "stopped" in reply,
        }
        return f"{self.column.model}, {self.column.arm.name}: " + ", ".join([score, *filter(flags.get, flags)])

    @property
    def turns(self) -> list[dict[str, Any]]:
        reply = self.column.replies[self.id]
        return reply.get("turns") or [{"text": reply["response"]}]

    @property
    def before(self) -> dict[str, str]:
        """What the model wrote on its way to the reply, by caption."""
        reply = self.column.replies[self.id]
        return {name.title(): reply[name] for name in ("transcript", "reasoning") if reply.get(name)}


@dataclass(frozen=True)
class Example:
    verdict: str
    answers: Sequence[Answer]

    @property
    def row(self) -> dict[str, Any]:
        return self.answers[0].column.rows[self.answers[0].id]


@dataclass(frozen=True)
class Gallery:
    title: str
    examples: list[Example]


def galleries(summary: Summary, columns: Sequence[Column]) -> list[Gallery]:
    """Many comparisons get fewer rows each, and past MAX_ROWS only the first of them get any."""
    found = list(_galleries(summary, columns))[: MAX_ROWS // 2]
    each = min(SHOWN, MAX_ROWS // max(1, len(found)))
    shown = []
    for name, examples in found:
        first = sorted(examples[:each], key=lambda example: example.verdict)
        shown.append(Gallery(f"{name} ({len(first)} of {len(examples):,})", first))
    return shown


def clipped(text: str) -> str:
    """The start and the end, where the question and the answer are."""
    if (extra := len(text) - MAX_CHARACTERS) < 100:
        return text
    return f"{text[: MAX_CHARACTERS // 2]}\n[{extra:,} characters are not shown]\n{text[-MAX_CHARACTERS // 2 :]}"


def _galleries(summary: Summary, columns: Sequence[Column]) -> Iterator[tuple[str, list[Example]]]:
    by_side = {side(column): column for column in columns}
    for comparison in summary.comparisons:
        base, other = by_side[comparison.base], by_side[comparison.other]
        lost = [("lost", row_id) for row_id in comparison.lost_ids]
        won = [("won", row_id) for row_id in comparison.won_ids]
        if flips := [*filter(None, chain(*zip_longest(lost, won)))]:
            examples = [Example(verdict, [Answer(base, i), Answer(other, i)]) for verdict, i in flips]
            yield f"Rows that flipped, {title(comparison, summary)}", examples
    for column in columns:
        if called := [i for i in column.rows if len(column.replies.get(i, {}).get("turns", ())) > 1]:
            examples = [Example("tools", [Answer(column, row_id)]) for row_id in called]
            yield f"Rows with tool calls of {column.model}, {column.arm.name}", examples
