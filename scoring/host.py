"""The machine that grades: its cores, and its failures, which say nothing about a reply."""

import os

from ..errors import PixelWorldError


class HostError(PixelWorldError):
    """The machine lacked the memory for a process, or something outside killed it."""


def available_cores() -> int:
    """Return the cores that this process may use, which under Slurm or in a container are not all of them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
