"""One function builds one shard. Executors only decide where it runs."""

import gc
import hashlib
import io
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import RenderError, SourceError
from ..release.manifest import Shard
from ..release.questions import QuestionSet
from ..release.schema import SCHEMA, Row
from ..release.store import Store
from ..renderers.blocks import Block, Picture
from ..tasks.base import DamagedError, Entry, Files, Part, Task
from ..tasks.multimodal.pictures import damage_in
from ..tasks.prompts import Wording
from ..tasks.reading import outcomes_at
from .rows import RowMaker, is_plain_text

# A row group is what a writer, a streaming reader and the Hub's viewer each hold in memory.
GROUP_BYTES = 16 << 20
GROUP_IMAGE_ROWS = 100
GROUP_TEXT_ROWS = 1000

_BATCH_ROWS = 32
_BATCH_CHARACTERS = 32_000
_TEXT_LEAVES = [
    f"{column.name}.list.element" if pa.types.is_list(column.type) else column.name
    for column in SCHEMA
    if column.name != "images"
]


@dataclass(frozen=True, kw_only=True)
class Job:
    """Some records of a part, as the shard at `path`. It holds all that another process needs."""

    task: Task
    part: Part
    files: Files
    maker: RowMaker
    wording: Wording
    indices: Sequence[int]  # ascending
    path: str
    row_bytes: int  # an estimate
    test_questions: QuestionSet | None = None  # what a training shard leaves out
    repairs: bool = False  # the file at `path` is ours, and damaged

    @property
    def records(self) -> int:
        return len(self.indices)


@dataclass
class ShardCounts:
    rows: int = 0
    unlabelled: int = 0
    test_questions: int = 0
    substituted_rows: int = 0
    rows_without_glyph: int = 0
    damaged: int = 0
    raw_formulas: int = 0
    rows_with_raw_formulas: int = 0
    substitutions: Counter[str] = field(default_factory=Counter)

    @property
    def records(self) -> int:
        return self.rows + self.unlabelled + self.test_questions + self.damaged

    def add_row(self, record: Row) -> None:
        """Count a row by its `render` record."""
        self.rows += 1
        if as_source := record.get("latex", {}).get("as_source"):
            self.raw_formulas += as_source
            self.rows_with_raw_formulas += 1
        if substitutions := record.get("substitutions"):
            self.substituted_rows += 1
            self.rows_without_glyph += any(item["reason"] == "no_glyph" for item in substitutions)
            for item in substitutions:
                self.substitutions[item["reason"]] += item["count"]


def build_shard(job: Job, root: Path, advance: Callable[[int], object] = lambda records: None) -> Shard:
    """Write the job's shard under `root`, whole or not at all. `advance` hears how many more records are done."""
    tally = ShardCounts()

    def reported_groups() -> Iterator[pa.Table]:
        reported = 0
        for table in row_groups(job, tally):
            yield table
            del table  # or it would live on beside the next one
            advance(tally.records - reported)
            reported = tally.records
        advance(job.records - reported)

    with _rare_collections():
        return write_shard(Store(root), job.path, reported_groups(), tally, overwrite=job.repairs)


def write_shard(
    store: Store, path: str, groups: Iterable[pa.Table], tally: ShardCounts, overwrite: bool = False
) -> Shard:
    """Write row groups as a shard, whole or not at all. By their end, `tally` must have counted them."""
    with store.scratch_file() as (file, scratch):
        sink = _HashingSink(file)
        with _parquet_writer(sink) as writer:
            for table in groups:
                writer.write_table(table)
                del table
        file.flush()
        os.fsync(file.fileno())
        counts = {**vars(tally), "substitutions": dict(sorted(tally.substitutions.items()))}
        shard = Shard(path=path, bytes=file.tell(), sha256=sink.hash.hexdigest(), **counts)
        file.close()
        store.add(shard, scratch, overwrite)
    return shard


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Laying out a batch makes many objects and no cycles, and each full collection walks all the cached words."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def row_groups(job: Job, tally: ShardCounts) -> Iterator[pa.Table]:
    """Yield the job's rows, in tables of bounded size. They are counted in `tally`, which must be new."""
    rows: list[Row] = []
    size, most = 0, GROUP_TEXT_ROWS
    for batch in _batches(job, _kept_entries(job, tally)):
        for row, record in _rows(job, batch, tally):
            tally.add_row(record)
            rows.append(row)
            size += 2 * len(row["text"]) + len(row["meta"])
            if row["images"]:
                size, most = size + sum(map(len, row["images"])), GROUP_IMAGE_ROWS
            if len(rows) >= most or size >= GROUP_BYTES:
                yield _drain(rows)
                size = 0
    if tally.records != job.records:
        raise SourceError(
            f"{job.task.name}: {job.part.subset}/{job.part.split} gave {tally.records:,} records where "
            f"{job.records:,} were counted. If its files changed during the build, run the command again."
        )
    if rows:
        yield _drain(rows)


