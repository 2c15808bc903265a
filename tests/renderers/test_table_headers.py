import json

import numpy as np
import pytest

from pixelworld import Table, render_table
from pixelworld.release.redraw import describe_blocks, stored_blocks
from support.pages import case, fixed, ink_outside_boxes


def boxes(columns, rows, **changes):
    rendering = render_table(columns, rows, style=fixed(**changes))
    assert set(np.asarray(rendering.pages[0])[ink_outside_boxes(rendering)[0]].tolist()) == {110}
    assert len({word.text for word in rendering.words}) == len(rendering.words)
    return {word.text: word.box for word in rendering.words}


def test_a_name_stands_once_over_its_columns():
    at = boxes(**case("two-level table header"))
    assert list(at) == ["Rain", "May", "June", "4", "9"]
    assert (
        at["Rain"][3] <= at["May"][1] == at["June"][1] and at["May"][0] < at["Rain"][0] < at["June"][0] < at["Rain"][2]
    )


def test_three_levels_a_plain_name_and_a_name_wider_than_its_columns():
    at = boxes(["City", ("Precipitation", "x", "a"), ("Precipitation", "x", "b"), ("Sun", 2024)], [[1, 2, 3, 4]])
    assert at["City"][1] == at["Precipitation"][1] < at["x"][1] == at["2024"][1] < at["a"][1]
    assert at["City"][2] < at["Precipitation"][0] and at["Precipitation"][2] < at["Sun"][0]


def test_equal_names_under_different_names_stay_apart_and_every_level_repeats_overleaf():
    rendering = render_table([("A", "x", "1"), ("B", "x", "1")], [["c", "d"]] * 30, style=fixed())
    assert [word.text for word in rendering.words if word.page == 1][:6] == ["A", "B", "x", "x", "1", "1"]


def test_levels_are_in_the_text_form_and_survive_storage():
    table = Table([("Rain", "May"), "City"], [[4, "Oslo"]])
    assert table.text.startswith("| Rain / May | City |")
    [again] = stored_blocks({"render": json.dumps({"blocks": describe_blocks([table], table.text, [True])})})
    assert again.header_levels() == [["Rain", "City"], ["May", ""]] and again.cells() == table.cells()


def test_a_right_to_left_table_starts_at_the_right():
    at = boxes(**case("right-to-left table order"))
    assert at["שם"][0] > at["גיל"][0] > 256 and at["דנה"][0] > at["31"][0]
    assert abs(at["31"][2] - at["גיל"][2]) <= 2


@pytest.mark.parametrize(
    ("columns", "row", "locale", "from_the_right"),
    [
        (["ID", "الاسم", "العمر"], ["1", "x", "3"], "", True),
        ([("גשם", "מאי"), ("גשם", "יוני")], ["1", "2"], "", True),
        (["", "2024"], ["חיפה", "3"], "", True),
        (["word", "meaning"], ["שלום", "peace"], "", False),
        (["name", "age"], ["דנה", "3"], "he", True),
        (["name", "age"], ["Dana", "3"], "he", False),
    ],
)
def test_the_header_or_the_locale_gives_the_direction(columns, row, locale, from_the_right):
    at = boxes(columns, [row], locale=locale)
    assert (at[row[0]][0] > at[row[1]][0]) == from_the_right
