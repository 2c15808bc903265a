import json
import pickle
import shutil

import numpy as np
import pytest

from pixelworld import RenderError, Style, render_text
from pixelworld.renderers.fonts import loading as fonts
from pixelworld.renderers.fonts.faces import CODE_FACES, FONT_FILES, TEXT_FACES
from pixelworld.renderers.style import load_style
from support.pages import assert_faithful, draw, fixed, ink_outside_boxes, pixels

PROSE = "A farmer has 17 sheep, and all but 9 run away. How many are left? "


def test_the_paper_style_keeps_to_its_ranges_and_uses_every_face():
    records = [render_text("x", seed, "clean").record() for seed in range(200)]
    assert {record["font"] for record in records} == set(TEXT_FACES)
    assert {record["size"] for record in records} == set(range(15, 26))
    assert {record["padding"] for record in records} == set(range(5, 31))
    widths = [render_text(PROSE * count).record()["width"] for count in (0, 5, 15, 40)]
    assert widths[0] == 512 and widths[-1] == 1024 and widths == sorted(set(widths))


def test_code_is_monospaced():
    for seed in range(6):
        rendering = render_text("iiii x\nMMMM x", seed, language="python")
        assert rendering.record()["code_font"] in CODE_FACES
        assert rendering.words[1].box[0] == rendering.words[3].box[0]


def test_toml_and_overrides(tmp_path):
    (tmp_path / "Big-Type.toml").write_text('base = "clean"\nfont_size = [30, 40]\ntext_color = "navy"')
    style = load_style(tmp_path / "Big-Type.toml", ["padding=3", "fonts=ubuntu,pt-serif", "width=600-700"])
    expected = {"font_size": (30, 40), "padding": 3, "fonts": ["ubuntu", "pt-serif"], "width": (600, 700)}
    assert style.name.startswith("bigtype") and style.name != load_style(tmp_path / "Big-Type.toml").name == "bigtype"
    assert style == Style(name=style.name, noises=[], format="png", text_color="navy", **expected)
    assert Style.from_dict(json.loads(json.dumps(style.to_dict()))) == style == pickle.loads(pickle.dumps(style))


def test_variant_names():
    assert [load_style(name).variant for name in ("paper", "clean", "scan")] == ["", "clean", "scan"]
    assert load_style("document", ["scan=1", "format=jpeg"]).variant == "scan"
    assert not {"markdown", "scan", "handwriting"} & Style().to_dict().keys()
    assert load_style("paper", ["noises=none", "format=PNG"]).variant == "clean"
    assert load_style("paper", ["name=big", "font_size=30"]).variant == load_style("paper", "name=big").variant == "big"
    assert load_style("paper", ["table_engine=dataframe_image"]).variant == "dfi"
    assert len({load_style("paper", [f"font_size={size}"]).variant for size in (20, 21)} - {""}) == 2


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("fontsize=3", "Did you mean font_size"),
        ("font_size", "KEY=VALUE"),
        ("font_size=25,15", "smaller first"),
        ("font_size=true", "whole number"),
        ("line_height=nan", "a number from"),
        ("noises=salt", "radial"),
        ("fonts=Arial", "dejavu-sans"),
        ("background=blurple", "colour"),
        ("background=black", "another colour"),
        ("format=gif", "jpeg or png"),
        ("max_height=100", "at most max_height"),
        ("width=40", "at least 110"),
        ("scale=0.2", "font_size"),
        ("name=My_Style", "lower-case"),
        ("name=clean", "no preset's name"),
        ("latex=maybe", "true or false"),
    ],
)
def test_a_bad_setting_is_named(override, cause):
    with pytest.raises(RenderError, match=cause):
        load_style("paper", [override])


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "bad.toml").write_text("font_size = ")
    (tmp_path / "bad.ttf").write_text("not a font")
    with pytest.raises(RenderError, match="not valid TOML"):
        load_style(tmp_path / "bad.toml")
    with pytest.raises(RenderError, match=r"paper, clean, .* or a TOML file"):
        load_style("papr")
    with pytest.raises(RenderError, match="not a TrueType or OpenType font"):
        draw("x", fonts=[tmp_path / "bad.ttf"])


