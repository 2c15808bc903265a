"""No test question of a release is exported for training, whichever task, variant or limit it came by."""

import json
import shutil
import unicodedata
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from datasets import load_dataset

from pixelworld import convert, render
from pixelworld.release.questions import Question, QuestionSet
from pixelworld.release.reader import Release
from pixelworld.release.store import Store
from pixelworld.release.verify import find_problems
from pixelworld.tasks.sources.sample import sample_folder
from support.builds import Toy, record

FRESH = "What is new here?"


def add(out, records, name="mine", split="train", **flags):
    (file := out.with_name(f"{name}-{split}.jsonl")).write_text("".join(json.dumps(one) + "\n" for one in records))
    return convert(file, name=name, split=split, out=out, style="clean", workers=1, **flags)


def open_questions(*questions):
    return [{"question": question, "answer": "1"} for question in questions]


def exported(cli, out, config="mine_text"):
    """The numbers of the records that an export holds."""
    done = cli("export", out, config, "--format", "trl", "--out", folder := out.with_name("export"))
    assert done.returncode == 0, done.stderr
    ids = (row_id for path in folder.rglob("*.parquet") for row_id in pq.read_table(path)["id"].to_pylist())
    return [row_id.rpartition("/")[2] for row_id in ids]


def stored(out, config):
    return [row["source_id"] for row in Release.open(out).rows(config, "train")]


@pytest.mark.parametrize("test_first", [True, False])
def test_another_tasks_questions_stay_out_even_beyond_its_limit(cli, tmp_path, test_first):
    toy = Toy(tmp_path)
    toy.write("red-test", [record(str(n), f"What's left of Zoë's {n} pies?") for n in range(4)])
    typed = [unicodedata.normalize("NFD", f"WHAT\u2019S left of Zoë\u2019s {n} pies") for n in range(4)]
    steps = [lambda: toy.build(limit=1, prompt="cot"), lambda: add(toy.out, open_questions(*typed, FRESH))]
    *_, last = (step() for step in (steps if test_first else steps[::-1]))
    assert exported(cli, toy.out) == ["4"]
    assert ("4 test questions left out of train" if test_first else "Took 4 test questions out") in repr(last)
    assert stored(toy.out, "mine_text") == stored(toy.out, "mine_clean_peap") == ["4"]


def test_a_converted_test_file_guards_beyond_its_limit_by_passage_and_whatever_the_choices(cli, tmp_path):
    def rows(*cases):
        return [
            {"context": text, "question": asked, "choices": list(choices), "answer": "A"}
            for text, asked, choices in cases
        ]

    out = tmp_path / "out"
    add(out, rows(("One.", "Why?", "xyz"), ("Two.", "Who?", "xyz")), "exam", "test", limit=1)
    leaks = [("One.", "Why?", "zxy"), ("Two.", "Who?", "yzx")]
    add(out, rows(*leaks, ("One.", "How?", "xyz"), ("Three.", "Why?", "xyz"), ("One.", "Why?", "uvw")))
    assert exported(cli, out) == ["2", "3"]


def test_a_built_in_train_split_is_guarded_against_a_users_test_file(cli, tmp_path):
    out = tmp_path / "out"
    shutil.copytree(sample_folder("gsm8k"), tmp_path / "source/openai/gsm8k")
    render("gsm8k", source=tmp_path / "source", out=out, splits="train", style="clean", limit=2, workers=1)
    first, second = Release.open(out).rows("gsm8k_text", "train")
    add(out, open_questions(first["text"].split("\n")[0]), "exam", "test")
    assert exported(cli, out, "gsm8k_text") == stored(out, "gsm8k_clean_peap") == [second["source_id"]]
    again = {"source": tmp_path / "source", "out": out, "splits": "train", "style": "clean", "limit": 2, "workers": 1}
    assert render("gsm8k", **again).configs[0].count("train") == 2
    assert first["source_id"] not in stored(out, "gsm8k_text")
    assert render("gsm8k", **again).built_shards == 0


