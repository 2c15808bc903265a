"""Which configs a build makes, and whether their sources answer. Nothing is downloaded or rendered here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import SourceError, UsageError, import_extra
from ..release.manifest import ONLY_SUBSET, Config, Manifest, config_name, counted, digest, slug
from ..release.schema import Row
from ..tables import Table, file_size
from ..tasks.base import AbsentPartError, Modality, Part, Task
from ..tasks.prompts import PROMPTS
from ..tasks.sources.fetching import Check, Source
from .destination import check_destination, free_bytes
from .estimate import estimate_part, type_notes
from .settings import Options

Place = tuple[str, str]  # a subset and a split
Limits = Mapping[Place, int | None]  # what to build, each with its limit


@dataclass
class TaskPlan:
    task: Task
    limits: Mapping[Modality, Limits]
    parts: list[Part] = field(default_factory=list)  # those that the source has, and that some config needs
    absent: list[Part] = field(default_factory=list)
    asked: list[tuple[Part, Check]] = field(default_factory=list)  # of `parts`, those that the options name
    rows: int | None = 0  # in the splits asked for; None if only a download tells
    download_bytes: int = 0
    output_bytes: int = 0
    tried: bool = False  # whether a few rows were drawn for the plan
    notes: list[str] = field(default_factory=list)

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(split for limits in self.limits.values() for _, split in limits))

    @property
    def has_train(self) -> bool:
        return "train" in self.splits


@dataclass
class BuildPlan:
    """What a build will make, and what that will take."""

    options: Options
    held: Manifest  # what the build adds to
    replaces_sample: bool = False
    tasks: list[TaskPlan] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)  # by task: the cause and the remedy
    notes: list[str] = field(default_factory=list)

    @property
    def sample(self) -> bool:
        return self.held.sample

    @property
    def free_bytes(self) -> int:
        return free_bytes(self.options.out)

    def __str__(self) -> str:
        rows = [
            [
                plan.task.name,
                ",".join(plan.limits),
                ",".join(plan.splits),
                "?" if plan.rows is None else f"{plan.rows:,}",
                file_size(plan.download_bytes),
                file_size(plan.output_bytes),
            ]
            for plan in self.tasks
        ]
        table = Table(["task", "modalities", "splits", "rows", "download", "output (about)"], rows, words=(0, 1, 2))
        about = "about" if all(plan.rows is not None for plan in self.tasks) else "over"
        lines = [
            f"{table}\n",
            f"Download {file_size(sum(plan.download_bytes for plan in self.tasks))}; "
            f"output {about} {file_size(sum(plan.output_bytes for plan in self.tasks))}; "
            f"free disk {file_size(self.free_bytes)} at {self.options.out}.",
        ]
        if self.sample:
            lines.append("The source is the sample: model-written questions, not the benchmarks.")
        if self.replaces_sample:
            lines.append(f"The sample release in {self.options.out} will be replaced whole.")
        return "\n".join(lines)


def make_plan(tasks: Sequence[Task], source: Source, options: Options, present: Manifest | None) -> BuildPlan:
    """Return the plan for adding tasks to a release that now holds `present`."""
    replaces_sample = bool(present and present.sample and not source.sample)
    held = Manifest(sample=source.sample) if present is None or replaces_sample else present
    plan = BuildPlan(options, held, replaces_sample)
    _check_names(tasks, options, held)
    plan.notes += check_destination(options.out)
    if options.page_style.table_engine == "dataframe_image":
        import_extra("dataframe_image", "tables", "--table-engine dataframe_image")
    wanted = {task.name for task in tasks if any(options.asks_for(task, part) for part in task.parts)}
    for split in options.splits:
        lacking = [task.name for task in tasks if not any(_asked(task, options, split))]
        # The sample shows whatever splits a task has.
        if lacking := [name for name in lacking if not (source.sample and name in wanted)]:
            plan.notes.append(f"There is no {split} split of {', '.join(lacking)}.")
    for task in tasks:
        if task.name not in wanted:
            continue
        own = _own_configs(task, options, held)
        limits = {modality: _limits(task, modality, options, held, own) for modality in task.modalities}
        kept = {(section.subset, section.split) for config in own for section in config.sections}
        try:
            plan.tasks.append(check_task(task, limits, source, options, kept))
        except SourceError as error:
            plan.missing[task.name] = str(error)
    if not plan.tasks and not plan.missing:
        raise UsageError(f"there is nothing to build. {' '.join(plan.notes) or 'Name a task with --tasks.'}")
    for planned in plan.tasks:
        records = _add_estimates(planned, options, held, source.sample)
        planned.tried = bool(records)
        plan.notes += [*planned.notes, *type_notes(planned.task.name, records, options, "rows tried")]
    if options.model and (untried := [planned.task.name for planned in plan.tasks if not planned.tried]):
        plan.notes.append(
            f"How large {options.model.name} sees the type of {', '.join(untried)} is checked once built."
        )
    return plan


def _asked(task: Task, options: Options, split: str) -> list[Part]:
    return [part for part in task.parts if part.split == split and options.asks_for(task, part)]


def check_task(
    task: Task, limits: Mapping[Modality, Limits], source: Source, options: Options, kept: Collection[Place] = ()
) -> TaskPlan:
    """Check every part that these configs need. `kept` is what the release holds. Raises SourceError."""
    plan = TaskPlan(task, limits)
    places = {place for of_config in limits.values() for place in of_config}
    errors = []
    for part in task.parts:
        place, asked = (part.subset, part.split), options.asks_for(task, part)
        # Every test question is needed to keep it out of `train`, whatever the limit and the subset.
        excluded = part.split == "test" and plan.has_train
        if place not in places and not excluded:
            continue
        named = part.subset in options.subsets.get(task.name, ())
        if part.withdrawn and not (named or place in kept or source.sample):
            plan.absent.append(part)
            plan.notes.append(
                f"{task.name} is built without {part.subset}: {part.withdrawn}. "
                f"If you may use them, add {task.name}_{part.subset} to --tasks."
            )
            continue
        try:
            check = source.check(task, part, None if excluded else widest_limit(limits, place), options.seed)
        except AbsentPartError as error:
            if place in kept and not asked:
                raise SourceError(
                    f"{error} The release holds the {part.split} split of {task.name}/{part.subset}, which would be "
                    "lost: ask for that split and subset too, with --replace, to drop it, or use another --out."
                ) from error
            if part.split == "test" and not part.optional:
                raise
            errors.append(error)
            if place in places:
                plan.absent.append(part)
                plan.notes.append(f"{task.name} is built without what the source lacks: {part.subset}/{part.split}.")
            continue
        if check.lacking and place in places:
            plan.notes.append(_lacking_files(task, part, check.lacking, options.strict))
        plan.parts.append(part)
        plan.download_bytes += check.download_bytes
        if asked:
            plan.asked.append((part, check))
    if not plan.asked:
        raise errors[0]
    return plan


def _lacking_files(task: Task, part: Part, paths: Sequence[str], strict: bool) -> str:
    cause = (
        f"{task.name}: the source lacks {counted(len(paths), 'file')} of {part.subset}/{part.split}: "
        f"{', '.join(paths[:3])}{', and more' if paths[3:] else ''}."
    )
    if strict:
        raise SourceError(f"{cause} Without --strict, the rows that need them are left out and counted.")
    return f"{cause} The rows that need them are left out."


def widest_limit(limits: Mapping[Modality, Limits], place: Place) -> int | None:
    """Return the limit of the config that takes the most rows of a subset."""
    values = [of_config[place] for of_config in limits.values() if place in of_config]
    return None if None in values else max(filter(None, values))


def _add_estimates(plan: TaskPlan, options: Options, held: Manifest, sample: bool) -> list[Row]:
    """Add rows and sizes to the plan, and return the `render` records of the rows that were drawn for that."""
    task, records = plan.task, []
    names = [config_name(task.name, None, options.variant(task, modality), modality) for modality in task.modalities]
    configs = [held.configs[name] for name in names if name in held.configs]
    for part, check in plan.asked:
        counts = (part.expected if check.rows is None else check.rows, options.limit)
        rows = min((count for count in counts if count is not None), default=None)
        estimate = estimate_part(task, part, check.files, rows or 0, options, configs, sample)
        plan.rows = None if rows is None or plan.rows is None else plan.rows + rows
        plan.output_bytes += (rows or 0) * estimate.row_bytes
        records += estimate.records
    return records


def _own_configs(task: Task, options: Options, held: Manifest) -> list[Config]:
    """Return what this build replaces. That has a text config only if nothing is drawn, since styles may share it."""
    drawn: list[Modality] = [modality for modality in task.modalities if modality != "text"] or ["text"]
    names = [config_name(task.name, None, options.variant(task, modality), modality) for modality in drawn]
    return [held.configs[name] for name in names if name in held.configs]


def _limits(task: Task, modality: Modality, options: Options, held: Manifest, own: Sequence[Config]) -> Limits:
    """Return what is asked for, and what the config holds already: a config has one seed, style and source."""
    limits: dict[Place, int | None] = {}
    for config in own:
        _check_kept_splits(task, config, options)
        limits |= _held_limits(task, config)
    limits |= {(part.subset, part.split): options.limit for part in task.parts if options.asks_for(task, part)}
    if modality != "text":
        return limits
    # Styles share a text config, which keeps the splits that only the others have.
    subsets, splits = {subset for subset, _ in limits}, {split for _, split in limits}
    for variant in (options.variant(task, "text"), options.variant(task)):
        if text := held.configs.get(config_name(task.name, None, variant, "text")):
            theirs = _held_limits(task, text).items()
            limits |= {(subset, split): n for (subset, split), n in theirs if subset in subsets and split not in splits}
    return limits


def _held_limits(task: Task, config: Config) -> dict[Place, int | None]:
    """Return each held part's limit. A subset that the source lacked is tried again, with that of the others."""
    return {
        (part.subset, part.split): (own if part.split in own.splits else config).limit(part.split)
        for part in task.parts
        if part.split in config.splits and f"{part.subset}/{part.split}" not in config.unbuilt
        for own in [config.only(part.subset)]
    }


