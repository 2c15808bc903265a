import io

import matplotlib.cbook
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_sample_image

from pixelworld import PixelWorldError, Table, Text, auto_mask, variance_mask
from pixelworld.renderers.rendering import render
from pixelworld.renderers.style import load_style
from pixelworld.vision.masks import grid_masker, marked_cells
from support.marked_pages import marked_page

PROSE = Text("A baker sold 48 rolls in April, and half as many in May.\nHow many is that - in all?\n\nAnswer: <number>")
TABLE = Table(["town", "year", "rain"], [[f"place {n}", 1990 + n, n * 1.5] for n in range(9)])


def stored(block, style, *overrides, key="row"):
    rendering = render([block], load_style(style, overrides), seed=0, key=key)
    return Image.open(io.BytesIO(rendering.encoded()[0])), rendering.ink()[0]


def ink_by_cell(ink, side=28):
    padded = np.pad(ink, [(0, -length % side) for length in ink.shape])
    return padded.reshape(len(padded) // side, side, -1, side).sum(axis=(1, 3))


def quality(pages):
    """The share of blank cells pruned, and of ink pixels kept."""
    keep = np.concatenate([auto_mask(page).ravel() for page, _ in pages])
    ink = np.concatenate([ink_by_cell(ink).ravel() for _, ink in pages])
    return (~keep[ink == 0]).mean(), ink[keep].sum() / ink.sum()


@pytest.mark.parametrize(("patch", "merge"), [(14, 2), (16, 4), (5, 1)])
def test_the_variance_rule_is_the_papers(patch, merge):
    random = np.random.default_rng(0)
    rows, columns = 4 * merge, 5 * merge
    sigma = random.uniform(3, 7.5, (rows, 1, columns, 1, 1))
    patches = np.rint(128 + sigma * random.normal(size=(rows, patch, columns, patch, 3)))
    scaled = patches / 255 / np.array([0.26862954, 0.26130258, 0.27577711])
    scores = np.stack([scaled, scaled]).var(axis=(0, 2, 4), ddof=1).mean(axis=-1)
    expected = scores.reshape(4, merge, 5, merge).max(axis=(1, 3)) > 0.01
    image = patches.reshape(rows * patch, columns * patch, 3).astype(np.uint8)
    assert 0 < expected.sum() < expected.size
    assert (variance_mask(image, patch, merge) == expected).all()


def test_the_variance_rule_needs_a_higher_threshold_under_grain():
    page, _ = stored(PROSE, "paper")
    assert variance_mask(page).mean() > 0.99
    assert variance_mask(page, threshold=0.1).mean() < 0.7


@pytest.mark.parametrize("block", [PROSE, TABLE], ids=["prose", "table"])
def test_paper_pages_lose_their_blanks_and_keep_their_ink(block):
    pruned, kept = quality([stored(block, "paper", key=str(row)) for row in range(20)])
    assert pruned >= 0.95
    assert kept >= 0.999


@pytest.mark.parametrize(
    "overrides",
    [
        "format=png",
        "grain_sigma=0",
        "grain_sigma=6",
        "darkening=0",
        "background=black text_color=white",
        "background=#ffffc8 text_color=blue",
    ],
)
def test_other_noises_and_colours(overrides):
    pruned, kept = quality([stored(PROSE, "paper", *overrides.split(), key=str(row)) for row in range(6)])
    assert pruned >= 0.9
    assert kept >= 0.995


def test_ink_that_drowns_in_the_grain_is_not_pruned():
    assert auto_mask(stored(TABLE, "paper", "text_color=#aaaaaa")[0]).all()


@pytest.mark.parametrize("block", [PROSE, TABLE, Text("\n\n        ."), Text("\n\n        -")])
def test_clean_pages_keep_exactly_their_inked_cells(block):
    for row in range(5):
        page, ink = stored(block, "clean", key=str(row))
        assert (auto_mask(page) == (ink_by_cell(ink) > 0)).all()


@pytest.mark.parametrize("mark", ".-")
def test_a_lone_mark_survives_the_grain(mark):
    for row in range(10):
        page, ink = stored(Text(f"\n\n        {mark}"), "paper", key=str(row))
        keep = auto_mask(page)
        assert keep.ravel()[ink_by_cell(ink).argmax()]
        assert keep.mean() < 0.1


def test_photographs_are_kept_whole():
    with matplotlib.cbook.get_sample_data("grace_hopper.jpg") as file:
        portrait = np.asarray(Image.open(file))
    for photo in (portrait, load_sample_image("china.jpg"), load_sample_image("flower.jpg")):
        grainy = (photo + np.random.default_rng(0).normal(0, 20, photo.shape)).clip(0, 255)
        assert all(auto_mask(version).all() for version in (photo, photo[..., 1], grainy))


def test_a_smooth_picture_is_not_taken_for_lighting():
    down, across = np.mgrid[:600, :600] / 600
    body = 60 + 110 * np.sin(np.pi * across) ** 0.5 + 10 * np.sin(9 * down)
    assert auto_mask((body + np.random.default_rng(0).normal(0, 1, body.shape)).astype(np.uint8)).all()


def test_an_even_texture_is_not_taken_for_grain():
    gravel = gaussian_filter(np.random.default_rng(0).normal(0, 90, (200, 300)), 1.0) + 128
    assert auto_mask(gravel.clip(0, 255)).all()


def test_a_diagram_keeps_its_fills_and_its_faint_lines():
    diagram = marked_page((420, 280), (56, 56, 167, 223), ink="#e0e8ff")
    ImageDraw.Draw(diagram).line((200, 10, 410, 270), fill="#fafafa")
    assert (auto_mask(diagram) == (ink_by_cell((np.asarray(diagram) < 255).any(axis=2)) > 0)).all()


@pytest.mark.parametrize("rule", [auto_mask, variance_mask])
def test_every_kind_of_image_gives_the_same_mask(rule):
    page = marked_page((100, 60), (60, 30, 70, 40))
    pixels = np.asarray(page)
    on_glass = np.dstack([np.zeros_like(pixels), 255 - pixels[..., 0]])
    kinds = [page, *map(page.convert, ["1", "L", "P", "CMYK", "RGBA"]), Image.fromarray(on_glass), on_glass]
    kinds += [pixels, pixels[..., 0], pixels / 255, pixels.astype(int), pixels > 0, np.asfortranarray(pixels)]
    kinds.append(Image.fromarray(pixels[..., 0].astype(np.uint16) * 257))
    for kind in kinds:
        assert np.argwhere(rule(kind)).tolist() == [[1, 2]]


@pytest.mark.parametrize("rule", [auto_mask, variance_mask])
def test_a_blank_image_keeps_its_first_cell(rule):
    assert np.argwhere(rule(marked_page((100, 60)))).tolist() == [[0, 0]]


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 17), st.integers(1, 4), st.sampled_from([0, 3, 20]))
def test_the_grid_covers_an_image_of_any_size(height, width, patch, merge, sigma):
    pixels = np.random.default_rng(0).normal(200, sigma, (height, width, 3)).clip(0, 255)
    pixels[-2:, -2:] = 0
    for rule in (variance_mask, auto_mask):
        keep = rule(pixels, patch, merge)
        assert (keep.dtype, keep.shape) == (bool, (-(-height // (patch * merge)), -(-width // (patch * merge))))
    assert keep[-1, -1] or max(height, width) <= 2


@given(st.integers(0, 79), st.integers(0, 49), st.integers(1, 70), st.integers(1, 70))
def test_a_stretched_grid_keeps_each_cell_that_a_pixel_touches(x, y, rows, columns):
    page = marked_page((80, 50), (x, y, x, y))
    # On a page enlarged until the cells are whole pixels, there is no rounding to argue about.
    down = (np.arange(50) == y).repeat(rows).reshape(rows, 50).any(axis=1)
    across = (np.arange(80) == x).repeat(columns).reshape(columns, 80).any(axis=1)
    assert (grid_masker(page)(rows, columns) == np.outer(down, across)).all()
    assert (marked_cells(np.asarray(page)[..., 0] == 0, rows, columns) == np.outer(down, across)).all()


@pytest.mark.parametrize("rule", [auto_mask, variance_mask])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["page.png"], "needs a PIL image"),
        ([np.zeros((3, 40, 40))], r"shape \(3, 40, 40\)"),
        ([np.zeros((0, 40))], "needs a PIL image"),
        ([np.full((40, 40), -1.5)], "unnormalised"),
        ([np.full((40, 40), np.nan)], "from 0 to 255"),
        ([np.zeros((40, 40)), 0], "1 or more"),
        ([np.zeros((40, 40)), 14, 1.5], "whole numbers"),
    ],
)
def test_bad_input_is_explained(rule, arguments, message):
    with pytest.raises(PixelWorldError, match=message):
        rule(*arguments)
