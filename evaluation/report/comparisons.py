"""The gap between two sets of replies, on the rows that both have scored.

A gap that something else could explain, such as a token limit, gets no interval and no p-value.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ...scoring.grading import Grade
from ...scoring.measures import Mark, Sheet
from .graded import Graded
from .results import LOST_PROMPTS, Cost, caveats
from .statistics import LEVEL, Clusters, Interval, holm, paired_intervals, scores, sign_flip_test

CUT_OFF = "replies that were cut off at the token limit could explain the gap"
MISSING = "rows that failed or are missing on one side could explain the gap"


@dataclass(frozen=True, kw_only=True)
class Difference:
    rows: int
    base: float
    base_interval: Interval | None
    base_official: float | None  # by the benchmark's own rule, where that differs from ours
    other: float
    other_interval: Interval | None
    other_official: float | None
    gap: float  # other minus base
    gap_range: Interval  # where it could lie if cut-off replies were right, and missing ones came either way
    withheld: str | None  # why there is no interval and no p
    interval: Interval | None
    p: float | None
    p_adjusted: float | None = None  # for the number of comparisons of its kind; of whole tasks only
    holds: bool | None = None  # by `p_adjusted` and the interval
    lost: int
    won: int
    agreement: float
    base_cost: Cost
    other_cost: Cost


@dataclass(frozen=True)
class Side:
    model: str
    config: str  # with its mode, as in gsm8k_peap+fast

    @classmethod
    def of(cls, graded: Graded) -> "Side":
        return cls(graded.model, graded.condition.name)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    kind: str
    base: Side
    other: Side
    caveats: list[str]  # of either side, and of the pair
    overall: Difference
    subsets: dict[str, Difference]
    lost_ids: list[str]  # the largest changes first
    won_ids: list[str]


def compare(kind: str, base: Graded, other: Graded) -> Comparison | None:
    """Return `other` against `base`, or None if they have scored no question in common."""
    # Runs on different releases may use one id for two questions.
    same = ("answer", "text") if base.condition.prompt == other.condition.prompt else ("answer",)
    planned = base.rows.keys() & other.rows.keys()
    planned = {i for i in planned if all(base.rows[i][key] == other.rows[i][key] for key in same)}
    ids = planned & {one.id for one in base.sheet.marks} & {one.id for one in other.sheet.marks}
    if not ids:
        return None
    # Of older rows, only those with pixels can show that they share a picture.
    clusters = min(other.clusters, base.clusters, key=lambda found: len({found[i] for i in ids}))
    first, second = base.sheet.only(ids), other.sheet.only(ids)
    before, after, change = scores(first), scores(second), _changes(first, second)
    base_intervals, other_intervals, intervals = paired_intervals(first, second, clusters)
    p_values, doubts = _p_values(first, second, clusters), _Doubts(base, other, planned, clusters)
    unequal = _unequal_settings(base, other, kind)
    # Two models may be meant to differ in their settings, as one with and without thinking does.
    fault = LOST_PROMPTS if base.lost_prompts or other.lost_prompts else unequal if kind != "model" else None

    def difference(subset: str | None) -> Difference:
        members, gap = [one.id for one in first.of(subset)], after[subset] - before[subset]
        withheld = fault or doubts.reason(subset, gap, p_values[subset])
        return Difference(
            rows=len(members),
            base=before[subset],
            base_interval=base_intervals.get(subset),
            base_official=first.figures(subset).get("official"),
            other=after[subset],
            other_interval=other_intervals.get(subset),
            other_official=second.figures(subset).get("official"),
            gap=gap,
            gap_range=doubts.range(subset, gap),
            withheld=withheld,
            interval=None if withheld else intervals.get(subset),
            p=None if withheld else p_values[subset],
            lost=sum(change[i] < 0 for i in members),
            won=sum(change[i] > 0 for i in members),
            agreement=sum(_answer(base, i) == _answer(other, i) for i in members) / len(members),
            base_cost=Cost.of([base.replies[i] for i in members]),
            other_cost=Cost.of([other.replies[i] for i in members]),
        )

    largest_first = sorted(change, key=lambda i: -abs(change[i]))
    return Comparison(
        kind=kind,
        base=Side.of(base),
        other=Side.of(other),
        caveats=[*_caveats(base, other), *([unequal] if unequal else [])],
        overall=difference(None),
        subsets={name: difference(name) for name in base.condition.subsets if name in before},
        lost_ids=[i for i in largest_first if change[i] < 0],
        won_ids=[i for i in largest_first if change[i] > 0],
    )


def corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Return the comparisons, each with its p corrected for the number of its kind, and whether its gap holds."""
    families: dict[str, dict[int, float]] = defaultdict(dict)
    for place, one in enumerate(comparisons):
        if one.overall.p is not None:
            families[one.kind][place] = one.overall.p
    found = list(comparisons)
    for family in families.values():
        for place, p in zip(family, holm([*family.values()]), strict=True):
            overall = found[place].overall
            low, high = overall.interval or (0, 0)
            holds = p < LEVEL and not low <= 0 <= high
            found[place] = replace(found[place], overall=replace(overall, p_adjusted=p, holds=holds))
    return found


