"""A sweep's plot: score against image tokens, and against the varied value where settings cost the same."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from ...tables import printable
from ..report.figures import footnote
from ..report.labels import points
from ..report.plots import Dot, Look, draw_series, lay_out, plot_style, saved, series_look, short
from .grid import label
from .outcome import Point, SweepOutcome, same_cost

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SUFFIXES = ("png", "svg", "pdf")
_GREY, _INK = "#666666", "#1c1c1c"
_RING: Look = {"markersize": 15, "markerfacecolor": "none", "markeredgecolor": _INK, "markeredgewidth": 1.8}
# Where a point's name may go, in the order tried: typographic points to the right, and up.
_PLACES = [(side * 8, up) for up in (7, -7, 18, -18) for side in (1, -1)]

Series = Mapping[str, Sequence[Point]]


def plot(outcome: SweepOutcome) -> dict[str, bytes]:
    """Return the plot's files, by suffix."""
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    key, series = _series(outcome.points)
    flat = same_cost(outcome.points) and len(outcome.points) > 1
    with plot_style({"font.size": 10.5, "lines.linewidth": 1.3, "lines.markersize": 6}):
        figure = Figure(figsize=(9, 5), layout=ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1))
        if _crowded(series):
            by_value, by_cost = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1) if flat else (1, 1))
            _by_value(by_value, outcome, key, series)
        else:
            by_cost = figure.subplots()
        _by_cost(by_cost, outcome, series, flat)
        first = figure.axes[0]
        first.set_ylabel("Score, with its 95% interval")
        first.set_ylim(100 * min(0, *(one.interval[0] if one.interval else 0 for one in outcome.points)) - 3, 104)
        handles, names = first.get_legend_handles_labels()
        columns = len(names) if sum(len(name) + 8 for name in names) < 125 else 110 // (max(map(len, names)) + 8)
        figure.legend(handles, names, loc="outside lower center", ncols=max(1, columns), fontsize=9.5)
        figure.suptitle(_title(outcome), fontsize=12.5)
        lay_out(figure)
        if not flat:
            _name_points(by_cost, key, outcome.points)
        return {suffix: saved(figure, suffix) for suffix in SUFFIXES}


def _series(settings: Sequence[Point]) -> tuple[str, Series]:
    """Return the key with the most values, which runs along a line, and the lines that the other keys make."""
    key = max(settings[0].values, key=lambda name: len({one.values[name] for one in settings}))
    series = defaultdict(list)
    for one in settings:
        series[label({name: value for name, value in one.values.items() if name != key})].append(one)
    return key, series


def _crowded(series: Series) -> bool:
    """Return whether two settings of one line cost so nearly the same that one would hide the other."""
    lines = [sorted(one.cost for one in line) for line in series.values()]
    return any(b - a <= 0.02 * b for costs in lines for a, b in pairwise(costs))


def _title(outcome: SweepOutcome) -> str:
    counts = sorted({one.rows for one in outcome.points})
    rows = f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")
    model = outcome.model.rstrip("/").rpartition("/")[2]
    title = f"{model} on {outcome.task} ({outcome.modality}{outcome.mode}, {rows} rows)"
    note = footnote([caveat for one in outcome.all_points for caveat in one.caveats])
    return "\n".join([*textwrap.wrap(printable(title), 85), *textwrap.wrap(note, 85)])


def _by_value(axes: "Axes", outcome: SweepOutcome, key: str, series: Series) -> None:
    values = list(dict.fromkeys(one.values[key] for one in outcome.points))
    if ordered := all(map(_is_number, values)):
        values.sort(key=float)
    step = min(0.12, 0.6 / len(series))
    places = {
        one.config: values.index(one.values[key]) + step * (index - (len(series) - 1) / 2)
        for index, line in enumerate(series.values())
        for one in line
    }
    _draw(axes, outcome, series, places, joined=ordered)
    names = [short(value) for value in values]
    slanted = len(names) * max(map(len, names)) > (70 if same_cost(outcome.points) else 42)
    axes.set_xticks(range(len(names)), names, rotation=35 * slanted, ha="right" if slanted else "center")
    axes.set_xlim(-0.5, len(names) - 0.5)
    axes.set_xlabel(key)


