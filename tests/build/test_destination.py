"""Folders that `load_dataset` cannot open."""

import os
import shutil

import pytest

from support.builds import Toy

LATIN_1 = os.fsdecode(b"caf\xe9")


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Toy(tmp_path)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("run[1]", "'[1]'"),
        ("a*/b", "'*'"),
        ("a::b", "'::'"),
        ("rows.py", "'.py'"),
        ("$PATH", "variable"),
        ("页" * 70, "200 bytes"),
        (LATIN_1, r"caf\xe9, since that name is not UTF-8"),
    ],
)
@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_name_that_cannot_be_loaded_is_refused(cli, toy, name, cause, flags):
    done = cli(*toy.arguments("--out", name, *flags))
    assert done.returncode == 2 and cause in done.stderr and "Name another folder" in done.stderr
    assert sorted(path.name for path in toy.out.parent.iterdir()) == ["signals", "source"]


@pytest.mark.parametrize("name", ["My data (1)", "a[b", "5$", "页 #2", "texts"])
def test_other_odd_names_pass(cli, toy, name):
    done = cli(*toy.arguments("--out", name, "--dry-run"))
    assert (done.returncode, done.stderr) == (0, "")


def test_the_name_of_a_loader_gets_the_way_to_load_it(cli, toy):
    done = cli(*toy.arguments("--out", "parquet", "--dry-run"))
    assert done.returncode == 0 and '"./parquet"' in done.stderr


def test_a_release_that_was_moved_to_such_a_name_can_be_checked_and_added_to(cli, toy):
    toy.build(limit=1)
    shutil.move(toy.out, LATIN_1)
    done = cli(*toy.arguments("--out", LATIN_1, "--limit", 2))
    assert done.returncode == 0 and "Move the release before you load it" in done.stderr
    assert cli("verify", LATIN_1, "--rerender", 1).returncode == 0


def test_a_source_whose_name_is_not_utf_8_is_refused(cli, toy):
    shutil.move(toy.source, LATIN_1)
    done = cli(*toy.arguments("--source", LATIN_1))
    assert done.returncode == 2 and "not UTF-8. Rename the folder" in done.stderr
