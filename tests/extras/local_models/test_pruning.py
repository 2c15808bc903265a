"""Pruned models against the stock ones, in which the same patches are only masked out of attention."""

import math
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import AttentionInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from pixelworld.errors import UsageError
from pixelworld.evaluation.backends.local import LocalBackend
from pixelworld.evaluation.pruning.sequence import FAMILIES, prune, tokens_to_keep
from pixelworld.evaluation.pruning.smolvlm import stand_ins, thin
from support.marked_pages import ask, marked_page

STEPS = 5
EXACT = {"atol": 2e-4, "rtol": 1e-4}


@pytest.fixture(scope="module", params=FAMILIES)
def backend(request, tiny_model):
    return LocalBackend(tiny_model(request.param), fast=True, device="cpu")


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.inference_mode():
        yield


def speckled(width, height):
    return Image.fromarray(np.random.default_rng(width).integers(0, 256, (height, width, 3), dtype=np.uint8))


def batch(backend):
    """Rows of unequal length, with one and several pages, whose grids do not fill their last windows."""
    inputs, _ = backend.prepare(
        [
            ask(speckled(140, 84), "between", speckled(84, 196), "What is written?"),
            ask("Look:", speckled(200, 60), "Well?"),
            ask(speckled(112, 112), "?"),
        ]
    )
    return inputs, int((inputs["input_ids"] == backend.model.config.image_token_id).sum())


def family(backend):
    return FAMILIES[backend.model.config.model_type]


def cached_logits(model, inputs):
    """(row, step, word) from greedy generation with the cache, and the tokens chosen."""
    out = model.generate(
        **inputs, max_new_tokens=STEPS, min_new_tokens=STEPS, output_logits=True, return_dict_in_generate=True
    )
    return torch.stack(out.logits, dim=1), out.sequences[:, -STEPS:]


@contextmanager
def masked_encoder(model, keep):
    """The stock encoder over every patch, except that no patch may attend to a pruned one."""
    state = {}

    def attend(module, query, key, value, attention_mask, **options):
        # Qwen calls this once for each image or window, in the order of its sequence.
        count = key.shape[0] * key.shape[2]
        visible = state["visible"].roll(-state["seen"])[:count].view(key.shape[0], 1, 1, -1)
        state["seen"] += count
        mask = visible | torch.eye(key.shape[2], dtype=torch.bool)
        return sdpa_attention_forward(module, query, key, value, mask, **options)

    with ExitStack() as stack:
        state.update(visible=keep, seen=0)
        if encoder := getattr(model.model, "visual", None):
            state["visible"] = keep.repeat_interleave(4)
            if permute := getattr(encoder, "permute_input_for_window_attn", None):

                def follow_windows(tensor, order, seq_len):
                    state["visible"] = keep[order].repeat_interleave(4)
                    return permute(tensor, order, seq_len)

                encoder.permute_input_for_window_attn = follow_windows
                stack.callback(delattr, encoder, "permute_input_for_window_attn")
        else:
            encoder = model.model.vision_model
            state["visible"] = keep.view(-1, 4, 4).repeat_interleave(2, 1).repeat_interleave(2, 2).flatten()
        AttentionInterface.register("masked", attend)
        stack.callback(setattr, encoder.config, "_attn_implementation", encoder.config._attn_implementation)
        encoder.config._attn_implementation = "masked"
        yield
    assert state["seen"], "the stock encoder never used the masked attention"


def masked_stock_logits(model, inputs, keep, reply):
    """One pass of the stock model, without a cache, over the full prompt and the reply."""
    whole = dict(inputs)
    whole["input_ids"] = torch.cat([inputs["input_ids"], reply], dim=1)
    whole["attention_mask"] = torch.cat([inputs["attention_mask"], torch.ones_like(reply)], dim=1)
    if "mm_token_type_ids" in whole:
        whole["mm_token_type_ids"] = torch.cat([inputs["mm_token_type_ids"], torch.zeros_like(reply)], dim=1)
    positions = model._prepare_position_ids_for_generation(whole["input_ids"], whole)
    whole["attention_mask"][whole["input_ids"] == model.config.image_token_id] = keep.long()
    with masked_encoder(model, keep):
        if "linear_attention" in (getattr(model.config.get_text_config(), "layer_types", None) or ()):
            return logits_without_masked_tokens(model, whole, positions)
        return model(**whole, position_ids=positions, use_cache=False).logits[:, -STEPS - 1 : -1]


