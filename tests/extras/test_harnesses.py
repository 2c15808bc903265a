"""lmms-eval and Inspect, run for real against a loopback model."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from pixelworld.release.reader import Release
from support.model_server import ModelServer, completion

# lmms-eval pins versions that the other extras do not accept, so it may live in an environment of its own.
LMMS_PYTHON = Path(__file__).parents[2] / ".venv-lmms/bin/python"


def run(command, tmp_path, **env):
    homes = {name: str(tmp_path / "home") for name in ("HF_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "WANDB_MODE": "disabled", "OPENAI_API_KEY": "none"}
    env = {**os.environ, **homes, **offline, "NO_PROXY": "127.0.0.1", **env}
    done = subprocess.run(list(map(str, command)), cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def python():
    if not (find_spec("lmms_eval") or LMMS_PYTHON.exists()):
        pytest.skip("lmms-eval is not installed: see docs/harnesses.md")
    return sys.executable if find_spec("lmms_eval") else LMMS_PYTHON


def thinking(rows, cut_off):
    """A model that answers three of five rows, and is cut off in its thought on the others."""

    def script(call):
        place, row = next((place, row) for place, row in enumerate(rows) if row["prompt"] == call.text())
        if place < 3:
            return f"Hm.</think>{row['target']}"
        return completion(cut_off(row), finish="length", prompt_tokens=9 if place == 3 else None)

    return script


@pytest.mark.parametrize("cut_off", [lambda row: row["target"], lambda row: None], ids=["no tag", "null content"])
def test_lmms_eval_gives_a_cut_off_thought_nothing(cli, python, sample_release, tmp_path, cut_off):
    rows = list(Release.open(sample_release).rows("gsm8k_text"))[:5]
    assert cli("harness", sample_release, "gsm8k_text", "--out", tmp_path / "tasks").returncode == 0
    with ModelServer(thinking(rows, cut_off)) as server:
        model = ["--model", "openai", "--model_args", f"model_version=scripted,base_url={server.url},max_retries=1"]
        tasks = ["--include_path", "tasks", "--tasks", "pixelworld_gsm8k_text", "--limit", 5]
        run([python, "-m", "lmms_eval", *model, *tasks, "--output_path", "out"], tmp_path)
    results = json.loads(next((tmp_path / "out").rglob("*results.json")).read_text())["results"]
    assert results["pixelworld_gsm8k_text"]["score,none"] == 0.6


# lmms-eval's own model class, without weights, asks our hook for a page. decord is needed only for videos.
LOCAL_MODEL = """
import sys, types
from unittest.mock import MagicMock
sys.modules["decord"] = types.ModuleType("decord")
sys.modules["decord"].__spec__ = MagicMock()
from PIL import Image
from lmms_eval.models.chat.qwen2_5_vl import Qwen2_5_VL
from lmms_eval.models.simple.qwen2_vl import Qwen2_VL
from pixelworld.evaluation.harnesses.lmms_hooks import images

def ask(doc):
    raise SystemError(f"sent {images(doc)[0].size}")

for kind, least, most in [(Qwen2_VL, 3136, 602112), (Qwen2_5_VL, 200704, 1605632), (Qwen2_5_VL, 3136, 12845056)]:
    model = object.__new__(kind)
    vars(model).update(min_pixels=least, max_pixels=most, processor=None, batch_size_per_gpu=1, _rank=0)
    model._tokenizer = MagicMock()
    model.task_dict = {"task": {"test": [{"id": "row", "images": [Image.new("RGB", (512, 256))]}]}}
    arguments = ("", {}, ask) if model.is_simple else ("", ask, {})
    try:
        model.generate_until([types.SimpleNamespace(args=(*arguments, 0, "task", "test"))])
    except Exception as error:
        print("outcome:", error)
