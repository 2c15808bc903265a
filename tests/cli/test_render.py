import json
import shutil
import sys

import pytest

from pixelworld.build.api import demo_folder
from pixelworld.release.reader import Release
from pixelworld.tasks.registry import GROUPS, TASKS
from pixelworld.tasks.sources.sample import sample_folder
from support import toy_task
from support.builds import Toy, record
from support.hub_server import HubServer


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def test_a_dry_run_prints_the_plan_and_writes_nothing(cli, toy):
    done = cli(*toy.arguments("--dry-run", "--limit", 3))
    assert done.returncode == 0
    assert done.stdout.splitlines()[1].split()[:4] == ["toy", "text,peap", "test", "6"]
    assert all(words in done.stdout for words in ("Download 0 B", "output about", "free disk"))
    assert not toy.out.exists()


def test_the_summary_counts_rows_surprises_and_substitutions(cli, toy):
    toy.write("red-test", [record("bell", "\x07\x07"), record("blank", answer=None)])
    toy.write("red-train", [record("leak", "What follows blue-test-0?")])
    done = cli(*toy.arguments("--splits", "test,train"))
    assert done.returncode == 0
    line = next(line for line in done.stdout.splitlines() if line.startswith("toy_peap"))
    assert line.split()[1:3] == ["5", "4"]
    assert "1 unlabelled left out; 1 test question left out of train; 2 substitutions in 1 row" in line
    assert done.stderr == "pixelworld: toy/red/test has 2 rows in the source, where 4 were expected.\n"


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_shown_on_a_terminal_only(cli, toy, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    errors = cli(*toy.arguments()).stderr
    assert ("text:" in errors and "images:" in errors) if terminal else not errors


def test_strict_names_the_row_and_the_code_point(cli, toy):
    toy.write("red-test", [record("bell", "\x07")])
    done = cli(*toy.arguments("--strict"))
    assert done.returncode == 1 and "toy/red/test/bell" in done.stderr and "U+0007" in done.stderr


def test_a_missing_source_gives_status_3_and_the_other_tasks(cli, toy):
    done = cli(*toy.arguments("--tasks", f"gsm8k,{toy_task.__file__}"))
    assert done.returncode == 3
    assert "openai/gsm8k" in done.stderr and done.stderr.endswith("Not built: gsm8k.\n")
    assert toy.release.config("toy_peap").count() == 8


def test_a_remedy_that_tasks_share_is_given_once(cli, toy):
    done = cli(*toy.arguments("--tasks", "gsm8k,arc", "--dry-run"))
    assert done.returncode == 3
    assert [done.stderr.count(words) for words in ("openai/gsm8k", "allenai/ai2_arc", "--source hub")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--splits", "dev"], "The splits are test and train"),
        (["--shard", "3/2"], "Give I/N"),
        (["--shard", "0/0"], "Give I/N"),
        (["--seed", "-1"], "from 0 to 2**63"),
        (["--revision", "toy"], "Give KEY=VALUE"),
        (["--revision", "arc=main"], "not one of --tasks"),
        (["--set", "colour=red"], "colour"),
        (["--tasks", "xquad", "--splits", "train"], "no train split of xquad"),
        (["--out", __file__], "is a file"),
        (["--executor", "ray"], "'ray' extra"),
    ],
)
def test_wrong_usage_is_explained(cli, toy, monkeypatch, flags, message):
    monkeypatch.setitem(sys.modules, "ray", None)
    done = cli(*toy.arguments(*flags))
    assert done.returncode == 2 and message in done.stderr
    assert not toy.out.exists()


def test_the_hub_is_read_at_the_revision_asked_for(cli, tmp_path, monkeypatch):
    (tmp_path / "hub" / "openai").mkdir(parents=True)
    shutil.copytree(sample_folder("gsm8k"), tmp_path / "hub" / "openai" / "gsm8k")
    with HubServer(tmp_path / "hub") as hub:
        hub.patch(monkeypatch, tmp_path / "home")
        done = cli("render", "--tasks", "gsm8k", "--revision", f"gsm8k={'a' * 40}", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert "Download 0 B" not in done.stdout
    config = Release.open(tmp_path / "out").config("gsm8k_peap")
    assert (config.source, config.revision) == ("hub", "a" * 40)


def test_the_sample_is_labelled_everywhere(sample_release):
    release = Release.open(sample_release)
    assert release.sample and set(release.manifest.tasks) == set(GROUPS["all"])
    assert "This is the sample" in (sample_release / "README.md").read_text()
    for name in release.config_names(subsets=False):
        row = next(release.rows(name, columns=["id", "meta"]))
        assert row["id"].startswith("sample/") and json.loads(row["meta"])["sample"] is True


def test_the_demos_plan_has_no_warning(cli, tmp_path):
    flags = ["--source", "sample", "--tasks", "gsm8k,xquad", "--out", tmp_path, "--dry-run"]
    assert cli("render", *flags, "--splits", "test,train").stderr == ""
    assert "no train split of xquad" in cli("render", *flags, "--splits", "train").stderr


def test_the_demo_writes_beside_a_real_release(toy, sample_release):
    assert demo_folder(str(toy.out)) == str(toy.out)
    assert demo_folder(str(sample_release)) == str(sample_release)
    toy.build(limit=1)
    assert demo_folder(str(toy.out)) == f"{toy.out}-sample"


def test_list_names_every_task_config_and_group(cli):
    words = cli("list").stdout.replace(":", " ").replace(",", " ").split()
    assert {*TASKS, *GROUPS, "mmlu_pro_peap", "tablebench_semi", "cola"} <= set(words)


def test_formulas_that_are_drawn_as_source_are_counted_in_the_summary_and_the_card(cli, toy):
    toy.write("red-test", [record("a", r"Is $x^2$ or $\nosuchcommand{x}$ or $\frac{1}$ larger?")])
    done = cli(*toy.arguments("--subsets", "red", "--style", "document"))
    assert "toy_document_peap" in done.stdout and "2 formulas in 1 row drawn as source" in done.stdout
    assert "| `toy_document_peap` | 0 | 0 | 0 | 0 | 0 | 2 | 1 |" in (toy.out / "README.md").read_text()
