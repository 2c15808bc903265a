"""Counts and slices the records of one Parquet, JSON Lines, JSON, CSV or TSV file, without changing a value."""

import bisect
import codecs
import csv
import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow.parquet as pq

from .base import Record
from .cache import file_stamp

Where = tuple[tuple[str, object], ...]

BATCH_BYTES = 8 << 20
BATCH_ROWS = 1024
PICTURE_BATCH_ROWS = 8
LFS_POINTER = b"version https://git-lfs"


class RecordFile(Protocol):
    """One file, seen through a filter."""

    total: int  # records in the file
    kept: int  # records that pass the filter
    columns: Sequence[str] | None  # None if an empty file does not say

    def take(self, columns: Sequence[str], indices: Sequence[int]) -> Iterator[tuple[int, Record]]:
        """The kept records at these ascending indices, each after its position among all the file's records."""


class MissingColumnsError(ValueError):
    def __init__(self, missing: Sequence[str], found: Sequence[str], place: str = "it") -> None:
        super().__init__(f"{place} has no column {', '.join(map(repr, missing))} (found: {', '.join(found)})")


def require_columns(wanted: Sequence[str], found: Sequence[str], place: str = "it") -> None:
    if missing := [column for column in wanted if column not in found]:
        raise MissingColumnsError(missing, found, place)


def open_records(path: Path, where: Mapping[str, object], header: Sequence[str] = ()) -> RecordFile:
    """The file's index. It is built once in a process, so later slices go straight to their place."""
    return _open_records(path, tuple(where.items()), tuple(header), file_stamp(path))


@functools.lru_cache(maxsize=1024)
def _open_records(path: Path, where: Where, header: tuple[str, ...], stamp: tuple[int, ...]) -> RecordFile:
    with path.open("rb") as file:
        if file.read(len(LFS_POINTER)) == LFS_POINTER:
            raise ValueError("it is a Git LFS pointer; run `git lfs pull` in that folder")
    match path.suffix.lower():
        case ".parquet":
            return _Parquet(path, where)
        case ".jsonl" | ".ndjson":
            return _JsonLines(path, where)
        case ".json":
            return _WholeFile(functools.partial(_json_list, path), where)
        case ".csv" | ".tsv":
            return _WholeFile(functools.partial(_delimited, path, header), where)
    raise ValueError("only .parquet, .jsonl, .json, .csv and .tsv files are read without a Reader of the task's own")


def within(indices: Sequence[int], start: int, size: int) -> list[int]:
    """Those of the ascending indices that fall into `size` places from `start`, counted from there."""
    inside = indices[bisect.bisect_left(indices, start) : bisect.bisect_left(indices, start + size)]
    return [index - start for index in inside]


def _passes(record: Record, where: Where) -> bool:
    return all(record[column] == value for column, value in where)


