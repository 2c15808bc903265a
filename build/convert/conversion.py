"""Stages the user's data, and builds it into the release as a task."""

import re
from dataclasses import replace

from ...errors import UsageError
from ...release.manifest import Config, slug
from ...release.questions import QuestionSet, stored_hashes
from ...release.reader import Release
from ...release.store import Store
from ...tasks.base import Task
from ...tasks.registry import GROUPS, TASKS
from ..options import Options
from ..pipeline import build_release
from ..planning.destination import check_destination
from ..progress import Progress, Report
from .drawing_check import check_drawing
from .questions.fields import spelled
from .questions.recipe import Recipe
from .records import Reading, folded
from .scratch import scratch_folder
from .staging import Staged, stage
from .task import StagedSource, staged_task


def convert_data(
    origin: str, name: str, licence: str | None, reading: Reading, recipe: Recipe, options: Options, progress: Progress
) -> Report:
    """`origin` is a path or "hub:OWNER/NAME"."""
    _check_name(name)
    check_destination(options.out)  # before a long file is read in vain
    [split] = options.splits
    manifest = Store(options.out).manifest()
    held = [config for config in manifest.configs.values() if config.task == name] if manifest else []
    tests = [config for config in held if split == "train" and "test" in config.splits]
    test = max(tests, key=lambda config: config.count("test"), default=None)
    # With room for the test questions that will be left out.
    limit = options.limit and options.limit + (test.count("test") if test else 0)
    with scratch_folder() as folder:
        staged = stage(origin, reading, recipe, split, limit, folder)
        task = staged_task(staged, name, split, licence)
        _check_other_split(task, held, options)
        notes = _reading_notes(staged)
        for note in notes:
            progress.note(note)
        report = None if options.dry_run else build_release([task], StagedSource(staged), options, progress)
        # A build finds the same faults by itself, but knows only a row's id.
        if report is None or report.exit_status:
            hashes = stored_hashes(Release(options.out, manifest), test, "test") if manifest and test else ()
            check_drawing(staged, task, options, QuestionSet(hashes))
        report = report or build_release([task], StagedSource(staged), options, progress)
    return replace(report.check(), notes=[*notes, *report.notes])


def _reading_notes(staged: Staged) -> list[str]:
    columns = staged.layout.columns
    notes = [f"Read {staged.rows:,} row(s): {str(staged.layout) or 'no column'}.", *staged.notes]
    for column in map(spelled, staged.layout.unused):
        role = folded(column).removesuffix("s")
        if role in ("table", "image") and getattr(staged.layout.given, role) is None:
            notes.append(f"If the questions are about the {role} in {column!r}, show it with --{role}-column.")
    if staged.several_right:
        notes.append("Some questions have several right choices. A reply must name them all, and no other.")
    if not staged.rows_with_answers and staged.layout.chats:
        notes.append("These chats can be exported. To score a model against their last turns too, pass --metric.")
    elif not staged.rows_with_answers:
        can = "cannot be scored or transcribed" if columns.image or columns.table else "can only be transcribed"
        notes.append(f"There is no answer column, so in `evaluate` these rows {can}.")
        if staged.layout.unused and not columns.target and not staged.ocr:
            notes.append("Name the gold answers with --answer-column, or replies to train on with --target-column.")
    return notes


def _check_name(name: str) -> None:
    if name in TASKS or name in GROUPS:
        raise UsageError(f"--name {name} is taken by a built-in task or group. Choose another, such as my_{name}.")
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        example = slug(name) if re.fullmatch(r"[a-z]\w*", slug(name), re.ASCII) else "my_data"
        raise UsageError(
            f"--name {name!r} cannot start the name of a config. Use lower-case letters, digits and single "
            f"underscores, with a letter first, as in {example}."
        )


def _check_other_split(task: Task, held: list[Config], options: Options) -> None:
    """The modalities of a task have the same rows, so its splits must have the same modalities."""
    others = [config for config in held if set(config.splits) - set(options.splits)]
    if others and (modalities := {config.modality for config in others}) != set(task.modalities):
        raise UsageError(
            f"{options.out} holds another split of {task.name} as {', '.join(sorted(modalities))}, and this one "
            f"would be {', '.join(sorted(task.modalities))}. Use the same kinds of column, or another --name."
        )