@pytest.fixture
def three_shards(tmp_path, monkeypatch):
    """A train split of two rows a shard, whose file is gone."""
    monkeypatch.setattr("pixelworld.build.jobs.shard_ranges", lambda *args: [(0, 2), (2, 4), (4, 6)])
    add(out := tmp_path / "out", open_questions(*(f"How many \x07 has cat {n}?" for n in range(6))))
    monkeypatch.undo()
    (tmp_path / "mine-train.jsonl").unlink()
    return out


def add_exam(out, name="exam"):
    return add(out, open_questions(*(f"How many \x07 has cat {n}?" for n in (1, 4, 5))), name, "test")


@pytest.mark.parametrize("name", ["exam", "mine"])
def test_a_later_test_split_takes_its_rows_out_of_stored_shards(three_shards, tmp_path, monkeypatch, name):
    out, config = three_shards, "mine_clean_peap"
    rows, shards = list(Release.open(out).rows(config, "train")), Release.open(out).config(config).shards("train")
    monkeypatch.setattr("pixelworld.release.card._MOST_LISTED_SHARDS", 1)
    add_exam(out, name)
    release = Release.open(out)
    assert list(release.rows(config, "train")) == [rows[0], rows[2], rows[3]]
    first, second, third = release.config(config).shards("train")
    assert second == shards[1]
    assert [(one.rows, one.test_questions, one.substituted_rows) for one in (first, third)] == [(1, 1, 1), (0, 2, 0)]
    assert set(out.rglob("*.parquet")) == {out / shard.path for shard in release.manifest.shards()}
    assert find_problems(release) == []
    loaded = load_dataset(str(out), config, split="train", cache_dir=tmp_path / "cache")
    assert list(loaded["source_id"]) == ["0", "2", "3"]
    assert add_exam(out, name).built_shards == 0 and Release.open(out).manifest == release.manifest


def test_a_build_that_dies_before_its_manifest_loses_no_training_row(three_shards, monkeypatch):
    out, before = three_shards, Release.open(three_shards)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Store, "commit", lambda *args: 1 / 0)
        add_exam(out)
    assert Release.open(out) == before and find_problems(before) == []
    add_exam(out)
    assert stored(out, "mine_text") == ["0", "2", "3"]
    assert set(out.rglob("*.parquet")) == {out / shard.path for shard in Release.open(out).manifest.shards()}


def test_a_question_is_found_among_other_words_unless_it_is_short(tmp_path):
    long, short = "Ann bakes 12 pies and sells 5 of them at the fair. How many are left?", "How many are left?"
    add(out := tmp_path / "out", open_questions(long, short), "exam", "test")
    forms = ["Q: {}\nA:", "Solve this.\n\n{}", "{} Let's think step by step.", "12. {}", "**{}**"]
    others = [long.replace("12", "13"), f"Bo eats 1 of 2 pies.\n{short}"]
    add(out, open_questions(*others, *(form.format(long) for form in forms)))
    assert stored(out, "mine_text") == ["0", "1"]


def test_a_later_turn_of_a_chat_is_guarded_too(cli, tmp_path):
    def chat(*turns):
        return {"messages": [{"role": ("user", "assistant")[n % 2], "content": turn} for n, turn in enumerate(turns)]}

    add(out := tmp_path / "out", open_questions("How many pies?"), "exam", "test")
    add(out, [chat("Hello.", "Hi.", "How many pies?", "Two."), chat("Hello.", "Hi.", FRESH, "This.")])
    assert {number.partition("#")[0] for number in exported(cli, out)} == {"1"}


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_an_older_release_is_guarded_by_the_text_of_its_rows(version):
    out = Path(__file__).parents[1] / "formats" / version / "release"
    question = next(Release.open(out).rows("gsm8k_text"))["text"].split("\n")[0]
    guard = QuestionSet.of_release(Release.open(out))
    assert Question.of_text(question.upper().removesuffix("?")) in guard and Question.of_text(FRESH) not in guard


def test_test_questions_that_match_nothing_rebuild_nothing(tmp_path):
    add(out := tmp_path / "out", open_questions(FRESH))
    add(out, open_questions("Another?"), "exam", "test")
    assert add(out, open_questions(FRESH)).built_shards == 0
