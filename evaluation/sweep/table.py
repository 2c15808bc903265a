"""A sweep's figures as a table to read, and as records to compute with."""

from ..report.layout.formats import NOTHING, Table, between, ends, points, without_empty
from .outcome import Outcome, Point

_VERDICTS = {"within": "within the margin", "unclear": "not shown", "loses": "loses more", "baseline": "baseline"}
_SIZE = "Type (px)"  # the median that a budget gave


def table(outcome: Outcome) -> Table:
    keys = list(outcome.points[0].values)
    rows = [
        [
            *(one.values.values() or ["text", *[""] * (len(keys) - 1)]),
            f"{one.rows:,}",
            f"{one.image_tokens:,.0f}",
            f"{size.median:g}" if (size := one.type_size) and size.budget else NOTHING,
            points(one.score),
            between(one.interval),
            points(one.gap, "+"),
            between(one.gap_interval, "+"),
            _VERDICTS[one.verdict] + (", chosen" if one == outcome.cheapest else "") if one.rows else NOTHING,
        ]
        for one in _all(outcome)
    ]
    header = [*keys, "Rows", "Image tokens", _SIZE, "Score", "95% interval", "Gap", "95% interval", "Loss"]
    levels = {"Chance": outcome.chance, "The commonest answer": outcome.majority}
    legend = [
        f"Image tokens are a row's mean, counted by {outcome.tokens_from}.",
        f"The gap is to {outcome.baseline.label}, on the same rows, and the margin is {outcome.margin:g}.",
        *(f"{name} scores {points(level)}." for name, level in levels.items() if level is not None),
    ]
    title = f"{outcome.model} on {outcome.task}, {outcome.modality}{outcome.mode}"
    return without_empty(Table("sweep", title, header, rows, " ".join(legend), (*range(len(keys)), -1)), [_SIZE])


def records(outcome: Outcome) -> list[dict[str, object]]:
    keys = list(outcome.points[0].values)
    return [
        {
            "setting": one.label,
            # A style has a key `model`, so the column of the model that was asked has another name.
            **{key: one.values.get(key) for key in keys},
            "asked_model": outcome.model,
            "config": one.config,
            "rows": one.rows,
            "image_tokens": one.image_tokens,
            "prompt_tokens": one.prompt_tokens,
            "seconds": one.seconds,
            "type_size": one.type_size.median if one.type_size else None,
            "score": one.score,
            **ends("score", one.interval),
            "gap": one.gap,
            **ends("gap", one.gap_interval),
            "p": one.p,
            "verdict": one.verdict,
            "chosen": one == outcome.cheapest,
            "chance": outcome.chance,
            "majority": outcome.majority,
        }
        for one in _all(outcome)
    ]


def _all(outcome: Outcome) -> list[Point]:
    return [*filter(None, [outcome.text]), *outcome.points]
