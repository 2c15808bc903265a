"""What every task promises, checked on its sample. A new task is tested by being declared."""

import json
import pickle
import re
from collections import Counter
from pathlib import Path

import pytest

from pixelworld.renderers.blocks import Picture, Table, transcript
from pixelworld.tasks import prompts, reading
from pixelworld.tasks.prompts import Wording
from pixelworld.tasks.registry import GROUPS, TASKS
from pixelworld.tasks.sources.fetching import open_source
from support.task_data import read_all

SOURCE = open_source("sample")
# These keep the benchmark's own instruction, which asks for its own form of answer.
OWN_WORDING = {"tablebench", "mathverse", "vstar", "slidevqa", "wiki_ss"}
# No commit of these is known. A build records the one that it read.
UNPINNED = {"TIGER-Lab/PixelWorld", "vikhyatk/tallyqa-test"}


@pytest.fixture(scope="module", params=GROUPS["all"])
def task(request):
    return TASKS[request.param]


@pytest.fixture(scope="module")
def entries(task):
    """By prompt kind: (part, entry) for every labelled record."""
    return {
        prompt: [(part, entry) for part in task.parts for entry in read_all(SOURCE, task, part, prompt) if entry]
        for prompt in ("direct", "cot")
    }


@pytest.mark.parametrize("name", TASKS)
def test_the_declaration(name):
    task = TASKS[name]
    assert task.name == name
    assert task.title
    assert task.upstream.licence
    assert task.upstream.citation.startswith("@") or task.upstream.generated
    assert task.upstream.citation.count("{") == task.upstream.citation.count("}")
    assert (
        re.fullmatch("[0-9a-f]{40}", task.upstream.revision)
        or task.upstream.repo in UNPINNED
        or task.upstream.generated
    )
    assert len({(part.subset, part.split) for part in task.parts}) == len(task.parts)
    assert all(re.fullmatch("[a-z0-9_]+", part.subset) and part.split in ("test", "train") for part in task.parts)
    assert "peap" in task.modalities
    assert pickle.loads(pickle.dumps(task)) is task


def test_every_part_has_several_rows_with_ids_that_say_sample(task, entries):
    ids = [entry.id for _, entry in entries["direct"]]
    assert len(set(ids)) == len(ids)
    assert ids == [entry.id for _, entry in entries["cot"]]
    assert all(entry.id.startswith(f"sample/{task.name}/{part.subset}/{part.split}/") for part, entry in entries["cot"])
    rows = Counter((part.subset, part.split) for part, _ in entries["direct"])
    assert all(rows[part.subset, part.split] >= 2 for part in task.parts)


def test_a_slice_is_read_without_the_rest(task, entries):
    part = task.parts[-1]
    whole = read_all(SOURCE, task, part)
    assert SOURCE.check(task, part).rows == len(whole)
    assert list(reading.entries(task, part, SOURCE.fetch(task, part, 2), "direct", 1, 2)) == whole[1:2]


def test_scattered_records_are_those_of_a_full_reading(task):
    for part in (task.parts[0], task.parts[-1]):
        whole, files = read_all(SOURCE, task, part), SOURCE.fetch(task, part)
        order = reading.sample_order(task, part, files, 1)
        assert sorted(order) == list(range(len(whole)))
        for indices in (sorted(order[:2]), range(0, len(whole), 2)):
            assert list(reading.outcomes_at(task, part, files, "direct", indices)) == [whole[i] for i in indices]


def test_the_question_stands_alone_whatever_the_prompt(entries):
    for (_, direct), (_, cot) in zip(entries["direct"], entries["cot"], strict=True):
        example = direct.example
        assert (example.question, example.material) == (cot.example.question, cot.example.material)
        assert example.question.strip()
        if example.meta.get("stored_prompt") != "whole":
            assert not re.search(r"Answer: <|^\(?A[.:)]|^(Passage|Question|Sentence):", example.question, re.M)
        assert all(block.text not in example.question for block in example.material if not isinstance(block, Picture))


def test_the_prompt_kind_changes_the_request_and_not_the_gold(task, entries):
    for (_, direct), (_, cot) in zip(entries["direct"], entries["cot"], strict=True):
        assert direct.example.answer == cot.example.answer
        assert all(direct.example.view(modality) != cot.example.view(modality) for modality in task.modalities)


def test_every_view_is_a_complete_request(task, entries):
    for _, entry in entries["direct"] + entries["cot"]:
        example = entry.example
        assert task.name in OWN_WORDING or example.text.splitlines()[-1].startswith("Answer: <")
        for modality in task.modalities:
            view = example.view(modality)
            assert view.prompt.strip()
            assert view.blocks or modality == "text"
            if modality == "semi":
                assert all(isinstance(block, Table | Picture) or block in example.context for block in view.blocks)
                assert all(block.text not in view.prompt for block in example.context)


def test_the_plain_prompt_shows_no_form_to_copy(task, entries):
    for _, entry in entries["direct"]:
        example = Wording("plain").apply(entry.example, task)
        for view in map(example.view, task.modalities):
            assert "\nAnswer: <" not in view.prompt + transcript(view.blocks)


def test_an_instruction_replaces_the_tasks_own_in_every_modality(task, entries):
    for _, entry in entries["direct"] + entries["cot"]:
        if entry.example.meta.get("stored_prompt") == "whole":
            continue
        example = Wording(instruction="Whisper {form}.").apply(entry.example, task)
        for view in map(example.view, task.modalities):
            request = view.prompt + transcript(view.blocks)
            assert request.count("Whisper ") == 1
            assert "\nAnswer: <" not in request


def test_the_gold_suits_the_metric(entries):
    for _, entry in entries["direct"]:
        example = entry.example
        assert example.answer.strip()
        assert not example.answers or example.answer in example.answers
        assert json.loads(json.dumps(example.meta)) == example.meta
        if example.metric == "choice":
            assert example.answer in map(prompts.letter, range(len(example.choices)))
        if example.metric in ("label", "entity"):
            assert {example.answer, example.meta.get("positive", example.answer)} <= set(example.choices)


def test_no_sample_question_is_in_both_splits(entries):
    questions = {"test": set(), "train": set()}
    for part, entry in entries["direct"]:
        questions[part.split].add((entry.example.question, repr(entry.example.material)))
    assert questions["test"].isdisjoint(questions["train"])


@pytest.mark.parametrize("name", TASKS)
def test_the_manual_lists_the_task_with_its_source_and_rows(name):
    task = TASKS[name]
    manual = (Path(__file__).parents[2] / "docs/tasks.md").read_text()
    _, source, *counts = re.search(rf"^\| `{name}` \|.*", manual, re.M)[0].split("|")[1:5]
    assert task.upstream.repo in source
    for split, count in zip(("test", "train"), counts, strict=True):
        assert int(count.replace(",", "").strip() or 0) == sum(p.expected or 0 for p in task.parts if p.split == split)
