"""Which columns are set against which, and what differs on the rows that both have scored."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from ...scoring.measures import Sheet
from .columns import Column
from .statistics import Interval, intervals, mcnemar


@dataclass(frozen=True)
class Cost:
    """Totals. Tokens are None unless every reply came with its count."""

    seconds: float
    prompt_tokens: int | None
    completion_tokens: int | None

    @classmethod
    def of(cls, replies: Sequence[dict[str, Any]]) -> "Cost":
        def total(name: str) -> int | None:
            counts: list[Any] = [reply.get(name) for reply in replies]
            return None if None in counts else sum(counts)

        return cls(sum(reply["seconds"] for reply in replies), total("prompt_tokens"), total("completion_tokens"))


@dataclass(frozen=True, kw_only=True)
class Difference:
    rows: int
    base: float
    other: float
    gap: float  # other minus base
    interval: Interval | None
    lost: int
    won: int
    p: float
    agreement: float
    base_cost: Cost
    other_cost: Cost


@dataclass(frozen=True, kw_only=True)
class Side:
    model: str
    config: str  # with its mode, as in gsm8k_peap+fast


@dataclass(frozen=True, kw_only=True)
class Comparison:
    kind: str
    base: Side
    other: Side
    overall: Difference
    subsets: dict[str, Difference]
    lost_ids: list[str]  # the largest changes first
    won_ids: list[str]


def side(column: Column) -> Side:
    return Side(model=column.model, config=column.arm.name)


# For each trait, whether a value of it is the base against which another is measured.
_BASES: dict[str, Callable[[Any, Any], bool]] = {
    "fast": lambda base, other: other,
    "tools": lambda base, other: other,
    "prompt": lambda base, other: base == "direct",
    "style": lambda base, other: base < other,
}


def pairs(columns: Sequence[Column]) -> Iterator[tuple[str, Column, Column]]:
    """Each column against its text, and against every column that differs from it in one trait."""
    columns = [column for column in columns if not column.arm.transcribe]
    for column in columns:
        if base := _reference(column, columns):
            yield "modality", base, column
    for base, other in permutations(columns, 2):
        first, second = _traits(base), _traits(other)
        match [name for name in first if first[name] != second[name]]:
            case ["model"] if base is next(column for column in columns if column.arm.name == base.arm.name):
                yield "model", base, other
            case [name] if name in _BASES and _BASES[name](first[name], second[name]):
                yield name, base, other


def _traits(column: Column) -> dict[str, object]:
    return {"model": column.model} | {name: getattr(column.arm, name) for name in ("task", "modality", *_BASES)}


def _reference(column: Column, columns: Sequence[Column]) -> Column | None:
    """The text that a column is measured against. Where no text was asked, peap is measured against semi."""
    arm = column.arm
    kin = [
        one
        for one in columns
        if (one.model, one.arm.task, one.arm.prompt) == (column.model, arm.task, arm.prompt)
        and one.arm.style in ("", arm.style)
        and one.arm.mode in ("", arm.mode)
    ]
    for modality in {"semi": ["text"], "peap": ["text", "semi"]}.get(arm.modality, []):
        if found := [one for one in kin if one.arm.modality == modality]:
            return max(found, key=lambda one: (one.arm.style, one.arm.mode))
    return None


def compare(kind: str, base: Column, other: Column) -> Comparison | None:
    """None if they have scored no question in common."""
    # Runs on different releases may use one id for two questions.
    same = ("answer", "text") if base.arm.prompt == other.arm.prompt else ("answer",)
    shared = {one.id for one in base.sheet.marks} & {one.id for one in other.sheet.marks}
    ids = [i for i in base.rows if i in shared and all(base.rows[i][key] == other.rows[i][key] for key in same)]
    if not ids:
        return None
    first, second = base.sheet.only(ids), other.sheet.only(ids)
    bounds = intervals(first, second)
    change = {i: (other.marks[i].grade.score or 0.0) - (base.marks[i].grade.score or 0.0) for i in ids}

    def difference(subset: str | None) -> Difference:
        members = [one.id for one in first.of(subset)]
        lost, won = sum(change[i] < 0 for i in members), sum(change[i] > 0 for i in members)
        before, after = _score(first, subset), _score(second, subset)
        return Difference(
            rows=len(members),
            base=before,
            other=after,
            gap=after - before,
            interval=bounds.get(subset),
            lost=lost,
            won=won,
            p=mcnemar(lost, won),
            agreement=sum(_answer(base, i) == _answer(other, i) for i in members) / len(members),
            base_cost=Cost.of([base.replies[i] for i in members]),
            other_cost=Cost.of([other.replies[i] for i in members]),
        )

    largest_first = sorted(ids, key=lambda i: -abs(change[i]))
    return Comparison(
        kind=kind,
        base=side(base),
        other=side(other),
        overall=difference(None),
        subsets={name: difference(name) for name in first.subsets},
        lost_ids=[i for i in largest_first if change[i] < 0],
        won_ids=[i for i in largest_first if change[i] > 0],
    )


def _score(sheet: Sheet, subset: str | None) -> float:
    return sheet.score(subset) or 0.0


def _answer(column: Column, row_id: str) -> tuple[str | None, str | None]:
    """Two replies without an answer agree only if they say the same."""
    extracted = column.marks[row_id].grade.extracted
    return extracted, column.replies[row_id]["response"].strip() if extracted is None else None