def logits_without_masked_tokens(model, whole, positions):
    """A recurrent layer still steps over a masked token, so each row is given to it without them."""
    embeddings = model.get_input_embeddings()(whole["input_ids"])
    features = model.get_image_features(whole["pixel_values"], whole["image_grid_thw"]).pooler_output
    embeddings[whole["input_ids"] == model.config.image_token_id] = torch.cat(features)
    rows = [
        model(inputs_embeds=embeddings[None, row, kept], position_ids=positions[1:, None, row, kept], use_cache=False)
        for row, kept in enumerate(whole["attention_mask"].bool())
    ]
    return torch.cat([row.logits[:, -STEPS - 1 : -1] for row in rows])


@pytest.fixture(autouse=True)
def no_image_tokens_in_replies(backend, monkeypatch):
    """Random weights may choose the image token, which the uncached pass would take for a place for a patch."""
    monkeypatch.setattr(backend.model.generation_config, "suppress_tokens", [backend.model.config.image_token_id])


def test_keeping_every_patch_gives_the_stock_logits(backend):
    inputs, count = batch(backend)
    pruned = prune(backend.model, family(backend), inputs, np.ones(count, bool))
    torch.testing.assert_close(cached_logits(backend.model, pruned), cached_logits(backend.model, inputs), **EXACT)


@pytest.mark.parametrize("pattern", ["half", "sparse", "first image gone", "nothing"])
def test_pruning_gives_the_logits_of_masked_attention(backend, pattern):
    inputs, count = batch(backend)
    chance = np.random.default_rng(0).random(count)
    keep = {
        "half": chance < 0.5,
        "sparse": chance < 0.12,
        "first image gone": np.arange(count) > count // 2,
        "nothing": chance < 0,
    }[pattern]
    logits, reply = cached_logits(backend.model, prune(backend.model, family(backend), inputs, keep))
    expected = masked_stock_logits(backend.model, inputs, torch.from_numpy(keep), reply)
    torch.testing.assert_close(logits, expected, **EXACT)
    assert (logits - cached_logits(backend.model, inputs)[0]).abs().max() > 0.05


def test_one_unpadded_row_keeps_its_positions(backend):
    inputs, _ = backend.prepare([ask(speckled(140, 84), "Well?")])
    keep = np.arange(int((inputs["input_ids"] == backend.model.config.image_token_id).sum())) % 3 == 0
    pruned = prune(backend.model, family(backend), inputs, keep)
    logits, reply = cached_logits(backend.model, pruned)
    expected = masked_stock_logits(backend.model, inputs, torch.from_numpy(keep), reply)
    torch.testing.assert_close(logits, expected, **EXACT)

    pruned["position_ids"] = torch.arange(pruned["input_ids"].shape[1]).expand_as(pruned["position_ids"])
    assert (cached_logits(backend.model, pruned)[0] - expected).abs().max() > 0.05


def test_patches_are_removed_from_both_sequences(backend):
    inputs, count = batch(backend)
    keep = np.arange(count) % 4 == 0
    model = backend.model.model
    layer = model.visual.blocks[0] if hasattr(model, "visual") else model.vision_model.encoder.layers[0]
    seen = []
    with layer.register_forward_pre_hook(lambda _, args: seen.append(args[0].shape[:-1].numel())):
        pruned = prune(backend.model, family(backend), inputs, keep)
    assert sum(seen) == 4 * keep.sum()
    lengths = pruned["attention_mask"].sum(dim=1)
    assert lengths.sum() == inputs["attention_mask"].sum() - (~keep).sum()
    assert pruned["input_ids"].shape[1] == lengths.max() < inputs["input_ids"].shape[1]


