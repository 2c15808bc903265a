"""`pixelworld.convert`: the user's own data becomes a release."""

import json
from dataclasses import replace

from ..build.destination import check_destination
from ..build.pipeline import build_release
from ..build.result import BuildResult
from ..build.settings import BuildSettings, Options
from ..commands import command
from ..errors import RenderError, UsageError
from ..files import scratch_folder
from ..progress import collected_notes, log
from ..release.questions import QuestionSet
from ..release.reader import Release
from ..release.redraw import style_of_row
from ..release.store import Store
from ..renderers.rendering import render
from ..tasks.base import Task
from ..tasks.sources.fetching import FolderSource
from .settings import ConvertSettings
from .staging import Staged, stage
from .task import staged_task, to_example


@command(ConvertSettings)
def convert(settings: ConvertSettings) -> BuildResult:
    """Build a file, a folder of pictures or "hub:OWNER/NAME" into the release at `out`, as the task `name`.

    A fault in the data raises `UsageError`, which names its line. The result's `notes` say how the file was read.
    """
    options = Options(**settings.keywords(BuildSettings), splits=[settings.split], prompt=settings.prompt)
    check_destination(settings.out)  # before a long file is read in vain
    with scratch_folder() as folder, collected_notes() as notes:
        staged = stage(settings, folder)
        task = staged_task(staged)
        _check_other_split(task, settings)
        for note in staged.notes:
            log.warning(note)
        if settings.dry_run:
            _check_drawing(staged, task)
        result = build_release([task], FolderSource(folder), options)
        if result.exit_status:
            _check_drawing(staged, task)  # the build knows only a row's id
    return replace(result.check(), notes=notes)


def _check_other_split(task: Task, settings: ConvertSettings) -> None:
    """The modalities of a task have the same rows, so its splits must have the same modalities."""
    manifest = Store(settings.out).manifest()
    held = [config for config in manifest.configs.values() if config.task == task.name] if manifest else []
    modalities = {config.modality for config in held if set(config.splits) - {settings.split}}
    if modalities and modalities != set(task.modalities):
        raise UsageError(
            f"{settings.out} holds another split of {task.name} as {', '.join(sorted(modalities))}, and this one "
            f"would be {', '.join(sorted(task.modalities))}. Use the same kinds of column, or another --name."
        )


def _check_drawing(staged: Staged, task: Task) -> None:
    """Lays out every problem as the build would, without painting, to name the line of one that it refuses."""
    settings, is_any_left = staged.settings, False
    manifest = Store(settings.out).manifest() if settings.split == "train" else None
    test_questions = QuestionSet.of_release(Release(settings.out, manifest)) if manifest else QuestionSet()
    for subset in staged.subsets:
        with (staged.folder / f"{subset}.jsonl").open() as lines:
            for record in map(json.loads, lines):
                example = to_example(staged.folder, staged.several_right, record | {"ocr": False})
                if test_questions.holds_example(example):
                    continue
                is_any_left, key = True, f"{task.name}/{subset}/{settings.split}/{record['id']}"
                style = style_of_row(settings.page_style, example.meta)
                try:
                    for blocks in filter(None, (example.view(modality).blocks for modality in task.modalities)):
                        render(blocks, style, seed=settings.seed, key=key, strict=settings.strict)
                except RenderError as error:
                    raise UsageError(f"{settings.origin}, {staged.place_of(subset, record['id'])}: {error}") from error
    if not is_any_left:
        raise UsageError(f"Every question of {settings.origin} is a test question of the release, so none is left.")
