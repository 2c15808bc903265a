import pytest

import pixelworld
from pixelworld import Code, Example, Table, Text
from pixelworld.errors import UsageError
from pixelworld.release.reader import Release
from pixelworld.tasks import prompts
from pixelworld.tasks.prompts import Wording
from support.task_data import make_task

CLOSING = prompts.closing("yes or no", "direct")


def asked(*blocks, **fields):
    return Example(blocks=blocks, answer="yes", **fields)


def test_the_plain_prompt_asks_for_the_answer_alone():
    example = Wording("plain").apply(asked(Text(f"Is it so?\n{CLOSING}")), make_task())
    assert (example.text, example.target) == ("Is it so?\nAnswer with yes or no.", "yes")


def test_an_instruction_is_taken_as_typed_and_the_question_is_left_alone():
    quoted = Text(f"A form:\n{CLOSING}")
    example = Wording(instruction=r"Say {form}, {0} \1").apply(asked(quoted, Text(f"Well?\n{CLOSING}")), make_task())
    assert example.blocks == [quoted, Text("Well?\nSay yes or no, {0} \\1")]


def test_a_question_that_ends_in_a_colon_is_not_taken_for_the_instruction():
    example = Wording("plain").apply(asked(Text("The capital of Peru is:\nAnswer: <a city>")), make_task())
    assert example.text == "The capital of Peru is:\nAnswer with a city."


def test_an_instruction_with_nothing_to_replace_is_refused():
    with pytest.raises(UsageError, match="instruction_pattern"):
        Wording(instruction="Say it.").apply(asked(Text("Is it so?")), make_task())


def test_each_wording_is_a_variant_of_its_own(tmp_path):
    common = {"source": "sample", "out": tmp_path, "limit": 1, "style": "clean"}
    for wording in ({}, {"prompt": "plain"}, {"instruction": "Give {form}."}, {"instruction": "Say {form}."}):
        pixelworld.render("gsm8k", **common, **wording)
    release = Release.open(tmp_path)
    texts = [config for config in release.manifest.configs.values() if config.modality == "text"]
    endings = {next(release.rows(config.name, "test"))["text"].splitlines()[-1] for config in texts}
    assert endings == {"Answer: <a number>", "Answer with a number.", "Give a number.", "Say a number."}


@pytest.mark.parametrize(
    ("blocks", "context", "prompt"),
    [
        ([Text("Read:\nIt rains.\nDoes it?")], [Text("It rains.")], "Read:\nDoes it?"),
        ([Text("Is 'a' here?\na\nWell?")], [Text("a")], "Is 'a' here?\nWell?"),
        ([Code("x = 1"), Table(["n"], [[1]]), Text("Why?")], [Code("x = 1")], "| n |\n| --- |\n| 1 |\nWhy?"),
        ([Text("Why?"), Text("Why?")], [Text("Why?")], "Why?"),
    ],
)
def test_semi_draws_the_context_and_sends_the_rest(blocks, context, prompt):
    view = asked(*blocks, context=context).view("semi")
    assert (view.prompt, view.blocks) == (prompt, context)


def test_a_context_that_is_no_part_of_the_prompt_is_refused():
    with pytest.raises(ValueError, match="whole lines"):
        asked(Text("It rains. Does it?"), context=[Text("It rains.")]).view("semi")
