import re

import pytest

from pixelworld import PixelWorldError, evaluate
from pixelworld.release.reader import Release
from pixelworld.training.export import export
from support.exports import rows_of, sums, train_release
from support.model_server import ModelServer, completion
from support.runs import no_charts  # noqa: F401

pytestmark = pytest.mark.usefixtures("no_charts")


def teacher(call):
    number = int(re.search(r"\d+", call.text())[0])
    reply = completion(f"I add.\nAnswer: {number + 100 + (number == 1)}", finish="length" if number == 2 else "stop")
    if number == 3:
        reply.body["choices"][0]["message"]["reasoning_content"] = "Three and a hundred."
    return reply


def run(release, out, script=teacher, config="own_text", **flags):
    with ModelServer(script) as server:
        return evaluate(release, config, model="teacher", base_url=server.url, out=out, **flags).out


def test_correct_whole_replies_are_paired_with_the_pages_and_no_test_question(tmp_path, stored_leaks):
    release = train_release(tmp_path, sums(5), "--metric", "number")
    replies = run(release, tmp_path / "run", split="train")
    train_release(tmp_path, sums(5)[4:], "--metric", "number", split="test")
    run(release, replies)
    made = export(release, "own_clean_peap", format="ms-swift", targets_from=replies, out=tmp_path / "out")
    pages = {row["id"]: row["images"] for row in Release.open(release).rows("own_clean_peap", "train")}
    assert {row["id"]: row["messages"][1]["content"] for row in rows_of(made)} == {
        "own/main/train/0": "I add.\nAnswer: 100",
        "own/main/train/3": "<think>\nThree and a hundred.\n</think>\n\nI add.\nAnswer: 103",
    }
    assert all(row["images"] == pages[row["id"]] for row in rows_of(made))
    reasons = ("whose reply was wrong", "whose reply was cut off", "with a question that is in the test split")
    assert made.left_out == dict.fromkeys(reasons, 1)

    every = export(release, "own_clean_peap", format="trl", targets_from=replies, unfiltered=True, out=tmp_path / "out")
    assert [row["id"][-1] for row in rows_of(every)] == ["0", "1", "3"]

    train_release(tmp_path, [{**row, "question": f"Now: {row['question']}"} for row in sums(6)], "--metric", "number")
    with pytest.raises(PixelWorldError, match="6 that the run did not answer as text, in this wording"):
        export(release, "own_clean_peap", format="trl", targets_from=replies, out=tmp_path / "out")


def test_rows_without_a_gold_take_every_whole_reply(tmp_path):
    release = train_release(tmp_path, [{"question": row["question"]} for row in sums(3)])
    replies = run(release, tmp_path / "run", split="train")
    made = export(release, "own_clean_peap", format="ms-swift", targets_from=replies, out=tmp_path / "out")
    assert [row["messages"][1]["content"] for row in rows_of(made)] == ["I add.\nAnswer: 100", "I add.\nAnswer: 102"]
    assert made.left_out == {"whose reply was cut off": 1}


def test_replies_to_pages_or_to_test_rows_are_no_targets(tmp_path):
    train_release(tmp_path, sums(5)[4:], split="test")
    release = train_release(tmp_path, sums(1))
    run(release, tmp_path / "run")
    replies = run(release, tmp_path / "run", lambda call: "Answer: 100", "own_clean_peap", split="train")
    for folder, message in (replies, "--split train"), (release, "is not a run"):
        with pytest.raises(PixelWorldError, match=message):
            export(release, "own_clean_peap", format="trl", targets_from=folder, out=tmp_path / "out")


def test_a_prompt_to_think_is_never_paired_with_a_bare_answer(sample_release, tmp_path):
    release = train_release(tmp_path, sums(1), "--prompt", "cot", "--metric", "number")
    flags = {"format": "trl", "out": tmp_path / "out"}
    for folder, config in (release, "own_cot_clean_peap"), (sample_release, "mbpp_peap"):
        with pytest.raises(PixelWorldError, match=r"bare answer.*--targets-from"):
            export(folder, config, **flags)
    replies = run(release, tmp_path / "run", config="own_cot_text", split="train")
    assert export(release, "own_cot_clean_peap", targets_from=replies, **flags).rows == 1
    worked = [{**row, "worked": "I add 100.\nAnswer: 100"} for row in sums(1)]
    train_release(tmp_path, worked, "--prompt", "cot", "--target-column", "worked", name="worked")
    assert export(release, "worked_cot_clean_peap", **flags).rows == 1


def test_programs_are_run_only_when_allowed(sample_release, tmp_path):
    solutions = {row["prompt"]: row["target"] for row in Release.open(sample_release).rows("mbpp_text", "train")}
    replies = run(sample_release, tmp_path / "run", lambda call: solutions[call.text()], "mbpp_text", split="train")
    flags = {"format": "trl", "targets_from": replies, "out": tmp_path / "out", "limit": 1}
    with pytest.raises(PixelWorldError, match="--run-code"):
        export(sample_release, "mbpp_peap", **flags)
    assert export(sample_release, "mbpp_peap", run_code=True, **flags).rows_with_images == 1
