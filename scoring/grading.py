"""One row and one reply in, one grade out. The row's `meta` names its metric, so no task is looked up."""

import json
import math
import re
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import UsageError
from . import metrics
from .charts import check_chart
from .cores import available_cores
from .extraction.choices import letters, read_choice
from .extraction.completions import read_completion
from .extraction.formulas import read_formula
from .extraction.labels import read_label
from .extraction.numbers import number_of, read_number, read_rating
from .extraction.phrases import read_entity, read_phrase
from .extraction.programs import read_plot, read_solution
from .extraction.run_ons import is_unfinished_thought, without_run_on
from .extraction.statements import refuses, statements, without_echo
from .failures import HostError
from .maths.equivalence import Comparison
from .sandbox.runner import run_program
from .spans import span_figures
from .tablebench import has_retired_metric, leaderboard_score
from .thoughts import visible

Row = Mapping[str, Any]

COLUMNS = ("id", "subset", "text", "choices", "answers", "answer", "meta")  # all that grading and the measures read
CODE_METRICS = ("python", "chart")
NOT_RUN = "not scored: code runs only with --run-code (run_code=True)"
TOO_SLOW = "the answer could not be shown equal to the gold within the limit of time"

_EITHER_END = 30_000  # characters of a reply that a short answer is looked for in
_ROWS_AHEAD = 256
_SECONDS_BEFORE_RETRY = 0.2


@dataclass(frozen=True)
class Grade:
    """What a reply answered, and what that is worth."""

    extracted: str | None  # None if the reply gives no answer
    score: float | None  # from 0 to 1; None for a program that was not run
    metrics: dict[str, float] = field(default_factory=dict)  # beside the score; "official" is the benchmark's own rule
    detail: str = ""  # why a program failed, or was not run
    failed: bool = False  # the machine could not grade the reply, as for lack of memory; `score` is None
    rule: str = ""  # the name of the extraction rule that decided, also where it found that there is no answer

    @property
    def correct(self) -> bool:
        return self.score is not None and math.isclose(self.score, 1)


@dataclass(frozen=True)
class _Case:
    reply: str
    question: str
    choices: list[str]
    answer: str
    answers: list[str]
    meta: Mapping[str, Any]
    run_code: bool

    @property
    def language(self) -> str:
        return str(self.meta.get("language") or "en")


def grade(row: Row, response: str | None, run_code: bool = False) -> Grade:
    """Grade a model's whole reply to a row of any config.

    A reply without an answer scores 0. A program is run only if `run_code` is set; otherwise its score is None.
    """
    if response is not None and not isinstance(response, str):
        raise UsageError(f"a response is a string, not {type(response).__name__}. Pass the text of one reply.")
    meta = read_meta(row)
    if meta.get("unlabelled"):
        raise UsageError("this row has no gold answer to grade a reply by. Convert its file with --answer-column.")
    metric = "tablebench" if has_retired_metric(meta) else meta.get("metric")
    if metric not in _GRADERS:
        raise UsageError(f"the row's meta has the unknown metric {metric!r}. Use one of: {', '.join(_GRADERS)}.")
    answer = row["answer"]
    question = row.get("text") or ""
    reply = visible(response or "")
    may_quote = metric in CODE_METRICS or "\n" in answer
    if not may_quote:
        if len(reply) > 2 * _EITHER_END + len(answer):  # a model caught in a loop
            reply = f"{reply[:_EITHER_END]}\n{reply[-_EITHER_END:]}"
        reply = without_run_on(without_echo(reply, question), question)
    if metric not in CODE_METRICS and is_unfinished_thought(reply):
        reply = ""
    case = _Case(
        reply,
        question,
        _strings(row.get("choices")),
        answer,
        _strings(row.get("answers")) or [answer],
        meta,
        run_code,
    )
    result = _twice_if_need_be(_GRADERS[metric], case)
    if meta.get("recipe") and "recipe_acc" not in result.metrics:
        return replace(result, metrics=result.metrics | _recipe(result.extracted, answer))
    return result


def grade_many(replies: Iterable[tuple[Row, str | None]], run_code: bool = False) -> Iterator[Grade]:
    """The grade of each row and reply, in order. Programs run side by side, one for each core."""
    cores = available_cores()
    pool = ThreadPoolExecutor(cores)
    waiting: deque[Grade | Future[Grade]] = deque()
    try:
        for row, response in replies:
            if run_code and read_meta(row).get("metric") in CODE_METRICS:
                waiting.append(pool.submit(grade, {name: row[name] for name in COLUMNS if name in row}, response, True))
            else:
                waiting.append(grade(row, response))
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
    rate = metrics.character_error_rate(transcript, row["text"])
    return Grade(transcript or None, max(0.0, 1 - rate), {"cer": rate})


def without_prefill(row: Row, response: str, prefill: str | None) -> str:
    """The reply to grade. Words that began it for the model, as "The value is", are no part of its answer."""
    if not prefill or visible(prefill) != prefill or read_meta(row).get("metric") in CODE_METRICS:
        return response
    return response if statements(response) else response.removeprefix(prefill).lstrip(" :")


def missing_package(result: Grade) -> str | None:
    """The package that a program could not import."""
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


def _twice_if_need_be(grader: Callable[[_Case], Grade], case: _Case) -> Grade:
    try:
        return grader(case)
    except HostError:
        time.sleep(_SECONDS_BEFORE_RETRY)
    try:
        return grader(case)
    except HostError as error:
        return Grade(None, None, detail=f"not scored: {error}", failed=True)


def _finished(result: Grade | Future[Grade]) -> Grade:
    return result if isinstance(result, Grade) else result.result()


def _strings(values: Iterable[str] | None) -> list[str]:
    return [] if values is None else list(values)


