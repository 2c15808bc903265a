"""How many programs or workers can run side by side."""

import os


def available_cores() -> int:
    """The cores that this process may use, which under Slurm or in a container are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
