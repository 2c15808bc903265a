"""What every executor shares."""

from collections.abc import Callable, Generator, Sequence

from ...errors import PixelWorldError
from ...release.manifest import Shard
from ..options import Options
from ..progress import Progress
from ..shard import Job

Outcomes = Generator[tuple[Job, Shard | Exception], None, None]
Executor = Callable[[Sequence[Job], Callable[[Job], bool], Options, Progress], Outcomes]

ATTEMPTS = 3  # for a shard whose worker dies


def worker_death(job: Job, cause: str) -> PixelWorldError:
    return PixelWorldError(
        f"{ATTEMPTS} workers died ({cause}) while building records {job.start} to {job.stop} of "
        f"{job.task.name}/{job.part.subset}/{job.part.split}. If memory ran out, use fewer --workers. "
        "Finished shards are kept: run the same command to go on."
    )
