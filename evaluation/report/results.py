"""The figures of one model in one condition: its scores, what blind answers would score, and its cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Any

from ...release.manifest import counted
from ...scoring.grading import Grade, Row, read_meta
from ...scoring.measures import Mark, Sheet
from ..runs.journal import Record
from .graded import Graded
from .published import published_score
from .statistics import CORRELATIONS, Clusters, Interval, score_intervals, scores

UNCHECKED = "it could not be checked that the model got the whole prompt"
LOST_PROMPTS = "the server cut prompts or dropped images"

# The settings of a condition that its name does not spell out.
_ASKED = ("max_tokens", "prefill", "image_prompt", "system_prompt", "processor", "request", "boxes")


@dataclass(frozen=True, kw_only=True)
class Score:
    rows: int  # that were scored
    clusters: int  # independent units among them
    score: float | None
    interval: Interval | None
    chance: float | None = None  # of guessing among the options
    majority: float | None = None  # of always giving the commonest answer
    abstain: float | None = None  # of always saying that there is no answer, where the task allows that
    figures: dict[str, float]  # beside the score, such as "f1", and "official" for the benchmark's own rule
    no_answer: int
    published: float | None = None  # the paper's score of this model, from other pages and prompts
    left_out: int = 0  # rows that the release lacks, because their picture or video is absent or damaged


@dataclass(frozen=True)
class Cost:
    """Totals. Each is None unless every reply came with its count."""

    seconds: float
    prompt_tokens: int | None  # over all turns, so with whatever tools returned
    completion_tokens: int | None
    image_tokens: int | None  # this and the text tokens make up the prompt tokens
    text_tokens: int | None
    reasoning_tokens: int | None  # of the replies that had any
    read_page_tokens: int | None  # of the text that read_page returned, if it was called
    cpu_seconds: float | None
    image_tokens_estimated: bool  # by the model's profile, as a server does not count them apart

    @classmethod
    def of(cls, replies: Sequence[Record]) -> "Cost":
        def total(name: str) -> Any:
            counts: list[Any] = [reply.get(name) for reply in replies]
            return None if None in counts else sum(counts)

        pages_read = (call for reply in replies for call in _calls(reply) if call.get("tool") == "read_page")
        return cls(
            seconds=sum(reply["seconds"] for reply in replies),
            prompt_tokens=total("prompt_tokens"),
            completion_tokens=total("completion_tokens"),
            image_tokens=total("image_tokens"),
            text_tokens=total("text_tokens"),
            reasoning_tokens=sum(reply.get("reasoning_tokens") or 0 for reply in replies) or None,
            read_page_tokens=sum(call.get("tokens") or 0 for call in pages_read) or None,
            cpu_seconds=total("cpu_seconds") if replies else None,
            image_tokens_estimated=any(reply.get("estimated") for reply in replies),
        )


@dataclass(frozen=True, kw_only=True)
class ToolUse:
    rows_with_calls: int
    calls: int
    crops: int
    selections: int
    pages_read: int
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
    rules: dict[str, int]  # replies, by the extraction rule that decided
    overall: Score
    subsets: dict[str, Score]
    cost: Cost
    tools: ToolUse | None
    type_size: TypeSize | None

    @property
    def shown_as(self) -> str:
        return " ".join(filter(None, (self.style, self.modality))) + self.mode

    def per_row(self, total: float | None) -> float | None:
        return total / self.answered if total is not None and self.answered else None


def result(graded: Graded) -> Result:
    """Return every figure of one model in one condition."""
    condition, sheet, replies = graded.condition, graded.sheet, list(graded.replies.values())
    found = measure(sheet, graded.clusters, condition.subsets, None if condition.transcribe else graded.rows)
    for subset, score in found.items():
        left_out = sum(one.left_out for name, one in condition.subsets.items() if subset in (None, name))
        published = published_score(graded.runs[0].model, condition, subset)
        found[subset] = replace(score, left_out=left_out, published=published)
    return Result(
        model=graded.model,
        config=condition.name,
        task=condition.task,
        modality=condition.modality,
        prompt=condition.prompt,
        style=condition.style,
        mode=condition.mode,
        asked={name: getattr(condition, name) for name in _ASKED},
        sample=condition.sample,
        partial=len(replies) < len(graded.rows) or bool(sheet.failed),
        caveats=caveats(graded),
        planned=len(graded.rows),
        answered=len(replies),
        failed=len(graded.failed),
        cut_off=len(graded.cut_off),
        cut_off_thinking=graded.cut_off_thinking,
        unscored=len(sheet.unscored),
        ungraded=len(sheet.failed),
        rules=rule_counts(sheet),
        overall=found[None],
        subsets={name: found[name] for name in condition.subsets},
        cost=Cost.of(replies),
        tools=_tool_use(replies) if condition.tools else None,
        type_size=_type_size(list(graded.rows.values())),
    )


def measure(
    sheet: Sheet, clusters: Clusters, subsets: Iterable[str], rows: Mapping[str, Row] | None
) -> dict[str | None, Score]:
    """Return the score of each subset, and under None that of the task. Given `rows`, it has the blind levels too."""
    intervals = score_intervals(sheet, clusters)
    blind = {"chance": _chance, "majority": _majority, "abstain": _abstain}
    levels = {name: level(sheet, rows) for name, level in blind.items()} if rows else {}
    found = {}
    for subset in (None, *subsets):
        figures, marks = sheet.figures(subset), sheet.of(subset)
        found[subset] = Score(
            rows=len(marks),
            clusters=len({clusters[one.id] for one in marks}),
            score=figures.pop("score", None),
            interval=intervals.get(subset),
            figures=figures,
            no_answer=sheet.unanswered(subset),
            **{name: level[subset] for name, level in levels.items() if subset in level},
        )
    return found


def rule_counts(sheet: Sheet) -> dict[str, int]:
    return dict(Counter(one.grade.rule for one in sheet.marks if one.grade.rule).most_common())


def caveats(graded: Graded) -> list[str]:
    """Return every way in which a score is not plainly that of the whole benchmark."""
    condition, sheet, subsets = graded.condition, graded.sheet, graded.condition.subsets.values()
    left_out, absent = sum(subset.left_out for subset in subsets), condition.absent
    holds = {
        "sample data": condition.sample,
        "train rows": condition.split != "test",
        "partial": len(graded.replies) < len(graded.rows),
        "limited": any(subset.limit or subset.release_limit for subset in subsets),
        f"{len(subsets)} of {len(condition.all_subsets)} subsets": len(subsets) < len(condition.all_subsets),
        f"without {', '.join(absent) if len(absent) <= 3 else f'{len(absent)} subsets'}": absent,
        f"{counted(left_out, 'row')} left out": left_out,
        "unexpected row count": any(subset.miscounts for subset in subsets),
        f"{len(graded.cut_off):,} cut off": graded.cut_off,
        "code not run": sheet.unscored,
        "code judged by an older scorer": graded.old_verdicts and not sheet.unscored,
        f"{len(sheet.failed):,} not graded": sheet.failed,
        UNCHECKED: graded.unchecked,
        LOST_PROMPTS: graded.lost_prompts,
    }
    return [name for name in holds if holds[name]]


def _chance(sheet: Sheet, rows: Mapping[str, Row]) -> Mapping[str | None, Any]:
    """Return what guessing scores. A subset is absent unless all its rows have options, and the task likewise."""
    guesses = [replace(one, measure="mean", grade=Grade("", _row_chance(one, rows[one.id]))) for one in sheet.marks]
    open_ended = {one.subset for one in guesses if one.grade.score is None}
    levels = scores(Sheet((one for one in guesses if one.subset not in open_ended), sheet.average))
    return {subset: level for subset, level in levels.items() if subset or not open_ended}


def _row_chance(one: Mark, row: Row) -> float | None:
    if one.measure != "mean":  # an F1 has no chance level for a single row
        return 0.0 if one.measure in CORRELATIONS else None
    meta = read_meta(row)
    if isinstance(stated := meta.get("chance"), int | float) and 0 <= stated <= 1:
        return float(stated)
    if not (choices := row["choices"]):
        return None
    if meta.get("metric") == "choice" and "," in row["answer"]:  # the right set among all sets of options
        return float(1 / (2 ** len(choices) - 1))
    return min(1.0, max(1, len(set(row["answers"]) & set(choices))) / len(choices))


def _majority(sheet: Sheet, rows: Mapping[str, Row]) -> Mapping[str | None, Any]:
    golds: dict[str, Counter[str]] = defaultdict(Counter)
    for one in sheet.marks:
        golds[one.subset][one.gold] += 1
    # An answer that is right only once is no majority, though on a few rows it would look like one.
    if all(max(counts.values()) == 1 for counts in golds.values()):
        return {}
    commonest = {subset: counts.most_common(1)[0][0] for subset, counts in golds.items()}
    return _scores_of([commonest[one.subset] for one in sheet.marks], sheet, rows)


def _abstain(sheet: Sheet, rows: Mapping[str, Row]) -> Mapping[str | None, Any]:
    words = [read_meta(rows[one.id]).get("abstain", "") for one in sheet.marks]
    return _scores_of(words, sheet, rows) if all(words) else {}


def _scores_of(answers: Sequence[str], sheet: Sheet, rows: Mapping[str, Row]) -> dict[str | None, float]:
    """Return the scores if the sheet's rows got these answers."""
    marks = (
        replace(one, grade=Grade(answer, float(answer == one.gold or answer in rows[one.id]["answers"])))
        for one, answer in zip(sheet.marks, answers, strict=True)
    )
    return scores(Sheet(marks, sheet.average))


def _calls(reply: Record) -> list[Record]:
    return [turn for turn in reply.get("turns", ()) if "result" in turn]


def _tool_use(replies: Sequence[Record]) -> ToolUse:
    kinds = Counter(call.get("tool") for reply in replies for call in _calls(reply))
    return ToolUse(
        rows_with_calls=sum(bool(_calls(reply)) for reply in replies),
        calls=kinds.total(),
        crops=kinds["crop"],
        selections=kinds["select"],
        pages_read=kinds["read_page"],
        failed_calls=kinds[None],
        stopped=dict(Counter(reply["stopped"] for reply in replies if "stopped" in reply)),
    )


def _type_size(rows: Sequence[Record]) -> TypeSize | None:
    if not (sizes := [row["type_size"] for row in rows if row.get("type_size")]):
        return None
    budgets = [row["budget"] for row in rows if row.get("budget")]
    budget, used = (fmean(one[name] for one in budgets) if budgets else None for name in ("budget", "used"))
    return TypeSize(least=min(sizes), median=median(sizes), most=max(sizes), budget=budget, used=used)
