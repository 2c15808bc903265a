"""`--request`, and thinking models behind a server that does not parse their thoughts."""

import json

import pytest

import pixelworld
from pixelworld.errors import UsageError
from pixelworld.evaluation.runs.folder import Run
from pixelworld.evaluation.runs.settings import Asking
from support import runs
from support.model_server import completion
from support.runs import number, read_lines, read_report

quiz, evaluate, no_charts = runs.quiz, runs.evaluate, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")
NO_THINKING = 'chat_template_kwargs={"enable_thinking": false}'


@pytest.mark.parametrize(
    ("model", "flags", "last", "right"),
    [
        ("served", [], "Hm.</think>Answer: {}", 1),
        ("served", [], "Answer: {}", 3),
        ("Qwen/Qwen3.5-9B", [], None, 0),
        ("Qwen/Qwen3.5-9B", [], "Answer: {}", 3),
        ("Qwen/Qwen3.5-9B", ["--request", NO_THINKING], None, 3),
        ("Qwen/Qwen3.5-2B", [], None, 3),
        ("served", ["--request", NO_THINKING.replace("false", "true")], None, 0),
    ],
)
def test_a_cut_off_thought_without_tags_is_no_answer(evaluate, tmp_path, model, flags, last, right):
    def script(call):
        gold = number({"text": call.text()}) + 100
        return last.format(gold) if last and call.number == 2 else completion(f"Answer: {gold}\nWait", finish="length")

    evaluate(script, "sums_odd_text", "--limit=3", "--concurrency=1", "--max-tokens=99", *flags, model=model)
    assert read_report(tmp_path / "run")["results"][0]["overall"]["score"] == pytest.approx(right / 3)
    first = read_lines(tmp_path / "run" / "sums_text" / "replies.jsonl")[0]
    assert first.get("cut_off_thinking", False) == (right < 3) == ("Wait" in first.get("reasoning", ""))


def test_a_run_that_kept_thoughts_in_its_responses_is_graded_alike(evaluate, tmp_path):
    evaluate(lambda call: f"Answer: {number({'text': call.text()}) + 100}", "sums_odd_text", "--limit=3")
    path = tmp_path / "run" / "sums_text" / "replies.jsonl"
    replies = read_lines(path)
    for reply, start, cut_off in zip(replies, ["Hm.</think>", "Hm.</think>", ""], [False, True, True], strict=True):
        reply.update(response=start + reply["response"], cut_off=cut_off)
    path.write_text("".join(f"{json.dumps(reply)}\n" for reply in replies))
    [result] = pixelworld.report(tmp_path / "run").results
    assert (result.overall.score, result.cut_off_thinking) == (pytest.approx(2 / 3), 1)


def test_request_fields_are_sent_recorded_and_kept_to(evaluate, tmp_path):
    flags = ["--request", "reasoning_effort=low", "--request", NO_THINKING]
    [call] = evaluate(lambda call: "1", "sums_odd_text", "--limit=1", *flags).calls
    fields = {"reasoning_effort": "low", "chat_template_kwargs": {"enable_thinking": False}}
    assert fields.items() <= call.body.items() and Run.open(tmp_path / "run").conditions["sums_text"].request == fields
    done = evaluate(lambda call: "1", "sums_odd_text")
    assert done.returncode == 2 and '--request reasoning_effort="low"' in done.stderr


@pytest.mark.parametrize(
    "given", ["temperature", "=1", "a={b: 1}", "a=False", "a=NaN", "max_tokens=5", "stream=true", {"a": {1}}, 5]
)
def test_a_wrong_field_is_refused(given):
    with pytest.raises(UsageError, match="--request"):
        Asking(model="m", request=given)


def test_the_units_of_boxes_follow_the_models_family():
    names = ["Qwen/Qwen3-VL-8B-Instruct", "Qwen/Qwen2.5-VL-7B-Instruct", "mine"]
    assert [Asking(model=name, tools=True).box_system for name in names] == ["thousandths", "pixels", None]
