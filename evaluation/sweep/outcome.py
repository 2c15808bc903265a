"""What each setting scored and cost, read from the run's report, and which setting is chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ...release.manifest import counted
from ..api import Evaluation
from ..report.comparisons import Difference, Side, compare
from ..report.graded import Graded
from ..report.labels import points
from ..report.results import UNCHECKED, Result, TypeSize
from ..report.statistics import Interval
from ..report.summary import Summary
from ..runs.settings import Asking
from .drawing import Drawn, image_tokens
from .grid import label

Verdict = Literal["within", "unclear", "loses", "withheld", "baseline"]

_NEAR_MARGIN = "cut-off or missing replies could decide whether the loss is within the margin"


@dataclass(frozen=True, kw_only=True)
class Point:
    """One setting, or the text. Scores are out of 1, and costs are means over the rows."""

    values: dict[str, str]  # by varied key; empty for the text
    config: str
    rows: int  # that were scored
    score: float | None
    interval: Interval | None
    official: float | None  # by the benchmark's own rule, where that differs
    image_tokens: float
    read_page_tokens: float | None  # of the text that the model asked for, with --tools
    prompt_tokens: float | None
    seconds: float | None
    type_size: TypeSize | None
    gap: float | None  # this score minus the baseline's, on the rows that both have
    gap_interval: Interval | None
    p: float | None
    withheld: str | None  # why the gap has no interval and no p
    verdict: Verdict
    caveats: list[str]

    @property
    def label(self) -> str:
        return label(self.values) or "text"

    @property
    def cost(self) -> float:
        """The tokens that the pages cost. Type so small that the model asks for its text is not cheap."""
        return self.image_tokens + (self.read_page_tokens or 0.0)


@dataclass(frozen=True, kw_only=True)
class SweepOutcome:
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

    @property
    def all_points(self) -> list[Point]:
        return [*filter(None, [self.text]), *self.points]


def judge(
    done: Evaluation,
    drawn: Sequence[Drawn],
    *,
    task: str,
    margin: float,
    against: str,
    asking: Asking,
    notes: list[str],
) -> SweepOutcome:
    """Return each setting against the baseline, and the choice among them."""
    summary = done.report.summary
    asked = {one.condition.config: one for one in done.report.graded if one.condition.name in done.conditions}
    results = {one: summary.result(Side.of(one)) for one in asked.values()}
    text = next((one for one in asked.values() if one.condition.modality == "text"), None)
    settings = [asked[one.config.name] for one in drawn]
    means, tokens_from = image_tokens(drawn, [results[one] for one in settings], asking)
    tokens = dict(zip(settings, means, strict=True))
    best = max(settings, key=lambda one: (results[one].overall.score or 0.0, -tokens[one]))
    base = text if text and against == "text" else best

    def point(one: Graded, values: dict[str, str]) -> Point:
        gap = None if one is base else _difference(summary, base, one)
        return _point(results[one], values, tokens.get(one, 0.0), gap, one is base, margin / 100)

    text_point = point(text, {}) if text else None
    found = [point(graded, one.variant.values) for graded, one in zip(settings, drawn, strict=True)]
    baseline = next(one for one in (text_point, *found) if one and one.verdict == "baseline")
    fullest = max((results[one] for one in settings), key=lambda one: one.overall.rows)
    chance, majority = fullest.overall.chance, fullest.overall.majority
    undecided = any(one.withheld or one.score is None for one in (*found, baseline))
    cheapest = None if undecided else _cheapest([one for one in found if _is_fit(one, margin / 100, chance)])
    conclusion = _conclusion(cheapest, found, baseline, margin, max(chance or 0.0, majority or 0.0))
    unchecked = any(UNCHECKED in one.caveats for one in results.values())
    return SweepOutcome(
        task=task,
        model=fullest.model,
        modality=fullest.modality,
        mode=fullest.mode,
        margin=float(margin),
        tokens_from=tokens_from,
        chance=chance,
        majority=majority,
        text=text_point,
        points=found,
        baseline=baseline,
        cheapest=cheapest,
        conclusion=[*conclusion, *([f"The server gave no usable token counts, so {UNCHECKED}."] if unchecked else [])],
        notes=list(dict.fromkeys([*notes, *summary.notes])),
    )


def same_cost(settings: Sequence[Point]) -> bool:
    return len({round(one.cost, 1) for one in settings}) == 1


def _difference(summary: Summary, base: Graded, other: Graded) -> Difference | None:
    """Return the report's gap. It has none against the best setting, which is then worked out here."""
    stored = (one for one in summary.comparisons if (one.base, one.other) == (Side.of(base), Side.of(other)))
    found = next(stored, None) or compare("style", base, other)
    return found.overall if found else None


