"""One row and one reply in, one grade out. The row's `meta` names its metric, so no task is looked up."""

import errno
import json
import re
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from rapidfuzz.distance import Levenshtein

from ..errors import UsageError
from .custom import installed, own_function, own_grade
from .extraction.statements import statements
from .extraction.trimming import trimmed
from .host import HostError, available_cores
from .metrics import GRADERS, Case
from .metrics import Grade as Grade
from .names import METRICS, OwnMetric
from .names import Row as Row
from .official import declared_score, recipe_figures
from .thoughts import split_thoughts, visible

COLUMNS = ("id", "subset", "text", "choices", "answers", "answer", "meta")  # all that grading and the measures read
CODE_METRICS = ("python", "python_input", "chart")

_ROWS_AHEAD = 256
_SECONDS_BEFORE_RETRY = 0.2


def grade(row: Row, response: str | None, run_code: bool = False, metric: OwnMetric | None = None) -> Grade:
    """Grade a model's whole reply to a row of any config.

    A reply without an answer scores 0. A program is run only if `run_code` is set; otherwise its score is None.
    `metric` replaces the row's own: a function of the row and the reply, or the name of a metric.
    """
    if response is not None and not isinstance(response, str):
        raise UsageError(f"a response is a string, not {type(response).__name__}. Pass the text of one reply.")
    meta, reply = read_meta(row), visible(response or "")
    if metric is not None and metric not in METRICS:
        return own_grade(own_function(metric), row, reply)
    if meta.get("unlabelled"):
        raise UsageError("this row has no gold answer to grade a reply by. Convert its file with --answer-column.")
    name = str(metric or meta.get("metric"))
    if name not in METRICS:
        return own_grade(installed(name), row, reply)
    if name == "rouge_l" and "qsubtype" in meta and not metric:  # version 1 of TableBench's rows
        name = "tablebench"
    gold, question = row["answer"], row.get("text") or ""
    golds = _strings(row.get("answers")) or [gold]
    may_quote = name in (*CODE_METRICS, "python_output") or "\n" in gold
    said = reply if may_quote else trimmed(reply, question, golds)
    result = _twice_if_need_be(name, Case(said, question, _strings(row.get("choices")), gold, golds, meta, run_code))
    if not reply.strip():
        result = replace(result, rule="unfinished thought" if split_thoughts(response or "").unfinished else "empty")
    figures = (recipe_figures(result.extracted, gold) if meta.get("recipe") else {}) | result.metrics
    if meta.get("official"):
        figures["official"] = declared_score(meta["official"], reply, gold)
    elif "official" in meta:  # the benchmark has a rule that we cannot reproduce
        figures.pop("official", None)
    return replace(result, metrics=figures)


def grade_many(
    replies: Iterable[tuple[Row, str | None]], run_code: bool = False, metric: OwnMetric | None = None
) -> Iterator[Grade]:
    """Yield the grade of each row and reply, in order. Programs run side by side, one for each core."""
    cores = available_cores()
    pool = ThreadPoolExecutor(cores)
    waiting: deque[Grade | Future[Grade]] = deque()
    try:
        for row, response in replies:
            if run_code and metric is None and read_meta(row).get("metric") in CODE_METRICS:
                waiting.append(pool.submit(grade, {name: row[name] for name in COLUMNS if name in row}, response, True))
            else:
                waiting.append(grade(row, response, run_code, metric))
            while waiting and (isinstance(waiting[0], Grade) or waiting[0].done() or len(waiting) > _ROWS_AHEAD):
                yield _finished(waiting.popleft())
        yield from map(_finished, waiting)
    finally:
        pool.shutdown(cancel_futures=True)


def grade_transcript(row: Row, response: str | None) -> Grade:
    """Grade a reading of the row's pages against its `text`."""
    transcript = visible(response or "").strip()
    lines = transcript.split("\n")
    if len(lines) > 2 and lines[0].startswith("```") and lines[-1] == "```" and not row["text"].startswith("```"):
        transcript = "\n".join(lines[1:-1])
    text = " ".join(row["text"].split())
    rate = Levenshtein.distance(" ".join(transcript.split()), text) / max(1, len(text))  # above 1 if much was added
    return Grade(transcript or None, max(0.0, 1 - rate), {"cer": rate}, rule="whole reply" if transcript else "empty")


def without_prefill(row: Row, response: str, prefill: str | None) -> str:
    """Return the reply to grade. Words that began it for the model, as "The value is", are no part of its answer."""
    words = (prefill or "").lstrip()
    if not words or visible(words) != words or read_meta(row).get("metric") in CODE_METRICS:
        return response
    return response if statements(response) else response.lstrip().removeprefix(words).lstrip(" :")


def missing_package(result: Grade) -> str | None:
    """Return the package that a program could not import."""
    found = re.search(r"No module named '([\w.]+)'", result.detail)
    return found[1] if found else None


def package_notes(grades: Iterable[Grade]) -> list[str]:
    lacking = Counter(filter(None, map(missing_package, grades)))
    return [
        f"{count:,} program{'' if count == 1 else 's'} failed because {name!r} is not installed."
        for name, count in lacking.most_common(5)
    ]


def read_meta(row: Row) -> Mapping[str, Any]:
    try:
        meta = row["meta"] if isinstance(row["meta"], Mapping) else json.loads(row["meta"])
        if isinstance(meta, Mapping) and isinstance(row["answer"], str):
            return meta
    except (KeyError, TypeError, ValueError):
        pass
    raise UsageError("this is not a PixelWorld row. Pass one row of a config, with its `answer` and `meta` columns.")


def _twice_if_need_be(metric: str, case: Case, is_last_try: bool = False) -> Grade:
    try:
        return GRADERS[metric](case)
    except (HostError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOMEM, errno.EAGAIN):
            raise
        if is_last_try:
            return Grade(None, None, detail=f"not scored: {error}", failed=True)
    time.sleep(_SECONDS_BEFORE_RETRY)
    return _twice_if_need_be(metric, case, is_last_try=True)


def _finished(result: Grade | Future[Grade]) -> Grade:
    return result if isinstance(result, Grade) else result.result()


def _strings(values: Iterable[str] | None) -> list[str]:
    return [] if values is None else list(values)
