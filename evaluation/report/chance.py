"""What a model scores without reading anything."""

from collections import Counter, defaultdict
from dataclasses import replace

from ...scoring.grading import Grade, read_meta
from ...scoring.measures import Mark, Sheet
from ..runs.journal import Record
from .columns import Column
from .statistics import CORRELATIONS


def chance_levels(column: Column) -> dict[str | None, float | None]:
    """The expected score of guessing among each row's options, by subset, and under None for the task.

    A subset is absent unless all its rows have options, and the task unless all its subsets are there.
    """
    if column.arm.transcribe:
        return {}
    sheet, rows = column.sheet, column.rows
    guesses = [replace(one, measure="mean", grade=Grade("", _chance(one, rows[one.id]))) for one in sheet.marks]
    open_ended = {one.subset for one in guesses if one.grade.score is None}
    guesser = Sheet((one for one in guesses if one.subset not in open_ended), sheet.average)
    return {subset: guesser.score(subset) for subset in (*guesser.subsets, *([] if open_ended else [None]))}


def majority_levels(column: Column) -> dict[str | None, float | None]:
    """The score of giving each subset's commonest answer to all its rows."""
    sheet, rows = column.sheet, column.rows
    golds: dict[str, Counter[str]] = defaultdict(Counter)
    for one in sheet.marks:
        golds[one.subset][one.gold] += 1
    # An answer that is right only once is no majority, though on a few rows it would look like one.
    if column.arm.transcribe or all(max(counts.values()) == 1 for counts in golds.values()):
        return {}
    commonest = {subset: counts.most_common(1)[0][0] for subset, counts in golds.items()}
    repeater = Sheet((_repeating(one, rows[one.id], commonest[one.subset]) for one in sheet.marks), sheet.average)
    return {subset: repeater.score(subset) for subset in (*repeater.subsets, None)}


def _chance(one: Mark, row: Record) -> float | None:
    meta = read_meta(row)
    if one.measure in CORRELATIONS:
        return 0.0
    if one.measure != "mean":  # an F1 has no chance level for a single row
        return None
    if isinstance(stated := meta.get("chance"), int | float) and 0 <= stated <= 1:
        return float(stated)
    if not (choices := row["choices"]):
        return None
    if meta.get("metric") == "choice" and "," in row["answer"]:  # the right set among all sets of options
        return float(1 / (2 ** len(choices) - 1))
    return min(1.0, max(1, len(set(row["answers"]) & set(choices))) / len(choices))


def _repeating(one: Mark, row: Record, answer: str) -> Mark:
    return replace(one, grade=Grade(answer, float(answer == row["answer"] or answer in row["answers"])))
