"""What each setting scored and cost, and which is the cheapest that is not shown to lose too much."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ...release.manifest import counted
from ..report.chance import chance_levels, majority_levels
from ..report.columns import Column
from ..report.comparisons import compare
from ..report.layout.formats import points
from ..report.results import TypeSize, type_size
from ..report.statistics import Interval, score_intervals
from .grid import label

Verdict = Literal["within", "unclear", "loses", "baseline"]


@dataclass(frozen=True, kw_only=True)
class Point:
    """One setting, or the text. Scores are out of 1, and costs are means over the rows."""

    values: dict[str, str]  # by varied key; empty for the text
    config: str
    rows: int  # that were scored
    score: float | None
    interval: Interval | None
    image_tokens: float
    prompt_tokens: float | None
    seconds: float | None
    type_size: TypeSize | None
    gap: float | None = None  # this score minus the baseline's, on the rows that both have
    gap_interval: Interval | None = None
    p: float | None = None
    verdict: Verdict = "unclear"

    @property
    def label(self) -> str:
        return label(self.values) or "text"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """sweep.json is this, and the other files only lay it out."""

    task: str  # with its subset
    model: str
    modality: str
    mode: str  # the way of asking, as in a report
    margin: float  # in points
    tokens_from: str  # who counted the image tokens
    chance: float | None
    majority: float | None
    text: Point | None
    points: list[Point]
    baseline: Point  # the text, or the setting that scored best
    cheapest: Point | None
    conclusion: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Measured:
    values: dict[str, str]
    column: Column
    image_tokens: float


def judge(
    settings: Sequence[Measured],
    text: Measured | None,
    *,
    task: str,
    margin: float,
    against: str,
    tokens_from: str,
    notes: list[str],
) -> Outcome:
    best = max(settings, key=lambda one: (one.column.sheet.score() or 0.0, -one.image_tokens))
    base = text if text and against == "text" else best
    text_point = _point(text, base, margin / 100) if text else None
    found = [_point(one, base, margin / 100) for one in settings]
    baseline = next(one for one in (text_point, *found) if one and one.verdict == "baseline")
    column = max((one.column for one in settings), key=lambda one: len(one.sheet.marks))
    chance, majority = (levels(column).get(None) for levels in (chance_levels, majority_levels))
    return Outcome(
        task=task,
        model=column.model,
        modality=column.arm.modality,
        mode=column.arm.mode,
        margin=margin,
        tokens_from=tokens_from,
        chance=chance,
        majority=majority,
        text=text_point,
        points=found,
        baseline=baseline,
        cheapest=_cheapest(found),
        conclusion=list(_conclusion(found, baseline, margin, max(chance or 0.0, majority or 0.0))),
        notes=notes,
    )


def _point(one: Measured, baseline: Measured, margin: float) -> Point:
    column, replies = one.column, list(one.column.replies.values())
    found = None if one is baseline else compare("modality", baseline.column, column)
    gap = found.overall if found else None

    def mean(name: str) -> float | None:
        counts = [reply.get(name) for reply in replies]
        return sum(filter(None, counts)) / len(counts) if counts and None not in counts else None

    return Point(
        values=one.values,
        config=column.arm.name,
        rows=len(column.sheet.marks),
        score=column.sheet.score(),
        interval=score_intervals(column.sheet).get(None),
        image_tokens=one.image_tokens,
        prompt_tokens=mean("prompt_tokens"),
        seconds=mean("seconds"),
        type_size=type_size(column),
        gap=gap.gap if gap else None,
        gap_interval=gap.interval if gap else None,
        p=gap.p if gap else None,
        verdict="baseline" if one is baseline else _verdict(gap.interval if gap else None, margin),
    )


def _verdict(interval: Interval | None, margin: float) -> Verdict:
    if interval is None:
        return "unclear"
    return "loses" if interval[1] < -margin else "within" if interval[0] >= -margin else "unclear"


def _cheapest(
    settings: Sequence[Point], verdicts: Sequence[Verdict] = ("within", "unclear", "baseline")
) -> Point | None:
    """Of those that cost the same, the one that scored best."""
    fit = [one for one in settings if one.score is not None and one.verdict in verdicts]
    return min(fit, key=lambda one: (round(one.image_tokens, 1), -(one.score or 0.0)), default=None)


def _conclusion(settings: Sequence[Point], baseline: Point, margin: float, blind: float) -> Iterator[str]:
    """In plain sentences. `blind` is what a model scores without reading."""
    limit = f"{margin:g} point{'' if margin == 1 else 's'} against {baseline.label}"
    chosen = _cheapest(settings)
    if all(one.score is None for one in settings):
        yield "No setting has a score yet, so none is chosen."
        return
    if chosen is None:
        yield (
            f"Every setting is shown to lose more than {limit}, so no style file is written. "
            "Try other values, a wider --margin, or --against best; what was asked is not asked again."
        )
        return
    cost = f"{chosen.image_tokens:,.0f} image tokens a row"
    if len(settings) > 1 and same_cost(settings):
        yield f"Every setting costs {cost}. The best score that is not shown to lose more than {limit}: {chosen.label}."
    else:
        yield f"The cheapest setting that is not shown to lose more than {limit}: {chosen.label}, at {cost}."
    if chosen.verdict == "unclear":
        yield from _doubt(chosen, settings)
    if not chosen.interval or chosen.interval[0] <= blind:
        yield f"Its score, {points(chosen.score)}, is not shown to beat the {points(blind)} of answering blindly."


def _doubt(chosen: Point, settings: Sequence[Point]) -> Iterator[str]:
    rows = f"{counted(chosen.rows, 'row')} {'is' if chosen.rows == 1 else 'are'} too few"
    worst = f" It may lose as many as {points(-chosen.gap_interval[0])} points." if chosen.gap_interval else ""
    if all(one.verdict in ("unclear", "baseline") for one in settings):
        yield f"{rows} to show anything at this margin, for any setting.{worst} Sweep more rows into a new folder."
    else:
        yield f"{rows} to show that it stays within the margin.{worst}"
    if safe := _cheapest(settings, ["within"]):
        yield f"The cheapest that is shown to stay within it: {safe.label}, at {safe.image_tokens:,.0f} image tokens."


def same_cost(settings: Sequence[Point]) -> bool:
    return len({round(one.image_tokens, 1) for one in settings}) == 1
