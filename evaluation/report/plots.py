"""Two kinds of plot, made for one column of a paper. Shapes tell series apart, so they read in grey too."""

import io
import re
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, Any

from ...tables import printable
from .statistics import Interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart, without their pale yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")
LINE = 0.14  # inches, of a line of type

_MOST_LINES = 4  # of one name
_MARKERS = "osD^vP<X>"
_WIDTH, _PANEL, _MARGINS = 3.3, 1.15, 0.8  # inches
_TALLEST, _TIGHTEST = 7.3, 0.1  # inches: of a plot that leaves its page room for a caption, and of a line in it
# One font and no bold, since embedding a font in a PDF takes as long as all the drawing.
_STYLE = {
    "font.size": 7,
    "axes.titlesize": "medium",
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.linewidth": 0.8,
    "lines.markersize": 4,
    "text.parse_math": False,  # a name stays text
    "svg.fonttype": "none",
    "svg.hashsalt": "pixelworld",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}

Look = Mapping[str, Any]  # matplotlib's keywords for a marker


@dataclass(frozen=True)
class Dot:
    """A score or a gap, out of 1."""

    value: float
    interval: Interval | None
    look: Look
    place: float = 0.0  # along the other axis; in a dot plot, how far it is moved off its line


_Listed = list[tuple[str, Sequence[Dot]]]  # names with their dots; one without any is a heading


