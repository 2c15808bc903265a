import io

import numpy as np
import pytest
from PIL import Image

from pixelworld.errors import UsageError
from pixelworld.renderers.rendering import render_text
from pixelworld.vision.profiles.cost import image_tokens, page_scales, small_type_warning
from pixelworld.vision.profiles.profile import families, find_profile, load_profile

SIZES = [(512, 256), (1024, 1024), (800, 3000), (1024, 768)]
# From the real processors, or worked out from the vendors' guides; the scale is that of the last size.
KNOWN = {
    "qwen2-vl": ([162, 1369, 3103, 999], 1.0),
    "qwen2.5-vl": ([162, 1369, 3103, 999], 1.0),
    "qwen3-vl": ([128, 1024, 2350, 768], 1.0),
    "glm-4.1v": ([162, 1369, 3103, 999], 1.0),
    "smolvlm": ([576, 1088, 576, 832], 2.0),
    "idefics3": ([1521, 2873, 1521, 2197], 1.4),
    "internvl3": ([768, 2560, 1280, 3328], 1.75),
    "gemma-3": ([256] * 4, 0.88),
    "gemma-4": ([253, 256, 256, 266], 0.89),
    "phi-3.5-vision": ([457, 757, 625, 757], 0.66),
    "phi-3.5-vision-16": ([2353, 2509, 2257, 1921], 1.3),
    "llava-onevision": ([2214, 7371, 8019, 4725], 1.0),
    "deepseek-ocr": ([273, 693, 713, 893], 1.67),
    "gpt-4o": ([255, 765, 1445, 765], 1.0),
    "gpt-4.1-mini": ([208, 1659, 1867, 1245], 1.0),
    "gpt-5.4": ([154, 1229, 1383, 922], 1.0),
    "gpt-5.5": ([154, 1229, 2820, 922], 1.0),
    "gpt-5.6": ([154, 1229, 2820, 922], 1.0),
    "claude": ([190, 1369, 840, 1036], 1.0),
    "claude-4.7": ([190, 1369, 2300, 1036], 1.0),
    "gemini-2": ([2064, 1032, 3096, 1032], None),
    "gemini-3": ([1120] * 4, None),
}


@pytest.mark.parametrize("family", KNOWN)
def test_tokens_and_scale_are_the_known_ones(family):
    tokens, scale = KNOWN[family]
    assert [image_tokens(size, family) for size in SIZES] == tokens
    assert page_scales(SIZES[-1], family) == [scale and pytest.approx(scale, abs=0.03)]


def test_the_worked_examples_of_openais_guide():
    assert image_tokens((2048, 4096), "gpt-4o") == 1105
    assert image_tokens((1800, 2400), {"base": "gpt-5.6", "cell_tokens": 1, "max_cells": 1536}) == 1452


def test_llava_squeezes_each_of_several_images_into_one_tile():
    assert image_tokens([(1024, 768)] * 2, "llava-onevision") == 2 * 730
    assert page_scales([(1024, 768)] * 2, "llava-onevision") == [0.375, 0.375]


@pytest.mark.parametrize("size", [(1, 1), (1, 9000), (9000, 1), (16_000, 16_000)])
def test_every_family_prices_extreme_shapes(size):
    assert all(image_tokens(size, family) > 0 for family in families())


def test_a_page_may_be_given_in_any_usual_form(tmp_path):
    image, file = Image.new("L", (512, 256)), io.BytesIO()
    image.save(file, "PNG")
    image.save(tmp_path / "page.png")
    data, path = file.getvalue(), tmp_path / "page.png"
    forms = [image, data, path, str(path), {"bytes": data, "path": None}, np.asarray(image), (512, 256), [512, 256]]
    assert [image_tokens(form, "qwen2.5-vl") for form in forms] == [162] * len(forms)
    assert image_tokens(iter(forms), "qwen2.5-vl") == 162 * len(forms)
    assert image_tokens([], "qwen2.5-vl") == 0
    rendering = render_text("Hello", style="clean")
    assert image_tokens(rendering, "qwen2.5-vl") == image_tokens(rendering.pages, "qwen2.5-vl") == 162


