import numpy as np
import pytest
from scipy.stats import spearmanr

from pixelworld.evaluation.attention.measures import (
    Grid,
    blank_shares,
    on_boxes,
    on_spans,
    rank_correlation,
    word_spans,
)
from pixelworld.renderers.blocks import Table


def test_words_are_found_in_order():
    assert word_spans(["a", "cat", "a"], "a cat\n a").tolist() == [[0, 1], [2, 5], [7, 8]]
    assert word_spans(["a"], "a cat\n a", start=5).tolist() == [[7, 8]]


def test_a_missing_word_does_not_derail_the_rest():
    assert word_spans(["one", "two", "x", "two"], "one x two").tolist() == [[0, 3], [0, 0], [4, 5], [6, 9]]


def test_a_tables_words_are_found_in_its_markdown():
    text = Table(["name", "b"], [["x|y", "two\nlines"], ["r", "5"]]).text
    words = ["name", "b", "x|y", "two", "lines", "r", "5"]
    spans = word_spans(words, text)
    assert [text[start:stop].replace("\\", "") for start, stop in spans] == words
    assert (np.diff(spans[:, 0]) > 0).all()


def test_text_tokens_share_their_attention_among_words():
    tokens = [(-5, 0), (0, 2), (2, 7), (7, 9)]
    assert on_spans(np.array([0.4, 0.1, 0.4, 0.1]), tokens, [(0, 3), (4, 7)]) == pytest.approx([0.2, 0.3])


def test_image_tokens_share_their_attention_by_area_on_their_own_page():
    fine = Grid(0, np.array([[0.4, 0.1], [0.2, 0.0]]), np.ones((2, 2), bool))
    whole = Grid(0, np.array([[0.1]]), np.ones((1, 1), bool))
    other = Grid(1, np.array([[0.05]]), np.ones((1, 1), bool))
    boxes = [(0, 0, 5, 10), (5, 0, 25, 10), (0, 0, 3, 3)]
    weights = on_boxes([fine, whole, other, Grid(2, other.weights, other.kept)], [(40, 20)] * 3, [0, 0, 1], boxes)
    assert weights == pytest.approx([0.1 + 0.02, 0.3 + 0.1 + 0.08, 0.05])


def test_blank_shares_count_only_tokens_in_the_sequence():
    ink = np.zeros((20, 40), bool)
    ink[3, 3] = True
    grid = Grid(0, np.array([[0.3, 0.1], [0.1, 0.0]]), np.array([[True, True], [True, False]]))
    assert blank_shares([grid], [ink]) == pytest.approx((2 / 3, 0.4))


def test_correlations_agree_with_scipy_when_there_are_ties():
    random = np.random.default_rng(0)
    z = random.integers(0, 6, 80)
    x, y = z + random.integers(0, 4, (2, 80))
    (_, xy, xz), (_, _, yz), _ = spearmanr(np.column_stack([x, y, z])).statistic
    assert rank_correlation(x, y) == pytest.approx(xy)
    assert rank_correlation(x, y, z) == pytest.approx((xy - xz * yz) / np.sqrt((1 - xz**2) * (1 - yz**2)))


@pytest.mark.parametrize(("first", "second"), [([], []), ([1], [2]), ([1, 1, 1], [1, 2, 3])])
def test_an_undefined_correlation_is_none(first, second):
    assert rank_correlation(first, second) is None
