"""Which configs a build makes, and whether their sources answer. Nothing is downloaded or rendered here."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import SourceError, UsageError, import_extra
from ..release.manifest import ONLY_SUBSET, SPLITS, Config, Manifest, config_name, digest, slug
from ..tasks.base import AbsentPartError, Modality, Part, Task
from ..tasks.sources.fetching import Check, Source
from .options import Options
from .sizes import row_bytes

Limits = Mapping[str, int | None]  # the splits to build, each with its limit


@dataclass
class TaskPlan:
    task: Task
    limits: Mapping[Modality, Limits]
    parts: list[Part] = field(default_factory=list)  # those that the source has, and that some config needs
    absent: list[Part] = field(default_factory=list)
    rows: int | None = 0  # in the splits asked for; None if only a download tells
    download_bytes: int = 0
    output_bytes: int = 0


@dataclass
class Plan:
    out: Path
    sample: bool
    replaces_sample: bool = False
    tasks: list[TaskPlan] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)  # by task: the cause and the remedy
    notes: list[str] = field(default_factory=list)

    @property
    def free_bytes(self) -> int:
        return shutil.disk_usage(_nearest_existing(self.out)).free


def _nearest_existing(out: Path) -> Path:
    folder = out.resolve()
    return next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110 - never raises


def make_plan(tasks: Sequence[Task], source: Source, options: Options, present: Manifest | None) -> Plan:
    """`present` is what the release holds now."""
    plan = Plan(options.out, source.sample, replaces_sample=bool(present and present.sample and not source.sample))
    held = Manifest(sample=source.sample) if present is None or plan.replaces_sample else present
    _check_names(tasks, options, held)
    if not ((folder := _nearest_existing(options.out)).is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"{options.out} cannot be written: {folder} is no folder of yours. Name another with --out.")
    if options.style.table_engine == "dataframe_image":
        import_extra("dataframe_image", "tables", "--table-engine dataframe_image")
    for split in options.splits:
        if lacking := [task.name for task in tasks if all(part.split != split for part in task.parts)]:
            plan.notes.append(f"There is no {split} split of {', '.join(lacking)}.")
    for task in tasks:
        if all(part.split not in options.splits for part in task.parts):
            continue
        limits = {modality: _limits(task, modality, options, held) for modality in task.modalities}
        try:
            plan.tasks.append(check_task(task, limits, source, options))
        except SourceError as error:
            plan.missing[task.name] = str(error)
    if not plan.tasks and not plan.missing:
        raise UsageError(f"there is nothing to build. {' '.join(plan.notes) or 'Name a task with --tasks.'}")
    for planned in plan.tasks:
        if absent := ", ".join(f"{part.subset}/{part.split}" for part in planned.absent):
            plan.notes.append(f"{planned.task.name} is built without what the source lacks: {absent}.")
    return plan


def check_task(
    task: Task, limits: Mapping[Modality, Limits], source: Source, options: Options, subset: str | None = None
) -> TaskPlan:
    """Check every part that these configs need. Raises SourceError."""
    plan = TaskPlan(task, limits)
    splits = {split for of_config in limits.values() for split in of_config}
    errors: dict[str, AbsentPartError] = {}
    for part in task.parts:
        built = part.split in splits and subset in (None, part.subset)
        # Every test question is needed to keep it out of `train`, whatever the limit and the subset.
        excluded = part.split == "test" and "train" in splits
        if not built and not excluded:
            continue
        asked = built and part.split in options.splits
        try:
            check = source.check(task, part, None if excluded else _widest(limits, part.split))
        except AbsentPartError as error:
            if part.split == "test" and not part.optional:
                raise
            errors.setdefault(part.split, error)
            plan.absent += [part] if built else []
            continue
        plan.parts.append(part)
        plan.download_bytes += check.download_bytes
        if asked:
            _add_estimate(plan, part, check, options, source.sample)
    found = {part.split for part in plan.parts if subset in (None, part.subset)}
    if found.isdisjoint(options.splits):
        raise next(iter(errors.values()))
    if split := min(splits - found - set(options.splits), default=None):
        raise SourceError(
            f"{errors[split]} The release holds the {split} split of {task.name}, which would be lost: "
            "name it in --splits to drop it, or build into another folder."
        )
    return plan


def _widest(limits: Mapping[Modality, Limits], split: str) -> int | None:
    values = [of_config[split] for of_config in limits.values() if split in of_config]
    return None if None in values else max(filter(None, values))


def _add_estimate(plan: TaskPlan, part: Part, check: Check, options: Options, sample: bool) -> None:
    counts = [
        count for count in (part.expected if check.rows is None else check.rows, options.limit) if count is not None
    ]
    rows = min(counts, default=None)
    plan.rows = None if rows is None or plan.rows is None else plan.rows + rows
    task = replace(plan.task, row_bytes=0) if sample else plan.task  # the sample's pictures are small
    plan.output_bytes += (rows or 0) * sum(row_bytes(task, modality, options.style) for modality in plan.limits)


def _limits(task: Task, modality: Modality, options: Options, held: Manifest) -> Limits:
    """The splits asked for, and those that the config holds already: a config has one seed, style and source."""
    variants = [options.variant(task, modality), options.variant(task)]
    names = [config_name(task.name, None, variant, modality) for variant in variants]
    names += [config_name(task.name, None, variants[1], other) for other in task.modalities if other != "text"]
    limits: dict[str, int | None] = {}
    for config in filter(None, map(held.configs.get, names)):
        _check_kept_splits(task, config, options)
        limits.update({split: config.limit(split) for split in config.splits})
    limits.update(dict.fromkeys(options.splits, options.limit))
    declared = {part.split for part in task.parts}
    return {split: limits[split] for split in SPLITS if split in limits and split in declared}


def _check_kept_splits(task: Task, config: Config, options: Options) -> None:
    """A held split that the task does not declare came from another file, and cannot be drawn again from here."""
    kept = set(config.splits) - {part.split for part in task.parts}
    if (
        kept
        and config.style is not None
        and (config.seed, digest(config.style)) != (options.seed, digest(options.style.to_dict()))
    ):
        raise UsageError(
            f"{config.name} holds a {kept.pop()} split drawn with another seed ({config.seed}) or style, and a config "
            "has one of each. Use the same, or build into another folder."
        )


def _check_names(tasks: Sequence[Task], options: Options, held: Manifest) -> None:
    """Underscores join the parts of a config's name, so two different configs can spell the same one."""
    owners = {config.name: (config.task, config.subset, config.variant) for config in held.all_configs()}
    for task in tasks:
        if options.style.variant in ("direct", "cot", *(slug(part.subset) for part in task.parts)):
            raise UsageError(
                f"a style named {options.style.variant} would pass for a prompt or a subset in {task.name}'s config "
                "names. Give it another with --set name=NAME."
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
