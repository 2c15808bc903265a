"""How figures and names are written in tables, sentences and plots."""

from collections.abc import Iterable
from dataclasses import replace

from ...tables import NOTHING, Table
from .comparisons import Comparison, Side
from .published import CREDIT
from .results import Result
from .statistics import Interval
from .summary import Summary

# Columns that appear only if they hold something.
MEANINGS = {
    "Chance": "a guess among the options",
    "Majority": "always the commonest answer",
    "Abstain": "always saying that there is no answer",
    "Holds": "p is below 0.05 after Holm's correction for the number of gaps",
    "Official": "by the benchmark's own rule",
    "Paper": CREDIT,
}


def explained(table: Table, opening: str, closing: Iterable[str] = ()) -> Table:
    """Return the table without its empty optional columns, and with a legend that explains the others."""
    shown = table.without_empty([*MEANINGS, "Note"])
    meanings = (f"{name}: {MEANINGS[name]}." for name in shown.header if name in MEANINGS)
    return replace(shown, legend=" ".join([opening, *meanings, *closing]))


def in_paper(score: float | None) -> str:
    """Return a published score with the two decimals that it was published with."""
    return NOTHING if score is None else f"{100 * score:.2f}"


def points(value: float | None, sign: str = "") -> str:
    """Return a score out of 100."""
    return NOTHING if value is None else f"{round(100 * value, 1) + 0.0:{sign}.1f}"


def between(interval: Interval | None, sign: str = "") -> str:
    return " to ".join(points(end, sign) for end in interval) if interval else NOTHING


def share(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}%" if whole else NOTHING


def ends(name: str, interval: Interval | None) -> dict[str, float | None]:
    """Return an interval as two columns of a CSV file."""
    return {f"{name}_low": interval[0] if interval else None, f"{name}_high": interval[1] if interval else None}


def versions(summary: Summary) -> str:
    graded = f"Graded by PixelWorld {summary.pixelworld_version}, with version {summary.scorer_version} of the scorer"
    return graded + (f" and the metric {summary.metric}." if summary.metric else ".")


def result_name(result: Result, summary: Summary) -> str:
    return _whose(result.model, summary) + result.config


def comparison_name(comparison: Comparison, summary: Summary) -> str:
    base, other = comparison.base, comparison.other
    if base.model != other.model:
        return f"{base.config}: {base.model} -> {other.model}"
    task = summary.result(base).task
    first, second = (one.config.removeprefix(f"{task}_") for one in (base, other))
    return f"{_whose(base.model, summary)}{task}: {first} -> {second}"


def shared_ways(summary: Summary) -> list[str]:
    """Return the ways in which every result was asked. One alone is short enough to stay in the names."""
    modes = [result.mode.split("+")[1:] for result in summary.results]
    shared = [way for way in modes[0] if all(way in mode for mode in modes)] if modes else []
    return shared if len(shared) > 1 else []


def with_short_names(summary: Summary) -> Summary:
    """Return the summary without the shared ways in its names, and with a note that names them once."""
    if not (shared := shared_ways(summary)):
        return summary

    def short(name: str) -> str:
        config, *ways = name.split("+")
        return "+".join([config, *(way for way in ways if way not in shared)])

    def side(one: Side) -> Side:
        return replace(one, config=short(one.config))

    return replace(
        summary,
        notes=[*summary.notes, f"All were asked with +{'+'.join(shared)}, which the names here leave out."],
        results=[replace(one, config=short(one.config), mode=short(one.mode)) for one in summary.results],
        comparisons=[replace(one, base=side(one.base), other=side(one.other)) for one in summary.comparisons],
        readings=[replace(one, answered_in=one.answered_in and short(one.answered_in)) for one in summary.readings],
        rankings=[
            replace(ranking, standings=[replace(one, mode=short(one.mode)) for one in ranking.standings])
            for ranking in summary.rankings
        ],
    )


def _whose(model: str, summary: Summary) -> str:
    return f"{model}, " if len(summary.models) > 1 else ""
