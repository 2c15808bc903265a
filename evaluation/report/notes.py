"""The sentences below the tables: what a reader must know before trusting a figure, and what to do about it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...release.manifest import counted
from ...scoring.grading import package_notes
from ...scoring.measures import Sheet
from ...scoring.version import FIRST_SCORER_VERSION, SCORER_VERSION
from ..runs.folder import Run
from .comparisons import Comparison
from .graded import Graded

FEW_ROWS = 30

Attempt = tuple[Graded, Graded, Comparison | None]


def notes(graded: Sequence[Graded], attempts: Sequence[Attempt]) -> list[str]:
    several = len({one.model for one in graded}) > 1
    said: list[str] = []
    holders: dict[str, list[str]] = defaultdict(list)
    for one in graded:
        name = f"{one.model}, {one.condition.name}" if several else one.condition.name
        said += (*_on_rows(one, name), *(note for run in one.runs for note in _on_run(run, one.model)))
        for note in (*_on_replies(one), *code_notes(one.sheet)):
            holders[note].append(name)
    said += (f"{'; '.join(names)}: {note}" for note, names in holders.items())
    said += _on_unanswered(graded)
    said += _on_comparisons(graded, attempts)
    return list(dict.fromkeys(said))


def code_notes(sheet: Sheet) -> Iterator[str]:
    """Yield why programs were not run, or failed through no fault of their own."""
    if sheet.unscored:
        yield f"{counted(len(sheet.unscored), 'row')} with code cannot be scored until you give --run-code."
    if sheet.failed:
        cause = sheet.failed[0].grade.detail.removeprefix("not scored: ")
        yield f"This machine failed to grade {counted(len(sheet.failed), 'row')} ({cause}), which the score leaves out."
    for note in package_notes(one.grade for one in sheet.marks):
        yield f"{note} Install it, and give --run-code again."


def _on_rows(graded: Graded, name: str) -> Iterator[str]:
    subsets = graded.condition.subsets.values()
    if graded.condition.sample:
        yield "Sample data: these rows test the pipeline, and their scores say nothing about a benchmark."
    if 0 < len(graded.replies) < len(graded.rows):
        failed = f" ({len(graded.failed):,} failed)" if graded.failed else ""
        yield (
            f"Partial: {name} has replies to {len(graded.replies):,} of {len(graded.rows):,} rows{failed}. "
            "The others are left out, not counted as wrong; evaluate again to ask them."
        )
    for subset in subsets:
        if subset.limit:
            yield f"Limited: a sample drawn with --limit {subset.limit} (rows a subset) and --seed {subset.seed}."
        if subset.release_limit:
            yield f"Limited: the release was built with --limit {subset.release_limit} (rows a subset)."
        yield from (f"{miscount}, so its score is not that of the benchmark." for miscount in subset.miscounts)
    if left_out := sum(subset.left_out for subset in subsets):
        yield (
            f"{graded.condition.task}: the release, and so the score, leaves out {counted(left_out, 'row')} "
            "whose picture or video is absent or damaged."
        )


def _on_unanswered(graded: Sequence[Graded]) -> Iterator[str]:
    for model in dict.fromkeys(one.model for one in graded):
        if names := [one.condition.name for one in graded if one.model == model and not one.replies]:
            yield f"Partial: {model} has no reply yet in {', '.join(names)}. Evaluate again to ask those rows."


def _on_replies(graded: Graded) -> Iterator[str]:
    if cut_off := [graded.replies[i] for i in graded.cut_off]:
        limit, thinking = max(reply["max_tokens"] for reply in cut_off), graded.cut_off_thinking
        when = f", {thinking:,} of them while the model was still thinking" if thinking else ""
        remedy = "Evaluate again with a higher --max-tokens, which asks only those rows."
        if any(reply.get("out_of_room") for reply in cut_off):
            remedy = "Some filled the model's context, so serve it with a longer one."
        yield f"{len(cut_off):,} of the replies were cut off at --max-tokens {limit}{when}. {remedy}"
    if graded.repeated:
        yield f"{graded.repeated:,} rows were answered in several runs, and the first run's replies count."
    if graded.old_verdicts and not graded.sheet.unscored:
        yield (
            f"the verdicts on {counted(graded.old_verdicts, 'program')} are those of another version of the scorer. "
            "Report with --run-code to run them again."
        )


def _on_run(run: Run, model: str) -> Iterator[str]:
    if (version := run.scorer_version or FIRST_SCORER_VERSION) != SCORER_VERSION:
        yield (
            f"The run {run.root.resolve().name} was made with version {version} of the scorer, and was graded anew "
            f"with version {SCORER_VERSION}. Its scores may differ from those of its first report."
        )
    yield from (f"{model}: {note.removesuffix('.')}." for note in run.notes)


def _on_comparisons(graded: Sequence[Graded], attempts: Sequence[Attempt]) -> Iterator[str]:
    for base, other, found in attempts:
        if found:
            units = len({other.clusters[one.id] for one in other.sheet.marks})
            if units < min(FEW_ROWS, len(other.sheet.marks)):
                yield (
                    f"{other.condition.task}: rows that share a passage, table or picture count once in intervals "
                    f"and p-values, which leaves {units} of {len(other.sheet.marks):,}."
                )
        elif base.sheet.marks and other.sheet.marks:
            yield f"{base.condition.name} and {other.condition.name} share no scored question, and are not compared."
    texts = {(one.model, one.condition.task, one.condition.split) for one in graded if one.condition.modality == "text"}
    paired = {other for base, other, _ in attempts if base.condition.modality == "text"}
    for one in graded:
        drawn = one.condition.modality != "text" and not one.condition.transcribe
        if drawn and one not in paired and (one.model, one.condition.task, one.condition.split) in texts:
            yield f"{one.condition.name} is not compared with the text, which had another prompt or way of asking."
