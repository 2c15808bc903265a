"""What a report is made from: for each model and condition, the rows, the replies and their grades."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...errors import UsageError
from ...release.sampling import unit_name
from ...scoring.grading import grade_transcript, read_meta, without_prefill
from ...scoring.measures import Mark, Sheet, mark
from ...vision.profiles.profile import ModelProfile, find_profile
from ..runs.condition import Condition
from ..runs.folder import ROWS, Run
from ..runs.journal import Record
from .clusters import find_clusters
from .grades import Grading, grade_replies


@dataclass(frozen=True, eq=False)
class Graded:
    """One model's graded replies in one condition. Rows, replies and marks are by id."""

    model: str  # with the run's name, where two runs of a model must be told apart
    runs: tuple[Run, ...]
    condition: Condition
    rows: dict[str, Record]
    replies: dict[str, Record]
    marks: dict[str, Mark]
    failed: frozenset[str]
    repeated: int = 0  # rows that a later run answered again
    old_verdicts: int = 0  # on programs that another version of the scorer ran

    @cached_property
    def sheet(self) -> Sheet:
        """The marks that count. Half a MultiRC question is easier than a whole one, so it waits for its other rows."""
        marked = sorted(self.marks)
        if len(marked) < len(self.rows) and not self.condition.transcribe:
            questions = {i: unit_name(i, row["subset"], read_meta(row)) for i, row in self.rows.items()}
            unfinished = {question for i, question in questions.items() if i not in self.marks}
            marked = [i for i in marked if questions[i] not in unfinished]
        return Sheet((self.marks[i] for i in marked), self.condition.average)

    @cached_property
    def clusters(self) -> dict[str, str]:
        return find_clusters(self.rows)

    @cached_property
    def cut_off(self) -> frozenset[str]:
        return frozenset(
            i for i, reply in self.replies.items() if reply.get("cut_off") or reply.get("transcript_cut_off")
        )

    @property
    def cut_off_thinking(self) -> int:
        return sum(bool(reply.get("cut_off_thinking")) for reply in self.replies.values())

    @property
    def unchecked(self) -> int:
        """The number of replies for which it is not known that the model got the whole prompt."""
        return sum(not reply["prompt_checked"] for reply in self.replies.values())

    @property
    def lost_prompts(self) -> bool:
        return any(run.lost_prompts for run in self.runs)


def grade_runs(runs: Sequence[Run], grading: Grading) -> list[Graded]:
    """Grade every condition. Runs of one model complete each other; one that repeats or contradicts stands apart."""
    found: dict[tuple[str, str], Graded] = {}
    weights: dict[str, str] = {}
    for number, run in enumerate(runs, 1):
        own = [*filter(None, (_grade(run, condition, grading) for condition in run.conditions.values()))]
        earlier = [(found.get((run.label, one.condition.name)), one) for one in own]
        other_weights = run.served_model and weights.setdefault(run.label, run.served_model) != run.served_model
        contradicts = other_weights or any(old and not _compatible(old, new) for old, new in earlier)
        repeats = all(old and new.replies.keys() <= old.replies.keys() for old, new in earlier)
        label = f"{run.label} (run {number}: {run.root.resolve().name})" if contradicts or repeats else run.label
        for one in own:
            key = (label, one.condition.name)
            found[key] = _merge(found[key], one) if key in found else replace(one, model=label)
    if not found:
        raise UsageError("these runs hold nothing to score. Use `pixelworld evaluate` on rows with gold answers.")
    return list(found.values())


def _compatible(old: Graded, new: Graded) -> bool:
    def settings(graded: Graded) -> tuple[object, ...]:
        asked = graded.condition
        return asked.max_tokens, asked.system_prompt, asked.processor, asked.request, asked.sample

    before, after = old.condition.subsets, new.condition.subsets
    same_data = all(before[name].fingerprint == after[name].fingerprint for name in before.keys() & after.keys())
    same_backend = (old.runs[0].server is None) == (new.runs[0].server is None)
    return same_data and same_backend and settings(old) == settings(new)


def _merge(old: Graded, new: Graded) -> Graded:
    both = [*old.condition.subsets.items(), *new.condition.subsets.items()]
    largest = dict(sorted(both, key=lambda item: item[1].chosen))
    replies = new.replies | old.replies
    return Graded(
        old.model,
        old.runs + new.runs,
        replace(old.condition, subsets=largest),
        old.rows | new.rows,
        replies,
        new.marks | old.marks,
        (old.failed | new.failed) - replies.keys(),
        old.repeated + len(old.replies.keys() & new.replies.keys()),
        old.old_verdicts + new.old_verdicts,
    )


def _grade(run: Run, condition: Condition, grading: Grading) -> Graded | None:
    """Return None for rows without golds, which are asked only to make training targets."""
    rows = {i: row for i, row in run.rows(condition).items() if row["subset"] in condition.subsets}
    rows_file = run.path(condition, ROWS)
    chosen = Counter({name: subset.chosen for name, subset in condition.subsets.items()})
    if Counter(row["subset"] for row in rows.values()) != chosen:
        raise UsageError(
            f"{rows_file} is missing or damaged. Repeat the `pixelworld evaluate` command: "
            "it writes the file again, and asks nothing twice."
        )
    if not condition.transcribe and any(read_meta(row).get("unlabelled") for row in rows.values()):
        return None
    profile, saved = find_profile(run.model), run.replies(condition)
    replies = {i: _with_image_tokens(saved[i], row, condition, profile) for i, row in rows.items() if i in saved}
    answered = [(rows[i], without_prefill(rows[i], one["response"], condition.prefill)) for i, one in replies.items()]
    if condition.transcribe:
        grades, old_verdicts = {row["id"]: grade_transcript(row, response) for row, response in answered}, 0
    else:
        grades, old_verdicts = grade_replies(rows_file.parent, answered, grading)
    # The back end may have figures of its own, such as the acc_norm of --likelihood.
    marks = {
        i: mark(rows[i], replace(one, metrics=one.metrics | replies[i].get("metrics", {}))) for i, one in grades.items()
    }
    failed = frozenset(run.failures(condition)) & (rows.keys() - replies.keys())
    return Graded(run.label, (run,), condition, rows, replies, marks, failed, old_verdicts=old_verdicts)


def _with_image_tokens(reply: Record, row: Record, condition: Condition, profile: ModelProfile | None) -> Record:
    """Return the reply with its prompt tokens told apart, where the back end did not do so and the pages tell."""
    if reply.get("image_tokens") is not None:
        return reply
    prompt = reply.get("prompt_tokens")
    if not row["pixel_hash"]:
        return reply | {"image_tokens": 0, "text_tokens": prompt}
    # These send other images than the row's own, or show them otherwise than the profile assumes.
    altered = condition.tools or condition.shots or condition.fast or condition.processor
    if altered or not (profile and row.get("page_sizes")):
        return reply
    images = profile.tokens([(width, height) for width, height in row["page_sizes"]])
    if prompt is not None and prompt < images:  # this server resizes in another way
        return reply
    return reply | {"image_tokens": images, "text_tokens": prompt and prompt - images, "estimated": True}
