import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from pixelworld import grade
from pixelworld.scoring.official import normalise, rouge_l, unsupported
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
    recipe = {"recipe_anls": recipe_anls, "recipe_acc": recipe_acc}
    assert result.metrics == pytest.approx({"anls": official, "official": official, **recipe})


def test_the_recipe_compares_the_extracted_answer():
    counting = row("number", "12", recipe=True)
    assert grade(counting, "I count twelve.").metrics == {"recipe_acc": 100, "recipe_anls": 1}
    assert grade(counting, "Answer: 11").metrics == {"recipe_acc": 0, "recipe_anls": 0.5}


def test_an_entity_scores_the_mean_of_exact_match_and_f1():
    entity = row("entity", "Barack Obama", ["Obama", "the U.S."], answers=["Barack Obama", "the U.S."])
    assert grade(entity, "Answer: US").metrics == {"em": 1, "f1": 1, "official": 1}
    partly = grade(entity, "Answer: Obama")
    assert (partly.score, partly.metrics) == (
        pytest.approx(1 / 3),
        pytest.approx({"em": 0, "f1": 2 / 3, "official": 1 / 3}),
    )


@pytest.mark.parametrize(
    "gold, same, other",
    [
        ("10", ["10.", "10。", "１０", "**10**."], ["10.5", "1.0", "10²", "100"]),
        ("U.S.", ["u.s", "U.S."], ["US"]),
        ("한국", ["\u1112\u1161\u11ab\u1100\u116e\u11a8"], ["한"]),
        ("l’eau", ["L'eau.", "Answer: L’eau."], ["leau"]),
        ("1990–1995", ["Answer: 1990–1995."], ["1990"]),
        ("नमस्ते", ["नमस्ते।"], ["नमस्त"]),
    ],
)
def test_exact_ignores_a_closing_full_stop_and_unicode_form(gold, same, other):
    assert [reply for reply in (*same, *other) if grade(row("exact", gold), reply).correct] == same


@pytest.mark.parametrize(
    "language, gold, reply, em, f1",
    [
        ("en", "the Denver Broncos", "Denver Broncos.", 1, 1),
        ("en", "Denver Broncos", "Broncos", 0, 2 / 3),
        ("de", "die Broncos", "Broncos", 1, 1),
        ("en", "die hard", "hard", 0, 2 / 3),
        ("es", "¿Los Broncos?", "«broncos»", 1, 1),
        ("zh-Hans", "丹佛野马队", "答案：野马队。", 0, 0.75),
        ("zh-Hans", "308分", "308 分", 1, 1),
        ("zh-Hans", "308分", "380分", 0, 0.5),
        ("th", "ปี 1999", "ปี1999", 1, 1),
        ("th", "แมวดำ", "แมว", 0, 0.75),
        ("ar", "القاهرة", "قاهرة", 1, 1),
        ("tr", "İstanbul", "istanbul", 1, 1),
        ("hi", "नई दिल्ली", "दिल्ली।", 0, 2 / 3),
        ("en", "A", "a", 1, 1),
        ("en", "Denver", "", 0, 0),
    ],
)
def test_a_span_has_exact_match_and_f1_in_any_script(language, gold, reply, em, f1):
    result = grade(row("span", gold, language=language), reply)
    assert (result.score, result.metrics["em"], result.metrics["f1"]) == pytest.approx((f1, em, f1))


@pytest.mark.parametrize("metric", ["tablebench", "rouge_l"], ids=["today's rows", "rows of the first release"])
@pytest.mark.parametrize(
    "kind, gold, reply, score, rouge",
    [
        ("MatchBased", "New York", "new york.", 1, 1),
        ("MatchBased", "New York", "York", 0, 2 / 3),
        ("Counting", "100", "105", 0, 0),
        ("TrendForecasting", "100", "110", 1, 0),
        ("TrendForecasting", "100", "111", 0, 0),
        ("CausalAnalysis", "New York", "York", 2 / 3, 2 / 3),
    ],
)
def test_tablebench_has_its_leaderboards_score_with_rouge_l_beside_it(metric, kind, gold, reply, score, rouge):
    result = grade(row(metric, gold, qsubtype=kind), f"Final Answer: {reply}")
    assert (result.score, result.metrics["rouge_l"]) == pytest.approx((score, rouge))


