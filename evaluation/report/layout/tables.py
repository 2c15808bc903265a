"""The summary as tables of strings, which every format shows alike."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ....release.manifest import ONLY_SUBSET
from ..comparisons import Comparison, Difference
from ..results import Result, Score
from ..summary import Ranking, Summary
from .details import details, whose
from .formats import NOTHING, Table, between, points, share, without_empty
from .names import shared_ways, with_short_names

KINDS = {
    "modality": "The gap between text and pixels",
    "semi": "Only the context as pixels against the whole prompt as pixels",
    "prompt": "Prompt against prompt",
    "style": "Style against style",
    "way": "Ways of asking",
    "fast": "Plain against fast",
    "random": "The control of fast: as many patches pruned at random",
    "tools": "Without and with tools",
    "model": "Model against model",
}
COSTED_KINDS = ("modality", "way", "fast", "random", "tools")
MAX_SIDE_BY_SIDE = 6  # settings in one table of scores

_COSTS = {
    "seconds": "Seconds",
    "cpu_seconds": "CPU seconds",
    "prompt_tokens": "Prompt tokens",
    "completion_tokens": "Reply tokens",
}
_LEVELS = ("Chance", "Majority")


def tables(summary: Summary) -> list[Table]:
    shared, summary = shared_ways(summary), with_short_names(summary)
    found = [*_scores(summary, shared), *(_ranking(ranking, summary) for ranking in summary.rankings)]
    found += [_comparisons(summary, kind) for kind in KINDS]
    found += [_costs(summary), *details(summary)]
    return [table for table in found if table.rows]


def setting(result: Result) -> str:
    return " ".join(filter(None, (result.style, result.modality))) + result.mode


def title(comparison: Comparison, summary: Summary) -> str:
    base, other = comparison.base, comparison.other
    if base.model != other.model:
        return f"{base.config}: {base.model} -> {other.model}"
    task = next(result.task for result in summary.results if result.config == base.config)
    first, second = (one.config.removeprefix(f"{task}_") for one in (base, other))
    return f"{whose(base.model, summary)}{task}: {first} -> {second}"


def _caveats(results: Mapping[str, Result]) -> str:
    """Of a line's results. One that does not hold for all names those for which it does."""
    holders = defaultdict(list)
    for name, result in results.items():
        for caveat in result.caveats:
            holders[caveat].append(name)
    said = (name if len(own) == len(results) else f"{name} ({', '.join(own)})" for name, own in holders.items())
    return ", ".join(said)


def _scores(summary: Summary, shared: Sequence[str]) -> Iterator[Table]:
    for model in summary.models:
        results = [result for result in summary.results if result.model == model]
        results.sort(key=lambda result: ["text", "semi", "peap"].index(result.modality))
        settings = list(dict.fromkeys(map(setting, results)))
        if len(settings) <= MAX_SIDE_BY_SIDE:
            header, rows = ["Task", "Rows", *settings], list(_side_by_side(results, settings))
        else:
            header, rows = ["Config", "Rows", "Score", "95% interval"], list(_one_below_another(results))
        legend = "Each task's own measure, out of 100."
        table = Table(f"scores {model}", f"Scores of {model}", [*header, *_LEVELS, "Note"], rows, legend, (0, -1))
        table = without_empty(table, _LEVELS)
        meanings = {"Chance": "a guess among the options", "Majority": "always the commonest answer"}
        told = (f" {name}: {meaning}." for name, meaning in meanings.items() if name in table.header)
        asked = f" All were asked with +{'+'.join(shared)}, which the tables' names leave out." if shared else ""
        yield replace(table, legend=legend + "".join(told) + asked)


def _side_by_side(results: Sequence[Result], settings: Sequence[str]) -> Iterator[list[str]]:
    tasks: dict[tuple[str, str], dict[str, Result]] = defaultdict(dict)
    for result in results:
        tasks[result.task, result.prompt][setting(result)] = result
    for (task, prompt), cells in sorted(tasks.items()):
        subsets = list(dict.fromkeys(name for result in cells.values() for name in result.subsets))
        for subset in [None, *(subsets if subsets != [ONLY_SUBSET] else ())]:
            found = {name: r.overall if subset is None else r.subsets.get(subset) for name, r in cells.items()}
            scores = [found.get(name) for name in settings]
            counts = sorted({score.rows for score in scores if score})
            yield [
                f"  {subset}" if subset else f"{task} ({prompt})",
                f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else ""),
                *(points(score.score if score else None) for score in scores),
                *_levels(max(filter(None, scores), key=lambda score: score.rows)),
                "" if subset else _caveats(cells),
            ]
            if subset is None and any(score and score.interval for score in scores):
                yield [
                    "  95% interval",
                    "",
                    *(between(score.interval if score else None) for score in scores),
                    "",
                    "",
                    "",
                ]


