"""Without --replace, no config shrinks or comes from another file."""

import json
import shutil

import pytest

from support.builds import Toy, record, tree
from support.task_data import write


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.fixture
def render(cli, toy):
    return lambda *flags: cli(*toy.arguments("--style", "clean", *flags))


@pytest.fixture
def convert(cli, toy, tmp_path):
    def run(name, questions, *flags):
        (file := tmp_path / name).parent.mkdir(exist_ok=True)
        file.write_text("".join(json.dumps({"question": f"{one}?", "answer": "1"}) + "\n" for one in questions))
        return cli("convert", file, "--name", "mine", "--out", toy.out, "--style", "clean", *flags)

    return run


def assert_refused(toy, command, cause):
    before = tree(toy.out, state=True)
    for flags in ([], ["--dry-run"]):
        done = command(*flags)
        assert done.returncode == 2 and all(words in done.stderr for words in (cause, "--replace", "--out"))
    assert tree(toy.out, state=True) == before
    assert command("--replace").returncode == 0


@pytest.mark.parametrize("first", [[], ["--limit", 3]])
def test_a_smaller_limit_is_refused(toy, render, first):
    render(*first)
    assert_refused(toy, lambda *flags: render("--limit", 2, *flags), "would shrink from")
    assert toy.release.config("toy_clean_peap").count() == 4


def test_so_is_one_that_would_shrink_the_text_that_styles_share(toy, render):
    render()
    assert_refused(toy, lambda *flags: render("--style", "paper", "--limit", 1, *flags), "toy_red_text would shrink")


def test_so_is_a_source_that_lost_a_subset(toy, render):
    render("--splits", "train")
    toy.file("blue-train").unlink()
    assert_refused(toy, lambda *flags: render("--splits", "train", *flags), "from 4 train rows to 0")


def test_so_is_another_source_with_fewer_rows(cli, toy, tmp_path):
    def render(source, *flags):
        return cli(
            "render", "--tasks", "gsm8k", "--style", "clean", "--source", tmp_path / source, "--out", toy.out, *flags
        )

    for source, rows in (("whole", 2), ("extract", 1)):
        write(
            tmp_path / source / "openai/gsm8k/main/test-00000-of-00001.parquet",
            [{"question": "Q?", "answer": "#### 1"}] * rows,
        )
    render("whole")
    assert_refused(toy, lambda *flags: render("extract", *flags), "gsm8k_clean_peap would shrink from 2 test rows to 1")


def test_a_larger_limit_a_seed_a_trial_of_a_variant_and_a_changed_source_go_through(toy, render):
    for flags in (["--limit", 2], ["--limit", 2, "--seed", 1], ["--limit", 9], ["--limit", 1, "--prompt", "cot"]):
        assert render(*flags).returncode == 0
    toy.write("red-test", [record("only")])
    assert render().returncode == 0 and toy.release.config("toy_clean_peap").count() == 5


@pytest.mark.parametrize("other", ["other.jsonl", "elsewhere/quiz.jsonl"])
def test_another_file_is_refused_under_the_same_name(toy, convert, other):
    convert("quiz.jsonl", "ab")
    assert_refused(toy, lambda *flags: convert(other, "cde", *flags), "came from another file (quiz.jsonl)")
    assert toy.release.config("mine_text").count() == 3


def test_a_converted_file_does_not_shrink_under_a_limit(toy, convert):
    convert("quiz.jsonl", "abc")
    assert_refused(toy, lambda *flags: convert("quiz.jsonl", "abc", "--limit", 1, *flags), "would shrink")


def test_a_changed_moved_or_renamed_file_and_another_split_go_through(convert):
    steps = [("quiz.jsonl", "abc"), ("quiz.jsonl", "de"), ("moved/quiz.jsonl", "def"), ("renamed.jsonl", "def")]
    assert [convert(*step).returncode for step in steps] == [0] * 4
    assert convert("more.jsonl", "gh", "--split", "train").returncode == 0


def test_a_release_with_no_record_of_its_files_knows_them_by_their_questions(toy, convert):
    convert("quiz.jsonl", "abc")
    shutil.rmtree(toy.out / ".pixelworld")
    assert "came from another file" in convert("quiz.jsonl", "xyz").stderr
    assert convert("quiz.jsonl", "abd").returncode == 0
