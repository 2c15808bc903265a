"""Which tasks, and which of their subsets, the names given to `render` stand for."""

import os
from collections.abc import Sequence

from ..errors import UsageError
from ..release.manifest import ONLY_SUBSET, slug
from ..tasks.base import Task
from ..tasks.registry import GROUPS, TASKS, is_built_in, select
from ..tasks.user_file import task_fault
from .settings import TaskName


def choose_tasks(
    names: Sequence[TaskName], subsets: Sequence[str] = (), source: str = "hub"
) -> tuple[list[Task], dict[str, list[str]]]:
    """Return the tasks, each once, and the subsets of those that are not wanted whole."""
    tasks: dict[str, Task] = {}
    wanted: dict[str, list[str]] = {}
    for name in names:
        for task, own in _expand(name, subsets, source):
            if tasks.setdefault(task.name, task) != task and not _same_file(tasks[task.name], task):
                raise UsageError(f"two tasks share the name {task.name}. Rename one.")
            wanted.setdefault(task.name, []).extend(own)
    found = {slug(subset) for own in wanted.values() for subset in own}
    if unknown := [subset for subset in subsets if slug(subset) not in found]:
        raise UsageError(f"none of the tasks has a subset {unknown[0]!r}. `pixelworld list TASK` names its subsets.")
    partial = {name: own for name, own in wanted.items() if set(own) != set(_usual_subsets(tasks[name]))}
    return list(tasks.values()), partial


def _expand(name: TaskName, subsets: Sequence[str], source: str) -> list[tuple[Task, list[str]]]:
    if isinstance(name, Task):
        if not is_built_in(name) and (fault := task_fault(name, [*TASKS, *GROUPS])):
            raise UsageError(f"the task {name.name!r} {fault}.")
        tasks = [name]
    elif named := _named_subset(os.fspath(name)):
        return [named]
    else:
        tasks = select([os.fspath(name)], source)
    slugs = set(map(slug, subsets))
    chosen = [
        (task, [own for own in _subsets(task) if slug(own) in slugs] if slugs else _usual_subsets(task))
        for task in tasks
    ]
    if len(tasks) == 1 and subsets and not chosen[0][1]:
        raise _unknown_subset(tasks[0], subsets[0])
    return [(task, own) for task, own in chosen if own or not subsets]


def _named_subset(name: str) -> tuple[Task, list[str]] | None:
    """A name such as glue_sst2, which is how that subset's configs start."""
    owner = max((task for task in TASKS if name.startswith(f"{task}_")), key=len, default=None)
    if owner is None or name in TASKS or name in GROUPS or name.endswith(".py"):
        return None
    task, asked = TASKS[owner], name.removeprefix(f"{owner}_")
    if found := [subset for subset in _subsets(task) if slug(subset) == slug(asked)]:
        return task, found
    raise _unknown_subset(task, asked)


def _subsets(task: Task) -> list[str]:
    return list(dict.fromkeys(part.subset for part in task.parts))


def _usual_subsets(task: Task) -> list[str]:
    return list(dict.fromkeys(part.subset for part in task.parts if not part.withdrawn))


def _same_file(first: Task, second: Task) -> bool:
    return first.origin is not None and first.origin == second.origin


def _unknown_subset(task: Task, asked: str) -> UsageError:
    known = [slug(subset) for subset in _subsets(task) if subset != ONLY_SUBSET]
    hint = f"Its subsets: {', '.join(known)}." if known else f"It has none: name {task.name} alone."
    return UsageError(f"{task.name} has no subset {asked!r}. {hint}")
