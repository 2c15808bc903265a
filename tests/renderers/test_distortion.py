"""The scan and handwriting styles."""

import itertools

import numpy as np
import pytest

from pixelworld import render_text
from pixelworld.renderers.fonts.faces import HAND_FACES
from pixelworld.renderers.style import load_style
from support.pages import assert_faithful

TEXT = "A farmer has 17 sheep (羊), and all but 9 run away. How many are left? " * 3


def draw(style, *changes, text=TEXT, seed=0):
    return render_text(text, seed, load_style(style, changes))


def grey(rendering):
    return np.asarray(rendering.pages[0].convert("L"), int)


@pytest.mark.parametrize("changes", [["scan=1"], ["scan=4"], ["handwriting=1"], ["handwriting=3", "scan=2"]])
@pytest.mark.parametrize("shape", [["padding=0", "height=20"], ["width=200", "padding=2"]])
def test_no_ink_leaves_the_page_and_boxes_follow_their_words(changes, shape):
    for seed in range(2):
        bent, flat = draw("document", *shape, *changes, seed=seed), draw("document", *shape, seed=seed)
        assert_faithful(bent, TEXT)
        assert bent.sizes == flat.sizes
        for word, upright in zip(bent.words, flat.words, strict=True):
            left, top, right, bottom = word.box
            assert right - left < upright.box[2] - upright.box[0] + bent.font_size
            assert grey(bent)[top:bottom, left:right].min() < 200 or word.page


def test_a_scans_strength_goes_from_the_document_upwards():
    flat = grey(draw("document"))
    changes = [abs(grey(draw("scan", f"scan={strength}")) - flat).mean() for strength in (0, 0.5, 1, 2)]
    assert changes[0] == 0 and changes == sorted(set(changes))


def test_other_noise_leaves_the_words_where_they_are():
    first, second = draw("scan"), draw("scan", "noise_seed=1")
    assert first.words == second.words and not np.array_equal(grey(first), grey(second))


def test_colours_survive():
    page = np.asarray(draw("scan", "background=navy", "text_color=yellow", "handwriting=1").pages[0], int)
    assert (page[..., 0] - page[..., 2]).max() > 120 and np.median(page[..., 2] - page[..., 0]) > 80


def test_a_hand_never_writes_a_word_twice_alike():
    rendering = draw("handwriting", text="same\nsame\nsame")
    crops = [grey(rendering)[word.box[1] : word.box[3], word.box[0] : word.box[2]] for word in rendering.words]
    assert len({int((255 - crop).sum()) for crop in crops}) == 3


@pytest.mark.parametrize("face", HAND_FACES)
def test_look_alike_characters_differ_in_handwriting(face):
    def ink(letter):
        page = 255 - grey(
            draw("handwriting", f"fonts={face}", "font_size=26", "handwriting=0", "padding=16", text=letter)
        )
        return page[:64, :64]

    pairs = [*itertools.combinations("1lI|", 2), "0O", "0o", "5S", "2Z", "9g", "6b", "8B", "17", ("rn", "m")]
    for first, second in (map(ink, pair) for pair in pairs):
        shifts = itertools.product(range(-4, 5), repeat=2)
        # At any offset, as much ink differs as a third of one letter holds.
        assert min(abs(first - np.roll(second, by, (0, 1))).sum() for by in shifts) > first.sum() / 3
