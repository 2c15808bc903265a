"""The summary as tables of strings, which every format shows alike."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from ...scoring.measures import shown
from .comparisons import Comparison, Difference
from .formats import NOTHING, Table, between, points
from .summary import Ranking, Result, Summary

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


def tables(summary: Summary) -> list[Table]:
    found = [*_scores(summary), *(_ranking(ranking, summary) for ranking in summary.rankings)]
    found += [_comparisons(summary, kind) for kind in KINDS]
    found += [_costs(summary), _tools(summary), _readings(summary), _figures(summary), _replies(summary)]
    return [table for table in found if table.rows]


def setting(result: Result) -> str:
    return " ".join(filter(None, (result.style, result.modality))) + result.mode


def title(comparison: Comparison, summary: Summary) -> str:
    base, other = comparison.base, comparison.other
    if base.model != other.model:
        return f"{base.config}: {base.model} -> {other.model}"
    task = next(result.task for result in summary.results if result.config == base.config)
    first, second = (one.config.removeprefix(f"{task}_") for one in (base, other))
    return f"{_whose(base.model, summary)}{task}: {first} -> {second}"


def _whose(model: str, summary: Summary) -> str:
    return f"{model}, " if len(summary.models) > 1 else ""


def _share(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}%" if whole else NOTHING


def _caveats(results: Mapping[str, Result]) -> str:
    """Of a line's results. One that does not hold for all names those for which it does."""
    holders = defaultdict(list)
    for name, result in results.items():
        for caveat in result.caveats:
            holders[caveat].append(name)
    said = (name if len(own) == len(results) else f"{name} ({', '.join(own)})" for name, own in holders.items())
    return ", ".join(said)


def _scores(summary: Summary) -> Iterator[Table]:
    for model in summary.models:
        results = [result for result in summary.results if result.model == model]
        results.sort(key=lambda result: (["text", "semi", "peap"].index(result.modality), result.style, result.mode))
        settings = list(dict.fromkeys(map(setting, results)))
        tasks: dict[tuple[str, str], dict[str, Result]] = defaultdict(dict)
        for result in results:
            tasks[result.task, result.prompt][setting(result)] = result
        rows = []
        for (task, prompt), cells in sorted(tasks.items()):
            subsets = list(dict.fromkeys(name for result in cells.values() for name in result.subsets))
            for subset in [None, *(subsets if subsets != ["main"] else ())]:
                scores = {name: r.overall if subset is None else r.subsets.get(subset) for name, r in cells.items()}
                counts = sorted({score.rows for score in scores.values() if score})
                rows.append(
                    [
                        f"  {subset}" if subset else f"{task} ({prompt})",
                        f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else ""),
                        *(points(score.score if (score := scores.get(name)) else None) for name in settings),
                        "" if subset else _caveats(cells),
                    ]
                )
        legend = "Each task's own measure, out of 100."
        yield Table(f"scores {model}", f"Scores of {model}", ["Task", "Rows", *settings, "Note"], rows, legend, (0, -1))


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
        return [f"{one.rows:,}", *scores, interval, f"{one.lost:,}", f"{one.won:,}", p, _share(one.agreement, 1)]

    header = ["From -> to", "Rows", "From", "To", "Gap", "95% interval", "Lost", "Won", "p", "Agree"]
    legend = "On the rows that both scored. p: McNemar's exact test of lost against won. Agree: the same answer."
    return Table(kind, KINDS[kind], header, _lines(summary, [kind], cells), legend)


def _costs(summary: Summary) -> Table:
    def change(before: float | None, after: float | None, digits: int = 0) -> list[str]:
        if before is None or after is None:
            return [NOTHING, NOTHING]
        overhead = f"{100 * (after / before - 1):+,.0f}%" if before else NOTHING
        return [f"{before:,.{digits}f} -> {after:,.{digits}f}", overhead]

    def cells(one: Difference) -> list[str]:
        base, other = one.base_cost, one.other_cost
        return [
            *change(base.seconds, other.seconds, 1),
            *change(base.prompt_tokens, other.prompt_tokens),
            *change(base.completion_tokens, other.completion_tokens),
        ]

    header = ["From -> to", "Seconds", "Change", "Prompt tokens", "Change", "Reply tokens", "Change"]
    legend = "Totals over the same rows. Seconds are the sum of the requests' own times."
    return Table("costs", "Time and tokens", header, _lines(summary, COSTED_KINDS, cells), legend)


def _tools(summary: Summary) -> Table:
    rows = [
        [
            _whose(result.model, summary) + result.config,
            f"{result.answered:,}",
            _share(use.rows_with_calls, result.answered),
            *(f"{count:,}" for count in (use.calls, use.crops, use.selections)),
            f"{use.failed_calls:,}" + (f" ({_share(use.failed_calls, use.calls)})" if use.calls else ""),
            ", ".join(f"{count:,} ({limit})" for limit, count in use.stopped.items()) or "0",
        ]
        for result in summary.results
        if (use := result.tools)
    ]
    header = ["Config", "Rows", "Used tools", "Calls", "Crops", "Selections", "Failed calls", "Stopped at a limit"]
    return Table("tool use", "Use of tools", header, rows)


def _readings(summary: Summary) -> Table:
    rows = [
        [
            _whose(one.model, summary) + one.config,
            f"{one.rows:,}",
            _share(one.cer, 1),
            _share(one.exact, one.rows),
            *(NOTHING if count is None else f"{count:,}" for count in (one.lost_and_misread, one.lost_but_read)),
            ", ".join(one.caveats),
        ]
        for one in summary.readings
    ]
    header = ["Config", "Rows", "Character errors", "Read exactly", "Lost, misread", "Lost, read exactly", "Note"]
    legend = "Lost: scored lower in pixels than in text. If its page was read exactly, the reasoning failed."
    return Table("readings", "Transcription control", header, rows, legend, (0, -1))


def _figures(summary: Summary) -> Table:
    results = [result for result in summary.results if result.overall.figures]
    names = sorted({name for result in results for name in result.overall.figures})

    def figure(result: Result, name: str) -> str:
        value = result.overall.figures.get(name)
        return NOTHING if value is None else shown(name, value)

    rows = [[_whose(one.model, summary) + one.config, *(figure(one, name) for name in names)] for one in results]
    return Table("figures", "Other metrics", ["Config", *names], rows, "Out of 100, but recipe_anls is out of 1.")


def _replies(summary: Summary) -> Table:
    rows = [
        [
            _whose(one.model, summary) + one.config,
            f"{one.answered:,} of {one.planned:,}",
            f"{one.failed:,}",
            f"{one.cut_off:,}",
            _share(one.overall.no_answer, one.overall.rows),
            f"{one.cost.seconds:,.1f}",
            *(NOTHING if n is None else f"{n:,}" for n in (one.cost.prompt_tokens, one.cost.completion_tokens)),
        ]
        for one in summary.results
    ]
    header = ["Config", "Replies", "Failed", "Cut off", "No answer", "Seconds", "Prompt tokens", "Reply tokens"]
    legend = "A reply with no answer in it is wrong. A failed request is not scored."
    return Table("replies", "Replies", header, rows, legend)
