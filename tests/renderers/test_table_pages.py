"""Where a table lies among pages, and which type it gets."""

from pixelworld import Style, Table, Text
from pixelworld.renderers.rendering import render
from support.pages import fixed


def numbers(count):
    return Table(["number"], [[f"n{n}"] for n in range(count)])


def drawn(blocks, style, seed=0):
    return render(blocks, style, seed=seed, key="")


def test_a_table_is_set_apart_from_the_text_around_it():
    rendering = drawn([Text("above"), numbers(1), Text("below")], fixed())
    above, *_, below = rendering.words
    rules = rendering.ink()[0][above.box[3] : below.box[1]].any(axis=1).nonzero()[0]
    assert rules[0] == 10 and below.box[1] - above.box[3] - rules[-1] - 1 == 10
    assert drawn([numbers(1)], fixed()).ink()[0].any(axis=1).argmax() == 10


def test_a_table_that_fits_on_a_page_is_not_split():
    rendering = drawn([Text("line\n" * 20 + "end"), numbers(11), Text("Why?")], fixed())
    assert {word.page for word in rendering.words if word.text[0] == "n"} == {1}
    assert [word.text for word in rendering.words].count("number") == 1


def test_a_table_taller_than_a_page_starts_where_it_is():
    rendering = drawn([Text("above"), numbers(60)], fixed())
    assert [word.page for word in rendering.words[:3]] == [0, 0, 0]


def test_a_row_takes_the_largest_type_that_gives_one_page():
    blocks, shrunk = [Text("Read it."), numbers(25)], 0
    for seed in range(8):
        rendering = drawn(blocks, Style(), seed)
        record, chosen = rendering.record(), drawn([Text("x")], Style(), seed).record()["size"]
        assert len(record["sizes"]) == 1 and 15 <= record["size"] <= chosen
        if record["size"] < chosen:
            shrunk += 1
            assert len(drawn(blocks, Style(font_size=record["size"] + 1), seed).pages) == 2
    assert shrunk


def test_a_row_that_needs_several_pages_takes_the_smallest_type_and_prose_never_does():
    assert {drawn([numbers(80)], Style(), seed).record()["size"] for seed in range(3)} == {15}
    assert len({drawn([Text("line\n" * 60)], Style(), seed).record()["size"] for seed in range(3)}) > 1
