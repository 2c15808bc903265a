"""What pruning needs to know of an architecture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from torch import Tensor

Inputs = Mapping[str, "Tensor"]  # a processor's output for one batch


@dataclass(frozen=True)
class View:
    """A run of image tokens that covers one whole image with an even grid."""

    image: int  # counted through the batch
    rows: int
    columns: int
    cells: NDArray[np.intp]  # for each token in turn, its cell, counted row by row
    prunable: bool = True


class Family(Protocol):
    def views(self, processor: Any, inputs: Inputs, sizes: Sequence[tuple[int, int]]) -> list[View]:
        """Where the batch's image tokens lie on its images, which have these widths and heights."""

    def encode(self, model: Any, inputs: Inputs, keep: "Tensor") -> "Tensor":
        """The embeddings of the kept image tokens, from a vision encoder that never sees the others' patches."""

    def positions(self, model: Any, inputs: Inputs) -> "Tensor":
        """The position that the stock model gives each token, as (..., batch, length)."""
