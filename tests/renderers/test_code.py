import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelworld import RenderError, Style, render_text
from pixelworld.renderers.text import marks
from support.pages import assert_faithful, case, cases, draw, fixed, lines_of, pixels


def code(text, **changes):
    return render_text(text, style=fixed(code_fonts=["dejavu-mono"], **changes), language="python")


def digest(rendering):
    return rendering.record()["pixel_hash"]


def recovered(rendering):
    """The program, from nothing but the glyphs and marks of a monospaced page and where they stand."""
    names = {id(marks.mark(kind, rendering.font_size)): kind for kind in (marks.CONTINUED, marks.TAB, marks.SPACE)}
    cell, program = 1233, ""
    for line in (item.line for sheet in rendering._sheets.values() for item in sheet.items):
        kinds = [names.get(id(run)) for run in line.runs]
        continued = kinds[0] == marks.CONTINUED
        program, pen = (program, line.xs[0] + 2 * cell) if continued else (program + "\n", 0)
        for run, x, kind in list(zip(line.runs, line.xs, kinds, strict=True))[continued:]:
            program += " " * round((x - pen) / cell) + (" " if kind == marks.SPACE else run.text)
            pen = x + (cell if kind else run.advance)
    return program[1:]


def test_a_wrap_and_a_typed_line_break_differ():
    rendering = code(text := case("a wrap and a line break look the same"))
    assert_faithful(rendering, text)
    lines = [" ".join(word.text for word in line) for line in lines_of(rendering)]
    assert len(lines) > 1
    for joint in ("\n", "\n   ", "\n ↪ ", "\n↪"):
        assert digest(code(joint.join(lines))) != digest(rendering)


def test_a_continued_line_hangs_under_its_start_behind_a_mark():
    rendering = code(case("wrapped code looks like a new statement"))
    _, comment, continued, last = (line[0].box for line in lines_of(rendering))
    assert comment[0] == last[0] < continued[0]
    left, top, _, bottom = continued
    assert 60 < np.asarray(rendering.pages[0])[top:bottom, left : left + 16].min() < 160


words = st.lists(st.sampled_from([*"ab(,'", " ", " ", " " * 7, "name_" * 5, "f(1,22)"]), max_size=25).map("".join)


@settings(max_examples=50)
@given(st.lists(words.map(lambda line: line + "x"), min_size=1, max_size=3).map("\n".join), st.integers(100, 300))
def test_the_program_can_be_recovered_from_the_page(program, width):
    rendering = code(program, width=width)
    assert recovered(rendering) == program
    assert_faithful(rendering, program)
    assert rendering.pages[0].width == width


PIECES = [*"a(  \t\n↪␣⇥1", "    ", "word", "x" * 13, "אב", "\u00a0", "\u200b", "\u202e", "\u2028", "\x07"]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(PIECES), max_size=16), st.integers(70, 200), st.data())
def test_programs_that_differ_in_more_than_trailing_space_never_share_their_pixels(pieces, width, data):
    at = data.draw(st.integers(0, len(pieces)))
    before, after = "".join(pieces[:at]), "".join(pieces[at:])
    programs = [before + piece + after for piece in ("", "  ", "\n ", " \n", "\n   ", *set(PIECES))]
    programs.append("".join([*pieces[:at], *pieces[at : at + 2][::-1], *pieces[at + 2 :]]))
    seen = {}
    for program in programs:
        trimmed = "\n".join(line.rstrip(" \t") for line in program.split("\n")).rstrip("\n")
        assert seen.setdefault(digest(code(program, width=width, font_size=10, height=32)), trimmed) == trimmed


@pytest.mark.parametrize(
    "programs",
    [
        ("\tx", "    x", " \tx", "⇥   x"),
        ("a b", "a\u00a0b", "a \u200bb", "\ufeffa b"),
        ("x = 'אב' + 1", "x = '1 + 'אב", "x = 1 + 'אב'"),
        ("א 1", "1 א"),
        tuple("s = '" + "a" * 35 + " " * count + "b'" for count in range(4)),
    ],
    ids=["tabs", "unseen", "quotes", "order", "spaces at the break"],
)
def test_look_alikes_differ(programs):
    assert len({digest(code(program)) for program in programs}) == len(programs)


