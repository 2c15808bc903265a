"""The figures of a report as flat records, for CSV. A record with no subset is that of a whole task."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TypeVar

from .comparisons import Difference
from .labels import ends
from .lines import SideScore, lines
from .summary import Summary

COMPARED = ("kind", "from_model", "from_config", "to_model", "to_config", "subset")

_NAMES = ("model", "config", "task", "modality", "prompt", "style", "mode")
_COUNTS = ("planned", "answered", "failed", "cut_off", "cut_off_thinking", "unscored", "ungraded")
_BESIDE_SCORE = ("chance", "majority", "no_answer", "left_out", "abstain", "clusters")

Figures = TypeVar("Figures")
Record = dict[str, object]


def summary_records(summary: Summary) -> list[Record]:
    """Return the lines of the first table, for summary.csv."""
    records: list[Record] = []
    for one in lines(summary):
        gap, reading = one.difference, one.reading
        records.append(
            {
                "model": one.result.model,
                "parameters": summary.parameters.get(one.result.model),
                "task": one.task,
                **{name: getattr(one.result, name) for name in ("prompt", "modality", "style", "mode")},
                "rows": one.rows,
                "clusters": one.whole.clusters,
                "chance": one.whole.chance,
                "abstain": one.whole.abstain,
                **_side("text", one.text),
                **_side("pixels", one.pixels),
                **_gap(gap),
                "gap_misread": reading and reading.gap_misread,
                "gap_rest": reading and reading.gap_rest,
                "caveats": "; ".join(one.caveats),
                "scorer_version": summary.scorer_version,
            }
        )
    return records


def score_records(summary: Summary) -> list[Record]:
    """Return each config's scores, for report.csv."""
    records: list[Record] = []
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
                    **{name: getattr(score, name) for name in _BESIDE_SCORE},
                    **(dict.fromkeys(of_task) if subset else of_task),
                    "caveats": "; ".join(result.caveats),
                    "scorer_version": summary.scorer_version,
                    "metric": summary.metric,
                    **score.figures,
                }
            )
    return records


def comparison_records(summary: Summary) -> list[Record]:
    """Return each comparison, for comparisons.csv."""
    records: list[Record] = []
    for one in summary.comparisons:
        for subset, found in _parts(one.overall, one.subsets):
            names = (one.kind, one.base.model, one.base.config, one.other.model, one.other.config, subset)
            records.append(
                {
                    **dict(zip(COMPARED, names, strict=True)),
                    "rows": found.rows,
                    "from_score": found.base,
                    "to_score": found.other,
                    **_gap(found),
                    **{name: getattr(found, name) for name in ("lost", "won", "agreement")},
                    "from_seconds": found.base_cost.seconds,
                    "to_seconds": found.other_cost.seconds,
                    "caveats": "; ".join(one.caveats),
                }
            )
    return records


def _side(name: str, estimate: SideScore) -> Record:
    return {
        name: estimate.score,
        **ends(name, estimate.interval),
        f"{name}_official": estimate.official,
        f"{name}_in_paper": estimate.published,
        f"{name}_prompt_tokens": estimate.tokens,
    }


def _gap(found: Difference | None) -> Record:
    tested = {name: found and getattr(found, name) for name in ("p", "p_adjusted", "holds", "withheld")}
    return {"gap": found and found.gap, **ends("gap", found.interval if found else None), **tested}


def _parts(overall: Figures, subsets: Mapping[str, Figures]) -> list[tuple[str | None, Figures]]:
    return [(None, overall), *(subsets.items() if len(subsets) > 1 else ())]
