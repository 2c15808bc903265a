"""Upstream's oddities, on records written for the purpose."""

import json

import pytest

from pixelworld.renderers.blocks import Code, Table
from pixelworld.tasks.base import Context
from pixelworld.tasks.registry import TASKS
from pixelworld.tasks.sources.fetching import open_source
from pixelworld.tasks.sources.sample import sample_folder
from support.task_data import read_all


def convert(task, subset, record, prompt="direct"):
    return TASKS[task].convert(record, Context(subset, "test", prompt))


def sample(task, subset, prompt="direct"):
    part = next(part for part in TASKS[task].parts if part.subset == subset)
    return [entry.example for entry in read_all(open_source("sample"), TASKS[task], part, prompt)]


PAIR = {"sentence1": " One. ", "sentence2": "Two. ", "premise": "One.", "hypothesis": "Two.", "idx": 9}


def test_a_whole_prompt():
    assert convert("glue", "rte", {**PAIR, "label": 0}).text == (
        "Does the premise entail the hypothesis?\nPremise: One.\nHypothesis: Two.\n"
        "Reply with one line in this form:\nAnswer: <entailment or not_entailment>"
    )


@pytest.mark.parametrize(
    ("task", "subset", "label", "answer"),
    [
        ("glue", "rte", 1, "not_entailment"),
        ("glue", "wnli", 1, "entailment"),
        ("glue", "mnli", 1, "neutral"),
        ("superglue", "cb", 1, "contradiction"),
        ("glue", "stsb", 4.599999904632568, "4.6"),
    ],
)
def test_labels_are_named_and_minus_one_is_unlabelled(task, subset, label, answer):
    example = convert(task, subset, {**PAIR, "label": label})
    assert (example.answer, example.source_id) == (answer, "9")
    assert convert(task, subset, {**PAIR, "label": -1}) is None
    for corrupt in (-2, 7):
        with pytest.raises(ValueError, match=str(corrupt)):
            convert(task, subset, {**PAIR, "label": corrupt})


@pytest.mark.parametrize(("index", "marked"), [(0, "*It* hit it, item"), (2, "It hit *it*, item"), (3, "hit *it*,")])
def test_wsc_marks_the_pronoun_that_is_meant(index, marked):
    record = {"text": "It hit it, item", "span1_text": "item", "span2_text": "it", "label": 1, "idx": 0}
    assert marked in convert("superglue", "wsc", {**record, "span2_index": index}).text


def test_record_explains_the_placeholder_and_keeps_every_answer():
    example = sample("superglue", "record")[1]
    assert example.answers == ["Everest", "Mount Everest"]
    assert "@placeholder hides an entity" in example.text
    assert "Candidates: China | Everest | Kathmandu | Mount Everest | Nepal\n" in example.text
    assert "its foot.\n- The Everest season" in example.text


def test_multirc_groups_the_candidates_of_a_question():
    examples = sample("superglue", "multirc")
    assert [example.meta["group"] for example in examples] == ["0-0"] * 3 + ["0-1"] * 2
    assert len({example.question for example in examples}) == 2


def test_mmlu_pro_trusts_the_letter_and_drops_padding():
    record = {"question_id": 1, "question": "Q", "options": [" a", "b", "c", "N/A"], "answer": "C", "answer_index": 1}
    example = convert("mmlu_pro", "law", record)
    assert (example.answer, example.choices) == ("C", ["a", "b", "c"])
    with pytest.raises(ValueError, match="'J' is not the letter"):
        convert("mmlu_pro", "law", {**record, "answer": "J"})


def test_arc_letters_numbered_options():
    example = sample("arc", "easy")[2]
    assert example.answer == "B"
    assert "\nA. a gas\nB. a solid\nC. a mixture\n" in example.text


@pytest.mark.parametrize("prompt", ["direct", "cot"])
def test_gsm8k_targets_are_worked_solutions_without_calculator_notes(prompt):
    _, thousands, negative, *_ = sample("gsm8k", "main", prompt)
    assert thousands.target.endswith("1,200 + 150 = $1,350.\nAnswer: 1350")
    assert (negative.answer, "<<" in negative.target) == ("-7", False)
    with pytest.raises(ValueError, match="does not end in"):
        convert("gsm8k", "main", {"question": "Q", "answer": "12"})


@pytest.mark.parametrize("subset", ["full", "sanitized"])
def test_mbpp_shows_as_code_what_the_solution_is_run_with(subset):
    for example in sample("mbpp", subset):
        (shown,) = (block.text for block in example.blocks if isinstance(block, Code))
        meta = example.meta
        assert shown.splitlines() == [*meta["imports"], *meta["setup"].splitlines(), *meta["tests"]]
        assert "\r" not in example.target
        exec(f"{example.answer}\n{shown}", {})


def test_tablebench_keeps_cells_and_takes_the_table_out_of_semi():
    example = sample("tablebench", "fact_checking")[0]
    (table,) = (block for block in example.blocks if isinstance(block, Table))
    assert table.cells()[2] == ["Riverside", "200", "31.0", "1.20", "null"]
    assert table.text in example.text
    assert "JSON" not in example.text
    semi = example.view("semi")
    assert semi.blocks == [table]
    assert "Riverside" not in semi.prompt
    assert "Final Answer:" in semi.prompt
    assert semi.prompt.endswith("Question: Which orchard has 80 trees?")


def tablebench_records():
    return list(map(json.loads, (sample_folder("tablebench") / "TableBench_DP.jsonl").read_text().splitlines()))


def test_a_charts_target_plots_the_gold_values():
    record = tablebench_records()[-1]
    target = convert("tablebench", "visualization", {**record, "answer": "y = [['$9,589', -0.5],[np.nan]]"}).target
    assert target.endswith("values = [9589, -0.5, float('nan')]\nplt.pie(values)\nplt.show()\n```")


def test_tablebench_reads_a_table_stored_as_a_string_and_refuses_an_unknown_instruction():
    record = tablebench_records()[0]
    older = {**record, "table": json.dumps(record["table"])}
    assert convert("tablebench", "fact_checking", older) == convert("tablebench", "fact_checking", record)
    with pytest.raises(ValueError, match="the instruction does not hold"):
        convert("tablebench", "fact_checking", {**record, "instruction": "Answer this."})
