import io
import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from pixelworld import Code, Example, Picture, Style, Table, Text
from pixelworld.build.rows import RowMaker
from pixelworld.errors import UsageError
from pixelworld.release.reader import Release
from pixelworld.release.redraw import word_boxes
from pixelworld.renderers.fonts.loading import packaged_path
from pixelworld.renderers.rendering import render
from pixelworld.tasks.base import Entry
from support.builds import Toy

FIRST_RELEASE = Path(__file__).parents[1] / "formats/v1/release"
BLOCKS = [Text("Which?\nA. " + "long " * 40), Code("x = 1"), Table(["a"], [[1], [None]])]


def stored(blocks, style, seed=0, **meta):
    entry = Entry("t/main/test/7", "t", "main", "7", "test", Example(blocks=blocks, answer="A", meta=meta))
    [(row, _)] = RowMaker(modality="peap", prompt="direct", style=style, seed=seed, sample=False).make([entry])
    return row | {"images": [{"bytes": image} for image in row["images"]]}


@pytest.mark.parametrize("style", [Style(), Style(line_height=2, scale=1.5), Style(token_budget=90)])
def test_a_row_alone_gives_its_boxes(style):
    row = stored(BLOCKS, style, seed=5)
    del row["images"]
    assert word_boxes(row) == render(BLOCKS, style, seed=5, key=row["id"]).words


def test_pages_count_among_pictures_whether_or_not_those_are_decoded():
    Image.new("RGB", (40, 30), "red").save(file := io.BytesIO(), "JPEG")
    row = stored([Picture(file.getvalue()), Text("What?")], Style())
    decoded = row | {"images": [Image.open(io.BytesIO(image["bytes"])) for image in row["images"]]}
    assert [(word.text, word.page) for word in word_boxes(row)] == [("What?", 1)]
    assert word_boxes(decoded) == word_boxes(row)
    assert word_boxes(stored([Picture(file.getvalue())], Style())) == []


def test_a_font_file_needs_the_release_and_its_folder_is_not_in_the_row(tmp_path):
    toy = Toy(tmp_path)
    toy.build(style=Style(name="own", fonts=[shutil.copy(packaged_path("pt-serif"), tmp_path)]), limit=1, workers=1)
    row = next(toy.release.rows("toy_own_peap"))
    assert str(tmp_path) not in row["render"]
    with pytest.raises(UsageError, match="pass its folder as `release`"):
        word_boxes(row)
    assert [word.text for word in word_boxes(row, toy.out)] == row["text"].split()


def test_rows_of_the_first_renderer_have_boxes():
    row = next(Release.open(FIRST_RELEASE).rows("gsm8k_clean_peap"))
    assert [word.text for word in word_boxes(row, FIRST_RELEASE)] == row["text"].split()


def test_boxes_that_might_be_wrong_are_refused():
    row = stored(BLOCKS, Style())
    record = json.loads(row["render"]) | {"pixel_hash": "0" * 32}
    with pytest.raises(UsageError, match=r"would be wrong.*Install the versions"):
        word_boxes(row | {"render": json.dumps(record)})
    with pytest.raises(UsageError, match="Renderer 1 drew it"):
        word_boxes(row | {"render": json.dumps(record | {"renderer": 1})})


@pytest.mark.parametrize(
    ("row", "cause"),
    [({"id": "a", "text": "b", "render": "{}"}, "no pages"), ({"id": "a"}, "columns"), ("a", "one row")],
)
def test_what_is_no_row_with_pages_is_named(row, cause):
    with pytest.raises(UsageError, match=cause):
        word_boxes(row)
