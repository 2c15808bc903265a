"""`pixelworld.render`: benchmarks become a release."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from ..errors import UsageError
from ..renderers.style import Style
from ..tasks.sources.fetching import open_source
from ..tasks.wording import PromptName
from ..vision.profiles.lookup import Model, load_profile
from .environment import code_digest
from .flags import StyleChanges, listed, make_options, named
from .pipeline import build_release
from .progress import Progress, Report
from .selection import TaskName, choose_tasks


def render(
    tasks: TaskName | Iterable[TaskName] = "paper",
    *,
    subsets: str | Iterable[str] = (),
    source: str | Path = "hub",
    revision: Mapping[str, str] | Iterable[str] | str = (),
    out: str | Path = "pixelworld",
    splits: str | Iterable[str] = "test",
    prompt: PromptName | None = None,
    instruction: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    style: str | Path | Style = "paper",
    set: StyleChanges = (),
    table_engine: str | None = None,
    model: Model | None = None,
    workers: int | None = None,
    shard: str | tuple[int, int] | None = None,
    executor: Literal["local", "ray"] = "local",
    strict: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Build tasks into the release at `out`, beside what it holds already. The keywords are the command's flags.

    `tasks` are names of tasks, subsets (`glue_sst2`) or groups, paths of .py files, or `Task` objects. `set` and
    `revision` are dicts, or `KEY=VALUE` strings. A task that fails does not stop the others: it is named in the
    result, whose `check()` raises. Nothing is printed; `progress` hears what happens.
    """
    if not (names := named(tasks)):
        raise UsageError("there is nothing to build. Name a task with --tasks.")
    chosen, partial = choose_tasks(names, [str(subset) for subset in named(subsets)])
    revisions = _revisions(revision)
    if unknown := sorted(revisions.keys() - {task.name for task in chosen}):
        raise UsageError(f"--revision names {unknown[0]}, which is not one of --tasks.")
    options = make_options(
        out=out,
        splits=splits,
        subsets=partial,
        code={task.name: digest for task in chosen if (digest := code_digest(task))},
        prompt=prompt,
        instruction=instruction,
        limit=limit,
        seed=seed,
        style=style,
        set=set,
        table_engine=table_engine,
        model=None if model is None else load_profile(model),
        workers=workers,
        shard=shard,
        executor=executor,
        strict=strict,
        dry_run=dry_run,
    )
    return build_release(chosen, open_source(source, revisions), options, progress)


def _revisions(given: Mapping[str, str] | Iterable[str] | str) -> dict[str, str]:
    revisions = {}
    for item in (f"{task}={value}" for task, value in given.items()) if isinstance(given, Mapping) else listed(given):
        task, _, revision = str(item).partition("=")
        if not task or not revision:
            raise UsageError(f"--revision {item!r} is not TASK=REV, such as gsm8k=main.")
        revisions[task] = revision
    return revisions
