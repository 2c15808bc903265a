"""The figures of one column."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from .chance import chance_levels, majority_levels
from .columns import Column
from .costs import Cost
from .notes import caveats
from .statistics import Interval, score_intervals

# The settings of an arm that its name does not spell out.
_ASKED = ("max_tokens", "prefill", "image_prompt", "system_prompt", "processor", "request", "boxes")


@dataclass(frozen=True, kw_only=True)
class Score:
    rows: int  # that were scored
    score: float | None
    interval: Interval | None
    chance: float | None  # of guessing among the options
    majority: float | None  # of always giving the commonest answer
    figures: dict[str, float]
    no_answer: int
    left_out: int  # rows that the release lacks, because their picture or video is absent or damaged


@dataclass(frozen=True, kw_only=True)
class ToolUse:
    rows_with_calls: int
    calls: int
    crops: int
    selections: int
    failed_calls: int
    stopped: dict[str, int]  # rows that ended at a limit, by limit


@dataclass(frozen=True, kw_only=True)
class TypeSize:
    """In pixels, over the rows that were drawn."""

    least: float
    median: float
    most: float
    budget: float | None  # this and `used` are means a row, in image tokens
    used: float | None


@dataclass(frozen=True, kw_only=True)
class Result:
    model: str
    config: str
    task: str
    modality: str
    prompt: str
    style: str
    mode: str
    asked: dict[str, Any]
    sample: bool  # the built-in sample data
    partial: bool
    caveats: list[str]
    planned: int
    answered: int
    failed: int
    cut_off: int
    cut_off_thinking: int  # of those cut off, the replies that never got to an answer
    unscored: int  # code that was not run
    ungraded: int  # code that this machine failed to run
    overall: Score
    subsets: dict[str, Score]
    cost: Cost
    tools: ToolUse | None
    type_size: TypeSize | None


def result(column: Column) -> Result:
    arm, replies, scores = column.arm, list(column.replies.values()), _scores(column)
    return Result(
        model=column.model,
        config=arm.name,
        task=arm.task,
        modality=arm.modality,
        prompt=arm.prompt,
        style=arm.style,
        mode=arm.mode,
        asked={name: getattr(arm, name) for name in _ASKED},
        sample=arm.sample,
        partial=len(replies) < len(column.rows) or bool(column.sheet.failed),
        caveats=caveats(column),
        planned=len(column.rows),
        answered=len(replies),
        failed=len(column.failed),
        cut_off=column.count("cut_off"),
        cut_off_thinking=column.count("cut_off_thinking"),
        unscored=len(column.sheet.unscored),
        ungraded=len(column.sheet.failed),
        overall=scores[None],
        subsets={name: scores[name] for name in arm.subsets},
        cost=Cost.of(replies),
        tools=_tool_use(column) if arm.tools else None,
        type_size=type_size(column),
    )


def _scores(column: Column) -> dict[str | None, Score]:
    sheet, subsets = column.sheet, column.arm.subsets
    intervals, chance, majority = score_intervals(sheet), chance_levels(column), majority_levels(column)
    scores = {}
    for subset in (None, *subsets):
        figures = sheet.figures(subset)
        scores[subset] = Score(
            rows=len(sheet.of(subset)),
            score=figures.pop("score", None),
            interval=intervals.get(subset),
            chance=chance.get(subset),
            majority=majority.get(subset),
            figures=figures,
            no_answer=sheet.unanswered(subset),
            left_out=sum(one.left_out for name, one in subsets.items() if subset in (None, name)),
        )
    return scores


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


def type_size(column: Column) -> TypeSize | None:
    if not (sizes := [row["type_size"] for row in column.rows.values() if row.get("type_size")]):
        return None
    budgets = [row["budget"] for row in column.rows.values() if row.get("budget")]
    budget, used = (fmean(one[name] for one in budgets) if budgets else None for name in ("budget", "used"))
    return TypeSize(least=min(sizes), median=median(sizes), most=max(sizes), budget=budget, used=used)
