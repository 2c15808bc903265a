"""How sure a difference between two sets of answers to the same rows is."""

import math
from collections import Counter, defaultdict

import numpy as np

from ...scoring.measures import Floats, Sheet

RESAMPLES = 2000
_CORRELATIONS = ("matthews", "pearson_spearman")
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
    rows = Counter(one.subset for one in base.marks)
    questions = defaultdict(set)
    for one in base.marks:
        questions[one.subset].add(one.group or one.id)
    first, second = base.bootstrap(RESAMPLES), other.bootstrap(RESAMPLES)
    gaps = {name: (other.score(name) or 0.0) - (base.score(name) or 0.0) for name in rows}

    resampled = {}
    for name, gap in gaps.items():
        if (count := len(questions[name])) > 1:
            # The bootstrap of n questions has (n - 1) / n of the true variance, which matters in a small sample.
            resampled[name] = gap + (second[name] - first[name] - gap) * math.sqrt(count / (count - 1))
    # Stretching can pass the largest gap there is: 1, or 2 between correlations.
    widest = 2 if any(one.measure in _CORRELATIONS for one in base.marks) else 1
    found: dict[str | None, Interval] = {name: _percentiles(values, widest) for name, values in resampled.items()}

    # Subsets of one question each, as `--limit 1` gives, are resampled among themselves.
    lone = [name for name in gaps if name not in resampled]
    if not resampled and len(lone) < 2:
        return {}
    pool = np.array([gaps[name] for name in lone])
    random = np.random.default_rng(0)
    for name in lone:
        stretch = math.sqrt(len(lone) / max(len(lone) - 1, 1))
        resampled[name] = gaps[name] + (random.choice(pool, RESAMPLES) - pool.mean()) * stretch
    weights = [rows[name] if base.average == "rows" else 1 for name in gaps]
    task = np.average([resampled[name] for name in gaps], axis=0, weights=weights)
    found[None] = _percentiles(task, widest)
    return found


def _percentiles(values: Floats, widest: int) -> Interval:
    low, high = np.clip(np.percentile(values, [2.5, 97.5]), -widest, widest)
    return float(low), float(high)
