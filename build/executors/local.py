"""`build_shard` in this process, or in a pool of worker processes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from queue import SimpleQueue
from typing import Any

import cloudpickle

from ...release.manifest import Shard
from ...scoring.cores import available_cores
from ..options import Options
from ..progress import Progress
from ..shard import Job, build_shard
from .base import ATTEMPTS, Outcomes, worker_death
from .workers import Worker


def run_locally(jobs: Sequence[Job], wanted: Callable[[Job], bool], options: Options, progress: Progress) -> Outcomes:
    count = min(len(jobs), options.workers or min(available_cores(), int(sum(map(_seconds, jobs)))))
    if count > 1 and all(_can_travel(job, progress) for job in {job.task.name: job for job in jobs}.values()):
        yield from _run_in_workers(filter(wanted, jobs), count, options, progress)
        return
    for job in filter(wanted, jobs):
        outcome: Shard | Exception
        try:
            outcome = build_shard(job, options.out, partial(progress.advanced, job))
        except Exception as error:
            outcome = error
        yield job, outcome


def _seconds(job: Job) -> float:
    """Roughly. A worker takes about a second to start, so each should have that much to do."""
    if job.maker.style.table_engine == "dataframe_image":
        return job.records
    pictures = 0 if job.files.sample else job.task.row_bytes / 1e8
    return job.records * (pictures + (0.0001 if job.maker.modality == "text" else 0.003))


def _can_travel(job: Job, progress: Progress) -> bool:
    try:
        cloudpickle.dumps(job)
    except Exception as error:  # a user's task may hold anything, such as an open connection
        progress.note(f"One process builds everything, since {job.task.name} cannot be sent to workers: {error}.")
        return False
    return True


def _run_in_workers(jobs: Iterator[Job], count: int, options: Options, progress: Progress) -> Outcomes:
    inbox: SimpleQueue[tuple[Worker, Any]] = SimpleQueue()
    running: dict[Worker, Job | None] = {}
    done: Counter[Worker] = Counter()
    deaths: Counter[str] = Counter()

    def assign(worker: Worker, job: Job | None) -> None:
        running[worker], done[worker] = job, 0
        if job:
            worker.send(job, options.out.absolute())

    try:
        for _ in range(count):
            assign(Worker(inbox), next(jobs, None))
        while any(running.values()):
            worker, message = inbox.get()
            if (job := running[worker]) is None:
                continue
            if isinstance(message, int):
                done[worker] += message
                progress.advanced(job, message)
            elif message is not None:
                yield job, message
                assign(worker, next(jobs, None))
            else:
                del running[worker]
                status = worker.stop()
                deaths[job.path] += 1
                if deaths[job.path] == ATTEMPTS:
                    raise worker_death(job, f"exit status {status}")
                progress.advanced(job, -done[worker])
                progress.note(f"A worker died (exit status {status}). A new one builds its shard again.")
                assign(Worker(inbox), job)
    finally:
        for worker in running:
            worker.stop()
