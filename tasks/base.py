"""A benchmark is a declaration and one pure function from a source record to an example."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from ..errors import SourceError
from ..renderers.blocks import Block, Picture, Table, transcript
from ..scoring.names import Measure, Metric

PEAP_PROMPT = "Please follow the instruction in the image."

Modality = Literal["text", "peap", "semi"]
PromptKind = Literal["direct", "cot"]
Record = dict[str, Any]


class AbsentPartError(SourceError):
    """The source was reached, and does not hold this part's files."""


class DamagedError(SourceError, ValueError):
    """A record's picture or video is absent or cannot be decoded. A build leaves that row out, and counts it."""


@dataclass(frozen=True)
class View:
    """One modality's request: tokens to send, beside the images that `blocks` become."""

    prompt: str
    blocks: Sequence[Block] = ()


@dataclass(frozen=True, kw_only=True)
class Example:
    """One question. `blocks` is the whole prompt; `views` overrides what a modality makes of it."""

    blocks: Sequence[Block]
    answer: str
    target: str = ""  # the whole reply to train on; "Answer: ..." if empty
    answers: Sequence[str] = ()  # every accepted answer; just `answer` if empty
    choices: Sequence[str] = ()
    metric: Metric | str = "exact"  # or the name of a metric of the user's own
    measure: Measure = "mean"
    meta: Mapping[str, Any] = field(default_factory=dict)
    source_id: str | None = None  # the upstream position if None
    key: str | None = None  # stands for `source_id` in the row's id, where that is not unique
    # The question's own words, without instruction, choices or `material`. If None, it is cut from the text.
    question: str | None = None
    about: Sequence[Block] | None = None  # `material`, where its default is not right
    views: Mapping[str, View] = field(default_factory=dict)
    # What `semi` draws, while the rest goes as tokens: whole lines of `blocks`. Their tables and pictures if empty.
    context: Sequence[Block] = ()

    @property
    def text(self) -> str:
        return self.views["text"].prompt if "text" in self.views else transcript(self.blocks)

    @property
    def material(self) -> Sequence[Block]:
        """The passage, table or pictures that the question is about, and that other rows may share."""
        if self.about is not None:
            return self.about
        exhibits = [block for block in self.blocks if isinstance(block, Table | Picture)]
        return [*(block for block in exhibits if block not in self.context), *self.context]

    def view(self, modality: Modality) -> View:
        if modality in self.views:
            return self.views[modality]
        if modality == "peap":
            return View(PEAP_PROMPT, self.blocks)
        if modality == "semi" and self.context:
            return View(self._without_context(), self.context)
        if modality == "semi":
            shown = [block for block in self.blocks if isinstance(block, Table | Picture)]
            return View(transcript(block for block in self.blocks if not isinstance(block, Table)), shown)
        return View(self.text)

    def _without_context(self) -> str:
        rest, inside = list(self.blocks), []
        for block in self.context:
            if block in rest:
                rest.remove(block)
            else:
                inside.append(block)
        lines = f"\n{transcript(rest)}\n"
        for block in inside:
            before, found, after = lines.partition(f"\n{transcript([block])}\n")
            if not found:
                raise ValueError("each block of the context must be one of the blocks, or whole lines of one")
            lines = f"{before}\n{after}"
        return lines.strip("\n") or PEAP_PROMPT


@dataclass(frozen=True, kw_only=True)
class Upstream:
    """A Hub repository at a pinned revision, or a folder of the user's own."""

    repo: str = ""
    revision: str = "main"
    folder: str | Path | None = None  # read in place of a repository; relative to the file that defines the task
    licence: str = "not stated"
    citation: str = ""
    redistributable: bool = True
    file: str = ""  # the name of the user's file, for a task that `convert` made
    generated: bool = False  # there is nothing to fetch: the task's reader makes its records from the seed