@pytest.mark.parametrize("page", [(0, 5), (1.5, 2), (1, 2, 3), None, b"text", "no such file.png", "a\0b", 7])
def test_what_is_no_page_is_refused(page):
    with pytest.raises(UsageError, match="page"):
        image_tokens(page, "gpt-4o")


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("Qwen/Qwen2.5-VL-7B-Instruct", "qwen2.5-vl"),
        ("qwen2.5vl:7b", "qwen2.5-vl"),
        ("runs/qwen2-vl/qwen2_5_vl_tuned/", "qwen2.5-vl"),
        ("Qwen/Qwen2-VL-2B-Instruct", "qwen2-vl"),
        ("Qwen/Qwen3-VL-30B-A3B-Thinking", "qwen3-vl"),
        ("HuggingFaceTB/SmolVLM2-500M-Video-Instruct", "smolvlm"),
        ("OpenGVLab/InternVL3_5-8B", "internvl3"),
        ("google/gemma-3-12b-it", "gemma-3"),
        ("llava-hf/llava-onevision-qwen2-7b-ov-hf", "llava-onevision"),
        ("microsoft/Phi-3.5-vision-instruct", "phi-3.5-vision"),
        ("GPT-4o-2024-08-06", "gpt-4o"),
        ("openai/gpt-4.1", "gpt-4o"),
        ("gpt-4o-mini-2024-07-18", "gpt-4o-mini"),
        ("gpt-5.1", "gpt-5"),
        ("claude-3-7-sonnet-20250219", "claude"),
        ("claude-sonnet-4-20250514", "claude"),
        ("claude-opus-4-7", "claude-4.7"),
        ("gemini-2.5-flash", "gemini-2"),
        ("Qwen/Qwen2.5-7B-Instruct", None),
        ("google/gemma-3-1b-it", None),
        ("google/gemma-3n-E4B-it", None),
        ("gpt-5-mini", None),
        ("", None),
    ],
)
def test_an_id_finds_its_family(model, family):
    assert getattr(find_profile(model), "name", None) == family


def test_an_unknown_model_gets_the_list():
    with pytest.raises(UsageError, match=r"'mystery'.*gemma-3.*qwen2\.5-vl.*TOML"):
        image_tokens((28, 28), "mystery")


def test_a_user_adds_a_profile_in_a_file(tmp_path):
    (tmp_path / "mine.toml").write_text('base = "qwen2.5-vl"\nmax_cells = 100\n')
    assert image_tokens((2800, 2800), tmp_path / "mine.toml") == 100
    assert load_profile(str(tmp_path / "mine.toml")).name == "mine"


@pytest.mark.parametrize(
    "values",
    [{"cell": 0}, {"cell": "28"}, {"rule": "magic"}, {"rule": []}, {"base": "x"}, {"patch": 14}, {"cell_tokens": -1}],
)
def test_a_bad_profile_names_its_fault(values):
    with pytest.raises(UsageError, match=next(iter(values))):
        load_profile(values)


def test_boxes_are_in_the_familys_own_coordinates():
    box, size = (100, 50, 200, 100), (1000, 500)
    assert load_profile("qwen3-vl").box(box, size) == [100, 100, 200, 200]
    assert load_profile("gemini-3").box((100, 25, 200, 150), size) == [50, 100, 300, 200]
    assert load_profile("qwen2.5-vl").box(box, size) == [101, 50, 202, 101]
    assert load_profile("gpt-4o").box(box, size) == list(box)


def test_the_warning_counts_rows_whose_type_is_shrunk_too_far():
    def row(size, sizes, drawn=None):
        return {"size": size, "sizes": sizes, "drawn": drawn or [True] * len(sizes)}

    page = [1024, 768]
    rows = [row(15, [page]), row(15, [page, page]), row(25, [page, page]), {"sizes": [page], "drawn": [False]}]
    assert "1 of 4 rows below 9 px, at worst to 5.6 px" in small_type_warning(rows, load_profile("llava-onevision"))
    assert small_type_warning([*rows, row(8, [page])], load_profile("qwen2.5-vl")) is None
    assert small_type_warning([row(15, [page, [5000, 5000]], [True, False])], load_profile("gemma-3")) is None
    assert small_type_warning(rows, load_profile("gemini-3")) is None
