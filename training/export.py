"""A config's rows become lessons, and those a folder in a trainer's format."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from pathlib import Path

from PIL import Image

from ..errors import UsageError
from ..release.manifest import Config
from ..release.questions import QuestionSet, stored_hash, stored_hashes
from ..release.reader import Release
from ..release.schema import Row
from ..scoring.grading import CODE_METRICS, read_meta
from .export_folder import replacing, seal
from .lessons import LeftOut, Lesson, Objective, imitate, solve, transcribe
from .locating import Locating
from .options import ExportOptions
from .run_targets import RunTargets
from .settings import Summary
from .trainers import TRAINERS
from .writing import write_lessons


@dataclass
class Tally:
    rows: int = 0
    rows_with_images: int = 0
    chats: int = 0
    code_rows: int = 0  # that a reward has to run
    largest_image: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    first_left_out: dict[str, str] = field(default_factory=dict)

    def leave_out(self, row_id: str, reason: str) -> None:
        self.left_out[reason] += 1
        self.first_left_out.setdefault(reason, row_id)

    def add(self, lesson: Lesson) -> Lesson:
        self.rows += 1
        self.rows_with_images += bool(lesson.images)
        self.chats += len(lesson.asked) > 1
        self.code_rows += "row" in lesson.truth and read_meta(lesson.truth["row"])["metric"] in CODE_METRICS
        for data in lesson.images:
            with Image.open(io.BytesIO(data)) as image:
                self.largest_image = max(self.largest_image, image.width * image.height)
        return lesson


def write_export(release: Release, config: Config, out: Path, options: ExportOptions) -> tuple[Summary, Tally]:
    trainer, split, tally = TRAINERS[options.trainer], options.split, Tally()
    options.check_config(config)
    text_config = _text_config(release, config, split) if options.text_share else config
    rows = _mixed_rows(release, config, text_config, options)
    if split == "train":
        rows = _without(_test_questions(release, config), rows, tally)
    objective = _objective(release, config, options)
    lessons = map(tally.add, islice(_lessons(rows, objective, options, tally), options.limit))
    has_images = _has_images(release, text_config if options.text_share == 1 else config, split)
    with replacing(out) as folder:
        paths = write_lessons(lessons, folder, trainer, split, has_images)
        if not paths:
            reasons = "; ".join(f"{count:,} {reason}" for reason, count in tally.left_out.items())
            raise UsageError(f"{config.name} has no {split} rows to export ({reasons or 'it is empty'}).")
        summary = Summary(config.name, split, paths, has_images, tally.largest_image, bool(tally.code_rows))
        for name, text in trainer.files(summary).items():
            (folder / name).write_text(text, encoding="utf-8")
        origin = {"config": config.name, "fingerprint": config.fingerprint(split), "sample": release.sample}
        seal(folder, {**origin, **asdict(options), **vars(tally)})
    return summary, tally


def is_text_row(row_id: str, seed: int, share: float) -> bool:
    """Decided by the id alone, so a larger share or limit only adds text rows."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{row_id}".encode()).digest()[:6]) < share * (1 << 48)


def _objective(release: Release, config: Config, options: ExportOptions) -> Objective:
    trainer = TRAINERS[options.trainer]
    if options.objective == "transcribe":
        return transcribe
    if options.model:
        return Locating(release, options.model, options.seed, trainer.reserved)
    if options.targets_from:
        return RunTargets.read(Path(options.targets_from), config, options.split, options.run_code)
    return solve if trainer.rewarded else imitate


def _text_config(release: Release, config: Config, split: str) -> Config:
    """The text config, if it holds the very same questions."""

    def questions(config: Config) -> list[tuple[str, str, int]]:
        return [
            (section.subset, section.content, section.rows) for section in config.sections if section.split == split
        ]

    text_config = release.manifest.text_config(config)
    if text_config is None or questions(text_config) != questions(config):
        raise UsageError(
            f"--text-share needs a text config with the same {split} rows as {config.name}, and this release has "
            "none. Build both with one command, or leave out --text-share."
        )
    return text_config


def _has_images(release: Release, config: Config, split: str) -> bool:
    return config.modality != "text" or any(
        row["render"] != "{}" for row in release.rows(config.name, split, ["render"])
    )


def _mixed_rows(release: Release, config: Config, text_config: Config, options: ExportOptions) -> Iterator[Row]:
    rows = release.rows(config.name, options.split)
    if not options.text_share:
        return rows
    pairs = zip(rows, release.rows(text_config.name, options.split), strict=True)
    return (text if is_text_row(row["id"], options.seed, options.text_share) else row for row, text in pairs)


def _test_questions(release: Release, config: Config) -> QuestionSet:
    """Of the whole task. Its text config counts too: a variant may have been built without a test split."""
    whole = release.config(replace(config, subset=None).name)
    configs = [one for one in (whole, release.manifest.text_config(whole)) if one and "test" in one.splits]
    return QuestionSet(value for one in configs for value in stored_hashes(release, one, "test"))


def _without(test: QuestionSet, rows: Iterable[Row], tally: Tally) -> Iterator[Row]:
    """A train split holds test questions if it was built before the test split."""
    for row in rows:
        if stored_hash(row) in test:
            tally.leave_out(row["id"], "with a question that is in the test split")
        else:
            yield row


def _lessons(rows: Iterable[Row], objective: Objective, options: ExportOptions, tally: Tally) -> Iterator[Lesson]:
    for row in rows:
        try:
            lessons = objective(row)
            for lesson in lessons:
                _check_reserved(lesson, options)
        except LeftOut as reason:
            tally.leave_out(row["id"], str(reason))
        else:
            yield from lessons


def _check_reserved(lesson: Lesson, options: ExportOptions) -> None:
    trainer = TRAINERS[options.trainer]
    for turn in lesson.asked if trainer.rewarded else lesson.turns:
        if found := trainer.reserved.search(turn.text):
            if options.skip_reserved:
                raise LeftOut("with text that the trainer or a chat template reserves")
            raise UsageError(
                f"row {lesson.id} holds the text {found[0]!r:.60}, which would be taken for a placeholder or a chat "
                f"template's token in --format {options.trainer}, and cannot be escaped. Pass --skip-reserved to "
                "leave out such rows."
            )
