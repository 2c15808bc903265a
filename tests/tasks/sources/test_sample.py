import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from pixelworld.tasks.sources import sample
from pixelworld.tasks.sources.sample import arc, sample_folder


@pytest.fixture
def writes(tmp_path, monkeypatch):
    """Counts how often ARC's sample is made, in an empty cache."""
    monkeypatch.setenv("PIXELWORLD_CACHE", str(tmp_path))
    calls, files = [], arc.files
    monkeypatch.setattr(arc, "files", lambda: calls.append(1) or files())
    return calls


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.parquet")}


def test_builds_that_start_together_write_it_once(writes):
    with ThreadPoolExecutor(6) as pool:
        seen = list(pool.map(lambda _: contents(sample_folder("arc")), range(6)))
    assert len(writes) == 1
    assert len(seen[0]) == 4
    assert all(each == seen[0] for each in seen)


def test_a_damaged_sample_is_written_again_byte_for_byte(writes):
    folder = sample_folder("arc")
    first = contents(folder)
    shutil.rmtree(folder / "ARC-Easy")
    assert contents(sample_folder("arc")) == first
    next(folder.rglob("*.parquet")).write_bytes(b"")
    assert contents(sample_folder("arc")) == first


def test_an_interrupted_write_leaves_nothing_to_read(writes, tmp_path, monkeypatch):
    monkeypatch.setattr(arc, "files", lambda: {"a.bin": b"whole", "b.json": [{"not JSON": object()}]})
    with pytest.raises(TypeError):
        sample_folder("arc")
    assert not list(tmp_path.rglob("a.bin"))


def test_an_edit_of_the_sample_changes_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "__file__", str(tmp_path / "__init__.py"))
    keys = set()
    for text in ("one", "two"):
        (tmp_path / "arc.py").write_text(text)
        keys.add(sample._content_key.__wrapped__())
    assert len(keys) == 2
