import io

import numpy as np
import pytest
from PIL import Image

from pixelworld import Style, render_text
from pixelworld.renderers.style import LIGHTINGS


def blank(noise, seed=0, **changes):
    style = Style(**{"noises": [noise], "width": 512, "height": 512} | changes)
    return np.asarray(render_text("", seed, style).pages[0]).astype(float)


@pytest.mark.parametrize("noise", LIGHTINGS)
def test_lighting_is_smooth_seeded_and_darkens_by_at_most_30_percent(noise):
    pages = [blank(noise, seed) for seed in range(8)]
    for page in pages:
        assert page.max() == 255 and 0.7 * 255 <= page.min() <= 0.72 * 255
        assert max(np.abs(np.diff(page, axis=axis)).max() for axis in (0, 1)) <= 5
    assert len({page.tobytes() for page in pages}) > 1


@pytest.mark.parametrize(("noise", "along"), [("horizontal", 1), ("vertical", 0)])
def test_gradients_run_one_way_along_their_axis(noise, along):
    directions = set()
    for seed in range(8):
        page = blank(noise, seed)
        assert not np.diff(page, axis=1 - along).any()
        steps = np.diff(page, axis=along)
        assert (steps >= 0).all() or (steps <= 0).all()
        directions.add(np.sign(steps.sum()))
    assert directions == {-1, 1}


def test_radial_light_falls_with_the_distance_from_a_centre():
    y, x = (axis.ravel() for axis in np.mgrid[:512:4, :512:4])
    for seed in range(4):
        shade = 255 - blank("radial", seed)[::4, ::4].ravel()
        terms = np.stack([x * x + y * y, x, y, np.ones_like(x)], axis=1).astype(float)
        fit = np.linalg.lstsq(terms, shade)[0]
        assert fit[0] > 0 and np.abs(terms @ fit - shade).max() < 2
        assert all(-8 <= -slope / (2 * fit[0]) <= 520 for slope in fit[1:3])


def test_multi_gaussian_makes_several_blobs():
    from scipy import ndimage

    counts = [
        max(ndimage.label(blank("multi_gaussian", seed) < level)[1] for level in (200, 230)) for seed in range(12)
    ]
    assert min(counts) >= 1 and max(counts) >= 2


@pytest.mark.parametrize("sigma", [5, 20])
def test_grain_is_gaussian_and_independent_per_channel(sigma):
    grain = (blank("grain", background="#808080", grain_sigma=sigma) - 128).reshape(-1, 3)
    assert np.allclose(grain.std(axis=0), sigma, rtol=0.01) and np.abs(grain.mean(axis=0)).max() < 0.2
    assert abs(((grain / sigma) ** 4).mean() - 3) < 0.1
    assert np.abs(np.corrcoef(grain.T) - np.eye(3)).max() < 0.01


def test_grain_clips_and_never_wraps_around():
    assert blank("grain").min() > 150 and 0.49 < (blank("grain") == 255).mean() < 0.53
    assert blank("grain", background="black", text_color="white").max() < 105


def test_grain_does_not_repeat_on_the_largest_page_or_between_pages():
    def grain(seed):
        return blank("grain", seed, background="#808080", width=1024, height=768)[..., 0] - 128

    correlation = np.fft.irfft2(np.abs(np.fft.rfft2(grain(0))) ** 2).ravel()
    assert np.abs(correlation[1:]).max() < 0.01 * correlation[0]
    assert abs(np.corrcoef(grain(0).ravel(), grain(1).ravel())[0, 1]) < 0.01


def test_a_page_larger_than_the_pool_has_grain_everywhere():
    page = blank("grain", background="#808080", width=1500, height=1500, max_height=1500)
    assert np.allclose(page.std(axis=(1, 2)), 20, rtol=0.08)


@pytest.mark.parametrize("changes", [{"noises": []}, {"noises": ["radial"]}, {"noise_seed": 1}, {"grain_sigma": 3}])
def test_changing_the_noise_never_moves_the_text(changes):
    text = "The same words, in the same places. " * 12
    paper, other = render_text(text, 5), render_text(text, 5, Style(**changes))
    assert paper.words == other.words and np.array_equal(paper.ink()[0], other.ink()[0])
    assert paper.record()["pixel_hash"] != other.record()["pixel_hash"]


@pytest.mark.parametrize("noises", [[], ["radial"], ["grain"]])
@pytest.mark.parametrize("image_format", ["png", "jpeg"])
def test_the_stored_file_shows_the_page(noises, image_format):
    rendering = render_text("Encoded", style=Style(noises=noises, format=image_format, width=333))
    stored, page = Image.open(io.BytesIO(rendering.encoded()[0])), rendering.pages[0]
    assert (stored.format.lower(), stored.mode, stored.size) == (image_format, page.mode, page.size)
    difference = np.abs(np.asarray(stored.convert("L")).astype(int) - np.asarray(page.convert("L"))).mean()
    assert difference == 0 if image_format == "png" else difference < 6