def _kept_entries(job: Job, tally: ShardCounts) -> Iterator[Entry]:
    for entry in outcomes_at(job.task, job.part, job.files, job.wording, job.indices):
        if entry is None:
            tally.unlabelled += 1
        elif isinstance(entry, DamagedError):
            _leave_out(job, tally, str(entry))
        elif job.test_questions and job.test_questions.holds_example(entry.example):
            tally.test_questions += 1
        elif damage := damage_in(_pictures_of_other_modalities(job, entry)):
            _leave_out(job, tally, f"{job.task.name}: row {entry.id}: {damage}")
        else:
            yield entry


def _pictures_of_other_modalities(job: Job, entry: Entry) -> list[Block]:
    """Return the pictures that this modality does not decode by drawing them. All must leave out the same rows."""
    views = [entry.example.blocks, *(view.blocks for view in entry.example.views.values())]
    pictures = [block for blocks in views for block in blocks if isinstance(block, Picture)]
    shown = entry.example.view(job.maker.modality).blocks if pictures else ()
    return [picture for picture in pictures if picture not in shown]


def _rows(job: Job, batch: list[Entry], tally: ShardCounts) -> list[tuple[Row, Row]]:
    try:
        return job.maker.make(batch)
    except RenderError:
        *others, last = batch  # only the last can hold a picture
        if not (damage := damage_in(last.example.view(job.maker.modality).blocks)):
            raise
    _leave_out(job, tally, f"{job.task.name}: row {last.id}: {damage}")
    return job.maker.make(others)


def _leave_out(job: Job, tally: ShardCounts, cause: str) -> None:
    if job.maker.strict:
        raise DamagedError(f"{cause} Without --strict, that row is left out and counted.")
    tally.damaged += 1


def _batches(job: Job, kept: Iterator[Entry]) -> Iterator[list[Entry]]:
    """Yield short texts together, to be made into rows at once. Anything that may be large ends its batch."""
    most = min(_BATCH_ROWS, GROUP_BYTES // 4 // job.row_bytes)
    batch: list[Entry] = []
    characters = 0
    for entry in kept:
        example = entry.example
        batch.append(entry)
        characters += len(example.text)
        plain = is_plain_text(example.blocks) and all(is_plain_text(view.blocks) for view in example.views.values())
        if len(batch) >= most or characters >= _BATCH_CHARACTERS or not plain:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _drain(rows: list[Row]) -> pa.Table:
    table = to_table(rows)
    rows.clear()
    return table


def to_table(rows: Sequence[Row]) -> pa.Table:
    """Return the rows as a table. Their `images` hold each image's bytes."""
    cells = [{**row, "images": [{"bytes": data} for data in row["images"]]} for row in rows]
    try:
        return pa.Table.from_pylist(cells, SCHEMA)
    except (UnicodeEncodeError, pa.ArrowTypeError, pa.ArrowInvalid):
        for row, column in product(cells, SCHEMA):
            _check_cell(row, column)
        raise


def _check_cell(row: Row, column: pa.Field) -> None:
    try:
        pa.scalar(row[column.name], column.type)
    except UnicodeEncodeError as error:
        raise SourceError(
            f"row {row['id']}: its {column.name} holds the lone surrogate U+{ord(error.object[error.start]):04X}, "
            "which UTF-8 cannot store. Mend that record in the source."
        ) from error
    except pa.ArrowException as error:
        raise SourceError(
            f"row {row['id']}: its {column.name} is {row[column.name]!r:.80}, and must be text. "
            "Mend the task's convert function."
        ) from error


def _parquet_writer(sink: "_HashingSink") -> pq.ParquetWriter:
    # Images are compressed already: a codec, a dictionary or statistics would only cost time.
    return pq.ParquetWriter(
        sink,
        SCHEMA,
        compression=dict.fromkeys(_TEXT_LEAVES, "snappy"),
        use_dictionary=False,
        write_statistics=["id", "subset"],
        write_page_index=True,
        write_batch_size=8,  # a page can end only between batches, and images should not make pages of many MB
    )


class _HashingSink(io.RawIOBase):
    """Hashes on the way to the file, so that a shard is never read back."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.hash = hashlib.sha256()

    def writable(self) -> bool:
        return True

    def write(self, data: bytes, /) -> int:  # type: ignore[override]
        self.hash.update(data)
        return self.file.write(data)