def _one_below_another(results: Sequence[Result]) -> Iterator[list[str]]:
    for result in sorted(results, key=lambda result: (result.task, result.prompt)):
        subsets = {f"  {name}": score for name, score in result.subsets.items() if len(result.subsets) > 1}
        for name, score in {result.config: result.overall, **subsets}.items():
            note = "" if name in subsets else ", ".join(result.caveats)
            yield [name, f"{score.rows:,}", points(score.score), between(score.interval), *_levels(score), note]


def _levels(score: Score) -> list[str]:
    return [points(score.chance), points(score.majority)]


def _ranking(ranking: Ranking, summary: Summary) -> Table:
    results = {(result.model, result.config): result for result in summary.results}
    rows = []
    for standing in ranking.standings:
        scores = ["missing" if score is None else points(score) for score in standing.scores.values()]
        keys = {task: (standing.model, f"{task}_{ranking.setting}{standing.mode}") for task in standing.scores}
        caveats = _caveats({task: results[key] for task, key in keys.items() if key in results})
        rows.append([standing.model + standing.mode, *scores, points(standing.average), caveats])
    averaged = ", ".join(ranking.averaged) or "none"
    legend = f"The average is over the benchmarks that every scored model has, with the same subsets: {averaged}."
    header = ["Model", *ranking.standings[0].scores, "Average", "Note"]
    return Table("ranking", f"Side by side: {ranking.setting}", header, rows, legend, (0, -1))


def _lines(summary: Summary, kinds: Sequence[str], cells: Callable[[Difference], list[str]]) -> list[list[str]]:
    rows = []
    for comparison in summary.comparisons:
        if comparison.kind in kinds:
            rows.append([title(comparison, summary), *cells(comparison.overall)])
            if len(comparison.subsets) > 1:
                rows += ([f"  {name}", *cells(one)] for name, one in comparison.subsets.items())
    return rows


def _comparisons(summary: Summary, kind: str) -> Table:
    def cells(one: Difference) -> list[str]:
        interval = between(one.interval, "+")
        p = "<0.001" if one.p < 0.001 else f"{one.p:.3f}"
        scores = [points(one.base), points(one.other), points(one.gap, "+")]
        return [f"{one.rows:,}", *scores, interval, f"{one.lost:,}", f"{one.won:,}", p, share(one.agreement, 1)]

    header = ["From -> to", "Rows", "From", "To", "Gap", "95% interval", "Lost", "Won", "p", "Agree"]
    legend = "On the rows that both scored. p: McNemar's exact test of lost against won. Agree: the same answer."
    return Table(kind, KINDS[kind], header, _lines(summary, [kind], cells), legend)


def _costs(summary: Summary) -> Table:
    def change(before: float | None, after: float | None, digits: int) -> list[str]:
        if before is None or after is None:
            return [NOTHING, NOTHING]
        overhead = f"{100 * (after / before - 1):+,.0f}%" if before else NOTHING
        return [f"{before:,.{digits}f} -> {after:,.{digits}f}", overhead]

    def cells(one: Difference) -> list[str]:
        both = ((getattr(one.base_cost, name), getattr(one.other_cost, name), "seconds" in name) for name in shown)
        return [cell for before, after, timed in both for cell in change(before, after, int(timed))]

    shown = dict(_COSTS)
    if all(result.cost.cpu_seconds is None for result in summary.results):
        del shown["cpu_seconds"]
    header = ["From -> to", *(name for heading in shown.values() for name in (heading, "Change"))]
    legend = "Totals over the same rows. Seconds are the sum of the requests' own times."
    return Table("costs", "Time and tokens", header, _lines(summary, COSTED_KINDS, cells), legend)
