"""The report's charts, as SVG, by the key of the table that each belongs to."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..comparisons import Comparison
from ..summary import Summary
from .names import with_short_names
from .tables import COSTED_KINDS, KINDS, setting, title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777")
_MAX_LINES = 80  # a longer chart says no more than its table
_STYLE = {"text.parse_math": False, "svg.hashsalt": "pixelworld", "svg.fonttype": "none", "font.size": 9}


def charts(summary: Summary) -> dict[str, bytes]:
    with chart_style({}):
        return dict(_charts(with_short_names(summary)))


@contextmanager
def chart_style(changes: dict[str, Any]) -> Iterator[None]:
    """Whatever the user's own matplotlib settings are."""
    from matplotlib import style

    with style.context(["default", _STYLE | changes]), warnings.catch_warnings():
        # The browser draws an SVG's letters, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _charts(summary: Summary) -> Iterator[tuple[str, bytes]]:
    for model in summary.models:
        scores: dict[str, dict[str, float]] = {}
        for result in summary.results:
            if result.model == model and result.overall.score is not None:
                scores.setdefault(f"{result.task} ({result.prompt})", {})[setting(result)] = 100 * result.overall.score
        scores = dict(sorted(scores.items()))
        if len({name for bars in scores.values() for name in bars}) > len(COLOURS):  # each bar gets a name of its own
            scores = {f"{task}, {name}": {"score": bar} for task, bars in scores.items() for name, bar in bars.items()}
        if 0 < len(scores) <= _MAX_LINES:
            yield f"scores {model}", _bars(scores, "Score", "%.1f")
    for kind in KINDS:
        if 0 < len(comparisons := [one for one in summary.comparisons if one.kind == kind]) <= _MAX_LINES:
            yield kind, _gaps(comparisons, summary)
    costs = {title(one, summary): _overheads(one) for one in summary.comparisons if one.kind in COSTED_KINDS}
    if any(costs.values()) and len(costs) <= _MAX_LINES:
        yield "costs", _bars(costs, "Change, %", "%+.0f%%")


def _overheads(comparison: Comparison) -> dict[str, float]:
    base, other = comparison.overall.base_cost, comparison.overall.other_cost
    both = {"seconds": (base.seconds, other.seconds), "prompt tokens": (base.prompt_tokens, other.prompt_tokens)}
    return {name: 100 * (after / before - 1) for name, (before, after) in both.items() if before and after is not None}


def _bars(groups: Mapping[str, Mapping[str, float]], label: str, number: str) -> bytes:
    """One group of bars a line. What was not run has no bar."""
    series: dict[str, tuple[list[float], list[float]]] = {}
    middles, place = [], 0.0
    for values in groups.values():
        middles.append(place + (len(values) - 1) / 2)
        for name, value in values.items():
            places, lengths = series.setdefault(name, ([], []))
            places.append(place)
            lengths.append(value)
            place += 1
        place += 0.6
    axes = _axes(place, middles, list(groups), label)
    for index, (name, (places, lengths)) in enumerate(series.items()):
        bars = axes.barh(places, lengths, 0.9, label=name, color=COLOURS[index % len(COLOURS)])
        axes.bar_label(bars, fmt=number, padding=3)
    axes.margins(x=0.1)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return _svg(axes)


def _gaps(comparisons: Sequence[Comparison], summary: Summary) -> bytes:
    lines = []
    with_subsets = sum(len(one.subsets) for one in comparisons) <= _MAX_LINES
    for comparison in comparisons:
        lines.append((title(comparison, summary), comparison.overall, True))
        if with_subsets and len(comparison.subsets) > 1:
            lines += [(name, one, False) for name, one in comparison.subsets.items()]
    names = [name for name, _, _ in lines]
    axes = _axes(len(lines), range(len(lines)), names, "Gap in points, with its 95% interval")
    for place, ((_, one, whole), tick) in enumerate(zip(lines, axes.get_yticklabels(), strict=True)):
        colour = COLOURS[0 if whole else -1]
        if one.interval:
            axes.plot([100 * end for end in one.interval], [place, place], color=colour, linewidth=2 if whole else 1)
        axes.plot(100 * one.gap, place, "D" if whole else "o", color=colour, markersize=6 if whole else 4)
        tick.set_fontweight("bold" if whole else "normal")
    return _svg(axes)


def _axes(height: float, ticks: Sequence[float], names: Sequence[str], label: str) -> "Axes":
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6, 0.24 * (height + 0.6))).add_axes((0, 0, 1, 1))
    axes.set_yticks(ticks, names)
    axes.set_ylim(height - 0.2, -0.8)
    axes.set_xlabel(label)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    return axes


def _svg(axes: "Axes") -> bytes:
    drawn = io.BytesIO()
    axes.figure.figure.savefig(drawn, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return drawn.getvalue()