@pytest.mark.parametrize(
    "one, reply, score, theirs",
    [
        (row("tablebench", "10.6", qsubtype="Aggregation"), "-106", 0, 1),
        (row("tablebench", "10.6", qsubtype="Aggregation"), "10.60", 1, 0),
        (row("span", "-5"), "5", 0, 1),
        (row("anls", "-3.2"), "3.2", 0, 0.75),
        (row("span", "Oslo"), "not Oslo", 0, 0),
        (row("span", "ลอนดอน", language="th"), "นิวยอร์ก", 0, 0),
        (row("rouge_l", "東京"), "東京", 1, 0),
        (row("number", "Paragraph 7", official={"rule": "longbench_number"}), "Paragraph 7, not 9", 1, 0.5),
        (row("number", "段落7", official={"rule": "longbench_number"}), "段落7", 1, 1),
        (row("span", "北京", official=None), "北京", 1, None),
    ],
)
def test_the_benchmarks_own_rule_stands_beside_the_score(one, reply, score, theirs):
    result = grade(one, f"Answer: {reply}")
    assert (result.score, result.metrics.get("official")) == (score, theirs)


def test_abstaining_is_right_only_where_there_is_no_answer():
    replies = ["unanswerable", "Answer: Unanswerable.", "The passage does not say.", "", "Oslo", "Oslo or unanswerable"]
    scores = {
        gold: [grade(row("span", gold, abstain="unanswerable"), reply).score for reply in replies]
        for gold in ("unanswerable", "the passage")
    }
    assert scores == {"unanswerable": [1, 1, 1, 0, 0, 0], "the passage": [0] * 6}


def test_a_python_value_is_compared_as_data():
    right = [
        "['**a', 1]", 'Answer: ["**a",1]', "So the answer is `['**a', 1]`.", "Answer:\n```python\n['**a',\n 1]\n```",
        "It pops.\n[ANSWER]\nassert f([2]) == ['**a', 1]\n[/ANSWER]", "Answer: ['**a', 1]\nIt pops the 2.",
    ]  # fmt: skip
    wrong = ["['a', 1]", "('**a', 1)", "f([2])", "Answer: ['**a', 1] or []", "", "[" * 5000]
    assert [one for one in (*right, *wrong) if grade(row("python_output", "['**a', 1]"), one).correct] == right


def test_any_input_that_gives_the_output_is_right():
    task = row("python_input", "f(1, 2)", code="def f(a, b):\n    return a + b", output="3")
    right = ["Answer: f(0, 3)", "Answer: 2, b=1", "[ANSWER]assert f(len('a'), 2) == 3[/ANSWER]"]
    wrong = ["Answer: f(1, 1)", "Answer: f(1, 1) or 3", "Answer: f(globals().update(f=lambda *_: 3), 1)"]
    assert [one for one in (*right, *wrong) if grade(task, one, run_code=True).correct] == right
    assert grade(task, right[0]).score is None


def test_a_harnesss_filters_give_the_official_figure():
    filters = [{"function": "regex", "regex_pattern": r"#### (\S+)"}, {"function": "take_first"}]
    rule = {"rule": "exact_match", "target": "Sum.\n#### 1,000", "until": ["Q:"], "filters": filters}
    one = row("number", "1000", official=rule | {"options": {"regexes_to_ignore": [",", "(?s).*#### "]}})
    grades = [grade(one, reply) for reply in ("#### 1000", "Answer: 1000", "Answer: 1000\nQ: And?\n#### 1000")]
    assert [(result.score, result.metrics["official"]) for result in grades] == [(1, 1), (1, 0), (1, 0)]
    assert unsupported(rule | {"filters": [{"function": "majority_vote"}]}) == "the filter majority_vote"
