from itertools import product

import numpy as np
import pytest
from scipy import stats

from pixelworld.evaluation.report.statistics import (
    detectable_gap,
    holm,
    paired_intervals,
    score_intervals,
    sign_flip_test,
)
from pixelworld.scoring.grading import Grade
from pixelworld.scoring.measures import Mark, Sheet


def sheet(scores, subset=lambda n: "main", group=str, average="rows"):
    return Sheet([Mark(str(n), subset(n), Grade("x", float(s)), group=group(n)) for n, s in enumerate(scores)], average)


def clusters_of(marked):
    return {one.id: one.group for one in marked.marks}


def intervals(base, other):
    return paired_intervals(base, other, clusters_of(base))[2]


def mcnemar(lost, won):
    return sign_flip_test([-1] * lost + [1] * won)


def paired_scores(count, seed=0):
    random = np.random.default_rng(seed)
    text = random.random(count) < 0.7
    return text, np.where(text, random.random(count) < 0.8, random.random(count) < 0.1)


@pytest.mark.parametrize(("lost", "won"), [(1, 0), (6, 0), (3, 3), (4, 17), (5200, 5000)])
def test_mcnemar_is_the_exact_binomial_test(lost, won):
    assert mcnemar(lost, won) == pytest.approx(stats.binomtest(lost, lost + won).pvalue)


def test_no_change_is_no_evidence():
    assert mcnemar(0, 0) == 1


def test_the_interval_is_scipys_paired_one():
    text, pixels = paired_scores(400)
    expected = stats.bootstrap([pixels * 1.0 - text], np.mean, method="percentile", n_resamples=4000, rng=1)
    assert intervals(sheet(text), sheet(pixels))[None] == pytest.approx(expected.confidence_interval, abs=0.006)


@pytest.mark.parametrize("rows", [3, 10, 200])
def test_rows_that_all_agree_have_the_exact_interval(rows):
    right, wrong = sheet([1] * rows), sheet([0] * rows)
    least = stats.binomtest(rows, rows).proportion_ci().low
    assert score_intervals(right, clusters_of(right))[None] == pytest.approx((least, 1))
    assert score_intervals(wrong, clusters_of(wrong))[None] == pytest.approx((0, 1 - least))
    assert intervals(right, right)[None] == pytest.approx((least - 1, 1 - least))
    assert intervals(right, wrong)[None] == pytest.approx((-1, 1 - 2 * least))


def test_copies_of_a_question_add_no_certainty():
    text, pixels = paired_scores(100)
    whole = [sheet(np.repeat(scores, 4), group=lambda n: str(n // 4)) for scores in (text, pixels)]
    assert intervals(*whole)[None] == pytest.approx(intervals(sheet(text), sheet(pixels))[None], abs=0.015)


@pytest.mark.parametrize("rows_a_subset", [1, 2])
def test_tiny_subsets_do_not_narrow_the_interval(rows_a_subset):
    text, pixels = paired_scores(40)
    split = [sheet(scores, subset=lambda n: str(n // rows_a_subset)) for scores in (text, pixels)]
    low, high = intervals(*split)[None]
    assert high - low == pytest.approx(2 * 1.96 * stats.sem(pixels * 1.0 - text), rel=0.15)


def test_subsets_that_weigh_equally_do_so_in_the_interval():
    sheets = [sheet(s, lambda n: "ab"[n >= 50], average="subsets") for s in ([1] * 500, [0] * 50 + [1] * 450)]
    assert intervals(*sheets)[None] == pytest.approx((-0.5, -0.5), abs=0.02)


def test_one_row_has_no_interval():
    assert intervals(sheet([1]), sheet([0])) == {}


def test_a_passage_in_several_subsets_counts_once():
    text, pixels = paired_scores(100)
    spread = [sheet(np.repeat(s, 4), lambda n: str(n % 4), lambda n: str(n // 4)) for s in (text, pixels)]
    assert intervals(*spread)[None] == pytest.approx(intervals(sheet(text), sheet(pixels))[None], abs=0.015)


@pytest.mark.parametrize("changes", [[-14, -13, -13], [3, -1, 2, 2, 0, -5, 1, 4], [2, -2]])
def test_the_test_of_clusters_counts_every_way_to_flip_their_signs(changes):
    totals = [abs(np.dot(signs, changes)) for signs in product((-1, 1), repeat=len(changes))]
    assert sign_flip_test(changes) == pytest.approx(np.mean(np.array(totals) >= abs(sum(changes))))


def test_holm_multiplies_the_smallest_most_and_keeps_the_order():
    assert holm([0.04, 0.005, 0.03, 0.9]) == pytest.approx([0.09, 0.02, 0.09, 0.9])


def test_the_detectable_gap_is_found_about_four_times_in_five():
    gap, random = detectable_gap(400), np.random.default_rng(0)
    trials = random.multinomial(400, [(0.2 + gap) / 2, (0.2 - gap) / 2, 0.8], size=400)
    assert 0.72 < np.mean([mcnemar(lost, won) < 0.05 for lost, won, _ in trials]) < 0.86
    assert detectable_gap(5) is None and detectable_gap(8) <= 1
