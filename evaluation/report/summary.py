"""Every figure of a report, as plain data. report.json is this, and the other formats only lay it out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import pixelworld

from ...scoring.version import SCORER_VERSION
from .columns import Column
from .comparisons import Comparison, compare
from .notes import Attempt, caveats, notes
from .pairs import pairs
from .results import Result, result


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The transcription control, and what it says of the rows that were lost in pixels."""

    model: str
    config: str
    caveats: list[str]
    rows: int
    cer: float
    exact: int
    lost_and_misread: int | None  # None without the answers in text and in pixels
    lost_but_read: int | None


@dataclass(frozen=True, kw_only=True)
class Standing:
    model: str
    mode: str
    scores: dict[str, float | None]  # by task; None if missing
    average: float | None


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
    models: list[str]
    notes: list[str]
    results: list[Result]
    comparisons: list[Comparison]
    rankings: list[Ranking]
    readings: list[Reading]


def summarise(columns: Sequence[Column]) -> Summary:
    attempts = [(base, other, compare(kind, base, other)) for kind, base, other in pairs(columns)]
    comparisons = [found for _, _, found in attempts if found]
    answering = [column for column in columns if not column.arm.transcribe]
    return Summary(
        pixelworld_version=pixelworld.__version__,
        scorer_version=SCORER_VERSION,
        models=list(dict.fromkeys(column.model for column in columns)),
        notes=notes(columns, attempts),
        results=[result(column) for column in answering],
        comparisons=comparisons,
        rankings=list(_rankings(answering)),
        readings=[_reading(one, attempts) for one in columns if one.arm.transcribe and one.marks],
    )


def _reading(column: Column, attempts: Sequence[Attempt]) -> Reading:
    errors = {row_id: one.grade.metrics["cer"] for row_id, one in column.marks.items()}
    gaps = {
        other.arm.mode: found
        for _, other, found in attempts
        if found and found.kind == "modality" and (other.model, other.arm.config) == (column.model, column.arm.config)
        if other.arm.ways["fast"] == column.arm.ways["fast"]
    }
    gap = gaps[min(gaps, key=len)] if gaps else None  # of the plainest way in which these pages were asked
    lost = [errors[row_id] for row_id in gap.lost_ids if row_id in errors] if gap else []
    return Reading(
        model=column.model,
        config=column.arm.name,
        caveats=caveats(column),
        rows=len(errors),
        cer=fmean(errors.values()),
        exact=sum(error == 0 for error in errors.values()),
        lost_and_misread=sum(error > 0 for error in lost) if gap else None,
        lost_but_read=sum(error == 0 for error in lost) if gap else None,
    )


def _rankings(columns: Sequence[Column]) -> Iterator[Ranking]:
    models = list(dict.fromkeys(column.model for column in columns))
    settings: dict[str, dict[tuple[str, str], dict[str, Column]]] = defaultdict(lambda: defaultdict(dict))
    for column in columns:
        setting = column.arm.config.removeprefix(f"{column.arm.task}_")
        settings[setting][column.model, column.arm.mode][column.arm.task] = column
    for setting, entrants in settings.items():
        tasks = list(dict.fromkeys(task for entered in entrants.values() for task in entered))
        if len(models) < 2 and (len(entrants) < 2 or len(tasks) < 2):
            continue
        averaged = [task for task in tasks if _comparable([entered.get(task) for entered in entrants.values()])]
        absent = [model for model in models if all(model != entrant for entrant, _ in entrants)]
        standings = []
        for (model, mode), entered in [*entrants.items(), *(((model, ""), {}) for model in absent)]:
            scores = {task: entered[task].sheet.score() if task in entered else None for task in tasks}
            average = fmean(scores[task] or 0.0 for task in averaged) if averaged and entered else None
            standings.append(Standing(model=model, mode=mode, scores=scores, average=average))
        yield Ranking(setting=setting, averaged=averaged, standings=standings)


def _comparable(columns: Sequence[Column | None]) -> bool:
    kinds = {(one.arm.sample, frozenset(one.sheet.subsets)) if one and one.sheet.marks else None for one in columns}
    return len(kinds) == 1 and None not in kinds
