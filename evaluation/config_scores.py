"""The scores of one config from a file of replies, with everything that limits what they mean."""

from dataclasses import asdict, dataclass
from itertools import tee
from pathlib import Path
from typing import Any

import pixelworld

from ..errors import UsageError
from ..release.reader import Config, Release
from ..scoring.extraction.thoughts import template_opens_thoughts, visible, within_thought
from ..scoring.grading import COLUMNS, grade_many, package_notes, without_prefill
from ..scoring.measures import Sheet, mark
from ..scoring.sandbox.runner import missing_guards
from ..scoring.version import SCORER_VERSION
from .reply_file import Problem, read_replies

SPLIT = "test"


@dataclass(frozen=True)
class Scores:
    config: Config
    sample: bool
    sheet: Sheet
    missing: list[str]  # ids without a reply
    problems: list[Problem]
    cut_off_thinking: int = 0  # replies that never close the thought which the model's template opened

    def of(self, subset: str | None = None) -> dict[str, Any]:
        """The score and the counts of one subset, or of the whole config."""
        figures = self.sheet.figures(subset)
        scored = len(self.sheet.of(subset))
        return {
            "score": figures.pop("score", None),
            "figures": figures,
            "rows": sum(part.rows for part in self.config.sections_of(SPLIT) if subset in (None, part.subset)),
            "scored": scored,
            "not_scored": sum(subset in (None, one.subset) for one in self.sheet.unscored),
            "failed": sum(subset in (None, one.subset) for one in self.sheet.failed),
            "unanswered": self.sheet.unanswered(subset),
            "unanswered_share": self.sheet.unanswered(subset) / scored if scored else None,
        }

    @property
    def subsets(self) -> list[str]:
        return list(dict.fromkeys(section.subset for section in self.config.sections_of(SPLIT)))

    @property
    def partial(self) -> bool:
        return bool(self.missing or self.sheet.unscored or self.sheet.failed)

    @property
    def limited(self) -> bool:
        return bool(self.config.limit(SPLIT))

    def notes(self) -> list[str]:
        notes = []
        if self.missing:
            count = f"{len(self.missing):,} of {self.config.count(SPLIT):,}"
            notes.append(f"Partial: the reply is missing for {count} rows, which the score leaves out.")
        if self.sheet.unscored:
            notes.append(f"Partial: {len(self.sheet.unscored):,} code rows are not scored. Add --run-code to run them.")
        if failed := self.sheet.failed:
            cause = failed[0].grade.detail.removeprefix("not scored: ")
            rows = f"{len(failed):,} of {self.config.count(SPLIT):,} rows"
            notes.append(f"Partial: {rows} could not be graded and are left out: {cause}. Free memory and score again.")
        if self.cut_off_thinking:
            notes.append(
                "Most replies close a thought that the chat template opened. Replies that were cut off while "
                f"thinking, and so hold no answer: {self.cut_off_thinking:,}."
            )
        notes += caveats(self.config, self.sample)
        notes += package_notes(one.grade for one in self.sheet.marks)
        if any(one.runs_code and one.grade.extracted for one in self.sheet.marks) and missing_guards():
            notes.append(f"The kernel of this machine could not confine the programs' {', '.join(missing_guards())}.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        return {
            "config": self.config.name,
            **versions(),
            "sample": self.sample,
            "partial": self.partial,
            "limited": self.limited,
            "average": self.config.average,
            **self.of(),
            "subsets": {subset: self.of(subset) for subset in self.subsets},
            "absent_subsets": self.config.absent_subsets(SPLIT),
            "missing": self.missing,
            "problems": [asdict(problem) for problem in self.problems],
            "notes": self.notes(),
        }


def versions() -> dict[str, int | str]:
    return {"scorer_version": SCORER_VERSION, "pixelworld_version": pixelworld.__version__}


def caveats(config: Config, sample: bool) -> list[str]:
    """How the config falls short of its benchmark."""
    notes = ["Sample data: this is not a benchmark result."] if sample else []
    if limit := config.limit(SPLIT):
        notes.append(f"Limited: the release was built with --limit {limit}.")
    if absent := config.absent_subsets(SPLIT):
        notes.append(f"Absent from the release, and so from the score: {', '.join(absent)}.")
    if damaged := config.damaged(SPLIT):
        notes.append(f"Rows left out of the release because a picture or video is absent or damaged: {damaged:,}.")
    return notes


def score_file(release: Release, config_name: str, path: Path, run_code: bool = False) -> Scores:
    config = release.config(config_name)
    ids = [row["id"] for row in release.rows(config.name, SPLIT, ["id"])]
    replies = read_replies(path, set(ids))
    if not replies.responses:
        first = "".join(f" (line {problem.line}: {problem.message})" for problem in replies.problems[:1])
        example = f'{{"id": "{ids[0] if ids else "..."}", "response": "..."}}'
        raise UsageError(f"{path} holds no reply to a row of {config.name}{first}. Its lines look like {example}.")
    responses, cut_off = replies.responses, 0
    if template_opens_thoughts(responses.values()):
        cut_off = sum(not visible(within_thought(response)).strip() for response in responses.values())
        responses = {row_id: within_thought(response) for row_id, response in responses.items()}
    rows, again = tee(release.rows(config.name, SPLIT, COLUMNS, responses))
    answered = ((row, without_prefill(row, responses[row["id"]], replies.prefills[row["id"]])) for row in again)
    grades = grade_many(answered, run_code)
    sheet = Sheet(map(mark, rows, grades), config.average)
    missing = [row_id for row_id in ids if row_id not in responses]
    return Scores(config, release.sample, sheet, missing, replies.problems, cut_off)
