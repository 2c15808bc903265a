"""The script that a sandboxed process runs. It forks a judge, and both confine themselves.

Only the judge reads the job and writes the report, so the program can neither see its tests nor claim a pass.
"""

import ast
import builtins
import contextlib
import json
import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import confinement, link, plotted
else:
    import confinement
    import link
    import plotted


def main() -> None:
    setup = json.loads(sys.argv[1])
    sys.path[:] = [*sys.path[1:], *(path for path in setup["libraries"] if path not in sys.path)]
    to_program, to_judge = os.pipe(), os.pipe()
    is_judge = os.fork() == 0
    incoming, outgoing = (to_judge, to_program) if is_judge else (to_program, to_judge)
    os.close(incoming[1])
    os.close(outgoing[0])
    ends = os.fdopen(incoming[0]), os.fdopen(outgoing[1], "w")
    job = json.load(sys.stdin) if is_judge else {}
    if not is_judge:
        os.close(setup["report"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    guards = confinement.confine(**setup["limits"])
    with contextlib.suppress(link.Gone, BrokenPipeError):
        if is_judge:
            _judge(link.Link(*ends, link.CALLS), job, setup, guards)
        else:
            _be_the_program(*ends, setup["chart_type"])
    os._exit(0)


def _be_the_program(incoming: Any, outgoing: Any, chart_type: str | None) -> None:
    # A solution's own demonstration stays out of the tests, while a chart's script is meant to be run.
    module = sys.modules.setdefault("solution", ModuleType("__main__" if chart_type else "solution"))
    names = vars(module)
    operations: link.Operations = {
        "chart": plotted.watch(chart_type) if chart_type else lambda: None,
        "ready": lambda: None,
        "run": lambda step: exec(compile(step, "<program>", "exec"), names),
        "defined": lambda wanted: {name: names[name] for name in wanted if name in names},
    }
    link.Link(incoming, outgoing, {**link.EVERYTHING, **operations}).serve()


def _judge(program: link.Link, job: dict[str, Any], setup: dict[str, Any], guards: list[str]) -> None:
    def report(**facts: Any) -> None:
        os.write(setup["report"], f"{json.dumps(facts)}\n".encode())

    memory = setup["limits"]["memory"]
    report(starved=not confinement.can_have(memory))
    program.ask("ready")
    report(guards=guards)
    try:
        for step in job["steps"]:
            program.ask("run", step)
        _run_tests(program, **job["tests"])
        values = program.ask("chart")
        report(error="", plotted=values and [float(value) for value in values])
    except Exception as error:
        starved = {"starved": True} if isinstance(error, MemoryError) and not confinement.can_have(memory) else {}
        report(error=f"{type(error).__name__}: {error}".rstrip(": ")[:300], **starved)


def _run_tests(program: link.Link, assertions: str, helpers: str) -> None:
    """Run the assertions. From the program they take only names that neither Python nor the helpers define."""
    names: dict[str, Any] = {"__name__": "solution"}
    exec(helpers, names)
    nodes = list(ast.walk(tree := ast.parse(assertions)))
    dotted = {node.value.id for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)}
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    wanted = {node.id for node in nodes if isinstance(node, ast.Name)} - names.keys()
    defined = program.ask("defined", sorted(wanted))
    modules = (dotted & sys.stdlib_module_names) - own  # tests may count on the program's `import math`
    offered = {name: defined[name] for name in wanted - modules if name in defined}
    # A few tasks ask for a function with a built-in name, such as `sum`.
    names |= {name: value for name, value in offered.items() if name not in vars(builtins)} or offered
    names |= {name: __import__(name) for name in modules & wanted}
    exec(compile(tree, "<tests>", "exec"), names)


if __name__ == "__main__":
    main()
