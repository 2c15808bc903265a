"""Pruning for Qwen's models, each of which adds something to Qwen2-VL."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.vision_utils import (
    get_vision_cu_seqlens,
    get_vision_interpolation_indices_and_weights,
    get_vision_position_ids,
    get_vision_window_index,
)

from .family import Inputs, TokenGrid, embedded


class Qwen2VL:
    """One token for each 2 x 2 patches, with rotary positions in the encoder and the language model."""

    def views(self, processor: Any, inputs: Inputs, sizes: Sequence[tuple[int, int]]) -> list[TokenGrid]:
        grids = (inputs["image_grid_thw"][:, 1:] // processor.image_processor.merge_size).tolist()
        return [
            TokenGrid(image, rows, columns, np.arange(rows * columns)) for image, (rows, columns) in enumerate(grids)
        ]

    def feed(self, model: Any, inputs: Inputs, keep: Tensor, ids: Tensor) -> dict[str, Any]:
        return embedded(model, ids, self.encode(model, inputs, keep).pooler_output)

    def encode(self, model: Any, inputs: Inputs, keep: Tensor) -> Any:
        encoder, grids = model.model.visual, inputs["image_grid_thw"]
        # The processor lays the patches of one token side by side.
        patches = keep.repeat_interleave(encoder.spatial_merge_size**2)
        pixels = inputs["pixel_values"][patches].to(encoder.dtype)
        return encoder(pixels, grid_thw=grids, **self.layout(encoder, grids, keep, patches))

    def layout(self, encoder: Any, grids: Tensor, keep: Tensor, patches: Tensor) -> dict[str, Tensor]:
        """Return what the encoder would work out from the full grids, for the kept patches alone."""
        return {
            "position_ids": get_vision_position_ids(grids, encoder.spatial_merge_size)[patches],
            "cu_seqlens": shrink_boundaries(get_vision_cu_seqlens(grids), patches),
        }

    def positions(self, model: Any, inputs: Inputs) -> Tensor:
        return model.model.get_rope_index(**inputs)[0]


class Qwen25VL(Qwen2VL):
    """Most layers of its encoder attend within windows."""

    def layout(self, encoder: Any, grids: Tensor, keep: Tensor, patches: Tensor) -> dict[str, Tensor]:
        """Keep each patch in the window that it has on the full page, so windows shrink and are never refilled."""
        order, boundaries = get_vision_window_index(
            grids, encoder.spatial_merge_size, encoder.window_size, encoder.patch_size
        )
        order = order.to(keep.device)
        kept = keep[order]
        place_after_pruning = keep.cumsum(0) - 1
        return super().layout(encoder, grids, keep, patches) | {
            "window_index": place_after_pruning[order[kept]],
            "cu_window_seqlens": shrink_boundaries(boundaries, kept.repeat_interleave(encoder.spatial_merge_size**2)),
        }


class Qwen35(Qwen2VL):
    """Its encoder has learnt positions."""

    def layout(self, encoder: Any, grids: Tensor, keep: Tensor, patches: Tensor) -> dict[str, Tensor]:
        """Give each patch the position embedding that it has on the full page."""
        indices, weights = get_vision_interpolation_indices_and_weights(
            grids,
            num_grid_per_side=encoder.num_grid_per_side,
            mode=encoder.interpolation_mode,
            align_corners=encoder.interpolation_align_corners,
            spatial_merge_size=encoder.spatial_merge_size,
        )
        learnt = {"interp_indices": indices[patches], "interp_weights": weights[patches]}
        return super().layout(encoder, grids, keep, patches) | learnt


class Qwen3VL(Qwen35):
    def feed(self, model: Any, inputs: Inputs, keep: Tensor, ids: Tensor) -> dict[str, Any]:
        """Pass the encoder's whole output, since embeddings cannot carry what DeepStack adds in later layers."""
        encoded = self.encode(model, inputs, keep)
        # The model expects a piece for each image, and only joins them.
        encoded.pooler_output = [encoded.pooler_output]
        encoded.deepstack_features = [[features] for features in encoded.deepstack_features]
        return {"mm_encoder_outputs": {"image": encoded}}


def shrink_boundaries(boundaries: Tensor, kept: Tensor) -> Tensor:
    """Return where groups of patches that attend to each other start and end after pruning. Empty ones vanish."""
    kept_before = torch.nn.functional.pad(kept.cumsum(0), (1, 0))
    return kept_before[boundaries.long()].unique_consecutive().to(boundaries.dtype)
