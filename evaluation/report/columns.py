"""Runs as columns: one model's graded replies to one config, asked in one way."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from ...errors import UsageError
from ...scoring.grading import Grade, grade_many, grade_transcript, missing_package, without_prefill
from ...scoring.measures import Mark, Sheet, mark
from ...scoring.version import SCORER_VERSION
from ...vision.profiles.lookup import find_profile
from ..runs import journal
from ..runs.folder import CODE_GRADES, ROWS, Arm, Run
from ..runs.journal import Record
from ..runs.sample import question
from ..runs.thoughts import with_old_thoughts
from .costs import with_image_tokens


@dataclass(frozen=True, eq=False)
class Column:
    model: str  # with the run's name, where two runs of a model must be told apart
    runs: tuple[Run, ...]
    arm: Arm
    rows: dict[str, Record]
    replies: dict[str, Record]
    marks: dict[str, Mark]
    failed: frozenset[str]
    repeated: int = 0  # rows that a later run answered again
    old_verdicts: int = 0  # on programs that another version of the scorer ran

    def count(self, flag: str) -> int:
        return sum(bool(reply.get(flag)) for reply in self.replies.values())

    @cached_property
    def sheet(self) -> Sheet:
        """Half a MultiRC question is easier than a whole one, so it waits for its other rows."""
        open_questions = {question(row) for row in self.rows.values() if row["id"] not in self.marks}
        marks = (self.marks[row_id] for row_id in self.rows if row_id in self.marks)
        if open_questions and not self.arm.transcribe:
            marks = (one for one in marks if question(self.rows[one.id]) not in open_questions)
        return Sheet(marks, self.arm.average)


def load_columns(runs: Sequence[Run], run_code: bool = False) -> list[Column]:
    """Runs of one model complete each other. One that repeats or contradicts an earlier run stands by itself."""
    found: dict[tuple[str, str], Column] = {}
    for number, run in enumerate(runs, 1):
        columns = [_load(run, arm, run_code) for arm in run.arms.values()]
        earlier = [(found.get((run.model, column.arm.name)), column) for column in columns]
        contradicts = any(old and not _compatible(old, new) for old, new in earlier)
        repeats = all(old and new.replies.keys() <= old.replies.keys() for old, new in earlier)
        label = f"{run.model} (run {number}: {run.root.resolve().name})" if contradicts or repeats else run.model
        for column in columns:
            key = (label, column.arm.name)
            found[key] = _merge(found[key], column) if key in found else replace(column, model=label)
    if not found:
        raise UsageError("nothing has been asked in these runs. Repeat the `pixelworld evaluate` command first.")
    return list(found.values())


def _compatible(old: Column, new: Column) -> bool:
    def settings(column: Column) -> tuple[object, ...]:
        arm = column.arm
        return arm.max_tokens, arm.system_prompt, arm.processor, arm.request, arm.sample, column.runs[0].server is None

    shared = old.arm.subsets.keys() & new.arm.subsets.keys()
    same_data = all(old.arm.subsets[name].fingerprint == new.arm.subsets[name].fingerprint for name in shared)
    return same_data and settings(old) == settings(new)


def _merge(old: Column, new: Column) -> Column:
    both = [*old.arm.subsets.items(), *new.arm.subsets.items()]
    largest = dict(sorted(both, key=lambda item: item[1].chosen))
    replies = new.replies | old.replies
    return Column(
        old.model,
        old.runs + new.runs,
        replace(old.arm, subsets=largest),
        old.rows | new.rows,
        replies,
        new.marks | old.marks,
        (old.failed | new.failed) - replies.keys(),
        old.repeated + len(old.replies.keys() & new.replies.keys()),
        old.old_verdicts + new.old_verdicts,
    )


def _load(run: Run, arm: Arm, run_code: bool) -> Column:
    rows = run.rows(arm)
    if Counter(row["subset"] for row in rows.values()) != Counter({k: v.chosen for k, v in arm.subsets.items()}):
        raise UsageError(
            f"{run.path(arm, ROWS)} is missing or damaged. Repeat the `pixelworld evaluate` command: "
            "it writes the file again, and asks nothing twice."
        )
    profile = find_profile(run.model)
    saved = with_old_thoughts(run.replies(arm))
    replies = {i: with_image_tokens(reply, rows[i], arm, profile) for i, reply in saved.items() if i in rows}
    answered = [(rows[i], without_prefill(rows[i], reply["response"], arm.prefill)) for i, reply in replies.items()]
    if arm.transcribe:
        grades, old_verdicts = {row["id"]: grade_transcript(row, response) for row, response in answered}, 0
    else:
        grades, old_verdicts = _graded(run.path(arm, CODE_GRADES), answered, run_code)
    marks = {row_id: mark(rows[row_id], grade) for row_id, grade in grades.items()}
    failed = frozenset(run.failures(arm)) & (rows.keys() - replies.keys())
    return Column(run.model, (run,), arm, rows, replies, marks, failed, old_verdicts=old_verdicts)


def _graded(path: Path, answered: Sequence[tuple[Record, str]], run_code: bool) -> tuple[dict[str, Grade], int]:
    """Replies are graded afresh, by today's rules. Only the verdicts on code are kept, as it may not be run again.

    Also counts the verdicts that stand although another version of the scorer gave them.
    """
    kept = {record["id"]: record for record in journal.read(path, "response", "grade")}
    verdicts = {row["id"]: Grade(**kept[row["id"]]["grade"]) for row, reply in answered if _is_kept(kept, row, reply)}
    grades = {
        row_id: verdict
        for row_id, verdict in verdicts.items()
        if kept[row_id].get("scorer_version") == SCORER_VERSION
        if not (run_code and missing_package(verdict))  # it may be installed by now
    }
    fresh = [(row, response) for row, response in answered if row["id"] not in grades]
    changed, old_verdicts = False, 0
    for (row, response), grade in zip(fresh, grade_many(fresh, run_code=run_code), strict=True):
        row_id, old = row["id"], verdicts.get(row["id"])
        # A verdict holds for the program that was run, and today's rules may find another in the reply.
        stands = old if old and not run_code and grade.score is None and grade.extracted == old.extracted else None
        grades[row_id], old_verdicts = stands or grade, old_verdicts + bool(stands)
        if run_code and mark(row, grade).runs_code and not grade.failed:
            kept[row_id] = {
                "id": row_id,
                "response": response,
                "grade": asdict(grade),
                "scorer_version": SCORER_VERSION,
            }
            changed = True
    if changed:
        with suppress(PermissionError):  # someone else's run can be reported all the same
            journal.replace(path, map(json.dumps, kept.values()))
    return grades, old_verdicts


def _is_kept(kept: dict[str, Record], row: Record, response: str) -> bool:
    return row["id"] in kept and kept[row["id"]]["response"] == response
