"""The report's details, as tables. Each appears if the runs hold what it needs."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...commands import flag
from ...scoring.measures import shown
from ...tables import NOTHING, Table
from .comparisons import Comparison, Difference
from .labels import between, comparison_name, explained, in_paper, points, result_name, share
from .results import Result, Score
from .summary import Ranking, Summary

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

_COSTED_KINDS = ("modality", "way", "fast", "random", "tools")
_COSTS = {
    "seconds": "Seconds",
    "cpu_seconds": "CPU seconds",
    "prompt_tokens": "Prompt tokens",
    "completion_tokens": "Reply tokens",
}
_FIGURES = {
    "em": "em is exact match",
    "f1": "f1 is the F1 score",
    "rouge_l": "rouge_l is ROUGE-L, which the paper reports for TableBench",
    "recipe_anls": "recipe_anls is out of 1",
}


def details(summary: Summary) -> list[Table]:
    """Return every table that has rows, in the order in which a reader needs them."""
    found = [_scores(summary, model) for model in summary.models]
    found += [_ranking(ranking) for ranking in summary.rankings]
    found += [_comparisons(summary, kind) for kind in KINDS]
    found += [
        make(summary) for make in (readings, _costs, _tokens, _type_sizes, _tools, _figures, _replies, _rules, _asked)
    ]
    return [table for table in found if table.rows]


def readings(summary: Summary) -> Table:
    rows = [
        {
            "Config": result_name(one.result, summary),
            "Rows": f"{one.rows:,}",
            "Character errors": share(one.cer, 1),
            "Read exactly": share(one.exact, one.rows),
            "Lost, misread": _count(one.lost_and_misread),
            "Lost, read exactly": _count(one.lost_but_read),
            "Gap, misread": points(one.gap_misread, "+"),
            "Gap, the rest": points(one.gap_rest, "+"),
            "Note": ", ".join(one.caveats),
        }
        for one in summary.readings
    ]
    legend = (
        "Lost: scored lower in pixels than in text. The gap is split between the rows whose transcript has an error "
        "and the rest, where the page was read exactly and the reasoning failed."
    )
    return Table.of(rows, "Transcription control", legend, ["Config", "Note"]).without_empty(["Note"])


def _count(count: int | None) -> str:
    return NOTHING if count is None else f"{count:,}"


def _scores(summary: Summary, model: str) -> Table:
    rows = []
    for result in (one for one in summary.results if one.model == model):
        rows.append({"Config": result.config, **_score_cells(result.overall), "Note": ", ".join(result.caveats)})
        if len(result.subsets) > 1:
            rows += ({"Config": f"  {name}", **_score_cells(one)} for name, one in result.subsets.items())
    table = Table.of(rows, f"Scores of {model}", words=["Config", "Note"])
    return explained(table, "Each task's own measure, out of 100.")


def _score_cells(score: Score) -> dict[str, str]:
    """Return a score's cells by the names of their columns."""
    return {
        "Rows": f"{score.rows:,}",
        "Score": points(score.score),
        "95% interval": between(score.interval),
        "Official": points(score.figures.get("official")),
        "Paper": in_paper(score.published),
        "Chance": points(score.chance),
        "Majority": points(score.majority),
        "Abstain": points(score.abstain),
    }


def _ranking(ranking: Ranking) -> Table:
    rows = []
    for standing in ranking.standings:
        scores = ["missing" if score is None else points(score) for score in standing.scores.values()]
        rows.append([standing.model + standing.mode, *scores, points(standing.average), _caveats(standing.caveats)])
    averaged = ", ".join(ranking.averaged) or "none"
    legend = f"The average is over the benchmarks that every scored model has, with the same subsets: {averaged}."
    header = ["Model", *ranking.standings[0].scores, "Average", "Note"]
    return Table(header, rows, f"Side by side: {ranking.setting}", legend, (0, -1)).without_empty(["Note"])