def test_a_users_font_file_is_drawn_and_hashed(tmp_path):
    path = str(shutil.copy(fonts.packaged_path("pt-serif"), tmp_path / "mine.ttf"))
    assert np.array_equal(pixels("Word 中", fonts=[path]), pixels("Word 中", fonts=["pt-serif"]))
    assert draw("x", fonts=[path]).record()["font"] == "mine.ttf"
    assert list(fixed(fonts=[path]).to_dict()["font_files"].values()) == [FONT_FILES["pt-serif"].sha256]


def test_every_packaged_font_matches_its_hash_and_a_changed_one_is_refused(monkeypatch):
    assert all(fonts.load_face(name).outlines.glyph_count for name in FONT_FILES)
    monkeypatch.setitem(FONT_FILES, "changed", FONT_FILES["pt-serif"]._replace(sha256="0" * 64))
    with pytest.raises(RenderError, match="not the pinned file"):
        fonts.load_face("changed")


def test_colours_scale_and_line_height():
    page = pixels("MMM", text_color="#ff0000", background="#0000ff", font_size=40)
    assert tuple(page[0, 0]) == (0, 0, 255) and (page == (255, 0, 0)).all(axis=2).any()
    assert draw("x", scale=2).pages[0].size == (1024, 512) and draw("x", scale=2).record()["size"] == 40
    first, second = draw("a\nb", line_height=2).words
    assert second.box[1] - first.box[1] == 40


def test_a_fixed_height_gives_more_pages():
    assert {page.height for page in render_text(PROSE * 60, style=Style(max_height=256)).pages} == {256}


def test_highlighting_colours_code_and_is_recorded():
    code = "def f(x):\n    return 'text'  # note"
    plain, colored = (render_text(code, style=fixed(highlight=on), language="python") for on in (False, True))
    assert [word.text for word in colored.words] == code.split()
    assert np.ptp(np.asarray(colored.pages[0].crop(colored.words[0].box)), axis=2).max() > 100
    assert (plain.record()["highlight"], colored.record()["highlight"]) == (False, True)
    with pytest.raises(RenderError, match="no highlighting for 'klingon'"):
        render_text(code, style=fixed(highlight=True), language="klingon")


def test_latex_is_typeset_and_recorded():
    text = r"Find $\frac{x^2}{\sqrt{1 - x}}$, then \(y_1\). " * 5
    rendering = draw(text, latex=True)
    assert rendering.record()["latex"] == {"typeset": 10, "as_source": 0}
    assert rendering.words[1].text == r"$\frac{x^2}{\sqrt{1 - x}}$,"
    assert rendering.words[1].box[2] - rendering.words[1].box[0] < 80
    assert not any(page.any() for page in ink_outside_boxes(rendering))


@pytest.mark.parametrize(
    ("text", "as_source"),
    [
        (r"$\nosuch{x}$", 1),
        (r"$\frac{1$", 1),
        (r"$\text{中}$", 1),
        (r"$\,$", 1),
        (f"${'xy' * 99}$", 1),
        ("$5 to $9, $1 $HOME/$USER", 0),
    ],
)
def test_latex_falls_back_to_its_source(text, as_source):
    assert np.array_equal(pixels(text, latex=True), pixels(text))
    assert draw(text, latex=True).record()["latex"] == {"typeset": 0, "as_source": as_source}


@pytest.mark.parametrize("budget", [64, 128, 4000])
def test_the_text_fits_its_token_budget(budget):
    rendering = render_text(PROSE * 8, style=Style(token_budget=budget))
    used = sum(-(-page.width // 28) * -(-page.height // 28) for page in rendering.pages)
    assert rendering.record()["vision_tokens"] == {"budget": budget, "used": used, "token_size": 28} and used <= budget
    assert_faithful(rendering, PROSE * 8)


def test_a_larger_budget_gives_larger_type_and_too_small_a_one_is_refused():
    small, large = (draw(PROSE * 8, token_budget=budget).record()["size"] for budget in (64, 128))
    assert small < large
    with pytest.raises(RenderError, match=r"does not fit into 8 vision tokens.*it needs \d+"):
        draw(PROSE * 8, token_budget=8)


def test_numpy_numbers_give_the_style_of_plain_ones():
    style = Style(font_size=np.int64(18), width=(np.int32(512), 640), darkening=np.float64(0.2), highlight=np.True_)
    assert json.dumps(style.to_dict()) == json.dumps(
        Style(font_size=18, width=(512, 640), darkening=0.2, highlight=True).to_dict()
    )
