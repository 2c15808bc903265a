"""Builds shards in this process, or in worker processes that cannot outlive it.

`multiprocessing` would import the caller's main script in every worker, and its workers survive a killed parent.
These are plain interpreters that talk in pickles over their standard streams, and exit when their input closes.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

import cloudpickle

from ..errors import PixelWorldError
from ..progress import log
from ..release.manifest import Shard
from ..scoring.host import available_cores
from .shard import Job, build_shard

Outcomes = Generator[tuple[Job, Shard | Exception], None, None]
Advance = Callable[[Job, int], None]  # hears how many more of a job's records are done; fewer when it starts again

ATTEMPTS = 3  # for a shard whose worker dies
# Each worker has one core. Thread pools sized for the whole machine would only fight over it.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "ARROW_IO_THREADS"), "1")

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def run_locally(
    jobs: Sequence[Job], wanted: Callable[[Job], bool], root: Path, workers: int | None, advance: Advance
) -> Outcomes:
    """Yield each job that is still wanted when its turn comes, with its shard or its error."""
    count = min(len(jobs), workers or min(available_cores(), int(sum(map(_seconds, jobs)))))
    if count > 1 and all(_can_travel(job) for job in {job.task.name: job for job in jobs}.values()):
        yield from _run_in_workers(filter(wanted, jobs), count, root.absolute(), advance)
        return
    for job in filter(wanted, jobs):
        outcome: Shard | Exception
        try:
            outcome = build_shard(job, root, partial(advance, job))
        except Exception as error:
            outcome = error
        yield job, outcome


def _seconds(job: Job) -> float:
    """Return roughly how long a job takes. A worker needs a second to start, so each should have that much to do."""
    if job.maker.style.table_engine == "dataframe_image":
        return job.records
    pictures = 0 if job.files.sample else job.task.row_bytes / 1e8
    style = job.maker.style
    page = 0.03 if style.latex or style.scan or style.handwriting else 0.003
    return job.records * (pictures + (0.0001 if job.maker.modality == "text" else page))


def _can_travel(job: Job) -> bool:
    try:
        cloudpickle.dumps(job)
    except Exception as error:  # a user's task may hold anything, such as an open connection
        log.warning(f"One process builds everything, since {job.task.name} cannot be sent to workers: {error}.")
        return False
    return True


def _run_in_workers(jobs: Iterator[Job], count: int, root: Path, advance: Advance) -> Outcomes:
    inbox: SimpleQueue[tuple[Worker, Any]] = SimpleQueue()
    running: dict[Worker, Job | None] = {}
    done: Counter[Worker] = Counter()
    deaths: Counter[str] = Counter()

    def assign(worker: Worker, job: Job | None) -> None:
        running[worker], done[worker] = job, 0
        if job:
            worker.send(job, root)

    try:
        for _ in range(count):
            assign(Worker(inbox), next(jobs, None))
        while any(running.values()):
            worker, message = inbox.get()
            if (job := running[worker]) is None:
                continue
            if isinstance(message, int):
                done[worker] += message
                advance(job, message)
            elif message is not None:
                yield job, message
                assign(worker, next(jobs, None))
            else:
                del running[worker]
                status = worker.stop()
                deaths[job.path] += 1
                if deaths[job.path] == ATTEMPTS:
                    raise worker_death(job, f"exit status {status}")
                advance(job, -done[worker])
                log.warning(f"A worker died (exit status {status}). A new one builds its shard again.")
                assign(Worker(inbox), job)
    finally:
        for worker in running:
            worker.stop()


def worker_death(job: Job, cause: str) -> PixelWorldError:
    return PixelWorldError(
        f"{ATTEMPTS} workers died ({cause}) while building records {job.indices[0]} to {job.indices[-1]} of "
        f"{job.task.name}/{job.part.subset}/{job.part.split}. If memory ran out, use fewer --workers. "
        "Finished shards are kept: run the same command to go on."
    )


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

    def send(self, job: Job, root: Path) -> None:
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
