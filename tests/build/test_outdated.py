"""Variants that a build leaves with the old rows."""

import pytest

from pixelworld.renderers.style import load_style
from support.builds import Toy, record


@pytest.fixture
def toy(tmp_path):
    toy = Toy(tmp_path)
    toy.build(style=load_style("clean"))
    return toy


def test_a_variant_with_the_old_rows_is_named_until_it_is_built_again(toy):
    toy.write("red-test", [record(f"red-test-{index}", answer="5") for index in range(4)])
    (note,) = toy.build().notes
    assert "still hold the old rows: toy_clean_peap, toy_clean_text." in note
    assert toy.build(style=load_style("clean")).notes == []


@pytest.mark.parametrize("flags", [{"limit": 1}, {"prompt": "cot"}])
def test_another_limit_or_prompt_outdates_nothing(toy, flags):
    toy.file("red-test").write_text(toy.file("red-test").read_text() + "\n")  # other bytes, the same records
    assert toy.build(**flags).notes == []
