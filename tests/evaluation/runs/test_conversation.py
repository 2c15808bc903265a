"""The ways to ask, as a server sees them."""

import json

import pytest

from pixelworld.evaluation.runs.folder import Run
from pixelworld.release.reader import Release
from pixelworld.tasks.prompts import TRANSCRIBE
from support import runs
from support.runs import read_lines, read_report, rows_by_request

quiz, tables, evaluate, no_charts = runs.quiz, runs.tables, runs.evaluate, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")


def test_shots_are_the_same_train_rows_in_each_modality(evaluate, tables, tmp_path):
    release, shown = Release.open(tables), {}
    for config in ("lookup_text", "lookup_semi", "lookup_peap"):
        done = evaluate(lambda call: "1", config, "--shots", 2, "--limit", 2, release=tables)
        train = {
            (row["prompt"], *(one["bytes"] for one in row["images"])): row for row in release.rows(config, "train")
        }
        for call in done.calls:
            examples = [train[call.text(turn), *call.images(turn)] for turn in (0, 2)]
            assert [call.text(1), call.text(3)] == [row["target"] for row in examples]
            assert len(call.body["messages"]) == 5 and (call.text(4), *call.images(4)) not in train
            shown[config] = [row["id"] for row in examples]
    assert len(shown) == 3 and len({tuple(ids) for ids in shown.values()}) == 1
    assert Run.open(tmp_path / "run").conditions["lookup_peap+2-shot"].subsets["small"].examples == shown["lookup_peap"]
    again = evaluate(lambda call: "1", "lookup_text", "--shots", 2, "--seed", 3, release=tables)
    assert again.returncode == 2 and "other examples" in again.stderr


def test_train_rows_can_be_asked_and_are_never_their_own_examples(evaluate, tables, tmp_path):
    done = evaluate(lambda call: "1", "lookup_text", "--split=train", "--limit=2", "--shots=2", release=tables)
    assert len({call.text(turn) for call in done.calls for turn in (0, 2, 4)}) == 4
    replies = read_lines(tmp_path / "run" / "lookup_text+train+2-shot" / "replies.jsonl")
    assert len(replies) == 2 and all("/train/" in reply["id"] for reply in replies)


@pytest.mark.parametrize("modality", ["peap", "semi"])
def test_transcribe_first_solves_from_the_models_own_reading(evaluate, tables, tmp_path, modality):
    config = f"lookup_{modality}"

    def script(call):
        return "<think>Hm.</think>What I read" if call.images() else "Answer: 7"

    done = evaluate(script, config, "--transcribe-first", "--limit=1", "--max-tokens=5", release=tables)
    reading, solving = done.calls
    prompt = rows_by_request(tables, config)(reading)["prompt"]
    assert reading.text() == TRANSCRIBE and reading.body["max_tokens"] > 100 and solving.body["max_tokens"] == 5
    assert (solving.text(), solving.images()) == ("What I read" + (f"\n{prompt}" if modality == "semi" else ""), [])
    [reply] = read_lines(tmp_path / "run" / f"{config}+transcribe-first" / "replies.jsonl")
    assert (reply["transcript"], reply["response"]) == ("What I read", "Answer: 7")


def test_the_line_beside_the_pages_is_replaced_in_a_condition_of_its_own(evaluate, tmp_path):
    texts = [
        [call.text() for call in evaluate(lambda call: "1", "sums_odd", "--limit=1", *flags).calls if call.images()]
        for flags in (["--image-prompt", "Solve it."], ["--image-prompt", ""], [])
    ]
    assert texts == [["Solve it."], [""], ["Please follow the instruction in the image."]]
    assert len(read_report(tmp_path / "run")["results"]) == 4


@pytest.fixture(scope="module")
def dense(tmp_path_factory):
    out = tmp_path_factory.mktemp("dense")
    runs.render("gsm8k,humaneval", out, "--source=sample", "--splits=test,train", "--limit=1", "--style=dense")
    return out


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        (["--transcribe"], TRANSCRIBE),
        (["--transcribe-first"], TRANSCRIBE),
        (["--transcribe", "--image-prompt", "Copy it."], "Copy it."),
        (["--image-prompt", "Solve it.", "--shots", 1], "Solve it."),
        (["--image-prompt", ""], ""),
    ],
)
def test_the_legend_of_dense_pages_stays_in_front(evaluate, dense, flags, line):
    call = evaluate(lambda call: "1", "gsm8k_dense_peap", *flags, release=dense).calls[0]
    splits = ["train", "test"] if "--shots" in flags else ["test"]
    rows = [next(Release.open(dense).rows("gsm8k_dense_peap", split)) for split in splits]
    expected = [f"{json.loads(row['render'])['legend']}\n{line}".strip() for row in rows]
    assert [call.text(turn) for turn in range(0, len(call.body["messages"]), 2)] == expected


def test_the_legend_goes_with_the_pages_and_not_with_their_transcript(evaluate, dense):
    reading, solving = evaluate(lambda call: "Read", "humaneval_dense_semi", "--transcribe-first", release=dense).calls
    legend, question = next(Release.open(dense).rows("humaneval_dense_semi"))["prompt"].split("\n", 1)
    assert (reading.text(), solving.text()) == (f"{legend}\n{TRANSCRIBE}", f"Read\n{question}")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["sums", "--shots", 1], "--splits test,train"),
        (["sums", "--likelihood"], "a server cannot"),
        (["sums", "--prune-random"], "a server cannot"),
        (["sums", "--fast-encoder"], "a server cannot"),
        (["sums", "--dtype", "float16"], "a server cannot"),
        (["sums", "--prefill", " "], "--prefill is empty"),
        (["sums", "--prefill", "--tools"], "not allowed with"),
        (["sums", "--split", "train"], "no split 'train'"),
        (["sums_text", "--image-prompt", "Look."], "peap config"),
        (["dots", "--transcribe-first"], "holds pictures"),
        (["sums", "--boxes", "pixels"], "needs --tools"),
    ],
)
def test_a_way_that_cannot_work_is_refused_before_anything_is_asked(evaluate, args, words):
    done = evaluate(lambda call: "", *args)
    assert (done.returncode, done.calls) == (2, []) and words in done.stderr


@pytest.mark.parametrize(("prefill", "sent_back"), [("The value is", ""), (" The value is", "The value is")])
def test_the_words_of_a_prefill_are_no_part_of_the_answer(evaluate, cli, tables, tmp_path, prefill, sent_back):
    gold = {row["prompt"]: row["answer"] for row in Release.open(tables).rows("lookup_text")}
    evaluate(lambda call: f"{sent_back} {gold[call.text(0)]}.", "lookup_text", "--prefill", prefill, release=tables)
    [result] = read_report(tmp_path / "run")["results"]
    replies = tmp_path / "run" / result["config"] / "replies.jsonl"
    assert result["overall"]["score"] == 1 and read_lines(replies)[0]["response"].startswith("The value is ")
    assert json.loads(cli("score", tables, "lookup_text", replies, "--json").stdout)["score"] == 1
