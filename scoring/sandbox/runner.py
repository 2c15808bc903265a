"""Run one program in a process and a folder of its own. docs/scoring.md says what this does not protect against."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ...errors import PixelWorldError, UsageError
from ..host import HostError

GUARDS = ("network", "processes", "reads", "writes")

_LONGEST_WAIT = 20  # times the limit, however busy the machine is
_WAIT_IF_LOAD_IS_UNKNOWN = 3
_NO_MEMORY = re.compile(r"MemoryError|allocat|failed to map segment|can't start new thread", re.I)


@dataclass(frozen=True)
class Limits:
    seconds: int = 10
    memory: int = 2 * 2**30
    file_size: int = 16 * 2**20  # of each file, and of what is printed


@dataclass(frozen=True)
class Tests:
    """Code that runs in a process of its own, out of the program's reach, and calls what the program defines."""

    assertions: str = ""
    helpers: str = ""  # runs first; the program cannot replace what this defines


@dataclass(frozen=True)
class Outcome:
    error: str  # "" only if every step ran to its end
    plotted: list[float] | None = None
    guards: tuple[str, ...] = ()  # those of GUARDS that the kernel enforced


def run_program(
    steps: Sequence[str],
    limits: Limits | None = None,
    files: Mapping[str, bytes] | None = None,
    chart_type: str | None = None,
    tests: Tests | None = None,
) -> Outcome:
    """Run the steps in one namespace, beside `files`, and then the tests. With `chart_type`, read their chart.

    Raises HostError where the machine, and no limit of ours, ended the program.
    """
    if os.name != "posix":
        raise UsageError("model-written code can be run on Linux and macOS only. On Windows, use WSL.")
    limits = limits or Limits()
    with (
        tempfile.TemporaryDirectory(prefix="pixelworld-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as job,
        tempfile.TemporaryFile() as printed,
        tempfile.TemporaryFile() as report,
    ):
        for name, content in (files or {}).items():
            Path(folder, name).write_bytes(content)
        libraries = [path for path in sys.path if path.endswith("-packages")]
        setup = {"chart_type": chart_type, "libraries": libraries, "limits": asdict(limits), "report": report.fileno()}
        job.write(json.dumps({"steps": list(steps), "tests": asdict(tests or Tests())}).encode())
        job.seek(0)
        process = subprocess.Popen(
            [sys.executable, "-s", "-B", Path(__file__).with_name("inside.py"), json.dumps(setup)],
            stdin=job,
            stdout=printed,
            stderr=printed,
            pass_fds=[report.fileno()],
            cwd=folder,
            env=_environment(folder),
            start_new_session=True,
        )
        in_time = _wait(process, limits.seconds)
        report.seek(0)
        said = {name: fact for line in report if line.endswith(b"\n") for name, fact in json.loads(line).items()}
        printed.seek(max(0, printed.seek(0, os.SEEK_END) - 1000))
        last_line = printed.read().decode(errors="replace").strip().rpartition("\n")[2]
        if in_time and (cause := _fault_of_the_host(said, process.returncode, last_line)):
            raise HostError(cause)
        if in_time and "guards" not in said and steps:
            run_program([], limits, files, chart_type)  # raises if the fault is not the program's
        elif in_time and "guards" not in said:
            raise PixelWorldError(f"the sandbox could not start ({last_line}). Mend that, or leave out --run-code.")
    guards = tuple(said.get("guards", ()))
    if "error" in said:
        return Outcome(said["error"], said.get("plotted"), guards)
    if not in_time or process.returncode == -signal.SIGXCPU:
        return Outcome(f"timed out after {limits.seconds} s", guards=guards)
    return Outcome(f"the program ended early, with status {process.returncode}", guards=guards)


@cache
def missing_guards() -> tuple[str, ...]:
    """Return what the kernel of this machine cannot enforce."""
    try:
        enforced = run_program([]).guards
    except (HostError, OSError):  # no program runs either, and their grades say so
        return ()
    return tuple(guard for guard in GUARDS if guard not in enforced)


def _fault_of_the_host(said: Mapping[str, Any], status: int, last_line: str) -> str:
    """Name the machine's fault, if any. Our own limit of memory kills nothing, and a program can send no signal."""
    if "error" not in said and status == -signal.SIGKILL:
        return "the program was killed from outside, as happens when the machine runs out of memory"
    if said.get("starved", True) and _NO_MEMORY.search(said.get("error", last_line)):
        return "the machine lacked the memory to run the program"
    return ""


def _environment(folder: str) -> dict[str, str]:
    return {
        **dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), folder),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONUTF8"), "1"),
        # Some builds of Python cannot start without it.
        **{name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
        "PATH": os.defpath,
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "Agg",
        "MALLOC_ARENA_MAX": "1",  # each arena reserves address space, which the memory limit counts
        "ARROW_DEFAULT_MEMORY_POOL": "system",  # likewise
    }


def _wait(process: subprocess.Popen[bytes], seconds: int) -> bool:
    """Return whether the process ended in time. Either way, nothing of its group is left."""
    start = time.monotonic()
    try:
        # After Ctrl-C, the main thread must not have to wait for the others' programs.
        while threading.main_thread().is_alive():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
                return True
            elapsed, queued = time.monotonic() - start, _seconds_queued(process.pid)
            counted = elapsed / _WAIT_IF_LOAD_IS_UNKNOWN if queued is None else elapsed - queued
            # The kernel stops a busy program at its limit. This stops one that sleeps.
            if counted > seconds + 1 or elapsed > seconds * _LONGEST_WAIT:
                break
        return False
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _seconds_queued(pid: int) -> float | None:
    """Return how long the process has waited for a core, which is not its fault."""
    try:
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[1]) / 1e9 or None
    except (OSError, IndexError, ValueError):
        return None
