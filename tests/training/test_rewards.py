import ast
import json
import py_compile
import runpy
import shlex
from concurrent.futures import ThreadPoolExecutor

import datasets
import pytest
import yaml

from pixelworld import PixelWorldError
from pixelworld.release.reader import Release
from pixelworld.scoring import grading
from pixelworld.training import rewards
from pixelworld.training.export import export
from pixelworld.training.mixture import mixture
from pixelworld.training.objectives import solve
from pixelworld.training.rewards import easyr1_reward, trl_reward, verl_reward
from support.exports import rows_of, sums, train_release

PROGRAM = json.dumps(
    {"row": {"id": "code/0", "answer": "", "meta": {"metric": "python", "tests": ["assert twice(2) == 4"]}}}
)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return train_release(tmp_path_factory.mktemp("rewards"), sums(3), "--metric", "number")


@pytest.fixture
def source(release):
    return next(Release.open(release).rows("own_clean_peap", "train"))


def truth_of(row):
    return json.dumps(solve(row)[0].truth)


def test_verl(release, source, tmp_path):
    made = export(release, "own_clean_peap", format="verl", out=tmp_path / "it's here")
    rows = rows_of(made)
    assert rows[0]["prompt"] == [{"role": "user", "content": "<image>" + source["prompt"]}]
    assert rows[0]["images"] == source["images"] and [row["extra_info"]["index"] for row in rows] == [0, 1, 2]
    settings = dict(shlex.split(line)[0].split("=", 1) for line in made.usage.splitlines()[1:-1])
    assert json.loads(settings["data.train_files"]) == list(map(str, made.files))
    beside_the_data = json.loads(settings["reward.custom_reward_function.path"])
    for path, name in (beside_the_data, "compute_score"), (rewards.__file__, "verl_reward"):
        score = runpy.run_path(path)[name]
        assert [
            score(
                data_source=row["data_source"],
                solution_str="So the answer is 101.",
                ground_truth=row["reward_model"]["ground_truth"],
                extra_info=row["extra_info"],
                reward_router_address=None,
            )
            for row in rows
        ] == [0, 1, 0]


def test_easyr1(release, source, tmp_path):
    made = export(release, "own_clean_peap", format="easyr1", out=tmp_path)
    rows, settings = rows_of(made), yaml.safe_load("\n".join(made.usage.splitlines()[1:-1]))
    assert (rows[0]["problem"], rows[0]["images"]) == ("<image>" + source["prompt"], source["images"])
    assert settings["data"]["train_files"] == f"{tmp_path}/data@train"
    path, name = settings["worker"]["reward"]["reward_function"].rsplit(":", 1)
    batch = [{"response": "Answer: 102", "response_length": 4, "ground_truth": row["answer"]} for row in rows]
    assert [score["overall"] for score in runpy.run_path(path)[name](batch)] == [0, 0, 1]


def test_an_export_whose_reward_was_loaded_can_be_replaced(release, tmp_path):
    export(release, "own_text", format="verl", out=tmp_path)
    py_compile.compile(tmp_path / "reward.py", tmp_path / "__pycache__/reward.cpython-311.pyc")
    assert export(release, "own_text", format="verl", out=tmp_path, limit=1).rows == 1


def test_easyr1_finds_the_split_that_the_settings_name(tmp_path):
    release = train_release(tmp_path, sums(1), split="test")
    made = export(release, "own_clean_peap", format="easyr1", split="test", allow_test=True, out=tmp_path / "out")
    folder, split = yaml.safe_load("\n".join(made.usage.splitlines()[1:-1]))["data"]["val_files"].split("@")
    [row] = datasets.load_dataset("parquet", data_dir=folder, split=split, streaming=True)
    assert [row] == rows_of(made)


@pytest.mark.parametrize(("language", "score"), [("de", 1), ("en", 0)])
def test_the_reward_reads_a_number_in_the_language_of_its_row(source, language, score):
    meta = json.dumps({**json.loads(source["meta"]), "language": language})
    truth = truth_of({**source, "answer": "70000", "answers": ["70000"], "meta": meta})
    with ThreadPoolExecutor(1) as pool:  # as verl calls it
        assert pool.submit(verl_reward, "", "Answer: 70.000", truth).result() == score


