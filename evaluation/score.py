"""`pixelworld score`: the scores of one config from a file with one line of {"id", "response"} for each row."""

import gzip
import json
import zlib
from collections.abc import Container, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import pixelworld

from ..commands import UserPath, command, setting
from ..errors import UsageError
from ..progress import log
from ..release.manifest import Config
from ..release.reader import Release
from ..scoring.grading import COLUMNS, grade_many, without_prefill
from ..scoring.measures import Sheet, mark, shown
from ..scoring.sandbox.runner import missing_guards
from ..scoring.thoughts import template_opens_thoughts, visible, within_thought
from ..scoring.version import SCORER_VERSION
from ..tables import NOTHING, Table
from .report.clusters import find_clusters
from .report.grades import Grading
from .report.labels import between, points, share
from .report.notes import code_notes
from .report.results import Score, measure, rule_counts

SPLIT = "test"


class ScoreSettings(Grading):
    """What to score."""

    release: UserPath = setting("a release", metavar="DIR", kw_only=False)
    config: str = setting("such as gsm8k_peap", metavar="CONFIG", kw_only=False)
    replies: UserPath = setting('lines of {"id", "response"}', metavar="REPLIES.jsonl", kw_only=False)
    json: bool = setting("print the result as JSON", default=False)


@dataclass(frozen=True)
class FaultyLine:
    line: int  # from 1
    kind: Literal["broken", "duplicate", "unknown"]
    message: str


@dataclass
class ReplyFile:
    responses: dict[str, str] = field(default_factory=dict)
    prefills: dict[str, str] = field(default_factory=dict)  # the words that began a reply for the model
    problems: list[FaultyLine] = field(default_factory=list)


@dataclass(frozen=True)
class Scores:
    settings: ScoreSettings
    config: Config
    sample: bool
    sheet: Sheet
    scores: dict[str | None, Score]  # by subset, and under None for the whole config
    missing: list[str]  # ids without a reply
    problems: list[FaultyLine]
    notes: list[str]

    @property
    def marks(self) -> dict[str, bool]:
        partial = bool(self.missing or self.sheet.unscored or self.sheet.failed)
        return {"sample": self.sample, "partial": partial, "limited": bool(self.config.limit(SPLIT))}

    def to_dict(self) -> dict[str, Any]:
        return {
            "config": self.config.name,
            **versions(),
            "metric": self.settings.metric_name,
            **self.marks,
            "average": self.config.average,
            **self._record(None),
            "rules": rule_counts(self.sheet),
            "subsets": {subset: self._record(subset) for subset in self.scores if subset},
            "absent_subsets": self.config.absent_subsets(SPLIT),
            "missing": self.missing,
            "problems": [asdict(problem) for problem in self.problems],
            "notes": self.notes,
        }

    def __str__(self) -> str:
        if self.settings.json:
            return json.dumps(self.to_dict(), indent=2)
        subsets = [subset for subset in self.scores if subset and len(self.scores) > 2]
        whole = f"{self.config.name} ({', '.join(filter(self.marks.get, self.marks))})".removesuffix(" ()")
        rows = [*(self._cells(subset, subset) for subset in subsets), self._cells(whole, None)]
        table = Table.of(rows, words=["beside it"]).without_empty(["official", "chance", "abstain", "beside it"])
        graded = "Graded by scorer {scorer_version} of PixelWorld {pixelworld_version}.".format(**versions())
        rules = ", ".join(f"{rule} {count:,}" for rule, count in rule_counts(self.sheet).items())
        return "\n".join([f"{graded} Replies by extraction rule: {rules or 'none'}.", str(table), *self.notes])

    def _record(self, subset: str | None) -> dict[str, Any]:
        found = self.scores[subset]
        return {
            **{
                name: getattr(found, name) for name in ("score", "interval", "chance", "majority", "abstain", "figures")
            },
            "rows": sum(part.rows for part in self.config.sections_of(SPLIT) if subset in (None, part.subset)),
            "scored": found.rows,
            "not_scored": sum(subset in (None, one.subset) for one in self.sheet.unscored),
            "failed": sum(subset in (None, one.subset) for one in self.sheet.failed),
            "unanswered": found.no_answer,
            "unanswered_share": found.no_answer / found.rows if found.rows else None,
        }

    def _cells(self, name: str, subset: str | None) -> dict[str, str]:
        found, counts = self.scores[subset], self._record(subset)
        figures = {figure: shown(figure, value) for figure, value in found.figures.items()}
        absent = "not scored" if counts["not_scored"] or counts["failed"] else "missing"
        return {
            "": name,
            "score": absent if found.score is None else shown("score", found.score),
            "95% interval": between(found.interval),
            "official": figures.pop("official", NOTHING),
            "chance": points(found.chance),
            "abstain": points(found.abstain),
            "rows": f"{found.rows:,}/{counts['rows']:,}",
            "no answer": share(found.no_answer, found.rows),
            "beside it": ", ".join(f"{figure} {value}" for figure, value in figures.items()),
        }


