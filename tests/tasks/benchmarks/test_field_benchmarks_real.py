"""MMLU, SQuAD v2, CRUXEval and LongBench on their real rows, and against their official verdicts."""

import gzip
import json
from collections import Counter

import pytest

from pixelworld import grade
from pixelworld.release.questions import Question, QuestionSet
from pixelworld.tasks.registry import TASKS
from pixelworld.tasks.sources.fetching import open_source
from support.task_data import read_all, row_of


def examples(shared_data, name, split="test", prompt="direct"):
    """By subset and upstream's id."""
    source, task = open_source(shared_data / "hub"), TASKS[name]
    found = [entry for part in task.parts if part.split == split for entry in read_all(source, task, part, prompt)]
    assert len({entry.id for entry in found}) == len(found)
    return {(entry.subset, entry.source_id): entry.example for entry in found}


def responses(shared_data, name):
    with gzip.open(shared_data / f"responses/{name}.jsonl.gz") as file:
        return list(map(json.loads, file))


def test_mmlu_has_upstreams_rows_and_five_examples_a_subject_that_are_no_test_questions(shared_data):
    test, train = (examples(shared_data, "mmlu", split) for split in ("test", "train"))
    assert len(test) == 14_042
    for split, found in {"test": test, "train": train}.items():
        expected = {part.subset: part.expected for part in TASKS["mmlu"].parts if part.split == split}
        assert Counter(subset for subset, _ in found) == expected
    asked = QuestionSet(map(Question.of_example, [*test.values(), *examples(shared_data, "math500").values()]))
    usable = Counter(subset for (subset, _), example in train.items() if not asked.holds_example(example))
    assert (len(usable), min(usable.values())) == (57, 5)


def test_mmlu_pros_examples_reason_only_when_asked_to(shared_data):
    direct, cot = (examples(shared_data, "mmlu_pro", "train", prompt) for prompt in ("direct", "cot"))
    assert len(cot) == 70
    for key, example in cot.items():
        assert direct[key].target == f"Answer: {example.answer}"
        assert len(example.target) > 50 and not example.target.startswith("A: ")
        assert "N/A" not in example.choices
        assert grade(row_of(example), example.target).score == 1


def test_squad_agrees_with_the_official_f1_and_unanswerable_abstains(shared_data):
    found = examples(shared_data, "squad_v2")
    assert (len(found), sum(example.answer == "unanswerable" for example in found.values())) == (6078, 3168)
    replies = responses(shared_data, "squad_v2")[::5]
    agreed = 0
    for reply in replies:
        score = grade(row_of(found["main", reply["source_id"]]), reply["response"] or "unanswerable").score
        agreed += score == pytest.approx(reply["official_score"], abs=0.001)
    assert agreed >= 0.98 * len(replies)


def test_cruxeval_agrees_with_the_official_verdicts(shared_data):
    found = examples(shared_data, "cruxeval")
    assert Counter(subset for subset, _ in found) == {"output": 800, "input": 800}
    replies = responses(shared_data, "cruxeval")
    scores = (grade(row_of(found["output", reply["source_id"]]), reply["response"]).score for reply in replies)
    assert sum(s == reply["official_correct"] for s, reply in zip(scores, replies, strict=True)) >= 0.98 * len(replies)
    first = found["input", "sample_0"]
    calls = {first.answer: 1, "f([3, 3, 1, 1, 1, 1])": 1, "f([1])": 0}
    assert {call: grade(row_of(first), f"Answer: {call}", run_code=True).score for call in calls} == calls


def test_every_longbench_gold_scores_and_its_text_is_whole(shared_data):
    found = examples(shared_data, "longbench")
    assert len(found) == 108
    assert max(len(example.material[0].text) for example in found.values()) > 85_000
    for key, example in found.items():
        assert grade(row_of(example), f"Answer: {example.answer}").score == 1, key
    paragraph = next(example for example in found.values() if example.answer == "Paragraph 19")
    assert [grade(row_of(paragraph), f"Answer: {number}").score for number in (19, 9)] == [1, 0]
