"""Whole builds: two workers against one, and the peak memory of any process at ten times the rows."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from pixelworld.tables import Table

from .data import source_name


class Build(NamedTuple):
    seconds: float
    megabytes: float


def build(limit: int, workers: int) -> Build:
    with tempfile.TemporaryDirectory() as out:
        flags = ["--tasks", "glue", "--source", source_name(), "--limit", limit, "--workers", workers, "--out", out]
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "pixelworld", "render", *map(str, flags)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        # The usage covers the process and the workers that it waited for; its peak is the largest one's.
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"The build failed. Run it to see why: {' '.join(map(str, process.args))}")  # type: ignore[arg-type]
        return Build(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def main() -> None:
    one, two, small = build(5500, 1), build(5500, 2), build(250, 2)
    rows = [
        ["2 workers against 1", f"{one.seconds / two.seconds:.2f}x ({two.seconds:.1f} s and {one.seconds:.1f} s)"],
        ["Peak memory of any process, at `--limit 250`", f"{small.megabytes:.0f} MB"],
        ["The same at `--limit 5500`", f"{two.megabytes:.0f} MB"],
    ]
    header = ["Building GLUE", "Result"]
    print(Table(header, rows, "Workers and memory").markdown())


if __name__ == "__main__":
    main()
