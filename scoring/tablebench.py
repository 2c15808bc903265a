"""TableBench's text answers, scored as its leaderboard has done since April 2025."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from .metrics import normalise, rouge_l

# The kinds of question, as meta["qsubtype"] names them.
_EXACT = {
    "MatchBased",
    "Multi-hop FactChecking",
    "Aggregation",
    "ArithmeticCalculation",
    "Comparison",
    "Counting",
    "Domain-Specific",
    "Multi-hop NumericalReasoing",  # upstream's spelling
    "Ranking",
    "Time-basedCalculation",
    "ImpactAnalysis",
}
_WITHIN_A_TENTH = {"CorrelationAnalysis", "TrendForecasting", "StatisticalAnalysis"}
_IN_PROSE = {"AnomalyDetection", "CausalAnalysis", "DescriptiveAnalysis"}


def has_retired_metric(meta: Mapping[str, Any]) -> bool:
    """Whether this is a row of version 1 of the task, which named ROUGE-L for every kind of question."""
    return meta.get("metric") == "rouge_l" and str(meta.get("qsubtype")) in _EXACT | _WITHIN_A_TENTH | _IN_PROSE


def leaderboard_score(answer: str, gold: str, kind: str) -> float:
    """As upstream does, this deletes punctuation first, so the numbers that it compares are whole and unsigned."""
    if kind in _IN_PROSE:
        return rouge_l(answer, gold)
    said, wanted = normalise(answer), normalise(gold)
    if said.isdecimal() and wanted.isdecimal():
        allowed = Decimal(wanted) / 10 if kind in _WITHIN_A_TENTH else 0
        return float(abs(Decimal(said[:1000]) - Decimal(wanted)) <= allowed)
    return float(said == wanted)