def test_what_cannot_be_seen_in_code_is_escaped_but_scripts_keep_their_joiners():
    assert code("a\u00a0= 1").record()["substitutions"] == [{"code_point": "U+00A0", "reason": "invisible", "count": 1}]
    assert not code("s = 'می\u200cشود ⚠\ufe0f 1\ufe0f\u20e3'").record()["substitutions"]
    with pytest.raises(RenderError, match=r"U\+202E \(it cannot be seen in code"):
        render_text("a\u202eb", language="python", strict=True)


def test_marks_are_drawn_in_highlighted_code_too():
    assert np.asarray(code("\tx = 1", highlight=True).pages[0])[:, :25].min() < 160


@pytest.mark.parametrize("length", [60, 100])
def test_the_page_widens_and_then_the_type_shrinks_before_a_line_wraps(length):
    for seed in range(6):
        rendering = render_text("x" * length, seed, language="python")
        record, short = rendering.record(), render_text("x", seed, language="python").record()
        assert len(rendering.words) == 1 and record["width"] <= 1024 and record["size"] >= 15
        if record["size"] < short["size"]:
            assert len(render_text("x" * length, seed, Style(font_size=record["size"] + 1), language="c").words) == 2


def test_the_type_does_not_shrink_for_a_line_that_wraps_anyway():
    long, short = (render_text("x" * length, 1, language="python").record() for length in (300, 1))
    assert long["size"] == short["size"] and long["width"] == 1024


def test_a_fenced_block_gets_the_code_face():
    rendering = draw(cases("aligned text in a proportional face")[0])
    bars = [[word.box[0] for word in line if word.text == "|"] for line in lines_of(rendering)]
    assert bars[3] == bars[4] and len(bars[3]) == 3
    assert "code_font" in rendering.record() and "code_font" not in draw("a `b` c").record()


@pytest.mark.parametrize(
    ("text", "monospaced"),
    [
        ("```py\niiii\n```\niiii", [True, False]),
        ("iiii\n  ~~~\n  iiii\n  ~~~", [False, True]),
        ("````\n```\niiii\n````\niiii", [True, False]),
        ("Question: ```python\niiii\n```\niiii", [True, False]),
        ("```python\niiii", [True]),
        ("iiii\n~~~\niiii", [False, False]),
        ("Use ```this``` or\niiii\n```that```", [False]),
        ("| iiii | a |\n| WWWW | b |", [True]),
        ("| iiii | a |\n| W | b |", [False]),
        ("├── iiii\n└── b", [True]),
        ("iiii  size\nb     12\nWWW   3", [True]),
        ("iiii a.  Then b\niiii b.  Then c\niiii c.  Then d", [False] * 3),
    ],
)
def test_which_lines_are_monospaced(text, monospaced):
    rendering = draw(text)
    assert_faithful(rendering, text)
    assert [word.box[2] - word.box[0] > 40 for word in rendering.words if word.text == "iiii"] == monospaced


def test_a_fence_is_highlighted_if_its_language_is_known():
    known, unknown = (draw(f"```{name}\nreturn 1\n```", highlight=True).pages[0] for name in ("python", "nosuch"))
    assert (known.mode, unknown.mode) == ("RGB", "L")


@pytest.mark.parametrize("drawn", [draw, code, lambda text: draw(f"```\n{text}\n```")], ids=["text", "code", "fence"])
def test_tab_separated_columns_line_up(drawn):
    rendering = drawn(cases("aligned text in a proportional face")[1])
    rows = [[word.box[0] for word in line] for line in lines_of(rendering) if len(line) == 3]
    assert len(rows) == 3 and all(max(column) - min(column) <= 2 for column in zip(*rows, strict=True))


def test_an_empty_cell_keeps_its_column_and_the_last_column_wraps_under_itself():
    lefts = {word.text: word.box[0] for word in draw("\tleft\tnote\npomegranate\t\t" + "n " * 40 + "n").words[:4]}
    assert lefts["note"] == lefts["n"] > lefts["left"] > 130
    assert len({line[0].box[0] for line in lines_of(draw("a\tb\npomegranate\t" + "n " * 80))[2:]}) == 1


def test_indenting_tabs_make_no_columns():
    assert np.array_equal(pixels("\tone\n\t\ttwo"), pixels("    one\n        two"))
    lines = lines_of(code("\tif long_name:\t# a\n\t\tb\t# c"))
    assert all(below[0].box[2] < above[1].box[2] for above, below in itertools.pairwise(lines))
