"""The built-in metrics. Each extracts the answer from a reply and compares it with the golds."""

import ast
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from ..errors import UsageError
from . import official, text
from .charts import check_chart
from .extraction.choices import letters, read_choice
from .extraction.formulas import FormulaParser
from .extraction.labels import LabelParser
from .extraction.numbers import ASKS_FOR_PERCENT, number_of, read_number, read_rating, same_number
from .extraction.phrases import PhraseParser, read_entity, without_reason
from .extraction.programs import closed, literal, read_completion, read_expression, read_plot, read_solution
from .extraction.rules import Extraction, extract
from .extraction.wording import abstains, refuses
from .maths.equivalence import MathChecker
from .sandbox.runner import Tests, run_program

NOT_RUN = "not scored: code runs only with --run-code (run_code=True)"
TOO_SLOW = "the answer could not be shown equal to the gold within the limit of time"

# TableBench's kinds of question, as meta["qsubtype"] names them. All others are matched exactly.
_WITHIN_A_TENTH = {"CorrelationAnalysis", "TrendForecasting", "StatisticalAnalysis"}
_IN_PROSE = {"AnomalyDetection", "CausalAnalysis", "DescriptiveAnalysis"}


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
class Case:
    """A reply without its thoughts, and what the metrics need of its row."""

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

    def best(self, found: Extraction, compare: Callable[..., float], *options: object) -> float:
        """Return the best that the answer scores against any of the golds, and 0 where there is no answer."""
        return max(float(compare(found.answer, gold, *options)) for gold in self.answers) if found.answer else 0.0


def _graded(found: Extraction, score: float, **figures: float) -> Grade:
    return Grade(found.answer and found.answer.strip(), score, figures, rule=found.rule)


def _among(found: Extraction, golds: Iterable[str]) -> Grade:
    return _graded(found, float(found.answer in set(golds)))


def _choice(case: Case) -> Grade:
    return _among(read_choice(case.reply, case.choices, case.question), map(letters, case.answers))


def _label(case: Case) -> Grade:
    parser = LabelParser(case.choices or case.answers, case.question, case.reply)
    return _among(extract(case.reply, parser), case.answers)


def _number(case: Case) -> Grade:
    found = read_number(case.reply, case.question, case.language)
    bare = replace(found, answer=found.answer and found.answer.removesuffix("%"))
    in_percent = ASKS_FOR_PERCENT.search(case.question) and not re.search("decimal|fraction", case.question)
    score = case.best(bare if in_percent else found, lambda said, gold: same_number(said, number_of(gold) or ""))
    return _graded(bare, score)


def _similarity(case: Case) -> Grade:
    found = read_rating(case.reply, case.question)
    return _graded(found, case.best(found, lambda rating, gold: max(0.0, 1 - abs(float(rating) - float(gold)) / 5)))


def _math(case: Case) -> Grade:
    checker = MathChecker(bool(case.meta.get("rounding", True)), case.question)
    if case.choices:
        chosen = read_choice(case.reply, case.choices, case.question, checker.is_option)
        result = _among(chosen, map(letters, case.answers))
    else:
        found = extract(case.reply, FormulaParser(case.answers, case.question, checker.equivalent))
        result = _graded(found, case.best(found, checker.equivalent))
    return replace(result, detail=TOO_SLOW) if checker.algebra.out_of_time and not result.correct else result


def _phrase(case: Case) -> Extraction:
    """Extract a phrase. A refusal is none, though it shares a word with many a gold."""
    found = extract(case.reply, PhraseParser(case.answers))
    if found.answer and refuses(found.answer.lstrip()[:80]) and not case.best(found, text.same_words):
        return Extraction(None, "refusal")
    return found


def _exact(case: Case) -> Grade:
    options = re.findall(r"(?m)^\(([A-Z])\) (.*)", case.question)
    if all(re.fullmatch(r"\([A-Z]\)", gold) or gold in dict(options) for gold in case.answers):
        return _choice(replace(case, choices=[option for _, option in options]))
    found = _phrase(case)
    return _graded(found, case.best(without_reason(found, case.answer), text.exact))


def _span(case: Case) -> Grade:
    found, abstention = _phrase(case), case.meta.get("abstain")
    if abstention and abstains(found.answer or "") and (case.answer == abstention or not case.best(found, text.exact)):
        found = replace(found, answer=abstention)
    if abstention and abstention in (found.answer, case.answer):
        # SQuAD v2's own script takes an empty answer for an abstention. For us, silence earns nothing.
        score, silent = float(found.answer == case.answer), not found.answer and case.answer == abstention
        return _graded(found, score, em=score, f1=score, official=float(score or silent))
    short = without_reason(found, case.answer)
    f1, em = case.best(short, text.word_f1, case.language), case.best(short, text.same_words, case.language)
    return _graded(found, f1, em=em, f1=f1, official=case.best(found, official.squad_f1))