@dataclass(frozen=True, kw_only=True)
class Part:
    """Where one subset of one split lies upstream."""

    files: Sequence[str]  # glob patterns inside the repository
    subset: str = "main"
    split: str = "test"
    source_split: str = "test"
    columns: Sequence[str] = ()  # the columns that are read, and so must exist; all if empty
    where: Mapping[str, object] = field(default_factory=dict)  # keeps the records with these values
    expected: int | None = None  # records on the Hub
    optional: bool = False  # its absence is recorded, and the task is built without it
    whole: bool = False  # every file is needed even with a limit, as in a join
    header: Sequence[str] = ()  # the names of the columns, for a CSV or TSV file that has no header row
    withdrawn: str = ""  # why it is left out unless its subset is asked for by name
    prompt_length: int | None = None  # in place of the task's, where its parts differ widely


@dataclass(frozen=True)
class Files:
    """A part's files on this machine, whichever source they came from."""

    root: Path  # the repository's folder
    paths: tuple[str, ...]  # relative to `root`, sorted
    digest: str  # of their contents
    revision: str
    sample: bool = False
    complete: bool = True  # False where a limit left some of the part's files unfetched
    heavy: bool = False  # too large to fetch whole for a few rows, so a sample uses up one file after another
    further: tuple[str, ...] = ()  # the files that the records name, relative to `root`
    seed: int = 0  # of a generated task


@dataclass(frozen=True)
class Context:
    """What a record's converter may know beside the record."""

    subset: str
    split: str
    prompt: PromptKind


class Reader(Protocol):
    """Reads any slice of a part's records, in flat memory, so that every shard can be built by itself."""

    def count(self, files: Files, part: Part) -> int: ...

    def read(self, files: Files, part: Part, start: int, stop: int) -> Iterator[tuple[str, Record]]:
        """Records `start` to `stop`, each after its upstream position."""


@runtime_checkable
class IndexReader(Protocol):
    """A reader that serves scattered records in one pass, where a `Reader` is asked for each run of them."""

    def count(self, files: Files, part: Part) -> int: ...

    def take(self, files: Files, part: Part, indices: Sequence[int]) -> Iterator[tuple[str, Record]]:
        """The records at these ascending indices, each after its upstream position."""


@dataclass(frozen=True)
class Entry:
    """An example with its place in a release."""

    id: str
    task: str
    subset: str
    source_id: str
    source_split: str
    example: Example


@dataclass(frozen=True)
class Origin:
    """The user's Python file that defines a task."""

    path: Path
    digest: str


@dataclass(frozen=True, kw_only=True)
class Task:
    """A benchmark. Raise `version` whenever a prompt or a gold answer changes."""

    name: str
    upstream: Upstream
    parts: Sequence[Part]
    convert: Callable[[Record, Context], Example | None]  # None leaves out an unlabelled record
    version: int = 1
    title: str = ""
    modalities: Sequence[Modality] = ("text", "peap")
    default_prompt: PromptKind = "direct"
    average: Literal["rows", "subsets"] = "rows"  # what weighs equally in the task's score
    reader: Reader | IndexReader | None = None  # Parquet, JSON Lines and JSON files are read without one
    # Paths in the repository that the first `limit` records (all if None) refer to, such as videos.
    further_files: Callable[[Files, Part, int | None], Iterable[str]] | None = None
    # The same for one record. Unlike `further_files`, it lets a limit take a sample, and a file be missing.
    record_files: Callable[[Path, Part, Record], Iterable[str]] | None = None
    extras: Mapping[str, str] = field(default_factory=dict)  # module -> the extra that has it; not asked of the sample
    notes: str = ""  # for the card: where this task departs from the paper
    shard_rows: int = 2000  # fewer where rows hold large pictures
    row_bytes: int = 0  # the typical size of a row's source pictures, for the plan's estimate
    prompt_length: int = 320  # typical, in characters; likewise
    versions: Mapping[str, str] = field(default_factory=dict)  # of other software that makes the rows, by its name
    origin: Origin | None = None  # set by the registry
    instruction_pattern: str | None = None  # finds what `--instruction` replaces, if not an "Answer: <...>" closing
