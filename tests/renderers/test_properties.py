import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelworld import RenderError, Style, render_text
from pixelworld.renderers.fonts import glyphs
from pixelworld.renderers.fonts.faces import CODE_FACES, TEXT_FACES
from pixelworld.renderers.text import shaping
from pixelworld.renderers.text.breaking import word_lines
from pixelworld.renderers.text.lines import Paragraph, ProseBuilder
from support.pages import assert_faithful, draw

PIECES = [
    *"ajfƒW.,()-/$\\ \t\n\r",
    "   ", "word", "m" * 40, "שלום", "مرحبا", "١٢٣", "中文。", "ภาษาไทย", "क्षि", "\u0301", "\u0e48", "\u200b", "\u200d",
    "\u00a0", "\u2003", "\u202b", "\u202c", "\u2067", "\u2069", "\x00", "\x85", "\ud800", "👍🏽", "🇫🇷", "﷽", "$x_1^2$",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=50).map("".join)
styles = st.builds(
    Style,
    fonts=st.sampled_from(TEXT_FACES + CODE_FACES).map(lambda face: [face]),
    font_size=st.integers(6, 40),
    width=st.integers(120, 500),
    padding=st.integers(0, 12),
    line_height=st.sampled_from([0.8, 1.25, 2]),
    height=st.just(64),
    max_height=st.sampled_from([128, 768]),
    noises=st.just([]),
)


@settings(max_examples=200)
@given(texts, styles)
def test_words_spell_the_text_and_boxes_hold_all_ink(text, style):
    assert_faithful(render_text(text, style=style), text)


@given(texts)
def test_highlighting_keeps_the_guarantees(text):
    assert_faithful(render_text(text, style=Style(highlight=True, width=200), language="python"), text)


@given(st.text("abc .,fj-", max_size=300), st.integers(0, 1000))
def test_every_word_has_ink_in_its_box(text, seed):
    rendering = render_text(text, seed, "clean")
    ink = rendering.ink()
    assert all(ink[w.page][w.box[1] : w.box[3], w.box[0] : w.box[2]].any() for w in rendering.words)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*"aW.(é\u0301\x07\u00ad", " ", " ", "   ", "word", "m" * 9]), max_size=60).map("".join),
    st.sampled_from(TEXT_FACES),
    st.integers(8000, 60000),
)
def test_the_fast_path_gives_the_general_ones_lines(text, face, room):
    shaper = shaping.shaper_for(face)
    if fast := word_lines(Paragraph(text, shaper, room, 20)):
        general = list(ProseBuilder(Paragraph(text, shaper, room, 20)).lines())
        assert [(a.runs, a.xs, a.width) for a in fast] == [(b.runs, b.xs, b.width) for b in general]


def test_the_fast_path_gives_the_general_ones_pixels(monkeypatch):
    text = "  The quick (brown) fox,  naïvely, jumps over 1,234 lazy dogs. " * 9
    assert word_lines(Paragraph(text, shaping.shaper_for("noto-sans"), 50_000, 20))
    monkeypatch.setattr("pixelworld.renderers.text.breaking.phrase_lines", lambda *args: None)
    fast = np.asarray(render_text(text).pages[0])
    monkeypatch.setattr("pixelworld.renderers.text.breaking.word_lines", lambda *args: None)
    assert np.array_equal(fast, np.asarray(render_text(text).pages[0]))


@pytest.mark.parametrize("unit", ["x", "中", "ש", "ab,", "\u200b"])
def test_shaping_work_grows_linearly_with_an_unbroken_text(unit, monkeypatch):
    shaped, shape = [], shaping.Shaper.shape
    monkeypatch.setattr(shaping.Shaper, "shape", lambda *args: shaped.append(len(args[1])) or shape(*args))
    draw(unit * 5000)
    assert sum(shaped) <= 3 * 5000 * len(unit)


def test_caches_are_bounded_and_do_not_change_pixels(monkeypatch):
    text = " ".join(f"w{number}" for number in range(300))
    before = draw(text, font_size=31).record()["pixel_hash"]
    monkeypatch.setattr(shaping, "_CACHED_WORDS", 20)
    monkeypatch.setattr(glyphs, "_CACHED_BYTES", 2000)
    monkeypatch.setattr(glyphs, "_SLOTS", 7)  # so that glyphs share them
    shaping._cached_shaper.cache_clear()
    glyphs.atlas_for.cache_clear()
    assert draw(text, font_size=31).record()["pixel_hash"] == before
    assert len(shaping.shaper_for("noto-sans")) <= 20
    assert sum(map(len, glyphs.atlas_for(31).values())) < 4000
    assert draw(text, font_size=31).record()["pixel_hash"] == before


@pytest.mark.parametrize(
    ("text", "changes", "limit"),
    [
        ("x" * 500_001, {}, "characters, and the limit is 500,000"),
        ("x\n" * 6000, {"max_height": 256}, "pages, and the limit is 500"),
        ("x", {"width": 8000, "height": 8000, "max_height": 8000}, "pixels a page"),
    ],
    ids=["characters", "pages", "pixels"],
)
def test_a_refusal_names_its_limit(text, changes, limit):
    with pytest.raises(RenderError, match=limit):
        draw(text, **changes)


@pytest.mark.parametrize("arguments", [(b"bytes",), (None,), ("text", "seed"), ("text", 1.5), ("text", 0, 7)])
def test_wrong_arguments_are_named(arguments):
    with pytest.raises(RenderError):
        render_text(*arguments)
