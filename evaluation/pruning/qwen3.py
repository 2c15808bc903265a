"""Qwen3.5 and Qwen3-VL: Qwen2-VL with learnt positions in the encoder, and for Qwen3-VL, DeepStack."""

from typing import Any

from torch import Tensor
from transformers.vision_utils import get_vision_interpolation_indices_and_weights

from .family import Inputs
from .qwen2_vl import Qwen2VL


class Qwen35(Qwen2VL):
    def layout(self, encoder: Any, grids: Tensor, keep: Tensor, patches: Tensor) -> dict[str, Tensor]:
        """Each patch keeps the position embedding that it has on the full page."""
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
        """DeepStack adds features to the image tokens inside the language model, so embeddings cannot carry them."""
        encoded = self.encode(model, inputs, keep)
        # The model expects a piece for each image, and only joins them.
        encoded.pooler_output = [encoded.pooler_output]
        encoded.deepstack_features = [[features] for features in encoded.deepstack_features]
        return {"mm_encoder_outputs": {"image": encoded}}
