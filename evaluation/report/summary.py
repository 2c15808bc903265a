"""Every figure of a report, as plain data. report.json is this, and the other formats only lay it out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import pixelworld

from ...scoring.measures import Sheet
from ...scoring.version import SCORER_VERSION
from .comparisons import Comparison, Side, compare, corrected
from .graded import Graded
from .notes import notes
from .pairs import pairs
from .results import Result, caveats, result
from .statistics import scores

_SIZE_IN_NAME = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d]|-\d+e\b)")  # 17B-128E is not the total


@dataclass(frozen=True, kw_only=True)
class Transcription:
    """The transcription control, and what it says of the gap between text and these pages."""

    model: str
    config: str
    caveats: list[str]
    rows: int
    cer: float
    exact: int
    result: Result  # its score is the share of characters that were read correctly
    # These are None without a sound gap. They are of the rows that have both answers and a whole transcript.
    answered_in: str | None = None  # the config whose gap is split
    lost_and_misread: int | None = None
    lost_but_read: int | None = None
    gap_misread: float | None = None  # the part of the gap that lies on misread rows
    gap_rest: float | None = None


@dataclass(frozen=True, kw_only=True)
class Standing:
    model: str
    mode: str
    scores: dict[str, float | None]  # by task; None if missing
    average: float | None
    caveats: dict[str, list[str]]  # by task


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Models side by side, in one modality and variant."""

    setting: str
    averaged: list[str]  # the tasks that all of them have scored, on the same subsets
    standings: list[Standing]


@dataclass(frozen=True, kw_only=True)
class Summary:
    pixelworld_version: str
    scorer_version: int  # of the rules that graded every reply here
    metric: str | None  # the user's own, if it took the place of the tasks'
    models: list[str]
    parameters: dict[str, float]  # of the models whose size is known
    notes: list[str]
    results: list[Result]
    comparisons: list[Comparison]
    rankings: list[Ranking]
    readings: list[Transcription]

    def result(self, side: Side) -> Result:
        results = (*self.results, *(reading.result for reading in self.readings))
        return next(one for one in results if (one.model, one.config) == (side.model, side.config))


def summarise(graded: Sequence[Graded], metric: str | None = None) -> Summary:
    """Return every figure of the report of these replies."""
    attempts = [(base, other, compare(kind, base, other)) for kind, base, other in pairs(graded)]
    gaps = [(base, other, found) for base, other, found in attempts if found and found.kind == "modality"]
    answering = [one for one in graded if not one.condition.transcribe]
    return Summary(
        pixelworld_version=pixelworld.__version__,
        scorer_version=SCORER_VERSION,
        metric=metric,
        models=list(dict.fromkeys(one.model for one in graded)),
        parameters={one.model: size for one in graded if (size := _parameters(one))},
        notes=notes(graded, attempts),
        results=[result(one) for one in answering],
        comparisons=corrected([found for _, _, found in attempts if found]),
        rankings=list(_rankings(answering)),
        readings=[_reading(one, gaps) for one in graded if one.condition.transcribe and one.marks],
    )


def _parameters(graded: Graded) -> float | None:
    """Return the size that the user gave, or else the one in the model's name, as in Qwen2.5-VL-7B."""
    if given := next(filter(None, (run.parameters for run in graded.runs)), None):
        return given
    named = _SIZE_IN_NAME.search(graded.runs[0].model.lower().rstrip("/").rpartition("/")[2])
    return float(named[1]) * {"b": 1e9, "m": 1e6}[named[2]] if named else None


def _reading(read: Graded, gaps: Sequence[tuple[Graded, Graded, Comparison]]) -> Transcription:
    errors, own = {row_id: one.grade.metrics["cer"] for row_id, one in read.marks.items()}, result(read)
    reading = Transcription(
        model=read.model,
        config=read.condition.name,
        caveats=own.caveats,
        rows=len(errors),
        cer=fmean(errors.values()),
        exact=sum(error == 0 for error in errors.values()),
        result=own,
    )
    same_pages = [
        (text, pixels, found)
        for text, pixels, found in gaps
        if (pixels.model, pixels.condition.config) == (read.model, read.condition.config)
        if pixels.condition.ways["fast"] == read.condition.ways["fast"] and not found.overall.withheld
    ]
    if not same_pages:
        return reading
    text, pixels, found = min(same_pages, key=lambda gap: len(gap[1].condition.mode))  # asked in the plainest way
    ids = (errors.keys() - read.cut_off) & {one.id for one in text.sheet.marks} & {one.id for one in pixels.sheet.marks}
    if not ids:
        return reading
    # The rest of the gap is what would remain if every misread row scored as it does in text.
    mended = Sheet(((text if errors[i] else pixels).marks[i] for i in sorted(ids)), pixels.condition.average)
    before, between, after = (scores(sheet)[None] for sheet in (text.sheet.only(ids), mended, pixels.sheet.only(ids)))
    lost = [errors[i] for i in found.lost_ids if i in ids]
    return replace(
        reading,
        answered_in=pixels.condition.name,
        lost_and_misread=sum(error > 0 for error in lost),
        lost_but_read=sum(error == 0 for error in lost),
        gap_misread=after - between,
        gap_rest=between - before,
    )


def _rankings(graded: Sequence[Graded]) -> Iterator[Ranking]:
    models = list(dict.fromkeys(one.model for one in graded))
    settings: dict[str, dict[tuple[str, str], dict[str, Graded]]] = defaultdict(lambda: defaultdict(dict))
    # A config's name leaves out its task's usual prompt, which differs from task to task.
    by_prompt = len({one.condition.task for one in graded}) < len(
        {(one.condition.task, one.condition.prompt) for one in graded}
    )
    for one in graded:
        own = one.condition
        spelt_out = "_".join(filter(None, (own.prompt, own.style, own.modality)))
        setting = spelt_out if by_prompt else own.config.removeprefix(f"{own.task}_")
        settings[setting][one.model, one.condition.mode][one.condition.task] = one
    for setting, entrants in settings.items():
        tasks = list(dict.fromkeys(task for entered in entrants.values() for task in entered))
        if len(models) < 2 and (len(entrants) < 2 or len(tasks) < 2):
            continue
        averaged = [task for task in tasks if _comparable([entered.get(task) for entered in entrants.values()])]
        absent = [model for model in models if all(model != entrant for entrant, _ in entrants)]
        standings = []
        for (model, mode), entered in [*entrants.items(), *(((model, ""), {}) for model in absent)]:
            scored = {task: entered[task].sheet.score() if task in entered else None for task in tasks}
            average = fmean(scored[task] or 0.0 for task in averaged) if averaged and entered else None
            marks = {task: caveats(one) for task, one in entered.items()}
            standings.append(Standing(model=model, mode=mode, scores=scored, average=average, caveats=marks))
        yield Ranking(setting=setting, averaged=averaged, standings=standings)


def _comparable(entries: Sequence[Graded | None]) -> bool:
    kinds = {
        (one.condition.sample, frozenset(one.sheet.subsets)) if one and one.sheet.marks else None for one in entries
    }
    return len(kinds) == 1 and None not in kinds
