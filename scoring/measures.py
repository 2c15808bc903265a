"""From graded rows to the scores of subsets and tasks, on a scale of 0 to 1.

Every measure is a function of how often each row is counted, so one matrix product scores many resamples.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import UsageError
from .custom import OWN_RULE
from .grading import CODE_METRICS, Grade, Row, read_meta

Floats = NDArray[np.float64]
# Takes the counts of each row, as (resamples, rows). Gives named figures, each (resamples,); "score" is among them.
Figures = Callable[[Floats], dict[str, Floats]]

_MOST_SIMILAR = 5.0


@dataclass(frozen=True, slots=True)
class Mark:
    """A grade, with what the measures need of its row."""

    id: str
    subset: str
    grade: Grade
    measure: str = "mean"
    gold: str = ""
    labels: tuple[str, ...] = ()
    positive: str = ""
    group: str = ""  # rows that are one question, as MultiRC's candidates are
    source_split: str = ""
    runs_code: bool = False


def mark(row: Row, grade: Grade) -> Mark:
    if "cer" in grade.metrics:  # a transcript, which the task's own measure does not apply to
        return Mark(row["id"], row["subset"], grade, group=row["id"])
    meta = read_meta(row)
    measure = "mean" if grade.rule == OWN_RULE else meta.get("measure", "mean")
    if measure not in _MEASURES:
        raise UsageError(f"row {row['id']} has the unknown measure {measure!r}. Use one of: {', '.join(_MEASURES)}.")
    return Mark(
        row["id"],
        row["subset"],
        grade,
        measure,
        gold=row["answer"],
        labels=tuple(row["choices"]) if measure == "accuracy_macro_f1" else (),
        positive=meta.get("positive", ""),
        group=json.dumps(meta["group"]) if "group" in meta else row["id"],
        source_split=meta.get("source_split", ""),
        runs_code=meta.get("metric") in CODE_METRICS and grade.rule != OWN_RULE,
    )


class Sheet:
    """The marks of one config.

    If some code was not run, every code row is left out and listed in `unscored`. Rows that the machine failed to
    grade are left out too, and listed in `failed`.
    """

    def __init__(self, marks: Iterable[Mark], average: str = "rows") -> None:
        marks = list(marks)
        self.failed = [one for one in marks if one.grade.failed]
        marks = [one for one in marks if not one.grade.failed]
        code_was_run = all(one.grade.score is not None for one in marks)
        self.average = average
        self.marks = [one for one in marks if code_was_run or not one.runs_code]
        self.unscored = [] if code_was_run else [one for one in marks if one.runs_code]
        # MNLI is one subset with two source splits, which are measured apart.
        places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, one in sorted(enumerate(self.marks), key=lambda pair: pair[1].id):
            places[one.subset, one.source_split].append(place)
        self._parts: dict[str, list[tuple[list[int], Figures]]] = {one.subset: [] for one in self.marks}
        for (subset, _), rows in places.items():
            members = [self.marks[place] for place in rows]
            self._parts[subset].append((rows, _MEASURES[members[0].measure](members)))

    @property
    def subsets(self) -> list[str]:
        return list(self._parts)

    def of(self, subset: str | None = None) -> list[Mark]:
        return [one for one in self.marks if subset in (None, one.subset)]

    def only(self, ids: Iterable[str]) -> "Sheet":
        wanted = set(ids)
        return Sheet((one for one in self.marks if one.id in wanted), self.average)

    def score(self, subset: str | None = None) -> float | None:
        """Return the score of one subset, or of the task, or None if no row of it was scored."""
        return self.figures(subset).get("score")

    def figures(self, subset: str | None = None) -> dict[str, float]:
        """Return the "score" and the figures beside it, such as "f1". The task has those that its subsets share."""
        figures = self._measured(np.ones((1, len(self.marks)))).get(subset, {})
        return {name: float(values[0]) for name, values in figures.items()}

    def unanswered(self, subset: str | None = None) -> int:
        return sum(one.grade.extracted is None for one in self.of(subset))

    def resampled(self, counts: Floats) -> dict[str | None, Floats]:
        """Return each resample's score, by subset and under None for the task. `counts` is (resamples, marks)."""
        return {subset: figures["score"] for subset, figures in self._measured(counts).items()}

    def _measured(self, counts: Floats) -> dict[str | None, dict[str, Floats]]:
        by_rows = self.average == "rows"
        combined: dict[str | None, dict[str, Floats]] = {}
        weights = []
        for subset, parts in self._parts.items():
            sizes = [len(rows) if by_rows else 1 for rows, _ in parts]
            combined[subset] = _average([figures(counts[:, rows]) for rows, figures in parts], sizes)
            weights.append(sum(sizes) if by_rows else 1)
        if combined:
            combined[None] = _average(list(combined.values()), weights)
        return combined


def _average(figures: Sequence[Mapping[str, Floats]], weights: Sequence[int]) -> dict[str, Floats]:
    shared = [name for name in figures[0] if all(name in other for other in figures)]
    return {name: np.average([one[name] for one in figures], axis=0, weights=weights) for name in shared}


def _column(values: Iterable[Any]) -> Floats:
    return np.fromiter(values, float)


def _ratio(top: Floats, bottom: Floats, undefined: float = 0.0) -> Floats:
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), undefined)


