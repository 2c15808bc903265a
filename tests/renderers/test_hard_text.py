import itertools
import json
from pathlib import Path

import numpy as np
import pytest
import regex

from pixelworld import RenderError, render_text
from pixelworld.renderers.fonts.faces import CODE_FACES, TEXT_FACES
from pixelworld.renderers.text.shaping import shaper_for
from support.pages import assert_faithful, draw, lines_of, pixels

CASES = {
    case["name"]: case["text"]
    for case in map(json.loads, Path(__file__).with_name("hard_text.jsonl").read_text().splitlines())
}
INDIC = ["हिन्दी", "বাংলা", "ਪੰਜਾਬੀ", "ગુજરાતી", "ଓଡ଼ିଆ", "தமிழ்", "తెలుగు", "ಕನ್ನಡ", "മലയാളം", "සිංහල"]


def glyphs(text, right_to_left=False):
    run = shaper_for("noto-sans").shape(text, right_to_left)
    return np.frombuffer(run.glyphs, np.int32)[::3].tolist()


def lefts(rendering):
    return {word.text: word.box[0] for word in rendering.words}


@pytest.mark.parametrize("name", CASES)
def test_every_case_is_whole_in_every_face(name):
    for face in TEXT_FACES + CODE_FACES if name != "long" else TEXT_FACES[:1]:
        rendering = draw(CASES[name], fonts=[face], padding=0)
        assert_faithful(rendering, CASES[name])
        assert bool(rendering.record()["substitutions"]) == (name in ("controls", "no_glyph"))


def test_indentation_and_tab_stops():
    starts = [line[0].box[0] for line in lines_of(draw(CASES["indentation"]))]
    assert starts[0] < starts[1] < starts[2]
    assert abs(starts[3] - starts[1]) <= 1
    stops = [line[1].box[0] for line in lines_of(draw("a\tx\n\nab\tx\n\nabcd\tx", fonts=["dejavu-mono"]))]
    assert stops[0] == stops[1] < stops[2]


def test_inner_spaces_differ():
    gaps = [lefts(draw(f"a{' ' * count}b"))["b"] for count in (1, 2, 3)]
    assert gaps[1] - gaps[0] >= 4 and gaps[2] - gaps[1] >= 4


def test_spaces_at_a_line_break_are_kept_but_for_one():
    one, three = (lines_of(draw("m" * 25 + " " * count + "word"))[1][0].box[0] for count in (1, 3))
    assert three - one >= 8


def test_blank_lines():
    first, second, third = (word.box[1] for word in draw(CASES["blank_lines"]).words)
    assert second - first == 3 * (third - second)


def test_a_long_token_wraps_behind_a_grey_mark():
    rendering = draw(CASES["long_token"])
    assert rendering.pages[0].width == 512
    assert rendering.words[-1].text.endswith("END")
    as_lines = "\n".join(" ".join(word.text for word in line) for line in lines_of(rendering))
    added = np.asarray(rendering.pages[0])[pixels(as_lines) != np.asarray(rendering.pages[0])]
    assert 60 < added.min() < 160


@pytest.mark.parametrize("name", ["markup", "dollars", "latex", "overhang"])
def test_each_typed_character_is_one_glyph(name):
    assert [len(glyphs(word)) for word in CASES[name].split()] == [len(word) for word in CASES[name].split()]


def test_cjk_wraps_but_never_before_its_punctuation():
    for width in range(200, 260, 10):
        rendering = draw(CASES["cjk"], width=width)
        assert rendering.pages[0].width == width
        assert not any(line[0].text[0] in "，。、" for line in lines_of(rendering))


def test_arabic_joins_and_runs_right_to_left():
    at = lefts(draw(CASES["arabic"]))
    assert at["says"] < at["123"] < at["بالعالم"] < at["مرحبا"] < at["in"]
    assert glyphs("حب", True) != glyphs("ب", True) + glyphs("ح", True)
    word = next(word for word in draw("مرحبا 123").words if word.text == "123")
    alone = draw("123").words[0]
    profile = [
        np.asarray(draw(text).pages[0].crop(box)).astype(float).mean(axis=0)
        for text, box in (("مرحبا 123", word.box), ("123", alone.box))
    ]
    count = min(map(len, profile))
    assert np.corrcoef(profile[0][:count], profile[1][:count])[0, 1] > 0.5


def test_hebrew_lines_go_down_and_brackets_mirror():
    lines = lines_of(draw(CASES["hebrew_wrap"]))
    assert len(lines) > 2
    assert [line[0].box[1] for line in lines] == sorted(line[0].box[1] for line in lines)
    assert all(a.box[0] > b.box[0] for line in lines for a, b in itertools.pairwise(line))
    assert glyphs("(", True) == glyphs(")")


