"""What a reader must know before trusting a figure: marks beside a score, and sentences below the tables."""

from collections.abc import Iterator, Sequence

from ...release.manifest import counted
from ...scoring.grading import package_notes
from ...scoring.version import FIRST_SCORER_VERSION, SCORER_VERSION
from ..runs.folder import Run
from .columns import Column
from .comparisons import Comparison

FEW_ROWS = 30

Attempt = tuple[Column, Column, Comparison | None]


def caveats(column: Column) -> list[str]:
    """Every way in which a score is not that of the whole benchmark."""
    arm, subsets = column.arm, column.arm.subsets.values()
    marks = {
        "sample data": arm.sample,
        "train rows": arm.split != "test",
        "partial": len(column.replies) < len(column.rows),
        "limited": any(subset.limit or subset.release_limit for subset in subsets),
        f"{len(subsets)} of {len(arm.all_subsets)} subsets": len(subsets) < len(arm.all_subsets),
        f"without {_some(arm.absent)}": arm.absent,
        f"{counted(_left_out(column), 'row')} left out": _left_out(column),
        "code not run": column.sheet.unscored,
        f"{len(column.sheet.failed):,} not graded": column.sheet.failed,
    }
    return [name for name, holds in marks.items() if holds]


def notes(columns: Sequence[Column], attempts: Sequence[Attempt]) -> list[str]:
    several = len({column.model for column in columns}) > 1
    said: list[str] = []
    for column in columns:
        name = f"{column.model}, {column.arm.name}" if several else column.arm.name
        said += (*_on_rows(column, name), *_on_replies(column, name), *_on_code(column, name))
        said += (note for run in column.runs for note in _on_run(run, column.model))
    said += _on_comparisons(columns, attempts)
    return list(dict.fromkeys(said))


def _some(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{len(names)} subsets"


def _left_out(column: Column) -> int:
    return sum(subset.left_out for subset in column.arm.subsets.values())


def _on_rows(column: Column, name: str) -> Iterator[str]:
    if column.arm.sample:
        yield "Sample data: these rows test the pipeline, and their scores say nothing about a benchmark."
    if len(column.replies) < len(column.rows):
        failed = f" ({len(column.failed):,} failed)" if column.failed else ""
        yield (
            f"Partial: {name} has replies to {len(column.replies):,} of {len(column.rows):,} rows{failed}. "
            "The others are left out, not counted as wrong; evaluate again to ask them."
        )
    for subset in column.arm.subsets.values():
        if subset.limit:
            yield f"Limited: a sample drawn with --limit {subset.limit} (rows a subset) and --seed {subset.seed}."
        if subset.release_limit:
            yield f"Limited: the release holds only the first {counted(subset.release_limit, 'row')} of a subset."
    if left_out := _left_out(column):
        yield (
            f"{column.arm.task}: the release, and so the score, leaves out {counted(left_out, 'row')} "
            "whose picture or video is absent or damaged."
        )


def _on_replies(column: Column, name: str) -> Iterator[str]:
    limit, thinking = f"--max-tokens {column.arm.max_tokens}", column.count("cut_off_thinking")
    if thinking:
        yield (
            f"{name}: in {thinking:,} of the replies, thinking used up {limit} before the model gave an answer. "
            "They count as wrong. Ask again into another folder, with a higher limit or with less thinking (--request)."
        )
    if (cut_off := column.count("cut_off") - thinking) > 0:
        yield f"{name}: {cut_off:,} of the replies were cut off at {limit}."
    if column.repeated:
        yield f"{name}: {column.repeated:,} rows were answered in several runs, and the first run's replies count."


def _on_code(column: Column, name: str) -> Iterator[str]:
    if column.sheet.unscored:
        yield f"{name}: code is not scored until evaluate or report is given --run-code."
    if column.old_verdicts and not column.sheet.unscored:
        yield (
            f"{name}: the verdicts on {counted(column.old_verdicts, 'program')} are those of another version of the "
            "scorer. Report with --run-code to run them again."
        )
    if failed := column.sheet.failed:
        yield (
            f"{name}: this machine failed to run {counted(len(failed), 'program')} ({failed[0].grade.detail}), "
            "which the score leaves out. Report again with --run-code."
        )
    for note in package_notes(one.grade for one in column.marks.values()):
        yield f"{name}: {note} Install it, and report again with --run-code."


def _on_run(run: Run, model: str) -> Iterator[str]:
    if (version := run.scorer_version or FIRST_SCORER_VERSION) != SCORER_VERSION:
        yield (
            f"The run {run.root.resolve().name} was made with version {version} of the scorer, and was graded anew "
            f"with version {SCORER_VERSION}. Its scores may differ from those of its first report."
        )
    yield from (f"{model}: {note.removesuffix('.')}." for note in run.notes)


def _on_comparisons(columns: Sequence[Column], attempts: Sequence[Attempt]) -> Iterator[str]:
    if any(found and found.overall.rows < FEW_ROWS for _, _, found in attempts):
        yield f"On fewer than {FEW_ROWS} rows an interval is rough: heed p."
    for base, other, found in attempts:
        if found and (flags := _unequal_settings(base, other, found.kind)):
            yield f"{base.arm.name} and {other.arm.name} were not asked alike: they differ in {flags}."
        if not found and base.sheet.marks and other.sheet.marks:
            yield f"{base.arm.name} and {other.arm.name} share no scored question, and are not compared."
    texts = {(one.model, one.arm.task, one.arm.split) for one in columns if one.arm.modality == "text"}
    paired = {other for base, other, _ in attempts if base.arm.modality == "text"}
    for one in columns:
        drawn = one.arm.modality != "text" and not one.arm.transcribe
        if drawn and one not in paired and (one.model, one.arm.task, one.arm.split) in texts:
            yield f"{one.arm.name} is not compared with the text, which had another prompt or way of asking."


def _unequal_settings(base: Column, other: Column, kind: str) -> str:
    """What else, beside the trait compared, may explain a difference."""
    first, second = base.arm, other.arm
    same_mode = first.tools == second.tools
    generate = not (first.likelihood or second.likelihood)
    differs = {
        "--max-tokens": same_mode and generate and first.max_tokens != second.max_tokens,
        "--system-prompt": same_mode and first.system_prompt != second.system_prompt,
        "--processor": kind != "model" and first.modality != "text" and first.processor != second.processor,
        "--request": first.request != second.request,
        "the back end": (base.runs[0].server is None) != (other.runs[0].server is None),
    }
    return " and ".join(filter(differs.get, differs))
