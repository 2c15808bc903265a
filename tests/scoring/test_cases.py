"""Model-written replies that are easy to misread. Each stands for a kind, which the other tests here widen."""

import json
from pathlib import Path

import pytest

from pixelworld import grade
from support.published import row

CASES = [
    json.loads(line)
    for name in ("grading.jsonl", "verdicts.jsonl")
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_verdict(case):
    asked = row(case["metric"], case["gold"], case.get("choices", ()), text=case.get("question", ""))
    assert grade(asked, case["reply"]).correct == case["right"]


def test_an_option_called_wrong_is_chosen_where_the_question_asks_for_a_wrong_one():
    asked = row("choice", "B", ["iron rusts", "tin floats"]) | {"text": "Which statement is incorrect?"}
    assert grade(asked, "Answer: B is incorrect.").score == 1
