"""Whether a config's rows can be asked in a given way."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ...errors import UsageError
from ...scoring.grading import CODE_METRICS
from ...tasks.prompts import letter
from .arm import ANSWER, Arm
from .journal import Record

_LETTERED = ("choice", "math")


def options(row: Mapping[str, Any]) -> list[str]:
    """The answers that the row's prompt allows, as a reply would write them."""
    choices = list(dict.fromkeys(row["choices"]))
    if json.loads(row["meta"]).get("metric") in _LETTERED:
        return [letter(index) for index in range(len(row["choices"]))]
    return choices


def has_code(rows: Sequence[Record]) -> bool:
    return any(json.loads(row["meta"]).get("metric") in CODE_METRICS for row in rows)


def check_way(arm: Arm, rows: Sequence[Record]) -> None:
    if arm.likelihood:
        for row in rows:
            if not set(options(row)) & {row["answer"], *row["answers"]}:
                cause = "is not answered by a single one of its options" if row["choices"] else "has no options"
                raise UsageError(
                    f"--likelihood chooses among a question's options, and {row['id']} in {arm.config} {cause}. "
                    "Name only the subsets that have options, or use --prefill."
                )
    elif arm.prefill == ANSWER and has_code(rows):
        raise UsageError(
            f"{arm.config} asks for a program, which does not begin with {ANSWER!r}. "
            "Leave out --prefill, or give it other words, as in --prefill '```python'."
        )
