"""Each folder here was written by the first version of its format. They must open for ever: never rewrite one."""

import re
import shutil
from pathlib import Path

import pytest

from pixelworld import grade
from pixelworld.release.reader import Release
from support.model_server import ModelServer


@pytest.fixture(params=sorted(Path(__file__).parent.glob("v*")), ids=lambda path: path.name)
def stored(request, tmp_path):
    return Path(shutil.copytree(request.param, tmp_path / "stored"))


def test_a_stored_release_opens_whole(cli, stored):
    done = cli("verify", stored / "release", "--rerender", 4)
    assert done.returncode == 0 and "Drew 4 rows again" in done.stdout
    rows = list(Release.open(stored / "release").rows("gsm8k_clean_peap"))
    assert [(len(row["images"]), grade(row, row["target"]).score) for row in rows] == [(1, 1), (1, 1)]


def test_a_stored_run_is_reported_whole(cli, stored):
    done = cli("report", stored / "run", "--release", stored / "release")
    assert done.returncode == 0 and re.search(r"gsm8k +2 +100.0 +50.0 +-50.0", done.stdout)


def test_a_stored_run_is_resumed(cli, stored):
    replies = stored / "run" / "gsm8k_clean_peap" / "replies.jsonl"
    first, _ = replies.read_text().splitlines()
    replies.write_text(f"{first}\n")
    with ModelServer(lambda call: "Answer: 0") as server:
        asking = ["--model", "scripted", "--base-url", server.url, "--out", stored / "run"]
        done = cli("evaluate", stored / "release", "gsm8k_text", "gsm8k_clean_peap", *asking)
    assert (done.returncode, len(server.calls)) == (0, 1) and replies.read_text().startswith(first)
    assert re.search(r"gsm8k_clean_peap[ |]+2 of 2", (stored / "run" / "report.md").read_text())