def _recipe(answer: str | None, gold: str) -> dict[str, float]:
    """The two figures of the Pixel Reasoner recipe, whose Acc is a percentage."""
    return {
        "recipe_acc": 100.0 * metrics.equal_but_for_case(answer or "", gold),
        "recipe_anls": metrics.recipe_anls(answer or "", gold),
    }


def _among(answer: str | None, golds: Iterable[str | None]) -> Grade:
    return Grade(answer, float(answer is not None and answer in golds))


def _choice(case: _Case) -> Grade:
    return _among(read_choice(case.reply, case.choices, case.question), map(letters, case.answers))


def _label(case: _Case) -> Grade:
    return _among(read_label(case.reply, case.choices or case.answers, case.question), case.answers)


def _number(case: _Case) -> Grade:
    return _among(read_number(case.reply, case.question, case.language), map(number_of, case.answers))


def _similarity(case: _Case) -> Grade:
    rating = read_rating(case.reply, case.question)
    return Grade(rating, 0.0 if rating is None else max(0.0, 1 - abs(float(rating) - float(case.answer)) / 5))


def _phrase(case: _Case, measure: Callable[[str, str], float]) -> Grade:
    phrase = read_phrase(case.reply, case.answers)
    score = 0.0 if phrase is None else max(float(measure(phrase, gold)) for gold in case.answers)
    # A refusal shares a word with many a gold.
    if phrase is None or (score < 1 and refuses(phrase.lstrip()[:80])):
        return Grade(None, 0.0)
    return Grade(phrase.strip(), score)


def _tablebench(case: _Case) -> Grade:
    result = _phrase(case, lambda answer, gold: leaderboard_score(answer, gold, case.meta.get("qsubtype", "")))
    return replace(result, metrics={"rouge_l": _phrase(case, metrics.rouge_l).score or 0.0})


def _anls(case: _Case) -> Grade:
    result = _phrase(case, lambda answer, gold: metrics.anls(answer, [gold]))
    beside = _recipe(read_phrase(case.reply, case.answers), case.answer)
    return replace(result, metrics={"anls": result.score or 0.0, **beside})


def _span(case: _Case) -> Grade:
    result = _phrase(case, lambda answer, gold: span_figures(answer, gold, case.language)[1])
    em = max(span_figures(result.extracted or "", gold, case.language)[0] for gold in case.answers)
    return replace(result, metrics={"em": em if result.extracted else 0.0, "f1": result.score or 0.0})


def _entity(case: _Case) -> Grade:
    entity = read_entity(case.reply, case.choices, case.answers, case.question)
    if entity is None:
        return Grade(None, 0.0, {"em": 0.0, "f1": 0.0})
    em = float(metrics.normalise(entity) in map(metrics.normalise, case.answers))
    f1 = max(metrics.word_f1(entity, gold) for gold in case.answers)
    return Grade(entity, (em + f1) / 2, {"em": em, "f1": f1})


def _math(case: _Case) -> Grade:
    comparison = Comparison(rounding=bool(case.meta.get("rounding", True)))
    if case.choices:
        chosen = read_choice(case.reply, case.choices, case.question, comparison.is_option)
        result = _among(chosen, map(letters, case.answers))
    else:
        formula = read_formula(case.reply, case.answers, case.question)
        right = formula is not None and any(comparison.equivalent(formula, gold) for gold in case.answers)
        result = Grade(formula, float(right))
    return replace(result, detail=TOO_SLOW) if comparison.algebra.out_of_time and not result.correct else result


def _python(case: _Case) -> Grade:
    imports, setup, tests = (_source(case.meta.get(name)) for name in ("imports", "setup", "tests"))
    if not tests:
        raise UsageError('a row with the metric "python" needs assertions in meta["tests"]. Add them to its task.')
    if entry_point := case.meta.get("entry_point"):
        program = read_completion(case.reply, case.meta.get("stub") or "", entry_point)
        # HumanEval's tests only define `check`. Left uncalled, it would pass every program.
        if re.search(r"^def check\(", tests, re.M) and not re.search(r"^check\(", tests, re.M):
            tests += f"\ncheck({entry_point})"
    else:
        program = read_solution(case.reply, [tests])
    if program is None:
        return Grade(None, 0.0)
    if not case.run_code:
        return Grade(program, None, detail=NOT_RUN)
    outcome = run_program([imports, program, setup, tests])
    return Grade(program, float(not outcome.error), detail=outcome.error)


def _chart(case: _Case) -> Grade:
    result = _plot(case)
    if "qsubtype" not in case.meta or result.score is None:
        return result
    # The paper's overall figure takes ROUGE-L of a text and the pass of a chart.
    return replace(result, metrics=result.metrics | {"rouge_l": result.score})


def _plot(case: _Case) -> Grade:
    program = read_plot(case.reply)
    if program is None:
        return Grade(None, 0.0, {"executed": 0.0})
    if not case.run_code:
        return Grade(program, None, detail=NOT_RUN)
    executed, fault = check_chart(program, case.answer, case.meta["table"], case.meta["chart_type"])
    return Grade(program, float(not fault), {"executed": float(executed)}, fault)


def _source(lines: str | list[str] | None) -> str:
    return lines if isinstance(lines, str) else "\n".join(lines or ())


_GRADERS: dict[str, Callable[[_Case], Grade]] = {
    "choice": _choice,
    "label": _label,
    "similarity": _similarity,
    "number": _number,
    "exact": lambda case: _phrase(case, metrics.exact),
    "span": _span,
    "entity": _entity,
    "rouge_l": lambda case: _phrase(case, metrics.rouge_l),
    "tablebench": _tablebench,
    "anls": _anls,
    "math": _math,
    "python": _python,
    "chart": _chart,
}
