"""The manifest after a build: what was built, beside everything else that the release held."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..release.manifest import SPLITS, Config, Manifest, Section, TaskInfo, config_name
from ..release.questions import COLUMNS, row_questions
from ..release.reader import Release
from ..tasks.base import Task


def merge_task(
    held: Manifest, task: Task, variant: str, built: Sequence[Config], unbuilt_questions: Mapping[str, str]
) -> Manifest:
    """Return the manifest with a config for each modality of the task. `variant` is that of the drawn ones."""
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
        versions=dict(task.versions),
    )
    missing = {name: reason for name, reason in held.missing.items() if name != task.name}
    questions = {**held.unbuilt_questions, task.name: _with_kept_questions(held, task, built, unbuilt_questions)}
    return replace(
        held,
        configs=configs,
        tasks={**held.tasks, task.name: info},
        missing=missing,
        unbuilt_questions={name: subsets for name, subsets in questions.items() if subsets},
    )


def record_missing(held: Manifest, reasons: Mapping[str, str]) -> Manifest:
    """Return the manifest with the failed tasks. One that is still there from an earlier build is not missing."""
    return replace(
        held, missing={**held.missing, **{name: why for name, why in reasons.items() if name not in held.tasks}}
    )


def outdated(release: Release, built: Config) -> Iterator[str]:
    """Yield a note if other variants of the task still hold the rows that this build has replaced."""
    others = (config for config in release.manifest.configs.values() if config.task == built.task)
    if old := sorted(config.name for config in others if _holds_other_rows(release, config, built)):
        yield (
            f"These variants of {built.task} still hold the old rows: {', '.join(old)}. "
            "Build each again with its own style and prompt, or they cannot be compared with the new ones."
        )


def _with_kept_splits(config: Config, old: Config | None, declared: set[str]) -> Config:
    """Return the config with the held splits that its task does not declare: a user's arrive in separate builds."""
    kept = [section for section in old.sections if section.split not in declared] if old else []
    sections = sorted((*config.sections, *kept), key=lambda section: SPLITS.index(section.split))
    return replace(config, sections=tuple(sections))


def _with_kept_questions(
    held: Manifest, task: Task, built: Sequence[Config], read: Mapping[str, str]
) -> dict[str, str]:
    """Return the questions just read, and the held ones of the test subsets that this build did not touch."""
    declared = {part.subset for part in task.parts if part.split == "test"}
    tested = {section.subset for config in built for section in config.sections if section.split == "test"}
    before = held.unbuilt_questions.get(task.name, {})
    kept = {subset: keys for subset, keys in before.items() if not declared or subset in declared - tested}
    return dict(sorted({**kept, **read}.items()))


def _place_text(held: Manifest, text: Config, variant: str) -> list[Config]:
    """Return the text configs to store. Styles share one while they hold the same rows, and else get their own."""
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


def _holds_other_rows(release: Release, config: Config, built: Config) -> bool:
    ours = {(section.subset, section.split): section for section in built.sections}
    for theirs in config.sections:
        if (new := ours.get((theirs.subset, theirs.split))) is None:
            continue
        if config.task_version != built.task_version:
            return True
        if theirs.source_digest != new.source_digest:  # other bytes may hold the same questions
            old_rows, new_rows = _questions(release, theirs), _questions(release, new)
            lost = new.limit is None and old_rows.keys() - new_rows
            gained = theirs.limit is None and new_rows.keys() - old_rows
            if lost or gained or any(old_rows[row_id] != new_rows[row_id] for row_id in old_rows.keys() & new_rows):
                return True
    return False


def _questions(release: Release, section: Section) -> dict[str, object]:
    """Return each row's question and answers, by its id."""
    rows = release.section_rows([section], ["id", "answers", *COLUMNS])
    return {row["id"]: (row_questions(row)[-1], row["answers"]) for row in rows}