@command(ScoreSettings)
def score(settings: ScoreSettings) -> Scores:
    """Grade a file of replies to the test rows of one config."""
    release = Release.open(settings.release)
    config = release.config(settings.config)
    rows = {row["id"]: row for row in release.rows(config.name, SPLIT, COLUMNS)}
    replies = read_replies(settings.replies, rows)
    if not (responses := replies.responses):
        first = "".join(f" (line {problem.line}: {problem.message})" for problem in replies.problems[:1])
        example = json.dumps({"id": next(iter(rows), "..."), "response": "..."})
        raise UsageError(
            f"{settings.replies} holds no reply to a row of {config.name}{first}. Its lines look like {example}."
        )
    notes, missing = [], [row_id for row_id in rows if row_id not in responses]
    _warn([f"{settings.replies}, line {problem.line}: {problem.message}" for problem in replies.problems], 20)
    _warn([f"missing id {row_id!r}" for row_id in missing], 5)
    if missing:
        notes.append(f"Partial: {len(missing):,} of {len(rows):,} rows have no reply, and the score leaves them out.")
    if template_opens_thoughts(responses.values()):
        responses = {row_id: within_thought(response) for row_id, response in responses.items()}
        if cut_off := sum(not visible(response).strip() for response in responses.values()):
            notes.append(
                "Most replies close a thought that the chat template opened. Replies that were cut off while "
                f"thinking, and so hold no answer: {cut_off:,}."
            )
    answered = [(rows[i], without_prefill(rows[i], responses[i], replies.prefills[i])) for i in sorted(responses)]
    grades = grade_many(answered, settings.run_code, settings.metric)
    sheet = Sheet(map(mark, (row for row, _ in answered), grades), config.average)
    notes += (*code_notes(sheet), *caveats(config, release.sample))
    if any(one.runs_code and one.grade.extracted for one in sheet.marks) and missing_guards():
        notes.append(f"The kernel of this machine could not confine the programs' {', '.join(missing_guards())}.")
    subsets = dict.fromkeys(section.subset for section in config.sections_of(SPLIT))
    scores = measure(sheet, find_clusters(rows), subsets, rows)
    return Scores(settings, config, release.sample, sheet, scores, missing, replies.problems, notes)


def versions() -> dict[str, int | str]:
    return {"scorer_version": SCORER_VERSION, "pixelworld_version": pixelworld.__version__}


def caveats(config: Config, sample: bool) -> list[str]:
    """Return how the config falls short of its benchmark."""
    notes = ["Sample data: this is not a benchmark result."] if sample else []
    if limit := config.limit(SPLIT):
        notes.append(f"Limited: the release was built with --limit {limit}.")
    if absent := config.absent_subsets(SPLIT):
        notes.append(f"Absent from the release, and so from the score: {', '.join(absent)}.")
    if damaged := config.damaged(SPLIT):
        notes.append(f"Rows left out of the release because a picture or video is absent or damaged: {damaged:,}.")
    return notes + [f"{miscount}, so its score is not that of the benchmark." for miscount in config.miscounts(SPLIT)]


def read_replies(path: Path, known: Container[str]) -> ReplyFile:
    """Return every usable line. Of several replies to a row the first counts, so trying again cannot raise a score."""
    replies = ReplyFile()
    first_lines: dict[str, int] = {}
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                try:
                    row_id, response, prefill = _parse(line)
                except ValueError as error:
                    replies.problems.append(FaultyLine(number, "broken", str(error)))
                    continue
                if row_id not in known:
                    replies.problems.append(FaultyLine(number, "unknown", f"unknown id {row_id[:200]!r}"))
                elif (first := first_lines.setdefault(row_id, number)) != number:
                    message = f"duplicate id {row_id!r}; the reply on line {first} counts"
                    replies.problems.append(FaultyLine(number, "duplicate", message))
                else:
                    replies.responses[row_id] = response
                    replies.prefills[row_id] = prefill
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f'cannot read {path}: {cause}. Name a file with lines of {{"id", "response"}}.') from error
    return replies


def _parse(line: bytes) -> tuple[str, str, str]:
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("not UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not JSON ({getattr(error, 'msg', 'too large')})") from None
    if not isinstance(record, dict):
        raise ValueError('not an object of "id" and "response"')
    for key in ("id", "response"):
        # A null response is a request that failed, which is no wrong answer.
        if not isinstance(record.get(key), str):
            raise ValueError(f'"{key}" is not a string' if key in record else f'no "{key}"')
    return record["id"], record["response"], str(record.get("prefill") or "")


def _warn(warnings: Sequence[str], most: int) -> None:
    for warning in warnings[:most]:
        log.warning(warning)
    if len(warnings) > most:
        log.warning(f"and {len(warnings) - most:,} more such; --json lists all")
