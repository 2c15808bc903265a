"""Comparisons by math-verify, in one process that starts when it is first needed and that all threads share."""

import atexit
import contextlib
import errno
import json
import os
import signal
import subprocess
import sys
import threading
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

from ...errors import PixelWorldError
from ..host import HostError

SECONDS = 0.5  # of CPU time, for all the comparisons of one reply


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
        same, spent = _worker.ask(
            {"answer": answer, "gold": gold, "tolerance": str(tolerance), "seconds": self.seconds}
        )
        self.seconds = 0 if same is None else max(self.seconds - spent, 0.001)
        return bool(same)


class _Worker:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, job: dict[str, object]) -> tuple[bool | None, float]:
        """Return the verdict, which is None if time ran out, and the seconds that it took."""
        with self.lock:
            process = self.process = self.process or _started()
            assert process.stdin and process.stdout
            try:
                process.stdin.write(json.dumps(job).encode() + b"\n")
                same, spent = json.loads(process.stdout.readline())
            except (OSError, ValueError):
                status = process.wait()
                self.stop()
            except BaseException:  # after Ctrl-C, the reply on its way would be taken for the next one's
                self.stop()
                raise
            else:
                return same, spent
        if -status == getattr(signal, "SIGVTALRM", None):
            return None, SECONDS
        raise HostError(f"the process that compares formulas ended with status {status}, as when memory runs out")

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            with contextlib.suppress(OSError), process:
                process.kill()


def _started() -> subprocess.Popen[bytes]:
    if not find_spec("math_verify"):
        raise PixelWorldError("the metric math needs the package math-verify. Run: pip install math-verify")
    try:
        return subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("worker.py")],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path))), "PYTHONHASHSEED": "0"},
            start_new_session=True,
        )
    except OSError as error:
        if error.errno in (errno.ENOMEM, errno.EAGAIN):
            raise HostError("the machine lacked the memory to compare formulas") from error
        raise


def _forget_after_fork() -> None:
    """Let go of the process, which belongs to the parent."""
    _worker.lock, _worker.process = threading.Lock(), None


_worker = _Worker()
atexit.register(_worker.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)
