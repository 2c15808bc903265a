"""`pixelworld.study`: render what is missing, ask every model, and write one report."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ...build.api import render
from ...commands import Count, GivenPath, UserPath, command, setting
from ...errors import PixelWorldError, UsageError
from ...files import claim, write_file
from ...progress import Watched, log
from ...release.manifest import Config
from ..api import EvaluateSettings, evaluate
from ..backends.local import ModelCache
from ..backends.server import read_key
from ..estimate import Estimate, describe
from ..report.api import Report, ReportSettings, report_outputs, write_report
from ..report.grades import Grading
from ..runs.condition import Condition
from ..runs.folder import RUN_FILE, Run
from .file import StudyFile

STUDY_FILE = "study.json"
FORMAT = {"format": "pixelworld-study", "format_version": 1}

_WAYS = ("split", "prefill_text", "shots", "likelihood", "dtype", "transcribe")
_WAYS_OF_IMAGES = ("fast", "prune_random", "fast_encoder", "tools", "transcribe_first", "image_prompt")

Asked = dict[str, list[Config]]  # by condition, the configs of the calls that named it


class StudySettings(Watched):
    file: UserPath = setting("names the tasks and the models", metavar="STUDY.toml", kw_only=False)
    out: UserPath = setting("the study's folder; an unfinished study is resumed", metavar="DIR")
    limit: Count | None = setting("in place of the file's: rows of each subset", default=None, metavar="N")
    source: GivenPath | None = setting("in place of the file's: the data", default=None, metavar="hub|sample|DIR")
    run_code: bool = setting("run the models' programs, whatever the file says", default=False)
    replace: bool = setting("let the release shrink, as it does under a lower limit", default=False)
    dry_run: bool = setting("draw the pages, send nothing, and print what each model would cost", default=False)


@dataclass(frozen=True)
class Study:
    out: Path
    report: Report | None  # None in a dry run, and if no model has answered
    estimates: list[Estimate]  # of a dry run
    failures: list[str]  # one for each task that was not built, and for each model that has not answered every row

    def check(self) -> None:
        """Raise if a task or a model is missing from the report."""
        if self.failures:
            lines = ["the study is not whole. Mend the causes, and run the same command again:", *self.failures]
            raise PixelWorldError("\n  ".join(lines))

    def __str__(self) -> str:
        return describe(self.estimates) if self.estimates else str(self.report or "")

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_() if self.report else None


@command(StudySettings)
def study(settings: StudySettings) -> Study:
    """Run the study that a TOML file describes, and write one report. Run again, it asks only what is missing.

    A task or a model that fails does not stop the others: it is named in the result, whose `check()` raises.
    """
    out = settings.out
    overrides = {"limit": settings.limit, "source": settings.source, "run_code": settings.run_code}
    planned = StudyFile.read(settings.file, out, **{name: value for name, value in overrides.items() if value})
    for model in planned.models if not settings.dry_run else ():
        if model.base_url:
            read_key(model.api_key_env)
    with claim(out, "study", STUDY_FILE):
        report_outputs(out)
        write_file(out / STUDY_FILE, json.dumps(FORMAT))
        configs, unbuilt = _render(planned, settings)
        failures = list(unbuilt.items())
        shared = {"cache": ModelCache(), "dry_run": settings.dry_run, "progress": settings.progress}
        chosen = [_chosen(configs, model, all_built=not failures) for model in planned.models]
        _check_limits(planned.models, chosen)
        estimates = []
        asked: dict[Path, Asked] = {model.out: defaultdict(list) for model in planned.models}
        for model, own in zip(planned.models, chosen, strict=True):
            if not own:
                continue
            try:
                keywords: dict[str, Any] = model.keywords() | shared | {"configs": [one.name for one in own]}
                done = evaluate(**keywords)
                for name in done.conditions:
                    asked[model.out][name] += own
                estimates += [done.outcome] if isinstance(done.outcome, Estimate) else []
                done.check()
            except PixelWorldError as error:
                failures.append((str(model.name), str(error)))
                log.warning(f"{model.name} is not finished, and the study goes on without it.")
        causes = [f"{name}: {cause.removeprefix(f'{name}: ')}" for name, cause in failures]
        runs = [] if settings.dry_run else _runs_with_replies(asked)
        if not runs:
            return Study(out, None, estimates, causes)
        if not failures:  # or what could not be asked today would be taken for what the file no longer names
            runs = [_narrowed(run, asked[run.root]) for run in runs]
        reporting = {"runs": [run.root for run in runs], "out": out} | planned.models[0].keywords(Grading)
        lacking = ", ".join(dict(failures))
        notes = [f"The study is not whole: {lacking} could not be built or asked in full."] if failures else []
        return Study(out, write_report(runs, ReportSettings.from_keywords(reporting), notes), estimates, causes)


def _render(planned: StudyFile, settings: StudySettings) -> tuple[list[Config], dict[str, str]]:
    """Return the configs to ask, and the causes of the tasks that could not be built."""
    configs: list[Config] = []
    failures: dict[str, str] = {}
    own: dict[str, Any] = {"replace": settings.replace, "progress": settings.progress}
    for step in planned.renders:
        built = render(**step.settings.keywords() | own)
        failures |= built.failures
        for config in built.configs:
            subsets = built.plan.options.subsets.get(config.task)
            parts = [config.only(subset) for subset in subsets if subset in config.subsets] if subsets else [config]
            configs += parts if config.modality in step.modalities else []
    return configs, failures


def _chosen(configs: list[Config], model: EvaluateSettings, all_built: bool) -> list[Config]:
    """Return the configs that the model's `configs` match, as patterns or as names of tasks."""
    chosen = []
    for pattern in model.configs:
        matching = [one for one in configs if _matches(one, pattern)]
        if not matching and all_built:
            names = ", ".join(dict.fromkeys(one.name for one in configs))
            raise UsageError(f"{model.name}: configs names {pattern!r}, which is none of the study's: {names}.")
        chosen += [one for one in matching if model.split in one.splits] or matching
    return chosen


