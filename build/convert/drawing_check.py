"""Lays out every staged question as the build would, without painting, to name the line of one that it refuses."""

import json

from ...errors import RenderError, UsageError
from ...release.questions import QuestionSet
from ...release.redraw import style_of_row
from ...renderers.document import render
from ...tasks.base import Task
from ..options import Options
from ..rows import question_hash
from .staging import PLACES, QUESTIONS, Staged
from .task import to_example


def check_drawing(staged: Staged, task: Task, options: Options, test_questions: QuestionSet) -> None:
    [part], kept = task.parts, 0
    with (staged.folder / QUESTIONS).open("rb") as questions, (staged.folder / PLACES).open("rb") as places:
        for line, place in zip(questions, places, strict=True):
            record = json.loads(line)
            example = to_example(staged.folder, staged.several_right, record | {"ocr": False})
            if question_hash(example) in test_questions:
                continue
            key, style = (
                f"{task.name}/{part.subset}/{part.split}/{record['id']}",
                style_of_row(options.style, example.meta),
            )
            try:
                for modality in task.modalities:
                    if blocks := example.view(modality).blocks:
                        render(blocks, style, seed=options.seed, key=key, strict=options.strict)
            except RenderError as error:
                raise UsageError(f"{staged.origin}, {json.loads(place)}: {error}") from error
            if (kept := kept + 1) == options.limit:
                return
    if not kept:
        raise UsageError(f"Every question of {staged.origin} is in the test split of {task.name}, so none is left.")
