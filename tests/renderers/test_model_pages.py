import json

import pytest

from pixelworld import ModelProfile, RenderError, Style, image_tokens, render_table, render_text
from pixelworld.renderers.style import load_style
from pixelworld.vision.profiles.cost import page_scales
from pixelworld.vision.profiles.profile import families
from pixelworld.vision.profiles.text_tokens import estimate_text_tokens
from support.pages import assert_faithful

PROSE = "A farmer has 17 sheep, and all but 9 run away. How many are left? "
ONE_FOR_EACH_RULE = list({profile.rule: name for name, profile in families().items()}.values())


def clean(*changes):
    return load_style("clean", changes)


@pytest.mark.parametrize("model", ONE_FOR_EACH_RULE)
@pytest.mark.parametrize("base", ["clean", "dense"])
def test_no_page_is_shrunk_and_none_costs_more_than_it_did(model, base):
    for text in ("Hi", PROSE * 4, PROSE * 150):
        text = text.strip()
        rendering, plain = (render_text(text, style=load_style(base, each)) for each in ([f"model={model}"], []))
        assert "".join(word.text for word in rendering.words) == text.replace(" ", "")
        assert all(scale is None or scale >= 1 for scale in page_scales(rendering, model))
        if all(scale is None or scale >= 1 for scale in page_scales(plain, model)):
            assert image_tokens(rendering, model) <= 1.1 * image_tokens(plain, model)


@pytest.mark.parametrize(("model", "cell"), [("qwen2.5-vl", 28), ("qwen3-vl", 32), ("claude", 28), ("gpt-5.4", 32)])
def test_pages_are_whole_cells_with_no_blank_row_or_column(model, cell):
    rendering = render_text(PROSE * 70, style=clean(f"model={model}"))
    assert_faithful(rendering, PROSE * 70)
    assert rendering.record()["model"] == model
    for ink in rendering.ink():
        assert ink.shape[0] % cell == ink.shape[1] % cell == 0
        assert ink[-cell - 12 :].any() and ink[:, -cell - 12 :].any()


def test_short_text_takes_one_tile():
    assert image_tokens(render_text(PROSE * 4, style=clean("model=gpt-4o")), "gpt-4o") == 255
    assert image_tokens(render_text(PROSE * 4, style=clean("model=internvl3")), "internvl3") == 256


def test_a_table_too_wide_for_the_model_goes_on_below_with_its_first_column():
    header, row = [f"heading{at}" for at in range(24)], ["key", *(f"cell{at}" for at in range(1, 24))]
    rendering = render_table(header, [row], style=clean("model=phi-3.5-vision"))
    words = [word.text for word in rendering.words]
    assert min(page_scales(rendering, "phi-3.5-vision")) >= 1
    assert [word for word in words if word.startswith("cell")] == row[1:]
    assert words.count("key") == words.count("heading0") > 1


@pytest.mark.parametrize(("model", "budget"), [("qwen3-vl", 100), ("gpt-4o", 255), ("gemma-3", 256)])
def test_a_budget_counts_the_models_tokens(model, budget):
    rendering = render_text(PROSE * 20, style=clean(f"model={model}", f"token_budget={budget}", "font_size=40"))
    record, used = rendering.record(), image_tokens(rendering, model)
    assert record["vision_tokens"] == {"budget": budget, "used": used, "model": model} and used <= budget
    larger = render_text(PROSE * 20, style=clean(f"model={model}", f"font_size={record['size'] + 1}"))
    assert image_tokens(larger, model) > budget


def test_a_compression_ratio_chooses_the_size():
    text, sizes = (PROSE * 40).strip(), []
    for ratio in (0.5, 2, 4):
        rendering = render_text(text, style=load_style("dense", [f"compression={ratio}", "model=qwen2.5-vl"]))
        assert ratio <= estimate_text_tokens(text) / image_tokens(rendering, "qwen2.5-vl") < 1.35 * ratio
        sizes.append(rendering.record()["size"])
    assert sizes[0] > sizes[1] > sizes[2]


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        (["model=gemma-3", "token_budget=100"], r"Raise token_budget to 256\.$"),
        (
            ["model=qwen2.5-vl", "token_budget=9"],
            r"Raise token_budget to \d+, or lower min_font_size, or use the dense",
        ),
        (["compression=50"], r"Lower compression to [\d.]+, or"),
        (["compression=2", "token_budget=9"], "0 when compression is set"),
        (["compression=-1"], "a number from"),
        (["model=mystery"], "qwen2.5-vl"),
        (["model=3"], "A model is a name"),
    ],
)
def test_what_cannot_be_done_names_the_remedy(changes, remedy):
    with pytest.raises(RenderError, match=remedy):
        render_text(PROSE * 9, style=clean(*changes))


def test_a_users_profile_travels_inside_the_style(tmp_path):
    (tmp_path / "mine.toml").write_text("cell = 40\nmax_cells = 50")
    (tmp_path / "style.toml").write_text('model = "mine.toml"')
    style = load_style(tmp_path / "style.toml")
    assert style.model == ModelProfile(name="mine", cell=40, max_cells=50)
    assert Style.from_dict(json.loads(json.dumps(style.to_dict()))) == style
    assert Style(model=style.model).variant != Style(model="qwen3-vl").variant
    assert all(width * height <= 50 * 40**2 for width, height in render_text(PROSE * 20, style=style).sizes)


def test_a_style_with_no_new_setting_is_stored_as_before():
    assert not {"model", "dense", "compression"} & set(Style().to_dict())


def test_a_rendering_shows_itself_in_a_notebook():
    shown = render_text("<b>\n" * 400, style=clean("font_size=25"))._repr_html_()
    assert shown.count('<img src="data:image/png;base64,') == 8 and "more in .pages" in shown and "<b>" not in shown
