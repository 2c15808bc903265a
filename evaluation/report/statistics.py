"""How sure a score is, and a difference between two sets of answers to the same rows."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...scoring.measures import Floats, Sheet

RESAMPLES = 2000
CORRELATIONS = ("matthews", "pearson_spearman")
Interval = tuple[float, float]


def mcnemar(lost: int, won: int) -> float:
    """The exact two-sided p: how often fair coins would split the rows that changed at least this unevenly."""
    changed = lost + won
    all_orders = math.lgamma(changed + 1) - changed * math.log(2)
    tail = (all_orders - math.lgamma(k + 1) - math.lgamma(changed - k + 1) for k in range(min(lost, won) + 1))
    return min(1.0, 2 * math.fsum(map(math.exp, tail)))


def intervals(base: Sheet, other: Sheet) -> dict[str | None, Interval]:
    """The 95% paired bootstrap interval of `other` minus `base`, by subset, and under None for the task.

    Both sheets hold the same ids. One question has no spread, and so no interval.
    """
    first, second = base.bootstrap(RESAMPLES), other.bootstrap(RESAMPLES)
    gaps = {name: (other.score(name) or 0.0) - (base.score(name) or 0.0) for name in base.subsets}
    widest = 1 - _lowest_score(base)
    return _intervals(base, gaps, {name: second[name] - first[name] for name in gaps}, (-widest, widest))


def score_intervals(sheet: Sheet) -> dict[str | None, Interval]:
    """The same for the score of one sheet."""
    scores = {name: sheet.score(name) or 0.0 for name in sheet.subsets}
    return _intervals(sheet, scores, sheet.bootstrap(RESAMPLES), (_lowest_score(sheet), 1))


def _lowest_score(sheet: Sheet) -> int:
    return -1 if any(one.measure in CORRELATIONS for one in sheet.marks) else 0


def _intervals(
    sheet: Sheet, values: Mapping[str, float], draws: Mapping[Any, Floats], limits: Interval
) -> dict[str | None, Interval]:
    rows = Counter(one.subset for one in sheet.marks)
    questions = Counter(subset for subset, _ in {(one.subset, one.group or one.id) for one in sheet.marks})
    resampled = {}
    for name, value in values.items():
        if (count := questions[name]) > 1:
            # The bootstrap of n questions has (n - 1) / n of the true variance, which matters in a small sample.
            resampled[name] = value + (draws[name] - value) * math.sqrt(count / (count - 1))
    found: dict[str | None, Interval] = {
        name: _ends(values[name], spread, questions[name], limits) for name, spread in resampled.items()
    }

    # Subsets of one question each, as `--limit 1` gives, are resampled among themselves.
    lone = [name for name in values if name not in resampled]
    if not resampled and len(lone) < 2:
        return {}
    pool = np.array([values[name] for name in lone])
    random = np.random.default_rng(0)
    for name in lone:
        stretch = math.sqrt(len(lone) / max(len(lone) - 1, 1))
        resampled[name] = values[name] + (random.choice(pool, RESAMPLES) - pool.mean()) * stretch
    weights = [rows[name] if sheet.average == "rows" else 1 for name in values]
    task = np.average([resampled[name] for name in values], axis=0, weights=weights)
    found[None] = _ends(float(np.average([*values.values()], weights=weights)), task, questions.total(), limits)
    return found


def _ends(value: float, resampled: Floats, questions: int, limits: Interval) -> Interval:
    """The percentiles, but never closer to the value than questions of a kind that the sample missed could put it.

    A bootstrap knows only what it saw: ten right answers of ten would have an interval of no width.
    """
    low, high = np.clip(np.percentile(resampled, [2.5, 97.5]), *limits)
    unseen = 1 - 0.025 ** (1 / questions)
    least, most = (value + unseen * (limit - value) for limit in limits)
    return float(min(low, least)), float(max(high, most))
