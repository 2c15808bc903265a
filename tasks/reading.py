"""The one path from a part's files to its examples, whether they came from the Hub, a folder or the sample."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import get_args

import pyarrow as pa

from ..errors import PixelWorldError, SourceError
from ..renderers.blocks import Block, Code, Text
from ..scoring.names import Measure, gold_fault
from .base import Context, DamagedError, Entry, Example, Files, IndexReader, Part, PromptKind, Record, Task
from .formats import MissingColumnsError, RecordFile, open_records, require_columns, within
from .prompts import Wording


class FileReader:
    """Reads Parquet, JSON Lines and JSON files one after another. A picture stays `{"bytes", "path"}`.

    A task's own Reader can build on it, with `dataclasses.replace` on `files` and `part` to choose what is read.
    """

    def count(self, files: Files, part: Part) -> int:
        return sum(_open(files, part, path).kept for path in files.paths)

    def read(self, files: Files, part: Part, start: int, stop: int) -> Iterator[tuple[str, Record]]:
        return file_records(files, part, range(start, stop))


def file_records(files: Files, part: Part, indices: Sequence[int] = range(sys.maxsize)) -> Iterator[tuple[str, Record]]:
    """The files' records at these ascending indices, or all of them, each after its upstream position."""
    records_before = kept_before = 0
    for path in files.paths:
        file = _open(files, part, path)
        if wanted := within(indices, kept_before, file.kept):
            with _naming(files, path):
                for position, record in file.take(part.columns, wanted):
                    yield str(records_before + position), record
        records_before, kept_before = records_before + file.total, kept_before + file.kept


def _open(files: Files, part: Part, path: str) -> RecordFile:
    with _naming(files, path):
        file = open_records(files.root / path, part.where, part.header)
        if file.columns is not None:
            require_columns(part.columns, file.columns)
        return file


def count(task: Task, part: Part, files: Files) -> int:
    """The part's records in `files`, unlabelled ones included."""
    with blaming(task, f"cannot count {part.subset}/{part.split}"):
        return (task.reader or FileReader()).count(files, part)


def sample_rank(name: str, seed: int) -> bytes:
    """The key by which a seeded sample sorts what it chooses from."""
    return hashlib.sha256(f"{seed}/{name}".encode()).digest()


def sample_order(task: Task, part: Part, files: Files, seed: int) -> Sequence[int]:
    """The indices of the records in `files`, in the order in which a limit takes them.

    They are ranked by a hash of the seed and the index. So a larger sample contains a smaller, also where it needs
    more files, and subsets that translate one another give the same questions.
    """
    if task.further_files:  # it can name the files of the first records only
        return range(count(task, part, files))
    stages = [files.paths[: last + 1] for last in range(len(files.paths))] if files.heavy else [files.paths]
    order: list[int] = []
    for paths in stages:
        added = range(len(order), count(task, part, replace(files, paths=paths)))
        order += sorted(added, key=lambda index: sample_rank(str(index), seed))
    return order


def entries(
    task: Task, part: Part, files: Files, prompt: PromptKind | Wording, start: int, stop: int
) -> Iterator[Entry | None]:
    """One item for each record from `start` to `stop`: its entry, or None if it is unlabelled."""
    for outcome in outcomes(task, part, files, prompt, start, stop):
        if isinstance(outcome, DamagedError):
            raise outcome
        yield outcome


def outcomes(
    task: Task, part: Part, files: Files, prompt: PromptKind | Wording, start: int, stop: int
) -> Iterator[Entry | DamagedError | None]:
    """As `entries`, but a record whose picture or video is absent gives its error, and the reading goes on."""
    return outcomes_at(task, part, files, prompt, range(start, stop))


