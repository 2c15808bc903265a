"""The values that a chart shows, read off matplotlib's current axes as TableBench defines it for each type."""

from collections.abc import Callable, Iterable
from typing import Any

READERS: dict[str, Callable[[Any], Iterable[Any]]] = {
    "bar": lambda axes: (patch.get_height() for patch in axes.patches),
    "waterfall": lambda axes: (patch.get_height() for patch in axes.patches),
    "hbar": lambda axes: (patch.get_width() for patch in axes.patches),
    "line": lambda axes: (y for line in axes.get_lines() for y in line.get_ydata()),
    "radar": lambda axes: (y for line in axes.get_lines() for y in list(line.get_ydata())[:-1]),
    "scatter": lambda axes: (y for points in axes.collections for _, y in points.get_offsets()),
    "area": lambda axes: (y for area in axes.collections for _, y in area.get_paths()[0].vertices if y != 0),
    "pie": lambda axes: ((patch.theta2 - patch.theta1) / 360 for patch in axes.patches if hasattr(patch, "theta1")),
}


def number(value: Any) -> float:
    """Return a plotted value as a number. One gold holds amounts as the table writes them, such as "$9,589"."""
    return float(value.strip("$%").replace(",", "") if isinstance(value, str) else value)


def watch(chart_type: str) -> Callable[[], list[float] | None]:
    """Return the function that reads the chart. Call this before the program, and that function after it."""
    from matplotlib import pyplot

    closed = []
    close = pyplot.close

    def remember_and_close(fig: Any = None) -> None:
        if pyplot.get_fignums():
            closed.append(pyplot.gca())
        close(fig)

    # A program that saves its figure and closes it has drawn its chart all the same.
    pyplot.close = remember_and_close

    def read() -> list[float] | None:
        try:
            axes = pyplot.gca() if pyplot.get_fignums() else closed[-1]
            return [number(value) for value in READERS[chart_type](axes)] or None
        except Exception:  # whatever was drawn is not a chart of this type
            return None

    return read