@contextmanager
def plot_style(changes: Mapping[str, Any] | None = None) -> Iterator[None]:
    """Draw in our style, whatever the user's own matplotlib settings are."""
    from matplotlib import style

    with style.context(["default", {**_STYLE, **(changes or {})}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser draws an SVG's letters with its own fonts
        yield


def series_look(number: int) -> Look:
    return {"color": COLOURS[number % len(COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}


def dot_plot(groups: Mapping[str, Mapping[str, Sequence[Dot]]], label: str, legend: Mapping[str, Look]) -> "Figure":
    """Return a line of dots for each task and model. With several models, they are listed under each task.

    What is too tall for a page is set in two columns.
    """
    models = short_names({model for by_model in groups.values() for model in by_model})
    blocks: list[_Listed] = [
        [(wrapped(task, 36), ()), *((wrapped(models[model], 24), dots) for model, dots in by_model.items())]
        if len(models) > 1
        else [(wrapped(task, 30), dots) for dots in by_model.values()]
        for task, by_model in groups.items()
    ]
    columns = [list(chain(*blocks))]
    every = [dot for _, dots in columns[0] for dot in dots]
    line = LINE * (1 + max(dot.place for dot in every))
    if len(blocks) > 1 and line * _edges(columns[0])[-1] > _TALLEST:
        half = (len(blocks) + 1) // 2
        columns = [list(chain(*blocks[:half])), list(chain(*blocks[half:]))]
    lines = max(_edges(column)[-1] for column in columns)
    figure = _figure(max(min(line * lines, _TALLEST), _TIGHTEST * lines), legend, every, len(columns))
    for axes, column in zip(figure.subplots(1, len(columns), sharex=True, squeeze=False)[0], columns, strict=True):
        _draw_lines(axes, column)
        axes.set_ylim(lines + 0.1, -0.1)
        axes.set_xlabel(label, loc="right")
    return figure


def _edges(listed: _Listed) -> list[int]:
    """Return the line of type on which each name begins, and then the number of them all."""
    return [0, *accumulate(name.count("\n") + 1 for name, _ in listed)]


def _draw_lines(axes: "Axes", listed: _Listed) -> None:
    placed = {(top + bottom) / 2: entry for (top, bottom), entry in zip(pairwise(_edges(listed)), listed, strict=True)}
    heading: Look = {"va": "center", "bbox": {"facecolor": "#e6e6e6", "linewidth": 0, "pad": 1}}
    for line, (name, dots) in placed.items():
        if not dots:
            axes.text(0.01, line, name, transform=axes.get_yaxis_transform(), **heading)
        for dot in dots:
            if dot.interval:
                axes.plot([100 * end for end in dot.interval], [line + dot.place] * 2, color=dot.look["color"])
            axes.plot(100 * dot.value, line + dot.place, **dot.look)
    ticks = {line: name for line, (name, dots) in placed.items() if dots}
    axes.set_yticks([*ticks], [*ticks.values()])
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color="black", linewidth=0.6)


def panel_plot(
    panels: Mapping[str, Sequence[Sequence[Dot]]], across: str, up: str, legend: Mapping[str, Look]
) -> "Figure":
    """Return a small panel for each title, two abreast. The dots of each of its series are joined."""
    columns = min(2, len(panels))
    rows = -(-len(panels) // columns)
    every = [dot for own in panels.values() for series in own for dot in series]
    titles = [wrapped(title, 46 // columns) for title in panels]
    headroom = LINE * max(title.count("\n") for title in titles)
    panel = max(min(_PANEL + headroom, _TALLEST / rows), 0.8 + headroom)
    figure = _figure(panel * (rows if columns > 1 else 1.5), legend, every)
    for number, (title, own) in enumerate(zip(titles, panels.values(), strict=True), 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.set_title(title)
        axes.grid(axis="y")
        axes.locator_params(nbins=4)
        if number > len(panels) - columns:
            axes.set_xlabel(across)
        for series in own:
            draw_series(axes, series)
    figure.supylabel(up, fontsize="medium")
    return figure


def draw_series(axes: "Axes", dots: Sequence[Dot], joined: bool = True) -> None:
    """Draw dots at their places, with upright intervals."""
    if joined and dots:
        places, values = zip(*sorted((dot.place, 100 * dot.value) for dot in dots), strict=True)
        axes.plot(places, values, color=dots[0].look["color"], zorder=1)
    for dot in dots:
        if dot.interval:
            axes.plot([dot.place] * 2, [100 * end for end in dot.interval], color=dot.look["color"])
        axes.plot(dot.place, 100 * dot.value, **dot.look)


def lay_out(figure: "Figure") -> None:
    """Fix the figure's layout. That is most of the work, and need not be done again for each file."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)


def saved(figure: "Figure", suffix: str) -> bytes:
    """Return the figure as a file. It holds no date, so the same figure gives the same bytes."""
    file, dates = io.BytesIO(), {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    figure.savefig(file, format=suffix, dpi=160, metadata=dates.get(suffix))
    return file.getvalue()


def short(text: str, width: int = 24) -> str:
    """Return a name that fits. The end of a path says more than its start."""
    text = " ".join(printable(text).split())
    return text if len(text) <= width else f"…{text[1 - width :]}"


def wrapped(name: str, width: int) -> str:
    """Return a name in lines that fit, broken between its parts. One that is still too long loses its middle."""
    lines = [""]
    for part in re.findall(rf"\+?[^ +_/-]{{1,{width - 2}}}[ _/-]?|.", " ".join(printable(name).split())):
        if len((lines[-1] + part).rstrip()) > width:
            lines.append("")
        lines[-1] += part
    if len(lines) > _MOST_LINES:
        lines[1 : 2 - _MOST_LINES] = ["…"]
    return "\n".join(line.strip() for line in lines)


def short_names(names: Collection[str]) -> dict[str, str]:
    """Return each name without its maker or its folder, unless that makes two alike."""
    bare = {name: name.rstrip("/").rpartition("/")[2] for name in names}
    return bare if len(set(bare.values())) == len(bare) else {name: name for name in names}


def _figure(height: float, legend: Mapping[str, Look], dots: Sequence[Dot], wide: int = 1) -> "Figure":
    """Return an empty figure, with the legend of those markers that the dots use."""
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    markers = {dot.look["marker"] for dot in dots}
    names = short_names([name for name, look in legend.items() if look["marker"] in markers])
    columns = max(1, min(len(names), 60 // (max(map(len, names.values())) + 5)))
    labels = [wrapped(name, 52) for name in names.values()]
    height += _MARGINS + LINE * ("\n".join(labels).count("\n") // columns)
    figure = Figure(figsize=(_WIDTH * wide, height), layout="constrained")
    handles = [Line2D([], [], linestyle="none", **legend[name]) for name in names]
    spacing: Look = {"ncols": columns, "handletextpad": 0.1, "columnspacing": 0.8}
    figure.legend(handles, labels, loc="outside upper center", **spacing)
    return figure