@pytest.mark.parametrize("size", [(300, 130), (90, 260), (150, 150)])
def test_masks_land_on_the_tokens_that_the_processor_gave_the_ink(backend, size):
    width = size[0]
    pages = [
        marked_page(size, (width - 20, 9, width - 12, 20), (30, 70, 44, 80)),
        marked_page((99, 70), (5, 40, 9, 50)),
    ]
    inputs, images = backend.prepare([ask(*pages, "?")])
    views = family(backend).views(backend.processor, inputs, [page.size for page in pages])
    keep = tokens_to_keep(views, images)
    prunable = np.concatenate([np.full(len(view.cells), view.prunable) for view in views])
    pixels = inputs["pixel_values"]
    if pixels.ndim == 5:
        pixels = pixels[0].unfold(2, 16, 16).unfold(3, 16, 16).permute(0, 2, 3, 1, 4, 5)
    darkest = pixels.reshape(len(keep), -1).min(dim=1).values.numpy()
    assert keep[darkest < 0].all()
    assert (darkest < 0).sum() >= 3
    assert keep[prunable].sum() <= 1.5 * (darkest[prunable] < 0.99).sum()
    assert keep[~prunable].sum() == (2 * 16 if inputs["pixel_values"].ndim == 5 else 0)  # SmolVLM's overviews


def test_a_mask_of_the_wrong_length_is_refused(backend):
    inputs, count = batch(backend)
    with pytest.raises(UsageError, match=f"{count} image tokens"):
        prune(backend.model, family(backend), inputs, np.ones(count - 1, bool))


def test_the_random_control_keeps_as_many_tokens_elsewhere_and_the_same_in_any_batch(backend):
    page = marked_page((300, 130), (10, 9, 120, 40))

    def keep(pages, **how):
        inputs, images = backend.prepare([ask(one, "?") for one in pages])
        return tokens_to_keep(family(backend).views(backend.processor, inputs, [p.size for p in pages]), images, **how)

    inked, control = keep([page]), keep([page], random=True)
    assert inked.sum() == control.sum() < len(inked)
    assert (inked != control).any()
    assert (keep([marked_page((99, 70), (5, 40, 9, 50)), page], random=True)[-len(control) :] == control).all()


@pytest.mark.parametrize("model_type", ["idefics3", "smolvlm"])
def test_thinning_the_encoder_equals_the_stock_model_on_copies_of_the_patches_that_stay(tiny_model, model_type):
    backend = LocalBackend(tiny_model(model_type), device="cpu")
    model = backend.model
    inputs, _ = backend.prepare([ask(speckled(140, 84), "Well?"), ask(speckled(70, 99), "What is written here?")])
    count = int((inputs["input_ids"] == model.config.image_token_id).sum())
    keep = np.random.default_rng(0).random(count) < 0.4
    stock = cached_logits(model, inputs)[0]
    torch.testing.assert_close(cached_logits(model, thin(model, inputs, np.ones(count, bool)))[0], stock, **EXACT)
    thinned = cached_logits(model, thin(model, inputs, keep))[0]

    def copy_corners(module, arguments, patches):
        tiles, side, step = len(patches), math.isqrt(patches.shape[1]), model.model.connector.scale_factor
        grid = patches.view(tiles, side, side, -1).clone()
        for tile, down, across in np.argwhere(~keep.reshape(tiles, side // step, side // step)):
            token = grid[tile, down * step : (down + 1) * step, across * step : (across + 1) * step]
            token[:2], token[2:] = token[0].clone(), token[-1].clone()
            token[:, :2], token[:, 2:] = token[:, :1].clone(), token[:, -1:].clone()
        return grid.view_as(patches)

    with model.model.vision_model.embeddings.register_forward_hook(copy_corners):
        torch.testing.assert_close(thinned, cached_logits(model, inputs)[0], **EXACT)
    assert (thinned - stock).abs().max() > 0.01


@pytest.mark.parametrize("side, encoded", [(2, 1), (3, 4), (4, 4)])
def test_a_blank_token_is_encoded_from_few_of_its_own_patches(side, encoded):
    inked, blank = stand_ins(torch.tensor([True, False]), side).tolist()
    assert inked == list(range(side**2))
    assert len(set(blank)) == encoded
    assert min(blank) == side**2


def test_pruning_the_encoder_alone_keeps_every_token_and_is_for_smolvlm(tiny_model):
    request = ask(marked_page((300, 130), (10, 9, 120, 40)), "?")
    plain, pruned = (
        LocalBackend(tiny_model("idefics3"), fast_encoder=one, device="cpu").generate([request])[0]
        for one in (False, True)
    )
    assert pruned.image_tokens == plain.image_tokens > 0
    with pytest.raises(UsageError, match="works with SmolVLM"):
        LocalBackend(tiny_model("qwen2_vl"), fast_encoder=True)
