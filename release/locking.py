"""Who may write into a release: one whole build, or any number of `--shard` jobs.

These are the operating system's locks, so a killed build leaves none behind.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from .store import STATE


@contextmanager
def lock_release(root: Path, note: Callable[[str], None]) -> Iterator[None]:
    """Keep out every other build, after waiting for those that run."""
    with _hold(root, "build.lock", note):
        # A job takes its lock while it holds the main one, so none can start now.
        for path in (root / STATE).glob("job-*.lock"):
            with _hold(root, path.name, note):
                pass
            path.unlink(missing_ok=True)
        yield


@contextmanager
def lock_job(root: Path, index: int, count: int, note: Callable[[str], None]) -> Iterator[None]:
    """Keep out whole builds, and a second run of the same job."""
    with ExitStack() as stack:
        with _hold(root, "build.lock", note):
            stack.enter_context(_hold(root, f"job-{index}-of-{count}.lock", note))
        yield


@contextmanager
def _hold(root: Path, name: str, note: Callable[[str], None]) -> Iterator[None]:
    (root / STATE).mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / STATE / name)
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        note(f"Waiting for another build that is writing into {root}.")
        lock.acquire(poll_interval=0.2)
    try:
        yield
    finally:
        lock.release()
