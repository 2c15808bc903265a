"""Text whose columns carry meaning keeps them, in every style."""

import json
import random
from pathlib import Path

import pytest

from pixelworld import Code, Table, Text, render_text
from pixelworld.renderers.rendering import render
from pixelworld.renderers.style import PRESETS, load_style
from pixelworld.renderers.text.passages import passages
from support.pages import assert_faithful, draw, lines_of

LINES = Path(__file__).with_name("layouts.jsonl").read_text("utf-8").splitlines()
CASES = {case["kind"]: case["input"] for case in map(json.loads, LINES)}


def steady(text, style, seed=0):
    """Without a scanner's skew or a hand's tremor, so that columns can be compared to the pixel."""
    return render_text(text, seed, load_style(style, ["scan=0", "handwriting=0"]))


def digest(text, style):
    return render_text(text, style=style).record()["pixel_hash"]


def spread(values):
    values = list(values)
    return max(values) - min(values)


@pytest.mark.parametrize("style", PRESETS)
class TestEveryStyle:
    def test_a_caret_stands_under_its_letter(self, style):
        boxes = {word.text: word.box for word in steady(CASES["a caret points at the wrong word"], style).words}
        assert abs(boxes["^"][0] - boxes["fill;"][0]) <= 3 and boxes["^"][1] > boxes["fill;"][1]

    def test_the_walls_of_a_maze_meet(self, style):
        rows = [word.box for word in steady(CASES["a grid of characters is ragged"], style).words[3:]]
        assert len({box[1] for box in rows}) == 5
        assert spread(box[0] for box in rows) <= 2 and spread(box[2] for box in rows) <= 3

    @pytest.mark.parametrize("wide", ["東京大阪京都", "한국어입니다", "ＡＢ。ｶﾀｶﾅ😀", "★①é\u0301→∑ж…😀abc"])
    def test_wide_characters_take_two_cells(self, style, wide):
        text = CASES["wide characters break a fenced grid"].replace("東京大阪京都", wide)
        for drawn in (text, text.strip("`\n")):
            bars = [word.box[0] for word in steady(drawn, style).words if word.text == "|"]
            assert bars[:3] == bars[3:]

    def test_black_and_white_squares_keep_their_cells(self, style):
        rendering = steady("⬜ ⬛ 🐭 x\n⚫ ⚪ ⬜ x", style)
        assert len({word.box[0] for word in rendering.words if word.text == "x"}) == 1 and not rendering.substitutions

    def test_a_cut_word_differs_from_two_words(self, style):
        digits, narrow = CASES["a wrapped word looks like two"], load_style(style, ["width=300"])
        parts = [word.text for word in render_text(digits, style=narrow).words]
        assert len(parts) > 1 and "".join(parts) == digits
        assert digest(digits, narrow) not in (digest(" ".join(parts), narrow), digest("\n".join(parts), narrow))

    def test_page_texts_add_up_to_the_text(self, style):
        chance = random.Random(style)
        pieces = ["Q", "**a b**", "$x^2$", "\n", "\r\n", "\n  in", "\x1b[31mm", "中文", "9" * 50, "\n\n# Head\n"]
        text = " ".join(chance.choices(pieces, k=80))
        small = load_style(style, ["ansi=strip", "width=140", "padding=4", "height=56", "max_height=140"])
        for language in (None, "text"):
            rendering = render_text(text, style=small, language=language)
            assert len(rendering.page_texts) == len(rendering.sizes) > 1 and "".join(rendering.page_texts) == text
            for page, shown in enumerate(rendering.page_texts):
                drawn = "".join(word.text for word in rendering.words if word.page == page)
                assert drawn.count("Q") == shown.count("Q")


def test_a_tables_page_gives_its_rows_under_their_header():
    blocks = [Text("Before"), Table(["n", "m"], [[n, "x"] for n in range(60)]), Code("after()")]
    texts = render(blocks, load_style("clean"), seed=0, key="").page_texts
    assert len(texts) > 1 and texts[0].startswith("Before\n| n | m |\n") and texts[-1].endswith("after()")
    assert [line for text in texts for line in text.split("\n") if " x " in line] == [f"| {n} | x |" for n in range(60)]


def test_a_typed_table_beside_a_table_block_is_given_once():
    blocks = [Text(typed := "|a|b|\n|-|-|\n|1|2|\nAnd:"), table := Table(["n"], [[7]])]
    assert render(blocks, load_style("document"), seed=0, key="").page_texts == [f"{typed}\n{table.text}"]


@pytest.mark.parametrize("changes", [[], ["compression=0.05"]])
def test_a_wide_figure_takes_smaller_type_rather_than_be_shrunk_by_the_model(changes):
    style = load_style("clean", ["model=gemma3", *changes])
    rendering = render_text(("#." * 70 + "\n") * 3, style=style)
    assert style.profile.scale(rendering.sizes[0], True) >= 1 and len(rendering.words) == 3