def _check_kept_splits(task: Task, config: Config, options: Options) -> None:
    """Refuse a new look if a held split came from another file, since that cannot be drawn again from here."""
    kept = set(config.splits) - {part.split for part in task.parts}
    if (
        kept
        and config.style is not None
        and (config.seed, digest(config.style)) != (options.seed, digest(options.page_style.to_dict()))
    ):
        raise UsageError(
            f"{config.name} holds a {kept.pop()} split drawn with another seed ({config.seed}) or style, and a config "
            "has one of each. Use the same, or build into another folder."
        )


def _check_names(tasks: Sequence[Task], options: Options, held: Manifest) -> None:
    """Refuse two different configs that spell one name, as they can since underscores join its parts."""
    owners = {config.name: (config.task, config.subset, config.variant) for config in held.all_configs()}
    for task in tasks:
        if options.page_style.variant in (*PROMPTS, *(slug(part.subset) for part in task.parts)):
            raise UsageError(
                f"a style named {options.page_style.variant} would pass for a prompt or a subset in {task.name}'s "
                "config names. Give it another with --set name=NAME."
            )
        for subset in {None, *(part.subset for part in task.parts)} - {ONLY_SUBSET}:
            for modality in task.modalities:
                owner = (task.name, subset, options.variant(task, modality))
                name = config_name(*owner, modality)
                if (other := owners.setdefault(name, owner)) != owner:
                    raise UsageError(
                        f"the config name {name} would stand for both {_spell(other)} and {_spell(owner)}. "
                        "Rename the task or the style, or build into another folder."
                    )


def _spell(owner: tuple[str, str | None, str]) -> str:
    return ", ".join(f"{kind} {name}" for kind, name in zip(("task", "subset", "variant"), owner, strict=True) if name)
