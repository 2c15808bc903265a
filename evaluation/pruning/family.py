"""What pruning needs to know of an architecture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...errors import UsageError
from ...vision.masks import Mask

if TYPE_CHECKING:
    from torch import Tensor

Inputs = Mapping[str, "Tensor"]  # a processor's output for one batch


@dataclass(frozen=True)
class TokenGrid:
    """A run of image tokens that covers one whole image with an even grid."""

    image: int  # counted through the batch
    rows: int
    columns: int
    cells: NDArray[np.intp]  # for each token in turn, its cell, counted row by row
    prunable: bool = True


class Family(Protocol):
    def views(self, processor: Any, inputs: Inputs, sizes: Sequence[tuple[int, int]]) -> list[TokenGrid]:
        """Return where the batch's image tokens lie on its images, which have these widths and heights."""

    def feed(self, model: Any, inputs: Inputs, keep: "Tensor", ids: "Tensor") -> dict[str, Any]:
        """Return what carries the kept image tokens to their places in the pruned `ids`.

        They come from a vision encoder that never sees the other tokens' patches.
        """

    def positions(self, model: Any, inputs: Inputs) -> "Tensor":
        """Return the position that the stock model gives each token, as (..., batch, length)."""


def embedded(model: Any, ids: "Tensor", image_tokens: "Tensor") -> dict[str, Any]:
    """Return the feed of a model whose image tokens are embeddings and nothing more."""
    embeddings = model.get_input_embeddings()(ids)
    embeddings[(ids == model.config.image_token_id).to(embeddings.device)] = image_tokens.to(embeddings)
    return {"inputs_embeds": embeddings}


def check_count(model: Any, inputs: Inputs, keep: Mask) -> None:
    made = int((inputs["input_ids"] == model.config.image_token_id).sum())
    if made != len(keep):
        raise UsageError(
            f"the processor made {made} image tokens where {len(keep)} were expected, so they cannot "
            "be placed on the pages. Use the model's stock processor options, or leave out --fast."
        )
