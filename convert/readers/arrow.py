"""Parquet files, Arrow files and Hub data sets, which all arrive as Arrow batches."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import UsageError
from ..records import ColumnMatcher, Reading, Records, Row, listed, reported_as

BATCH_ROWS = 64  # a row may hold pictures
HUB_REMEDY = "Check its name, --config, --revision and the connection. For a gated or private one, set HF_TOKEN."


@contextmanager
def open_parquet(path: Path, reading: Reading, matcher: ColumnMatcher) -> Iterator[Records]:
    failure = f"{path} is not a readable Parquet file. Write or copy it again."
    with path.open("rb") as source:
        with reported_as(failure):
            file = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            described = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        batches = partial(file.iter_batches, BATCH_ROWS, None, use_threads=False)  # given the columns
        yield _records(file.schema_arrow, batches, described.get("info", {}).get("features", {}), failure)


@contextmanager
def open_dataset(source: Path | str, reading: Reading, split: str) -> Iterator[Records]:
    """Opens an Arrow file or what `save_to_disk` wrote, or streams the Hub data set of that name."""
    import datasets

    is_local = isinstance(source, Path)
    failure = f"{source} cannot be read. " + ("Write or copy it again." if is_local else HUB_REMEDY)
    if not is_local and Path(source).exists():
        raise UsageError(f"`datasets` would read the folder ./{source} in place of the Hub. Run from another folder.")
    with reported_as(failure):
        if Path(source).is_dir():
            data = datasets.load_from_disk(str(source))
        elif is_local and (file := pa.memory_map(str(source))).read_at(6, 0) == b"ARROW1":  # Feather
            data = datasets.Dataset(pa.ipc.open_file(file).read_all(), fingerprint="unused")
        elif is_local:
            data = datasets.Dataset.from_file(str(source))
        else:
            data = datasets.load_dataset(source, reading.config, revision=reading.revision, streaming=True)
        if isinstance(data, dict):
            if (name := reading.part or split) not in data:
                raise UsageError(f"{source} has no split {name!r}. Choose one with --part: {listed(map(str, data))}.")
            data = data[name]
        rest = data.with_format("arrow").iter(BATCH_ROWS)
        first = list(islice(rest, 1))
    with closing(rest):
        schema, features = first[0].schema if first else pa.schema([]), data.features.to_dict() if data.features else {}
        yield _records(schema, lambda _: chain(first, rest), features, failure)


def _records(schema: Any, batches: Callable[[Sequence[str]], Iterable[Any]], features: Any, failure: str) -> Records:
    """Returns the rows of the batches. Only the first batch is read twice."""

    def read(columns: Sequence[str], most: int | None = None) -> Iterator[Row]:
        with reported_as(failure):
            tables = islice(batches(columns), most)
            values = (zip(*(_values(t[name], features.get(name)) for name in columns), strict=True) for t in tables)
            for number, cells in enumerate(chain.from_iterable(values), 1):
                yield f"row {number}", dict(zip(columns, cells, strict=True))

    # A date need not be readable unless it is used, and it never tells what role its column plays.
    names = [one.name for one in schema if schema.names.count(one.name) == 1 and not pa.types.is_temporal(one.type)]
    return Records(schema.names, read, sample=[cells for _, cells in read(names, 1)])


def _values(column: Any, feature: Any) -> list[Any]:
    if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and pa.types.is_integer(column.type):
        # A class is stored as its number, and as -1 where the row is unlabelled.
        names = dict(enumerate(feature["names"]))
        return [names.get(number) for number in column.to_pylist()]
    if pa.types.is_float32(column.type):
        column = column.cast(pa.string()).cast(pa.float64())  # or 0.1 becomes 0.10000000149
    return list(column.to_pylist())
