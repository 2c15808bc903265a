import numpy as np
import pytest
from emoji import EMOJI_DATA, STATUS

from pixelworld import RenderError, render_table, render_text
from pixelworld.renderers.text import emoji_names
from pixelworld.renderers.text.colors import ansi_colors
from pixelworld.renderers.text.shaping import shaper_for
from support.pages import assert_faithful, case, cases, draw, fixed, pixels

WHITE = (255, 255, 255)


def reported(text):
    assert_faithful(rendering := draw(text), text)
    return [(found["code_point"], found["reason"]) for found in rendering.record()["substitutions"]]


def test_a_sequence_is_one_emoji():
    hands, flag = cases("emoji sequences escaped")
    assert reported(hands) == [("U+1F44F U+1F3FE", "emoji")] and emoji_names.label("👏🏾") == "medium-dark skin tone"
    assert reported(flag) == [] and len(shaper_for("noto-sans")[flag.split()[3]].glyphs) == 12


def test_what_one_colour_cannot_show_is_named_and_reported():
    woman, lights = cases("emoji lose meaning unreported")
    assert reported(woman) == [("U+1F64B U+200D U+2640 U+FE0F", "emoji")]
    assert not np.array_equal(pixels(woman), pixels(woman.replace("♀", "♂")))
    assert reported(lights) == [("U+1F7E2", "emoji"), ("U+1F534", "emoji"), ("U+1F7E1", "emoji")]
    assert emoji_names.label("🔴") == "red circle"
    with pytest.raises(RenderError, match="an emoji that needs its name"):
        render_text(lights, strict=True)


def test_distinct_pictures_and_plain_symbols_get_no_name():
    assert reported("😀 🙋 👍 🇫🇷 © ™ ♀ ❤ #1") == []


def test_no_two_emoji_share_their_pixels_and_none_is_an_escape():
    shaper = shaper_for("noto-sans")
    full = [cluster for cluster, entry in EMOJI_DATA.items() if entry["status"] <= STATUS["fully_qualified"]]
    runs = [shaper.shape(cluster) for cluster in full]
    assert {found.reason for run in runs for found in run.substitutions} == {"emoji"}
    named = {run.glyphs for run in runs if run.substitutions}
    unnamed = draw("\n".join(run.text for run in runs if not run.substitutions), width=60, font_size=15)
    pictures = {unnamed.pages[word.page].crop(word.box).tobytes() for word in unnamed.words}
    assert len(named) + len(pictures) == len(full) > 3900


def test_escape_sequences_are_shown_dropped_or_drawn_as_colours():
    text = case("ANSI colour codes")
    assert draw(text).record()["substitutions"] == [{"code_point": "U+001B", "reason": "control", "count": 2}]
    assert np.array_equal(pixels(text, ansi="strip"), pixels("4 passed in 0.2s"))
    rendering = draw(text, ansi="color")
    assert_faithful(rendering, "4 passed in 0.2s")
    darkest = [np.asarray(rendering.pages[0].crop(word.box)).min(axis=(0, 1)).tolist() for word in rendering.words]
    assert darkest[1][0] == darkest[1][2] == 0 and darkest[1][1] > 150 and darkest[2] == [0, 0, 0]


def test_dropped_sequences_do_not_widen_the_page_or_reach_code_and_cells():
    log, style = (
        "\x1b[1;31mE\x1b[0m\x1b[2K \x1b]8;;https://example.org\x1b\\x\x1b]8;;\x07\x1b(B\n" * 9,
        fixed(ansi="strip", width=[512, 1024]),
    )
    for drawn in (
        lambda text: render_text(text, style=style),
        lambda text: render_text(text, style=style, language="text"),
        lambda text: render_table(["log"], [[text]], style=style),
    ):
        assert drawn(log).record() == drawn("E x\n" * 9).record() | {"ansi_sequences": 54}


@pytest.mark.parametrize(
    ("codes", "color"),
    [
        ("1;31", (205, 0, 0)),
        ("91", (255, 0, 0)),
        ("38;5;21", (0, 0, 255)),
        ("38;2;1;2;3;1", (1, 2, 3)),
        ("38:2::1:2:3", (1, 2, 3)),
        ("37;41", (205, 0, 0)),
        ("31;4:3", (205, 0, 0)),
        ("31;39", None),
        ("31;", None),
        ("1", None),
    ],
)
def test_colour_codes(codes, color):
    assert ansi_colors(f"a\x1b[{codes}mb\nc", WHITE) == [None, color, color, color]


def test_no_colour_vanishes_into_the_page():
    assert max(ansi_colors("\x1b[97mx", WHITE)[0]) < 110 and min(ansi_colors("\x1b[30mx", (0, 0, 0))[0]) > 140


def test_a_broken_sequence_stays_visible():
    assert draw("a\x1b[3", ansi="color").record()["substitutions"][0]["code_point"] == "U+001B"
