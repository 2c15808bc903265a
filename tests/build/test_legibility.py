"""The warning that a model would see the type too small."""

import pytest

from pixelworld import render
from support import toy_task
from support.builds import Toy, tree
from support.hub_server import HubServer

WIDE = {"width": 1024, "font_size": 15, "noises": "none"}


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def notes(toy, **flags):
    flags = {"source": toy.source, "out": toy.out, "subsets": "red", "limit": 2, "dry_run": True, **flags}
    return " ".join(render(toy_task.__file__, **flags).check().notes)


def test_the_plan_warns_of_a_model_that_shrinks_the_type(toy):
    warning = notes(toy, model="deepseek-ocr-512", set=WIDE)
    assert "below 9 px in 4 of 4 rows tried, at worst at 7.5 px" in warning
    assert "--set model=deepseek-ocr-512" in warning
    assert notes(toy, set={**WIDE, "model": "deepseek-ocr-512"}) == ""
    assert "in none of 4 rows" in notes(toy, model="qwen2.5-vl", set=WIDE)


def test_small_type_that_is_shaped_for_the_model_is_named_unless_it_is_dense(toy):
    assert "at worst at 7.0 px" in notes(toy, set={"model": "qwen2.5-vl", "font_size": 7})
    assert notes(toy, style="dense", set={"model": "qwen2.5-vl"}) == ""


def test_rows_that_are_still_to_be_downloaded_are_checked_once_built(toy, tmp_path, monkeypatch):
    with HubServer(toy.source) as hub:
        hub.patch(monkeypatch, tmp_path / "home")
        said = notes(toy, source="hub", model="deepseek-ocr-512", set=WIDE, dry_run=False)
    assert "is checked once built" in said and "in 2 of 2 rows, at worst at 7.5 px" in said


def test_the_model_changes_no_file(toy, tmp_path):
    notes(toy, dry_run=False, model="gemma-3")
    notes(toy, dry_run=False, out=tmp_path / "plain")
    assert tree(toy.out) == tree(tmp_path / "plain")
