"""The few rows that a report shows in full: those lost in pixels, others that flipped, and those that used tools."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...release.sampling import in_turn
from ...tables import markdown, printable
from ..runs.journal import Record
from .comparisons import Side
from .graded import Graded
from .labels import comparison_name
from .summary import Summary

SHOWN = 4  # rows of each gallery; report.json names them all
MAX_OTHER_GALLERIES = 18  # beside the one of each task
MAX_CHARACTERS = 4000  # of one prompt or reply


@dataclass(frozen=True)
class Answer:
    graded: Graded
    id: str

    @property
    def row(self) -> Record:
        return self.graded.rows[self.id]

    @property
    def reply(self) -> Record:
        return self.graded.replies[self.id]

    @property
    def label(self) -> str:
        grade, reply = self.graded.marks[self.id].grade, self.reply
        score = "not scored" if grade.score is None else f"score {grade.score:.2f}"
        flags = {
            "no answer": grade.extracted is None,
            "cut off while thinking" if reply.get("cut_off_thinking") else "cut off": reply.get("cut_off"),
            f"stopped at the limit on {reply.get('stopped')}": "stopped" in reply,
        }
        return f"{self.graded.model}, {self.graded.condition.name}: " + ", ".join([score, *filter(flags.get, flags)])

    @property
    def turns(self) -> list[Record]:
        return self.reply.get("turns") or [{"text": self.reply["response"]}]

    @property
    def before(self) -> dict[str, str]:
        """What the model wrote on its way to the reply, by caption."""
        return {name.title(): self.reply[name] for name in ("transcript", "reasoning") if self.reply.get(name)}


@dataclass(frozen=True)
class ShownRow:
    verdict: str
    answers: tuple[Answer, ...]

    @property
    def row(self) -> Record:
        return self.answers[0].row


@dataclass(frozen=True)
class Gallery:
    title: str
    examples: list[ShownRow]

    def markdown(self) -> str:
        lines = [f"## {markdown(self.title)}", ""]
        for example in self.examples:
            lines += [f"### {markdown(example.row['id'])}: {example.verdict}", "", _fenced(example.row["text"])]
            lines += ["Gold:", "", _fenced(example.row["answer"])]
            for answer in example.answers:
                before = (f"{caption}: {text}" for caption, text in answer.before.items())
                said = (turn[part] for turn in answer.turns for part in ("text", "result") if part in turn)
                lines += [markdown(answer.label), "", *map(_fenced, (*before, *said))]
        return "\n".join(lines).rstrip()


def galleries(summary: Summary, graded: Sequence[Graded]) -> list[Gallery]:
    """Return a gallery of each task's rows that were right as text and wrong as pixels, and then the others."""
    by_side = {Side.of(one): one for one in graded}
    losses: dict[str, list[list[ShownRow]]] = defaultdict(list)
    others = {}
    for comparison in summary.comparisons:
        base, other = by_side[comparison.base], by_side[comparison.other]
        lost, won = (
            [ShownRow(verdict, (Answer(base, i), Answer(other, i))) for i in ids]
            for verdict, ids in (("lost", comparison.lost_ids), ("won", comparison.won_ids))
        )
        if comparison.kind == "modality":
            # A reply that was cut off shows nothing about pixels.
            telling = {i for i in comparison.lost_ids if base.marks[i].grade.correct} - other.cut_off
            losses[base.condition.task].append([one for one in lost if one.row["id"] in telling])
        others[f"Rows that flipped, {comparison_name(comparison, summary)}"] = in_turn([lost, won])
    for one in graded:
        called = (i for i, reply in one.replies.items() if len(reply.get("turns", ())) > 1)
        others[f"Rows with tool calls of {one.model}, {one.condition.name}"] = [
            ShownRow("tools", (Answer(one, i),)) for i in called
        ]
    first = [*_galleries({f"{task}: right as text, wrong as pixels": _once(own) for task, own in losses.items()})]
    shown = {example for gallery in first for example in gallery.examples}
    rest = _galleries({title: [one for one in own if one not in shown] for title, own in others.items()})
    # Where there are too many, those with tool calls stay.
    return first + sorted(rest, key=lambda one: one.examples[0].verdict != "tools")[:MAX_OTHER_GALLERIES]


def clipped(text: str) -> str:
    """Return the start and the end of a long text, where the question and the answer are."""
    if (extra := len(text) - MAX_CHARACTERS) < 100:
        return text
    return f"{text[: MAX_CHARACTERS // 2]}\n[{extra:,} characters are not shown]\n{text[-MAX_CHARACTERS // 2 :]}"


def _once(groups: Sequence[Sequence[ShownRow]]) -> list[ShownRow]:
    """Take from the groups in turn, passing over a row that another model or way of asking has shown."""
    taken = set()

    def fresh(group: Sequence[ShownRow]) -> Iterator[ShownRow]:
        for one in group:
            if one.row["id"] not in taken:
                taken.add(one.row["id"])
                yield one

    return in_turn(map(fresh, groups))


def _galleries(examples: dict[str, list[ShownRow]]) -> Iterator[Gallery]:
    for title, own in examples.items():
        if first := sorted(own[:SHOWN], key=lambda example: example.verdict):
            yield Gallery(f"{title} ({len(first)} of {len(own):,})", first)


def _fenced(text: str) -> str:
    """Return the text in a fence that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(clipped(text).replace(chr(13), ''))}\n{fence}\n"
