"""What a cell of a training set holds: text, code, a table or a chat. The shapes are those that `convert` reads."""

from collections.abc import Iterator, Mapping, Sized
from contextlib import contextmanager

from ..build.convert.questions.cells import table_of, text_of
from ..build.convert.questions.chats import PICTURE, Turn, chat_of, is_chat
from ..build.convert.records import RowError
from ..errors import UsageError
from ..renderers.blocks import Block, Code, Table, Text
from .reserved import reserved

_RESERVED = reserved()


def is_batch(cells: object) -> bool:
    return isinstance(cells, Sized) and not isinstance(cells, str | Mapping) and not is_chat(cells)


def block_of(cell: object, language: str | None, column: str) -> Block:
    if isinstance(cell, str):
        return Code(cell, language) if language else Text(cell)
    if isinstance(cell, Mapping):
        return table_block(dict(cell), column)[0]
    remedy = "Filter out the empty rows" if cell is None else "Name a table of another shape as table_column"
    raise UsageError(
        f"RenderTransform draws strings, chats and tables with `columns` and `data`, and column {column!r} holds "
        f"{cell!r:.60}. {remedy}."
    )


def table_block(cell: object, column: str) -> list[Table]:
    """The table, or nothing for an empty cell."""
    with _named(column):
        table = table_of(cell)
    return [Table(table[0], table[1:])] if table else []


def turns_of(cell: object, system: object, column: str) -> list[Turn]:
    """Empty unless the cell is a chat."""
    with _named(column):
        turns = chat_of(cell, text_of(system)) if is_chat(cell) else []
        if any(PICTURE in turn.text for turn in turns):
            raise RowError("is a chat about a picture, which would be lost. Use `convert` with --image-column")
        for turn in turns:
            if turn.role != "user" and (found := _RESERVED.search(turn.text)):
                raise RowError(
                    f"holds {found[0]!r} in a turn that stays text, where a chat template would take it for one of "
                    "its own tokens. Filter out such rows first"
                )
    return turns


@contextmanager
def _named(column: str) -> Iterator[None]:
    try:
        yield
    except RowError as error:
        raise UsageError(f"RenderTransform: a cell of column {column!r} {error}.") from error
