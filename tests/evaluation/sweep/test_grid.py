from dataclasses import replace

import pytest

from pixelworld import ModelProfile, Style
from pixelworld.build.settings import Drawing
from pixelworld.errors import UsageError
from pixelworld.evaluation.sweep.grid import style_file, to_axes, variants
from pixelworld.renderers.style import load_style


def settings(vary, style, changes):
    return variants(to_axes(vary), Drawing(style=style, set=changes))


def test_strings_and_dicts_give_the_same_settings():
    typed = settings(["font_size=8, [12,14]", "noises=none,[radial,grain]", "latex=true"], "clean", "quality=50")
    values = {"font_size": [8, (12, 14)], "noises": ["none", ["radial", "grain"]], "latex": True}
    assert typed == settings(values, "clean", {"quality": 50})
    assert [(one.style.font_size, one.style.noises) for one in typed] == [
        (size, noises) for size in ((8, 8), (12, 14)) for noises in ((), ("radial", "grain"))
    ]
    assert all((one.style.format, one.style.quality, one.style.latex) == ("png", 50, True) for one in typed)


def test_commas_in_brackets_belong_to_their_value_and_the_base_can_vary():
    found = settings(["text_color=rgb(0,0,128),#333", "style=paper,clean"], "paper", ())
    assert [(one.style.colors[0][2], one.style.format) for one in found[1:3]] == [(128, "png"), (51, "jpeg")]


def test_a_changed_base_gets_other_configs():
    assert len({settings("font_size=8", base, ())[0].style.variant for base in ("paper", "clean")}) == 2


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ([], "nothing to vary"),
        (3, "takes KEY=A,B,C"),
        ("font_size", "takes KEY=A,B,C"),
        ("font_size=", "empty value"),
        ("font_size=8,,9", "empty value"),
        ("fontsize=8", "Did you mean font_size"),
        ("font_size=8,2", "font_size=2 cannot be drawn"),
        (["font_size=8,200", "width=512,100"], "font_size=200, width=100 cannot be drawn"),
        ("scale=1,1.0", "the same style"),
        (["font_size=8", "font_size=9"], "twice"),
        ("quality=8,9", "both --vary and --set"),
        ("name=a,b", "changes no pixel"),
        ("fonts=absent.ttf", "absent.ttf"),
        ({"noise_seed": range(30), "height": range(1, 31)}, "900 settings"),
    ],
)
def test_bad_values_are_named(vary, message):
    with pytest.raises(UsageError, match=message):
        settings(vary, "paper", ["quality=50", "padding=5"])


def test_the_style_file_gives_the_style_back(tmp_path):
    style = Style(font_size=9, noises=(), scale=1.5, dense=True, text_color="#123", model=ModelProfile(name='a"é'))
    (tmp_path / "best.toml").write_text(style_file(style, ["two\nlines = 1"]), encoding="utf-8")
    assert load_style(tmp_path / "best.toml") == replace(style, name="best")