def _entity(case: Case) -> Grade:
    found = read_entity(case.reply, case.choices, case.answers, case.question)
    em, f1 = case.best(found, text.same_words), case.best(found, text.word_f1)
    their_em = case.best(found, lambda said, gold: official.normalise(said) == official.normalise(gold))
    return _graded(found, (em + f1) / 2, em=em, f1=f1, official=(their_em + case.best(found, official.squad_f1)) / 2)


def _rouge_l(case: Case) -> Grade:
    found = _phrase(case)
    return _graded(found, case.best(found, text.rouge_l, case.language), official=case.best(found, official.rouge_l))


def _tablebench(case: Case) -> Grade:
    found, kind = _phrase(case), case.meta.get("qsubtype")
    rouge_l = case.best(found, official.rouge_l)
    if kind in _IN_PROSE:
        return _graded(found, case.best(found, text.rouge_l), official=rouge_l, rouge_l=rouge_l)
    margin = Fraction(kind in _WITHIN_A_TENTH, 10)
    theirs = case.best(found, official.tablebench_match, float(margin))
    return _graded(found, case.best(found, text.same_figures, margin), official=theirs, rouge_l=rouge_l)


def _anls(case: Case) -> Grade:
    found = _phrase(case)
    score = case.best(found, lambda said, gold: 0 if text.is_altered(said, gold) else official.anls(said, gold))
    theirs = case.best(found, official.anls)
    return _graded(found, score, anls=theirs, official=theirs, **official.recipe_figures(found.answer, case.answer))


def _python(case: Case) -> Grade:
    imports, setup, tests = (_source(case.meta.get(name)) for name in ("imports", "setup", "tests"))
    if not tests:
        raise UsageError('a row with the metric "python" needs assertions in meta["tests"]. Add them to its task.')
    if not (entry_point := case.meta.get("entry_point")):
        program = read_solution(case.reply, tests)
        return _tested(case, program, [imports, program or "", setup], Tests(tests, imports))
    stub = case.meta.get("stub") or ""
    program = read_completion(case.reply, stub, entry_point)
    # HumanEval's tests only define `check`. Left uncalled, it would pass every program.
    if re.search(r"^def check\(", tests, re.M) and not re.search(r"^check\(", tests, re.M):
        tests += f"\ncheck({entry_point})"
    helpers = f"{imports}\n{closed(stub) if stub else ''}\nglobals().pop({entry_point!r}, None)"
    return _tested(case, program, [imports, program or "", setup], Tests(tests, helpers))


def _python_output(case: Case) -> Grade:
    """Compare Python literals, so that nothing is run."""
    said, gold = literal(read_expression(case.reply)), literal(case.answer)
    if not gold:
        raise UsageError(f"the gold {case.answer!r:.60} is no Python literal. Give its row another metric.")
    return Grade(repr(said[0]), float(said == gold), rule="expression") if said else Grade(None, 0.0, rule="no answer")


def _python_input(case: Case) -> Grade:
    """Let the reply make only the arguments, which the tests give to their own copy of `f`."""
    if not {"code", "output"} <= case.meta.keys():
        raise UsageError('a row with the metric "python_input" needs "code" and "output" in its meta. Add them.')
    said = read_expression(case.reply, call="f")
    call = ast.unparse(said) if said else None
    steps = [case.meta["code"], "def f(*args, **keywords): return args, keywords", f"made = {call}"]
    return _tested(case, call, steps, Tests(f"assert f(*made[0], **made[1]) == {case.meta['output']}", steps[0]))


def _tested(case: Case, program: str | None, steps: list[str], tests: Tests) -> Grade:
    if program is None:
        return Grade(None, 0.0, rule="no answer")
    error = run_program(steps, tests=tests).error if case.run_code else NOT_RUN
    return Grade(program, float(not error) if case.run_code else None, detail=error, rule="program")


def _chart(case: Case) -> Grade:
    program = read_plot(case.reply)
    if program and not case.run_code:
        return Grade(program, None, detail=NOT_RUN, rule="program")
    ran, fault = check_chart(program, case.answer, case.meta["table"], case.meta["chart_type"]) if program else (0, "")
    score = float(ran and not fault)
    # TableBench's overall figures take the pass of a chart beside the scores of the texts.
    overall = {"official": score, "rouge_l": score} if "qsubtype" in case.meta else {}
    return Grade(program, score, {"executed": float(ran), **overall}, fault, rule="program" if program else "no answer")


def _source(lines: str | list[str] | None) -> str:
    return lines if isinstance(lines, str) else "\n".join(lines or ())


GRADERS: dict[str, Callable[[Case], Grade]] = {
    "choice": _choice,
    "label": _label,
    "similarity": _similarity,
    "number": _number,
    "math": _math,
    "exact": _exact,
    "span": _span,
    "entity": _entity,
    "rouge_l": _rouge_l,
    "tablebench": _tablebench,
    "anls": _anls,
    "python": _python,
    "python_output": _python_output,
    "python_input": _python_input,
    "chart": _chart,
}
