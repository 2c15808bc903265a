"""A build never loses a release's rows unasked: without `--replace`, no config shrinks or comes from another file.

A new seed or style, and a changed version of the same file, lose nothing but what the user changed.
"""

from pathlib import PurePath

from ..errors import UsageError
from ..release.manifest import Config, config_name, counted, digest
from ..release.questions import COLUMNS, Question, QuestionSet
from ..release.reader import Release
from ..release.store import Provenance, Store
from ..tasks.base import Entry, Part
from ..tasks.reading import outcomes
from ..tasks.sources.fetching import Check, Source
from .plan import TaskPlan
from .settings import Options


def origin_of(plan: TaskPlan, source: Source) -> Provenance:
    """Return where the task's rows come from."""
    task, kind = plan.task, source.kind_for(plan.task)
    file = task.upstream.file or (task.origin.path if task.origin else "")
    folder = next((check.files.root for _, check in plan.asked if check.files and kind == "folder"), None)
    return Provenance(PurePath(file).name, digest(file or folder or kind))


def check_replacing(plan: TaskPlan, source: Source, release: Release, options: Options) -> None:
    """Refuse a task's plan if it would lose rows of the release."""
    task, origin, recorded = plan.task, origin_of(plan, source), Store(release.root).origins()
    configs = [config for config in release.manifest.configs.values() if config.task == task.name]
    replaced = {config_name(task.name, None, options.variant(task), modality) for modality in task.modalities}

    def refusal(loss: str) -> UsageError:
        other_name = " or another --name" if task.upstream.file else ""
        return UsageError(f"{loss}. Add --replace to go on, or keep both with another --out{other_name}.")

    for config, split in ((config, split) for config in configs for split in options.splits if split in config.splits):
        asked = [(part, check) for part, check in plan.asked if part.split == split]
        before = recorded.get(f"{task.name}/{split}")
        if asked and origin.file and before != origin:
            renamed = before is not None and before.file not in ("", origin.file)
            if not _is_same_file(plan, asked, source, release, config, options, renamed):
                known = f" ({before.file})" if before and before.file else ""
                raise refusal(f"{config.name} holds {split} rows that came from another file{known}")
        other_source = not origin.file and (before != origin if before else config.source != source.kind_for(task))
        for subset in config.subsets if config.name in replaced else ():
            held = config.only(subset)
            if split in held.splits:
                rows = _rows_left(plan, held, split, options, other_source)
                if rows < held.count(split):
                    name = config.name if config.subsets == (subset,) else held.name
                    raise refusal(f"{name} would shrink from {counted(held.count(split), f'{split} row')} to {rows:,}")


def _is_same_file(
    plan: TaskPlan,
    asked: list[tuple[Part, Check]],
    source: Source,
    release: Release,
    held: Config,
    options: Options,
    renamed: bool,
) -> bool:
    """Tell a file that lies elsewhere, or whose place was never recorded, by its contents.

    Under another name it must hold the very same records, and else most of the questions.
    """
    task, sections, questions = plan.task, held.sections_of(asked[0][0].split), []
    local = [(part, check.files, check.rows or 0) for part, check in asked if check.files]
    if len(local) < len(asked):  # only a download would tell
        return not renamed
    digests = {source.fetch(task, part, options.limit, options.seed).digest for part, _, _ in local}
    if (same := digests <= {section.source_digest for section in sections}) or renamed:
        return same
    for part, files, records in local:
        entries = outcomes(task, part, files, options.wording_for(task), 0, records)
        questions += [Question.of_example(entry.example) for entry in entries if isinstance(entry, Entry)]
    sections = [section for section in sections if section.subset in options.subsets.get(task.name, held.subsets)]
    kept = sum(map(QuestionSet(questions).holds_row, release.section_rows(sections, COLUMNS)))
    return 2 * kept >= sum(section.rows for section in sections)


def _rows_left(plan: TaskPlan, held: Config, split: str, options: Options, other_source: bool) -> int:
    """Return the most rows that a held subset can keep. Those that its own changed file loses are not counted."""
    rows, place = held.count(split), (held.subset, split)
    counts = [check.rows for part, check in plan.asked if (part.subset, part.split) == place]
    if not counts:
        return 0 if any((part.subset, part.split) == place for part in plan.absent) else rows
    if options.limit and options.limit < (held.limit(split) or rows):
        rows = min(rows, options.limit)
    return min(rows, sum(filter(None, counts))) if other_source and None not in counts else rows
