"""Parquet files and Hub data sets, which both arrive as Arrow batches."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ....errors import PixelWorldError, UsageError
from ..records import Cells, Reading, Records, Row, Wanted, listed

BATCH_ROWS = 64  # a row may hold pictures


@contextmanager
def open_parquet(path: Path, reading: Reading, wanted: Wanted) -> Iterator[Records]:
    @contextmanager
    def damage_reported() -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError) as error:
            raise UsageError(f"{path} is not a readable Parquet file ({error}). Write or copy it again.") from error

    def read(columns: Sequence[str]) -> Iterator[Row]:
        with damage_reported():
            described = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
            features = described.get("info", {}).get("features", {})
            yield from _rows(file.iter_batches(BATCH_ROWS, columns=columns, use_threads=False), columns, features)

    with path.open("rb") as source:
        with damage_reported():
            file = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
        yield Records(file.schema_arrow.names, read, sample=_sample(read(_telling(file.schema_arrow))))


@contextmanager
def open_hub(repo: str, reading: Reading, split: str) -> Iterator[Records]:
    """Streams the split named by --part, or else the one named like the split to make."""
    import datasets

    @contextmanager
    def failure_reported() -> Iterator[None]:
        try:
            yield
        except PixelWorldError:
            raise
        except Exception as error:  # `datasets` lets through whatever its HTTP client and its parsers raise
            raise UsageError(
                f"The Hub data set {repo} cannot be read: {str(error).strip() or type(error).__name__}\n"
                "Check its name, --config, --revision and the connection. For a gated or private one, set HF_TOKEN."
            ) from error

    def read(columns: Sequence[str]) -> Iterator[Row]:
        with failure_reported():
            yield from _rows(chain(first, batches), columns, features)

    if Path(repo).exists():
        raise UsageError(f"`datasets` would read the folder ./{repo} in place of the Hub. Run from another folder.")
    with failure_reported():
        splits = datasets.load_dataset(repo, reading.config, revision=reading.revision, streaming=True)
        name = reading.part or split
        if name not in splits:
            raise UsageError(f"{repo} has no split {name!r}. Choose one with --part: {listed(map(str, splits))}.")
        data = splits[name]
        features = data.features.to_dict() if data.features else {}
        batches = data.with_format("arrow").iter(BATCH_ROWS)
        first = [batch for batch in [next(batches, None)] if batch is not None]
    try:
        schema = first[0].schema if first else pa.schema([])
        yield Records(schema.names, read, sample=_sample(_rows(first, _telling(schema), features)))
    finally:
        batches.close()


def _telling(schema: pa.Schema) -> list[str]:
    """The columns whose first values may tell what part they play."""
    kinds = (pa.types.is_nested, pa.types.is_string, pa.types.is_large_string, pa.types.is_integer)
    names = [field.name for field in schema if any(is_kind(field.type) for is_kind in kinds)]
    return [name for name in names if schema.names.count(name) == 1]


def _sample(rows: Iterator[Row]) -> list[Cells]:
    return [cells for _, cells in islice(rows, BATCH_ROWS)]


def _rows(batches: Iterable[Any], columns: Sequence[str], features: Mapping[str, Any]) -> Iterator[Row]:
    number = 0
    for batch in batches:
        for cells in zip(*(_values(batch[name], features.get(name)) for name in columns), strict=True):
            number += 1
            yield f"row {number}", dict(zip(columns, cells, strict=True))


def _values(column: Any, feature: Any) -> list[Any]:
    if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and pa.types.is_integer(column.type):
        # A class is stored as its number, and as -1 where the row is unlabelled.
        names = dict(enumerate(feature["names"]))
        return [names.get(number) for number in column.to_pylist()]
    if pa.types.is_float32(column.type):
        column = column.cast(pa.string()).cast(pa.float64())  # or 0.1 becomes 0.10000000149
    return list(column.to_pylist())
