"""Marks as plain JSON, which is what a harness hands from its rows to its totals."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from ...release.reader import Config, Release
from ...scoring.grading import CODE_METRICS, COLUMNS, Grade, Row, grade, read_meta
from ...scoring.measures import Mark, Sheet, mark
from ..config_scores import SPLIT

Record = Mapping[str, Any]


def graded(row: Row, response: str, run_code: bool) -> dict[str, Any]:
    return asdict(mark(row, grade(row, response, run_code)))


def totals(records: Iterable[Record], average: str) -> dict[str, float]:
    """The task's score and figures, the share of rows without an answer, and the count of rows left out."""
    sheet = Sheet((Mark(**{**record, "grade": Grade(**record["grade"])}) for record in records), average)
    return {
        "score": math.nan,
        **sheet.figures(),
        "unanswered": sheet.unanswered() / len(sheet.marks) if sheet.marks else math.nan,
        "not_scored": len(sheet.unscored) + len(sheet.failed),
    }


def first_rows(release: Release, config: Config) -> list[Row]:
    """One row of each subset, which tells how the subset is graded."""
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
