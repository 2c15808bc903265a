import json
import os
import pickle
import shutil
from pathlib import Path

import pytest

from pixelworld.errors import SourceError, UsageError
from pixelworld.release.reader import Release
from pixelworld.tasks.registry import reference, resolve, select
from pixelworld.tasks.sources.fetching import open_source
from support.hub_server import HubServer
from support.task_data import read_all

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def task_file(tmp_path):
    return shutil.copytree(DOCS / "examples/capitals", tmp_path / "my task") / "task.py"


def edit(path, old, new):
    """Keeps the modification time, as an edit within the same second would."""
    status, text = path.stat(), path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def names(tasks):
    return [task.name for task in tasks]


def test_names_and_groups():
    assert len(select([])) == 11
    assert names(select(["vstar", "arc", "pixel_reasoner"])) == ["vstar", "arc", "tallyqa", "mvbench", "infovqa"]
    others = ["mgsm", "humaneval", "math500", "mmlu", "squad_v2", "cruxeval", "longbench"]
    assert names(select(["all"])) == names(select(["paper", "pixel_reasoner", "reading", *others]))
    with pytest.raises(UsageError, match="Did you mean mmlu_pro"):
        select(["MMLU-Pro"])


def test_the_example_renders_in_workers_and_again_after_an_edit(cli, task_file, tmp_path):
    def render(*flags):
        done = cli("render", "--tasks", task_file, "--out", tmp_path / "out", "--splits", "test,train", *flags)
        assert done.returncode == 0, done.stderr
        return Release.open(tmp_path / "out")

    release = render("--workers", 2)
    rows = list(release.rows("capitals_peap"))
    assert [row["id"] for row in rows] == [f"capitals/main/test/{code}" for code in ("PE", "KE", "NO")]
    assert all(row["images"] and json.loads(row["meta"])["metric"] == "exact" for row in rows)
    assert [row["target"] for row in release.rows("capitals_text", "train")] == ["Answer: Tokyo", "Answer: Accra"]
    edit(task_file, "a city", "a town")
    assert next(render("--workers", 1).rows("capitals_peap"))["text"].endswith("<a town>")


def test_the_docs_show_the_tested_example(task_file):
    assert task_file.read_text().partition("\n\n")[2] in (DOCS / "custom-tasks.md").read_text()


def test_a_users_task_travels_by_reference_until_its_file_changes(task_file):
    (task,) = select([str(task_file), str(task_file)])
    sent = pickle.dumps(task)
    assert pickle.loads(sent) == resolve(reference(task)) == task
    edit(task_file, "a city", "a town")
    with pytest.raises(UsageError, match="was edited"):
        pickle.loads(sent)


def test_a_users_task_can_read_the_hub(task_file, tmp_path, monkeypatch):
    shutil.copytree(task_file.parent / "data", tmp_path / "served/acme/capitals")
    edit(task_file, 'folder="data"', 'repo="acme/capitals"')
    (task,) = select([str(task_file)])
    with HubServer(tmp_path / "served") as hub:
        hub.patch(monkeypatch, tmp_path / "home")
        assert read_all(open_source("hub"), task, task.parts[0])[0].example.answer == "Lima"
        assert hub.downloads == ["acme/capitals/test.jsonl"]


def test_a_users_data_never_passes_for_the_sample(task_file, tmp_path):
    (task,) = select([str(task_file)])
    with pytest.raises(SourceError, match="this task has no sample"):
        open_source("sample").check(task, task.parts[0])
    shutil.rmtree(task_file.parent / "data")
    with pytest.raises(SourceError, match=r"data folder .* does not exist"):
        open_source(tmp_path).check(task, task.parts[0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("TASK = Task(", "TASK = Task((", "SyntaxError"),
        ("convert=convert", "convert=missing", r"line \d+: NameError"),
        ("TASK =", "OTHER =", "defines no task"),
        ('name="capitals"', 'name="gsm8k"', "name of a built-in task"),
        ('name="capitals"', 'name="../up"', "lower-case"),
        ('folder="data", ', "", "needs Upstream"),
        ('["test.jsonl"]', '"test.jsonl"', "needs lists"),
        (' split="train"', ' split="dev"', "has the split 'dev'"),
        (' split="train"', ' split="test"', "two parts of the same subset"),
        (' split="train"', ' subset="A b"', "has the subset 'A b'"),
        ("convert=convert", 'convert=convert, modalities=["pixels"]', "modalities out of"),
    ],
)
def test_a_faulty_task_file_is_explained(task_file, old, new, message):
    edit(task_file, old, new)
    with pytest.raises(UsageError, match=rf"task\.py.*{message}"):
        select([str(task_file)])


def test_a_missing_file_and_a_shared_name_are_explained(task_file, tmp_path):
    with pytest.raises(UsageError, match="cannot read the task file"):
        select([str(tmp_path / "none.py")])
    with pytest.raises(UsageError, match="two tasks share a name"):
        select([str(task_file), str(shutil.copy(task_file, tmp_path / "copy.py"))])


def test_each_task_file_imports_its_own_neighbours_in_workers_too(cli, task_file, tmp_path):
    edit(task_file, "LEAD_IN =", "import helper\n\nLEAD_IN =")
    edit(task_file, 'answer=record["capital"]', "answer=helper.ANSWER")
    other = shutil.copytree(task_file.parent, tmp_path / "other") / "task.py"
    edit(other, 'name="capitals"', 'name="towns"')
    for file, answer in ((task_file, "first"), (other, "second")):
        file.with_name("helper.py").write_text(f"ANSWER = {answer!r}\n")
    done = cli("render", "--tasks", f"{task_file},{other}", "--out", tmp_path / "out", "--workers", 2)
    assert done.returncode == 0, done.stderr
    release = Release.open(tmp_path / "out")
    assert [next(release.rows(name))["answer"] for name in ("capitals_peap", "towns_peap")] == ["first", "second"]


@pytest.mark.parametrize(
    ("fields", "good", "cause"),
    [
        ('metric="choice", choices=["Lima", "Oslo"]', "B", "not a choice's letter from A to B"),
        ('metric="number"', "-1,200.5", "not a number"),
        ('metric="label", choices=["yes", "no"]', "no", "not one of the choices"),
    ],
)
def test_a_gold_that_cannot_score_is_named(task_file, tmp_path, fields, good, cause):
    def read():
        (task,) = select([str(task_file)])
        return read_all(open_source(tmp_path), task, task.parts[0])

    edit(task_file, 'metric="exact"', fields)
    with pytest.raises(SourceError, match=f"capitals/main/test/PE: .*'Lima' is {cause}"):
        read()
    edit(task_file, 'answer=record["capital"]', f"answer={good!r}")
    assert read()[0].example.answer == good
