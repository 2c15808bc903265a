"""How work tells what it is doing: words through `logging`, and counts through one callback.

A warning is a note, which the user should know and a result keeps. An info record says what is about to happen.
The command line prints the first kind on standard error and the second on standard output. Python prints neither.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .commands import Settings, setting


def _make_writable(record: logging.LogRecord) -> bool:
    """Escape what UTF-8 cannot hold, such as a path in another encoding, so that any handler can write the record."""
    record.msg, record.args = record.getMessage().encode(errors="backslashreplace").decode(), ()
    return True


log = logging.getLogger("pixelworld")
log.addHandler(logging.NullHandler())
log.addFilter(_make_writable)

# Called with what is being counted, how many are done, and how many there are.
Progress = Callable[[str, int, int], None]


def unwatched(label: str, done: int, total: int) -> None:
    """Ignore the progress."""


class Watched(Settings):
    """Work that takes long enough to show its progress."""

    progress: Progress = setting("called with a label, the count done and the total", default=unwatched, cli=False)


class _Listener(logging.Handler):
    def __init__(self, hear: Callable[[logging.LogRecord], None], level: int) -> None:
        super().__init__(level)
        self._hear = hear

    def emit(self, record: logging.LogRecord) -> None:
        self._hear(record)


@contextmanager
def listening(hear: Callable[[logging.LogRecord], None], level: int = logging.INFO) -> Iterator[None]:
    """Call `hear` with each record that the block logs at `level` or above."""
    listener, before = _Listener(hear, level), log.level
    log.setLevel(min(level, log.getEffectiveLevel()))
    log.addHandler(listener)
    try:
        yield
    finally:
        log.removeHandler(listener)
        log.setLevel(before)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Yield a list that gains each note that the block logs."""
    notes: list[str] = []
    with listening(lambda record: notes.append(record.getMessage()), logging.WARNING):
        yield notes
