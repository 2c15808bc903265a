import sys

from pixelworld.tasks.registry import GROUPS, select
from support.slide_decks import write_slidevqa


def test_it_is_built_only_when_named():
    assert "slidevqa_ocr" not in [task.name for task in select(list(GROUPS))]
    assert [task.name for task in select(["slidevqa_ocr"])] == ["slidevqa_ocr"]


def test_the_missing_extra_is_told_before_rendering(tmp_path, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    done = cli("render", "--tasks", "slidevqa_ocr", "--source", write_slidevqa(tmp_path), "--out", tmp_path / "out")
    assert done.returncode != 0
    assert "pip install '.[ocr]'" in done.stderr
    assert not list((tmp_path / "out").rglob("*.parquet"))
