"""The manifest after a build: what was built, beside everything else that the release held."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..release.manifest import SPLITS, Config, Manifest, TaskInfo, config_name
from ..tasks.base import Task


def merge_task(held: Manifest, task: Task, variant: str, built: Sequence[Config]) -> Manifest:
    """`built` is one config for each modality of the task, and `variant` is that of the drawn ones."""
    declared = {part.split for part in task.parts}
    configs = {
        name: config for name, config in held.configs.items() if (config.task, config.variant) != (task.name, variant)
    }
    for config in built:
        old = held.configs.get(config_name(task.name, None, variant, config.modality)) or held.configs.get(config.name)
        config = _with_kept_splits(config, old, declared)
        for placed in _place_text(held, config, variant) if config.modality == "text" else [config]:
            configs[placed.name] = placed
    upstream = task.upstream
    info = TaskInfo(
        title=task.title or task.name,
        repo=upstream.repo,
        licence=upstream.licence,
        citation=upstream.citation,
        redistributable=upstream.redistributable,
        notes=task.notes,
        default_prompt=task.default_prompt,
    )
    missing = {name: reason for name, reason in held.missing.items() if name != task.name}
    return replace(held, configs=configs, tasks={**held.tasks, task.name: info}, missing=missing)


def record_missing(held: Manifest, reasons: Mapping[str, str]) -> Manifest:
    """A task that failed this time, and is still there from an earlier build, is not missing."""
    return replace(
        held, missing={**held.missing, **{name: why for name, why in reasons.items() if name not in held.tasks}}
    )


def _with_kept_splits(config: Config, old: Config | None, declared: set[str]) -> Config:
    """Splits of a user's own data arrive in separate builds."""
    kept = [section for section in old.sections if section.split not in declared] if old else []
    sections = sorted((*config.sections, *kept), key=lambda section: SPLITS.index(section.split))
    return replace(config, sections=tuple(sections))


def _place_text(held: Manifest, text: Config, variant: str) -> list[Config]:
    """Styles share a text config while they hold the same rows. One that holds other rows gets its own."""
    shared = held.configs.get(text.name)
    unpaired = [
        config
        for config in held.configs.values()
        if config.task == text.task and config.modality != "text" and config.variant != variant
        if shared is not None and held.text_config(config) is shared and not _same_rows(config, text)
    ]
    if shared is None or not unpaired:
        return [text]
    if variant != text.variant:
        return [replace(text, variant=variant)]
    return [text, *(replace(shared, variant=config.variant) for config in unpaired)]


def _same_rows(drawn: Config, text: Config) -> bool:
    theirs = [section.content for section in text.sections if section.split in drawn.splits]
    return [section.content for section in drawn.sections] == theirs
