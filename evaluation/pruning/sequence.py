"""Take the blank image tokens out of a batch, and leave every other token its position."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ...errors import UsageError
from ...vision.masks import Mask, grid_masker
from .family import Family, Inputs, View
from .qwen2_5_vl import Qwen25VL
from .qwen2_vl import Qwen2VL
from .smolvlm import SmolVLM

FAMILIES: dict[str, Family] = {
    "qwen2_vl": Qwen2VL(),
    "qwen2_5_vl": Qwen25VL(),
    "idefics3": SmolVLM(),
    "smolvlm": SmolVLM(),
}


def family_of(config: Any, purpose: str) -> Family:
    if config.model_type not in FAMILIES:
        raise UsageError(
            f"{purpose} works with Qwen2-VL, Qwen2.5-VL and SmolVLM, but the architecture of {config.name_or_path} "
            f"is {config.model_type}. Choose one of those, or evaluate this model without --fast."
        )
    return FAMILIES[config.model_type]


def tokens_to_keep(views: Sequence[View], images: Sequence[Image.Image]) -> Mask:
    """One flag for each image token. It is judged on the image as stored, since resizing smears the grain."""
    maskers = [grid_masker(image) for image in images]
    masks = [maskers[view.image](view.rows, view.columns) | (not view.prunable) for view in views]
    return np.concatenate([mask.ravel()[view.cells] for mask, view in zip(masks, views, strict=True)])


def prune(model: Any, family: Family, inputs: Inputs, keep: Mask) -> dict[str, Tensor]:
    """Shorter, left-padded inputs for the stock `forward` or `generate`, which counts on from the last position."""
    ids = inputs["input_ids"]
    is_image = ids == model.config.image_token_id
    if int(is_image.sum()) != len(keep):
        raise UsageError(
            f"the processor made {int(is_image.sum())} image tokens where {len(keep)} were expected, so they cannot "
            "be placed on the pages. Use the model's stock processor options, or leave out --fast."
        )
    kept = torch.from_numpy(keep).to(ids.device)
    stays = inputs["attention_mask"].bool().masked_scatter(is_image, kept)
    # A stable sort moves what stays to the right, in order. What is left before it in shorter rows is padding.
    source = stays.to(torch.uint8).argsort(dim=1, stable=True)[:, -int(stays.sum(dim=1).max()) :]
    ids, present = ids.gather(1, source), stays.gather(1, source)

    embeddings = model.get_input_embeddings()(ids)
    if keep.any():
        slots = is_image.gather(1, source) & present
        embeddings[slots.to(embeddings.device)] = family.encode(model, inputs, kept).to(embeddings)
    positions = family.positions(model, inputs)
    return {
        "input_ids": ids,
        "inputs_embeds": embeddings,
        "attention_mask": present.long(),
        "position_ids": positions.gather(-1, source.expand(*positions.shape[:-1], -1)),
    }
