"""SmolVLM (Idefics3): an image is stretched over square tiles, then shown once more, whole, in a single tile."""

import math
from collections.abc import Iterator, Sequence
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
        # Tile by tile, since padding them to one length would bring back the work that pruning saves.
        hidden = [
            encoded(model, patches[kept].flatten(0, 1)).view(int(kept.sum()), -1)
            for patches, kept in embedded_tiles(model, inputs, keep)
            if kept.any()
        ]
        return model.model.connector.modality_projection(torch.cat(hidden))

    def positions(self, model: Any, inputs: Inputs) -> Tensor:
        return (inputs["attention_mask"].cumsum(-1) - 1).clamp(min=0)


def embedded_tiles(model: Any, inputs: Inputs, keep: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Each tile's patches as (tokens, patches of a token, width), with the tile's part of `keep`."""
    encoder, connector = model.model.vision_model, model.model.connector
    tiles = inputs["pixel_values"].flatten(0, 1)
    tiles = tiles[tiles.flatten(1).any(dim=1)]  # the batch is padded with tiles of zeros
    side = tiles.shape[-1] // encoder.patch_size
    whole = torch.ones((1, side, side), dtype=torch.bool, device=keep.device)
    # Shuffling the patches' numbers shows which of them make up each token, and in what order.
    numbers = torch.arange(side**2, device=keep.device).view(1, -1, 1)
    patches_of_token = connector.pixel_shuffle(numbers, connector.scale_factor)[0]
    for tile, kept in zip(tiles, keep.view(len(tiles), -1), strict=True):
        yield encoder.embeddings(tile[None].to(encoder.dtype), whole)[0, patches_of_token], kept


def encoded(model: Any, patches: Tensor, bias: Tensor | None = None) -> Tensor:
    """The vision encoder's output for embedded patches. `bias` is added to the attention that each one gets."""
    encoder = model.model.vision_model
    mask = None if bias is None else bias.to(patches).expand(1, 1, len(patches), -1)
    return encoder.post_layernorm(encoder.encoder(inputs_embeds=patches[None], attention_mask=mask).last_hidden_state)[
        0
    ]
