import random
import re
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelworld import Style, render_text
from pixelworld.renderers.fonts.faces import PAIRWISE_FACES
from pixelworld.renderers.text.breaking import phrase_lines, word_runs
from pixelworld.renderers.text.characters import bidi_levels
from pixelworld.renderers.text.direction import Bidi, bidi_of
from pixelworld.renderers.text.lines import Paragraph, ProseBuilder
from pixelworld.renderers.text.shaping import shaper_for

PIECES = [
    *"jfTAV`.,()-1é中\x07\u00ad\u0301\ud800",
    "\u00a0",
    "\u2003",
    *["word", "m" * 9] * 4,
    "שלום",
    "١٢",
    "   ",
    *" " * 8,
]


def drawn(line):
    """Each glyph's key, x and y, without the spaces', and how far the line's ink reaches."""
    placed = [(array("i", run.glyphs), x - run.glyph_origin) for run, x in zip(line.runs, line.xs, strict=True)]
    glyphs = [(each[at], x + each[at + 1], each[at + 2]) for each, x in placed for at in range(0, len(each), 3)]
    return glyphs, line.width, [max((getattr(run, side) for run in line.runs), default=0) for side in ("top", "bottom")]


def assert_as_the_general_path(lines, text, shaper, room, hang=0, bidi=None):
    space = shaper.face.inks.key(shaper.face.font.get_nominal_glyph(ord(" ")))
    for quick, general in zip(
        lines, ProseBuilder(Paragraph(text, shaper, room, 20, hang, bidi or Bidi())).lines(), strict=True
    ):
        glyphs, *reach = drawn(quick)
        assert ([glyph for glyph in glyphs if glyph[0] != space], *reach) == drawn(general)
        assert word_runs(quick) == word_runs(general)


@pytest.mark.parametrize("face", PAIRWISE_FACES)
def test_any_ascii_word_is_spaced_as_harfbuzz_spaces_it(face):
    chance, shaper = random.Random(face), shaper_for(face)
    alphabets = [bytes(range(33, 127)).decode(), bytes(range(33, 65)).decode()]
    text = " ".join("".join(chance.choices(chance.choice(alphabets), k=chance.randint(1, 9))) for _ in range(1500))
    assert_as_the_general_path(phrase_lines(Paragraph(text, shaper, 90_000, 20)), text, shaper, 90_000)


@pytest.mark.parametrize("face", PAIRWISE_FACES)
def test_mixed_text_gives_the_general_paths_lines(face):
    chance, shaper = random.Random(face), shaper_for(face)
    for _ in range(25):
        text = "".join(chance.choices(PIECES, k=chance.randint(50, 90)))
        room, hang, bidi = chance.randint(9000, 60_000), chance.choice([0, 3000]), bidi_of(text, False)
        if lines := phrase_lines(Paragraph(text, shaper, room, 20, hang, bidi)):
            assert_as_the_general_path(lines, text, shaper, room, hang, bidi)


def test_a_short_line_that_comes_again_still_wraps_where_it_must():
    text, shaper = "Reply with one line in this form:", shaper_for("noto-sans")
    width = phrase_lines(Paragraph(text, shaper, 90_000, 20))[0].width
    for room, count in ((width, 1), (width - 1, 2), (90_000, 1)):
        lines = phrase_lines(Paragraph(text, shaper, room, 20, 3000))
        assert len(lines) == count
        assert_as_the_general_path(lines, text, shaper, room, 3000)


def test_a_word_too_long_to_shape_is_left_to_the_general_path():
    assert phrase_lines(Paragraph(f"{'one two ' * 200}{'xé' * 250} three", shaper_for("noto-sans"), 50_000, 20)) is None


def test_pixels_and_boxes_are_the_general_paths(monkeypatch):
    text = "  The quick (brown) fox,  naïvely, jumps over 1,234 lazy dogs (Hebrew: כלבים 12 עצלים). " * 9
    assert phrase_lines(Paragraph(text, shaper_for("noto-sans"), 50_000, 20, 0, bidi_of(text, False)))
    quick = render_text(text, style=Style(fonts="noto-sans"))
    monkeypatch.setattr("pixelworld.renderers.text.breaking.phrase_lines", lambda *args: None)
    general = render_text(text, style=Style(fonts="noto-sans"))
    assert (quick.record(), quick.words) == (general.record(), general.words)


@given(st.text("ab 1,+([{}])אב١\u202e\u202c", min_size=1, max_size=40), st.sampled_from([0, 1]))
def test_shortening_latin_stretches_changes_no_level(text, base):
    # Greek letters have the same direction, and are not shortened.
    assert bidi_levels(text, base) == bidi_levels(text.replace("a", "λ").replace("b", "λ"), base)


@pytest.mark.parametrize("face", ["dejavu-sans", "pt-serif", "fira-mono"])
def test_accented_latin_is_shaped_as_font_fallback_would_shape_it(face, monkeypatch):
    words = [f"Té{chr(code)}a" for code in (*range(0xA1, 0x250, 3), *range(0x2010, 0x2028))]
    quick = [shaper_for(face).shape(word) for word in words]
    monkeypatch.setattr("pixelworld.renderers.text.shaping._ORDINARY", re.compile("(?!)"))
    assert quick == [shaper_for(face).shape(word) for word in words]
