"""The runner on a back end that batches, as local models do."""

import json

import pytest

import pixelworld
from pixelworld.evaluation.backends.base import Reply
from pixelworld.evaluation.runs.plan import make_plan
from pixelworld.evaluation.runs.runner import ask as ask_plan
from pixelworld.evaluation.runs.settings import RunSettings
from pixelworld.release.reader import Release
from support import runs

quiz, tables, no_charts = runs.quiz, runs.tables, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")


class Batching:
    concurrency = 1

    def __init__(self, answer, batch_size):
        self.answer, self.batch_size, self.batches = answer, batch_size, []

    def generate(self, requests):
        self.batches.append(len(requests))
        return [self.answer(request) for request in requests]


def ask(release, backend, config, out, **settings):
    plan = make_plan(RunSettings(release, config, model="local", out=out, **settings))
    plan.save()
    errors = ask_plan(backend, plan)
    return plan.run, plan.run.replies(plan.work[0].condition), errors


def test_one_bad_row_does_not_take_its_batch_along(quiz, tmp_path):
    def answer(request):
        if "is 3 +" in request.messages[0].parts[0]:
            raise RuntimeError("bad shape")
        return Reply("1", 0.5)

    backend = Batching(answer, 5)
    _, replies, errors = ask(quiz, backend, "sums_odd_text", tmp_path)
    assert len(replies) == 11 and errors == ["RuntimeError: bad shape"]
    assert backend.batches == [5, 1, 1, 1, 1, 1, 5, 2]


def test_an_interrupt_keeps_what_has_arrived(quiz, tmp_path):
    def answer(request):
        if len(backend.batches) == 2:
            raise KeyboardInterrupt
        return Reply("1", 0.5)

    backend = Batching(answer, 5)
    with pytest.raises(KeyboardInterrupt):
        ask(quiz, backend, "sums_odd_text", tmp_path)
    ask(quiz, backend, "sums_odd_text", tmp_path)
    assert backend.batches == [5, 5, 5, 2]


def test_conversations_share_batches_and_add_up_their_costs(quiz, tmp_path):
    call = f"<tool_call>{json.dumps({'name': 'zoom_in', 'arguments': {'bbox_2d': [0, 0, 1, 1]}})}</tool_call>"
    backend = Batching(lambda request: Reply(call if len(request.messages) == 2 else "red", 0.5, 10, 1), 2)
    _, replies, _ = ask(quiz, backend, "dots_semi", tmp_path, tools=True)
    assert backend.batches == [2, 2, 1, 1]
    assert {(one["response"], one["seconds"], one["prompt_tokens"]) for one in replies.values()} == {("red", 1, 20)}


def test_fast_is_set_against_plain_and_against_text(quiz, tmp_path):
    ask(quiz, Batching(lambda request: Reply("101", 1, 10, 1), 4), "sums_odd_text", tmp_path, fast=True)
    ask(quiz, Batching(lambda request: Reply("101", 4, 100, 1), 4), "sums_odd_peap", tmp_path)
    answers = iter(["101"] * 9 + ["7"] * 3)
    pruned = Batching(lambda request: Reply(next(answers), 2, 40, 1), 4)
    run, _, _ = ask(quiz, pruned, "sums_odd_peap", tmp_path, fast=True)
    found = {(one.base.config, one.other.config): one.overall for one in pixelworld.report(run.root).comparisons}
    assert list(found) == [("sums_text", "sums_peap"), ("sums_text", "sums_peap+fast"), ("sums_peap", "sums_peap+fast")]
    fast = found["sums_peap", "sums_peap+fast"]
    assert (fast.gap, fast.agreement) == (0, 0.75)
    assert (fast.base_cost.seconds, fast.other_cost.seconds, fast.other_cost.prompt_tokens) == (48, 24, 480)


def test_likelihoods_are_also_judged_by_character(tables, tmp_path):
    rows = list(Release.open(tables).rows("lookup_text"))
    golds = {row["prompt"]: row["answer"] for row in rows}

    def answer(request):
        """The longest option is the likeliest for each of its characters, and the gold the likeliest in all."""
        gold, longest = golds[request.messages[0].text], max(request.options, key=len)
        return Reply(
            "", 1, log_likelihoods=[-1.0 if one == gold else -1.01 if one == longest else -9 for one in request.options]
        )

    _, replies, _ = ask(tables, Batching(answer, 1), "lookup_text", tmp_path, likelihood=True)
    for row in rows:
        is_longest = len(row["answer"]) == max(map(len, row["choices"]))
        assert (replies[row["id"]]["response"], replies[row["id"]]["metrics"]) == (
            f"Answer: {row['answer']}",
            {"acc_norm": is_longest},
        )
