"""Draws a column while training, with a new look each epoch, and stores nothing."""

import copy
import ctypes
import hashlib
import multiprocessing
import operator
from collections.abc import Iterator, Mapping, Sized
from contextlib import contextmanager
from itertools import pairwise
from multiprocessing.context import get_spawning_popen
from pathlib import Path
from typing import Any, Self

from ..convert.cells import table_of, text_of
from ..convert.chats import PICTURE, chat_of, is_chat, tools_of
from ..convert.records import RowError
from ..errors import UsageError
from ..release.messages import Message, with_legend
from ..renderers.blocks import Block, Code, FollowUp, Table, Text, transcript
from ..renderers.rendering import RENDERER_VERSION, Rendering, render
from ..renderers.style import Style, load_style
from ..tasks.base import PEAP_PROMPT
from ..vision.profiles.profile import Model, load_profile
from .objectives import UNREAD, plain_chat
from .trainers import TEMPLATE_TOKENS, in_parts


class EpochTransform:
    """A transform of a data set that knows the epoch, also in its copies and in a `DataLoader`'s workers."""

    def __init__(self) -> None:
        # In shared memory, because persistent workers keep the copy of this object that they started with.
        self._epoch = multiprocessing.RawValue(ctypes.c_int64, 0)

    @property
    def epoch(self) -> int:
        return int(self._epoch.value)

    def set_epoch(self, epoch: int) -> None:
        """Call it before iterating over each epoch. It reaches the workers that are running."""
        self._epoch.value = operator.index(epoch)

    def __getstate__(self) -> dict[str, Any]:
        # A worker that is being started shares the epoch. Any other pickle gets its value, and the renderer's version:
        # `datasets` names its cache after the pickle.
        epoch = self._epoch if get_spawning_popen() else self.epoch
        return {**vars(self), "_epoch": epoch, "_renderer_version": RENDERER_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(epoch := state["_epoch"], int):
            self._epoch = multiprocessing.RawValue(ctypes.c_int64, epoch)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # `datasets` deep-copies its transform in `shuffle`, `select` and the like, and the copy must follow set_epoch.
        return copy.copy(self)


class RenderTransform(EpochTransform):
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
        super().__init__()
        if boxes is not None and not isinstance(boxes, str):
            raise UsageError(f"boxes names the column to add, as in boxes='words', and cannot be {boxes!r}.")
        if model is not None and not boxes:
            raise UsageError("model chooses the coordinates of boxes. Add boxes='words', or shape pages with a Style.")
        self.column, self.output, self.id_column = column, output, id_column
        self.style, self.seed, self.strict = load_style(style), operator.index(seed), strict
        self.language, self.table_column, self.boxes = language, table_column, boxes
        self.model = None if model is None else load_profile(model)

    def __call__(self, rows: Mapping[str, Any]) -> dict[str, Any]:
        names = [name for name in (self.column, self.id_column, self.table_column) if name]
        columns, epoch = {name: self._column(rows, name) for name in names}, self.epoch
        columns |= {name: rows[name] for name in ("system", "tools") if name in rows}  # as ShareGPT keeps them
        if not _is_batch(columns[self.column]):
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
        turns = _chat(cell, row.get("system"), self.column)
        said = [turn.text for turn in turns if turn.role == "user"]
        blocks = [
            *(_tables(row[self.table_column], self.table_column) if self.table_column else ()),
            *([Text(said[0]), *map(FollowUp, said[1:])] if turns else [_block(cell, self.language, self.column)]),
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
            shown = [Message.user(prompt, [UNREAD] * next(pages)) if turn.role == "user" else turn for turn in turns]
            with _in_column("tools"):
                added["messages"] = in_parts(plain_chat(shown, tools_of(row.get("tools"))))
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


def _is_batch(cells: object) -> bool:
    return isinstance(cells, Sized) and not isinstance(cells, str | Mapping) and not is_chat(cells)


def _block(cell: object, language: str | None, column: str) -> Block:
    if isinstance(cell, str):
        return Code(cell, language) if language else Text(cell)
    if isinstance(cell, Mapping):
        return _tables(dict(cell), column)[0]
    remedy = "Filter out the empty rows" if cell is None else "Name a table of another shape as table_column"
    raise UsageError(
        f"RenderTransform draws strings, chats and tables with `columns` and `data`, and column {column!r} holds "
        f"{cell!r:.60}. {remedy}."
    )


def _tables(cell: object, column: str) -> list[Table]:
    """Return the cell's table, or nothing for an empty cell."""
    with _in_column(column):
        table = table_of(cell)
    return [Table(table[0], table[1:])] if table else []


def _chat(cell: object, system: object, column: str) -> list[Message]:
    """Return the cell's messages, or nothing unless it is a chat."""
    with _in_column(column):
        turns = chat_of(cell, text_of(system)) if is_chat(cell) else []
        if any(turn.images or PICTURE in turn.text for turn in turns):
            raise RowError("is a chat about a picture, which would be lost. Use `convert` with --image-column")
        for turn in turns:
            if turn.role != "user" and (found := TEMPLATE_TOKENS.search(turn.text)):
                raise RowError(
                    f"holds {found[0]!r} in a turn that stays text, where a chat template would take it for one of "
                    "its own tokens. Filter out such rows first"
                )
    return turns


@contextmanager
def _in_column(column: str) -> Iterator[None]:
    try:
        yield
    except RowError as error:
        raise UsageError(f"RenderTransform: a cell of column {column!r} {error}.") from error
