"""Grades a run's replies, and keeps the grades beside them, so that one scorer grades nothing twice."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import xxhash

import pixelworld

from ...commands import Settings, setting
from ...files import write_file
from ...scoring.custom import metric_name
from ...scoring.grading import CODE_METRICS, COLUMNS, Grade, grade_many, missing_package, read_meta
from ...scoring.names import METRICS, OwnMetric
from ...scoring.version import SCORER_VERSION
from ..runs import journal
from ..runs.folder import CODE_GRADES
from ..runs.journal import Record

GRADES = "grades.json"
_FORMAT = {"format": "pixelworld-grades", "format_version": 1}

Answered = Sequence[tuple[Record, str]]  # rows, each with the reply to grade


class Grading(Settings):
    """How to grade."""

    run_code: bool = setting("run the model's programs in a sandbox, to score code and charts", default=False)
    metric: OwnMetric | None = setting(
        "score with your own metric: an installed one, MODULE:FUNCTION, or in Python a function",
        default=None,
        metavar="NAME",
    )

    def check(self) -> None:
        _ = self.metric_name  # one that cannot be found is refused before any work

    @property
    def metric_name(self) -> str | None:
        return metric_name(self.metric) if self.metric else None


def grade_replies(folder: Path, answered: Answered, grading: Grading) -> tuple[dict[str, Grade], int]:
    """Return the grades by id, and how many are verdicts on programs that another version of the scorer ran."""
    kinds = defaultdict(list)
    for row, response in answered:
        metric = None if grading.metric else read_meta(row).get("metric")
        kinds["code" if metric in CODE_METRICS else "built in" if metric in METRICS else "own"].append((row, response))
    grades, old_verdicts = _verdicts(folder / CODE_GRADES, kinds["code"], grading.run_code)
    grades |= _cached(folder / GRADES, kinds["built in"])
    # A user's metric has no version, so its grades are never kept.
    own = zip(kinds["own"], grade_many(kinds["own"], grading.run_code, grading.metric), strict=True)
    return grades | {row["id"]: grade for (row, _), grade in own}, old_verdicts


def _cached(path: Path, answered: Answered) -> dict[str, Grade]:
    header = _FORMAT | {"scorer_version": SCORER_VERSION, "pixelworld_version": pixelworld.__version__}
    kept: dict[str, Grade] = {}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # a damaged cache is an empty one
        stored = json.loads(path.read_bytes())
        if header.items() <= stored.items():
            kept = {key: Grade(**grade) for key, grade in stored["grades"].items()}
    keys = {row["id"]: _key(row, response) for row, response in answered}
    fresh = [(row, response) for row, response in answered if keys[row["id"]] not in kept]
    kept |= {keys[row["id"]]: grade for (row, _), grade in zip(fresh, grade_many(fresh), strict=True)}
    if fresh:
        # A grade with a detail ran out of time or memory, and may come out otherwise next time.
        lasting = {key: vars(kept[key]) for key in keys.values() if not kept[key].detail}
        _keep(path, json.dumps(header | {"grades": lasting}))
    return {row_id: kept[key] for row_id, key in keys.items()}


def _key(row: Record, response: str) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps([response, *map(row.get, COLUMNS)]).encode())


def _verdicts(path: Path, answered: Answered, run_code: bool) -> tuple[dict[str, Grade], int]:
    """Programs run only when the user says so, so their verdicts outlast a change of the scorer."""
    kept = {record["id"]: record for record in journal.read(path, "response", "grade")}
    same_reply = (row["id"] for row, response in answered if kept.get(row["id"], {}).get("response") == response)
    verdicts = {row_id: Grade(**kept[row_id]["grade"]) for row_id in same_reply}
    grades = {
        row_id: verdict
        for row_id, verdict in verdicts.items()
        if kept[row_id].get("scorer_version") == SCORER_VERSION
        if not (run_code and missing_package(verdict))  # it may be installed by now
    }
    fresh = [(row, response) for row, response in answered if row["id"] not in grades]
    old_verdicts = 0
    for (row, response), grade in zip(fresh, grade_many(fresh, run_code), strict=True):
        row_id, old = row["id"], verdicts.get(row["id"])
        # A verdict holds for the program that was run, and today's rules may find another in the reply.
        stands = old if old and not run_code and grade.score is None and grade.extracted == old.extracted else None
        grades[row_id], old_verdicts = stands or grade, old_verdicts + bool(stands)
        if run_code and not grade.failed:
            kept[row_id] = {"id": row_id, "response": response, "grade": asdict(grade)}
            kept[row_id]["scorer_version"] = SCORER_VERSION
    if run_code and fresh:
        _keep(path, "".join(f"{json.dumps(record)}\n" for record in kept.values()))
    return grades, old_verdicts


def _keep(path: Path, text: str) -> None:
    with suppress(OSError):  # a run that cannot be written to can be reported all the same
        write_file(path, text)
