"""The report's figures, each as wide as one column of a paper. Shape tells series apart, so they read in grey too."""

import io
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...tables import printable
from .comparisons import Difference
from .lines import Estimate, Line, line_name, lines
from .results import LOST_PROMPTS, UNCHECKED
from .statistics import Interval
from .summary import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CAPTIONS = {
    "scores": "Scores as text and as pixels",
    "gaps": "The gap by task",
    "gap_by_size": "The gap against the size of the model",
    "prompts": "Direct against chain of thought",
    "tokens": "Score against prompt tokens",
}
SUFFIXES = ("pdf", "svg")
# Okabe and Ito's colours, which colour-blind readers can tell apart, without their pale yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")
MARKERS = "osD^vP<X>"

_WIDTH, _ROW, _PANEL = 3.3, 0.14, 1.15  # inches
_MOST_ROWS = 60  # that fit a page; past this, a figure shows the first setting of each model and task
_STYLE = {
    **{"text.parse_math": False, "svg.hashsalt": "pixelworld", "svg.fonttype": "none", "pdf.fonttype": 42},
    **{"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False, "grid.color": "#e6e6e6"},
}
_SMALL = {"font.size": 7, "axes.titlesize": 7, "axes.linewidth": 0.6, "lines.markersize": 4, "axes.axisbelow": True}
_FOOTNOTES = {
    "sample data": "sample data",
    "partial": "some rows have no reply",
    "cut off": "some replies were cut off",
    UNCHECKED: UNCHECKED,
    LOST_PROMPTS: LOST_PROMPTS,
}
_SCORE, _GAP = "Score, with its 95% interval", "Pixels minus text, with its 95% interval"

Look = dict[str, Any]
_TEXT: Look = {"marker": "o", "color": "#222222"}
_PIXELS: Look = {"marker": "s", "color": COLOURS[0], "markerfacecolor": "white"}
_WITHHELD: Look = {"marker": "x", "color": "#777777"}
_GAP_LOOKS: dict[str, Look] = {
    "holds after correction": {"marker": "D", "color": COLOURS[1]},
    "could be chance": {"marker": "D", "color": "#222222", "markerfacecolor": "white"},
    "interval withheld": _WITHHELD,
}


@dataclass(frozen=True)
class Drawing:
    name: str
    files: dict[str, bytes]  # by suffix


@dataclass(frozen=True)
class _Dot:
    series: str
    value: float | None
    interval: Interval | None = None


def draw_figures(summary: Summary) -> list[Drawing]:
    """Return the figures for which the runs hold something to show."""
    found = [one for one in lines(summary) if one.rows]
    makers = {"scores": _scores, "gaps": _gaps, "gap_by_size": _gap_by_size, "prompts": _prompts, "tokens": _tokens}
    drawings = []
    with chart_style(_SMALL):
        for name, make in makers.items():
            if figure := make(found, summary):
                footnote(figure, [caveat for one in found for caveat in one.caveats], 68)
                figure.draw_without_rendering()
                figure.set_layout_engine("none")  # laying out is most of the work, and once is enough
                drawings.append(Drawing(name, {suffix: saved(figure, suffix) for suffix in SUFFIXES}))
    return drawings


@contextmanager
def chart_style(changes: Mapping[str, Any]) -> Iterator[None]:
    """Draw in our style, whatever the user's own matplotlib settings are."""
    from matplotlib import style

    with style.context(["default", {**_STYLE, **changes}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser draws an SVG's letters with its own fonts
        yield


def saved(figure: "Figure", suffix: str) -> bytes:
    """Return the figure as a file. It holds no date, so the same figure gives the same bytes."""
    file, dates = io.BytesIO(), {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    figure.savefig(file, format=suffix, dpi=160, metadata=dates.get(suffix))
    return file.getvalue()


def footnote(figure: "Figure", caveats: Sequence[str], width: int) -> None:
    """Write the gravest caveats into the picture itself, since a picture is passed on alone."""
    if limits := [said for kind, said in _FOOTNOTES.items() if any(kind in caveat for caveat in caveats)]:
        text = textwrap.wrap(f"Note: {'; '.join(limits)}.", width)
        written = figure.text(0.01, 0.005, "\n".join(text), fontsize="small", color="#555555", va="bottom")
        inches = len(text) * 1.3 * float(written.get_fontsize()) / 72
        figure.set_figheight(figure.get_figheight() + inches)
        figure.set_layout_engine("constrained", rect=(0, (room := inches / figure.get_figheight()), 1, 1 - room))


def short(text: str, width: int = 24) -> str:
    """Return a name that fits. The end of a path says more than its start."""
    text = " ".join(printable(text).split())
    return text if len(text) <= width else f"…{text[1 - width :]}"


def _scores(found: Sequence[Line], summary: Summary) -> "Figure | None":
    def dots(one: Line) -> list[_Dot]:
        sides = (_Dot(name, side.score, side.interval) for name, side in (("text", one.text), ("pixels", one.pixels)))
        return [*sides, _Dot("chance", one.whole.chance)]

    looks = {"text": _TEXT, "pixels": _PIXELS, "chance": {"marker": "|", "color": "#777777", "markersize": 7}}
    return _dot_plot({(line_name(one, found), one.result.model): dots(one) for one in _fitting(found)}, looks, _SCORE)


def _gaps(found: Sequence[Line], summary: Summary) -> "Figure | None":
    def dot(gap: Difference) -> _Dot:
        holds, chance, withheld = _GAP_LOOKS
        return _Dot(withheld if gap.withheld else holds if gap.holds else chance, gap.gap, gap.interval)

    paired = [(one, one.difference) for one in _fitting(found) if one.difference]
    return _dot_plot({(line_name(one, found), one.result.model): [dot(gap)] for one, gap in paired}, _GAP_LOOKS, _GAP)


def _prompts(found: Sequence[Line], summary: Summary) -> "Figure | None":
    rows = {}
    for one in summary.comparisons:
        base, other, both = summary.result(one.base), summary.result(one.other), one.overall
        if one.kind == "prompt" and (base.prompt, other.prompt) == ("direct", "cot"):
            dots = [
                _Dot("direct", both.base, both.base_interval),
                _Dot("chain of thought", both.other, both.other_interval),
            ]
            rows[f"{base.task} ({base.shown_as})", base.model] = dots
    looks = {"direct": _TEXT, "chain of thought": _PIXELS | {"marker": "^", "color": COLOURS[2]}}
    return _dot_plot(dict(sorted(rows.items(), key=lambda row: row[0][0])), looks, _SCORE)


def _gap_by_size(found: Sequence[Line], summary: Summary) -> "Figure | None":
    from matplotlib.ticker import NullFormatter

    sized = [one for one in found if one.difference and one.result.model in summary.parameters]
    sizes = sorted({summary.parameters[one.result.model] / 1e9 for one in sized})
    if len(sizes) < 2:
        return None
    settings = list(dict.fromkeys((one.result.prompt, one.result.shown_as) for one in sized))
    figure, panels = _panels([one.task for one in sized], "Parameters, in billions", "Pixels minus text")
    looks = {", ".join(setting): _look(place) for place, setting in enumerate(settings)}
    series = defaultdict(list)
    for one in sized:
        setting = (one.result.prompt, one.result.shown_as)
        shift = 1.04 ** (settings.index(setting) - (len(settings) - 1) / 2)  # or their intervals would hide each other
        if gap := one.difference:
            size, look = shift * summary.parameters[one.result.model] / 1e9, looks[", ".join(setting)]
            _point(panels[one.task], size, gap.gap, gap.interval, _WITHHELD if gap.withheld else look)
            if gap.withheld:
                looks["interval withheld"] = _WITHHELD
            else:
                series[one.task, ", ".join(setting)].append((size, 100 * gap.gap))
    for (task, setting_name), spots in series.items():
        panels[task].plot(
            *zip(*sorted(spots), strict=True), color=looks[setting_name]["color"], linewidth=0.6, zorder=1
        )
    for axes in panels.values():
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set_xscale("log")
        ticks = [size for place, size in enumerate(sizes) if not place or size > 1.6 * sizes[place - 1]]
        axes.set_xticks(ticks, [f"{size:.3g}" for size in ticks])
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_xlim(sizes[0] / 1.3, sizes[-1] * 1.3)
    _legend(figure, looks)
    return figure


def _tokens(found: Sequence[Line], summary: Summary) -> "Figure | None":
    def known(one: Line) -> list[Estimate]:
        return [side for side in (one.text, one.pixels) if side.tokens and side.score is not None]

    if not (counted := [one for one in _fitting(found) if known(one)]):
        return None
    # With several models, each setting has a panel. One model's settings share their task's.
    by_model = len(summary.models) > 1
    titles = [line_name(one, found) if by_model else one.task for one in counted]
    names = [one.result.model if by_model else f"{one.result.prompt}, {one.result.shown_as}" for one in counted]
    looks = {name: _look(place) for place, name in enumerate(dict.fromkeys(names))}
    figure, panels = _panels(titles, "Prompt tokens a row (filled: text, open: pixels)", "Score")
    for one, title, name in zip(counted, titles, names, strict=True):
        spots = [(side.tokens or 0.0, 100 * (side.score or 0.0)) for side in known(one)]
        panels[title].plot(*zip(*spots, strict=True), color=looks[name]["color"], linewidth=0.6, zorder=1)
        for side in known(one):
            look = looks[name] | ({} if side is one.text else {"markerfacecolor": "white"})
            _point(panels[title], side.tokens or 0.0, side.score or 0.0, side.interval, look)
    for axes in panels.values():
        axes.set_xlim(0, 1.08 * axes.get_xlim()[1])
    _legend(figure, looks)
    return figure


def _fitting(found: Sequence[Line]) -> Sequence[Line]:
    if len(found) <= _MOST_ROWS:
        return found
    first: dict[tuple[str, str, str], Line] = {}
    for one in found:
        first.setdefault((one.result.model, one.task, one.result.modality), one)
    return list(first.values())


def _look(place: int) -> Look:
    return {"color": COLOURS[place % len(COLOURS)], "marker": MARKERS[place % len(MARKERS)]}


def _figure(height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(_WIDTH, height), layout="constrained")


def _dot_plot(rows: Mapping[tuple[str, str], Sequence[_Dot]], looks: Mapping[str, Look], label: str) -> "Figure | None":
    """Return a figure with a line of dots for each task and model. Several models are listed under each task."""
    if not rows:
        return None
    groups: dict[str, dict[str, Sequence[_Dot]]] = defaultdict(dict)
    for (task, model), dots in rows.items():
        groups[task][model] = [dot for dot in dots if dot.value is not None]
    models = _model_names({model for _, model in rows})
    listed: list[tuple[str, Sequence[_Dot]]] = []
    for task, own in groups.items():
        by_model = [(models[model], dots) for model, dots in own.items()]
        listed += [(short(task, 60), []), *by_model] if len(models) > 1 else [(short(task, 30), by_model[0][1])]
    figure = _figure(0.6 + _ROW * len(listed) * (1 if label == _GAP else 1.25))
    axes = figure.subplots()
    for place, (name, dots) in enumerate(listed):
        if not dots:
            box = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
            axes.text(
                0.01, place + 0.1, name, transform=axes.get_yaxis_transform(), va="center", weight="bold", bbox=box
            )
        for dot in dots:
            height = place + ({0: -0.18, 1: 0.18}.get([*looks].index(dot.series), 0) if label == _SCORE else 0)
            if dot.interval:
                axes.plot([100 * end for end in dot.interval], [height] * 2, color=looks[dot.series]["color"], lw=0.8)
            axes.plot(100 * (dot.value or 0.0), height, **looks[dot.series])
    ticks = {place: name for place, (name, dots) in enumerate(listed) if dots}
    axes.set_yticks([*ticks], [*ticks.values()])
    axes.set_ylim(len(listed) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_xlabel(label, loc="right")
    used = {dot.series for _, dots in listed for dot in dots}
    _legend(figure, {name: look for name, look in looks.items() if name in used})
    return figure


def _model_names(models: set[str]) -> dict[str, str]:
    """Return each model's name without its maker, unless that makes two alike."""
    bare = {model: short(model.rstrip("/").rpartition("/")[2]) for model in models}
    return bare if len(set(bare.values())) == len(bare) else {model: short(model) for model in models}


def _panels(titles: Sequence[str], across: str, up: str) -> tuple["Figure", dict[str, "Axes"]]:
    """Return a figure with a small panel for each title, two abreast."""
    titles = list(dict.fromkeys(titles))
    columns = min(2, len(titles))
    rows = -(-len(titles) // columns)
    figure = _figure(0.6 + _PANEL * rows * (1.5 if columns == 1 else 1))
    grid = figure.subplots(rows, columns, squeeze=False, sharey="row").flatten()
    for spare in grid[len(titles) :]:
        spare.remove()
    for title, axes in zip(titles, grid, strict=False):
        axes.set_title(short(title, 50 // columns), fontweight="bold")
        axes.grid(axis="y")
        axes.locator_params(nbins=4)
    figure.supxlabel(across, fontsize="medium")
    figure.supylabel(f"{up}, with 95% interval", fontsize="medium")
    return figure, dict(zip(titles, grid, strict=False))


def _point(axes: "Axes", place: float, value: float, interval: Interval | None, look: Look) -> None:
    if interval:
        axes.plot([place] * 2, [100 * end for end in interval], color=look["color"], linewidth=0.8)
    axes.plot(place, 100 * value, **look)


def _legend(figure: "Figure", looks: Mapping[str, Look]) -> None:
    from matplotlib.lines import Line2D

    names = _model_names(set(looks))
    handles = [Line2D([], [], linestyle="none", **look) for look in looks.values()]
    columns = max(1, min(len(looks), 60 // (max(map(len, names.values())) + 5)))
    figure.set_figheight(figure.get_figheight() + _ROW * ((len(looks) - 1) // columns))
    labels = [names[name] for name in looks]
    figure.legend(handles, labels, loc="outside upper center", ncols=columns, handletextpad=0.1, columnspacing=0.8)
