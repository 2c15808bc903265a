"""Take the blank image tokens out of a batch, and leave every other token its position."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image

from ...errors import UsageError
from ...vision.masks import Mask, grid_masker
from .family import Family, Inputs, TokenGrid, check_count
from .qwen import Qwen2VL, Qwen3VL, Qwen25VL, Qwen35
from .smolvlm import SmolVLM

FAMILIES: dict[str, Family] = {
    "qwen2_vl": Qwen2VL(),
    "qwen2_5_vl": Qwen25VL(),
    "qwen3_vl": Qwen3VL(),
    "qwen3_5": Qwen35(),
    "idefics3": SmolVLM(),
    "smolvlm": SmolVLM(),
}


def family_of(config: Any, purpose: str) -> Family:
    if config.model_type not in FAMILIES:
        raise UsageError(
            f"{purpose} works with Qwen2-VL, Qwen2.5-VL, Qwen3-VL, Qwen3.5 and SmolVLM, but the architecture of "
            f"{config.name_or_path} is {config.model_type}. Choose one of those, or evaluate this model without --fast."
        )
    return FAMILIES[config.model_type]


def thinnable_family(config: Any) -> SmolVLM:
    family = FAMILIES.get(config.model_type)
    if not isinstance(family, SmolVLM):
        raise UsageError(
            f"--fast-encoder works with SmolVLM and Idefics3, but the architecture of {config.name_or_path} is "
            f"{config.model_type}. Leave it out, or try --fast."
        )
    return family


def tokens_to_keep(views: Sequence[TokenGrid], images: Sequence[Image.Image], random: bool = False) -> Mask:
    """Return a flag for each image token. It is judged on the image as stored, since resizing smears the grain.

    `random` is the control: it keeps as many tokens of each view, wherever the ink is.
    """
    maskers = [grid_masker(image) for image in images]
    flags = []
    for view in views:
        keep = (maskers[view.image](view.rows, view.columns) | (not view.prunable)).ravel()[view.cells]
        flags.append(_shuffled(keep, images[view.image]) if random else keep)
    return np.concatenate(flags)


def _shuffled(keep: Mask, image: Image.Image) -> Mask:
    """Shuffle with the image as the seed, so that a row gets the same tokens in any batch and in any run."""
    # NumPy keeps the stream of RandomState the same in every version.
    return np.random.RandomState(zlib.crc32(image.tobytes())).permutation(keep)


def prune(model: Any, family: Family, inputs: Inputs, keep: Mask) -> dict[str, Any]:
    """Return shorter, left-padded inputs for the stock `generate`, which counts on from the last position."""
    check_count(model, inputs, keep)
    ids = inputs["input_ids"]
    is_image = ids == model.config.image_token_id
    kept = torch.from_numpy(keep).to(ids.device)
    stays = inputs["attention_mask"].bool().masked_scatter(is_image, kept)
    # A stable sort moves what stays to the right, in order. What is left before it in shorter rows is padding.
    source = stays.to(torch.uint8).argsort(dim=1, stable=True)[:, -int(stays.sum(dim=1).max()) :]
    present = stays.gather(1, source)
    # A pruned image token that became padding must not be taken for a place to fill.
    ids = ids.gather(1, source).masked_fill(~present, 0)
    positions = family.positions(model, inputs)
    return {
        **(family.feed(model, inputs, kept, ids) if keep.any() else {}),
        "input_ids": ids,
        "attention_mask": present.long(),
        "position_ids": positions.gather(-1, source.expand(*positions.shape[:-1], -1)),
    }
