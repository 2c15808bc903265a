"""Every task by name, and the tasks in a user's own file."""

import copyreg
import difflib
import importlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import UsageError
from .base import Task
from .user_file import load_tasks

PAPER = (
    *("glue", "superglue", "mmlu_pro", "arc", "gsm8k", "mbpp", "tablebench"),
    *("mathverse", "mmmu_pro", "slidevqa", "wiki_ss"),
)
PIXEL_REASONER = ("vstar", "tallyqa", "mvbench", "infovqa")
READING = ("lookup", "needle", "xquad")
_OTHERS = ("mgsm", "humaneval", "math500", "mmlu", "squad_v2", "cruxeval", "longbench")
GROUPS = {
    "paper": PAPER,
    "pixel_reasoner": PIXEL_REASONER,
    "reading": READING,
    "all": PAPER + PIXEL_REASONER + READING + _OTHERS,
}
# These are built only when named: one is gated and needs an extra, and the other is very large.
_NAMES = (*GROUPS["all"], "slidevqa_ocr", "original")
LM_EVAL = "lm-eval:"


class _BuiltInTasks(Mapping[str, Task]):
    """Imports a task's module when the task is first asked for."""

    def __getitem__(self, name: str) -> Task:
        if name not in self:
            raise KeyError(name)
        task: Task = importlib.import_module(f".benchmarks.{name}", __package__).TASK
        return task

    def __contains__(self, name: object) -> bool:
        return name in _NAMES

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


TASKS: Mapping[str, Task] = _BuiltInTasks()


def select(names: Sequence[str] = (), source: str | Path = "hub") -> list[Task]:
    """The tasks that names, groups and paths of Python files stand for, each once. The paper's if none is given.

    `source` is where lm-evaluation-harness finds the data of a task named `lm-eval:...`, which it loads at once.
    """
    chosen: dict[str, Task] = {}
    for name in names or ["paper"]:
        for task in _expand(name, source):
            first = chosen.setdefault(task.name, task)
            if reference(first) != reference(task):
                raise UsageError(f"two tasks share a name: {reference(first)} and {reference(task)}. Rename one.")
    return list(chosen.values())


def is_registered(task: Task) -> bool:
    return task.origin is not None or (task.name in TASKS and TASKS[task.name] is task)


def is_built_in(task: Task) -> bool:
    """True for a copy too, such as one with fewer modalities, as long as its rows come from the same code."""
    return task.name in TASKS and row_code(task) == row_code(TASKS[task.name])


def row_code(task: Task) -> tuple[object, ...]:
    """What turns the task's files into examples."""
    return task.convert, task.reader, task.further_files, task.record_files, task.instruction_pattern


def reference(task: Task) -> str:
    """A string from which `resolve` gets the task back in another process."""
    return f"{task.origin.path}::{task.origin.digest}::{task.name}" if task.origin else task.name


def resolve(task_reference: str) -> Task:
    if task_reference in TASKS:
        return TASKS[task_reference]
    path = task_reference.rsplit("::", 2)[0]
    for task in _expand(path):
        if reference(task) == task_reference:
            return task
    raise UsageError(f"{path} was edited while its task was being built. Run the command again.")


def _expand(name: str, source: str | Path = "hub") -> list[Task]:
    if name.startswith(LM_EVAL):
        from .lm_eval import load_task

        return [load_task(name.removeprefix(LM_EVAL), source)]
    if name.endswith(".py"):
        return load_tasks(Path(name), reserved=[*TASKS, *GROUPS])
    if name in GROUPS:
        return [TASKS[member] for member in GROUPS[name]]
    if name in TASKS:
        return [TASKS[name]]
    nearest = difflib.get_close_matches(name.lower(), [*TASKS, *GROUPS], n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    raise UsageError(
        f"there is no task {name!r}.{hint} Tasks: {', '.join(TASKS)}. Groups: {', '.join(GROUPS)}. "
        "A task of your own is given as the path of its .py file, and one of lm-evaluation-harness as lm-eval:NAME."
    )


def _reduce(task: Task) -> str | tuple[Any, ...]:
    """A registered task travels to a worker by reference: a user's file is not a module that it could import."""
    return (resolve, (reference(task),)) if is_registered(task) else task.__reduce_ex__(2)


copyreg.pickle(Task, _reduce)
