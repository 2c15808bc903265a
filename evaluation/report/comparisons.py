"""What differs between two columns, on the rows that both have scored."""

from dataclasses import dataclass

from ...scoring.measures import Sheet
from .columns import Column
from .costs import Cost
from .statistics import Interval, intervals, mcnemar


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
