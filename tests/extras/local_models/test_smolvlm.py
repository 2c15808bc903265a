"""Trained weights, downloaded from the Hub."""

import numpy as np
import pytest
import torch

from pixelworld import Text
from pixelworld.evaluation.backends.local import LocalBackend
from pixelworld.evaluation.pruning.sequence import FAMILIES, prune
from pixelworld.renderers.rendering import render
from pixelworld.renderers.style import load_style
from support.marked_pages import ask

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture(scope="module")
def page():
    style = load_style("paper", ["font_size=25", "width=512"])
    return render([Text("The name of the ship is Walrus.\nThe colour of the ship is green.")], style, seed=0, key="")


def test_it_reads_a_grainy_page_from_the_patches_that_are_left(page):
    backend = LocalBackend(MODEL, fast=True, device="cpu", processor_options=["size.longest_edge=1024"])
    questions = ["What is the name of the ship?", "What is the colour of the ship?"]
    requests = [ask(*page.encoded(), question, max_tokens=12) for question in questions]
    name, colour = backend.generate(requests)
    assert "walrus" in name.text.lower()
    assert "green" in colour.text.lower()
    assert name.prompt_tokens < 0.7 * backend.prepare(requests[:1])[0]["input_ids"].shape[1]


def test_keeping_every_patch_gives_the_stock_logits(page):
    backend = LocalBackend(MODEL, device="cpu", processor_options=["do_image_splitting=false"])
    inputs, _ = backend.prepare([ask(*page.encoded(), "What is written?")])
    with torch.inference_mode():
        pruned = prune(backend.model, FAMILIES["idefics3"], inputs, np.ones(64, bool))
        del pruned["input_ids"]
        torch.testing.assert_close(backend.model(**pruned).logits, backend.model(**inputs).logits, atol=5e-3, rtol=0)
