"""Draws a text column while training, with a new look each epoch, and stores nothing."""

import copy
import ctypes
import hashlib
import multiprocessing
import operator
from collections.abc import Mapping, Sequence
from multiprocessing.context import get_spawning_popen
from pathlib import Path
from typing import Any

from PIL import Image

from ..errors import UsageError
from ..renderers.blocks import Text
from ..renderers.document import RENDERER_VERSION, render
from ..renderers.style import Style, load_style


class RenderTransform:
    """Adds to a row, or to a batch of rows, the pages drawn from `column`, as a list of PIL images in `output`.

    For `Dataset.with_transform`, `IterableDataset.map` and `DataLoader` workers. A row's look is a function of its
    text, `seed`, the epoch, and its id if `id_column` is given (which tells equal texts apart).
    """

    def __init__(
        self,
        column: str = "text",
        *,
        output: str = "images",
        id_column: str | None = None,
        style: str | Path | Style = "paper",
        seed: int = 0,
        strict: bool = False,
    ) -> None:
        self.column, self.output, self.id_column = column, output, id_column
        self.style, self.seed, self.strict = load_style(style), operator.index(seed), strict
        # In shared memory, because persistent workers keep the copy of this object that they started with.
        self._epoch = multiprocessing.RawValue(ctypes.c_int64, 0)

    @property
    def epoch(self) -> int:
        return int(self._epoch.value)

    def set_epoch(self, epoch: int) -> None:
        """Call it before iterating over each epoch. It reaches the workers that are running."""
        self._epoch.value = operator.index(epoch)

    def __call__(self, rows: Mapping[str, Any]) -> dict[str, Any]:
        texts, epoch = self._column(rows, self.column), self.epoch
        ids = self._column(rows, self.id_column) if self.id_column else None
        if isinstance(texts, str) or not hasattr(texts, "__len__"):
            return {**rows, self.output: self._pages(texts, ids, epoch)}
        batch: Sequence[object] = [None] * len(texts) if ids is None else ids
        return {**rows, self.output: [self._pages(text, key, epoch) for text, key in zip(texts, batch, strict=True)]}

    def _column(self, rows: Mapping[str, Any], name: str) -> Any:
        if name not in rows:
            raise UsageError(
                f"RenderTransform finds no column {name!r}, only {', '.join(rows)}. If a Trainer has removed it, "
                "pass remove_unused_columns=False."
            )
        return rows[name]

    def _pages(self, text: object, row_id: object, epoch: int) -> list[Image.Image]:
        if not isinstance(text, str):
            raise UsageError(f"RenderTransform draws strings, and column {self.column!r} holds {text!r:.60}.")
        if row_id is None:
            row_id = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
        key = f"{row_id} in epoch {epoch}"
        return list(render([Text(text)], self.style, seed=self.seed, key=key, strict=self.strict).pages)

    def __getstate__(self) -> dict[str, Any]:
        # A worker that is being started shares the epoch. Any other pickle gets its value, and the renderer's version:
        # `datasets` names its cache after the pickle.
        epoch = self._epoch if get_spawning_popen() else self.epoch
        return {**vars(self), "_epoch": epoch, "_renderer_version": RENDERER_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(epoch := state["_epoch"], int):
            self._epoch = multiprocessing.RawValue(ctypes.c_int64, epoch)

    def __copy__(self) -> "RenderTransform":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "RenderTransform":
        # `datasets` deep-copies its transform in `shuffle`, `select` and the like, and the copy must follow set_epoch.
        return copy.copy(self)
