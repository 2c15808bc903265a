"""`pixelworld.evaluate`: plan what to ask, ask it, record the replies, and report the run."""

from dataclasses import dataclass
from pathlib import Path

from ..commands import command, setting
from ..errors import PixelWorldError, UsageError
from ..files import check_claim, claim
from ..progress import collected_notes, log
from .backends.local import ModelCache
from .estimate import Estimate, estimate
from .report.api import Report, report, report_outputs
from .report.grades import Grading
from .runs.folder import RUN_FILE
from .runs.plan import make_plan
from .runs.runner import ask, open_backend
from .runs.settings import Prices, RunSettings

__all__ = ["EvaluateSettings", "Evaluation", "ModelCache", "evaluate"]


class EvaluateSettings(RunSettings, Prices, Grading):
    dry_run: bool = setting("send nothing, and print the requests, their tokens and their cost", default=False)


@dataclass(frozen=True)
class Evaluation:
    out: Path
    conditions: list[str]  # those that this call named, such as "gsm8k_peap+fast"
    asked: int  # rows that had no reply before, or a cut-off one
    errors: list[str]  # one for each row that failed: it is left out of the scores, and the same call asks it again
    notes: list[str]
    outcome: Report | Estimate | str  # the estimate of a dry run, or the reason why there is no report

    @property
    def report(self) -> Report:
        """The report of the whole folder."""
        if not isinstance(self.outcome, Report):
            raise UsageError("a dry run has no report, and neither have rows without gold answers. See `outcome`.")
        return self.outcome

    def check(self) -> None:
        """Raise if a row is missing from the scores."""
        if self.errors:
            raise PixelWorldError(
                f"{len(self.errors):,} of the requests failed, the last with: {self.errors[-1]}. "
                "They are left out of the scores; run the same command to ask them again."
            )
        if isinstance(self.outcome, Report) and (ungraded := sum(one.ungraded for one in self.outcome.results)):
            raise PixelWorldError(
                f"this machine failed to grade {ungraded:,} of the replies, for the reason in the report's notes. "
                "They are left out of the scores; run the same command to grade them again."
            )

    def __str__(self) -> str:
        return str(self.outcome)

    def _repr_html_(self) -> str | None:
        return self.outcome._repr_html_() if isinstance(self.outcome, Report) else None


@command(EvaluateSettings)
def evaluate(settings: EvaluateSettings) -> Evaluation:
    """Ask a model the rows of `configs` that the run in `out` has no reply to, and write the run's report."""
    out = settings.out
    with collected_notes() as notes:
        if settings.dry_run:
            check_claim(out, "run", RUN_FILE)
            plan = make_plan(settings)
            return Evaluation(out, plan.conditions, 0, [], notes, estimate(plan, settings))
        with claim(out, "run", RUN_FILE):
            report_outputs(out)  # refuses now, and not after the asking, if a report would replace a user's file
            plan = make_plan(settings, repair=True)
            log.info(plan.describe(settings.run_code))
            # A model that cannot be loaded leaves the folder as it was, and a finished run loads none.
            backend = open_backend(settings) if plan.requests else None
            plan.save()
            errors = ask(backend, plan) if backend else []
        unscored = f"These rows have no gold answers. `pixelworld export --targets-from {out}` takes their replies."
        outcome = report(out, **settings.keywords(Grading)) if plan.has_golds else unscored
        return Evaluation(out, plan.conditions, plan.requests, errors, notes, outcome)
