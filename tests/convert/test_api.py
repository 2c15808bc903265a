import json

import pytest
from PIL import Image

from pixelworld.convert.api import convert
from pixelworld.errors import UsageError
from pixelworld.release.reader import Release
from pixelworld.scoring.grading import grade
from support.own_data import write, write_jsonl

READING = {"context": "The pond froze in May.", "question": "When?", "answer": "May"}


@pytest.fixture
def run(tmp_path):
    return lambda file, **flags: convert(file, **{"name": "mine", "out": tmp_path / "out", "workers": 1, **flags})


def first(report, modality):
    return next(Release.open(report.out).rows(next(name for name in report.config_names if name.endswith(modality))))


def test_a_context_is_drawn_and_its_question_sent_as_tokens_and_nothing_is_printed(run, tmp_path, capfd):
    report = run(write_jsonl(tmp_path, READING), metric="span", language="en")
    semi = first(report, "semi")
    assert report.config_names == ["mine_text", "mine_peap", "mine_semi"]
    assert semi["prompt"].startswith("When?\n") and semi["text"] == f"The pond froze in May.\n{semi['prompt']}"
    assert json.loads(semi["render"])["blocks"] == [{"kind": "text", "start": 0, "end": 22}]
    assert json.loads(semi["meta"])["language"] == "en"
    assert report.notes[0] == "Read 1 row(s): text from 'question'; context from 'context'; answer from 'answer'."
    assert capfd.readouterr() == ("", "")


def test_the_same_question_about_another_passage_is_no_test_question(run, tmp_path):
    run(write_jsonl(tmp_path, READING))
    report = run(write_jsonl(tmp_path, READING, READING | {"context": "The lake froze in May."}), split="train")
    assert [config.count("train") for config in report.configs] == [1, 1, 1]


def test_without_a_context_in_every_row_there_is_no_semi(run, tmp_path):
    report = run(write_jsonl(tmp_path, READING, READING | {"context": None}))
    assert report.config_names == ["mine_text", "mine_peap"] and "no semi config" in report.notes[1]


def test_code_is_the_context_or_else_the_text_or_a_whole_file(run, tmp_path):
    def kinds(report):
        return [block["kind"] for block in json.loads(first(report, "peap")["render"])["blocks"]]

    record = {"src": "x = 1", "question": "x?", "answer": 1}
    report = run(write_jsonl(tmp_path, record), context_column="src", code="python")
    assert kinds(report) == ["code", "text"] and first(report, "semi")["prompt"].startswith("x?\n")
    report = run(write(tmp_path, "a.c", "int f() {\n\n  return 1;\n}\n"), code="C", name="file")
    assert kinds(report) == ["code"] and first(report, "text")["text"] == "int f() {\n\n  return 1;\n}"


def test_the_plain_prompt_and_an_instruction_of_ones_own(run, tmp_path):
    file = write(tmp_path, "a.csv", "question,answer\n1+1?,2\n")
    row = first(run(file, prompt="plain", metric="number"), "plain_text")
    assert (row["text"], row["target"]) == ("1+1?\nAnswer with a number.", "2")
    assert first(run(file, instruction="Give {form}.", metric="number"), "mine_text")["text"] == "1+1?\nGive a number."


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize(
    ("second", "flags", "message"),
    [
        ({"text": "bell\x07"}, {"strict": True}, r"U\+0007"),
        ({"text": "x" * 500_001}, {}, "characters, and the limit is"),
        ({"text": "word " * 3000}, {"set": {"token_budget": 40}}, "budget"),
        ({"text": "b", "p": "moving.gif"}, {"image_column": "p"}, "several frames"),
    ],
    ids=["strict", "long", "budget", "picture"],
)
def test_what_cannot_be_drawn_is_refused_by_line(run, tmp_path, second, flags, message, dry_run):
    red, blue = (Image.new("RGB", (30, 30), colour) for colour in ("red", "blue"))
    red.save(tmp_path / "still.png")
    red.save(tmp_path / "moving.gif", save_all=True, append_images=[blue])
    with pytest.raises(UsageError, match=f"data.jsonl, line 2: .*{message}"):
        run(write_jsonl(tmp_path, {"text": "a", "p": "still.png"}, second), dry_run=dry_run, **flags)
    assert not (tmp_path / "out").exists() if dry_run else not list(tmp_path.glob("out/*.json"))