def test_trl_grpo_shows_no_answer_and_takes_every_shape_of_reply(release, tmp_path):
    row = rows_of(export(release, "own_text", format="trl-grpo", out=tmp_path))[0]
    assert [message["role"] for message in row["prompt"]] == ["user"] and "images" not in row
    contents = ["Answer: 100", [{"type": "text", "text": "Answer: 100"}], None, "<think>Answer: 100"]
    replies = ["Answer: 100", *([{"role": "assistant", "content": content}] for content in contents)]
    scores = trl_reward(prompts=[], completions=replies, ground_truth=[row["ground_truth"]] * 5, trainer_state=None)
    assert scores == [1, 1, 1, 0, 0]


def test_a_guess_inside_a_thought_that_the_template_opened_earns_nothing(source):
    truth = truth_of(source)
    cut, whole = "Maybe the answer is 100", "I add.</think>Answer: 100"
    assert [verl_reward("", reply, truth, thought_opened=True) for reply in (cut, whole)] == [0, 1]
    assert trl_reward(["Assistant: <think>\n"], [cut], ground_truth=[truth]) == [0]
    assert trl_reward(["Assistant:"], [cut], ground_truth=[truth]) == [1]
    parsed = [{"role": "assistant", "reasoning_content": "I add.", "content": "Answer: 100"}]
    assert trl_reward([], [parsed], ground_truth=[truth], thought_opened=True) == [1]
    for replies in [whole, cut], [whole, cut, cut, cut]:
        batch = [{"response": reply, "ground_truth": truth} for reply in replies]
        paid = [reply == whole for reply in replies]
        assert [score["overall"] for score in easyr1_reward(batch)] == paid
        assert trl_reward([], replies, ground_truth=[truth] * len(replies)) == paid
    assert trl_reward([], [parsed, [{"role": "assistant", "content": cut}]], ground_truth=[truth] * 2) == [1, 0]


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("0 + 100 makes 100. So the answer is 100. To be sure of it I will add them", 0),
        ("Adding gives this.\nAnswer: 100\nNow I go over the sum once more,", 0),
        ("<think>The answer is 100.", 0),
        ("I add them up. The answer is 100 in all", 1),
        ("I add.</think>The answer is 100. That is what the sum comes to", 1),
    ],
)
def test_verl_sees_one_reply_and_pays_no_guess_that_it_went_past(source, reply, score):
    assert verl_reward("", reply, truth_of(source)) == score


def test_easyr1s_one_limit_on_pixels_holds_the_pages_of_both_splits(tmp_path):
    train_release(tmp_path, [{"question": "A tall page?" + "\nline" * 20, "answer": 1}], split="test")
    release = train_release(tmp_path, sums(1))
    made = export(release, "own_clean_peap", format="easyr1", out=tmp_path / "out")
    [[width, height]] = json.loads(next(Release.open(release).rows("own_clean_peap"))["render"])["sizes"]
    assert yaml.safe_load("\n".join(made.usage.splitlines()[1:-1]))["data"]["max_pixels"] == width * height


@pytest.mark.parametrize("config", ["mbpp_text", "mbpp_peap"])
def test_a_program_that_looks_up_the_shown_tests_earns_nothing(sample_release, tmp_path, config):
    [row] = rows_of(export(sample_release, config, format="easyr1", limit=1, out=tmp_path))
    [stored] = Release.open(sample_release).rows(config, "train", ids=[row["id"]])
    *shown, hidden = json.loads(stored["meta"])["tests"]
    text = json.loads(row["answer"])["row"]["text"]
    assert all(test in text for test in shown) and hidden not in text + row["problem"]
    if config == "mbpp_peap":
        [drawn] = mixture(sample_release, config, format="trl-grpo", limit=1).train
        assert row["images"] != stored["images"] and len(drawn["images"]) == len(row["images"])
        return
    checks = [ast.parse(test).body[0].test for test in shown]
    table = {
        repr(tuple(map(ast.literal_eval, check.left.args))): ast.literal_eval(check.comparators[0]) for check in checks
    }
    cheat = f"```python\ndef {checks[0].left.func.id}(*args):\n    return {table!r}[repr(args)]\n```"
    assert trl_reward([], [cheat, stored["target"]], ground_truth=[row["answer"]] * 2, run_code=True) == [0, 1]


