"""A sweep's figures as a table to read, and as records to compute with."""

from ...tables import NOTHING, Table
from ..report.labels import between, ends, points
from .outcome import SweepOutcome

_VERDICTS = {"within": "within the margin", "unclear": "not shown", "loses": "loses more"}


def table(outcome: SweepOutcome) -> Table:
    keys = list(outcome.points[0].values)
    rows = [
        {
            **(one.values or dict.fromkeys(keys, "") | {keys[0]: "text"}),
            "Rows": f"{one.rows:,}",
            "Image tokens": f"{one.image_tokens:,.0f}",
            "Pages read": f"{one.read_page_tokens:,.0f}" if one.read_page_tokens else NOTHING,
            "Type (px)": f"{size.median:g}" if (size := one.type_size) and size.budget else NOTHING,
            "Score": points(one.score),
            "95% interval": between(one.interval),
            "Official": points(one.official),
            "Gap": points(one.gap, "+"),
            "Its 95% interval": between(one.gap_interval, "+"),
            "Loss": _VERDICTS.get(one.verdict, one.verdict) + ", chosen" * (one == outcome.cheapest)
            if one.rows
            else "",
        }
        for one in outcome.all_points
    ]
    levels = {"Chance": outcome.chance, "The commonest answer": outcome.majority}
    caveats = dict.fromkeys(caveat for one in outcome.all_points for caveat in one.caveats)
    legend = [
        f"Image tokens are a row's mean, counted by {outcome.tokens_from}.",
        *(["Pages read: the tokens that read_page returned."] * any(one.read_page_tokens for one in outcome.points)),
        f"The gap is to {outcome.baseline.label}, on the same rows, and the margin is {outcome.margin:g}.",
        *(f"{name} scores {points(level)}." for name, level in levels.items() if level is not None),
        *dict.fromkeys(f"Withheld: {one.withheld}." for one in outcome.all_points if one.withheld),
        *([f"Note: {'; '.join(caveats)}."] if caveats else []),
    ]
    title = f"{outcome.model} on {outcome.task}, {outcome.modality}{outcome.mode}"
    return Table.of(rows, title, " ".join(legend), [*keys, "Loss"]).without_empty(
        ["Pages read", "Type (px)", "Official"]
    )


def records(outcome: SweepOutcome) -> list[dict[str, object]]:
    return [
        {
            "setting": one.label,
            # A style has a key `model`, so the column of the model that was asked has another name.
            **{key: one.values.get(key) for key in outcome.points[0].values},
            "asked_model": outcome.model,
            **{name: getattr(one, name) for name in ("config", "rows", "image_tokens", "prompt_tokens", "seconds")},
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
            **{name: getattr(one, name) for name in ("official", "read_page_tokens", "withheld")},
            "caveats": "; ".join(one.caveats),
        }
        for one in outcome.all_points
    ]
