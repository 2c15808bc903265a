"""Whose files are whose, and a failure at every step that changes the folder."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pytest

from pixelworld.build.pipeline import build_release
from pixelworld.build.settings import Options
from pixelworld.errors import PixelWorldError, UsageError
from pixelworld.tasks.registry import select
from pixelworld.tasks.sources.fetching import open_source
from support.builds import Toy, tree


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def build_sample(out):
    return build_release(select(["gsm8k"]), open_source("sample"), Options(out=out, limit=1))


@pytest.mark.parametrize(
    ("name", "content"),
    [("README.md", "# Mine\n"), ("README.md", ""), ("manifest.json", '{"name": "app"}'), ("manifest.json", "[")],
)
def test_a_foreign_card_or_manifest_is_never_replaced(toy, name, content):
    toy.out.mkdir()
    (toy.out / name).write_text(content)
    with pytest.raises(UsageError, match=name):
        toy.build()
    assert [(path.name, path.read_text()) for path in toy.out.iterdir()] == [(name, content)]


def test_an_edited_card_is_no_longer_ours(toy):
    toy.build()
    card = toy.out / "README.md"
    card.write_text(edited := card.read_text().replace("## Rows", "My remark.\n\n## Rows"))
    with pytest.raises(UsageError, match="edited"):
        toy.build(seed=1)
    assert card.read_text() == edited
    card.unlink()
    assert toy.build().built_shards == 0
    assert card.exists()


def test_foreign_files_outlive_the_shards_beside_them(toy):
    toy.build()
    first, replaced = (toy.out / shard.path for shard in toy.release.config("toy_peap").shards()[:2])
    foreign = [toy.out / "notes.txt", toy.out / "data" / "mine.parquet", first.with_name("00009.parquet"), replaced]
    for path in foreign:
        path.write_text("mine")
    toy.build(seed=1)
    assert not first.exists()
    assert [path.read_text() for path in foreign] == ["mine"] * 4
    with pytest.raises(UsageError, match="in the way"):
        toy.build()
    assert replaced.read_text() == "mine"


@pytest.mark.parametrize("damage", ["deleted", "truncated", "flipped", "manifest deleted"])
def test_damage_is_mended(toy, damage):
    toy.build()
    before = tree(toy.out, state=True)
    path = toy.out / toy.release.config("toy_peap").shards()[0].path
    data, later = path.read_bytes(), (toy.out / "manifest.json").stat().st_mtime + 5
    if damage.endswith("deleted"):
        (path if damage == "deleted" else toy.out / "manifest.json").unlink()
    else:
        path.write_bytes(data[:-1] if damage == "truncated" else data[:99] + bytes([data[99] ^ 1]) + data[100:])
        os.utime(path, (later, later))
    assert toy.build().built_shards == (6 if damage == "manifest deleted" else 1)
    assert tree(toy.out, state=True) == before


def test_a_copied_release_is_not_built_again(toy, tmp_path):
    toy.build()
    shutil.copytree(toy.out, tmp_path / "copy", copy_function=shutil.copyfile)
    assert toy.build(out=tmp_path / "copy").built_shards == 0


def test_a_real_build_replaces_a_sample_whole(toy, tmp_path):
    build_sample(toy.out)
    assert toy.release.sample
    toy.build()
    toy.build(out=tmp_path / "fresh")
    assert tree(toy.out, state=True) == tree(tmp_path / "fresh", state=True)
    assert not (toy.out / "sample").exists()


def test_a_real_build_that_fails_leaves_the_sample(toy):
    build_sample(toy.out)
    before = tree(toy.out)
    toy.file("red-test").write_text('{"id": "a"}\n')
    toy.file("blue-test").write_text('{"id": "a"}\n')
    assert toy.build().exit_status == 3
    assert tree(toy.out) == before


@pytest.mark.parametrize("shard", [None, (0, 1)])
def test_a_sample_is_refused_where_real_rows_are_or_are_being_built(toy, shard):
    toy.build(shard=shard)
    before = tree(toy.out)
    with pytest.raises(UsageError, match="holds real rows"):
        build_sample(toy.out)
    assert tree(toy.out) == before


def test_unfinished_shards_of_another_variant_are_left_for_their_owner(toy):
    toy.build(prompt="cot", shard=(0, 1))
    toy.build()
    assert toy.build(prompt="cot").built_shards == 0


def test_a_full_disk_at_any_step_leaves_a_whole_release_and_resumes_to_the_same_bytes(toy, tmp_path, monkeypatch):
    toy.build(limit=1, out=(old := tmp_path / "old"))
    toy.build(limit=1, seed=1, out=(new := tmp_path / "new"))
    cards = [tree(folder)["README.md"] for folder in (old, new)]
    steps = itertools.count()

    def failing(method):
        def call(path, *args, **kwargs):
            if path.is_relative_to(toy.out) and path.exists() and next(steps) == failure:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return method(path, *args, **kwargs)

        return call

    for failure in itertools.count():
        shutil.rmtree(toy.out, ignore_errors=True)
        shutil.copytree(old, toy.out)
        steps = itertools.count()
        with monkeypatch.context() as patch:
            for name in ("replace", "unlink"):
                patch.setattr(Path, name, failing(getattr(Path, name)))
            try:
                toy.build(limit=1, seed=1)
                break
            except PixelWorldError as error:
                assert "no room is left" in str(error)
        files = tree(toy.out)
        assert all(files[shard.path] == shard.sha256 for shard in toy.release.manifest.shards()), failure
        card_of = (old, new)[cards.index(files["README.md"])]
        assert {name for name in tree(card_of) if name.endswith(".parquet")} <= files.keys(), failure
        toy.build(limit=1, seed=1)
        assert tree(toy.out, state=True) == tree(new, state=True), failure
    assert failure >= 12
