"""`pixelworld.evaluate`: ask a model about configs of a release, and report the run."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import PixelWorldError, UsageError
from ..release.reader import Release
from .backends.base import Backend
from .backends.local import LocalBackend, ModelCache
from .backends.server import ServerBackend, server_address
from .report.api import Report, report
from .runs.arm import ANSWER
from .runs.folder import Run, claim
from .runs.plan import Plan, find_configs, make_plan
from .runs.runner import Runner
from .runs.settings import Settings, check_whole, flag, read_system_prompt

__all__ = ["Evaluation", "ModelCache", "Observer", "evaluate"]


class Observer:
    """Hears how an evaluation goes. Override what you need; `advanced` and `noted` may come from any thread."""

    def planned(self, plan: Plan) -> None:
        """What will be asked, before the model is loaded."""

    def started(self, arm: str, rows: int) -> None:
        """The asking of an arm's unanswered rows begins."""

    def advanced(self) -> None:
        """One row was answered, or failed."""

    def noted(self, note: str) -> None:
        """Something that the user should know."""


@dataclass(frozen=True)
class Evaluation:
    out: Path
    arms: list[str]  # those that this call named, such as "gsm8k_peap+fast"
    asked: int  # rows that had no reply before
    errors: list[str]  # one for each row that failed: it is left out of the scores, and the same call asks it again
    notes: list[str]
    report: Report  # of the whole folder

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def evaluate(
    release: str | Path,
    configs: str | Sequence[str],
    *,
    model: str | Path,
    out: str | Path,
    limit: int | None = None,
    seed: int = 0,
    max_tokens: int | None = None,
    system_prompt: str | Path | None = None,
    image_prompt: str | None = None,
    run_code: bool = False,
    prefill: bool | str = False,
    likelihood: bool = False,
    tools: bool = False,
    transcribe: bool = False,
    base_url: str | None = None,
    concurrency: int | None = None,
    retries: int | None = None,
    timeout: float | None = None,
    fast: bool = False,
    prune_random: bool = False,
    batch_size: int | None = None,
    processor: str | Sequence[str] | Mapping[str, Any] | None = None,
    device: str | None = None,
    dtype: str | None = None,
    cache: ModelCache | None = None,
    observer: Observer | None = None,
) -> Evaluation:
    """Ask `model` the rows of `configs` that the run in `out` has no reply to, and write the run's report.

    The keywords are the flags of `pixelworld evaluate`. Calls that share a `cache` load a local model only once.
    """
    served = _given(concurrency=concurrency, retries=retries, timeout=timeout)
    local = _given(batch_size=batch_size, device=device)
    settings = Settings(
        model=str(model) if isinstance(model, Path) else model,
        server=None if base_url is None else server_address(base_url),
        limit=limit,
        seed=seed,
        fast=fast,
        prune_random=prune_random,
        tools=tools,
        transcribe=transcribe,
        # A space at the end would be a token that no model has seen there, and many templates trim it.
        prefill=prefill.rstrip() if isinstance(prefill, str) else ANSWER if prefill else None,
        likelihood=likelihood,
        image_prompt=image_prompt,
        max_tokens=max_tokens,
        system_prompt=None if system_prompt is None else read_system_prompt(Path(system_prompt).expanduser()),
        processor=_pairs(processor),
        dtype=dtype,
    )
    _check_backend_options(settings, served, local)
    observer = observer or Observer()
    opened, root = Release.open(Path(release).expanduser()), Path(out).expanduser()
    chosen = find_configs(opened, [configs] if isinstance(configs, str) else configs)
    with claim(root):
        plan = make_plan(opened, chosen, settings, root)
        notes = _Notes(plan.run, observer)
        observer.planned(plan)
        connect: Callable[[], Backend]
        if base_url is None:
            connect = partial(_local_backend, settings, cache=cache, **local)
        else:
            connect = partial(ServerBackend, settings.model, base_url, on_note=notes.keep, **served)
        errors = _ask(connect, opened, plan, observer)
        written = report(root, run_code=run_code)
    asked = sum(len(work.pending) for work in plan.work)
    return Evaluation(root, [work.arm.name for work in plan.work], asked, errors, notes.said, written)


class _Notes:
    def __init__(self, run: Run, observer: Observer) -> None:
        self.said: list[str] = []
        self._run, self._observer, self._lock = run, observer, threading.Lock()

    def keep(self, note: str) -> None:
        """Says it once, and stores it in the run, so that every report repeats it."""
        with self._lock:
            if note not in self._run.notes:
                self.said.append(note)
                self._observer.noted(note)
                self._run.notes.append(note)
                self._run.save()


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _pairs(options: str | Sequence[str] | Mapping[str, Any] | None) -> list[str]:
    """As KEY=VALUE, which is how the command line gives them."""
    if isinstance(options, Mapping):
        return [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in options.items()]
    return [options] if isinstance(options, str) else list(options or ())


def _check_backend_options(settings: Settings, served: Mapping[str, Any], local: Mapping[str, Any]) -> None:
    local_only = [*local, *_given(processor=settings.processor or None, dtype=settings.dtype)]
    for name in local_only if settings.server else served:
        remedy = "does not apply to a server" if settings.server else "needs --base-url"
        raise UsageError(f"{flag(name)} {remedy}. Leave it out.")
    check_whole(1, concurrency=served.get("concurrency"), batch_size=local.get("batch_size"))
    check_whole(0, retries=served.get("retries"))
    timeout = served.get("timeout", 1)
    if not isinstance(timeout, int | float) or not 0 < timeout < 1e9:
        raise UsageError(f"--timeout is {timeout!r}. Give a number of seconds above 0.")


def _local_backend(settings: Settings, **options: Any) -> Backend:
    return LocalBackend(
        settings.model,
        fast=settings.fast,
        prune_random=settings.prune_random,
        processor_options=settings.processor,
        dtype=settings.dtype,
        **options,
    )


def _ask(connect: Callable[[], Backend], release: Release, plan: Plan, observer: Observer) -> list[str]:
    """Returns the errors of the requests that failed."""
    # A model that cannot be loaded leaves the folder as it was, and a finished run loads none.
    backend = connect() if any(work.pending for work in plan.work) else None
    plan.save()
    errors: list[str] = []
    for work in plan.work:
        if backend and work.pending:
            observer.started(work.arm.name, len(work.pending))
            runner = Runner(backend, release, plan.run, work, observer.advanced)
            try:
                runner.run()
            except PixelWorldError as error:
                kept = " The replies so far are kept, and the same command goes on from them."
                raise type(error)(f"{error}{kept if plan.run.was_asked(work.arm) else ''}") from None
            errors += runner.errors.values()
    return errors
