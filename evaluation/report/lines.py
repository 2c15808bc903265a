"""The report's answer, one line for each model, task and kind of page: text, pixels, and the gap between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...release.manifest import ONLY_SUBSET
from .comparisons import Difference, Side
from .results import Result, Score
from .statistics import Interval
from .summary import Summary, Transcription

SEMI_AS_TEXT = "the task has no text, so Text is the question as tokens beside its picture"
MODALITIES = ("text", "semi", "peap")


@dataclass(frozen=True)
class SideScore:
    """One side of a line. Beside a gap, it is of the rows that both sides have scored."""

    config: str = ""
    score: float | None = None
    interval: Interval | None = None
    official: float | None = None
    published: float | None = None
    tokens: float | None = None  # of the prompt, as a mean a row


@dataclass(frozen=True, kw_only=True)
class SummaryLine:
    result: Result  # of the pixels, or of the text where there are none
    subset: str | None
    whole: Score  # of all the rows that `result` has scored
    text: SideScore
    pixels: SideScore
    difference: Difference | None
    reading: Transcription | None  # the transcription that splits this gap
    caveats: list[str]

    @property
    def task(self) -> str:
        """The task's name, with its subset if only one was asked."""
        subsets = [*self.result.subsets]
        return (
            f"{self.result.task}_{subsets[0]}" if len(subsets) == 1 and subsets != [ONLY_SUBSET] else self.result.task
        )

    @property
    def rows(self) -> int:
        return (self.difference or self.whole).rows


def lines(summary: Summary) -> list[SummaryLine]:
    """Return the lines of whole tasks, by model, task and prompt."""
    gaps = [one for one in summary.comparisons if one.kind == "modality"]
    only_baselines = {one.base for one in gaps} - {one.other for one in gaps}
    tasks = list(dict.fromkeys(one.task for one in summary.results))

    def place(one: Result) -> tuple[object, ...]:
        task = (summary.models.index(one.model), tasks.index(one.task))
        return *task, one.prompt != "direct", one.prompt, MODALITIES.index(one.modality)

    shown = (one for one in summary.results if Side(one.model, one.config) not in only_baselines)
    return [line(summary, one) for one in sorted(shown, key=place)]


def line(summary: Summary, result: Result, subset: str | None = None) -> SummaryLine:
    """Return the line of a result, or of one of its subsets, against its text if it has any."""
    side, own = Side(result.model, result.config), _estimate(result, subset)
    text, pixels = (own, SideScore()) if result.modality == "text" else (SideScore(), own)
    comparison = next((one for one in summary.comparisons if (one.kind, one.other) == ("modality", side)), None)
    gap = (comparison.subsets.get(subset) if subset else comparison.overall) if comparison else None
    caveats = [*result.caveats]
    if comparison and gap:
        base = summary.result(comparison.base)
        text = replace(_estimate(base, subset), score=gap.base, interval=gap.base_interval, official=gap.base_official)
        pixels = replace(own, score=gap.other, interval=gap.other_interval, official=gap.other_official)
        caveats = [*comparison.caveats, *([] if base.modality == "text" else [SEMI_AS_TEXT])]
    if summary.metric:
        caveats.append(f"scored by {summary.metric}")
    readings = (one for one in summary.readings if (one.model, one.answered_in) == (result.model, result.config))
    return SummaryLine(
        result=result,
        subset=subset,
        whole=_score(result, subset),
        text=text,
        pixels=pixels,
        difference=gap,
        reading=None if subset else next(readings, None),
        caveats=[] if subset else caveats,
    )


def line_name(one: SummaryLine, found: Sequence[SummaryLine]) -> str:
    """Return the line's task, with as much of its setting as tells it from the other lines of that task."""
    prompt, page = setting(one, found)
    several = len({other.result.shown_as for other in found if other.task == one.task}) > 1
    return f"{one.task} ({', '.join(filter(None, (prompt, page if several else '')))})".removesuffix(" ()")


def setting(one: SummaryLine, found: Sequence[SummaryLine]) -> tuple[str, str]:
    """Return the line's prompt, if any task has several, and its page, without what all lines of its task share."""
    own, kin = one.result, [other.result for other in found if other.task == one.task]
    prompts = len({(other.task, other.result.prompt) for other in found}) > len({other.task for other in found})
    style = own.style if any(other.style != own.style for other in kin) else ""
    ways = (way for way in own.mode.split("+") if any(way not in other.mode.split("+") for other in kin))
    return own.prompt if prompts else "", "+".join([f"{style} {own.modality}".lstrip(), *ways])


def _score(result: Result, subset: str | None) -> Score:
    return result.subsets[subset] if subset else result.overall


def _estimate(result: Result, subset: str | None) -> SideScore:
    score, tokens = _score(result, subset), result.per_row(result.cost.prompt_tokens)
    return SideScore(result.config, score.score, score.interval, score.figures.get("official"), score.published, tokens)
