import json
import os
import re
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from pixelworld.release.reader import Release
from support.hub_server import HubServer
from support.own_data import write, write_jsonl

QUIZ = "id,question,answer\nq1,Café for 2 at 0.75 €?,1.50\nq2,Bond's number?,007\n"


@pytest.fixture
def convert(cli, tmp_path):
    def run(file, *flags, name="quiz", status=0):
        done = cli("convert", file, "--name", name, "--out", tmp_path / "out", "--workers", 1, *flags)
        assert done.returncode == status, done.stderr
        return done

    return run


def rows(tmp_path, config, split="test"):
    return list(Release.open(tmp_path / "out").rows(config, split))


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".pixelworld" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_csv_becomes_a_release_that_verifies_and_scores(convert, cli, tmp_path):
    convert(write(tmp_path, "quiz.csv", QUIZ), "--id-column", "id", "--metric", "number")
    text, peap = rows(tmp_path, "quiz_text"), rows(tmp_path, "quiz_peap")
    assert [row["id"] for row in text] == [row["id"] for row in peap] == ["quiz/main/test/q1", "quiz/main/test/q2"]
    assert text[0]["prompt"] == "Café for 2 at 0.75 €?\nReply with one line in this form:\nAnswer: <a number>"
    assert [(row["answer"], row["target"]) for row in peap] == [("1.50", "Answer: 1.50"), ("007", "Answer: 007")]
    assert all(row["images"] and json.loads(row["render"])["transcript"] for row in peap)

    replies = [{"id": row["id"], "response": "Answer: 1.5"} for row in peap]
    done = cli("score", tmp_path / "out", "quiz_peap", write_jsonl(tmp_path, *replies), "--json")
    assert json.loads(done.stdout)["score"] in (0.5, 50)
    assert cli("verify", tmp_path / "out", "--rerender", 2).returncode == 0


def test_another_way_of_saving_gives_the_same_bytes_and_draws_nothing_again(convert, tmp_path):
    convert(write(tmp_path, "a.csv", QUIZ))
    before = snapshot(tmp_path / "out")
    messy = ("My quiz\n\n" + QUIZ.replace(",", ";").replace("answer", "Answer ")).replace("\n", "\r\n")
    assert "Built 0 shards" in convert(write(tmp_path, "a.csv", messy.encode("cp1252"))).stdout
    assert snapshot(tmp_path / "out") == before
    assert not any(b"pixelworld-scratch" in data for data in before.values())


def test_a_changed_option_changes_the_rows(convert, tmp_path):
    file = write(tmp_path, "a.csv", QUIZ)
    convert(file)
    convert(file, "--template", "{id}:\\n{question}", "--instruction", "Be brief.")
    convert(file, "--prompt", "cot")
    row = rows(tmp_path, "quiz_peap")[1]
    assert (row["text"], row["target"]) == ("q2:\nBond's number?\nBe brief.", "007")
    assert "step by step" in rows(tmp_path, "quiz_cot_peap")[0]["text"]


def test_train_joins_test_without_its_questions_and_sets_share_a_release(convert, tmp_path):
    convert(write(tmp_path, "test.csv", QUIZ))
    train = write(tmp_path, "train.csv", "question,answer\nbond's  NUMBER?,7\nOne?,1\nTwo?,2\nThree?,3\nFour?,4\n")
    convert(train, "--split", "train", "--limit", 2)
    convert(write(tmp_path, "notes.txt", "a\nb\n"), "--licence", "CC0-1.0", name="notes")
    sampled = [row["answer"] for row in rows(tmp_path, "quiz_peap", "train")]
    assert len(sampled) == 2 and set(sampled) < set("1234")
    assert len(rows(tmp_path, "quiz_peap")) == 2
    assert [(row["text"], row["answers"]) for row in rows(tmp_path, "notes_peap")] == [("a", []), ("b", [])]
    manifest = Release.open(tmp_path / "out").manifest
    assert manifest.gaps() == ["quiz train is limited to 2 rows a subset"]
    licences = {name: (task.licence, task.redistributable) for name, task in manifest.tasks.items()}
    assert licences == {"quiz": ("not stated", False), "notes": ("CC0-1.0", True)}


def test_a_subset_column_gives_subsets_and_a_score_for_each(convert, cli, tmp_path):
    text = "id,topic,question,answer\n1,World History,When?,1066\n1,Algebra,x?,2\n2,world history,Who?,Ann\n"
    convert(write(tmp_path, "a.csv", text), "--subset-column", "topic", "--id-column", "id")
    assert [row["id"] for row in rows(tmp_path, "quiz_world_history_peap")] == [
        f"quiz/world_history/test/{n}" for n in (1, 2)
    ]
    replies = [{"id": row["id"], "response": "Answer: 1066"} for row in rows(tmp_path, "quiz_text")]
    scored = cli("score", tmp_path / "out", "quiz_text", write_jsonl(tmp_path, *replies)).stdout
    assert re.search(r"algebra .* 0\.0", scored) and re.search(r"world_history .* 50\.0", scored)
    convert(
        write(tmp_path, "b.csv", "topic,question,answer\nArt,Why?,So\n"), "--subset-column", "topic", "--split", "train"
    )
    assert [len(rows(tmp_path, "quiz_text", split)) for split in ("test", "train")] == [3, 1]
    clash = write(tmp_path, "c.csv", "topic,question\nArt?,Why?\nArt!,How?\n")
    assert "would both be named art" in convert(clash, "--subset-column", "topic", status=2).stderr


