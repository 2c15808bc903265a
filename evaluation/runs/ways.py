"""Whether a config's rows can be asked in a given way."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...errors import UsageError
from ...scoring.grading import CODE_METRICS
from ...tasks.prompts import letter
from .condition import ANSWER, Condition
from .journal import Record

_LETTERED = ("choice", "math")
_OPEN_ENDED = ("exact", "number", "span")


def options(row: Mapping[str, Any]) -> list[str]:
    """The answers that the row's prompt allows, as a reply would write them."""
    choices = list(dict.fromkeys(row["choices"]))
    if json.loads(row["meta"]).get("metric") in _LETTERED:
        return [letter(index) for index in range(len(row["choices"]))]
    return choices


def has_code(rows: Sequence[Record]) -> bool:
    return any(json.loads(row["meta"]).get("metric") in CODE_METRICS for row in rows)


def check_way(condition: Condition, rows: Sequence[Record]) -> None:
    """Each row has its `render` record, parsed."""
    if condition.likelihood:
        _check_options(condition, rows)
    elif condition.prefill == ANSWER and has_code(rows):
        raise UsageError(
            f"{condition.config} asks for a program, which does not begin with {ANSWER!r}. "
            "Leave out --prefill, or give it other words, as in --prefill '```python'."
        )
    if (condition.tools or condition.transcribe_first) and any(json.loads(row["meta"]).get("chat") for row in rows):
        way = "--tools" if condition.tools else "--transcribe-first"
        raise UsageError(
            f"{condition.config} holds chats of several turns, and {way} asks a single question. Leave it out."
        )
    if condition.transcribe_first and not all(all(row["render"].get("drawn", ())) for row in rows):
        raise UsageError(
            f"--transcribe-first replaces the images by their text, and {condition.config} holds pictures, which have "
            "none. Name only configs whose images are drawn pages."
        )


def way_notes(condition: Condition, rows: Sequence[Record]) -> Iterator[str]:
    """What is allowed, but may not be what the user takes it for."""
    if condition.prompt.startswith("cot") and (condition.likelihood or condition.prefill == ANSWER):
        yield f"{condition.name}: the prompt asks for reasoning, and an answer that is begun for the model leaves no room."
    if condition.likelihood and any(json.loads(row["meta"]).get("metric") in _OPEN_ENDED for row in rows):
        yield f"{condition.name}: the prompt offers no options, so choosing among the row's `choices` is an easier task."


def _check_options(condition: Condition, rows: Sequence[Record]) -> None:
    for row in rows:
        if not set(options(row)) & {row["answer"], *row["answers"]}:
            cause = "is not answered by a single one of its options" if row["choices"] else "has no options"
            raise UsageError(
                f"--likelihood chooses among a question's options, and {row['id']} in {condition.config} {cause}. "
                "Name only the subsets that have options, or use --prefill."
            )
