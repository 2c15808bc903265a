import numpy as np
import pytest

from pixelworld.renderers.text.lists import Items
from support.pages import assert_faithful, case, draw, lines_of, pixels

LONG = "one two three four five six seven eight nine ten " * 3


def starts(rendering):
    return [line[0].box[0] for line in lines_of(rendering)]


def test_a_wrapped_option_hangs_under_its_text():
    text = case("a wrapped option looks like a new one")
    for width in range(300, 700, 20):
        lines = lines_of(rendering := draw(text, width=width))
        assert_faithful(rendering, text)
        assert [line[0].text for line in lines if line[0].box[0] < 20] == ["Which", "A.", "B."]
        assert all(abs(line[0].box[0] - lines[1][1].box[0]) <= 1 for line in lines[2:-1])


@pytest.mark.parametrize(
    "lead", ["A. ", "b) ", "(C) ", "12. ", "iv. ", "[3] ", "- ", "* ", "•\t", "    - ", "- [x] ", "1.2. ", "б) "]
)
def test_every_kind_of_item_hangs(lead):
    lines = lines_of(draw(lead + LONG))
    text_start = next(word for word in lines[0] if word.text == "one").box[0]
    assert len(lines) > 2 and all(abs(line[0].box[0] - text_start) <= 2 for line in lines[1:])


def test_an_item_without_spaces_hangs_and_starts_beside_its_marker():
    lines = lines_of(draw("A. " + "x" * 120))
    assert [abs(line[0].box[0] - lines[0][1].box[0]) <= 1 for line in lines] == [False, True, True]
    assert starts(draw("（1）" + "中文" * 30))[1] > 50


def test_a_question_never_wraps_into_something_like_an_option():
    text = "Statement 1 | R is a splitting field of some polynomial over Q. Statement 2 | It is not.\nA. Yes\nB. No"
    for width in range(200, 700, 10):
        assert_faithful(rendering := draw(text, width=width), text)
        assert "Q." not in [line[0].text for line in lines_of(rendering)]


@pytest.mark.parametrize("opening", ["J. K. Rowling ", "1984. ", "3.5 million ", "-5 ", "\t", "Q: ", "e.g. ", "I. M. "])
def test_ordinary_sentences_wrap_to_the_margin(opening):
    assert not Items([opening + LONG]).leads
    assert max(starts(draw(opening + LONG))[1:]) < 12


def test_items_that_do_not_wrap_are_drawn_like_other_lines():
    assert np.array_equal(pixels("A. Yes\nB. No"), pixels("\u200bA. Yes\n\u200bB. No"))
