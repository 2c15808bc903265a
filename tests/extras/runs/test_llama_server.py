"""Against llama.cpp's real server, on loopback. `make test-llama` names the program and SmolVLM-500M's GGUF files."""

import os
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager

import pytest

import pixelworld
from pixelworld.evaluation.runs.folder import Run

SERVER, GGUF, MMPROJ = (os.environ.get(name) for name in ("LLAMA_SERVER", "GGUF", "MMPROJ"))
ROWS = int(os.environ.get("ROWS", "10"))
pytestmark = pytest.mark.skipif(not (SERVER and GGUF and MMPROJ), reason="LLAMA_SERVER, GGUF or MMPROJ is unset")

STUDY = """
tasks = ["lookup_small"]
limit = {rows}
workers = 1
prefill = true
max_tokens = 12

[[models]]
model = "llama.cpp"
base_url = "{url}"
concurrency = 1

# llama.cpp leaves out the space that SmolVLM's template puts before a begun answer. With it, the tokens are the same.
[[models]]
model = "llama.cpp"
base_url = "{url}"
concurrency = 1
configs = "lookup_text"
prefill = " Answer:"

[[models]]
model = "HuggingFaceTB/SmolVLM-500M-Instruct"
name = "transformers"
processor = ["size.longest_edge=512"]
"""


@contextmanager
def serving(*options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [SERVER, "--offline", "--model", GGUF, "--host", "127.0.0.1", "--port", str(port), "--parallel", "1"]
    with subprocess.Popen([*command, "--no-warmup", *options], stderr=subprocess.DEVNULL) as process:
        try:
            while not is_up(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None, "llama-server did not start"
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_up(url):
    try:
        return urllib.request.urlopen(url).status == 200
    except OSError:
        return False


def ask(cli, tmp_path, url, task, config):
    pixelworld.render(task, limit=2, workers=1, out=tmp_path / "release")
    asking = ["--model", "smolvlm", "--base-url", url, "--max-tokens", 4, "--concurrency", 1]
    done = cli("evaluate", tmp_path / "release", config, *asking, "--out", tmp_path / "run")
    print(done.stderr)
    assert not any(path.stat().st_size for path in (tmp_path / "run").glob("*/replies.jsonl"))
    return done


def test_without_a_projector_the_run_stops(cli, tmp_path):
    with serving() as url:
        done = ask(cli, tmp_path, url, "lookup_small", "lookup_peap")
    assert done.returncode == 1 and "--mmproj" in done.stderr


def test_a_context_that_is_too_small_gives_no_answers(cli, tmp_path):
    with serving("--mmproj", MMPROJ, "--ctx-size", "256") as url:
        done = ask(cli, tmp_path, url, "needle_2k", "needle_text")
    assert done.returncode == 1 and "context size" in done.stderr


def test_an_honest_server_raises_no_alarm_and_answers_as_the_local_model(tmp_path):
    with serving("--mmproj", MMPROJ, "--ctx-size", "4096") as url:
        (tmp_path / "study.toml").write_text(STUDY.format(rows=ROWS, url=url))
        done = pixelworld.study(tmp_path / "study.toml", out=tmp_path / "study")
    print(done)
    assert done.failures == []
    for one in (one for one in done.report.comparisons if one.kind == "model"):
        print(f"{one.base.config}: locally {one.overall.gap:+.3f}, interval {one.overall.interval}, p {one.overall.p}")
    served, local = (Run.open(tmp_path / "study" / "runs" / name) for name in ("llama.cpp", "transformers"))
    assert served.notes == [] and served.served_model
    for name, condition in served.conditions.items():
        theirs, ours = served.replies(condition), local.replies(local.conditions[f"{condition.config}+prefill"])
        same = sum(reply["response"].strip() == ours[row_id]["response"].strip() for row_id, reply in theirs.items())
        more = sorted({reply["prompt_tokens"] - ours[row_id]["prompt_tokens"] for row_id, reply in theirs.items()})
        print(f"{name}: {same} of {ROWS} replies are the same; the server counts {more} more prompt tokens")
        assert [reply["prompt_checked"] for reply in theirs.values()] == [True] * ROWS
        assert condition.prefill != " Answer:" or same == ROWS
