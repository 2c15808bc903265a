"""`build_shard` on Ray: the cluster at RAY_ADDRESS, or else a private one that talks to this machine alone."""

import logging
import os
import site
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import PixelWorldError, UsageError, import_extra
from ..release.manifest import Shard
from ..release.store import STATE
from ..scoring.host import available_cores
from .shard import Job, build_shard
from .workers import ATTEMPTS, ONE_THREAD, Advance, Outcomes, worker_death

# Despite its name, Ray reads the second variable everywhere: with 0 it listens on loopback only.
_PRIVATE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def load_ray() -> Any:
    with _environment({} if (os.environ.get("RAY_ADDRESS") or "local") != "local" else _PRIVATE):
        return import_extra("ray", "ray", "--executor ray")


def run_on_ray(
    jobs: Sequence[Job], wanted: Callable[[Job], bool], root: Path, workers: int | None, advance: Advance
) -> Outcomes:
    """Yield each job that is still wanted when its turn comes, with its shard or its error."""
    ray, waiting, root = load_ray(), filter(wanted, jobs), root.absolute()
    with _cluster(ray, workers):
        remote = ray.remote(num_cpus=1, max_retries=ATTEMPTS - 1)(_try_shard)
        running: dict[Any, Job] = {}
        try:
            while True:
                # A short queue keeps every core busy, lets a cluster grow, and holds few jobs in memory.
                room = workers or 2 * int(ray.cluster_resources().get("CPU", 1))
                running |= {remote.remote(job, root): job for job in islice(waiting, max(room - len(running), 0))}
                if not running:
                    return
                for reference in ray.wait(list(running))[0]:
                    job = running.pop(reference)
                    try:
                        outcome = ray.get(reference)
                    except ray.exceptions.RayError as error:
                        raise worker_death(job, str(error).strip().splitlines()[-1]) from error
                    advance(job, job.records)
                    yield job, outcome
        finally:
            for reference in running:
                ray.cancel(reference, force=True)


def _try_shard(job: Job, root: Path) -> Shard | Exception:
    # Errors travel as values, so that Ray's own are the only ones raised.
    if not (root / STATE).is_dir():
        return UsageError(f"a Ray worker cannot see {root}. --out must be a folder that every node shares.")
    try:
        return build_shard(job, root)
    except Exception as error:
        return error


@contextmanager
def _cluster(ray: Any, cores: int | None) -> Iterator[None]:
    if ray.is_initialized():
        yield
        return
    address = os.environ.get("RAY_ADDRESS") or "local"
    with tempfile.TemporaryDirectory(prefix="pixelworld-ray-") as home:
        try:
            if address == "local":
                _start_private(ray, Path(home), cores or available_cores())
            else:
                _connect(ray, address)
            yield
        finally:
            ray.shutdown()


def _connect(ray: Any, address: str) -> None:
    try:
        ray.init(address=address, logging_level=logging.WARNING)
    except (ConnectionError, ValueError) as error:
        raise UsageError(f"no Ray cluster answers at RAY_ADDRESS={address}: {error} Mend it, or unset it.") from error


def _start_private(ray: Any, home: Path, cores: int) -> None:
    # Even with usage statistics off, Ray asks the cloud providers' metadata addresses where it runs,
    # unless the home folder holds a cluster file. So its processes get a home that does.
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    with _environment({**_PRIVATE, **ONE_THREAD, "HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}):
        for attempt in range(1, ATTEMPTS + 1):
            try:
                ray.init(
                    address="local",
                    num_cpus=cores,
                    num_gpus=0,
                    include_dashboard=False,
                    object_store_memory=100 << 20,  # shards go to disk, never through Ray
                    logging_level=logging.WARNING,
                )
                return
            except Exception as error:  # Ray has no narrower one, and its start times out on a busy machine
                ray.shutdown()
                if attempt == ATTEMPTS:
                    raise PixelWorldError(f"Ray did not start: {error} Try again, or use --executor local.") from error


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
