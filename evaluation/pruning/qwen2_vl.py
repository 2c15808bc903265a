"""Qwen2-VL: one token for each 2 x 2 patches, with rotary positions in the encoder and the language model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.vision_utils import get_vision_cu_seqlens, get_vision_position_ids

from .family import Inputs, View, embedded


class Qwen2VL:
    def views(self, processor: Any, inputs: Inputs, sizes: Sequence[tuple[int, int]]) -> list[View]:
        grids = (inputs["image_grid_thw"][:, 1:] // processor.image_processor.merge_size).tolist()
        return [View(image, rows, columns, np.arange(rows * columns)) for image, (rows, columns) in enumerate(grids)]

    def feed(self, model: Any, inputs: Inputs, keep: Tensor, ids: Tensor) -> dict[str, Any]:
        return embedded(model, ids, self.encode(model, inputs, keep).pooler_output)

    def encode(self, model: Any, inputs: Inputs, keep: Tensor) -> Any:
        encoder, grids = model.model.visual, inputs["image_grid_thw"]
        # The processor lays the patches of one token side by side.
        patches = keep.repeat_interleave(encoder.spatial_merge_size**2)
        pixels = inputs["pixel_values"][patches].to(encoder.dtype)
        return encoder(pixels, grid_thw=grids, **self.layout(encoder, grids, keep, patches))

    def layout(self, encoder: Any, grids: Tensor, keep: Tensor, patches: Tensor) -> dict[str, Tensor]:
        """What the encoder would work out from the full grids, for the kept patches alone."""
        return {
            "position_ids": get_vision_position_ids(grids, encoder.spatial_merge_size)[patches],
            "cu_seqlens": shrink_boundaries(get_vision_cu_seqlens(grids), patches),
        }

    def positions(self, model: Any, inputs: Inputs) -> Tensor:
        return model.model.get_rope_index(**inputs)[0]


def shrink_boundaries(boundaries: Tensor, kept: Tensor) -> Tensor:
    """Where groups of patches that attend to each other start and end after pruning. Emptied groups vanish."""
    kept_before = torch.nn.functional.pad(kept.cumsum(0), (1, 0))
    return kept_before[boundaries.long()].unique_consecutive().to(boundaries.dtype)
