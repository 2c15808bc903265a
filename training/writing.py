"""Lessons streamed into Parquet files that hold the images."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..build.shard import GROUP_BYTES, GROUP_IMAGE_ROWS
from ..release.schema import Row
from ..tasks.cache import file_sha256
from .lessons import Lesson
from .settings import DATA
from .trainers import Trainer

FILE_BYTES = 500 << 20


def write_lessons(lessons: Iterable[Lesson], folder: Path, trainer: Trainer, split: str, has_images: bool) -> list[str]:
    """The paths of the files, relative to `folder`; none if there is no lesson."""
    schema = trainer.schema(has_images)
    tables = (pa.Table.from_pylist(group, schema) for group in _groups(lessons, trainer))
    paths: list[str] = []
    (folder / DATA).mkdir()
    for first in tables:
        scratch = folder / "unnamed.parquet"
        with scratch.open("wb") as file, pq.ParquetWriter(file, schema, use_dictionary=False) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
                if file.tell() > FILE_BYTES - 2 * GROUP_BYTES:
                    break
        paths.append(f"{DATA}/{split}-{len(paths):05}-{file_sha256(scratch)[:12]}.parquet")
        scratch.rename(folder / paths[-1])
    return paths


def _groups(lessons: Iterable[Lesson], trainer: Trainer) -> Iterator[list[Row]]:
    group: list[Row] = []
    size = 0
    for index, lesson in enumerate(lessons):
        images = [{"bytes": data, "path": None} for data in lesson.images]
        group.append({"id": lesson.id, **trainer.record(lesson, index), "images": images})
        size += sum(len(turn.text) for turn in lesson.turns) + sum(map(len, lesson.images))
        if len(group) >= GROUP_IMAGE_ROWS or size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
