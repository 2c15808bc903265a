"""The temporary folder in which the user's rows wait for the build."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

PREFIX = "pixelworld-convert-"
LOCK, ROWS = "in-use.lock", "rows"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A killed process cannot remove its folder, but the system frees its lock, and the next one removes it."""
    for other in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # another user's folder, or one that is in use
            if (other / ROWS).is_dir():  # made under the lock, so a folder that is just being set up is left alone
                with FileLock(other / LOCK, timeout=0):
                    shutil.rmtree(other)
    with tempfile.TemporaryDirectory(prefix=PREFIX) as folder, FileLock(Path(folder, LOCK)):
        rows = Path(folder, ROWS)
        rows.mkdir()
        try:
            yield rows
        finally:
            shutil.rmtree(rows)
