"""Thin out the blank patches in SmolVLM's vision encoder, and give the language model every token.

Dropping them changes what the encoder makes of the ink, since they take much of its attention. So one blank patch
stays for each four, and is attended to as four would be.
"""

from typing import Any

import torch
from torch import Tensor

from ...errors import UsageError
from ...vision.masks import Mask
from .family import Inputs, embedded
from .sequence import FAMILIES, check_count
from .smolvlm import SmolVLM, embedded_tiles, encoded


def thinnable_family(config: Any) -> SmolVLM:
    family = FAMILIES.get(config.model_type)
    if not isinstance(family, SmolVLM):
        raise UsageError(
            f"--fast-encoder works with SmolVLM and Idefics3, but the architecture of {config.name_or_path} is "
            f"{config.model_type}. Leave it out, or try --fast."
        )
    return family


def thin(model: Any, inputs: Inputs, keep: Mask) -> dict[str, Any]:
    """Inputs of the stock length, for the stock `forward` or `generate`."""
    check_count(model, inputs, keep)
    ids, connector = inputs["input_ids"], model.model.connector
    hidden = []
    for patches, inked in embedded_tiles(model, inputs, torch.from_numpy(keep).to(ids.device)):
        chosen, places, counts = stand_ins(inked, connector.scale_factor).unique(
            return_inverse=True, return_counts=True
        )
        hidden.append(encoded(model, patches.flatten(0, 1)[chosen], counts.log())[places].flatten(1))
    tokens = connector.modality_projection(torch.cat(hidden))
    return {**embedded(model, ids, tokens), "input_ids": ids, "attention_mask": inputs["attention_mask"]}


def stand_ins(inked: Tensor, side: int) -> Tensor:
    """For each patch of each token, the one that is encoded: itself, or in a blank token the corner near it."""
    own = torch.arange(len(inked) * side**2, device=inked.device).view(-1, side, side)
    edge = [0 if line < 2 else side - 1 for line in range(side)]
    return torch.where(inked[:, None, None], own, own[:, edge][:, :, edge]).flatten(1)
