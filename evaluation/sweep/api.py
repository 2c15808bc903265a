"""`pixelworld.sweep`: draw one task in many styles, ask a model about each, and find the cheapest that holds up."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from ...build.selection import TaskName, choose_tasks
from ...errors import UsageError, as_path
from ...release.manifest import slug
from ...release.reader import Release
from ...renderers.style import Style
from ...tasks.base import Task
from ...tasks.wording import PromptName
from ...vision.data_uri import data_uri
from ...vision.profiles.lookup import Model, load_profile
from ..backends.local import ModelCache
from ..report.api import Report, report
from ..report.columns import load_columns
from ..report.layout.formats import printable, text_table
from ..runs.asking import Observer, ask
from ..runs.folder import Run
from ..runs.settings import Settings
from . import drawing, folder, grid
from .outcome import Measured, Outcome, Point, judge
from .table import table


class SweepObserver(Observer):
    """Hears of the drawing, too."""

    def drawing(self, setting: str, number: int, total: int) -> None:
        """The drawing of a setting begins. `number` counts from 1."""


@dataclass(frozen=True, repr=False)
class Sweep:
    """It prints as its table, and a notebook shows its plot too. `outcome` holds every figure of sweep.json."""

    outcome: Outcome
    style: Style | None  # of the cheapest setting that is not shown to lose more than the margin
    out: Path
    files: list[Path]
    errors: list[str]  # one for each row that failed: it is left out of the scores, and the same call asks it again
    report: Report  # of every reply in the folder

    @property
    def points(self) -> list[Point]:
        return self.outcome.points

    @property
    def cheapest(self) -> Point | None:
        return self.outcome.cheapest

    @property
    def notes(self) -> list[str]:
        return self.outcome.notes

    def __repr__(self) -> str:
        said = [*self.outcome.conclusion, *(f"Note: {note}" for note in self.notes)]
        return "\n".join([*text_table(table(self.outcome)), *map(printable, said)])

    def _repr_html_(self) -> str:
        picture = data_uri("png", (self.out / folder.PLOT).read_bytes())
        return f'<img alt="Score against image tokens" width="720" src="{picture}"><pre>{html.escape(repr(self))}</pre>'


def sweep(
    task: TaskName,
    *,
    vary: grid.Vary,
    model: str | Path,
    out: str | Path,
    modality: Literal["peap", "semi"] | None = None,
    subsets: str | Sequence[str] = (),
    style: str | Path | Style = "paper",
    set: grid.Vary = (),
    source: str | Path = "hub",
    prompt: PromptName | None = None,
    instruction: str | None = None,
    seed: int = 0,
    limit: int | None = None,
    workers: int | None = None,
    margin: float = 5.0,
    against: Literal["text", "best"] = "text",
    profile: Model | None = None,
    run_code: bool = False,
    cache: ModelCache | None = None,
    observer: SweepObserver | None = None,
    **asking: Any,
) -> Sweep:
    """Draw `task` in every combination of the values in `vary`, ask `model`, and write the results into `out`.

    `vary` is a dict such as {"font_size": [10, 14, 20]}, or `KEY=A,B,C` strings. `margin` is in points out of 100.
    Any other keyword is one of `evaluate`, such as `base_url` or `prefill`. The same call resumes an unfinished sweep.
    """
    _check(margin, against, asking)
    how = Settings(model=model, seed=seed, **asking)
    root, counter = as_path(out, "--out"), None if profile is None else load_profile(profile)
    settings = grid.settings(vary, style, set)
    chosen, own_subsets = _one_task(task, subsets)
    drawn_as, name = _modality(chosen, modality), "_".join([chosen.name, *map(slug, own_subsets)])
    rows = {"prompt": prompt or chosen.default_prompt, "instruction": instruction, "seed": seed, "limit": limit}
    splits = ["test", "train"] if asking.get("shots") else ["test"]
    where = {"source": source, "out": root / folder.RELEASE, "splits": splits, "workers": workers}
    rendering = {"subsets": own_subsets, **rows, **where}
    folder.check_folder(root, name, rows)
    drawing.check(chosen, rendering)
    folder.mark_folder(root, name, rows)

    observer = observer or SweepObserver()
    drawn = []
    for number, setting in enumerate(settings, 1):
        observer.drawing(setting.label, number, len(settings))
        drawn.append(drawing.draw(chosen, setting, drawn_as, rendering))
    notes = [*(note for one in drawn for note in one.notes), *drawing.twins(drawn)]

    text, run = drawn[-1].text, root / folder.RUN
    configs = filter(None, [text, *(one.config for one in drawn)])
    names = [part.name for config in configs for part in [*map(config.only, own_subsets)] or [config]]
    asked = ask(Release.open(root / folder.RELEASE), names, how, run, cache=cache, observer=observer)
    written = report(run, run_code=run_code, on_note=observer.noted)
    columns = {one.arm.config: one for one in load_columns([Run.open(run)]) if one.arm.name in asked.arms}

    own = [columns[one.config.name] for one in drawn]
    tokens, tokens_from, guesses = drawing.image_tokens(drawn, own, str(model), counter)
    outcome = judge(
        [Measured(one.values, column, cost) for one, column, cost in zip(settings, own, tokens, strict=True)],
        Measured({}, columns[text.name], 0.0) if text and text.name in columns else None,
        task=name,
        margin=float(margin),
        against=against,
        tokens_from=tokens_from,
        notes=list(dict.fromkeys([*notes, *guesses, *written.notes])),
    )
    best = next((one.style for one in settings if outcome.cheapest and one.values == outcome.cheapest.values), None)
    return Sweep(outcome, best, root, folder.write_files(outcome, best, root), asked.errors, written)


def _check(margin: object, against: object, asking: dict[str, Any]) -> None:
    if isinstance(margin, bool) or not isinstance(margin, int | float) or not 0 <= margin <= 100:
        raise UsageError(f"--margin is {margin!r}. Give the points of score that may be lost, from 0 to 100.")
    if against not in ("text", "best"):
        raise UsageError(f"--against is {against!r}. Choose text, or best for the setting that scores highest.")
    known = [field.name for field in fields(Settings) if field.name != "split"]
    if unknown := sorted(asking.keys() - known):
        raise UsageError(f"sweep has no keyword {unknown[0]!r}. To ask a model, it takes {', '.join(known)}.")


def _one_task(task: TaskName, subsets: str | Sequence[str]) -> tuple[Task, list[str]]:
    """The task, and its subsets unless it is wanted whole."""
    tasks, partial = choose_tasks([task], [subsets] if isinstance(subsets, str) else [*map(str, subsets or ())])
    if len(tasks) != 1:
        raise UsageError(f"a sweep takes one task, and {task} stands for {', '.join(t.name for t in tasks)}. Name one.")
    return tasks[0], list(dict.fromkeys(partial.get(tasks[0].name, ())))


def _modality(task: Task, asked: str | None) -> str:
    drawn = [modality for modality in ("peap", "semi") if modality in task.modalities]
    if not drawn:
        raise UsageError(f"{task.name} is never drawn, so no style changes it. Name another task.")
    if asked is not None and asked not in drawn:
        raise UsageError(f"--modality is {asked!r}, but {task.name} is drawn only as {' or '.join(drawn)}.")
    return asked or drawn[0]