def outcomes_at(
    task: Task, part: Part, files: Files, prompt: PromptKind | Wording, indices: Sequence[int]
) -> Iterator[Entry | DamagedError | None]:
    """As `outcomes`, for the records at these ascending indices."""
    wording = prompt if isinstance(prompt, Wording) else Wording(prompt)
    context = Context(part.subset, part.split, wording.kind)
    prefix = f"{'sample/' if files.sample else ''}{task.name}/{part.subset}/{part.split}"
    for position, record in _records(task, part, files, indices):
        place = f"{prefix}/{position} (upstream row {position}{_upstream_id(record)})"
        with blaming(task, f"cannot convert {place}"):
            damage = None
            try:
                example = task.convert(record, context)
            except DamagedError as error:
                example, damage = None, DamagedError(f"{task.name}: {place}: {error}")
            if example is not None:
                _check(example)
                example = wording.apply(example, task)
        if example is None:
            yield damage
            continue
        source_id = position if example.source_id is None else str(example.source_id)
        key = source_id if example.key is None else example.key
        if task.origin:  # a built-in task keeps its published golds, even those that cannot score
            with blaming(task, f"cannot score {prefix}/{key}"):
                _check_gold(example)
        yield Entry(f"{prefix}/{key}", task.name, part.subset, source_id, part.source_split, example)


def override_hint(task: Task) -> str:
    """The remedy for data that is not what a task expects."""
    if task.upstream.folder is not None:
        return f"Mend the data, or the task{f' in {task.origin.path}' if task.origin else ''}."
    return f"Choose another revision with --revision {task.name}=REV, or a folder of copies with --source DIR."


def _records(task: Task, part: Part, files: Files, indices: Sequence[int]) -> Iterator[tuple[str, Record]]:
    with blaming(task, f"cannot read {part.subset}/{part.split}"):
        if task.reader is None:
            yield from file_records(files, part, indices)
        elif isinstance(task.reader, IndexReader):
            yield from task.reader.take(files, part, indices)
        else:
            for _, pairs in groupby(enumerate(indices), key=lambda pair: pair[1] - pair[0]):
                run = [index for _, index in pairs]
                yield from task.reader.read(files, part, run[0], run[-1] + 1)


def _upstream_id(record: Record) -> str:
    names = [name for name in record if name in ("id", "idx") or name.endswith(("_id", "Id"))]
    return f", {names[0]} {record[names[0]]}" if names else ""


def _check(example: Example) -> None:
    """Catch here, where the record is known, what would fail later in a shard or in scoring."""
    if not isinstance(example, Example):
        raise TypeError(f"convert returned a {type(example).__name__}, not an Example or None")
    if not all(isinstance(block, Block) for block in (*example.blocks, *example.context, *(example.about or ()))):
        raise TypeError("blocks must be a list of Text, Code, Table and Picture")
    if example.context:
        example.view("semi")  # fails if the context is no part of the blocks
    if isinstance(example.answers, str) or isinstance(example.choices, str):
        raise TypeError("answers and choices must be lists of strings")
    texts = [block.text for block in example.blocks if isinstance(block, Text | Code)]
    for value in (*texts, example.answer, example.target, example.question or "", *example.answers, *example.choices):
        if not isinstance(value, str):
            raise TypeError(f"texts, answers and choices must be strings, and {value!r} is not")
    if not isinstance(example.metric, str):
        raise TypeError("metric must be a name, since a release holds no code")
    if example.measure not in get_args(Measure):
        raise ValueError(f"{example.measure!r} is not one of {', '.join(get_args(Measure))}")


def _check_gold(example: Example) -> None:
    answers = example.answers or [example.answer]
    if not example.meta.get("unlabelled") and (fault := gold_fault(example.metric, answers, example.choices)):
        raise ValueError(f"the answer {answers[0]!r:.60} {fault}")


class _FileError(SourceError):
    """A file's fault, to which the task and the remedy are still to be added."""


@contextmanager
def _naming(files: Files, path: str) -> Iterator[None]:
    try:
        yield
    except MissingColumnsError as error:
        raise _FileError(f"{files.root / path}: {error}") from error
    except (OSError, ValueError, pa.ArrowException) as error:
        raise _FileError(f"{files.root / path} is unreadable: {str(error).rstrip('.')}") from error


@contextmanager
def blaming(task: Task, action: str) -> Iterator[None]:
    """Turn a failure into a SourceError that names the task and the remedy."""
    try:
        yield
    except _FileError as error:
        raise SourceError(f"{task.name}: {error}. {override_hint(task)}") from error
    except PixelWorldError:
        raise
    except Exception as error:  # converters and readers may be the user's code, and records may hold anything
        raise SourceError(f"{task.name}: {action}: {type(error).__name__}: {error}. {override_hint(task)}") from error