def test_a_metric_of_ones_own_takes_the_rows_place_and_sees_no_thought(source):
    def share_of_digits(row, reply):
        return sum(digit in reply for digit in set(row["answer"])) / 2

    truth, flags = truth_of(source), {"metric": share_of_digits, "thought_opened": False}
    assert trl_reward([], ["1", "<think>10"], ground_truth=[truth] * 2, **flags) == [0.5, 0]
    assert verl_reward("", "01", truth, **flags) == 1
    assert easyr1_reward([{"response": "0", "ground_truth": truth}], **flags)[0]["overall"] == 0.5


def test_a_transcript_is_rewarded_by_its_errors(release, source, tmp_path):
    row = rows_of(export(release, "own_clean_peap", format="easyr1", objective="transcribe", out=tmp_path))[0]
    whole, half = (verl_reward("", text, row["answer"]) for text in (source["text"], source["text"][::2]))
    assert whole == 1 and 0.3 < half < 0.7


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("[10, 10, 30, 20]", 1),
        ('{"bbox_2d": [10, 10, 30, 20], "label": "a"}', 1),
        ("<think>[0, 0, 5, 5]</think>(10,10),(20.0,20)", 0.5),
        ("[40, 40, 50, 50]", 0),
        ("[30, 20, 10, 10]", 0),
        ("[10, 10, 30, 20] or [0, 0, 9, 9]", 0),
        ("at the top", 0),
    ],
)
def test_a_box_is_rewarded_by_its_overlap(reply, score):
    assert verl_reward("", reply, '{"box": [10, 10, 30, 20]}') == score


def test_every_task_rewards_its_own_targets(sample_release, tmp_path):
    for name in ("arc_text", "glue_text", "gsm8k_peap", "superglue_text"):
        targets = {row["id"]: row["target"] for row in Release.open(sample_release).rows(name, "train")}
        rows = rows_of(export(sample_release, name, format="easyr1", out=tmp_path))
        assert {verl_reward("", targets[row["id"]], row["answer"]) for row in rows} == {1}


def test_code_runs_only_when_allowed(sample_release, tmp_path):
    assert "reward_kwargs.run_code=True" in export(sample_release, "mbpp_text", format="verl", out=tmp_path).usage
    replies = [f"```python\ndef twice(x):\n    return x {sign} 2\n```" for sign in "*-"]
    with pytest.raises(PixelWorldError, match="run_code=True"):
        trl_reward([], replies, ground_truth=[PROGRAM] * 2)
    assert trl_reward([], replies, ground_truth=[PROGRAM] * 2, run_code=True) == [1, 0]


def test_a_failure_of_the_machine_is_no_wrong_answer(monkeypatch):
    monkeypatch.setattr(grading, "grade", lambda *_: grading.Grade(None, None, detail="out of memory", failed=True))
    assert trl_reward([], ["f"], ground_truth=[PROGRAM], run_code=True) == [None]
    with pytest.raises(PixelWorldError, match="out of memory"):
        easyr1_reward([{"response": "f", "ground_truth": PROGRAM}], run_code=True)
    assert verl_reward("", "f", PROGRAM, run_code=True, on_failure=0.5) == 0.5


@pytest.mark.parametrize("truth", ["42", "Paris", None, "{}"])
def test_a_foreign_ground_truth_is_refused(truth):
    with pytest.raises(PixelWorldError, match="not written by `pixelworld export`"):
        verl_reward("", "42", truth)
