"""Worker processes that cannot outlive their parent.

`multiprocessing` would import the caller's main script in every worker, and its workers survive a killed parent.
These are plain interpreters that talk in pickles over their standard streams, and exit when their input closes.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, TYPE_CHECKING, Any

import cloudpickle

if TYPE_CHECKING:
    from ..shard import Job

# Each worker has one core. Thread pools sized for the whole machine would only fight over it.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "ARROW_IO_THREADS"), "1")

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Worker:
    """Puts `(self, message)` on `inbox`: a count of records done, then the shard or an error; None once it is dead."""

    def __init__(self, inbox: "SimpleQueue[tuple[Worker, Any]]") -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **ONE_THREAD},
            start_new_session=True,  # Ctrl-C reaches the parent alone, which then stops its workers
        )
        self._listener = threading.Thread(target=self._listen, args=(inbox,), daemon=True)
        self._listener.start()

    def send(self, job: "Job", root: Path) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the listener reports the death
            _send(self._process.stdin, cloudpickle.dumps((job, root)))  # a task of a script or notebook too

    def stop(self) -> int:
        """Returns the exit status."""
        assert self._process.stdin
        self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()
        return self._process.wait()

    def _listen(self, inbox: "SimpleQueue[tuple[Worker, Any]]") -> None:
        assert self._process.stdout
        try:
            with self._process.stdout as stream, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    inbox.put((self, pickle.load(stream)))
        finally:
            inbox.put((self, None))


def serve() -> None:
    """A worker's whole life."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a task prints or reads must stay out of the conversation.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(requests, jobs), daemon=True).start()

    from ..shard import build_shard

    def reply(message: object) -> None:
        try:
            _send(replies, message)
        except BrokenPipeError:
            os._exit(1)

    while True:
        try:
            job, root = pickle.loads(jobs.get())
            reply(build_shard(job, root, advance=reply))
        except Exception as error:
            reply(_portable(error))


def _receive(requests: IO[bytes], jobs: "SimpleQueue[bytes]") -> None:
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        os._exit(0)  # the parent is gone


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _portable(error: Exception) -> Exception:
    """The error with its traceback as a note, in a form that survives pickling."""
    trace = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(repr(error))
    copy.add_note(f"In a worker:\n{trace}")
    return copy
