"""SmolVLM (Idefics3): an image is stretched over square tiles, then shown once more, whole, in a single tile."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .family import Inputs, View, embedded


class SmolVLM:
    def views(self, processor: Any, inputs: Inputs, sizes: Sequence[tuple[int, int]]) -> list[View]:
        side = math.isqrt(processor.image_seq_len)
        views = []
        for image, (width, height) in enumerate(sizes):
            _, down, across = processor.image_processor.get_number_of_image_patches(height, width, {})
            if down and across:
                by_tile = np.arange(down * across * side**2).reshape(down, side, across, side).swapaxes(1, 2)
                views.append(View(image, down * side, across * side, by_tile.ravel()))
            # After tiles, the overview has few blank tokens to save, and the model misreads more without them.
            views.append(View(image, side, side, np.arange(side**2), prunable=not (down and across)))
        return views

    def feed(self, model: Any, inputs: Inputs, keep: Tensor, ids: Tensor) -> dict[str, Any]:
        return embedded(model, ids, self.encode(model, inputs, keep))

    def encode(self, model: Any, inputs: Inputs, keep: Tensor) -> Tensor:
        encoder, connector = model.model.vision_model, model.model.connector
        tiles = inputs["pixel_values"].flatten(0, 1)
        tiles = tiles[tiles.flatten(1).any(dim=1)]  # the batch is padded with tiles of zeros
        side = tiles.shape[-1] // encoder.patch_size
        whole = torch.ones((1, side, side), dtype=torch.bool, device=keep.device)
        # Shuffling the patches' numbers shows which of them make up each token, and in what order.
        numbers = torch.arange(side**2, device=keep.device).view(1, -1, 1)
        patches_of_token = connector.pixel_shuffle(numbers, connector.scale_factor)[0]

        tokens = []
        # Tile by tile, since padding them to one length would bring back the work that pruning saves.
        for tile, kept in zip(tiles, keep.view(len(tiles), -1), strict=True):
            if kept.any():
                patches = encoder.embeddings(tile[None].to(encoder.dtype), whole)[:, patches_of_token[kept].flatten()]
                hidden = encoder.post_layernorm(encoder.encoder(inputs_embeds=patches).last_hidden_state)
                tokens.append(hidden.reshape(int(kept.sum()), -1))
        return connector.modality_projection(torch.cat(tokens))

    def positions(self, model: Any, inputs: Inputs) -> Tensor:
        return (inputs["attention_mask"].cumsum(-1) - 1).clamp(min=0)
