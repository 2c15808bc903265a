import inspect
import itertools
import json.decoder
import textwrap

import numpy as np
import pyarrow.parquet as pq
import pytest

from pixelworld import RenderError, image_tokens, render_table, render_text
from pixelworld.renderers.style import Style, load_style


def characters_a_token(text):
    return len(text) / image_tokens(render_text(text, style="dense"), "qwen2.5-vl")


def ink_height(rendering, index):
    left, top, right, bottom = rendering.words[index].box
    return rendering.ink()[0][top:bottom, left:right].any(axis=1).sum()


@pytest.mark.parametrize("module", [textwrap, json.decoder])
def test_source_code_holds_twenty_characters_a_token(module):
    assert characters_a_token(inspect.getsource(module)) >= 20


def test_prose_holds_twenty_characters_a_token(shared_data):
    [file] = (shared_data / "hub/google/xquad/xquad.en").glob("*.parquet")
    paragraphs = list(dict.fromkeys(pq.read_table(file)["context"].to_pylist()))
    assert all(characters_a_token("\n\n".join(paragraphs[:count])) >= 20 for count in (5, 20, 60))


@pytest.mark.parametrize("font", ["fira-sans", "dejavu-sans"])
def test_look_alike_characters_differ_clearly(font):
    def ink(letter):
        page = render_text(letter, style=load_style("dense", [f"fonts={font}"])).pages[0]
        return np.pad(255 - np.asarray(page, int)[:14, :14], ((0, 0), (2, 2)))

    for first, second in [("0", "O"), ("0", "8"), *itertools.combinations("1lI|", 2)]:
        # At any offset, as much ink differs as two black pixels hold.
        assert min(abs(ink(first) - np.roll(ink(second), by, 1)).sum() for by in range(-2, 3)) > 2 * 255, first + second


def test_intricate_scripts_get_more_pixels():
    sizes = [render_text(text, style="dense").record()["size"] for text in ("word", "слово", "नमस्ते", "這是一個句子")]
    assert sizes == [8, 8, 11, 12]
    mixed = render_text("An English sentence that holds just one 國 in it", style="dense")
    assert mixed.record()["size"] == 8 and ink_height(mixed, 7) >= 11


def test_a_narrow_table_is_set_in_columns_and_read_down_each():
    rows = [[f"r{number}", number] for number in range(300)]
    rendering = render_table(["name", "value"], rows, style="dense")
    words = [word for word in rendering.words if word.text not in ("name", "value")]
    assert [word.text for word in words] == [str(cell) for row in rows for cell in row]
    columns = {word.box[0] for word in words[::2]}
    assert len(rendering.sizes) == 1 and len(columns) > 2
    assert sum(word.text == "name" for word in rendering.words) == len(columns)


def test_the_preset_has_its_own_name_and_round_trips():
    style = load_style("dense", ["model=Qwen/Qwen2.5-VL-3B-Instruct"])
    assert load_style("dense").variant == "dense" != style.variant
    assert Style.from_dict(json.loads(json.dumps(style.to_dict()))) == style
    with pytest.raises(RenderError, match="exactly as typed"):
        load_style("dense", ["latex=true"])


def test_han_characters_take_the_forms_of_the_locale():
    hashes = {
        render_text("直骨", style=load_style("dense", [f"locale={tag}"])).record()["pixel_hash"]
        for tag in ("ja", "zh-Hans")
    }
    assert len(hashes) == 2


def test_a_terminals_colours_are_drawn_or_dropped():
    log = "\x1b[31mFAILED\x1b[0m test_a\n  done"
    colored, stripped = (render_text(log, style=load_style("dense", [f"ansi={way}"])) for way in ("color", "strip"))
    assert (
        [word.text for word in colored.words] == [word.text for word in stripped.words] == ["FAILED", "test_a", "done"]
    )
    assert (colored.pages[0].mode, stripped.pages[0].mode) == ("RGB", "L")
