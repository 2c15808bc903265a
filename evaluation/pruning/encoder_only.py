"""Prune SmolVLM's vision encoder alone. The language model gets a blank page's tokens in the pruned places."""

from typing import Any

import torch
from PIL import Image
from torch import Tensor

from ...errors import UsageError
from ...vision.masks import Mask
from .family import Inputs, embedded
from .sequence import FAMILIES, check_count
from .smolvlm import SmolVLM


class EncoderOnly:
    """Every tile has the same size, so one blank tile is encoded once and serves all pages."""

    def __init__(self, config: Any) -> None:
        family = FAMILIES.get(config.model_type)
        if not isinstance(family, SmolVLM):
            raise UsageError(
                f"--fast-encoder works with SmolVLM and Idefics3, but the architecture of {config.name_or_path} is "
                f"{config.model_type}. Leave it out, or try --fast."
            )
        self.family = family
        self._blank: Tensor | None = None

    def blank_tile(self, model: Any, processor: Any) -> Tensor:
        if self._blank is None:
            white = [[Image.new("RGB", (512, 512), "white")]]
            inputs = processor.image_processor(white, do_image_splitting=False, return_tensors="pt").to(model.device)
            every = torch.ones(processor.image_seq_len, dtype=torch.bool, device=model.device)
            self._blank = self.family.encode(model, inputs, every)
        return self._blank

    def prune(self, model: Any, processor: Any, inputs: Inputs, keep: Mask) -> dict[str, Any]:
        """Inputs of the stock length, for the stock `forward` or `generate`."""
        check_count(model, inputs, keep)
        blank, ids = self.blank_tile(model, processor), inputs["input_ids"]
        tokens = blank.repeat(len(keep) // len(blank), 1)
        if keep.any():
            kept = torch.from_numpy(keep).to(ids.device)
            tokens[kept.to(tokens.device)] = self.family.encode(model, inputs, kept)
        return {**embedded(model, ids, tokens), "input_ids": ids, "attention_mask": inputs["attention_mask"]}
