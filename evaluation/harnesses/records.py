"""Marks as plain JSON, which is what a harness hands from its rows to its totals."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from typing import Any

from ...release.manifest import Config
from ...release.reader import Release
from ...scoring.grading import CODE_METRICS, COLUMNS, Grade, Row, grade, read_meta
from ...scoring.measures import Mark, Sheet, mark
from ...scoring.thoughts import opened_by_vote, vote_on_opening
from ..score import SPLIT

Record = Mapping[str, Any]


def graded(row: Row, response: str, run_code: bool, cut_off: bool | None = None) -> dict[str, Any]:
    """Return a reply's mark. `cut_off` says whether it met the token limit, where the harness tells that.

    A thought that the template opened and the limit cut looks like an answer. Only `totals` sees enough to tell.
    """
    return asdict(mark(row, grade(row, response, run_code))) | {
        "cut_off": cut_off,
        "closes_thought": vote_on_opening(response),
        "grade_as_thought": asdict(grade(row, "", run_code)),
    }


def totals(records: Iterable[Record], average: str) -> dict[str, float]:
    """Return the task's score and figures, the share of rows without an answer, and the count of rows left out."""
    records = list(records)
    # A reply that is known to be cut off says nothing against its template.
    opened = opened_by_vote(one["closes_thought"] for one in records if one["closes_thought"] or not one["cut_off"])
    sheet = Sheet((_mark(record, opened) for record in records), average)
    return {
        "score": math.nan,
        **sheet.figures(),
        "unanswered": sheet.unanswered() / len(sheet.marks) if sheet.marks else math.nan,
        "not_scored": len(sheet.unscored) + len(sheet.failed),
    }


def _mark(record: Record, thoughts_are_opened: bool) -> Mark:
    is_thought = thoughts_are_opened and not record["closes_thought"] and record["cut_off"] is not False
    own = {field.name: record[field.name] for field in fields(Mark)}
    own["grade"] = Grade(**record["grade_as_thought" if is_thought else "grade"])
    return Mark(**own)


def first_rows(release: Release, config: Config) -> list[Row]:
    """Return one row of each subset, which tells how the subset is graded."""
    shards = (next((one for one in section.shards if one.rows), None) for section in config.sections_of(SPLIT))
    return [next(release.shard_rows(shard, COLUMNS)) for shard in shards if shard]


def why_unscorable(rows: Iterable[Row], run_code: bool, flag: str) -> str | None:
    metas = [read_meta(row) for row in rows]
    if all(meta.get("unlabelled") for meta in metas):
        return "it has no gold answers"
    if any(meta.get("chat") for meta in metas):
        return "its rows are chats, and a harness task sends one message; use `pixelworld evaluate`"
    if not run_code and all(meta.get("metric") in CODE_METRICS for meta in metas):
        return f"its replies are programs, which run only with {flag}"
    return None
