"""Model-written replies that the first scorer got wrong. Each stands for a kind, which the other tests here widen."""

import json
from pathlib import Path

import pytest

from pixelworld import grade
from support.published import row

CASES = [json.loads(line) for line in Path(__file__).with_name("grading.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_verdict(case):
    assert grade(row(case["metric"], case["gold"], case.get("choices", ())), case["reply"]).score == case["right"]
