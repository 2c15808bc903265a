"""XQuAD, MGSM, HumanEval and MATH-500 on their real rows."""

import pytest

from pixelworld import grade
from pixelworld.tasks.registry import TASKS
from pixelworld.tasks.sources.fetching import open_source
from support.task_data import read_all, row_of


def entries(shared_data, name):
    source, task = open_source(shared_data / "hub"), TASKS[name]
    found = []
    for part in task.parts:
        found += read_all(source, task, part, task.default_prompt)
        assert sum(entry.subset == part.subset for entry in found) == part.expected
    assert len({entry.id for entry in found}) == len(found)
    return found


def test_every_xquad_answer_stands_in_the_passage_that_semi_draws(shared_data):
    found = entries(shared_data, "xquad")
    for entry in found:
        (passage,) = entry.example.view("semi").blocks
        assert entry.example.answer.lstrip("\ufeff") in passage.text
    for entry in found[::40]:
        assert grade(row_of(entry.example), f"Answer: {entry.example.answer}").score == 1, entry.id


def test_mgsm_has_the_same_golds_in_every_language_and_names_each(shared_data):
    found = entries(shared_data, "mgsm")
    english = [entry.example.answer for entry in found if entry.subset == "en"]
    assert [entry.example.answer for entry in found] == english * 11
    assert all(map(str.isdecimal, english))
    (german,) = [entry.example for entry in found if entry.id == "mgsm/de/test/2"]
    assert (german.answer, german.meta["language"]) == ("70000", "de")
    assert grade(row_of(german), "Antwort: 70.000 $").score == 1


@pytest.mark.parametrize("index", [0, 38])
def test_a_humaneval_target_passes_its_tests_and_its_stub_alone_does_not(shared_data, index):
    example = entries(shared_data, "humaneval")[index].example
    assert grade(row_of(example), example.target, run_code=True).score == 1
    assert grade(row_of(example), example.meta["stub"], run_code=True).score == 0


def test_a_math500_target_ends_in_its_gold(shared_data):
    for entry in entries(shared_data, "math500")[::25]:
        assert grade(row_of(entry.example), entry.example.target).score == 1, entry.id
