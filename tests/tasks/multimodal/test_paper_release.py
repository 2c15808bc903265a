import pytest

from pixelworld.errors import SourceError
from pixelworld.renderers.blocks import Text
from pixelworld.tasks.base import PEAP_PROMPT
from pixelworld.tasks.benchmarks import slidevqa, wiki_ss
from pixelworld.tasks.multimodal.paper_release import StoredPrompt, take_apart
from pixelworld.tasks.sources.fetching import open_source
from support.hub_server import HubServer
from support.picture_data import COT, DIRECT, examples, pictures
from support.task_data import write

TRAP = 'It\'s "so".\n\nQuestion: a decoy?\n\nAnswer me\nReferences: none \\ é'


def row(references="\n0. first\n1. second\n", question="Which?", answer="gold", images=(b"a", b"b")):
    asked = f"Question: {question}\n\nAnswer briefly, in the form below.\nAnswer:[TODO]"
    return {
        "ID": "7",
        "Text_Prompt": f"Read the references.\n\nReferences: {references}\n\n{asked}",
        "Img_Prompt": f"Look at the pictures.\n\n{asked}",
        "Images": [{"bytes": image, "path": None} for image in images],
        "Answer": answer,
    }


@pytest.mark.parametrize(
    ("references", "count", "texts"),
    [
        ("\n0. one\nmore\n1. two\n", 2, ["one\nmore", "two"]),
        ("\n0. \n1. \n", 2, ["", ""]),
        ("\n0. Steps\n1. mix\n2. bake\n", 1, ["Steps\n1. mix\n2. bake"]),
        ("\n0. Steps\n1. mix\n1. two\n", 2, ["0. Steps\n1. mix\n1. two"]),
        (f"\n0. {TRAP}\n", 1, [TRAP]),
        (repr([TRAP, "two"]), 2, [TRAP, "two"]),
        ("['cut off", 1, ["['cut off"]),
        ("[1, 2]", 2, ["[1, 2]"]),
    ],
)
def test_texts_are_cut_out_or_kept_together(references, count, texts):
    assert take_apart(row(references)["Text_Prompt"], count) == StoredPrompt("Which?", texts)


def test_a_question_may_have_several_lines():
    assert take_apart(row(question="One.\n\nTwo? ")["Text_Prompt"], 2).question == "One.\n\nTwo?"


@pytest.mark.parametrize("context", [DIRECT, COT])
def test_only_the_text_side_has_the_texts(context):
    example = slidevqa.convert(row(), context)
    semi, peap = example.view("semi"), example.view("peap")
    assert "Slide 1:\nfirst\n\nSlide 2:\nsecond\n\nQuestion: Which?" in example.text
    assert not example.view("text").blocks
    assert "Which?" in semi.prompt
    assert "first" not in semi.prompt
    assert pictures(example, "semi") == [b"a", b"b"]
    assert (peap.prompt, list(peap.blocks)) == (PEAP_PROMPT, [*semi.blocks, Text(semi.prompt)])
    assert "[TODO]" not in example.text + semi.prompt
    assert ("step by step" in semi.prompt) == ("step by step" in example.text) == (context is COT)
    assert (example.source_id, example.meta) == ("7", {"stored_prompt": "taken_apart"})


@pytest.mark.parametrize("task", [slidevqa.TASK, wiki_ss.TASK])
def test_a_prompt_of_another_shape_is_used_whole_and_marked(task):
    example = task.convert(row() | {"Text_Prompt": "Given x, who?", "Img_Prompt": "Look: who?"}, DIRECT)
    assert (example.text, example.view("semi").prompt) == ("Given x, who?", "Look: who?")
    assert example.view("peap").blocks[-1] == Text("Look: who?")
    assert example.meta == {"stored_prompt": "whole"}
    assert "used whole" in task.notes


@pytest.mark.parametrize(
    ("stored", "answers"),
    [
        ("Paris", ["Paris"]),
        ("Tungsten,wolfram", ["Tungsten,wolfram", "Tungsten", "wolfram"]),
        ("July 4, 1776", ["July 4, 1776"]),
        ("May 2 , 1990,1990", ["May 2 , 1990,1990", "May 2 , 1990", "1990"]),
        ("1,250,000", ["1,250,000"]),
        ("about 300,400 or so", ["about 300,400 or so"]),
        ("159,159 counties", ["159,159 counties", "159", "159 counties"]),
        ("312,180,312 seats", ["312,180,312 seats", "312", "180", "312 seats"]),
        ("100,000,100 thousand", ["100,000,100 thousand", "100,000", "100 thousand"]),
        ("1987,250 million", ["1987,250 million", "1987", "250 million"]),
        ("2.75,275 cm", ["2.75,275 cm", "2.75", "275 cm"]),
        ("B12,500 mg", ["B12,500 mg", "B12", "500 mg"]),
        ("$1,200,1,200 dollars", ["$1,200,1,200 dollars", "$1,200", "1,200 dollars"]),
        ("Oslo,,Bergen", ["Oslo,,Bergen", "Oslo", "Bergen"]),
        (["a, b", "c"], ["a, b,c", "a, b", "c"]),
    ],
)
def test_wiki_answers_are_accepted_singly_and_joined(stored, answers):
    example = wiki_ss.convert(row(answer=stored), DIRECT)
    assert (example.answer, example.answers) == (answers[0], answers)


@pytest.mark.parametrize(
    ("stored", "page", "others"),
    [
        ("144,196", "It has 144 rooms.", ["144", "196"]),
        ("144,196", "It has 144,196 people in 144 streets.", []),
        ("144,196", "It has 2,144 rooms.", []),
        ("410,500,398,020", "It has 398,020 people.", ["410,500", "398,020"]),
        ("3,500", "It has 3 gates and 500 towers.", []),
    ],
)
def test_the_page_tells_a_list_of_numbers_from_one_number(stored, page, others):
    assert wiki_ss.convert(row(references=repr([page] * 2), answer=stored), DIRECT).answers == [stored, *others]


def test_both_tasks_are_pinned():
    assert len(slidevqa.TASK.upstream.revision) == len(wiki_ss.TASK.upstream.revision) == 40


def test_slide_answers_are_not_split_and_may_be_absent():
    assert slidevqa.convert(row(answer="red,blue"), DIRECT).answers == ["red,blue"]
    assert slidevqa.convert(row(answer=None), DIRECT) is None


def test_a_picture_that_is_only_a_path_is_named(tmp_path):
    record = row()
    record["Images"][1] = {"bytes": None, "path": "deck_3.jpg"}
    write(tmp_path / "TIGER-Lab/PixelWorld/data/SlidesVQADataset-00000-of-00001.parquet", [record])
    with pytest.raises(SourceError, match=r"slidevqa/main/test/0.*deck_3\.jpg"):
        examples(tmp_path, slidevqa.TASK)


def test_no_other_split_is_requested(tmp_path, monkeypatch):
    for split in ("GLUEDataset", "SlidesVQADataset", "WikiSS_QADataset"):
        write(tmp_path / f"hub/TIGER-Lab/PixelWorld/data/{split}-00000-of-00001.parquet", [row(answer=split)])
    with HubServer(tmp_path / "hub") as hub:
        hub.patch(monkeypatch, tmp_path / "home")
        open_source("hub").check(wiki_ss.TASK, wiki_ss.TASK.parts[0])
        assert examples("hub", wiki_ss.TASK)["7"].answer == "WikiSS_QADataset"
    assert {path.rpartition("/")[2] for _, path in hub.requests if path.endswith(".parquet")} == {
        "WikiSS_QADataset-00000-of-00001.parquet"
    }
