"""The figures of a report as flat records, for CSV. A record with no subset is that of a whole task."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TypeVar

from ..summary import Summary
from .formats import ends

COMPARED = ("kind", "from_model", "from_config", "to_model", "to_config", "subset")

_NAMES = ("model", "config", "task", "modality", "prompt", "style", "mode")
_COUNTS = ("planned", "answered", "failed", "cut_off", "cut_off_thinking", "unscored", "ungraded")

Figures = TypeVar("Figures")


def score_records(summary: Summary) -> list[dict[str, object]]:
    records: list[dict[str, object]] = []
    for result in summary.results:
        of_task = {name: getattr(result, name) for name in _COUNTS} | asdict(result.cost)
        of_task["type_size"] = result.type_size.median if result.type_size else None
        for subset, score in _parts(result.overall, result.subsets):
            records.append(
                {
                    **{name: getattr(result, name) for name in _NAMES},
                    "subset": subset,
                    "rows": score.rows,
                    "score": score.score,
                    **ends("score", score.interval),
                    **{name: getattr(score, name) for name in ("chance", "majority", "no_answer", "left_out")},
                    **(dict.fromkeys(of_task) if subset else of_task),
                    "caveats": "; ".join(result.caveats),
                    "scorer_version": summary.scorer_version,
                    **score.figures,
                }
            )
    return records


def comparison_records(summary: Summary) -> list[dict[str, object]]:
    records: list[dict[str, object]] = []
    for one in summary.comparisons:
        for subset, found in _parts(one.overall, one.subsets):
            names = (one.kind, one.base.model, one.base.config, one.other.model, one.other.config, subset)
            records.append(
                {
                    **dict(zip(COMPARED, names, strict=True)),
                    "rows": found.rows,
                    "from_score": found.base,
                    "to_score": found.other,
                    "gap": found.gap,
                    **ends("gap", found.interval),
                    **{name: getattr(found, name) for name in ("lost", "won", "p", "agreement")},
                    "from_seconds": found.base_cost.seconds,
                    "to_seconds": found.other_cost.seconds,
                }
            )
    return records


def _parts(overall: Figures, subsets: Mapping[str, Figures]) -> list[tuple[str | None, Figures]]:
    return [(None, overall), *(subsets.items() if len(subsets) > 1 else ())]
