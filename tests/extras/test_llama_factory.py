"""LLaMA-Factory trains for real on a mixture, with the settings that `export` prints."""

import io
import json
import math
import os
import subprocess
from pathlib import Path

import pytest
import yaml
from PIL import Image

from pixelworld import export
from pixelworld.release.reader import Release
from support.exports import rows_of, sums, train_release
from support.tiny_models import save_tiny_model

ROOT = Path(__file__).parents[2]
PYTHON = ROOT / ".venv-llamafactory/bin/python"
TURNS = [("system", "Count."), ("user", "line\n" * 70), ("assistant", "70"), ("user", "And one?"), ("assistant", "71")]


@pytest.mark.skipif(not PYTHON.exists(), reason="LLaMA-Factory is not installed: run `make test-llamafactory`")
def test_the_loss_covers_the_replies_alone_and_the_pages_arrive_whole(tmp_path):
    # The chat's pages are larger than LLaMA-Factory's default limit on pixels, and longer than that on tokens.
    chat = {"messages": [{"role": role, "content": text} for role, text in TURNS]}
    train_release(tmp_path, [chat], "--set", "width=1008", name="chat")
    release = train_release(tmp_path, sums(3))
    configs = [name for name in Release.open(release).config_names() if name.endswith("_peap")]
    made = export(release, configs, validation=1, format="llama-factory", out=tmp_path / "export")
    printed = yaml.safe_load(made.usage.partition("\n")[2])
    tiny = save_tiny_model("qwen2_vl", tmp_path / "tiny")
    for path in Path(tiny).glob("*.json"):  # the end token that LLaMA-Factory's template expects
        path.write_text(path.read_text().replace("<end>", "<|im_end|>"))
    of_the_model = {
        "model_name_or_path": tiny,
        "template": "qwen2_vl",
        "do_train": True,
        "use_cpu": True,
        "num_train_epochs": 1,
        "per_device_train_batch_size": 1,
        "per_device_eval_batch_size": 1,
        "output_dir": str(tmp_path / "tuned"),
        "report_to": "none",
    }
    (tmp_path / "train.yaml").write_text(yaml.safe_dump(printed | of_the_model))
    env = {**os.environ, "HF_HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "1"}
    command = [PYTHON, "-P", ROOT / "tests/support/llama_factory_steps.py", "train.yaml"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]

    def expected(row, training):
        sizes = [Image.open(io.BytesIO(image["bytes"])).size for image in row["images"]]
        grids = [[2 * round(height / 28), 2 * round(width / 28)] for width, height in sizes]
        learnt = "".join(f"{turn['content']}<|im_end|>\n" for turn in row["messages"] if turn["role"] == "assistant")
        return {"training": training, "learnt": learnt, "grids": grids, "image_tokens": sum(map(math.prod, grids)) // 4}

    batches = [json.loads(line[6:]) for line in done.stdout.splitlines() if line.startswith("BATCH ")]
    rows = [expected(row, split == "train") for split in ("train", "validation") for row in rows_of(made, split)]
    assert set(map(str, batches)) == set(map(str, rows)) and max(row["image_tokens"] for row in rows) > 2048
    assert math.isfinite(json.loads((tmp_path / "tuned/train_results.json").read_text())["train_loss"])
