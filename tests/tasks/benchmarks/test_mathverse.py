import io
import json
from collections import Counter

import pyarrow.parquet as pq
import pytest
from PIL import Image

from pixelworld.tasks.benchmarks import mathverse
from pixelworld.vision.pictures import prepare
from support.picture_data import COT, DIRECT, cell, examples, pictures


def record(answer, choices="Choices:\nA:True\nB:False\nC:x\nand y", **partner):
    return {
        "problem_index": "9",
        "question": f"A. is a point.\n{choices}",
        "question_type": "multi-choice" if choices else "free-form",
        "answer": answer,
        "metadata": {"subject": "Functions", "subfield": "Applied"},
        "query_wo": "text direct",
        "query_cot": "text cot",
        "partner": {"answer": answer, "query_wo": "see direct", "query_cot": "see cot", "image": cell("p"), **partner},
    }


@pytest.mark.parametrize(("gold", "letters"), [("B", "B"), ("(C)", "C"), ("C\nA", "A, C"), ("False", "B")])
def test_a_choice_gold_becomes_letters(gold, letters):
    example = mathverse.convert(record(gold), COT)
    assert (example.answer, example.meta["source_answer"]) == (letters, gold)
    assert example.choices == ["True", "False", "x\nand y"]


@pytest.mark.parametrize("choices", ["Choice:\nA. 1\nB. 2", "Choices:\nA.1\nB.2"])
def test_the_other_ways_of_listing_options(choices):
    assert mathverse.convert(record("A", choices), COT).choices == ["1", "2"]


def test_a_free_form_gold_is_kept_and_a_disagreement_recorded():
    example = mathverse.convert(record("(-2,1]", "") | {"partner": record("(-2,-1]")["partner"]}, COT)
    assert (example.answer, example.choices, example.meta["vision_answer"]) == ("(-2,1]", [], "(-2,-1]")


@pytest.mark.parametrize("broken", [record("D"), record("A", "Choices:\nA:1\nC:2")])
def test_a_gold_without_its_option_is_refused(broken):
    with pytest.raises(ValueError, match="options"):
        mathverse.convert(broken, COT)


@pytest.mark.parametrize("context", [DIRECT, COT])
def test_each_side_has_the_benchmarks_own_prompt(context):
    example = mathverse.convert(record("A"), context)
    assert (example.text, example.view("peap").prompt) == (f"text {context.prompt}", f"see {context.prompt}")
    assert (len(example.view("peap").blocks), pictures(example, "text")) == (1, [])


def test_every_real_problem_has_a_usable_gold(shared_data):
    rows = json.loads((shared_data / "hub/AI4Math/MathVerse/testmini_text_only.json").read_bytes())
    made = {row["problem_index"]: mathverse.convert(row | {"partner": row | {"image": cell("p")}}, COT) for row in rows}
    assert Counter(bool(example.choices) for example in made.values()) == {True: 436, False: 352}
    awkward = {"339": "A", "340": "A", "429": "B", "430": "A", "440": "C, D", "517": "C", "555": "A, C", "526": "F"}
    assert {index: made[index].answer for index in awkward} == awkward


def test_real_pictures_are_joined_by_problem_and_opaque(shared_data):
    rows = pq.read_table(shared_data / "hub/AI4Math/MathVerse/testmini.parquet").to_pylist()
    vision = {row["problem_index"]: [row["image"]["bytes"]] for row in rows if row["problem_version"] == "Vision Only"}
    made = examples(shared_data / "hub", mathverse.TASK)
    assert {index: pictures(example, "peap") for index, example in made.items()} == vision
    assert Image.open(io.BytesIO(prepare(vision["335"][0]))).convert("RGBA").getextrema()[3] == (255, 255)