@pytest.mark.parametrize(
    "figure",
    [
        "print(total / count)\n      ~~~~~~^~~~~~~",
        "  |\n3 | let x = y;\n  |         ^ not found",
        "lorem illi WWW\n~~~~~      ~~~",
        "      v\nthe quick fox",
        "GATTACA\n|| ||||\nGACTACA",
        "X|O|X\n-+-+-\nO|X| ",
        "X O .\n. X O\nO . X",
        "CAT\nARE\nTEN",
        "cats\narea\ntent\nsaty",
        "rnbqkbnr\npppppppp\n........",
        "0110\n1001\n0110",
        "  1\n / \\\n2   3",
        "  123\n+  45\n-----",
        "  *\n ***\n*****",
        "[[1, 10, 3],\n [4,  5, 6]]",
        "name | age\n-----+----\nbob  | 3",
        "name     age\nbobby    12",
        "東京  大きい  1\nab    cdefgh  2\n京    x       3",
        "#墙墙#\n#..口#\n#墙..#",
        "⬛⬜⬛\n⬜⬜⬛",
    ],
)
def test_these_are_set_in_cells(figure):
    lines = ["Look at this:", *figure.split("\n"), "What is shown here?"]
    kinds = [passage.kind == "prose" for passage in passages(lines) for _ in range(passage.start, passage.end)]
    assert kinds == [True, *[False] * (len(lines) - 2), True]
    assert "code_font" in draw("\n".join(lines)).record()


@pytest.mark.parametrize(
    "text",
    [
        "Which?\nA. 12\nB. 13\nC. 14\nD. 15",
        "Yes.\nNah.\nHmm.",
        "cat\ndog\npig",
        "Roses are red\nViolets: blue\nSugar is nice",
        "It ends.  Then more.\nIt goes.  Then less.",
        "Compute\nx ^ 2 for all x",
        "Title\n-----\nSome words here",
        '{\n  "a": [\n    1,\n    2\n  ]\n}',
        "床前明月光，\n疑是地上霜。\n举头望明月，",
        "1990\n2000",
    ],
)
def test_these_stay_prose(text):
    assert "code_font" not in draw(text).record()


def test_a_figure_neither_wraps_nor_is_split_between_pages():
    rendering = draw(text := f"value = {'a + ' * 20}b\n{' ' * 88}^")
    assert_faithful(rendering, text)
    above, [caret] = lines_of(rendering)
    assert abs(above[-1].box[0] - caret.box[0]) <= 1
    assert {word.page for word in draw("Some words\n" * 28 + "#..#\n" * 6).words if word.text == "#..#"} == {1}


def test_a_break_in_a_script_without_spaces_is_not_marked():
    rendering = draw("今天上午我们在学校门口见面，" * 4)
    typed = draw("\n".join(word.text for word in rendering.words))
    assert rendering.record()["pixel_hash"] == typed.record()["pixel_hash"]


def ticks(quotes):
    """The columns of dark pixels, in groups that a wider gap parts."""
    page = render_text(quotes, style="dense").pages[0]
    row = "".join("#" if page.crop((x, 0, x + 1, 12)).getextrema()[0] < 200 else " " for x in range(page.width))
    return [len(group.strip()) for group in row.split("  ") if group.strip()]


@pytest.mark.parametrize("quotes", ["''", '"', "'''", '"""', "'\"'", '"\'"', '""'])
def test_dense_quotes_can_be_counted_and_told_apart(quotes):
    assert ["'" if width <= 2 else '"' for width in ticks(quotes)] == list(quotes)


def test_a_space_between_dense_quotes_is_marked():
    assert "␣" in render_text("a = ' '", style="dense").legend
    assert not render_text(CASES["quotes run together in the dense style"], style="dense").legend


@pytest.mark.parametrize(("other", "latin"), [("Ο", "O"), ("μ", "µ"), ("а", "a")])
def test_dense_look_alikes_are_slanted_among_latin_letters(other, latin):
    assert other in CASES["look-alike letters"]
    assert digest(f"p{other}ss", "dense") != digest(f"p{latin}ss", "dense")
    assert "Slanted" in render_text(f"p{other}ss", style="dense").legend
    assert not render_text("Всё по-русски", style="dense").legend


def test_carriage_returns_are_drawn_in_the_dense_style():
    assert "◄" in render_text(CASES["pages of a file lose carriage returns"], style="dense").legend


def test_the_legend_names_every_escape():
    legend = render_text("\x1b[1m a\u00a0b \ue000 🔴", style="dense").legend
    assert all(name in legend for name in ("⟨U+001B⟩", "⟨U+00A0⟩", "⟨U+E000⟩", "emoji"))


def test_dropped_and_coloured_sequences_are_counted():
    for way, count in (("color", 2), ("strip", 2), ("escape", 0)):
        assert render_text("\x1b[31mE\x1b[0m", style=load_style("dense", [f"ansi={way}"])).ansi_sequences == count
