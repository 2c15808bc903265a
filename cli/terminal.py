"""What a command shows while it works: its log, and a bar for each thing that it counts."""

import logging
import signal
import sys
import threading
from contextlib import ExitStack
from typing import Self

from tqdm import tqdm

from ..progress import listening


class _Bar(tqdm):  # type: ignore[misc]
    monitor_interval = 0
    _lock = threading.RLock()  # tqdm's own is a semaphore between processes, which a killed build would leak


class Terminal(ExitStack):
    """Prints plans on standard output, and notes and progress on standard error."""

    def __enter__(self) -> Self:
        self._bars: dict[str, _Bar] = {}
        self.enter_context(listening(self._print))
        if threading.current_thread() is threading.main_thread():
            # A scheduler's polite kill then unwinds the work, which removes its drafts and scratch files.
            before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            self.callback(signal.signal, signal.SIGTERM, before)
        return self

    def show_progress(self, label: str, done: int, total: int) -> None:
        if label not in self._bars:
            self._bars[label] = self.enter_context(_Bar(desc=label, total=total, unit="", disable=None, leave=False))
        self._bars[label].update(done - self._bars[label].n)
        if done >= total:
            self._bars.pop(label).close()

    def _print(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            _Bar.write(f"pixelworld: {record.getMessage()}", file=sys.stderr)
        else:
            _Bar.write(record.getMessage(), file=sys.stdout)
            sys.stdout.flush()