def _by_cost(axes: "Axes", outcome: SweepOutcome, series: Series, flat: bool) -> None:
    from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

    costs = {one.config: one.cost for one in outcome.points}
    least, most = min(costs.values()), max(costs.values())
    read = any(one.read_page_tokens for one in outcome.points)
    axes.set_xlabel("Tokens a row, of images and of pages read" if read else "Image tokens a row")
    if flat:  # side by side, or they would be one blot
        places = {config: index / (len(costs) - 1) - 0.5 for index, config in enumerate(costs)}
        _draw(axes, outcome, series, places, joined=False)
        axes.set_xticks([0], [f"{most:,.0f} for every setting"])
        axes.set_xlim(-1.2, 1.2)
        return
    key, _ = _series(outcome.points)
    ordered = all(_is_number(one.values[key]) for one in outcome.points)
    _draw(axes, outcome, series, costs, joined=ordered and not _crowded(series))
    if least > 0 and most > 8 * least:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_xlim(least / 1.4, most * 1.4)
    else:
        axes.set_xlim(0, 1.12 * most or 1)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))


def _draw(axes: "Axes", outcome: SweepOutcome, series: Series, places: Mapping[str, float], joined: bool) -> None:
    axes.grid(axis="y")
    for number, (name, line) in enumerate(series.items()):
        look = series_look(number)
        dots = [Dot(one.score, one.interval, look, places[one.config]) for one in line if one.score is not None]
        draw_series(axes, dots, joined)
        axes.plot([], [], linestyle="none", label=short(name, 48) or f"pixels ({outcome.modality})", **look)
    _levels(axes, outcome)
    if chosen := outcome.cheapest:
        name = f"chosen: {short(chosen.label, 48)}"
        axes.plot(places[chosen.config], 100 * (chosen.score or 0.0), "o", label=name, **_RING)


def _levels(axes: "Axes", outcome: SweepOutcome) -> None:
    if (text := outcome.text) and text.score is not None:
        tokens = f", {text.prompt_tokens:,.0f} prompt tokens" if text.prompt_tokens else ""
        axes.axhline(
            100 * text.score, color=_INK, linewidth=1.4, zorder=1.5, label=f"text: {points(text.score)}{tokens}"
        )
        if text.interval:
            axes.axhspan(100 * text.interval[0], 100 * text.interval[1], color=_INK, alpha=0.07, linewidth=0)
    if outcome.chance is not None:
        axes.axhline(100 * outcome.chance, color=_GREY, linestyle="--", label=f"chance: {points(outcome.chance)}")
    if outcome.majority is not None and (outcome.chance is None or outcome.majority > outcome.chance + 0.05):
        name = f"commonest answer: {points(outcome.majority)}"
        axes.axhline(100 * outcome.majority, color=_GREY, linestyle=":", label=name)


def _name_points(axes: "Axes", key: str, settings: Sequence[Point]) -> None:
    """Give each point its value in the first free place around it, or none if there is no room."""
    from matplotlib.transforms import Bbox

    spots = [(one, (one.cost, 100 * one.score)) for one in settings if one.score is not None]
    taken = [Bbox([axes.transData.transform(spot)] * 2).padded(4) for _, spot in spots]
    for index, (one, spot) in enumerate(spots):
        name = short(f"{key}={one.values[key]}" if index == 0 and _is_number(one.values[key]) else one.values[key])
        for right, up in _PLACES:
            text = axes.annotate(name, spot, (right, up), textcoords="offset points", va="center", fontsize=9)
            text.set(horizontalalignment="left" if right > 0 else "right", in_layout=False)
            box = text.get_window_extent()
            if axes.bbox.containsx(box.x0) and axes.bbox.containsx(box.x1) and not box.count_overlaps(taken):
                taken.append(box)
                break
            text.remove()


def _is_number(value: str) -> bool:
    return value.replace(".", "", 1).isdecimal()