def _caveats(results: Mapping[str, Sequence[str]]) -> str:
    """Return the caveats of a line's results. One that does not hold for all names those for which it does."""
    holders = defaultdict(list)
    for name, caveats in results.items():
        for caveat in caveats:
            holders[caveat].append(name)
    said = (name if len(own) == len(results) else f"{name} ({', '.join(own)})" for name, own in holders.items())
    return ", ".join(said)


def _differences(summary: Summary, kinds: Sequence[str]) -> Iterator[tuple[str, Comparison, Difference]]:
    for comparison in summary.comparisons:
        if comparison.kind in kinds:
            yield comparison_name(comparison, summary), comparison, comparison.overall
            if len(comparison.subsets) > 1:
                yield from ((f"  {name}", comparison, one) for name, one in comparison.subsets.items())


def _comparisons(summary: Summary, kind: str) -> Table:
    def p_value(p: float | None) -> str:
        return NOTHING if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"

    rows = []
    for name, comparison, one in _differences(summary, [kind]):
        caveats = [one.withheld, *(comparison.caveats if one is comparison.overall else ())]
        rows.append(
            {
                "From -> to": name,
                "Rows": f"{one.rows:,}",
                "From": points(one.base),
                "To": points(one.other),
                "Gap": points(one.gap, "+"),
                "95% interval": "withheld" if one.withheld else between(one.interval, "+"),
                "Lost": f"{one.lost:,}",
                "Won": f"{one.won:,}",
                "p": p_value(one.p),
                "Corrected p": p_value(one.p_adjusted),
                "Agree": share(one.agreement, 1),
                "Note": "; ".join(dict.fromkeys(filter(None, caveats))),
            }
        )
    legend = (
        "On the rows that both scored. p: the exact test of lost against won. Corrected p: by Holm's method, for the "
        "number of gaps in this table. Agree: the same answer."
    )
    return Table.of(rows, KINDS[kind], legend, ["From -> to", "Note"]).without_empty(["Note"])


def _costs(summary: Summary) -> Table:
    def change(one: Difference, name: str) -> str:
        before, after = getattr(one.base_cost, name), getattr(one.other_cost, name)
        if before is None or after is None:
            return NOTHING
        digits, overhead = int("seconds" in name), f" ({100 * (after / before - 1):+,.0f}%)" if before else ""
        return f"{before:,.{digits}f} -> {after:,.{digits}f}{overhead}"

    rows = [
        {"From -> to": name, **{heading: change(one, cost) for cost, heading in _COSTS.items()}}
        for name, _, one in _differences(summary, _COSTED_KINDS)
    ]
    legend = "Totals over the same rows and all turns. Seconds are the sum of the requests' own times."
    return Table.of(rows, "Time and tokens", legend).without_empty(_COSTS.values())


def _tokens(summary: Summary) -> Table:
    def mean(result: Result, total: int | None, rough: bool = False) -> str:
        return NOTHING if total is None else f"{'~' * rough}{total / result.answered:,.1f}"

    rows = [
        {
            "Config": result_name(one, summary),
            "Image": mean(one, cost.image_tokens, cost.image_tokens_estimated),
            "Text": mean(one, cost.text_tokens, cost.image_tokens_estimated),
            "Pages read": mean(one, cost.read_page_tokens),
            "Prompt": mean(one, cost.prompt_tokens),
            "Reply": mean(one, cost.completion_tokens),
            "Reasoning": mean(one, cost.reasoning_tokens),
        }
        for one in summary.results
        if any(((cost := one.cost).prompt_tokens, cost.image_tokens, cost.reasoning_tokens, cost.read_page_tokens))
    ]
    legend = "Means a row. Image and text tokens make up the prompt, and reasoning is a part of the reply."
    if any(one.cost.read_page_tokens for one in summary.results):
        legend += " Pages read: the text that read_page returned, which is a part of the prompt."
    if any(one.cost.image_tokens_estimated for one in summary.results):
        legend += " ~: worked out from the model's profile, since a server counts only the whole prompt."
    return Table.of(rows, "Tokens a row", legend).without_empty(["Pages read", "Reasoning"])


