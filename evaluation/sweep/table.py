"""A sweep's figures as a table to read, and as records to compute with."""

from ..report.layout.formats import NOTHING, Table, between, ends, points
from .outcome import Outcome, Point

_VERDICTS = {"within": "within the margin", "unclear": "not shown", "loses": "loses more", "baseline": "baseline"}


def table(outcome: Outcome) -> Table:
    keys = list(outcome.points[0].values)
    rows = [
        [
            *(one.values.values() or ["text", *[""] * (len(keys) - 1)]),
            f"{one.rows:,}",
            f"{one.image_tokens:,.0f}",
            points(one.score),
            between(one.interval),
            points(one.gap, "+"),
            between(one.gap_interval, "+"),
            _VERDICTS[one.verdict] + (", chosen" if one == outcome.cheapest else "") if one.rows else NOTHING,
        ]
        for one in _all(outcome)
    ]
    header = [*keys, "Rows", "Image tokens", "Score", "95% interval", "Gap", "95% interval", "Loss"]
    levels = {"Chance": outcome.chance, "The commonest answer": outcome.majority}
    legend = [
        f"Image tokens are a row's mean, counted by {outcome.tokens_from}.",
        f"The gap is to {outcome.baseline.label}, on the same rows, and the margin is {outcome.margin:g}.",
        *(f"{name} scores {points(level)}." for name, level in levels.items() if level is not None),
    ]
    title = f"{outcome.model} on {outcome.task}, {outcome.modality}{outcome.mode}"
    return Table("sweep", title, header, rows, " ".join(legend), (*range(len(keys)), -1))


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
