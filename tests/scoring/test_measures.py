import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef

from pixelworld import grade
from pixelworld.scoring.grading import Grade
from pixelworld.scoring.measures import Mark, Sheet, mark
from support.published import row

TWO, THREE = ("no", "yes"), ("entailment", "contradiction", "neutral")
LABELS = {"matthews": TWO, "accuracy_f1": TWO, "multirc": TWO, "accuracy_macro_f1": THREE, "pearson_spearman": ()}


def draw(measure, seed, rows=48):
    """Golds, and the replies of a model that is mostly right."""
    random = np.random.default_rng(seed)
    values = LABELS[measure] or [str(half / 2) for half in range(11)]
    gold = random.choice(values, rows)
    return gold.tolist(), np.where(random.random(rows) < 0.7, gold, random.choice(values, rows)).tolist()


def sheet(measure, gold, said):
    metric = "label" if LABELS[measure] else "similarity"
    marks = []
    for place, (answer, reply) in enumerate(zip(gold, said, strict=True)):
        group = {"group": place // 4} if measure == "multirc" else {}
        one = row(metric, answer, LABELS[measure], id=f"{place:03}", measure=measure, positive="yes", **group)
        marks.append(mark(one, grade(one, reply)))
    return Sheet(marks)


def reference(measure, gold, said):
    if measure == "matthews":
        return matthews_corrcoef(gold, said)
    if measure == "pearson_spearman":
        x, y = np.array(gold, float), np.array(said, float)
        return (stats.pearsonr(x, y)[0] + stats.spearmanr(x, y)[0]) / 2
    f1 = f1_score(gold, said, average="macro") if "macro" in measure else f1_score(gold, said, pos_label="yes")
    if measure == "multirc":
        return (f1 + (np.array(gold) == np.array(said)).reshape(-1, 4).all(axis=1).mean()) / 2
    return (f1 + accuracy_score(gold, said)) / 2


@pytest.mark.parametrize("measure", LABELS)
class TestEveryMeasure:
    def test_equals_scikit_learn_and_scipy(self, measure):
        for seed in range(4):
            gold, said = draw(measure, seed)
            assert sheet(measure, gold, said).score() == pytest.approx(reference(measure, gold, said))

    def test_a_resample_scores_as_its_rows_would(self, measure):
        gold, said = draw(measure, 0)
        counts = np.random.default_rng(0).integers(3, size=12)
        places = [4 * group + place for group in np.repeat(np.arange(12), counts) for place in range(4)]
        resampled = sheet(measure, gold, said).resampled(np.repeat(counts, 4)[None].astype(float))
        expected = reference(measure, [gold[place] for place in places], [said[place] for place in places])
        assert resampled["main"] == pytest.approx([expected])

    def test_golds_score_one_and_silence_zero(self, measure):
        gold, _ = draw(measure, 1)
        assert sheet(measure, gold, gold).score() == pytest.approx(1)
        silent = sheet(measure, gold, [""] * len(gold))
        assert (silent.score(), silent.unanswered()) == (0, len(gold))
        assert not silent.resampled(np.ones((2, len(gold))))[None].any()

    def test_withholding_an_answer_never_helps(self, measure):
        gold, said = draw(measure, 2, rows=24)
        score = sheet(measure, gold, said).score()
        for place in range(len(said)):
            assert sheet(measure, gold, [*said[:place], "", *said[place + 1 :]]).score() <= score + 1e-12


def test_correlations_are_zero_where_undefined_and_may_be_negative():
    assert sheet("matthews", ["yes", "no"], ["yes", "yes"]).score() == 0
    assert sheet("pearson_spearman", ["1", "2", "4"], ["3.1", "3.1", "3.1"]).score() == 0
    assert sheet("matthews", ["yes", "no"], ["no", "yes"]).score() == -1


def marks(subset, scores, **more):
    return [Mark(f"{subset}/{place}", subset, Grade("x", score), **more) for place, score in enumerate(scores)]


def test_a_task_averages_rows_or_subsets():
    both = marks("a", [1, 1, 1]) + marks("b", [0])
    assert (Sheet(both, "rows").score(), Sheet(both, "subsets").score()) == (0.75, 0.5)
    assert [Sheet(both).score(subset) for subset in ("a", "b", "c")] == [1, 0, None]


def test_code_rows_are_left_out_together():
    """Else the replies without a program, which need no running, would stand for all."""
    mixed = Sheet(marks("text", [1]) + marks("code", [None, 0], runs_code=True))
    assert (mixed.score(), mixed.score("code"), len(mixed.unscored)) == (1, None, 2)


def test_a_resample_counts_each_row_as_often_as_it_is_drawn():
    scores = Sheet(marks("b", [1, 0]) + marks("a", [0])).resampled(np.array([[3.0, 1, 4]]))
    assert (scores["b"], scores["a"]) == ([0.75], [0])
