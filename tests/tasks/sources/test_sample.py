from pixelworld.tasks.sources import sample
from pixelworld.tasks.sources.sample import mvbench, sample_folder


def test_mvbench_is_drawn_once_and_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("PIXELWORLD_CACHE", str(tmp_path))
    calls = []
    monkeypatch.setattr(mvbench, "files", lambda: calls.append(1) or {"clip/1.jpg": b"frame"})
    frame = sample_folder("mvbench") / "clip/1.jpg"
    assert (sample_folder("mvbench"), len(calls)) == (frame.parents[1], 1)
    for damage in (frame.unlink, lambda: frame.write_bytes(b"")):
        damage()
        assert (sample_folder("mvbench") / "clip/1.jpg").read_bytes() == b"frame"


def test_an_edit_of_the_drawing_changes_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "_HERE", tmp_path)
    keys = set()
    for text in ("one", "two"):
        (tmp_path / "clips.py").write_text(text)
        keys.add(sample._drawing_key.__wrapped__())
    assert len(keys) == 2