def test_tables_and_choices(convert, tmp_path):
    record = {"question": "Most?", "t": [["n", "v"], ["a", 1]], "choices": ["a", "b"], "answer": "A"}
    convert(write_jsonl(tmp_path, record), "--table-column", "t")
    [semi] = rows(tmp_path, "quiz_semi")
    assert semi["prompt"].startswith("Most?\nA. a\nB. b\n") and len(semi["images"]) == 1
    assert semi["text"] == "| n | v |\n| --- | --- |\n| a | 1 |\n" + semi["prompt"]
    before = snapshot(tmp_path / "out")
    assert "same kinds of column" in convert(write(tmp_path, "a.csv", QUIZ), "--split", "train", status=2).stderr
    assert snapshot(tmp_path / "out") == before


def test_pictures_without_ocr_have_no_text_config(convert, tmp_path):
    for colour in ("red", "blue"):
        Image.new("RGB", (40, 30), colour).save(tmp_path / f"{colour}.png")
    convert(write(tmp_path, "a.csv", "question,p,answer\nColour?,red.png,red\n"), "--image-column", "p")
    train = write(tmp_path, "b.csv", "question,p,answer\nColour?,red.png,red\nColour?,blue.png,blue\n")
    convert(train, "--image-column", "p", "--split", "train")
    assert Release.open(tmp_path / "out").config_names() == ["quiz_peap", "quiz_semi"]
    [row] = rows(tmp_path, "quiz_semi", "train")
    assert [image["bytes"] for image in row["images"]] == [(tmp_path / "blue.png").read_bytes()]
    assert len(rows(tmp_path, "quiz_peap")[0]["images"]) == 2


def test_a_fault_in_the_last_line_stops_it_before_anything_is_written(convert, tmp_path):
    done = convert(write(tmp_path, "a.csv", QUIZ + "q3,No answer?,\n"), status=2)
    assert "a.csv, line 4: column 'answer' is empty" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "message"), [("gsm8k", "taken"), ("My Quiz", "as in my_quiz"), ("../x", "lower-case")]
)
def test_names(convert, tmp_path, name, message):
    assert message in convert(write(tmp_path, "a.csv", QUIZ), name=name, status=2).stderr


def test_a_missing_file_is_not_looked_for_on_the_hub(convert, tmp_path):
    assert "hub:OWNER/NAME" in convert(tmp_path / "owner/name", status=2).stderr


def test_a_hub_data_set_with_worker_processes(tmp_path):
    (tmp_path / "hub/someone/quiz").mkdir(parents=True)
    table = pa.table({"Question": ["One?", "Two?", "Three?"], "gold": [1, 2, 3]})
    pq.write_table(table, tmp_path / "hub/someone/quiz/validation.parquet")
    script = """
from pixelworld.cli.main import main
flags = "--name quiz --out out --answer-column gold --limit 2 --workers 2".split()
attempts = [["hub:someone/absent"], ["hub:someone/quiz"], ["hub:someone/quiz", "--part", "validation"]]
print([main(["convert", *attempt, *flags]) for attempt in attempts])
"""
    with HubServer(tmp_path / "hub") as hub:
        env = {**os.environ, **hub.env(tmp_path / "home")}
        done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout.endswith("[2, 2, 0]\n"), done.stderr
    assert "someone/absent cannot be read" in done.stderr
    assert "Choose one with --part: 'validation'" in done.stderr
    assert [row["answer"] for row in rows(tmp_path, "quiz_peap")] == ["1", "3"]  # the sample of seed 0


def test_a_number_that_is_a_choice_and_a_position_is_not_guessed(convert, tmp_path):
    file = write_jsonl(tmp_path, {"question": "Which?", "choices": ["2", "4", "1"], "answer": 1})
    assert "A or B or C. To tell which, say how answers are written with --answer-is" in convert(file, status=2).stderr
    convert(file, "--answer-is", "text")
    assert rows(tmp_path, "quiz_text")[0]["answer"] == "C"


@pytest.mark.parametrize("pictured", [False, True])
def test_transcription_is_advised_only_where_it_works(convert, cli, tmp_path, pictured):
    Image.new("RGB", (64, 64)).save(tmp_path / "scan.png")
    file = write(tmp_path, "quiz.csv", "question,scan\nWhat is it?,scan.png\n")
    said = convert(file, *(["--image-column", "scan"] if pictured else [])).stderr
    assert ("can only be transcribed" in said) != pictured
    config = [tmp_path / "out", "quiz_peap"]
    error = cli("evaluate", *config, "--model", "none", "--out", tmp_path / "run").stderr
    assert "no gold answers" in error and ("--transcribe" in error) != pictured
    export = ["export", *config, "--format", "trl", "--split", "test", "--allow-test", "--out", tmp_path / "trl"]
    error = cli(*export).stderr
    assert "no answer to train on" in error and ("--objective transcribe" in error) != pictured
    assert (cli(*export, "--objective", "transcribe").returncode == 0) != pictured


def test_a_tab_separated_txt_from_excel_is_read_as_csv(convert, tmp_path):
    convert(write(tmp_path, "quiz.txt", "question\tanswer\r\nWhat?\t007\r\n".encode("utf-16")), "--format", "csv")
    assert rows(tmp_path, "quiz_text")[0]["answer"] == "007"