class _Parquet:
    def __init__(self, path: Path, where: Where) -> None:
        self._path, self._where = path, where
        with self._open() as file:
            self.columns: Sequence[str] | None = file.schema_arrow.names
            require_columns([column for column, _ in where], file.schema_arrow.names)
            self._sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
            self._kept = self._sizes
            if where:
                self._kept = [len(self._kept_rows(file, group)) for group in range(file.num_row_groups)]
        self.total, self.kept = sum(self._sizes), sum(self._kept)

    def _open(self) -> Any:
        # With a buffer, a column is read page by page instead of a row group at a time.
        return pq.ParquetFile(self._path, buffer_size=1 << 20, pre_buffer=False)

    def _kept_rows(self, file: Any, group: int) -> Sequence[int]:
        if not self._where:
            return range(self._sizes[group])
        batches = file.iter_batches(BATCH_ROWS, [group], [column for column, _ in self._where], use_threads=False)
        records = (record for batch in batches for record in batch.to_pylist())
        return [row for row, record in enumerate(records) if _passes(record, self._where)]

    def take(self, columns: Sequence[str], indices: Sequence[int]) -> Iterator[tuple[int, Record]]:
        position = kept_before = 0
        with self._open() as file:
            for group, (size, kept) in enumerate(zip(self._sizes, self._kept, strict=True)):
                if wanted := within(indices, kept_before, kept):
                    kept_rows = self._kept_rows(file, group)
                    for row, record in self._rows(file, group, columns, [kept_rows[index] for index in wanted]):
                        yield position + row, record
                position, kept_before = position + size, kept_before + kept

    def _rows(self, file: Any, group: int, columns: Sequence[str], rows: list[int]) -> Iterator[tuple[int, Record]]:
        row_bytes = file.metadata.row_group(group).total_byte_size // self._sizes[group] + 1
        # A picture that many rows repeat is stored once, so the stored size says too little.
        most_rows = PICTURE_BATCH_ROWS if _reads_binary(file.schema, columns) else BATCH_ROWS
        batch_rows = max(1, min(most_rows, BATCH_BYTES // row_bytes))
        offset = 0
        for batch in file.iter_batches(batch_rows, [group], list(columns) or None, use_threads=False):
            if wanted := within(rows, offset, len(batch)):
                yield from zip((offset + row for row in wanted), batch.take(wanted).to_pylist(), strict=True)
            if (offset := offset + len(batch)) > rows[-1]:
                return


def _reads_binary(schema: Any, columns: Sequence[str]) -> bool:
    leaves = (leaf for leaf in schema if not columns or leaf.path.partition(".")[0] in columns)
    return any(leaf.physical_type == "BYTE_ARRAY" and leaf.logical_type.type == "NONE" for leaf in leaves)


class _JsonLines:
    def __init__(self, path: Path, where: Where) -> None:
        self._path, self._where = path, where
        self.columns: Sequence[str] | None = None
        self.total = 0
        # Of each kept record: its position, its byte offset and its line number.
        self._places = np.fromiter(self._index(), np.dtype((np.int64, 3)))
        self.kept = len(self._places)

    def _index(self) -> Iterator[tuple[int, int, int]]:
        offset = 0
        with self._path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.removeprefix(codecs.BOM_UTF8).strip():
                    if self.columns is None:
                        self.columns = list(self._parse(line, number, ()))
                    if not self._where or _passes(self._parse(line, number, ()), self._where):
                        yield self.total, offset, number
                    self.total += 1
                offset += len(line)

    def _parse(self, line: bytes, number: int, columns: Sequence[str]) -> Record:
        try:
            record = json.loads(line.decode("utf-8-sig"))
        except ValueError as error:
            raise ValueError(f"line {number} is not JSON in UTF-8 ({getattr(error, 'msg', error)})") from error
        return _checked(record, columns, self._where, f"line {number}")

    def take(self, columns: Sequence[str], indices: Sequence[int]) -> Iterator[tuple[int, Record]]:
        with self._path.open("rb") as file:
            for position, offset, number in (self._places[index] for index in indices):
                file.seek(offset)
                yield int(position), self._parse(file.readline(), number, columns)


def _json_list(path: Path) -> list[object]:
    records = json.loads(path.read_bytes())
    if not isinstance(records, list):
        raise ValueError("it does not hold a JSON list")
    return records


def _delimited(path: Path, header: Sequence[str]) -> list[object]:
    """Every cell is a string. A TSV file has no quoting: a quotation mark in it is text."""
    is_tsv = path.suffix.lower() == ".tsv"
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if is_tsv else csv.reader(file, strict=True)
        names = header or next(lines, [])
        records: list[object] = []
        for cells in filter(None, lines):
            if len(cells) != len(names):
                raise ValueError(f"line {lines.line_num} has {len(cells)} cells for the {len(names)} columns")
            records.append(dict(zip(names, cells, strict=True)))
    return records


class _WholeFile:
    """A format that cannot be sliced is parsed whole. Large data belongs in Parquet or JSON Lines."""

    def __init__(self, parse: Callable[[], list[object]], where: Where) -> None:
        self._parse, self._where = parse, where
        records = self._load()
        self.columns: Sequence[str] | None = list(records[0]) if records else None
        self.total, self.kept = len(records), sum(_passes(record, where) for record in records)

    def _load(self) -> list[Record]:
        return [_checked(record, (), self._where, f"item {position}") for position, record in enumerate(self._parse())]

    def take(self, columns: Sequence[str], indices: Sequence[int]) -> Iterator[tuple[int, Record]]:
        kept = [item for item in enumerate(self._load()) if _passes(item[1], self._where)]
        for position, record in (kept[index] for index in indices):
            yield position, _checked(record, columns, (), f"item {position}")


def _checked(record: object, columns: Sequence[str], where: Where, place: str) -> Record:
    if not isinstance(record, dict):
        raise ValueError(f"{place} is not a JSON object")
    require_columns([*columns, *(column for column, _ in where)], list(record), place)
    return record