def _check_limits(models: list[EvaluateSettings], chosen: list[list[Config]]) -> None:
    """Refuse two tables whose replies would be stored as one, but under different token limits."""
    first: dict[object, tuple[int, int | None]] = {}
    for number, (model, configs) in enumerate(zip(models, chosen, strict=True), 1):
        for config in configs:
            ways = _WAYS if config.modality == "text" else (*_WAYS, *_WAYS_OF_IMAGES)
            asking = (model.out, config.name, *(getattr(model, way) for way in ways))
            earlier, limit = first.setdefault(asking, (number, model.max_tokens))
            if limit != model.max_tokens:
                raise UsageError(
                    f"models {earlier} and {number} both ask {model.name} {config.name} in the same way, with "
                    "different max_tokens. Give them the same, or let their configs name different tasks."
                )


def _matches(config: Config, pattern: str) -> bool:
    names = (config.name, replace(config, subset=None).name)  # the second is the one that runs and reports show
    return any(fnmatchcase(name, pattern) or name.startswith(f"{pattern}_") for name in names)


def _narrowed(run: Run, asked: Asked) -> Run:
    """Return the run without the replies to what the file no longer asks. They stay in its folder."""

    def narrowed(condition: Condition) -> Condition:
        own = (one for one in asked[condition.name] if replace(one, subset=None).name == condition.config)
        wanted = {subset for one in own for subset in one.subsets}
        return replace(condition, subsets={name: one for name, one in condition.subsets.items() if name in wanted})

    return replace(run, conditions={name: narrowed(one) for name, one in run.conditions.items() if name in asked})


def _runs_with_replies(folders: Iterable[Path]) -> list[Run]:
    runs = (Run.open(folder) for folder in folders if (folder / RUN_FILE).exists())
    return [run for run in runs if any(map(run.was_asked, run.conditions.values()))]
