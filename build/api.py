"""`pixelworld.render`: benchmarks become a release."""

import os
from pathlib import Path

from ..commands import command
from ..errors import UsageError
from ..progress import log
from ..release.store import Store
from ..tasks.sources.fetching import open_source
from .pipeline import build_release, explain_failures
from .result import BuildResult
from .selection import choose_tasks
from .settings import BuildSettings, Options, Prompting, RenderSettings


@command(RenderSettings)
def render(settings: RenderSettings) -> BuildResult:
    """Build tasks into the release at `out`, beside what it holds already.

    A task may also be a `Task` object, and `set` and `revision` may be dicts. A task that fails does not stop the
    others: it is named in the result, whose `check()` raises.
    """
    source = os.fspath(settings.source)
    tasks, subsets = choose_tasks(settings.tasks, settings.subsets, source)
    if unknown := sorted(settings.revision.keys() - {task.name for task in tasks}):
        raise UsageError(f"--revision names {unknown[0]}, which is not one of --tasks.")
    options = Options(**settings.keywords(Prompting), **settings.keywords(BuildSettings), subsets=subsets)
    result = build_release(tasks, open_source(source, settings.revision), options)
    if failures := result.failures:
        explain_failures({task: cause for task, cause in failures.items() if task not in result.plan.missing})
        log.warning(f"{'Cannot be' if settings.dry_run else 'Not'} built: {', '.join(failures)}.")
    return result


def demo_folder(out: str = "pixelworld") -> str:
    """Return where `make demo` writes: `out`, unless that holds anything but a sample."""
    try:
        taken = Store(Path(out)).holds_real_rows()
    except UsageError:
        taken = True
    return f"{out}-sample" if taken else out
