"""`evaluate` on the transformers back end, with a small random model."""

import shutil

import pytest

from pixelworld.evaluation.backends.base import Reply
from pixelworld.evaluation.backends.local import LocalBackend
from support import runs
from support.runs import comparison, read_lines, read_report
from support.tiny_models import save_tiny_model

quiz = runs.quiz


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_tiny_model("qwen2_vl", tmp_path_factory.mktemp("model"))


def test_fast_reads_fewer_tokens_than_plain(cli, quiz, model, tmp_path):
    command = ["evaluate", quiz, "sums", "--limit=1", "--max-tokens=3", "--batch-size=2", "--model", model]
    for flags in ([], ["--fast"]):
        done = cli(*command, "--out", tmp_path, *flags)
        assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("2 requests")
    fast = comparison(read_report(tmp_path), "fast", "sums_peap+fast")["overall"]
    assert fast["other_cost"]["prompt_tokens"] < fast["base_cost"]["prompt_tokens"]
    done = cli(*command, "--out", tmp_path, "--processor", "size.longest_edge=50176")
    assert done.returncode == 2 and "no --processor" in done.stderr


def test_a_crop_reaches_the_model(cli, quiz, model, tmp_path, monkeypatch):
    generate, sizes = LocalBackend.generate, []

    def calls_once(self, requests):
        """Random weights call no tool, so the first reply is put into the model's mouth."""
        [reply] = generate(self, requests)
        sizes.append([image.size for image in self.prepare(requests)[1]])
        call = '<tool_call>{"name": "zoom_in", "arguments": {"bbox_2d": [0.5, 0.5, 1.0, 1.0]}}</tool_call>'
        return [Reply(call, reply.seconds) if len(sizes) == 1 else reply]

    monkeypatch.setattr(LocalBackend, "generate", calls_once)
    (tmp_path / "system.txt").write_text("Look closely.")
    options = ["--tools", "--limit=1", "--max-tokens=3", "--system-prompt", tmp_path / "system.txt", "--device=cpu"]
    done = cli("evaluate", quiz, "dots", *options, "--model", model, "--out", tmp_path / "run")
    assert done.returncode == 0, done.stderr
    assert sizes == [[(400, 300)], [(400, 300), (532, 392)]]
    [reply] = read_lines(tmp_path / "run" / "dots_semi+tools" / "replies.jsonl")
    assert len(reply["turns"]) == 2


def test_other_weights_under_the_same_name_are_refused(cli, quiz, model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    command = ["evaluate", quiz, "sums_odd_text", "--max-tokens=2", "--model", folder, "--out", tmp_path / "run"]
    assert [cli(*command, "--limit", limit).returncode for limit in (1, 2)] == [0, 0]
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes([1, 2, 3, 4]))
    done = cli(*command, "--limit", 3)
    assert done.returncode == 2 and "holds replies of weights" in done.stderr
    assert len(read_lines(tmp_path / "run" / "sums_text" / "replies.jsonl")) == 2
