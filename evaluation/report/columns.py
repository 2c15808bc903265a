"""Runs as columns: one model's graded replies to one config, asked in one way."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from ...errors import UsageError
from ...scoring.grading import Grade, grade_many, grade_transcript, missing_package
from ...scoring.measures import Mark, Sheet, mark
from ..runs import journal
from ..runs.folder import CODE_GRADES, ROWS, Arm, Run
from ..runs.journal import Record
from ..runs.sample import question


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
        return arm.max_tokens, arm.system_prompt, arm.processor, arm.sample, column.runs[0].server is None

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
    )


def _load(run: Run, arm: Arm, run_code: bool) -> Column:
    rows = run.rows(arm)
    if Counter(row["subset"] for row in rows.values()) != Counter({k: v.chosen for k, v in arm.subsets.items()}):
        raise UsageError(
            f"{run.path(arm, ROWS)} is missing or damaged. Repeat the `pixelworld evaluate` command: "
            "it writes the file again, and asks nothing twice."
        )
    replies = {row_id: reply for row_id, reply in run.replies(arm).items() if row_id in rows}
    answered = [(rows[row_id], reply["response"]) for row_id, reply in replies.items()]
    if arm.transcribe:
        marks = [mark(row, grade_transcript(row, response)) for row, response in answered]
    else:
        marks = list(_graded(run, arm, answered, run_code))
    failed = frozenset(run.failures(arm)) & (rows.keys() - replies.keys())
    return Column(run.model, (run,), arm, rows, replies, {one.id: one for one in marks}, failed)


def _graded(run: Run, arm: Arm, answered: Sequence[tuple[Record, str]], run_code: bool) -> Iterator[Mark]:
    """Replies are graded afresh, by today's rules. Only the verdicts on code are kept, as it may not be run again."""
    path = run.path(arm, CODE_GRADES)
    kept = {record["id"]: record for record in journal.read(path, "response", "grade")}
    known = {row["id"] for row, response in answered if kept.get(row["id"], {}).get("response") == response}
    if run_code:  # the package may be installed by now
        known = {row_id for row_id in known if not missing_package(Grade(**kept[row_id]["grade"]))}
    yield from (mark(row, Grade(**kept[row["id"]]["grade"])) for row, _ in answered if row["id"] in known)
    fresh = [(row, response) for row, response in answered if row["id"] not in known]
    changed = False
    for (row, response), grade in zip(fresh, grade_many(fresh, run_code=run_code), strict=True):
        one = mark(row, grade)
        if run_code and one.runs_code:
            kept[one.id], changed = {"id": one.id, "response": response, "grade": asdict(grade)}, True
        yield one
    if changed:
        with suppress(PermissionError):  # someone else's run can be reported all the same
            journal.replace(path, map(json.dumps, kept.values()))
