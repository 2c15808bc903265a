"""`pixelworld.sweep`: draw one task in many styles, ask a model about each, and find the cheapest that holds up."""

import html
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Interval

from ...build.selection import choose_tasks
from ...build.settings import Drawing, Phrasing, Sourcing, TaskName, Working
from ...commands import Converted, Count, GivenPairs, UserPath, command, setting
from ...errors import UsageError
from ...files import claim
from ...progress import Watched
from ...release.manifest import slug
from ...renderers.style import Style
from ...tables import printable
from ...tasks.base import Task
from ...vision.pictures import data_uri
from ..api import Evaluation, evaluate
from ..report.api import Report
from ..report.grades import Grading
from ..runs.settings import Asking
from . import drawing, folder, grid
from .outcome import Point, SweepOutcome, judge
from .table import table


def _to_task(given: object) -> TaskName:
    if not isinstance(given, str | os.PathLike | Task):
        raise ValueError("Give one task: a name, the path of a .py file, or a Task.")
    return given


class SweepSettings(Sourcing, Phrasing, Drawing, Working, Asking, Grading):
    """What to vary, and how to choose."""

    task: Annotated[Converted[TaskName, TaskName], _to_task] = setting(
        "a task, a subset such as lookup_small, or a .py file", metavar="TASK", kw_only=False
    )
    vary: Annotated[Converted[GivenPairs, dict[str, list[str]]], grid.to_axes] = setting(
        "a key of the style and its values, such as font_size=10,14,20; several give every combination",
        metavar="KEY=A,B,C",
        repeated=True,
    )
    out: UserPath = setting("the sweep's folder; an unfinished sweep is resumed", metavar="DIR")
    modality: Literal["peap", "semi"] | None = setting(
        "draw the whole prompt (the default), or only its context", default=None
    )
    limit: Count | None = setting("draw and ask a seeded sample of N rows of each subset", default=None, metavar="N")
    margin: Annotated[float, Interval(ge=0, le=100), "points from 0 to 100"] = setting(
        "the loss that you accept, out of 100", default=5, metavar="POINTS"
    )
    against: Literal["text", "best"] = setting("measure the loss from the text or the best setting", default="text")


@dataclass(frozen=True, repr=False)
class Sweep:
    """It prints as its table, and a notebook shows its plot too. `outcome` holds every figure of sweep.json."""

    outcome: SweepOutcome
    style: Style | None  # of the chosen setting
    out: Path
    files: list[Path]
    evaluation: Evaluation

    @property
    def points(self) -> list[Point]:
        return self.outcome.points

    @property
    def cheapest(self) -> Point | None:
        return self.outcome.cheapest

    @property
    def notes(self) -> list[str]:
        return self.outcome.notes

    @property
    def report(self) -> Report:
        """The report of every reply in the folder."""
        return self.evaluation.report

    @property
    def errors(self) -> list[str]:
        return self.evaluation.errors

    def check(self) -> None:
        """Raise if a request failed."""
        self.evaluation.check()

    def __repr__(self) -> str:
        said = [*self.outcome.conclusion, *(f"Note: {note}" for note in self.notes)]
        said.append(f"Wrote {', '.join(path.name for path in self.files)} in {self.out}.")
        said.append(f"Every reply is reported in {self.report.out}.")
        return "\n".join([str(table(self.outcome)), "", *map(printable, said)])

    def _repr_html_(self) -> str:
        picture = data_uri("png", (self.out / "sweep.png").read_bytes())
        return f'<img alt="Score against tokens" width="720" src="{picture}"><pre>{html.escape(repr(self))}</pre>'


@command(SweepSettings)
def sweep(settings: SweepSettings) -> Sweep:
    """Draw a task in every combination of the values in `vary`, ask a model, and write the results into `out`.

    `vary` is a dict such as {"font_size": [10, 14, 20]}, or `KEY=A,B,C` strings. The same call resumes a sweep.
    """
    root, variants = settings.out, grid.variants(settings.vary, settings)
    task, subsets = _one_task(settings)
    modality, name = _modality(task, settings.modality), "_".join([task.name, *map(slug, subsets)])
    rows = {"prompt": settings.prompt or task.default_prompt, "instruction": settings.instruction}
    deciding: dict[str, Any] = {**rows, "seed": settings.seed, "limit": settings.limit}
    rendering = settings.keywords(Working) | deciding | {"source": settings.source, "subsets": subsets}
    rendering |= {"splits": ["test", "train"] if settings.shots else ["test"], "out": root / folder.RELEASE}
    with claim(root, "sweep", folder.ROWS_FILE):
        outputs = folder.outputs(root)
        if folder.check_rows(root, name, deciding) == 1:
            drawn = [drawing.find(root / folder.RELEASE, variant, modality) for variant in variants]
        else:
            drawing.check(task, rendering)
            folder.record_rows(root, name, deciding)
            drawn = drawing.draw(task, variants, modality, rendering)
        notes = [*(note for one in drawn for note in one.notes), *drawing.twins(drawn)]

        configs = filter(None, [drawn[-1].text, *(one.config for one in drawn)])
        names = [part.name for config in configs for part in [*map(config.only, subsets)] or [config]]
        asking = settings.keywords(Asking) | settings.keywords(Grading) | settings.keywords(Watched)
        done = evaluate(root / folder.RELEASE, names, out=root / folder.RUN, seed=settings.seed, **asking)

        outcome = judge(
            done, drawn, task=name, margin=settings.margin, against=settings.against, asking=settings, notes=notes
        )
        chosen = outcome.cheapest and outcome.cheapest.values
        style = next((one.style for one in variants if one.values == chosen), None)
        return Sweep(outcome, style, root, folder.write_files(outputs, outcome, style), done)


def _one_task(settings: SweepSettings) -> tuple[Task, list[str]]:
    """Return the task, and its subsets unless it is wanted whole."""
    tasks, partial = choose_tasks([settings.task], settings.subsets, os.fspath(settings.source))
    if len(tasks) != 1:
        names = ", ".join(task.name for task in tasks)
        raise UsageError(f"a sweep takes one task, and {settings.task} stands for {names}. Name one.")
    return tasks[0], list(dict.fromkeys(partial.get(tasks[0].name, ())))


def _modality(task: Task, asked: str | None) -> str:
    drawn = [modality for modality in ("peap", "semi") if modality in task.modalities]
    if not drawn:
        raise UsageError(f"{task.name} is never drawn, so no style changes it. Name another task.")
    if asked is not None and asked not in drawn:
        raise UsageError(f"--modality is {asked!r}, but {task.name} is drawn only as {' or '.join(drawn)}.")
    return asked or drawn[0]