def test_isolates_and_overrides_are_obeyed():
    assert (at := lefts(draw("\u202eone two\u202c")))["\u202eone"] > at["two\u202c"]
    assert (at := lefts(draw("a \u2067שלום\u2069 1")))["\u2067שלום\u2069"] < at["1"]


def test_devanagari_forms_conjuncts_and_reorders_the_i_vowel():
    assert len(glyphs("क्ष")) == 1
    assert glyphs("कि")[1:] == glyphs("क")


@pytest.mark.parametrize("word", [*INDIC, "ខ្មែរ", "မြန်မာ", "አማርኛ", "한국어", "👨‍👩‍👧"])
def test_each_script_is_drawn_in_one_face(word):
    assert not draw(word).record()["substitutions"]
    assert len({glyph >> 16 for glyph in glyphs(word)}) == 1


def test_thai_wraps_between_syllable_parts_only():
    for width in range(150, 200, 7):
        for line in lines_of(draw(CASES["thai"], width=width)):
            assert not regex.match(r"[\p{M}ะาำ]", line[0].text) and line[-1].text[-1] not in "เแโใไ"


def test_marks_sit_on_their_letters_and_tall_stacks_get_room():
    assert np.array_equal(pixels("Tie\u0302\u0301ng Vie\u0323\u0302t"), pixels("Tiếng Việt"))
    text = "a\nb" + "\u0301" * 12 + "\u0323" * 12 + "\nc"
    rendering = draw(text, padding=0)
    assert_faithful(rendering, text)
    assert all(a.box[3] <= b.box[1] for a, b in itertools.pairwise(rendering.words))


def test_format_characters_draw_nothing():
    assert np.array_equal(pixels(CASES["invisible"]), pixels("cooperate zerowidth bom no break embedded"))


def test_a_no_break_space_does_not_break():
    assert [word.text for word in lines_of(draw("m" * 24 + " a\u00a0bbbb"))[1]] == ["a", "bbbb"]


def test_controls_become_recorded_escapes():
    found = draw(CASES["controls"]).record()["substitutions"]
    assert [item["code_point"] for item in found] == ["U+0007", "U+0008", "U+0080", "U+0094", "U+0000"]
    assert {item["reason"] for item in found} == {"control"}
    face = {"fonts": ["dejavu-sans"]}
    assert np.array_equal(pixels("\x07", **face), pixels("⟨U+0007⟩", **face))


def test_line_ends():
    assert np.array_equal(pixels(CASES["line_ends"]), pixels("one\ntwo\nthree\nfour"))


@pytest.mark.parametrize(("text", "name"), [("\ue000", "U+E000"), ("\U000e0fff", "U+E0FFF"), ("\ud800", "U+D800")])
def test_a_missing_glyph_is_escaped_or_refused(text, name):
    rendering = draw(text * 2)
    assert rendering.record()["substitutions"] == [{"code_point": name, "reason": "no_glyph", "count": 2}]
    assert rendering.ink()[0].any()
    with pytest.raises(RenderError, match=regex.escape(name)):
        render_text(text, strict=True)


@pytest.mark.parametrize(("text", "name"), [("👍🏿", "U+1F44D U+1F3FF"), ("a\U000e0041b", "U+E0041")])
def test_skin_tones_and_hidden_tags_do_not_vanish(text, name):
    assert [item["code_point"] for item in draw(text).record()["substitutions"]] == [name]


def test_overhanging_ink_is_the_same_at_the_edge_as_inside():
    for face in TEXT_FACES:
        amounts = [(255 - pixels("ƒj", fonts=[face], padding=padding).astype(int)).sum() for padding in (0, 30)]
        assert amounts[0] == amounts[1]


def test_kerning_is_kept():
    shaper = shaper_for("noto-sans")
    assert shaper["AV"].advance < shaper["A"].advance + shaper["V"].advance
    kerned, apart = (np.ptp(draw(text).ink()[0].any(axis=0).nonzero()[0]) for text in ("AVAVAVAV", "AAAAVVVV"))
    assert kerned < apart - 2


def test_empty_text_is_one_blank_page():
    rendering = render_text("", style="clean")
    assert [page.size for page in rendering.pages] == [(512, 256)]
    assert rendering.pages[0].getextrema() == (255, 255) and rendering.words == []


def test_long_text_continues_on_more_pages():
    rendering = render_text(CASES["long"])
    assert len(rendering.pages) > 3 and all(page.height <= 768 for page in rendering.pages)
    assert [word.text for word in rendering.words] == CASES["long"].split()
