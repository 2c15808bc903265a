import io
import json

import pytest
from PIL import Image

from pixelworld.build.rows import RowMaker
from pixelworld.build.shard import to_table
from pixelworld.errors import SourceError
from pixelworld.release.questions import Question
from pixelworld.release.redraw import stored_blocks
from pixelworld.release.schema import COLUMNS, SCHEMA
from pixelworld.renderers.blocks import Code, Picture, Table, Text
from pixelworld.renderers.rendering import render
from pixelworld.renderers.style import load_style
from pixelworld.tasks.base import PEAP_PROMPT, Entry, Example, View

STYLE = load_style("paper")


def picture(color):
    Image.new("RGB", (40, 30), color).save(file := io.BytesIO(), "PNG")
    return Picture(file.getvalue())


def stored(example, modality="peap", sample=False):
    """The row as a reader gets it back."""
    entry = Entry("t/main/test/7", "t", "main", "7", "validation", example)
    maker = RowMaker(modality=modality, prompt="cot", style=STYLE, seed=5, sample=sample)
    table = to_table([maker.make([entry])[0][0]])
    table.validate(full=True)
    assert table.schema.equals(SCHEMA, check_metadata=True)
    return table.to_pylist()[0]


def test_a_text_row():
    example = Example(blocks=[Text("Is 2 ≥ 1?")], answer="yes", choices=["yes", "no"], metric="label", meta={"k": 1})
    row = stored(example, "text", sample=True)
    assert tuple(row) == COLUMNS
    assert (row["text"], row["prompt"], row["images"], row["render"]) == ("Is 2 ≥ 1?", "Is 2 ≥ 1?", [], "{}")
    assert (row["choices"], row["answers"], row["target"]) == (["yes", "no"], ["yes"], "Answer: yes")
    assert json.loads(row["meta"]) == {
        **{"k": 1, "metric": "label", "measure": "mean", "source_split": "validation", "prompt_kind": "cot"},
        **{"question_hash": str(Question.of_example(example)), "sample": True},
    }


def test_a_row_without_an_answer_has_no_target():
    row = stored(Example(blocks=[Text("Prose.")], answer=""), "text")
    assert (row["answers"], row["target"]) == ([], "")


MIXED = [Text("a"), picture("red"), Table(["n", "n"], [[None, 1.5], ["007", "a|b"]]), Code("a", "c"), picture("blue")]


@pytest.mark.parametrize(
    ("example", "modality", "transcript"),
    [
        (Example(blocks=[Text("é😀 twice"), Code("  x = 1"), Text("twice")], answer="1"), "peap", True),
        (Example(blocks=MIXED, answer="1"), "peap", False),
        (Example(blocks=MIXED, answer="1"), "semi", False),
        (Example(blocks=[Text("tokens")], answer="1", views={"peap": View("", [Text("other words")])}), "peap", False),
    ],
)
def test_a_row_can_be_drawn_again_from_itself(example, modality, transcript):
    row = stored(example, modality)
    record = json.loads(row["render"])
    again = render(stored_blocks(row), STYLE, seed=5, key=row["id"])
    assert again.encoded() == [image["bytes"] for image in row["images"]]
    assert again.record()["pixel_hash"] == record["pixel_hash"]
    assert record.get("transcript", False) is transcript


def test_drawn_text_is_stored_once():
    row = stored(Example(blocks=[Text("one"), Code("one", "sql")], answer="1"))
    assert row["prompt"] == PEAP_PROMPT
    assert json.loads(row["render"])["blocks"] == [
        {"kind": "text", "start": 0, "end": 3},
        {"kind": "code", "language": "sql", "start": 4, "end": 7},
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"choices": ["a\ud800"]}, "choices holds the lone surrogate U.D800"),
        ({"views": {"text": View(5)}}, "text is 5, and must be text"),
    ],
)
def test_a_cell_that_cannot_be_stored_names_its_row(changes, cause):
    with pytest.raises(SourceError, match=f"t/main/test/7: its {cause}"):
        stored(Example(blocks=[Text("q")], answer="1", question="q", **changes), "text")


def test_meta_that_is_not_json_names_its_row():
    with pytest.raises(SourceError, match=r"t/main/test/7.*JSON"):
        stored(Example(blocks=[Text("q")], answer="1", meta={"set": {1}}), "text")
