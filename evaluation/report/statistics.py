"""How sure a score is, and a gap between two sets of answers to the same rows.

Rows that share a passage, table or picture form a cluster. Only clusters count as independent.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ...scoring.measures import Floats, Sheet

RESAMPLES = 2000
LEVEL = 0.05
CORRELATIONS = ("matthews", "pearson_spearman")

Interval = tuple[float, float]
Intervals = dict[str | None, Interval]  # by subset, and under None for the task
Clusters = Mapping[str, str]  # by the id of a row

_COUNTS_AT_ONCE = 2_000_000
_Z = 1.96 + 0.84  # a two-sided test at 5%, with a power of 80%


def scores(sheet: Sheet) -> dict[str | None, float]:
    """Return the score of each subset, and under None that of the task."""
    return {subset: float(score[0]) for subset, score in sheet.resampled(np.ones((1, len(sheet.marks)))).items()}


def score_intervals(sheet: Sheet, clusters: Clusters) -> Intervals:
    """Return the 95% bootstrap intervals of a sheet's scores. One cluster has no spread, and so no interval."""
    [draws] = _bootstrap([sheet], clusters)
    return _intervals(sheet, clusters, scores(sheet), draws, (_lowest_score(sheet), 1))


def paired_intervals(base: Sheet, other: Sheet, clusters: Clusters) -> tuple[Intervals, Intervals, Intervals]:
    """Return the intervals of `base`, of `other`, and of `other` minus `base`. Both hold the same ids, in order."""
    (first, second), before, after = _bootstrap([base, other], clusters), scores(base), scores(other)
    gaps = {name: after[name] - before[name] for name in before}
    gap_draws = {name: second[name] - first[name] for name in before}
    lowest = _lowest_score(base)
    return (
        _intervals(base, clusters, before, first, (lowest, 1)),
        _intervals(base, clusters, after, second, (lowest, 1)),
        _intervals(base, clusters, gaps, gap_draws, (lowest - 1, 1 - lowest)),
    )


def sign_flip_test(changes: Iterable[int]) -> float:
    """Return the exact two-sided p: how often a fair coin for each cluster's sign gives a total this far from 0.

    A cluster's change is its rows won minus its rows lost. With one row in each, this is McNemar's exact test.
    """
    changes = [change for change in changes if change]
    chances = np.ones(1)  # of each total that the positive signs can have
    for size, count in Counter(map(abs, changes)).items():
        logs = np.array([math.lgamma(k + 1) for k in range(count + 1)])
        binomial = np.zeros(size * count + 1)
        binomial[::size] = np.exp(logs[-1] - logs - logs[::-1] - count * math.log(2))
        chances = np.convolve(chances, binomial)
    rarer = (sum(map(abs, changes)) - abs(sum(changes))) // 2
    return min(1.0, 2 * float(chances[: rarer + 1].sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values, in their order, corrected for their number by Holm's method."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in corrected[np.argsort(order)]]


def detectable_gap(rows: int, changed: float = 0.2) -> float | None:
    """Return the smallest gap, out of 1, that this many independent rows show four times in five.

    `changed` is the share of rows whose verdict differs between the two sides, which is never less than the gap.
    None if the rows are too few for any gap.
    """
    return max(_Z * math.sqrt(changed / rows), _Z**2 / rows) if rows >= _Z**2 else None


def _lowest_score(sheet: Sheet) -> int:
    return -1 if any(one.measure in CORRELATIONS for one in sheet.marks) else 0


def _bootstrap(sheets: Sequence[Sheet], clusters: Clusters) -> list[dict[str | None, Floats]]:
    """Return each sheet's scores on the same resamples. A cluster may span subsets, so all are drawn together."""
    if not sheets[0].marks:
        return [{} for _ in sheets]
    names, cluster_of = np.unique([clusters[one.id] for one in sheets[0].marks], return_inverse=True)
    random, step = np.random.default_rng(0), max(1, _COUNTS_AT_ONCE // len(cluster_of))
    batches = []
    for start in range(0, RESAMPLES, step):
        draws = random.integers(len(names), size=(min(step, RESAMPLES - start), len(names)))
        # The trace of weight lets a subset that a resample misses keep its score.
        counts = np.array([np.bincount(draw, minlength=len(names)) + 1e-12 for draw in draws])[:, cluster_of]
        batches.append([sheet.resampled(counts) for sheet in sheets])
    by_sheet = zip(*batches, strict=True)
    return [{name: np.concatenate([batch[name] for batch in own]) for name in own[0]} for own in by_sheet]


def _intervals(
    sheet: Sheet,
    clusters: Clusters,
    values: Mapping[str | None, float],
    draws: Mapping[str | None, Floats],
    limits: Interval,
) -> Intervals:
    rows = Counter(one.subset for one in sheet.marks)
    members = {(one.subset, clusters[one.id]) for one in sheet.marks}
    units, all_units = Counter(subset for subset, _ in members), len({cluster for _, cluster in members})
    if all_units < 2:
        return {}
    resampled = {name: values[name] + (draws[name] - values[name]) * _stretch(n) for name, n in units.items() if n > 1}
    found: Intervals = {name: _ends(values[name], spread, units[name], limits) for name, spread in resampled.items()}

    # Subsets of one cluster each, as `--limit 1` gives, are resampled among themselves.
    lone = {name: values[name] for name in rows if name not in resampled}
    pool, random = np.array([*lone.values()]), np.random.default_rng(0)
    for name, value in lone.items():
        resampled[name] = value + (random.choice(pool, RESAMPLES) - pool.mean()) * _stretch(len(lone))
    weights = [rows[name] if sheet.average == "rows" else 1 for name in rows]
    task = np.average([resampled[name] for name in rows], axis=0, weights=weights)
    return found | {None: _ends(values[None], task, all_units, limits)}


def _stretch(units: int) -> float:
    """The bootstrap of n units has (n - 1) / n of the true variance, which matters in a small sample."""
    return math.sqrt(units / max(units - 1, 1))


def _ends(value: float, resampled: Floats, units: int, limits: Interval) -> Interval:
    """Return the percentiles, but never closer to the value than units of a kind that the sample missed could put it.

    A bootstrap knows only what it saw: ten right answers of ten would have an interval of no width.
    """
    low, high = np.clip(np.percentile(resampled, [2.5, 97.5]), *limits)
    unseen = 1 - 0.025 ** (1 / units)
    least, most = (value + unseen * (limit - value) for limit in limits)
    return float(min(low, least)), float(max(high, most))
