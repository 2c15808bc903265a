"""Loading on every major version of `datasets`. `make test-all` creates the two side environments."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pixelworld.release.reader import Release
from support.builds import Toy

CHECKOUT = Path(__file__).parents[2]

PLAIN = """
import json, sys
sys.modules["pixelworld"] = None  # a release must load without us
import datasets

def show(rows):
    return [[row["id"], row["render"], [list(image.size) for image in row["images"]]] for row in rows]

print(datasets.__version__, flush=True)
for line in sys.stdin:
    name, split = line.split()
    loaded = [datasets.load_dataset("pixelworld", name, split=split, streaming=lazy) for lazy in (False, True)]
    print(json.dumps([show(rows) for rows in loaded]), flush=True)
"""

SCRIPT = """
import json, sys, datasets, pixelworld
options = dict(split="test", source="sample", limit=2)
by_script = lambda **more: datasets.load_dataset(sys.argv[1], "gsm8k_peap", trust_remote_code=True, **options, **more)
loaded = [by_script(), by_script(streaming=True), pixelworld.load("gsm8k_peap", **options), by_script(seed=1)]
print(json.dumps([[[row["render"], list(row["images"][0].size)] for row in rows] for rows in loaded]))
"""


def python(major):
    path = CHECKOUT / f".venv-datasets{major}" / "bin" / "python" if major else Path(sys.executable)
    if not path.exists():
        pytest.skip(f"{path} is missing: `make test-all` creates it")
    return path


def offline(tmp_path):
    return {**os.environ, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}


@pytest.mark.parametrize("major", [3, 4, None])
def test_a_release_loads_without_our_package_and_a_new_render_gives_new_rows(tmp_path, major):
    toy = Toy(tmp_path)
    toy.out = tmp_path / "pixelworld"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python(major), "-c", PLAIN], cwd=tmp_path, env=offline(tmp_path), **pipes) as reader:
        assert reader.stdout.readline().startswith(f"{major}." if major else "")
        for seed, name, split in [(0, "toy_peap", "test"), (1, "toy_peap", "test"), (1, "toy_red_text", "train")]:
            toy.build(seed=seed, splits=["test", "train"])
            print(name, split, file=reader.stdin, flush=True)
            rows = toy.release.rows(name, split)
            expected = [[row["id"], row["render"], json.loads(row["render"]).get("sizes", [])] for row in rows]
            assert json.loads(reader.stdout.readline()) == [expected, expected]


def test_pixelworld_py_is_a_loading_script_on_datasets_3(cli, tmp_path):
    command = [python(3), "-c", SCRIPT, CHECKOUT / "pixelworld.py"]
    done = subprocess.run(command, cwd=tmp_path, env=offline(tmp_path), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    plain, streamed, loaded, reseeded = json.loads(done.stdout)
    cli("render", "--source", "sample", "--tasks", "gsm8k", "--limit", 2, "--out", tmp_path / "out")
    released = [row["render"] for row in Release.open(tmp_path / "out").rows("gsm8k_peap")]
    assert plain == streamed == loaded == [[record, json.loads(record)["sizes"][0]] for record in released]
    assert reseeded != plain
