"""`pixelworld list`: the tasks that can be built, or the configs that a release holds."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ..build.selection import choose_tasks
from ..commands import Settings, command, setting
from ..errors import UsageError
from ..release.manifest import MANIFEST, ONLY_SUBSET, SPLITS, Config, config_name
from ..release.reader import Release, is_pattern, matching_configs
from ..renderers.style import PRESETS
from ..tables import Table, file_size, printable
from ..tasks.base import Task
from ..tasks.registry import GROUPS, TASKS


class ListSettings(Settings):
    """The settings of `list`."""

    names: Sequence[str] = setting(
        "a release, to list its configs; then tasks, groups, configs or patterns such as 'glue_*_peap' "
        "(default: every task that can be built)",
        default=(),
        metavar="[RELEASE] NAME",
        kw_only=False,
        repeated=True,
    )


@command(ListSettings)
def list_tasks(settings: ListSettings) -> str:
    """Return a listing of the tasks that can be built, or of a release's configs."""
    names = settings.names
    if names and _is_folder(names[0]):
        paragraphs = _configs(Release.open(Path(names[0]).expanduser()), names[1:])
    else:
        paragraphs = _tasks(names)
    return "\n\n".join(filter(None, paragraphs))


def _is_folder(name: str) -> bool:
    """A task's name means the task, unless a release has that name too."""
    path = Path(name).expanduser()
    if (path / MANIFEST).is_file():
        return True
    is_task = name in TASKS or name in GROUPS or name.endswith(".py") or name.startswith("lm-eval:")
    return (path.is_dir() or len(path.parts) > 1) and not is_task


def _tasks(names: Sequence[str]) -> list[str]:
    named = [task for name in names for task in (_matching_tasks(name) if is_pattern(name) else [name])]
    tasks = choose_tasks(named)[0] if names else list(TASKS.values())
    header = ["task", "configs", "splits", "test rows", "prompt", "source"]
    subsets = {task.name: [part.subset for part in task.parts] for task in tasks}
    return [
        str(Table(header, [_task_row(task) for task in tasks], words=(0, 1, 2, 4, 5))),
        _lists("Subsets are configs too, as in glue_cola_peap:", subsets),
        "" if names else _lists("Groups for --tasks:", GROUPS),
    ]


def _matching_tasks(pattern: str) -> list[str]:
    def names(task: Task) -> Iterator[str]:
        yield task.name
        for subset in {None, *(part.subset for part in task.parts)} - {ONLY_SUBSET}:
            yield from (config_name(task.name, subset, "", modality) for modality in task.modalities)

    if found := [task.name for task in TASKS.values() if any(fnmatchcase(name, pattern) for name in names(task))]:
        return found
    raise UsageError(f"no task or config matches {pattern!r}. `pixelworld list` shows them all.")


def _task_row(task: Task) -> list[str]:
    counts = [part.expected for part in task.parts if part.split == "test"]
    return [
        task.name,
        " ".join(config_name(task.name, None, "", modality) for modality in task.modalities),
        ",".join(sorted({part.split for part in task.parts})),
        "?" if None in counts else f"{sum(filter(None, counts)):,}",
        task.default_prompt,
        task.upstream.repo or ("generated" if task.upstream.generated else str(task.upstream.folder)),
    ]


def _configs(release: Release, names: Sequence[str]) -> list[str]:
    chosen = [one for name in names for one in _meant(release, name)] if names else release.config_names(subsets=False)
    configs = [release.config(name) for name in dict.fromkeys(chosen)]
    splits = [split for split in SPLITS if any(split in config.splits for config in configs)]
    header = ["config", *(f"{split} rows" for split in splits), "size", "prompt", "seed", "style"]
    rows = [
        [
            one.name,
            *one.shown_counts(splits),
            file_size(one.bytes),
            one.prompt,
            "" if one.seed is None else str(one.seed),
            _style(one),
        ]
        for one in configs
    ]
    paragraphs = [str(Table(header, rows, words=(0, -3, -1)))]
    whole = [config for config in configs if config.subset is None and config.subsets != (ONLY_SUBSET,)]
    if whole:
        example = whole[0].only(whole[0].subsets[0]).name
        subsets = {
            config.task: [s for one in whole if one.task == config.task for s in one.subsets] for config in whole
        }
        paragraphs.append(_lists(f"Subsets are configs too, as in {example}:", subsets))
    tasks = tuple(f"{config.task}{end}" for config in configs for end in " /")
    notes = ["These rows are the built-in sample, not the benchmarks"] if release.sample else []
    notes += [gap for gap in release.manifest.gaps() if not names or gap.startswith(tasks)]
    return [*paragraphs, "\n".join(f"Note: {printable(note)}." for note in notes)]


def _meant(release: Release, name: str) -> list[str]:
    """A task or a group stands for every variant of it."""
    if is_pattern(name):
        return matching_configs(release, name)
    tasks = GROUPS.get(name, [name])
    found = [
        config.name
        for config in release.manifest.all_configs()
        if (config_name(config.task, config.subset, "", "") in tasks)
    ]
    return found or [name]


def _style(config: Config) -> str:
    """The nearest preset, and what differs from it."""
    if (style := config.style) is None:
        return ""

    def changes(preset: str) -> list[str]:
        base = PRESETS[preset].to_dict()
        changed = (key for key in style if key not in ("name", "font_files") and style[key] != base.get(key))
        return [f"{key}={_value(style[key])}" for key in changed]

    preset = min(PRESETS, key=lambda name: len(changes(name)))
    return " ".join([preset, *changes(preset)])


def _value(value: object) -> str:
    if isinstance(value, dict):  # the user's own profile of a model
        return str(value.get("name"))
    if isinstance(value, list):
        return ",".join(dict.fromkeys(map(str, value))) or "none"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _lists(heading: str, lists: Mapping[str, Iterable[str]]) -> str:
    """Return a line for each list that has members, under the heading."""
    members = {name: [one for one in dict.fromkeys(own) if one != ONLY_SUBSET] for name, own in lists.items()}
    lines = [printable(f"{name}: {', '.join(own)}") for name, own in members.items() if own]
    wrapped = (textwrap.fill(line, width=110, initial_indent="  ", subsequent_indent="    ") for line in lines)
    return "\n".join([printable(heading), *wrapped]) if lines else ""
