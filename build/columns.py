"""Rows become an Arrow table. Arrays are made from buffers, because `pa.array` imports pandas."""

from collections.abc import Sequence, Sized
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import SourceError
from ..release.schema import IMAGE, SCHEMA, Row


def to_table(rows: Sequence[Row]) -> pa.Table:
    """`images` holds each image's bytes."""
    arrays = []
    for field in SCHEMA:
        try:
            arrays.append(_array([row[field.name] for row in rows], field.type))
        except (UnicodeEncodeError, TypeError):
            _name_bad_row(rows, field)
            raise
    return pa.Table.from_arrays(arrays, schema=SCHEMA)


def _array(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if pa.types.is_list(kind):
        items = _array(list(chain.from_iterable(values)), kind.value_type)
        return pa.Array.from_buffers(kind, len(values), [None, _offsets(values)], children=[items])
    if kind == IMAGE:
        children = [_array(values, pa.binary()), pa.nulls(len(values), pa.string())]
        return pa.Array.from_buffers(kind, len(values), [None], children=children)
    chunks = list(map(str.encode, values)) if kind == pa.string() else values
    return pa.Array.from_buffers(kind, len(chunks), [None, _offsets(chunks), pa.py_buffer(b"".join(chunks))])


def _offsets(values: Sequence[Sized]) -> pa.Buffer:
    return pa.py_buffer(np.cumsum([0, *map(len, values)], dtype=np.int32))


def _name_bad_row(rows: Sequence[Row], field: pa.Field) -> None:
    for row in rows:
        try:
            _array([row[field.name]], field.type)
        except UnicodeEncodeError as error:
            code_point = ord(error.object[error.start])
            raise SourceError(
                f"row {row['id']}: its {field.name} holds the lone surrogate U+{code_point:04X}, "
                "which UTF-8 cannot store. Mend that record in the source."
            ) from error
        except TypeError as error:
            raise SourceError(
                f"row {row['id']}: its {field.name} is {row[field.name]!r:.80}, and must be text. "
                "Mend the task's convert function."
            ) from error
