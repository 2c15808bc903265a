"""The report's figures. Each is drawn if the runs hold what it needs."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .comparisons import Difference
from .lines import SummaryLine, line_name, lines, setting
from .plots import (
    COLOURS,
    LINE,
    Dot,
    Look,
    dot_plot,
    lay_out,
    panel_plot,
    plot_style,
    saved,
    series_look,
    short,
    short_names,
)
from .results import LOST_PROMPTS, UNCHECKED
from .summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CAPTIONS = {
    "scores": "Scores as text and as pixels",
    "gaps": "The gap by task",
    "gap_by_size": "The gap against the size of the model",
    "prompts": "Direct against chain of thought",
    "tokens": "Score against prompt tokens",
}
SUFFIXES = ("pdf", "svg")

_MOST_LINES = 60  # past this, a figure shows each task's first prompt and style
_FOOTNOTES = {
    "sample data": "sample data",
    "partial": "some rows have no reply",
    "cut off": "some replies were cut off",
    UNCHECKED: UNCHECKED,
    LOST_PROMPTS: LOST_PROMPTS,
}
_SCORE, _GAP = "Score, with its 95% interval", "Pixels minus text, with its 95% interval"
_APART = 0.18  # of a line's height, so that two intervals on one line do not hide each other

_OPEN = {"markerfacecolor": "white"}
_BLACK = {"marker": "o", "color": "#222222"}
_PIXELS = {"marker": "s", "color": COLOURS[0], **_OPEN}
_THINKING = {"marker": "^", "color": COLOURS[2], **_OPEN}
_CHANCE = {"marker": "|", "color": "#777777", "markersize": 7}
_HOLDS = {"marker": "D", "color": COLOURS[1]}
_WITHHELD = {"marker": "x", "color": "#777777"}

Groups = dict[str, dict[str, list[Dot]]]


@dataclass(frozen=True)
class ReportFigure:
    name: str
    files: dict[str, bytes]  # by suffix


def figure_path(name: str, suffix: str) -> str:
    return f"figures/{name}.{suffix}"


def stored_figures(folder: Path) -> list[ReportFigure]:
    """Return the figures that the folder holds in every format."""
    drawings = []
    for name in CAPTIONS:
        with suppress(FileNotFoundError):
            drawings.append(
                ReportFigure(name, {one: (folder / figure_path(name, one)).read_bytes() for one in SUFFIXES})
            )
    return drawings


def draw_figures(summary: Summary) -> list[ReportFigure]:
    tasks = [one.task for one in summary.results]
    found = sorted((one for one in lines(summary) if one.rows), key=lambda one: tasks.index(one.result.task))
    limits = [footnote(caveat for one in found for caveat in one.caveats)]
    if any(one.whole.interval is None for one in found):
        limits.append("Where the rows are too few, no interval is drawn.")
    unsized = [name for model, name in short_names(summary.models).items() if model not in summary.parameters]
    left_out = (
        {"gap_by_size": f"Left out, since no size is known: {', '.join(map(short, unsized))}."} if unsized else {}
    )
    drawings = []
    with plot_style():
        figures = (_scores(found), _gaps(found), _gap_by_size(found, summary), _prompts(summary), _tokens(found))
        for name, figure in zip(CAPTIONS, figures, strict=True):
            note = textwrap.wrap(" ".join(filter(None, (*limits, left_out.get(name)))), 64)
            if figure and note:
                figure.supxlabel("\n".join(note), x=0.01, ha="left", fontsize="small", color="#555555")
                figure.set_figheight(figure.get_figheight() + LINE * len(note))
            if figure:
                lay_out(figure)
                drawings.append(ReportFigure(name, {suffix: saved(figure, suffix) for suffix in SUFFIXES}))
    return drawings


def footnote(caveats: Iterable[str]) -> str:
    """Return the gravest caveats, to stand in the picture itself, since a picture is passed on alone."""
    every = "\n".join(caveats)
    limits = [said for kind, said in _FOOTNOTES.items() if kind in every]
    return f"Note: {'; '.join(limits)}." if limits else ""


def _scores(found: Sequence[SummaryLine]) -> "Figure | None":
    groups: Groups = defaultdict(dict)
    for one in _fitting(found):
        sides = ((one.text, _BLACK, -_APART), (one.pixels, _PIXELS, _APART))
        dots = [Dot(side.score, side.interval, look, place) for side, look, place in sides if side.score is not None]
        chance = [] if one.whole.chance is None else [Dot(one.whole.chance, None, _CHANCE)]
        groups[line_name(one, found)][one.result.model] = dots + chance
    return dot_plot(groups, _SCORE, {"text": _BLACK, "pixels": _PIXELS, "chance": _CHANCE}) if groups else None


def _gaps(found: Sequence[SummaryLine]) -> "Figure | None":
    groups: Groups = defaultdict(dict)
    for one in _fitting(found):
        if gap := one.difference:
            groups[line_name(one, found)][one.result.model] = [_gap_dot(gap, _HOLDS if gap.holds else _BLACK | _OPEN)]
    legend = {"holds after correction": _HOLDS, "could be chance": _BLACK | _OPEN, "interval withheld": _WITHHELD}
    return dot_plot(groups, _GAP, legend) if groups else None


def _prompts(summary: Summary) -> "Figure | None":
    groups: Groups = defaultdict(dict)
    for one in summary.comparisons:
        base, other, both = summary.result(one.base), summary.result(one.other), one.overall
        if one.kind == "prompt" and (base.prompt, other.prompt) == ("direct", "cot"):
            groups[f"{base.task} ({base.shown_as})"][base.model] = [
                Dot(both.base, both.base_interval, _BLACK, -_APART),
                Dot(both.other, both.other_interval, _THINKING, _APART),
            ]
    return dot_plot(groups, _SCORE, {"direct": _BLACK, "chain of thought": _THINKING}) if groups else None


def _gap_by_size(found: Sequence[SummaryLine], summary: Summary) -> "Figure | None":
    billions = {model: size / 1e9 for model, size in summary.parameters.items()}
    sized = [(one, one.difference) for one in found if one.difference and one.result.model in billions]
    if len(sizes := sorted({billions[one.result.model] for one, _ in sized})) < 2:
        return None
    span = 1.3**2 * sizes[-1] / sizes[0]  # of the axis, which is logarithmic
    settings = list(dict.fromkeys(_setting(one, found) for one, _ in sized))
    groups: Groups = defaultdict(lambda: defaultdict(list))
    for one, gap in sized:
        own = _setting(one, found)
        beside = list(dict.fromkeys(_setting(other, found) for other, _ in sized if other.task == one.task))
        number, apart = settings.index(own), beside.index(own) - (len(beside) - 1) / 2
        place = billions[one.result.model] * span ** (0.03 * apart)  # so that the intervals do not hide each other
        series = f"withheld {one.result.model} {number}" if gap.withheld else own  # no line leads there
        groups[one.task][series].append(replace(_gap_dot(gap, series_look(number)), place=place))
    legend = {name: series_look(number) for number, name in enumerate(settings)} | {"interval withheld": _WITHHELD}
    figure = panel_plot({task: [*own.values()] for task, own in groups.items()}, "Billions of parameters", _GAP, legend)
    ticks = sizes[:1]
    for size in sizes:
        ticks += [size] if size > ticks[-1] * span**0.2 else []  # or their numbers would overlap
    for axes in figure.axes:
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set(xscale="log", xlim=(sizes[0] / 1.3, sizes[-1] * 1.3))
        axes.set_xticks(ticks, [f"{size:.3g}" for size in ticks])
        axes.minorticks_off()
    return figure


def _tokens(found: Sequence[SummaryLine]) -> "Figure | None":
    # With several models, each setting has a panel. One model's settings share their task's.
    several = len({one.result.model for one in found}) > 1
    looks: dict[str, Look] = {}
    panels = defaultdict(list)
    for one in _fitting(found):
        look = looks.setdefault(one.result.model if several else _setting(one, found), series_look(len(looks)))
        sides = ((one.text, look), (one.pixels, {**look, **_OPEN}))
        dots = [Dot(side.score or 0.0, side.interval, own, side.tokens) for side, own in sides if side.tokens]
        if dots:
            panels[line_name(one, found) if several else one.task].append(dots)
    if not panels:
        return None
    legend = {"filled: text": _BLACK, "open: pixels": _BLACK | _OPEN, **looks}
    figure = panel_plot(panels, "Prompt tokens a row", _SCORE, legend)
    for axes in figure.axes:
        axes.set(xlim=(0, 1.08 * axes.get_xlim()[1]), ylim=(min(0, axes.get_ylim()[0]), 105))
    return figure


def _gap_dot(gap: Difference, look: Look) -> Dot:
    return Dot(gap.gap, gap.interval, _WITHHELD if gap.withheld else look)


def _setting(one: SummaryLine, found: Sequence[SummaryLine]) -> str:
    return ", ".join(filter(None, setting(one, found)))


def _fitting(found: Sequence[SummaryLine]) -> Sequence[SummaryLine]:
    first = {(one.result.model, one.task, one.result.modality): one for one in reversed(found)}
    return found if len(found) <= _MOST_LINES else [*first.values()][::-1]
