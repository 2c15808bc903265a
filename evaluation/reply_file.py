"""A file of replies: one line of {"id", "response"} for each row."""

import gzip
import json
import zlib
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..errors import UsageError


@dataclass(frozen=True)
class Problem:
    line: int  # from 1
    kind: Literal["broken", "duplicate", "unknown"]
    message: str


@dataclass
class Replies:
    responses: dict[str, str] = field(default_factory=dict)
    prefills: dict[str, str] = field(default_factory=dict)  # the words that began a reply for the model
    problems: list[Problem] = field(default_factory=list)


def read_replies(path: Path, known: Container[str]) -> Replies:
    """Every usable line. Of several replies to one row the first counts, so that trying again cannot raise a score."""
    replies = Replies()
    first_lines: dict[str, int] = {}
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                try:
                    row_id, response, prefill = _parse(line)
                except ValueError as error:
                    replies.problems.append(Problem(number, "broken", str(error)))
                    continue
                if row_id not in known:
                    replies.problems.append(Problem(number, "unknown", f"unknown id {row_id[:200]!r}"))
                elif (first := first_lines.setdefault(row_id, number)) != number:
                    message = f"duplicate id {row_id!r}; the reply on line {first} counts"
                    replies.problems.append(Problem(number, "duplicate", message))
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
