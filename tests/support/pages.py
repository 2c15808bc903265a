"""Looking at what the renderer drew."""

import json
import re
from pathlib import Path

import numpy as np

from pixelworld import Style, render_text

# One look for every text, so that two renderings can be compared pixel for pixel.
FIXED = {"fonts": ["noto-sans"], "font_size": 20, "width": 512, "padding": 10, "noises": [], "format": "png"}
_SPACES = re.compile("[ \t\r\n\u00a0\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")


def cases(kind):
    lines = (Path(__file__).parents[1] / "renderers/pages.jsonl").read_text("utf-8").splitlines()
    return [found["input"] for found in map(json.loads, lines) if found["kind"] == kind]


def case(kind):
    [only] = cases(kind)
    return only


def fixed(**changes):
    return Style(**FIXED | changes)


def draw(text, **changes):
    return render_text(text, style=fixed(**changes))


def pixels(text, **changes):
    return np.asarray(draw(text, **changes).pages[0])


def without_spaces(text):
    return _SPACES.sub("", text)


def spelt(rendering):
    return "".join(word.text for word in rendering.words)


def lines_of(rendering):
    lines = {}
    for word in rendering.words:
        lines.setdefault((word.page, word.box[1]), []).append(word)
    return list(lines.values())


def ink_outside_boxes(rendering):
    """For each page, the ink that no word's box holds. Fails if a box leaves its page."""
    pages = rendering.ink()
    for word in rendering.words:
        left, top, right, bottom = word.box
        height, width = pages[word.page].shape
        assert 0 <= left < right <= width and 0 <= top < bottom <= height, word
        pages[word.page][top:bottom, left:right] = False
    return pages


def assert_faithful(rendering, text):
    assert spelt(rendering) == without_spaces(text)
    assert not any(page.any() for page in ink_outside_boxes(rendering))
