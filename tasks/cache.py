"""Where MVBench's sample, OCR's texts and large files' digests are kept. All of it can be deleted at any time."""

import atexit
import functools
import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from ..files import file_sha256, write_file

# Below this size, hashing a file costs no more than looking its digest up.
REMEMBER_ABOVE_BYTES = 4 << 20


def cache_folder(name: str) -> Path:
    """A writable folder under $PIXELWORLD_CACHE, by default ~/.cache/pixelworld."""
    with suppress(OSError, RuntimeError):
        root = os.environ.get("PIXELWORLD_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "pixelworld")
        folder = Path(root).expanduser().resolve() / name
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return _temporary_folder(name)


@functools.cache
def _temporary_folder(name: str) -> Path:
    folder = tempfile.mkdtemp(prefix=f"pixelworld-{name}-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def file_stamp(path: Path) -> tuple[int, ...]:
    """Changes whenever the file is written or replaced, even by a tool that restores its modification time."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def file_digest(path: Path) -> str:
    """The SHA-256 of a file. A large one is read only once while it stays unchanged."""
    stamp = file_stamp(path)
    if stamp[0] <= REMEMBER_ABOVE_BYTES:
        return file_sha256(path)
    note = cache_folder("digests") / hashlib.sha256(repr((path.resolve(), stamp)).encode()).hexdigest()
    with suppress(OSError, ValueError):
        return note.read_text("ascii")
    digest = file_sha256(path)
    with suppress(OSError):
        write_file(note, digest)
    return digest
