import subprocess
import sys

import pytest

from pixelworld.errors import UsageError
from pixelworld.files import EVERYTHING, Outputs, claim


def write(folder, texts, patterns=("page-*",), **options):
    outputs = Outputs(folder, "pages", patterns, **options)
    with outputs.rewriting():
        for name, text in texts.items():
            outputs.write(name, text)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".pixelworld-pages.json")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_command_replaces_and_deletes_only_its_own_files(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    write(tmp_path, {"page-1": "a", "page-2": "b"})
    write(tmp_path, {"page-1": "c"})
    assert contents(tmp_path) == {"thesis.tex": "mine", "page-1": "c"}


@pytest.mark.parametrize("name", ["page-1", "page-4"])
def test_an_edited_or_foreign_file_is_refused_before_the_work(tmp_path, name):
    write(tmp_path, {"page-1": "a"})
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match=f"{name} is in the way"):
        Outputs(tmp_path, "pages", ["page-*"], earlier=lambda path: True)
    assert contents(tmp_path)[name] == "mine"


def test_a_link_is_not_ours_even_to_our_own_file(tmp_path):
    write(tmp_path, {"page-1": "a"})
    (tmp_path / "page-1").rename(tmp_path / "kept")
    (tmp_path / "page-1").symlink_to("kept")
    with pytest.raises(UsageError, match="in the way"):
        write(tmp_path, {"page-1": "b"})


def test_files_from_before_the_ledger_are_taken_over_if_recognised(tmp_path):
    (tmp_path / "page-1").write_text("old")
    write(tmp_path, {"page-2": "new"}, earlier=lambda path: path.read_text() == "old")
    assert contents(tmp_path) == {"page-2": "new"}


def test_a_whole_folder_with_subfolders_is_rewritten(tmp_path):
    write(tmp_path, {"train/0": "a", "validation/0": "b"}, EVERYTHING)
    write(tmp_path, {"train/0": "c"}, EVERYTHING)
    assert contents(tmp_path) == {"train/0": "c"} and not (tmp_path / "validation").exists()


def test_a_failure_leaves_the_old_files_and_no_new_folder(tmp_path):
    write(tmp_path, {"page-1": "a"})
    for folder in (tmp_path, tmp_path / "new" / "deeper"):
        with pytest.raises(TypeError):
            write(folder, {"page-1": "b", "page-2": None})
    assert contents(tmp_path) == {"page-1": "a"} and not (tmp_path / "new").exists()


def test_what_a_kill_leaves_goes_with_the_next_command(tmp_path):
    code = """import os, pathlib, sys
from pixelworld.files import Outputs
outputs = Outputs(pathlib.Path(sys.argv[1]), "pages", ["page-*"])
with outputs.rewriting():
    outputs.write("page-1", "a"), outputs.write("page-2", "b"), os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == 9
    write(tmp_path, {"page-1": "c"})
    assert contents(tmp_path) == {"page-1": "c"}


def test_a_claim_refuses_a_foreign_folder_and_a_second_claim(tmp_path):
    with claim(tmp_path / "run", "run", "run.json"), pytest.raises(UsageError, match="another run is writing"):
        claim(tmp_path / "run", "run", "run.json").__enter__()
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="is not a run"):
        claim(tmp_path, "run", "run.json").__enter__()
