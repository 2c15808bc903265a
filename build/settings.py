"""What a build is asked for, in the groups that `render`, `convert`, `sweep` and `study` share."""

import functools
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from ..commands import (
    Converted,
    Count,
    GivenPairs,
    GivenPath,
    Names,
    Pairs,
    Seed,
    Settings,
    UserPath,
    optional,
    setting,
    to_list,
    to_names,
)
from ..errors import UsageError
from ..progress import Watched
from ..release.manifest import SPLITS
from ..renderers.style import PRESETS, Style, load_style
from ..tasks.base import Part, Task
from ..tasks.prompts import PromptName, Wording
from ..vision.profiles.profile import Model, ModelProfile, load_profile

TaskName = str | os.PathLike[str] | Task


def _to_style(given: object) -> str | Style:
    if not isinstance(given, str | os.PathLike | Style):
        raise ValueError("Give the name of a preset, the path of a TOML file, or a Style.")
    return given if isinstance(given, Style) else str(os.fspath(given))


def _to_assignments(given: object) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{key}={json.dumps(value, default=str, ensure_ascii=False)}" for key, value in given.items()]
    return [str(change) for change in to_list(given)]


def _to_tasks(given: object) -> list[TaskName]:
    is_list = isinstance(given, str) and not os.path.isfile(given)  # noqa: PTH113 - Path.is_file raises for a long text
    tasks: list[Any] = to_names(given) if is_list else to_list(given)
    if not tasks or not all(isinstance(task, str | os.PathLike | Task) for task in tasks):
        raise ValueError("Give at least one task: a name, the path of a .py file, or a Task.")
    return tasks


def _to_splits(given: object) -> list[str]:
    if not (splits := to_names(given)) or not set(splits) <= set(SPLITS):
        raise ValueError(f"The splits are {' and '.join(SPLITS)}.")
    return splits


def _to_share(given: object) -> tuple[int, int]:
    """Job arrays count from 0 or from 1, so share N is share 0."""
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", "/".join(map(str, to_list(given))))
    if not match or int(match[2]) < max(int(match[1]), 1):
        raise ValueError("Give I/N, with I from 0 to N-1 or from 1 to N.")
    return int(match[1]) % int(match[2]), int(match[2])


StyleName = Annotated[Converted[GivenPath | Style, str | Style], _to_style]
StyleChanges = Annotated[Converted[GivenPairs, list[str]], _to_assignments]
TaskNames = Annotated[Converted[TaskName | Iterable[TaskName], list[TaskName]], _to_tasks]
Splits = Annotated[Converted[str | Iterable[str], list[str]], _to_splits]
JobShare = Annotated[Converted[str | tuple[int, int] | None, tuple[int, int] | None], optional(_to_share)]
Profile = Annotated[Converted[Model | None, ModelProfile | None], optional(load_profile)]


class Sourcing(Settings):
    """Which subsets, and from where."""

    subsets: Names = setting("only these subsets of the tasks", default=(), metavar="A,B")
    source: GivenPath = setting("where the data comes from", default="hub", metavar="hub|sample|DIR")


class Choosing(Sourcing):
    """Which tasks, at which revision."""

    tasks: TaskNames = setting(
        "tasks, subsets such as glue_sst2, groups, .py files, or lm-eval:NAME_OR_YAML",
        default="paper",
        metavar="A,B",
        kw_only=False,
        as_flag=True,
    )
    revision: Pairs = setting("replace a task's pin on the Hub", default=(), metavar="TASK=REV", repeated=True)


class Drawing(Settings):
    """How the pages look."""

    style: StyleName = setting(f"{', '.join(PRESETS)}, or a TOML file", default="paper", metavar="NAME|FILE")
    set: StyleChanges = setting("change one value of the style", default=(), metavar="KEY=VALUE", repeated=True)
    table_engine: Literal["native", "dataframe_image"] | None = setting("what draws tables", default=None)
    seed: Seed = setting("decides every row's look, and which rows a limit takes", default=0, metavar="N")

    @functools.cached_property
    def page_style(self) -> Style:
        """The style with its changes."""
        engine = [f"table_engine={self.table_engine}"] if self.table_engine else []
        return load_style(self.style, [*self.set, *engine])


class Working(Watched):
    """How the rows are built."""

    workers: Count | None = setting("processes (default: one a core)", default=None, metavar="N")
    executor: Literal["local", "ray"] = setting("where the processes run", default="local")
    strict: bool = setting("fail at an escaped character, or at an absent or damaged picture", default=False)


class BuildSettings(Drawing, Working):
    """What is written."""

    out: UserPath = setting("the release's folder", default=Path("pixelworld"), metavar="DIR")
    limit: Count | None = setting("build a seeded sample of this many rows of each subset", default=None, metavar="N")
    replace: bool = setting("let a config shrink, or take its rows from another file", default=False)
    shard: JobShare = setting(
        "build one of N shares; a run without it finishes the release", default=None, metavar="I/N"
    )
    dry_run: bool = setting("check the sources, print the plan and stop", default=False)


class Phrasing(Settings):
    """How a question is asked."""

    prompt: PromptName | None = setting(
        "ask for the answer, for reasoning first, or with no form to copy", default=None
    )
    instruction: str | None = setting(
        "replace the lines that say how to answer; {form} names the answer", default=None, metavar="TEXT"
    )

    def check(self) -> None:
        if self.instruction is not None and not self.instruction.strip():
            raise UsageError("--instruction needs a text, such as 'Answer with {form}.'. Give one, or leave it out.")


class Prompting(Phrasing):
    """Which splits, and for which model."""

    splits: Splits = setting("the splits to build", default="test", metavar="test,train")
    model: Profile = setting(
        "warn if this model would shrink the type; --set model=NAME shapes the pages", default=None, metavar="NAME"
    )


class RenderSettings(Choosing, Prompting, BuildSettings):
    """The settings of `render`."""


class Options(Prompting, BuildSettings):
    """What a build of tasks that are already chosen is asked for."""

    subsets: Pairs = setting("by task, for those that are not wanted whole", default=(), cli=False)

    @property
    def reader(self) -> ModelProfile | None:
        """The model that will read the pages, if it is known."""
        return self.model or self.page_style.profile

    def asks_for(self, task: Task, part: Part) -> bool:
        return part.split in self.splits and part.subset in self.subsets.get(task.name, [part.subset])

    def wording_for(self, task: Task) -> Wording:
        return Wording(self.prompt or task.default_prompt, self.instruction)

    def variant(self, task: Task, modality: str = "peap") -> str:
        return variant_name(task, modality, self.wording_for(task).name, self.page_style.variant)


def variant_name(task: Task, modality: str, prompt: str, style: str) -> str:
    """Return what a config's name says of its prompt and style. The styles of one prompt share a text config."""
    names = (prompt if prompt != task.default_prompt else "", style if modality != "text" else "")
    return "_".join(filter(None, names))
