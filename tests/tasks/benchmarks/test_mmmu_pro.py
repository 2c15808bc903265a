import pytest

from pixelworld.tasks.benchmarks import mmmu_pro
from support.picture_data import COT, DIRECT, cell, examples, pictures


def record(question="What is <image 1>?", options=("x", "y"), answer="B", **partner):
    shared = {"id": "test_Art_1", "options": repr(list(options)), "answer": answer}
    figures = {name: cell(number) if number < 5 else None for number, name in enumerate(mmmu_pro.FIGURES, 1)}
    vision = {**shared, "image": cell("screenshot"), **partner}
    return {**shared, **figures, "question": question, "subject": "Art", "partner": vision}


def test_cited_figures_are_attached_once_and_named_in_order():
    example = mmmu_pro.convert(record("<image 4> or <image 1>? See <image 4>.", ["<image 3>", "<image 1>"]), DIRECT)
    assert pictures(example, "text") == [b"1", b"3", b"4"]
    assert example.text.splitlines()[:4] == [
        "The attached images are, in this order, <image 1>, <image 3>, <image 4>.",
        "<image 4> or <image 1>? See <image 4>.",
        "A. <image 3>",
        "B. <image 1>",
    ]


@pytest.mark.parametrize("context", [DIRECT, COT])
def test_peap_is_the_screenshot_and_the_instruction_alone(context):
    example = mmmu_pro.convert(record(), context)
    peap = example.view("peap")
    assert [block.data for block in peap.blocks] == [b"screenshot"]
    assert "What is" not in peap.prompt
    assert peap.prompt.splitlines()[-2:] == example.text.splitlines()[-2:]


def test_nested_options_and_more_than_ten():
    assert mmmu_pro.convert(record(options=[["A", "B", "Neither"]]), DIRECT).choices == ["A", "B", "Neither"]
    assert "\nL. 11\n" in mmmu_pro.convert(record(options=range(12), answer="L"), DIRECT).text


def test_the_text_follows_a_screenshot_whose_options_are_in_another_order():
    differing = record()
    differing["partner"] |= {"options": "['y', 'x']", "answer": "A"}
    example = mmmu_pro.convert(differing, DIRECT)
    assert (example.answer, example.meta["standard_answer"]) == ("A", "B")
    assert "A. y\nB. x" in example.text


@pytest.mark.parametrize(
    ("broken", "message"), [(record("See <image 5>."), "image_5 is missing"), (record(answer="C"), "none of the 2")]
)
def test_an_incomplete_question_is_refused(broken, message):
    with pytest.raises(ValueError, match=message):
        mmmu_pro.convert(broken, DIRECT)


def test_the_real_oddities(shared_data):
    made = examples(shared_data / "hub", mmmu_pro.TASK)
    assert len(made) == 12
    assert made["validation_Accounting_29"].choices == ["A", "B", "Not enough information"]
    assert len(made["test_Computer_Science_61"].choices) == 12
    assert len(set(pictures(made["test_Music_251"], "text"))) == 5
    assert len({pictures(example, "peap")[0] for example in made.values()}) == 12
