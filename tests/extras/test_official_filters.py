"""Our copies of lm-evaluation-harness's filters and exact_match, against the harness itself."""

import pytest

from pixelworld.scoring.official import declared_score

CHOICES = ["Red, dark", "Red", "Blue"]
REPLIES = ["The answer is (B).", " red, dark!", "It is BLUE.", "Answer: A", "#### 1,000", "", "(A) or (C)", " b\n"]
TARGETS = ["(A)", "(B)", "(C)", "1000", "b", "[invalid]"]


@pytest.mark.parametrize(
    "step",
    [
        {"function": "regex"},
        {"function": "regex", "regex_pattern": r"(\(A\))|(\([BC]\))", "group_select": -1},
        {"function": "multi_choice_regex", "regex_pattern": r"(\([A-Z]\))", "group_select": -1},
        {"function": "multi_choice_regex", "ignore_case": True, "ignore_punctuation": True},
        {"function": "remove_whitespace"},
        {"function": "uppercase"},
        {"function": "map", "mapping_dict": {"Answer: A": "(A)"}, "default_value": "b"},
    ],
)
@pytest.mark.parametrize(
    "options", [{}, {"ignore_case": True, "ignore_punctuation": True}, {"regexes_to_ignore": [","]}]
)
def test_a_filter_gives_the_harnesss_verdict(step, options):
    pytest.importorskip("lm_eval.filters")
    from lm_eval.api.metrics import exact_match_hf_evaluate
    from lm_eval.api.registry import get_filter

    theirs = get_filter(step["function"])(**{name: value for name, value in step.items() if name != "function"})
    (filtered,) = theirs.apply([REPLIES], [{"choices": CHOICES}])
    rule = {"rule": "exact_match", "filters": [step], "options": options, "choices": CHOICES}
    assert [declared_score(rule, reply, target) for reply in REPLIES for target in TARGETS] == [
        exact_match_hf_evaluate([answer], [target], **options)["exact_match"]
        for answer in filtered
        for target in TARGETS
    ]
