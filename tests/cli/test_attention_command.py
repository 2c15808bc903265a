"""What `attention` and the local back end refuse before any model is loaded."""

import sys

import pytest

from pixelworld import PixelWorldError
from pixelworld.evaluation.attention import analysis
from pixelworld.evaluation.backends.local import LocalBackend


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gsm8k_text"], "Name its peap config"),
        (["gsm8k_pepa"], "gsm8k_peap"),
        (["gsm8k_peap", "--id", "7"], "Its ids look like sample/gsm8k/"),
        (["mathverse_peap"], "holds pictures"),
        (["gsm8k_peap", "--out", "figure.doc"], "ends in .png"),
        (["gsm8k_peap"], "pip install '.[models]'"),
    ],
)
def test_wrong_use_is_explained(cli, sample_release, monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "torch", None)
    done = cli("attention", sample_release, *arguments, "--model", "unused")
    assert done.returncode == 2
    assert message in done.stderr


def test_boxes_from_another_rendering_are_refused(cli, sample_release, monkeypatch):
    draw_again = analysis.draw_again
    monkeypatch.setattr(analysis, "draw_again", lambda row, style, seed: draw_again(row, style, seed + 1))
    done = cli("attention", sample_release, "gsm8k_peap", "--model", "unused")
    assert done.returncode == 2
    assert "differently from the release" in done.stderr


def test_the_local_back_end_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(PixelWorldError, match="'models' extra"):
        LocalBackend("unused")


def test_a_users_file_is_not_replaced(cli, sample_release, tmp_path):
    (tmp_path / "figure[1].png").write_text("mine")
    done = cli("attention", sample_release, "gsm8k_peap", "--model", "unused", "--out", tmp_path / "figure[1].png")
    assert done.returncode == 2 and "is in the way" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
