"""Chooses the files that a part needs, and gets them from the Hub, a folder or the sample."""

import functools
import hashlib
import importlib.util
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ...errors import SourceError, UsageError
from .. import reading
from ..base import AbsentPartError, Files, Part, Task
from ..cache import file_digest
from ..formats import MissingColumnsError, require_columns
from ..paths import matching, series
from .repository import Folder, Repository
from .sample import sample_folder

if TYPE_CHECKING:
    from .hub import Hub

# A limit samples among all of a part's files up to this size. Beyond it, only the first files are fetched.
MOST_BYTES_FOR_A_SAMPLE = 256 << 20


@dataclass(frozen=True)
class Check:
    """What fetching a part would cost and give."""

    download_bytes: int  # a file that several parts share is counted for the first one checked
    rows: int | None  # in the files that the limit needs, so it may exceed the limit; None if only a download tells
    lacking: tuple[str, ...] = ()  # further files that the source does not have, and whose rows will be left out
    files: Files | None = field(default=None, compare=False)  # with no digest, if the records can be read already


class Source(ABC):
    kind: Literal["hub", "folder", "sample"] = "folder"
    sample = False

    def __init__(self) -> None:
        self.bars = True  # whether a download shows its progress on a terminal
        self._first_user: dict[Path, tuple[str, str, str]] = {}

    @abstractmethod
    def _open(self, task: Task) -> Repository: ...

    def kind_for(self, task: Task) -> str:
        """Where this task's records come from, as the manifest says it."""
        if task.upstream.generated and not self.sample:
            return "generated"
        return self.kind if task.upstream.folder is None else "folder"

    def check(self, task: Task, part: Part, limit: int | None = None, seed: int = 0) -> Check:
        """Fail now if `fetch` would. Nothing is downloaded but the index files of a task with further files."""
        if task.upstream.generated:
            files = self.fetch(task, part, seed=seed)
            return Check(0, reading.count(task, part, files), files=files)
        repository = self._repository(task)
        paths = self._find(repository, task, part, limit)
        if not self.sample:
            _require_extras(task)
        if task.further_files or task.record_files:
            files = self._fetch_records(repository, task, part, limit)
            further, lacking = self._further(repository, task, part, files, limit, seed)
            needed: Sequence[str] = further
            rows: int | None = reading.count(task, part, files)
        else:
            heavy = _is_heavy(repository, task, part, paths)
            needed, rows = self._survey(repository, task, part, paths, limit if heavy else None)
            files, lacking = self._files(repository, needed, len(needed) == len(paths), heavy), ()
        repository.check_access(needed)
        user = (task.name, part.subset, part.split)
        own = [path for path in needed if self._first_user.setdefault(repository.root / path, user) == user]
        readable = files if all(map(repository.is_local, needed)) else None
        return Check(
            sum(repository.size(path) for path in own if not repository.is_local(path)), rows, lacking, readable
        )

    def fetch(self, task: Task, part: Part, limit: int | None = None, seed: int = 0) -> Files:
        """Put on this machine the files that hold a sample of `limit` records, or all the records."""
        if task.upstream.generated:
            digest = hashlib.sha256(f"{task.name} {part.expected} {seed}".encode()).hexdigest()
            return Files(Path(), (), digest, f"seed {seed}", self.sample, seed=seed)
        repository = self._repository(task)
        files = self._fetch_records(repository, task, part, limit)
        further, _ = self._further(repository, task, part, files, limit, seed)
        repository.fetch(further)
        return replace(files, further=further, digest=_digest(task, files.root, [*files.paths, *further]))

    def _repository(self, task: Task) -> Repository:
        if task.upstream.folder is None or self.sample:
            return self._open(task)
        folder = Path(task.upstream.folder).resolve()
        if not folder.is_dir():
            raise SourceError(f"{task.name}: its data folder {folder} does not exist. {reading.override_hint(task)}")
        return Folder(folder)

    def _find(self, repository: Repository, task: Task, part: Part, limit: int | None) -> list[str]:
        paths: set[str] = set()
        for pattern in part.files:
            if not (found := repository.find(pattern)):
                raise _absent(repository, task, part, pattern)
            paths.update(found)
        first_files_do = limit is not None and _is_heavy(repository, task, part, sorted(paths))
        if gap := _missing_shard(paths, part, first_files_do):
            raise SourceError(f"{task.name}: {repository.description} lacks {gap}. {reading.override_hint(task)}")
        return sorted(paths)

    def _files(self, repository: Repository, paths: Sequence[str], complete: bool, heavy: bool = False) -> Files:
        return Files(repository.root, tuple(paths), "", repository.revision, self.sample, complete, heavy)

    def _fetch_records(self, repository: Repository, task: Task, part: Part, limit: int | None) -> Files:
        paths = self._find(repository, task, part, limit)
        heavy = _is_heavy(repository, task, part, paths)
        for taken in range(1 if heavy and limit is not None else len(paths), len(paths) + 1):
            repository.fetch(paths[:taken])
            complete = taken == len(paths) and not _missing_shard(set(paths), part)
            files = self._files(repository, paths[:taken], complete, heavy)
            if reading.count(task, part, files) >= (limit or 0):
                break
        return files

    def _survey(
        self, repository: Repository, task: Task, part: Part, paths: Sequence[str], enough: int | None
    ) -> tuple[Sequence[str], int | None]:
        """The files that `fetch` will take, or more where that cannot be told yet, and their rows."""
        local = next((index for index, path in enumerate(paths) if not repository.is_local(path)), len(paths))
        rows = 0
        for taken in range(1, local + 1):
            if enough is not None or taken == len(paths):
                rows = reading.count(task, part, self._files(repository, paths[:taken], taken == len(paths)))
                if taken == len(paths) or (enough is not None and rows >= enough):
                    return paths[:taken], rows
        for taken in range(local + 1, len(paths) + 1):
            file_rows = self._peek(repository, task, part, paths[taken - 1])
            if file_rows is None or part.where or task.reader or (enough is None and len(paths) > 1):
                return paths, None
            rows += file_rows
            if enough is not None and rows >= enough:
                return paths[:taken], rows
        return paths, rows

    def _peek(self, repository: Repository, task: Task, part: Part, path: str) -> int | None:
        columns, rows = repository.peek(path)
        # A task's own reader decides which of its files hold which columns.
        if columns is not None and task.reader is None:
            try:
                require_columns([*part.columns, *part.where], columns, f"{path} in {repository.description}")
            except MissingColumnsError as error:
                raise SourceError(f"{task.name}: {error}. {reading.override_hint(task)}") from error
        return rows

    def _further(
        self, repository: Repository, task: Task, part: Part, files: Files, limit: int | None, seed: int
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The further files that the repository has, and those that it lacks."""
        with reading.blaming(task, f"cannot list the files of {part.subset}/{part.split}"):
            named = sorted(set(_named_files(task, part, files, limit, seed)))
        lacking = tuple(path for path in named if not repository.has(path))
        # A part that may be absent is absent if none of its files is there.
        absent = part.optional and len(lacking) == len(named)
        if lacking and (absent or task.further_files):
            others = f" (nor {len(lacking) - 3} more files)" if len(lacking) > 3 else ""
            raise _absent(repository, task, part, ", ".join(lacking[:3]) + others)
        return tuple(sorted(set(named) - set(lacking))), lacking


class FolderSource(Source):
    """A folder of `<owner>/<name>/` copies of Hub repositories."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self._root = root

    def _open(self, task: Task) -> Repository:
        folder = self._root / task.upstream.repo
        if not folder.is_dir():
            raise AbsentPartError(
                f"{task.name}: {self._root} has no folder {task.upstream.repo}. "
                "Copy that Hub repository there, or use --source hub."
            )
        return Folder(folder)


class SampleSource(Source):
    kind = "sample"
    sample = True

    def __init__(self) -> None:
        super().__init__()
        self._folders: dict[str, Path | None] = {}

    def _open(self, task: Task) -> Repository:
        if task.name not in self._folders:
            self._folders[task.name] = None if task.origin else sample_folder(task.name)
        folder = self._folders[task.name]
        if folder is None:
            raise AbsentPartError(f"{task.name}: this task has no sample. Leave out --source sample.")
        return Folder(folder, revision="sample")


class HubSource(Source):
    kind = "hub"

    def __init__(self, revisions: Mapping[str, str]) -> None:
        super().__init__()
        self._revisions = revisions

    @functools.cached_property
    def _hub(self) -> "Hub":
        from .hub import Hub  # only a task that needs the client pays for its import

        return Hub(self.bars)

    def _open(self, task: Task) -> Repository:
        return self._hub.open(task, self._revisions.get(task.name, task.upstream.revision))


def open_source(spec: str | Path = "hub", revisions: Mapping[str, str] | None = None) -> Source:
    """`spec` is "hub", "sample" or a folder. `revisions` replaces the pins of the tasks that it names."""
    if spec == "hub":
        return HubSource(dict(revisions or {}))
    if revisions:
        raise UsageError(f"--revision chooses a revision on the Hub, and has no meaning with --source {spec}.")
    if spec == "sample":
        return SampleSource()
    if not spec or not (root := Path(str(spec)).expanduser()).is_dir():
        raise UsageError(
            f"the source '{spec}' is not a folder. Give hub, sample, "
            "or a folder of <owner>/<name>/ copies of the Hub repositories."
        )
    if (shown := os.fsencode(root := root.resolve()).decode(errors="backslashreplace")) != str(root):
        raise UsageError(f"the source {shown} cannot be read, since that name is not UTF-8. Rename the folder.")
    return FolderSource(root)


def _is_heavy(repository: Repository, task: Task, part: Part, paths: Sequence[str]) -> bool:
    """Whether a limit fetches the files one by one. What is cached has no say, or it would decide the rows."""
    return not part.whole and (task.row_bytes > 0 or sum(map(repository.size, paths)) > MOST_BYTES_FOR_A_SAMPLE)


def _named_files(task: Task, part: Part, files: Files, limit: int | None, seed: int) -> Iterator[str]:
    if task.further_files:
        yield from task.further_files(files, part, limit)
    if task.record_files:
        sample = sorted(reading.sample_order(task, part, files, seed)[:limit])
        for _, record in reading.file_records(files, part, sample):
            yield from task.record_files(files.root, part, record)


def _require_extras(task: Task) -> None:
    for module, extra in task.extras.items():
        if importlib.util.find_spec(module) is None:
            raise SourceError(
                f"{task.name} needs the '{extra}' extra. In the PixelWorld checkout, run: pip install '.[{extra}]'"
            )


def _absent(repository: Repository, task: Task, part: Part, path: str) -> AbsentPartError:
    return AbsentPartError(
        f"{task.name}: {repository.description} has no {path}, which {part.subset}/{part.split} needs. "
        + reading.override_hint(task)
    )


def _missing_shard(paths: set[str], part: Part, first_files_do: bool = False) -> str | None:
    """A file missing from a numbered series would shift the ids after it, or let a piece pass for the whole."""
    gaps = {member for path in paths for member in series(path) if member < path or not first_files_do} - paths
    # A file such as 00004-of-00004 shows that its series counts from 1.
    gaps -= {series(path)[0] for path in paths if path not in series(path)}
    return min((gap for pattern in part.files for gap in matching(gaps, pattern)), default=None)


def _digest(task: Task, root: Path, paths: Sequence[str]) -> str:
    # The user's code decides the rows as much as the data does.
    digest = hashlib.sha256(task.origin.digest.encode() if task.origin else b"")
    with reading.blaming(task, "cannot read its files"):
        for path in paths:
            digest.update(f"{path}\0{file_digest(root / path)}\0".encode())
    return digest.hexdigest()
