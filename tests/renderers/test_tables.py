import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelworld import RenderError, Table, render_table
from support.pages import fixed, ink_outside_boxes, spelt, without_spaces
from support.tables import assert_every_cell_is_drawn


def test_cells_are_drawn_as_written():
    rendering = render_table(["a", "a", ""], [["007", "1.50", "$x$"], [None, 0.7029000000000001, 3]])
    assert [word.text for word in rendering.words] == [
        "a",
        "a",
        "007",
        "1.50",
        "$x$",
        "null",
        "0.7029000000000001",
        "3",
    ]
    assert rendering.record()["table_engine"] == "native"


def test_cells_wrap_before_the_page_widens():
    rendering = render_table(["short", "long"], [["x", "word " * 80]], style=fixed())
    assert rendering.pages[0].width == 512
    assert len({word.box[1] for word in rendering.words if word.text == "word"}) > 3


def test_a_wide_table_widens_the_page_and_keeps_numbers_whole():
    rows = [["1234567.890123"] * 40]
    rendering = render_table([f"c{n}" for n in range(40)], rows)
    assert rendering.pages[0].width > 4000
    assert [word.text for word in rendering.words[40:]] == rows[0]


def test_a_tall_table_repeats_its_header():
    rendering = render_table(["number"], [[n] for n in range(150)])
    assert len(rendering.pages) > 3 and all(page.height <= 768 for page in rendering.pages)
    assert_every_cell_is_drawn(rendering, ["number"], [[n] for n in range(150)])


def test_a_row_taller_than_a_page_goes_on_overleaf():
    cell = "\n".join(map(str, range(100)))
    rendering = render_table(["head"], [[cell]], style=fixed(max_height=256))
    assert all(page.height == 256 for page in rendering.pages)
    assert [word.text for word in rendering.words if word.text != "head"] == cell.split()


cells = st.lists(st.sampled_from([*"aj1 \n\t|$", "word ", "m" * 30, "中文", "שלום ", "\x07"]), max_size=8).map("".join)


@given(st.integers(1, 5).flatmap(lambda n: st.lists(st.lists(cells, min_size=n, max_size=n), min_size=1, max_size=4)))
def test_all_ink_but_the_rules_lies_in_boxes(table):
    rendering = render_table(table[0], table[1:], style=fixed(max_height=4000))
    assert spelt(rendering) == without_spaces("".join(cell for row in table for cell in row))
    assert set(np.asarray(rendering.pages[0])[ink_outside_boxes(rendering)[0]].tolist()) == {110}


@pytest.mark.parametrize(
    ("columns", "rows", "cause"),
    [
        (["a", "b"], [["1"]], "Row 1 of the table has 1 cells"),
        ([], [], "no columns"),
        (["a"], ["abc"], "must be lists"),
        (["a"], [{"a": 1}], "must be lists"),
        (["a"], [[1]] * 100_000, "table cells, and the limit is 100,000"),
        (["wide"] * 2000, [], "pixels a side"),
    ],
    ids=["ragged", "no columns", "string", "dict", "cells", "width"],
)
def test_a_bad_table_is_refused(columns, rows, cause):
    with pytest.raises(RenderError, match=cause):
        render_table(columns, rows)


def test_the_text_form_keeps_each_row_on_one_line():
    assert Table(["a|b"], [["x\ny"], [None]]).text == "| a\\|b |\n| --- |\n| x<br>y |\n| null |"


def test_every_tablebench_cell_is_drawn(shared_data):
    path = shared_data / "hub/Multilingual-Multimodal-NLP/TableBench/TableBench.jsonl"
    tables = [json.loads(line)["table"] for line in path.read_bytes().splitlines()]
    assert len(tables) == 886
    for seed, table in enumerate(tables):
        rendering = render_table(table["columns"], table["data"], seed, strict=True)
        assert_every_cell_is_drawn(rendering, table["columns"], table["data"])
