"""An export's folder changes only once the new export is whole, and only if all in it is an earlier export's."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import UsageError
from ..tasks.cache import file_sha256
from .settings import REWARD

RECORD = "export.json"
WORK = ".pixelworld-export"  # inside the folder, so that moves stay on one file system
LOCK = ".pixelworld-export.lock"
BYTECODE = "__pycache__"  # Python leaves it when a trainer loads the export's reward


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """An empty folder to fill and `seal`. What it holds when the block ends takes the place of what `out` held."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"--out {out} is a file. Name a new or empty folder.")
    created = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    work, lock = out / WORK, FileLock(out / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UsageError(f"another export is writing into {out}. Wait for it, or name another folder.") from None
    try:
        _refuse_foreign_files(out)
        shutil.rmtree(work, ignore_errors=True)
        (work / "new").mkdir(parents=True)
        yield work / "new"
        _refuse_foreign_files(out)
        # The record leaves last and comes first, so that wherever this stops, it names the files that are there.
        for path in sorted(_entries(out), key=lambda path: path.name == RECORD):
            path.rename(work / f"old-{path.name}")
        for path in sorted(_entries(work / "new"), key=lambda path: path.name != RECORD):
            path.rename(out / path.name)
    finally:
        shutil.rmtree(work, ignore_errors=True)
        with suppress(OSError):
            (out / LOCK).unlink()
        lock.release()
        if created:
            with suppress(OSError):
                out.rmdir()  # only if nothing came of it


def seal(folder: Path, facts: Mapping[str, Any]) -> None:
    """Record how the export was made, and which files are its own."""
    files = {name: file_sha256(folder / name) for name in _files(folder)}
    record = {"format": "pixelworld-export", **facts, "files": files}
    (folder / RECORD).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def _entries(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.name not in (WORK, LOCK)]


def _files(folder: Path) -> list[str]:
    paths = (path for entry in _entries(folder) for path in (entry, *entry.rglob("*")))
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_symlink() or not path.is_dir())


def _refuse_foreign_files(out: Path) -> None:
    own: dict[str, str] = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads((out / RECORD).read_bytes())
        if record["format"] == "pixelworld-export":
            own = {**record["files"], RECORD: file_sha256(out / RECORD)}
    if REWARD in own:
        own |= {path.relative_to(out).as_posix(): file_sha256(path) for path in (out / BYTECODE).glob("reward.*.pyc")}
    tops = {name.partition("/")[0] for name in own}
    foreign = [path.name for path in _entries(out) if path.name not in tops] or [
        name
        for name in _files(out)
        # A shard's name holds its hash; the small files are the ones that people edit.
        if name not in own or (not name.endswith(".parquet") and file_sha256(out / name) != own[name])
    ]
    if foreign:
        raise UsageError(
            f"{out} holds {min(foreign)}, which no export wrote or which was changed since. Nothing was touched: "
            "move it away, or name a new or empty folder."
        )
