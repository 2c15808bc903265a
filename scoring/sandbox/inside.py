"""The script that a sandboxed process runs: confine itself, run the job on its standard input, and report."""

import json
import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any


def main() -> None:
    if TYPE_CHECKING:
        from . import confinement, plotted
    else:
        import confinement
        import plotted

    job = json.load(sys.stdin)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.path[:] = [*sys.path[1:], *(path for path in job["libraries"] if path not in sys.path)]
    # Kept here, since the program may replace what the modules hold.
    write, leave, dumps, pid = os.write, os._exit, json.dumps, os.getpid()

    def report(**facts: Any) -> None:
        if os.getpid() == pid:
            write(job["report"], f"\n{job['token']}{dumps(facts)}\n".encode())

    guards = confinement.confine(**job["limits"])
    memory = job["limits"]["memory"]
    report(starved=not confinement.can_have(memory))
    read_chart = plotted.watch(job["chart_type"]) if job["chart_type"] else None
    report(guards=guards)

    # A solution's own demonstration stays out of the tests, while a chart's script is meant to be run.
    module = sys.modules.setdefault("solution", ModuleType("__main__" if read_chart else "solution"))
    try:
        for step in job["steps"]:
            exec(compile(step, "<program>", "exec"), vars(module))
    except BaseException as error:
        report(error=f"{type(error).__name__}: {error}".rstrip(": ")[:300])
        if isinstance(error, MemoryError) and not confinement.can_have(memory):
            report(starved=True)
    else:
        report(error="", plotted=read_chart() if read_chart else None)
    leave(0)


if __name__ == "__main__":
    main()