"""


def test_a_local_model_of_lmms_eval_that_would_change_the_pages_is_stopped(python, tmp_path):
    encodes, resizes, faithful = re.findall("outcome: (.*)", run([python, "-c", LOCAL_MODEL], tmp_path))
    assert ("JPEG" in encodes, "min_pixels=3136" in resizes, faithful) == (True, True, "sent (512, 256)")


def test_lmms_eval(cli, python, sample_release, tmp_path):
    rows = list(Release.open(sample_release).rows("gsm8k_text"))[:4]
    assert cli("harness", sample_release, "gsm8k_text", "gsm8k_peap", "--out", tmp_path / "tasks").returncode == 0
    # Right on every text but the first; on pages, always the first row's answer.
    targets = {row["prompt"]: row["target"] for row in rows[1:]}
    with ModelServer(lambda call: rows[0]["target"] if call.images() else targets.get(call.text(), "")) as server:
        model = ["--model", "openai", "--model_args", f"model_version=scripted,base_url={server.url}"]
        tasks = ["--include_path", "tasks", "--tasks", "pixelworld_gsm8k_text,pixelworld_gsm8k_peap", "--limit", 4]
        output = run([python, "-m", "lmms_eval", *model, *tasks, "--output_path", "out", "--log_samples"], tmp_path)
    paths = list((tmp_path / "out").rglob("*results.json"))
    assert paths, output
    results = json.loads(paths[0].read_text())["results"]
    text, peap = results["pixelworld_gsm8k_text"], results["pixelworld_gsm8k_peap"]
    assert (text["score,none"], text["unanswered,none"]) == (0.75, 0.25)
    assert peap["score,none"] == sum(row["answer"] == rows[0]["answer"] for row in rows) / 4
    assert sorted(len(call.images()) for call in server.calls) == [0] * 4 + [1] * 4


def test_inspect(sample_release, tmp_path):
    log = pytest.importorskip("inspect_ai.log")
    rows = list(Release.open(sample_release).rows("tablebench_peap"))
    targets = {row["images"][0]["bytes"]: row["target"] for row in rows if row["subset"] != "data_analysis"}
    with ModelServer(lambda call: targets.get(call.images()[0], "")) as server:
        task = [
            "pixelworld/benchmark",
            "-T",
            f"release={sample_release}",
            "-T",
            "config=tablebench_peap",
            "-T",
            "limit=1",
        ]
        model = ["--model", "openai-api/local/scripted", "--model-base-url", server.url]
        command = [sys.executable, "-m", "inspect_ai", "eval", *task, *model, "--log-dir", "logs", "--display", "plain"]
        output = run(command, tmp_path, LOCAL_API_KEY="none")
    result = log.read_eval_log(str(next((tmp_path / "logs").glob("*.eval"))))
    assert result.status == "success", output
    totals = {name: metric.value for name, metric in result.results.scores[0].metrics.items()}
    assert totals == pytest.approx(
        {"score": 2 / 3, "official": 2 / 3, "rouge_l": 2 / 3, "unanswered": 1 / 3, "not_scored": 1}
    )
    assert [(call.text(), call.body["temperature"]) for call in server.calls] == [(rows[0]["prompt"], 0)] * 4


def test_inspect_leaves_out_failed_requests_and_gives_second_figures(sample_release, tmp_path):
    log = pytest.importorskip("inspect_ai.log")
    rows = list(Release.open(sample_release).rows("xquad_semi"))
    replies = {row["images"][0]["bytes"]: row["target"] for row in rows}
    replies[rows[0]["images"][0]["bytes"]] = completion(None, finish="content_filter")
    with ModelServer(lambda call: replies[call.images()[0]]) as server:
        task = ["pixelworld/benchmark", "-T", f"release={sample_release}", "-T", "config=xquad_semi"]
        model = ["--model", "openai-api/local/scripted", "--model-base-url", server.url]
        run([sys.executable, "-m", "inspect_ai", "eval", *task, *model, "--log-dir", "."], tmp_path, LOCAL_API_KEY="-")
    result = log.read_eval_log(str(next(tmp_path.glob("*.eval"))))
    totals = {name: metric.value for name, metric in result.results.scores[0].metrics.items()}
    failed = sum(row["images"][0] == rows[0]["images"][0] for row in rows)
    assert totals == {
        "score": 1,
        "em": 1,
        "f1": 1,
        "official": 1,
        "unanswered": 0,
        "not_scored": 0,
        "failed_requests": failed,
    }


def inspect_score(release, script, tmp_path, *flags):
    log = pytest.importorskip("inspect_ai.log")
    with ModelServer(script) as server:
        task = ["pixelworld/benchmark", "-T", f"release={release}", "-T", "config=gsm8k_text", *flags]
        model = ["--model", "openai-api/local/scripted", "--model-base-url", server.url]
        run([sys.executable, "-m", "inspect_ai", "eval", *task, *model, "--log-dir", "."], tmp_path, LOCAL_API_KEY="-")
    return log.read_eval_log(str(next(tmp_path.glob("*.eval")))).results.scores[0].metrics["score"].value


def test_inspect_counts_every_epoch(sample_release, tmp_path):
    once = {row["prompt"]: row["target"] for row in Release.open(sample_release).rows("gsm8k_text")}
    flags = ["--epochs", 4, "--limit", 2]
    assert inspect_score(sample_release, lambda call: once.pop(call.text(), "No idea."), tmp_path, *flags) == 0.25


@pytest.mark.parametrize("cut_off", [lambda row: row["target"], lambda row: None], ids=["no tag", "null content"])
def test_inspect_gives_a_cut_off_thought_nothing(sample_release, tmp_path, cut_off):
    rows = list(Release.open(sample_release).rows("gsm8k_text"))[:5]
    assert inspect_score(sample_release, thinking(rows, cut_off), tmp_path, "--limit", 5) == 0.6