def _type_sizes(summary: Summary) -> Table:
    rows = {
        one.config.removesuffix(one.mode): [
            *(f"{tokens:,.0f}" for tokens in (size.budget, size.used)),
            *(f"{pixels:g}" for pixels in (size.least, size.median, size.most)),
        ]
        for one in summary.results
        if (size := one.type_size) and size.budget is not None
    }
    header = ["Config", "Budget", "Used", "Smallest", "Median", "Largest"]
    legend = "The budget and its use are image tokens, as means a row. The type sizes that it gave are in pixels."
    return Table(header, [[name, *row] for name, row in rows.items()], "Type size under a token budget", legend)


def _tools(summary: Summary) -> Table:
    rows = [
        {
            "Config": result_name(one, summary),
            "Rows": f"{one.answered:,}",
            "Used tools": share(use.rows_with_calls, one.answered),
            "Calls": f"{use.calls:,}",
            "Crops": f"{use.crops:,}",
            "Selections": f"{use.selections:,}",
            "Pages read": f"{use.pages_read:,}",
            "Failed calls": f"{use.failed_calls:,}" + (f" ({share(use.failed_calls, use.calls)})" if use.calls else ""),
            "Stopped at a limit": ", ".join(f"{count:,} ({limit})" for limit, count in use.stopped.items()) or "0",
        }
        for one in summary.results
        if (use := one.tools)
    ]
    return Table.of(rows, "Use of tools")


def _figures(summary: Summary) -> Table:
    def cells(score: Score) -> dict[str, str]:
        return {name: shown(name, value) for name, value in score.figures.items() if name != "official"}

    rows = []
    for result in summary.results:
        if subsets := [{"Config": f"  {name}", **cells(one)} for name, one in result.subsets.items() if cells(one)]:
            rows.append({"Config": result_name(result, summary), **cells(result.overall)})
            rows += subsets if len(result.subsets) > 1 else ()
    meanings = (meaning for name, meaning in _FIGURES.items() if any(name in row for row in rows))
    return Table.of(rows, "Other metrics", "; ".join(["Out of 100", *meanings]) + ".")


def _replies(summary: Summary) -> Table:
    rows = [
        {
            "Config": result_name(one, summary),
            "Replies": f"{one.answered:,} of {one.planned:,}",
            "Failed": f"{one.failed:,}",
            "Cut off": f"{one.cut_off:,}",
            "While thinking": _count(one.cut_off_thinking or None),
            "No answer": share(one.overall.no_answer, one.overall.rows),
            "Seconds": f"{one.cost.seconds:,.1f}",
        }
        for one in summary.results
    ]
    legend = "A reply with no answer in it is wrong. A failed request is not scored."
    return Table.of(rows, "Replies", legend).without_empty(["While thinking"])


def _rules(summary: Summary) -> Table:
    rows = [
        {"Config": result_name(one, summary), **{rule: f"{count:,}" for rule, count in one.rules.items()}}
        for one in summary.results
        if one.rules
    ]
    legend = "The number of replies that each rule decided. If text and pixels differ much here, read some replies."
    return Table.of(rows, "Replies by extraction rule", legend)


def _asked(summary: Summary) -> Table:
    """Return no rows unless something but the length of a reply was set."""
    configs = defaultdict(list)
    if any(value for one in summary.results for name, value in one.asked.items() if name != "max_tokens"):
        for one in summary.results:
            configs[" ".join(_flags(one))].append(result_name(one, summary))
    rows = [[name, flags] for flags, names in configs.items() for name in (names if len(configs) > 1 else ["all"])]
    return Table(["Config", "Settings"], rows, "How the model was asked", words=(0, 1))


def _flags(result: Result) -> Iterator[str]:
    for name, value in result.asked.items():
        if isinstance(value, dict):
            yield from (f"{flag(name)} {key}={json.dumps(one, ensure_ascii=False)}" for key, one in value.items())
        elif isinstance(value, list):
            yield from (f"{flag(name)} {option}" for option in value)
        elif isinstance(value, str):
            yield f"{flag(name)} {json.dumps(value if len(value) <= 80 else f'{value[:77]}...', ensure_ascii=False)}"
        elif value is not None:
            yield f"{flag(name)} {value}"
