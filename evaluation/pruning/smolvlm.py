"""SmolVLM (Idefics3): an image is stretched over square tiles, then shown once more, whole, in a single tile."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...vision.masks import Mask
from .family import Inputs, TokenGrid, check_count, embedded


class SmolVLM:
    def views(self, processor: Any, inputs: Inputs, sizes: Sequence[tuple[int, int]]) -> list[TokenGrid]:
        side = math.isqrt(processor.image_seq_len)
        views = []
        for image, (width, height) in enumerate(sizes):
            _, down, across = processor.image_processor.get_number_of_image_patches(height, width, {})
            if down and across:
                by_tile = np.arange(down * across * side**2).reshape(down, side, across, side).swapaxes(1, 2)
                views.append(TokenGrid(image, down * side, across * side, by_tile.ravel()))
            # After tiles, the overview has few blank tokens to save, and the model misreads more without them.
            views.append(TokenGrid(image, side, side, np.arange(side**2), prunable=not (down and across)))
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
    """Yield each tile's patches as (tokens, patches of a token, width), with the tile's part of `keep`."""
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
    """Return the vision encoder's output for embedded patches. `bias` is added to the attention on each."""
    encoder = model.model.vision_model
    mask = None if bias is None else bias.to(patches).expand(1, 1, len(patches), -1)
    hidden = encoder.encoder(inputs_embeds=patches[None], attention_mask=mask).last_hidden_state
    return encoder.post_layernorm(hidden)[0]


def thin(model: Any, inputs: Inputs, keep: Mask) -> dict[str, Any]:
    """Return inputs of the stock length, with the blank patches thinned out in the vision encoder alone.

    Dropping them changes what the encoder makes of the ink, since they take much of its attention. So one blank patch
    stays for each four, and is attended to as four would be.
    """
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
    """Return the patch that is encoded for each patch: itself, or in a blank token the corner near it."""
    own = torch.arange(len(inked) * side**2, device=inked.device).view(-1, side, side)
    edge = [0 if line < 2 else side - 1 for line in range(side)]
    return torch.where(inked[:, None, None], own, own[:, edge][:, :, edge]).flatten(1)