class _Doubts:
    """What the gap would be if every reply that is in doubt went the way of one side, or of the other.

    A cut-off reply could have been right, and one that only one side lacks could have been right or wrong.
    """

    def __init__(self, base: Graded, other: Graded, planned: Collection[str], clusters: Clusters) -> None:
        known = {one.id: one for side in (base, other) for one in side.sheet.marks if one.id in planned}
        cut_off = {i for side in (base, other) for i in side.cut_off & known.keys() if not side.marks[i].grade.correct}
        missing = {i for side in (base, other) for i in known.keys() - {one.id for one in side.sheet.marks}}
        self._reasons: dict[str | None, list[str]] = {}
        for reason, ids in ((CUT_OFF, cut_off), (MISSING, missing)):
            for subset in {subset for i in ids for subset in (None, known[i].subset)}:
                self._reasons.setdefault(subset, []).append(reason)
        self._ends: list[tuple[dict[str | None, float], dict[str | None, float]]] = []
        for other_wins in (False, True) if self._reasons else ():
            first, second = _at_most(base, known, not other_wins), _at_most(other, known, other_wins)
            before = scores(first)
            gaps = {subset: score - before[subset] for subset, score in scores(second).items()}
            self._ends.append((gaps, _p_values(first, second, clusters)))

    def range(self, subset: str | None, gap: float) -> Interval:
        possible = [gap, *(gaps[subset] for gaps, _ in self._ends)]
        return min(possible), max(possible)

    def reason(self, subset: str | None, gap: float, p: float) -> str | None:
        """Return why the gap cannot be trusted, if the doubtful replies could close it or leave it to chance."""
        if subset not in self._reasons:
            return None
        low, high = self.range(subset, gap)
        could_close = round(low, 9) <= 0 <= round(high, 9)
        could_be_chance = p < LEVEL <= max(p_values[subset] for _, p_values in self._ends)
        return ", and ".join(self._reasons[subset]) if could_close or could_be_chance else None


def _at_most(side: Graded, known: Mapping[str, Mark], lucky: bool) -> Sheet:
    """Return the side's sheet on the `known` rows, with its doubtful replies all right if `lucky`, else wrong."""
    own = {one.id: one for one in side.sheet.marks if not (lucky and one.id in side.cut_off)}
    marks = (
        own.get(i) or replace(one, grade=Grade(one.gold, 1.0) if lucky else Grade(None, 0.0))
        for i, one in known.items()
    )
    return Sheet(marks, side.condition.average)


def _changes(first: Sheet, second: Sheet) -> dict[str, float]:
    both = zip(first.marks, second.marks, strict=True)
    return {old.id: (new.grade.score or 0.0) - (old.grade.score or 0.0) for old, new in both}


def _p_values(first: Sheet, second: Sheet, clusters: Clusters) -> dict[str | None, float]:
    net_wins: dict[str | None, Counter[str]] = defaultdict(Counter)
    for one, change in zip(first.marks, _changes(first, second).values(), strict=True):
        for subset in (None, one.subset):
            net_wins[subset][clusters[one.id]] += (change > 0) - (change < 0)
    return {subset: sign_flip_test(wins.values()) for subset, wins in net_wins.items()}


def _answer(graded: Graded, row_id: str) -> tuple[str | None, str | None]:
    """Return what must be equal for two replies to agree. Without an answer, that is their whole text."""
    extracted = graded.marks[row_id].grade.extracted
    return extracted, graded.replies[row_id]["response"].strip() if extracted is None else None


def _caveats(base: Graded, other: Graded) -> list[str]:
    """Return the caveats of both sides. One that holds for a single side names it."""
    first, second = caveats(base), caveats(other)
    modalities = (base.condition.modality, other.condition.modality)
    before, after = modalities if len(set(modalities)) > 1 else ("from", "to")
    only_second = (f"{caveat} ({after})" for caveat in second if caveat not in first)
    return [*(caveat if caveat in second else f"{caveat} ({before})" for caveat in first), *only_second]


def _unequal_settings(base: Graded, other: Graded, kind: str) -> str | None:
    """Return what else, beside the trait compared, differs between the two sides."""
    first, second = base.condition, other.condition
    differs = {
        "--system-prompt": first.tools == second.tools and first.system_prompt != second.system_prompt,
        "--processor": kind != "model" and first.modality != "text" and first.processor != second.processor,
        "--request": first.request != second.request,
        "the back end": (base.runs[0].server is None) != (other.runs[0].server is None),
    }
    flags = " and ".join(name for name in differs if differs[name])
    return f"the two sides differ in {flags}" if flags else None
