"""Replies that are cut off at the token limit."""

import json

import pytest

from support import runs
from support.model_server import completion, failure
from support.runs import SUMS, number, read_lines, read_report, rows_by_request

quiz, evaluate, no_charts = runs.quiz, runs.evaluate, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")


@pytest.fixture
def wordy(quiz):
    """Needs `tokens` for the pages of the three smallest odd numbers."""
    find = rows_by_request(quiz, "sums_text", "sums_peap")

    def make(tokens):
        def script(call):
            n = number(find(call))
            if call.images() and n < 6 and call.body.get("max_tokens", 0) < tokens:
                return completion("Let me see", finish="length")
            return f"Answer: {n + 100}"

        return script

    return make


def limits(done):
    return sorted(call.body["max_tokens"] for call in done.calls)


def stored_limits(tmp_path):
    return sorted(reply["max_tokens"] for reply in read_lines(tmp_path / "run" / "sums_peap" / "replies.jsonl"))


def test_without_a_limit_cut_off_rows_are_asked_again_with_more(evaluate, wordy, tmp_path):
    done = evaluate(wordy(10_000), "sums_odd")
    assert done.returncode == 0 and limits(done) == [2048] * 2 * SUMS + [8192] * 3 + [32768] * 3
    assert [(one["overall"]["score"], one["cut_off"]) for one in read_report(tmp_path / "run")["results"]] == [
        (1, 0)
    ] * 2
    assert stored_limits(tmp_path) == [2048] * (SUMS - 3) + [32768] * 3


def test_a_reply_that_never_ends_is_not_asked_for_ever(evaluate, wordy, tmp_path):
    evaluate(wordy(10**6), "sums_odd_peap")
    assert evaluate(wordy(10**6), "sums_odd_peap").calls == []
    assert read_report(tmp_path / "run")["results"][0]["cut_off"] == 3


@pytest.mark.parametrize("older_format", [False, True])
def test_a_users_limit_holds_and_a_higher_one_asks_only_the_cut_off_rows(evaluate, wordy, tmp_path, older_format):
    assert limits(evaluate(wordy(50), "sums_odd", "--max-tokens", 9)) == [9] * 2 * SUMS
    if older_format:
        path = tmp_path / "run" / "sums_peap" / "replies.jsonl"
        path.write_text("".join(json.dumps(one).replace('"max_tokens": 9, ', "") + "\n" for one in read_lines(path)))
    assert evaluate(wordy(50), "sums_odd", "--max-tokens", 9).calls == []
    assert limits(evaluate(wordy(50), "sums_odd", "--max-tokens", 64)) == [64] * 3
    assert stored_limits(tmp_path) == [9] * (SUMS - 3) + [64] * 3
    assert [one["overall"]["score"] for one in read_report(tmp_path / "run")["results"]] == [1, 1]


@pytest.mark.parametrize(
    ("refusal", "tries"),
    [("maximum context length is 4096 tokens and your request has 96 input tokens", 2), ("no, thank you", 1)],
)
def test_a_server_without_room_for_more_leaves_the_reply_cut_off(evaluate, wordy, tmp_path, refusal, tries):
    def script(call):
        return failure(400, refusal) if call.body["max_tokens"] > 4000 else wordy(10_000)(call)

    done = evaluate(script, "sums_odd_peap")
    assert (done.returncode, len(done.calls)) == (0, SUMS + 3 * tries)
    assert read_report(tmp_path / "run")["results"][0]["cut_off"] == 3


def test_a_cut_off_transcript_is_asked_again(evaluate, tmp_path):
    def script(call):
        short = call.images() and call.body["max_tokens"] < 8192
        return completion("What is", finish="length") if short else "What is 1 + 100?"

    evaluate(script, "sums_odd_peap", "--transcribe-first", "--limit=1")
    [reply] = read_lines(tmp_path / "run" / "sums_peap+transcribe-first" / "replies.jsonl")
    assert (reply["transcript"], reply["transcript_cut_off"]) == ("What is 1 + 100?", False)


@pytest.mark.parametrize("finish", ["stop", None])
def test_a_reply_that_fills_its_limit_is_cut_off_whatever_the_server_says(evaluate, tmp_path, finish):
    def script(call):
        return completion("Let me see" if call.images() else "Answer: 1", finish=finish, prompt_tokens=200)

    evaluate(script, "sums_odd", "--max-tokens", 3)
    assert [one["cut_off"] for one in read_report(tmp_path / "run")["results"]] == [0, SUMS]
