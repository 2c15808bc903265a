"""Runs a user's Python file and takes the tasks that it defines."""

import hashlib
import re
import sys
import traceback
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import get_args

from ..errors import UsageError
from ..files import file_sha256
from .base import Modality, Origin, PromptKind, Task

# Names become config names, ids and paths.
_NAME = re.compile(r"[a-z][a-z0-9_]*")
_SUBSET = re.compile(r"[a-z0-9][a-z0-9_]*")

_helpers: dict[Origin, dict[Path, str | None]] = {}  # the modules that a task's file imported from beside it


def load_tasks(path: Path, reserved: Collection[str]) -> list[Task]:
    """The file's `TASK`, or its list `TASKS`."""
    path = path.expanduser().resolve()
    try:
        code = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read the task file {path}: {error.strerror}.") from error
    origin = Origin(path, hashlib.sha256(code).hexdigest()[:16])
    module = _run(code, origin)
    found = [module.TASK] if hasattr(module, "TASK") else getattr(module, "TASKS", None)
    if not isinstance(found, list | tuple) or not found or not all(isinstance(task, Task) for task in found):
        raise UsageError(f"{path} defines no task. It must set TASK = pixelworld.Task(...), or TASKS to a list.")
    for task in found:
        if fault := task_fault(task, reserved):
            raise UsageError(f"{path}: task {task.name!r} {fault}.")
    if len({task.name for task in found}) < len(found):
        raise UsageError(f"{path}: two tasks share a name. Rename one.")
    return [_anchored(task, origin) for task in found]


def helpers_digest(origin: Origin) -> str | None:
    """Of the modules beside the task's file that it imported, as they were then."""
    digests = list(_helpers.get(origin, {}).values())
    return hashlib.sha256(repr(digests).encode()).hexdigest() if digests else None


def _digests(files: Iterable[Path]) -> dict[Path, str | None]:
    return {file: file_sha256(file) if file.is_file() else None for file in files}


def _run(code: bytes, origin: Origin) -> ModuleType:
    # Compiled from the bytes that were hashed: Python's own cache misses an edit within the same second.
    name = "pixelworld_task_" + hashlib.sha256(bytes(origin.path) + code).hexdigest()[:16]
    if name in sys.modules and (helpers := _helpers.get(origin, {})) == _digests(helpers):
        return sys.modules[name]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(origin.path)
    try:
        with _neighbours(origin):
            exec(compile(code, origin.path, "exec", dont_inherit=True), module.__dict__)
    except Exception as error:
        del sys.modules[name]
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == module.__file__
        ]
        place = f"{origin.path}, line {lines[-1]}" if lines else origin.path
        raise UsageError(f"{place}: {type(error).__name__}: {error}") from error
    return module


@contextmanager
def _neighbours(origin: Origin) -> Iterator[None]:
    """The folder's modules can be imported, and are then forgotten: another task may have a `helper` of its own."""
    folder, known = origin.path.parent, set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        new = set(sys.modules) - known
        own = {name for name in new if "." not in name and _lies_in(sys.modules[name], folder)}
        helpers = [sys.modules.pop(name) for name in sorted(new) if name.partition(".")[0] in own]
        _helpers[origin] = _digests(Path(file) for module in helpers if (file := getattr(module, "__file__", None)))
        if str(folder) in sys.path:
            sys.path.remove(str(folder))


def _lies_in(module: ModuleType, folder: Path) -> bool:
    spec = getattr(module, "__spec__", None)
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return any(place and Path(place).parent == folder for place in places)


def task_fault(task: Task, reserved: Collection[str]) -> str | None:
    """What is wrong with a user's task, as the rest of a sentence that starts with its name."""
    if not _NAME.fullmatch(task.name):
        return "needs a name of lower-case letters, digits and underscores that starts with a letter"
    if task.name in reserved:
        return "has the name of a built-in task or group; choose another"
    if not (task.upstream.repo or task.upstream.generated) and task.upstream.folder is None:
        return 'needs Upstream(repo="owner/name") or Upstream(folder="path")'
    if not task.modalities or not set(task.modalities) <= set(get_args(Modality)):
        return f"needs a list of modalities out of {', '.join(get_args(Modality))}"
    if task.default_prompt not in get_args(PromptKind):
        return "needs 'direct' or 'cot' as its default_prompt"
    if not task.parts:
        return "has no parts"
    if len({(part.subset, part.split) for part in task.parts}) < len(task.parts):
        return "has two parts of the same subset and split; list both sets of files in one part"
    for part in task.parts:
        if isinstance(part.files, str) or isinstance(part.columns, str) or not (part.files or task.upstream.generated):
            return 'needs lists for a part\'s files and columns, as in files=["test.jsonl"]'
        if not _SUBSET.fullmatch(part.subset):
            return f"has the subset {part.subset!r}; use lower-case letters, digits and underscores"
        if part.split not in ("test", "train"):
            return f"has the split {part.split!r}; use 'test' or 'train', and give upstream's name as source_split"
    return None


def _anchored(task: Task, origin: Origin) -> Task:
    upstream = task.upstream
    if upstream.folder is not None:
        upstream = replace(upstream, folder=origin.path.parent / Path(upstream.folder).expanduser())
    return replace(task, upstream=upstream, origin=origin)
