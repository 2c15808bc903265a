"""The text comes back from the glyphs on the page, by the rules that the legend gives a model."""

import functools
import random
import re
import string
from array import array

import pytest

from pixelworld import Code, Text, render_text
from pixelworld.renderers.dense.layout import Unfinished
from pixelworld.renderers.fonts.glyphs import OWN_SIZE_SHIFT
from pixelworld.renderers.fonts.loading import LOADED
from pixelworld.renderers.rendering import render
from pixelworld.renderers.style import load_style
from support.pages import ink_outside_boxes

PIECES = [
    *"¶►␣▷◄↩¤⟨⟩▶↵\u00a0\u200b\u2028\u3000\ufeff\x00\x1b\x0cé一中",
    *[" ", " ", " ", "  ", "    ", "       ", "\n", "\n", "\r\n", "\r", "\t", " \n", "\n ", "\n\n"],
    *["⟨U+00A0⟩", "¤¶", "def", "x", "0O", "Il1", "f(a,b):", "word", "antidisestablishmentarianism", "0f" * 60],
]
ALPHABET = {*string.printable, *"".join(PIECES)}
MEANINGS = {"¶": "\n", "►": "    ", "␣": " ", "▷": "\t", "◄": "\r"}


def style(*changes):
    return load_style("dense", changes)


@functools.cache
def character(key):
    font = LOADED[key % (1 << OWN_SIZE_SHIFT) >> 16].font
    [found] = [each for each in ALPHABET if each.isprintable() and font.get_nominal_glyph(ord(each)) == key & 0xFFFF]
    return found


def seen_lines(rendering):
    """What a perfect reader sees: glyphs and gaps, and nothing of the text that they were made from."""
    for sheet in rendering._sheets.values():
        for placed in sheet.items:
            seen, end = "", 0
            for run, x in zip(placed.line.runs, placed.line.xs, strict=True):
                seen += " " * (x > end) + "".join(map(character, array("i", run.glyphs)[::3]))
                end = x + run.advance
            yield seen


def read(lines):
    text, joins = "", True
    for line in lines:
        symbols = re.findall(r"¤.|⟨U\+[0-9A-F]+⟩|.", line)
        text += "" if joins or symbols[0] in MEANINGS else " "
        joins = symbols[-1] in MEANINGS or symbols[-1] == "↩"
        for symbol in symbols[:-1] if symbols[-1] == "↩" else symbols:
            if symbol[0] in "¤⟨":
                text += symbol[1] if symbol[0] == "¤" else chr(int(symbol[3:-1], 16))
            else:
                text += MEANINGS.get(symbol, symbol)
    return text


@pytest.mark.parametrize("seed", range(4))
def test_any_text_is_recovered_exactly(seed):
    chance = random.Random(seed)
    for _ in range(50):
        text = "".join(chance.choices(PIECES, k=chance.randrange(60)))
        look = style(f"width={chance.choice([56, 112, 300])}", "height=56", "max_height=56")
        rendering = render_text(text, style=look, language=chance.choice([None, "python"]))
        lines = list(seen_lines(rendering))
        assert read(lines) == text
        assert "".join(word.text for word in rendering.words) == re.sub("[ \t\r\n]", "", text)
        used = {mark for line in lines for mark in re.sub("(?<=¤).", "", line) if mark in "¶►␣▷◄↩¤"}
        assert all(mark in rendering.legend for mark in used)
        assert rendering.sizes[0][0] <= look.width[1]


def test_texts_that_differ_only_in_white_space_or_marks_have_other_pixels():
    between = [
        " ",
        "  ",
        "   ",
        "    ",
        "\t",
        "\n",
        "\r",
        "\r\n",
        "\n\n",
        " \n",
        "\n ",
        "\u00a0",
        "\u200b",
        "\u200d",
        "",
    ]
    texts = [f"a{each}b" for each in (*between, *"¶►␣▷◄↩¤", "¤¶", "⟨U+00A0⟩")] + ["ab ", "ab\n", " ab", "ab  "]
    assert len({render_text(text, style="dense").record()["pixel_hash"] for text in texts}) == len(texts)


def test_blocks_run_on_as_their_transcript():
    rendering = render([Text("Mend it:"), Code("if x:\n  y"), Text("Now.")], style("highlight=true"), seed=0, key="")
    assert read(seen_lines(rendering)) == "Mend it:\nif x:\n  y\nNow."
    assert [word.text for word in rendering.words] == ["Mend", "it:", "if", "x:", "y", "Now."]
    assert rendering.pages[0].mode == "RGB"


def test_a_piece_that_stops_inside_a_word_says_so():
    for length in range(18, 30):
        pieces = [render([block], style("width=56"), seed=0, key="") for block in (Unfinished("a" * length), Text("b"))]
        assert read(line for piece in pieces for line in seen_lines(piece)) == "a" * length + "b"
        assert not any(word.box[2] > pieces[0].sizes[0][0] for word in pieces[0].words)


@pytest.mark.parametrize("text", ["Ångström (x) 中文 ok", "مرحبا (بالعالم) 12 abc " * 9, "नमस्ते दुनिया ไทย 🙂 " * 9])
def test_boxes_hold_all_ink_of_a_text_with_no_marks(text):
    rendering = render_text(text.strip(), style=style("width=280"))
    assert [word.text for word in rendering.words] == text.split()
    assert not any(page.any() for page in ink_outside_boxes(rendering))


def test_the_legend_explains_only_what_is_drawn():
    assert render_text("plain words", style="dense").legend == render_text("a\n\tb", style="clean").legend == ""
    legend = render_text("a\n\tb", style="dense").legend
    assert "¶ is a new line, ▷ is a tab." in legend and "►" not in legend and "¤" not in legend
