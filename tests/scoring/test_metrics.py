import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from pixelworld import grade
from pixelworld.scoring.metrics import normalise, rouge_l
from support.published import row

phrases = st.lists(st.sampled_from(["The", "a", "cat", "Cat,", "10.6", "106", "x,y", "café", "-5", "猫"])).map(" ".join)


@given(phrases, phrases)
def test_rouge_l_equals_the_reference_library(answer, gold):
    expected = RougeScorer(["rougeL"]).score(normalise(gold), normalise(answer))["rougeL"].fmeasure
    assert rouge_l(answer, gold) == pytest.approx(expected)


def test_normalising_deletes_punctuation_and_articles():
    assert normalise(" The  theme: -10.6, an x,y") == "theme 106 xy"


def test_rouge_l_takes_the_best_gold():
    assert grade(row("rouge_l", "Dunant", answers=["Dunant", "Henry Dunant"]), "Henry Dunant").score == 1


@pytest.mark.parametrize(
    "reply, golds, official, recipe_anls, recipe_acc",
    [
        ("Mint, dry", ["mint, dry"], 1, 8 / 9, 100),
        ("0.31", ["0.35"], 0.75, 0.75, 0),
        ("2000", ["2468"], 0, 0.25, 0),
        ("ab", ["ac"], 0.5, 0.5, 0),
        ("two", ["2", "two"], 1, 0, 0),
        (" cat ", ["cot"], 0.8, 0.4, 0),
        ("Answer: cat", ["cat"], 1, 1, 100),
        ("", ["cat"], 0, 0, 0),
    ],
)
def test_both_kinds_of_anls(reply, golds, official, recipe_anls, recipe_acc):
    result = grade(row("anls", golds[0], answers=golds), reply)
    assert result.score == pytest.approx(official)
    assert result.metrics == pytest.approx({"anls": official, "recipe_anls": recipe_anls, "recipe_acc": recipe_acc})


def test_the_recipe_compares_the_extracted_answer():
    counting = row("number", "12", recipe=True)
    assert grade(counting, "I count twelve.").metrics == {"recipe_acc": 100, "recipe_anls": 1}
    assert grade(counting, "Answer: 11").metrics == {"recipe_acc": 0, "recipe_anls": 0.5}


def test_an_entity_scores_the_mean_of_exact_match_and_f1():
    entity = row("entity", "Barack Obama", ["Obama", "the U.S."], answers=["Barack Obama", "the U.S."])
    assert grade(entity, "Answer: US").metrics == {"em": 1, "f1": 1}
    partly = grade(entity, "Answer: Obama")
    assert (partly.score, partly.metrics) == (pytest.approx(1 / 3), pytest.approx({"em": 0, "f1": 2 / 3}))
