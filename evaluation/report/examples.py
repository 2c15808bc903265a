"""The few rows that a report shows in full: those that flipped, and those that used tools."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from .columns import Column
from .comparisons import side
from .summary import Summary
from .tables import title

SHOWN = 6  # rows of each comparison; report.json names them all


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
            "cut off": reply.get("cut_off"),
            f"stopped at the limit on {reply.get('stopped')}": "stopped" in reply,
        }
        return f"{self.column.model}, {self.column.arm.name}: " + ", ".join([score, *filter(flags.get, flags)])

    @property
    def turns(self) -> list[dict[str, Any]]:
        reply = self.column.replies[self.id]
        return reply.get("turns") or [{"text": reply["response"]}]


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


def galleries(summary: Summary, columns: Sequence[Column]) -> Iterator[Gallery]:
    by_side = {side(column): column for column in columns}
    for comparison in summary.comparisons:
        base, other = by_side[comparison.base], by_side[comparison.other]
        lost = [("lost", row_id) for row_id in comparison.lost_ids]
        won = [("won", row_id) for row_id in comparison.won_ids]
        shown = sorted([*filter(None, chain(*zip_longest(lost, won)))][:SHOWN], key=lambda flip: flip[0])
        if shown:
            name = f"Rows that flipped, {title(comparison, summary)} ({len(shown)} of {len(lost) + len(won):,})"
            yield Gallery(name, [Example(verdict, [Answer(base, i), Answer(other, i)]) for verdict, i in shown])
    for column in columns:
        called = [row_id for row_id in column.rows if len(column.replies.get(row_id, {}).get("turns", ())) > 1]
        if shown_ids := called[:SHOWN]:
            name = f"Tool calls of {column.model}, {column.arm.name} ({len(shown_ids)} of {len(called):,} rows)"
            yield Gallery(name, [Example("tools", [Answer(column, row_id)]) for row_id in shown_ids])