def _point(
    result: Result, values: dict[str, str], tokens: float, gap: Difference | None, is_baseline: bool, margin: float
) -> Point:
    withheld = gap.withheld if gap else None
    if gap and gap.gap_range[0] < -margin <= gap.gap_range[1]:
        withheld = withheld or _NEAR_MARGIN
    interval, p = (gap.interval, gap.p) if gap and not withheld else (None, None)
    return Point(
        values=values,
        config=result.config,
        rows=result.overall.rows,
        score=result.overall.score,
        interval=result.overall.interval,
        official=result.overall.figures.get("official"),
        image_tokens=tokens,
        read_page_tokens=result.per_row(result.cost.read_page_tokens),
        prompt_tokens=result.per_row(result.cost.prompt_tokens),
        seconds=result.per_row(result.cost.seconds),
        type_size=result.type_size,
        gap=gap.gap if gap else None,
        gap_interval=interval,
        p=p,
        withheld=withheld,
        verdict="baseline" if is_baseline else "withheld" if withheld else _verdict(interval, margin),
        caveats=result.caveats,
    )


def _verdict(interval: Interval | None, margin: float) -> Verdict:
    if interval is None:
        return "unclear"
    return "loses" if interval[1] < -margin else "within" if interval[0] >= -margin else "unclear"


def _is_fit(one: Point, margin: float, chance: float | None) -> bool:
    """Too few rows show nothing against any setting, so what it scored on them must pass as well."""
    return round((one.gap or 0.0) + margin, 9) >= 0 and (one.score or 0.0) > (chance or 0.0)


def _cheapest(settings: Sequence[Point]) -> Point | None:
    """Of those that cost the same, return the one that scored best."""
    return min(settings, key=lambda one: (round(one.cost, 1), -(one.score or 0.0)), default=None)


def _conclusion(
    chosen: Point | None, settings: Sequence[Point], baseline: Point, margin: float, blind: float
) -> Iterator[str]:
    """Yield the choice in plain sentences. `blind` is what a model scores without reading."""
    limit = f"{margin:g} point{'' if margin == 1 else 's'} against {baseline.label}"
    if chosen is None:
        yield _why_none(settings, baseline, limit)
        return
    cost = f"{chosen.cost:,.0f} {'tokens' if chosen.read_page_tokens else 'image tokens'} a row"
    if len(settings) > 1 and same_cost(settings):
        yield f"Every setting costs {cost}. The best score that lost no more than {limit}: {chosen.label}."
    else:
        yield f"The cheapest setting that lost no more than {limit}: {chosen.label}, at {cost}."
    if chosen.verdict == "unclear":
        rows = f"{counted(chosen.rows, 'row')} {'is' if chosen.rows == 1 else 'are'} too few"
        worst = f" It may lose as many as {points(-chosen.gap_interval[0])} points." if chosen.gap_interval else ""
        if all(one.verdict in ("unclear", "baseline") for one in settings):
            yield f"{rows} to show anything at this margin, for any setting.{worst} Sweep more rows into a new folder."
        else:
            yield f"{rows} to show that it stays within the margin.{worst}"
        if safe := _cheapest([one for one in settings if one.verdict == "within"]):
            yield f"The cheapest that is shown to stay within it: {safe.label}, at {safe.cost:,.0f} tokens."
    if not chosen.interval or chosen.interval[0] <= blind:
        yield f"Its score, {points(chosen.score)}, is not shown to beat the {points(blind)} of answering blindly."


def _why_none(settings: Sequence[Point], baseline: Point, limit: str) -> str:
    if all(one.score is None for one in settings):
        return "No setting has a score yet, so none is chosen."
    for one in (baseline, *settings):
        if one.withheld or one.score is None:
            return f"No setting is chosen. For {one.label}, {one.withheld or 'there is no score yet'}."
    shown = all(one.verdict == "loses" for one in settings)
    verdict = (
        f"is shown to lose more than {limit}" if shown else f"lost more than {limit}, or did no better than chance"
    )
    return (
        f"Every setting {verdict}, so no style file is written. "
        "Try other values, a wider --margin, or --against best; what was asked is not asked again."
    )
