"""Draws a column while training, with a new look each epoch, and stores nothing."""

import copy
import ctypes
import hashlib
import multiprocessing
import operator
from collections.abc import Mapping
from itertools import pairwise
from multiprocessing.context import get_spawning_popen
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..renderers.blocks import FollowUp, Text, transcript
from ..renderers.document import RENDERER_VERSION, Rendering, render
from ..renderers.style import Style, load_style
from ..tasks.base import PEAP_PROMPT
from ..vision.profiles.lookup import Model, load_profile
from .contents import block_of, is_batch, table_block, turns_of
from .lessons import with_legend
from .records import in_parts


class RenderTransform:
    """Adds to a row, or to a batch of rows, the pages drawn from `column`, as a list of PIL images in `output`.

    The column holds text, code in `language`, tables or chats. A chat's user turns are drawn, and `messages` gets
    the chat in TRL's shape. `table_column` is drawn above the text. `boxes` names a column for each word's page and
    box, in the coordinates of `model`, or else in the page's pixels.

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
        language: str | None = None,
        table_column: str | None = None,
        boxes: str | None = None,
        model: Model | None = None,
    ) -> None:
        if boxes is not None and not isinstance(boxes, str):
            raise UsageError(f"boxes names the column to add, as in boxes='words', and cannot be {boxes!r}.")
        if model is not None and not boxes:
            raise UsageError("model chooses the coordinates of boxes. Add boxes='words', or shape pages with a Style.")
        self.column, self.output, self.id_column = column, output, id_column
        self.style, self.seed, self.strict = load_style(style), operator.index(seed), strict
        self.language, self.table_column, self.boxes = language, table_column, boxes
        self.model = None if model is None else load_profile(model)
        # In shared memory, because persistent workers keep the copy of this object that they started with.
        self._epoch = multiprocessing.RawValue(ctypes.c_int64, 0)

    @property
    def epoch(self) -> int:
        return int(self._epoch.value)

    def set_epoch(self, epoch: int) -> None:
        """Call it before iterating over each epoch. It reaches the workers that are running."""
        self._epoch.value = operator.index(epoch)

    def __call__(self, rows: Mapping[str, Any]) -> dict[str, Any]:
        names = [name for name in (self.column, self.id_column, self.table_column) if name]
        columns, epoch = {name: self._column(rows, name) for name in names}, self.epoch
        if "system" in rows:  # as ShareGPT keeps a chat's system turn
            columns["system"] = rows["system"]
        if not is_batch(columns[self.column]):
            return {**rows, **self._added(columns, epoch)}
        batch = zip(*columns.values(), strict=True)
        added = [self._added(dict(zip(columns, cells, strict=True)), epoch) for cells in batch]
        new = dict.fromkeys([self.output, *(name for one in added for name in one)])
        return {**rows, **{name: [one.get(name) for one in added] for name in new}}

    def _column(self, rows: Mapping[str, Any], name: str) -> Any:
        if name not in rows:
            raise UsageError(
                f"RenderTransform finds no column {name!r}, only {', '.join(rows)}. If a Trainer has removed it, "
                "pass remove_unused_columns=False."
            )
        return rows[name]

    def _added(self, row: Mapping[str, Any], epoch: int) -> dict[str, Any]:
        cell = row[self.column]
        turns = turns_of(cell, row.get("system"), self.column)
        said = [text for role, text in turns if role == "user"]
        blocks = [
            *(table_block(row[self.table_column], self.table_column) if self.table_column else ()),
            *([Text(said[0]), *map(FollowUp, said[1:])] if turns else [block_of(cell, self.language, self.column)]),
        ]
        row_id = row[self.id_column] if self.id_column else None
        if row_id is None:
            row_id = hashlib.sha256(transcript(blocks).encode(errors="surrogatepass")).hexdigest()[:16]
        drawn = render(blocks, self.style, seed=self.seed, key=f"{row_id} in epoch {epoch}", strict=self.strict)
        added: dict[str, Any] = {self.output: list(drawn.pages)}
        if turns:
            starts = [0, *drawn.record().get("follow_ups", ()), len(drawn.pages)]
            pages = (stop - start for start, stop in pairwise(starts))
            prompt = with_legend(drawn.legend, PEAP_PROMPT)
            added["messages"] = in_parts(
                (role, prompt, next(pages)) if role == "user" else (role, text, 0) for role, text in turns
            )
        if self.style.dense:
            added["legend"] = drawn.legend
        if self.boxes:
            added[self.boxes] = self._words(drawn)
        return added

    def _words(self, drawn: Rendering) -> list[dict[str, Any]]:
        sizes = drawn.sizes
        return [
            {
                "text": word.text,
                "page": word.page,
                "box": self.model.box(word.box, sizes[word.page], len(sizes) == 1) if self.model else list(word.box),
            }
            for word in drawn.words
        ]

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
