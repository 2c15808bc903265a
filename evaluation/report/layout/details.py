"""The tables that follow the scores and comparisons: one line for each config."""

import json
import textwrap
from collections import defaultdict
from collections.abc import Iterator

from ....scoring.measures import shown
from ..results import Result
from ..summary import Summary
from .formats import NOTHING, Table, share, without_empty

_FIGURES = {
    "em": "em is exact match",
    "f1": "f1 is the F1 score",
    "rouge_l": "rouge_l is ROUGE-L, which the paper reports for TableBench",
    "recipe_anls": "recipe_anls is out of 1",
}


def details(summary: Summary) -> list[Table]:
    makers = (_tokens, _type_sizes, _tools, _readings, _figures, _replies, _asked)
    return [make(summary) for make in makers]


def whose(model: str, summary: Summary) -> str:
    return f"{model}, " if len(summary.models) > 1 else ""


def _name(result: Result, summary: Summary) -> str:
    return whose(result.model, summary) + result.config


def _tokens(summary: Summary) -> Table:
    def mean(total: int | None, result: Result, rough: bool = False) -> str:
        return NOTHING if total is None else f"{'~' * rough}{total / result.answered:,.1f}"

    rows = [
        [
            _name(one, summary),
            *(mean(total, one, cost.image_tokens_estimated) for total in (cost.image_tokens, cost.text_tokens)),
            *(mean(total, one) for total in (cost.prompt_tokens, cost.completion_tokens, cost.reasoning_tokens)),
        ]
        for one in summary.results
        if one.answered and ((cost := one.cost).prompt_tokens or cost.image_tokens or cost.reasoning_tokens)
    ]
    legend = "Means a row. Image and text tokens make up the prompt, and reasoning is a part of the reply."
    if any(one.cost.image_tokens_estimated for one in summary.results):
        legend += " ~: worked out from the model's profile, since a server counts only the whole prompt."
    header = ["Config", "Image", "Text", "Prompt", "Reply", "Reasoning"]
    return without_empty(Table("tokens", "Tokens a row", header, rows, legend), ["Reasoning"])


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
    return Table("type", "Type size under a token budget", header, [[name, *row] for name, row in rows.items()], legend)


def _tools(summary: Summary) -> Table:
    rows = [
        [
            _name(result, summary),
            f"{result.answered:,}",
            share(use.rows_with_calls, result.answered),
            *(f"{count:,}" for count in (use.calls, use.crops, use.selections)),
            f"{use.failed_calls:,}" + (f" ({share(use.failed_calls, use.calls)})" if use.calls else ""),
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
            whose(one.model, summary) + one.config,
            f"{one.rows:,}",
            share(one.cer, 1),
            share(one.exact, one.rows),
            *(NOTHING if count is None else f"{count:,}" for count in (one.lost_and_misread, one.lost_but_read)),
            ", ".join(one.caveats),
        ]
        for one in summary.readings
    ]
    header = ["Config", "Rows", "Character errors", "Read exactly", "Lost, misread", "Lost, read exactly", "Note"]
    legend = "Lost: scored lower in pixels than in text. If its page was read exactly, the reasoning failed."
    return Table("readings", "Transcription control", header, rows, legend, (0, -1))


def _figures(summary: Summary) -> Table:
    lines: list[tuple[str, dict[str, float]]] = []
    for result in summary.results:
        subsets = [(f"  {name}", one.figures) for name, one in result.subsets.items() if one.figures]
        if subsets:
            lines += [(_name(result, summary), result.overall.figures), *(subsets if len(result.subsets) > 1 else ())]
    names = sorted({name for _, figures in lines for name in figures})
    rows = [[line, *(shown(name, own[name]) if name in own else NOTHING for name in names)] for line, own in lines]
    legend = "; ".join(["Out of 100", *filter(None, map(_FIGURES.get, names))]) + "."
    return Table("figures", "Other metrics", ["Config", *names], rows, legend)


def _replies(summary: Summary) -> Table:
    rows = [
        [
            _name(one, summary),
            f"{one.answered:,} of {one.planned:,}",
            f"{one.failed:,}",
            f"{one.cut_off:,}",
            f"{one.cut_off_thinking:,}" if one.cut_off_thinking else NOTHING,
            share(one.overall.no_answer, one.overall.rows),
            f"{one.cost.seconds:,.1f}",
        ]
        for one in summary.results
    ]
    header = ["Config", "Replies", "Failed", "Cut off", "While thinking", "No answer", "Seconds"]
    legend = "A reply with no answer in it is wrong. A failed request is not scored."
    return without_empty(Table("replies", "Replies", header, rows, legend), ["While thinking"])


def _asked(summary: Summary) -> Table:
    """Only if something but the length of a reply was set."""
    flags = {_name(one, summary): " ".join(_flags(one)) for one in summary.results}
    configs = defaultdict(list)
    if any(value for one in summary.results for name, value in one.asked.items() if name != "max_tokens"):
        for name, own in flags.items():
            configs[own].append(name)
    rows = [[name, own] for own, names in configs.items() for name in (names if len(configs) > 1 else ["all"])]
    return Table("asked", "How the model was asked", ["Config", "Settings"], rows, words=(0, 1))


def _flags(result: Result) -> Iterator[str]:
    for name, value in result.asked.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            yield from (f"{flag} {key}={json.dumps(one, ensure_ascii=False)}" for key, one in value.items())
        elif isinstance(value, list):
            yield from (f"{flag} {option}" for option in value)
        elif isinstance(value, str):
            yield f'{flag} "{textwrap.shorten(value, 80, placeholder="...")}"'
        elif value is not None:
            yield f"{flag} {value}"
