"""Every figure of a report, as plain data. report.json is this, and the other formats only lay it out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from ...scoring.grading import package_notes
from .columns import Column
from .comparisons import Comparison, Cost, Side, compare
from .pairs import pairs

FEW_ROWS = 30


@dataclass(frozen=True, kw_only=True)
class Score:
    rows: int  # that were scored
    score: float | None
    figures: dict[str, float]
    no_answer: int


@dataclass(frozen=True, kw_only=True)
class ToolUse:
    rows_with_calls: int
    calls: int
    crops: int
    selections: int
    failed_calls: int
    stopped: dict[str, int]  # rows that ended at a limit, by limit


@dataclass(frozen=True, kw_only=True)
class Result:
    model: str
    config: str
    task: str
    modality: str
    prompt: str
    style: str
    mode: str
    sample: bool  # the built-in sample data
    partial: bool
    caveats: list[str]
    planned: int
    answered: int
    failed: int
    cut_off: int
    unscored: int  # code that was not run
    overall: Score
    subsets: dict[str, Score]
    cost: Cost
    tools: ToolUse | None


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
    models: list[str]
    notes: list[str]
    results: list[Result]
    comparisons: list[Comparison]
    rankings: list[Ranking]
    readings: list[Reading]


def summarise(columns: Sequence[Column]) -> Summary:
    attempts = [(base, other, compare(kind, base, other)) for kind, base, other in pairs(columns)]
    comparisons = [found for _, _, found in attempts if found]
    notes = list(_notes(columns, comparisons))
    for base, other, found in attempts:
        if found and (flags := _unequal_settings(base, other, found.kind)):
            notes.append(f"{base.arm.name} and {other.arm.name} were not asked alike: they differ in {flags}.")
        if not found and base.sheet.marks and other.sheet.marks:
            notes.append(f"{base.arm.name} and {other.arm.name} share no scored question, and are not compared.")
    answering = [column for column in columns if not column.arm.transcribe]
    return Summary(
        models=list(dict.fromkeys(column.model for column in columns)),
        notes=list(dict.fromkeys(notes)),
        results=[_result(column) for column in answering],
        comparisons=comparisons,
        rankings=list(_rankings(answering)),
        readings=[_reading(one, comparisons) for one in columns if one.arm.transcribe and one.marks],
    )


def _unequal_settings(base: Column, other: Column, kind: str) -> str:
    """What else, beside the trait compared, may explain a difference."""
    first, second = base.arm, other.arm
    same_mode = first.tools == second.tools
    differs = {
        "--max-tokens": same_mode and first.max_tokens != second.max_tokens,
        "--system-prompt": same_mode and first.system_prompt != second.system_prompt,
        "--processor": kind != "model" and first.modality != "text" and first.processor != second.processor,
        "the back end": (base.runs[0].server is None) != (other.runs[0].server is None),
    }
    return " and ".join(filter(differs.get, differs))


def _caveats(column: Column) -> list[str]:
    """Every way in which a score is not that of the whole benchmark."""
    arm, subsets = column.arm, column.arm.subsets.values()
    marks = {
        "sample data": arm.sample,
        "partial": len(column.replies) < len(column.rows),
        "limited": any(subset.limit or subset.release_limit for subset in subsets),
        f"{len(subsets)} of {len(arm.all_subsets)} subsets": len(subsets) < len(arm.all_subsets),
        f"without {', '.join(arm.absent)}": arm.absent,
        "code not run": column.sheet.unscored,
    }
    return [name for name, holds in marks.items() if holds]


def _notes(columns: Sequence[Column], comparisons: Sequence[Comparison]) -> Iterator[str]:
    several = len({column.model for column in columns}) > 1
    for column in columns:
        name = f"{column.model}, {column.arm.name}" if several else column.arm.name
        if column.arm.sample:
            yield "Sample data: these rows test the pipeline, and their scores say nothing about a benchmark."
        if len(column.replies) < len(column.rows):
            failed = f" ({len(column.failed):,} failed)" if column.failed else ""
            yield (
                f"Partial: {name} has replies to {len(column.replies):,} of {len(column.rows):,} rows{failed}. "
                "The others are left out, not counted as wrong; evaluate again to ask them."
            )
        for subset in column.arm.subsets.values():
            if subset.limit:
                yield f"Limited: a sample drawn with --limit {subset.limit} (rows a subset) and --seed {subset.seed}."
            if subset.release_limit:
                yield f"Limited: the release holds only the first {subset.release_limit:,} rows of a subset."
        if column.sheet.unscored:
            yield f"{name}: code is not scored until evaluate or report is given --run-code."
        for note in package_notes(one.grade for one in column.marks.values()):
            yield f"{name}: {note} Install it, and report again with --run-code."
        if cut_off := sum(bool(reply.get("cut_off")) for reply in column.replies.values()):
            yield f"{name}: {cut_off:,} of the replies were cut off at --max-tokens {column.arm.max_tokens}."
        if column.repeated:
            yield f"{name}: {column.repeated:,} rows were answered in several runs, and the first run's replies count."
        yield from (f"{column.model}: {note}." for run in column.runs for note in run.notes)
    if any(comparison.overall.rows < FEW_ROWS for comparison in comparisons):
        yield f"On fewer than {FEW_ROWS} rows an interval is rough, and too narrow when few rows changed: heed p."


def _score(column: Column, subset: str | None) -> Score:
    sheet = column.sheet
    figures = sheet.figures(subset)
    score = figures.pop("score", None)
    return Score(rows=len(sheet.of(subset)), score=score, figures=figures, no_answer=sheet.unanswered(subset))


def _result(column: Column) -> Result:
    arm, replies = column.arm, list(column.replies.values())
    return Result(
        model=column.model,
        config=arm.name,
        task=arm.task,
        modality=arm.modality,
        prompt=arm.prompt,
        style=arm.style,
        mode=arm.mode,
        sample=arm.sample,
        partial=len(replies) < len(column.rows),
        caveats=_caveats(column),
        planned=len(column.rows),
        answered=len(replies),
        failed=len(column.failed),
        cut_off=sum(bool(reply.get("cut_off")) for reply in replies),
        unscored=len(column.sheet.unscored),
        overall=_score(column, None),
        subsets={name: _score(column, name) for name in arm.subsets},
        cost=Cost.of(replies),
        tools=_tool_use(column) if arm.tools else None,
    )


def _tool_use(column: Column) -> ToolUse:
    replies = column.replies.values()
    calls = [[turn for turn in reply.get("turns", ()) if "result" in turn] for reply in replies]
    kinds = Counter(turn.get("tool") for turns in calls for turn in turns)
    return ToolUse(
        rows_with_calls=sum(map(bool, calls)),
        calls=kinds.total(),
        crops=kinds["crop"],
        selections=kinds["select"],
        failed_calls=kinds[None],
        stopped=dict(Counter(reply["stopped"] for reply in replies if "stopped" in reply)),
    )


def _reading(column: Column, comparisons: Sequence[Comparison]) -> Reading:
    errors = {row_id: one.grade.metrics["cer"] for row_id, one in column.marks.items()}
    answers = Side(model=column.model, config=column.arm.name.replace("+transcribe", ""))
    gap = next((one for one in comparisons if one.kind == "modality" and one.other == answers), None)
    lost = [errors[row_id] for row_id in gap.lost_ids if row_id in errors] if gap else []
    return Reading(
        model=column.model,
        config=column.arm.name,
        caveats=_caveats(column),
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
