"""Mistakes that would otherwise give a wrong release in silence."""

import shutil

import pytest

from support.builds import Toy, record


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--set", "name=cot"], "would pass for a prompt or a subset"),
        (["--set", "name=red"], "would pass for a prompt or a subset"),
        (["--out", ""], "Give a path"),
        (["--tasks", ""], "Give one name"),
        (["--out", f"{__file__}/below", "--dry-run"], "cannot be written"),
    ],
)
def test_wrong_usage_writes_nothing(cli, toy, flags, cause):
    done = cli(*toy.arguments(*flags))
    assert done.returncode == 2 and cause in done.stderr and not toy.out.exists()


def test_repeated_ids_stop_the_task_on_every_run(cli, toy):
    toy.write("red-test", [record("same", "One?"), record("same", "Two?")])
    for _ in range(2):
        done = cli(*toy.arguments())
        assert done.returncode == 3 and "not unique: toy/red/test/same" in done.stderr
    assert not (toy.out / "manifest.json").exists()


def test_the_samples_gallery_goes_with_the_sample(cli, toy, tmp_path):
    cli("render", "--source", "sample", "--tasks", "gsm8k", "--limit", 1, "--out", toy.out)
    cli("gallery", toy.out)
    shutil.copy(toy.out / "gallery.html", toy.out / "kept.html")
    toy.build(workers=1)
    assert [path.name for path in toy.out.glob("*.html")] == ["kept.html"]
