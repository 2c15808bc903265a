"""Whatever decides a row is in its fingerprint, for the tasks that use it and for no others."""

from dataclasses import replace

import pytest

from pixelworld import Example, Text, render
from pixelworld.build import environment
from pixelworld.errors import UsageError
from pixelworld.tasks.registry import TASKS
from support import toy_task
from support.builds import Toy


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def built(toy, task, **flags):
    """How many shards a build of one row makes: 2 for its text and its page."""
    return render(task, source=toy.source, out=toy.out, subsets="red", limit=1, **flags).check().built_shards


def upgrade(monkeypatch, library):
    version = environment._version
    monkeypatch.setattr(environment, "_version", lambda name: "999" if name == library else version(name))


@pytest.mark.parametrize(
    ("library", "users"), [("av", ["mvbench"]), ("rapidocr", ["slidevqa_ocr"]), ("onnxruntime", ["slidevqa_ocr"])]
)
def test_a_decoder_or_ocr_counts_for_its_own_tasks(monkeypatch, library, users):
    before = {name: environment.reading_environment(task, sample=False) for name, task in TASKS.items()}
    upgrade(monkeypatch, library)
    assert [name for name in TASKS if environment.reading_environment(TASKS[name], False) != before[name]] == users


@pytest.mark.parametrize(("library", "shards"), [("av", 2), ("uharfbuzz", 1), ("rapidocr", 0), ("pygments", 0)])
def test_a_new_version_rebuilds_what_it_decides(toy, monkeypatch, library, shards):
    task = replace(toy_task.TASK, extras={"av": "video"})
    monkeypatch.setattr("pixelworld.build.jobs.code_digest", lambda task: None)  # which would import `datasets`
    built(toy, task)
    upgrade(monkeypatch, library)
    assert built(toy, task) == shards


def test_an_edited_profile_draws_the_pages_again(toy, tmp_path):
    profile = tmp_path / "mine.toml"
    for cell, shards in ((28, 2), (28, 0), (32, 1)):
        profile.write_text(f"cell = {cell}\n")
        assert built(toy, toy_task.__file__, set={"model": str(profile)}) == shards


def test_an_edited_module_beside_a_task_file_rebuilds_the_task(toy, tmp_path):
    file = tmp_path / "task.py"
    file.write_text("import wording_of_toy\nfrom support.toy_task import TASK\n")
    for words, shards in (("one", 2), ("one", 0), ("another", 2)):
        (tmp_path / "wording_of_toy.py").write_text(f"WORDS = {words!r}\n")
        assert built(toy, file) == shards


def test_a_function_that_is_defined_again_rebuilds_its_task_if_it_differs(toy):
    def task(words):
        return replace(toy_task.TASK, convert=lambda record, context: Example(blocks=[Text(words)], answer="4"))

    assert [built(toy, task(words)) for words in ("one", "one", "another")] == [2, 0, 2]


def test_a_copy_may_keep_a_built_in_name_only_with_its_code(tmp_path):
    flags = {"source": "sample", "out": tmp_path, "dry_run": True}
    copy = replace(TASKS["arc"], modalities=["text"])
    assert render(copy, **flags).exit_status == 0 and environment.code_digest(copy) is None
    with pytest.raises(UsageError, match="has the name of a built-in task"):
        render(replace(TASKS["arc"], convert=toy_task.convert), **flags)
