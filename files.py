"""One rule for every command: it replaces or deletes only what it wrote itself, and else refuses before it starts.

`Outputs` are files that a command writes anew each time, into a folder that may hold the user's own. A hidden ledger
there has their hashes, so a file that was edited since counts as the user's. `claim` takes a whole folder for work
that is resumed, such as a run. Locks are the operating system's, so a killed command leaves none behind.
"""

import glob
import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .errors import UsageError
from .progress import log

LEDGER_FORMAT = {"format": "pixelworld-files", "format_version": 1}
EVERYTHING = ("**",)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def encoded(content: str | bytes) -> bytes:
    # JSON lets a server send half a surrogate pair, which UTF-8 cannot hold.
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that becomes `path` when the block ends, so that a reader finds the old file or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> None:
    """Write a whole file at once, in a folder that is ours."""
    with replacing(path) as draft:
        draft.write_bytes(encoded(content))


@contextmanager
def locked(path: Path, busy: str, *, wait: bool = False) -> Iterator[None]:
    """Hold the lock file `path`. If another process has it, say `busy` and then wait, or refuse."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=0.5 if wait else 0)
    except Timeout:
        if not wait:
            raise UsageError(busy) from None
        log.warning(busy)
        lock.acquire(poll_interval=0.2)
    try:
        yield
    finally:
        lock.release()


def check_claim(folder: Path, kind: str, marker: str) -> None:
    """Refuse a folder that is neither new, nor empty, nor marked as a `kind` by holding the file `marker`."""
    if not (folder / marker).is_file() and (folder.is_file() or _listed(folder, ["*"])):
        raise UsageError(f"{folder} exists and is not a {kind}. Give --out a new or empty folder.")


@contextmanager
def claim(folder: Path, kind: str, marker: str) -> Iterator[None]:
    """Hold a whole folder for a `kind` of work, such as "run". The work writes `marker` before any other file."""
    check_claim(folder, kind, marker)
    with _held(folder, kind):
        yield


class Outputs:
    """The files of one `kind`, such as "report", in `folder`. Making this refuses any that is not ours.

    `patterns` are globs for every name that the command may write. `earlier` recognises a file that a release without
    ledgers wrote, and is asked only where there is no ledger.
    """

    def __init__(
        self, folder: Path, kind: str, patterns: Sequence[str], earlier: Callable[[Path], bool] = lambda path: False
    ) -> None:
        self.folder, self._kind, self._patterns, self._earlier = folder, kind, patterns, earlier
        self._ledger = folder / f".pixelworld-{kind}.json"
        self._drafts: dict[str, Path] = {}
        self._present_files()

    @contextmanager
    def rewriting(self) -> Iterator[None]:
        """Let the block `write` and `draft` files. When it ends, they replace all the earlier ones together."""
        with _held(self.folder, self._kind):
            self._discard_drafts()  # those of a command that was killed
            try:
                yield
                self._commit()
            finally:
                self._discard_drafts()

    def draft(self, name: str) -> Path:
        """Return the path at which to write the file `name` for now. It has the same suffix."""
        path = self.folder / f".pixelworld-{self._kind}-draft-{len(self._drafts)}{Path(name).suffix}"
        return self._drafts.setdefault(name, path)

    def write(self, name: str, content: str | bytes) -> Path:
        """Draft the file `name`, and return the path that it will have."""
        self.draft(name).write_bytes(encoded(content))
        return self.folder / name

    def _commit(self) -> None:
        old = self._present_files()
        new = {name: file_sha256(draft) for name, draft in self._drafts.items()}
        others = {entry for entry in self._recorded() if entry[0] not in old and (self.folder / entry[0]).exists()}
        # Until every file is in place the ledger names both versions, so a kill leaves none that looks foreign.
        self._record({*others, *old.items(), *new.items()})
        for name, draft in self._drafts.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(self.folder / name)
        for name in old.keys() - new.keys():
            (self.folder / name).unlink()
            if Path(name).parent.name:
                with suppress(OSError):
                    (self.folder / name).parent.rmdir()
        self._record({*others, *new.items()})

    def _present_files(self) -> dict[str, str]:
        """Return the hash of each file that would be replaced, or refuse."""
        if self.folder.exists() and not self.folder.is_dir():
            raise UsageError(f"{self.folder} is a file. Name a folder with --out.")
        recorded, has_ledger, present = self._recorded(), self._ledger.exists(), {}
        for name in sorted({*_listed(self.folder, self._patterns), *self._drafts}):
            path = self.folder / name
            holds_outputs = path.is_dir() and not path.is_symlink() and self._patterns == EVERYTHING
            if holds_outputs or not os.path.lexists(path):
                continue
            if path.is_file() and not path.is_symlink():
                present[name] = file_sha256(path)
                if (name, present[name]) in recorded or (not has_ledger and self._earlier(path)):
                    continue
            raise UsageError(
                f"{path} is in the way: PixelWorld did not write it, or it was changed since. Nothing was touched. "
                "Move it away, or name another folder with --out."
            )
        return present

    def _recorded(self) -> set[tuple[str, str]]:
        try:
            return {(name, sha256) for name, sha256 in json.loads(self._ledger.read_bytes())["files"]}
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return set()  # without a readable ledger, nothing is known to be ours

    def _record(self, files: set[tuple[str, str]]) -> None:
        if files:
            write_file(self._ledger, json.dumps({**LEDGER_FORMAT, "files": sorted(files)}))
        else:
            self._ledger.unlink(missing_ok=True)

    def _discard_drafts(self) -> None:
        self._drafts = {}
        for draft in self.folder.glob(f".pixelworld-{self._kind}-draft-*"):
            draft.unlink()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a temporary folder. If the process is killed, the next one that needs such a folder removes it."""
    prefix = "pixelworld-scratch-"
    for other in Path(tempfile.gettempdir()).glob(f"{prefix}*/work"):
        with suppress(OSError), FileLock(other.with_name("lock"), timeout=0):  # it may be in use, or another user's
            shutil.rmtree(other.parent)
    with tempfile.TemporaryDirectory(prefix=prefix) as folder, FileLock(Path(folder, "lock")):
        work = Path(folder, "work")
        work.mkdir()  # under the lock, so that a folder which is just being set up is left alone
        try:
            yield work
        finally:
            shutil.rmtree(work)


@contextmanager
def _held(folder: Path, kind: str) -> Iterator[None]:
    """Make the folder and keep others of this kind out. If nothing is written, no trace is left."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    lock = folder / f".pixelworld-{kind}.lock"
    try:
        with locked(lock, f"another {kind} is writing into {folder}. Wait for it, or give another --out."):
            try:
                yield
            finally:
                lock.unlink(missing_ok=True)
    finally:
        with suppress(OSError):
            for path in made:
                path.rmdir()


def _listed(folder: Path, patterns: Sequence[str]) -> list[str]:
    """Return the names that match. Hidden files and Python's bytecode are nobody's work."""
    found = (name for pattern in patterns for name in glob.iglob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    return [name for name in found if "__pycache__" not in Path(name).parts]
