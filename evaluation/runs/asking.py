"""One evaluation without its report: plan, reach the model, and ask what has no reply yet."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import PixelWorldError, UsageError
from ...release.manifest import Config
from ...release.reader import DamagedShardError, Release
from ..backends.base import Backend
from ..backends.local import LocalBackend, ModelCache
from ..backends.server import ServerBackend
from .folder import Run, claim
from .plan import Plan, make_plan
from .resuming import forget_unchecked, resume
from .runner import Runner
from .selection import find_configs, variants_left_out
from .settings import Settings
from .thoughts import settle_thoughts


class Observer:
    """Hears how an evaluation goes. Override what you need; `advanced` and `noted` may come from any thread."""

    def planned(self, plan: Plan) -> None:
        """What will be asked, before the model is loaded."""

    def started(self, condition: str, rows: int) -> None:
        """The asking of a condition's unanswered rows begins."""

    def advanced(self) -> None:
        """One row was answered, or failed."""

    def noted(self, note: str) -> None:
        """Something that the user should know."""


@dataclass(frozen=True)
class Asked:
    out: Path
    conditions: list[str]  # those that this call named, such as "gsm8k_peap+fast"
    asked: int  # rows that had no reply before
    errors: list[str]  # one for each row that failed: it is left out of the scores, and the same call asks it again
    notes: list[str]

    @property
    def arms(self) -> list[str]:  # FORWARD
        return self.conditions


def ask(
    release: Release,
    configs: Sequence[str],
    settings: Settings,
    out: Path,
    *,
    cache: ModelCache | None = None,
    observer: Observer | None = None,
) -> Asked:
    observer = observer or Observer()
    release = release.checked()
    chosen = find_configs(release, configs, settings.split)
    with claim(out):
        plan = _plan(release, chosen, settings, resume(release, settings, out))
        notes = _Notes(plan.run, observer)
        observer.planned(plan)
        for note in (*variants_left_out(release, configs, chosen), *plan.notes):
            notes.say(note)
        pending = sum(len(work.pending) for work in plan.work)
        # A model that cannot be loaded leaves the folder as it was, and a finished run loads none.
        backend = _backend(settings, notes, cache) if pending else None
        plan.save()
        errors = _ask_all(backend, release, plan, observer) if backend else []
    return Asked(out, [work.condition.name for work in plan.work], pending, errors, notes.said)


def _plan(release: Release, configs: Sequence[Config], settings: Settings, run: Run) -> Plan:
    try:
        return make_plan(release, configs, settings, run)
    except DamagedShardError as error:
        if dropped := forget_unchecked(run, release, error):
            raise PixelWorldError(
                f"{error} The run held {dropped:,} replies that may have been given to its damaged rows; "
                "they are dropped, and will be asked again."
            ) from None
        raise


class _Notes:
    def __init__(self, run: Run, observer: Observer) -> None:
        self.said: list[str] = []
        self._run, self._observer, self._lock = run, observer, threading.Lock()

    def say(self, note: str) -> None:
        self.said.append(note)
        self._observer.noted(note)

    def keep(self, note: str) -> None:
        """Says it once, and stores it in the run, so that every report repeats it."""
        with self._lock:
            if note not in self._run.notes:
                self.say(note)
                self._run.notes.append(note)
                self._run.save()


def _backend(settings: Settings, notes: _Notes, cache: ModelCache | None) -> Backend:
    if settings.base_url is not None:
        options = {"on_note": notes.keep, "fields": settings.request_fields, **settings.server_options}
        return ServerBackend(str(settings.model), settings.base_url, **options)
    return LocalBackend(
        str(settings.model),
        fast=settings.fast,
        prune_random=settings.prune_random,
        fast_encoder=settings.fast_encoder,
        batch_size=settings.batch_size,
        device=settings.device,
        processor_options=settings.processor_options,
        dtype=settings.dtype,
        fields=settings.request_fields,
        cache=cache,
    )


def _ask_all(backend: Backend, release: Release, plan: Plan, observer: Observer) -> list[str]:
    """Returns the errors of the requests that failed."""
    errors: list[str] = []
    for work in plan.work:
        if work.pending:
            observer.started(work.condition.name, len(work.pending))
            runner = Runner(backend, release, plan.run, work, observer.advanced)
            try:
                runner.run()
            except PixelWorldError as error:
                kept = " The replies so far are kept, and the same command goes on from them."
                kind = UsageError if isinstance(error, UsageError) else PixelWorldError
                raise kind(f"{error}{kept if plan.run.was_asked(work.condition) else ''}") from None
            finally:
                for condition in plan.run.conditions.values():
                    settle_thoughts(plan.run, condition)
            errors += runner.errors.values()
    return errors
