"""Qwen2.5-VL: Qwen2-VL with window attention in most layers of the encoder."""

from typing import Any

from torch import Tensor
from transformers.vision_utils import get_vision_window_index

from .qwen2_vl import Qwen2VL, shrink_boundaries


class Qwen25VL(Qwen2VL):
    def layout(self, encoder: Any, grids: Tensor, keep: Tensor, patches: Tensor) -> dict[str, Tensor]:
        """Each patch stays in the window that it has on the full page, so windows shrink and are never refilled."""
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