def _share(counts: Floats, values: Floats) -> Floats:
    return _ratio(counts @ values, counts.sum(axis=1))


def _mean(marks: Sequence[Mark]) -> Figures:
    columns = {"score": _column(one.grade.score for one in marks)}
    for name in marks[0].grade.metrics:
        if all(name in one.grade.metrics for one in marks):
            columns[name] = _column(one.grade.metrics[name] for one in marks)
    return lambda counts: {name: _share(counts, values) for name, values in columns.items()}


def _accuracy_f1(marks: Sequence[Mark], macro: bool = False) -> Figures:
    right = _column(one.grade.score for one in marks)
    labels = sorted({*marks[0].labels, *(one.gold for one in marks)}) if macro else [marks[0].positive]
    gold = np.array([[one.gold == label for label in labels] for one in marks], float)
    said = np.array([[_says(one, label) for label in labels] for one in marks], float)

    def figures(counts: Floats) -> dict[str, Floats]:
        support = counts @ (gold + said)
        each = _ratio(2 * counts @ (gold * said), support)
        # A label that is neither gold nor said has no F1, and if there is no other, nothing was got wrong.
        f1 = _ratio(each.sum(axis=1), (support > 0).sum(axis=1), undefined=1.0)
        accuracy = _share(counts, right)
        f1 = np.where(accuracy > 0, f1, 0.0)
        return {"score": (accuracy + f1) / 2, "accuracy": accuracy, "macro_f1" if macro else "f1": f1}

    return figures


def _says(one: Mark, label: str) -> bool:
    """Return whether the label was given. No answer counts as every wrong label, so it never beats a wrong one."""
    return one.gold != label if one.grade.extracted is None else one.grade.extracted == label


def _multirc(marks: Sequence[Mark]) -> Figures:
    binary = _accuracy_f1(marks)
    groups = np.unique([one.group or one.id for one in marks], return_inverse=True)[1]
    weight = 1 / np.bincount(groups)[groups]  # a question counts once, however many candidates it has
    whole = np.bincount(groups, _column(one.grade.score != 1 for one in marks))[groups] == 0

    def figures(counts: Floats) -> dict[str, Floats]:
        f1a, em = binary(counts)["f1"], _share(counts * weight, whole.astype(float))
        return {"score": (f1a + em) / 2, "f1a": f1a, "em": em}

    return figures


def _matthews(marks: Sequence[Mark]) -> Figures:
    gold = _column(one.gold == one.positive for one in marks)
    said = _column(_says(one, one.positive) for one in marks)
    answered = _column(one.grade.extracted is not None for one in marks)
    # Matthews correlation is Pearson's, of two binary variables.
    return lambda counts: {"score": _floored(_pearson(counts, gold, said), counts, answered)}


def _pearson_spearman(marks: Sequence[Mark]) -> Figures:
    gold = _column(float(one.gold) for one in marks)
    answered = _column(one.grade.extracted is not None for one in marks)
    farthest = np.where(gold > _MOST_SIMILAR / 2, 0.0, _MOST_SIMILAR)
    said = np.where(answered, _column(float(one.grade.extracted or 0) for one in marks), farthest)

    def figures(counts: Floats) -> dict[str, Floats]:
        pearson = _floored(_pearson(counts, gold, said), counts, answered)
        spearman = _floored(_pearson(counts, _ranks(counts, gold), _ranks(counts, said)), counts, answered)
        return {"score": (pearson + spearman) / 2, "pearson": pearson, "spearman": spearman}

    return figures


def _floored(correlation: Floats, counts: Floats, answered: Floats) -> Floats:
    """Scale a negative correlation by the share answered, so that silence scores 0 and not -1."""
    return np.where(correlation < 0, correlation * _share(counts, answered), correlation) + 0.0


def _pearson(counts: Floats, x: Floats, y: Floats) -> Floats:
    weights = counts / counts.sum(axis=1, keepdims=True)
    x = x - (weights * x).sum(axis=1, keepdims=True)
    y = y - (weights * y).sum(axis=1, keepdims=True)
    spread = np.sqrt((weights * x * x).sum(axis=1) * (weights * y * y).sum(axis=1))
    # Rounding leaves a constant with a spread of about 1e-16.
    return np.clip(_ratio((weights * x * y).sum(axis=1), np.where(spread > 1e-9, spread, 0.0)), -1, 1)


def _ranks(counts: Floats, values: Floats) -> Floats:
    """Return the rank of each value in each resample. Ties share their mean rank."""
    level = np.unique(values, return_inverse=True)[1]
    tied = np.stack([np.bincount(level, row) for row in counts])
    ranks: Floats = (tied.cumsum(axis=1) - tied / 2)[:, level]
    return ranks


_MEASURES: dict[str, Callable[[Sequence[Mark]], Figures]] = {
    "mean": _mean,
    "matthews": _matthews,
    "accuracy_f1": _accuracy_f1,
    "accuracy_macro_f1": partial(_accuracy_f1, macro=True),
    "pearson_spearman": _pearson_spearman,
    "multirc": _multirc,
}


def shown(name: str, value: float) -> str:
    """Return a figure as it is printed: in percent, but for the recipe's two, which keep their own scales."""
    return {"recipe_acc": f"{value:.2f}", "recipe_anls": f"{value:.4f}"}.get(name, f"{100 * value:.2f}")
