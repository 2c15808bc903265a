"""Comparisons by math-verify, in one process that starts when it is first needed and that all threads share."""

import atexit
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from fractions import Fraction
from functools import cache
from pathlib import Path

from ..host import HostError

SECONDS = 0.5  # of CPU time, for all the comparisons of one reply
_locks: dict[int, threading.Lock] = {}  # by process id, since a fork may copy one that is held


class Algebra:
    """The comparisons of one reply. Once they have used up their time, nothing more is equal."""

    def __init__(self) -> None:
        self.seconds = SECONDS

    @property
    def out_of_time(self) -> bool:
        return self.seconds <= 0

    def same(self, answer: str, gold: str, tolerance: Fraction = Fraction()) -> bool:
        if self.out_of_time:
            return False
        job = {"answer": answer, "gold": gold, "tolerance": str(tolerance), "seconds": self.seconds}
        with _locks.setdefault(os.getpid(), threading.Lock()):
            same, spent = _ask(job)
        self.seconds = 0 if same is None else max(self.seconds - spent, 0.001)
        return bool(same)


def _ask(job: object) -> tuple[bool | None, float]:
    """Return the verdict, which is None if time ran out, and the seconds that it took."""
    process = _worker(os.getpid())
    assert process.stdin and process.stdout
    try:
        process.stdin.write(json.dumps(job).encode() + b"\n")
        same, spent = json.loads(process.stdout.readline())
    except BaseException as error:  # after Ctrl-C too, or the reply on its way would be taken for the next one's
        _worker.cache_clear()
        _stop(process)
        if not isinstance(error, OSError | ValueError):
            raise
        if -process.returncode == getattr(signal, "SIGVTALRM", None):
            return None, SECONDS
        raise HostError("the process that compares formulas ended, as when memory runs out") from None
    return same, spent


@cache
def _worker(owner: int) -> subprocess.Popen[bytes]:
    """Return the helper of the process with this id. A forked process thus starts one of its own."""
    process = subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("worker.py")],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path))), "PYTHONHASHSEED": "0"},
        start_new_session=True,
    )
    atexit.register(_stop, process)  # which in a fork finds no such child, and signals nothing
    return process


def _stop(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), process:
        process.kill()
