import json

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from pixelworld.evaluation.attention.capture import AttentionRecorder
from pixelworld.evaluation.backends.local import LocalBackend
from support.marked_pages import ask, marked_page


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    from pixelworld.cli.main import main

    out = tmp_path_factory.mktemp("attention") / "release"
    tasks = ["--tasks", "gsm8k,tablebench", "--limit", "1", "--workers", "1"]
    assert main(["render", "--source", "sample", *tasks, "--out", str(out)]) == 0
    return out


@pytest.mark.parametrize(("model_type", "layer"), [("qwen2_vl", -1), ("qwen3_vl", 0), ("idefics3", 0)])
def test_the_weights_are_those_that_transformers_reports(tiny_model, model_type, layer):
    folder = tiny_model(model_type)
    request = ask(marked_page((140, 84), (30, 30, 50, 40)), "Well?", max_tokens=4)
    seen = AttentionRecorder(folder, layer, device="cpu").read_pages(request, fast=False)

    backend = LocalBackend(folder, device="cpu")
    inputs, _ = backend.prepare([request])
    stock = transformers.AutoModelForImageTextToText.from_pretrained(folder, attn_implementation="eager")
    stock.generation_config = backend.model.generation_config
    steps = stock.generate(**inputs, max_new_tokens=4, output_attentions=True, return_dict_in_generate=True).attentions
    is_image = inputs["input_ids"][0] == stock.config.image_token_id
    expected = (
        torch.stack([step[layer][0, :, -1, : len(is_image)] for step in steps]).mean(dim=(0, 1))[is_image].numpy()
    )
    if model_type == "idefics3":
        tiles = expected[:96].reshape(2, 3, 4, 4)
        assert seen.grids[0].weights == pytest.approx(np.block([list(row) for row in tiles]), abs=1e-5)
        expected = expected[96:]
    assert seen.grids[-1].weights.ravel() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("model_type", ["qwen2_5_vl", "qwen3_5"])
def test_pruned_tokens_get_no_attention(tiny_model, model_type):
    request = ask(marked_page((140, 84), (60, 30, 70, 40)), "Well?")
    (grid,) = AttentionRecorder(tiny_model(model_type), -1).read_pages(request, fast=True).grids
    assert np.argwhere(grid.kept).tolist() == np.argwhere(grid.weights).tolist() == [[1, 2]]


def test_text_tokens_are_traced_to_their_characters(tiny_model):
    seen = AttentionRecorder(tiny_model("qwen2_vl"), -1).read_text(" user: hi", 2)
    first = len("user:")
    assert seen.spans[first : first + 9].tolist() == [[index, index + 1] for index in range(9)]
    assert len(seen.weights) == len(seen.spans) == seen.prompt_tokens


@pytest.mark.parametrize(("model_type", "config"), [("qwen2_5_vl", "gsm8k_peap"), ("idefics3", "tablebench_semi")])
def test_the_command_draws_a_figure_and_gives_the_measures(cli, release, tiny_model, tmp_path, model_type, config):
    out = tmp_path / "new" / "figure.png"
    done = cli(
        "attention", release, config, "--model", tiny_model(model_type), "--out", out, "--max-tokens", 3, "--json"
    )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    text, peap, fast = (result[name] for name in ("text", "peap", "peap-fast"))
    assert result["layer"] == 1
    assert all(len(reading["words"]) == len(result["words"]) for reading in (text, peap, fast))
    assert all(min(reading["words"]) > 0 and sum(reading["words"]) < 1 for reading in (text, peap, fast))
    assert -1 <= peap["correlation"] <= 1
    assert fast["prompt_tokens"] < peap["prompt_tokens"]
    assert fast["blank_attention"] < peap["blank_attention"]
    assert Image.open(out).width > 1000


def test_the_command_prints_a_table(cli, release, tiny_model, tmp_path):
    done = cli("attention", release, "gsm8k_peap", "--model", tiny_model("qwen2_vl"), "--out", tmp_path / "a.pdf")
    assert [line.split()[0] for line in done.stdout.splitlines()[2:]] == ["text", "peap", "peap-fast", "Wrote"]
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("model_type", "flags", "message"),
    [
        ("llava", [], "is llava"),
        ("qwen2_vl", ["--layer", 2], "layers 0 to 1"),
        ("qwen3_5", ["--layer", 0], "Choose from: 1"),
    ],
)
def test_a_wrong_model_or_layer_is_refused(cli, release, tiny_model, tmp_path, model_type, flags, message):
    done = cli(
        "attention", release, "gsm8k_peap", "--model", tiny_model(model_type), "--out", tmp_path / "a.png", *flags
    )
    assert (done.returncode, message in done.stderr) == (2, True)