def test_a_dry_run_sees_that_no_training_row_is_left(run, tmp_path):
    run(file := write_jsonl(tmp_path, READING))
    with pytest.raises(UsageError, match="is a test question of the release, so none is left"):
        run(file, split="train", dry_run=True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"metric": "python"}, "--metric must be one of exact"),
        ({"metric": "numbr"}, "unknown metric"),
        ({"split": "dev"}, "Choose one of test, train"),
        ({"name": None}, "--name is None"),
        ({"text_column": 3}, "--text-column is 3"),
        ({"choices_column": [1, 2]}, "must be texts"),
        ({"template": "{a}", "text_column": "a"}, "--text-column and --template do not go together"),
        ({"instruction": "caf\udce9"}, "--instruction is not UTF-8"),
        ({"code": "klingon"}, "not a language that Pygments knows"),
        ({"language": "German"}, "not a language tag"),
        ({"columns": "a,b"}, "--columns is for CSV"),
        ({"executor": "ray"}, "Use --workers"),
    ],
)
def test_wrong_values(run, tmp_path, flags, message):
    with pytest.raises(UsageError, match=message):
        run(write_jsonl(tmp_path, READING), **flags)


def test_a_table_or_a_picture_under_its_usual_name_is_shown(run, tmp_path):
    Image.new("RGB", (30, 30)).save(tmp_path / "a.png")
    file = write_jsonl(tmp_path, {"question": "The sum?", "table": [["n"], [1]], "image": "a.png", "answer": "one"})
    assert len(first(run(file), "semi")["images"]) == 2
    assert run(file, name="bare", table_column="", image_column="").config_names == ["bare_text", "bare_peap"]
    with pytest.raises(UsageError, match="If it is no table, pass --table-column ''"):
        run(write_jsonl(tmp_path, {"question": "The sum?", "table": "sales"}))


def test_a_metric_of_ones_own_is_stored_by_its_name_alone(run, tmp_path):
    def same_length(row, reply):
        return float(len(reply) == len(row["answer"]))

    row = first(run(write_jsonl(tmp_path, READING), metric=same_length), "text")
    assert json.loads(row["meta"])["metric"] == "same_length" and grade(row, "Jun", metric=same_length).score == 1
    with pytest.raises(UsageError, match="unknown metric 'same_length'"):
        grade(row, "Jun")


def test_another_file_or_fewer_rows_replace_a_config_only_when_asked(run, tmp_path):
    run(write(tmp_path, "a.csv", "text\none\ntwo\n"))
    for file, flags in [(write(tmp_path, "b.csv", "text\nthree\nfour\n"), {}), (tmp_path / "a.csv", {"limit": 1})]:
        with pytest.raises(UsageError, match=r"--replace.*--out|--out.*--replace"):
            run(file, **flags)
    assert first(run(write(tmp_path, "a.csv", "text\nOne\ntwo\n")), "text")["text"] == "One"
    assert first(run(tmp_path / "b.csv", replace=True), "text")["text"] == "three"


def test_a_test_question_stays_out_of_training_however_it_is_asked(run, tmp_path):
    quiz = {"question": "Which one’s a metal?", "choices": ["tin", "wax"], "answer": "A"}
    run(write_jsonl(tmp_path, quiz))
    again = {"question": "Which one's a metal", "choices": ["wax", "tin"], "answer": "B"}
    file = write_jsonl(tmp_path, again, quiz | {"question": "Which is dearer?"}, name="train.jsonl")
    assert [config.count("train") for config in run(file, name="other", split="train", prompt="cot").configs] == [1, 1]


@pytest.mark.parametrize("folder", ["set [1]", "caf\udce9"])
def test_a_folder_that_could_not_be_loaded_is_refused_before_the_file_is_read(run, tmp_path, folder):
    with pytest.raises(UsageError, match=r"load_dataset|UTF-8"):
        run(write(tmp_path, "a.jsonl", "{"), out=tmp_path / folder)


def test_converting_a_name_again_names_the_variants_with_old_rows(run, tmp_path):
    run(write(tmp_path, "a.csv", "text\nold\n"), style="clean")
    notes = run(write(tmp_path, "a.csv", "text\nnew\n")).notes
    assert any("still hold the old rows: mine_clean_peap, mine_clean_text." in note for note in notes)
