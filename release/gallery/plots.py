"""The gallery's plots, over all rows of small configs and evenly spaced rows of large ones."""

import io
import itertools
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from ...vision.data_uri import data_uri
from ..manifest import Config
from ..reader import Release
from .cards import TOKEN_SIZE, vision_tokens

_MOST_ROWS = 1500  # of a config
Points = Mapping[str, Sequence[tuple[int, int]]]


def make_plots(release: Release, configs: Sequence[Config]) -> dict[str, str]:
    """Each plot's description, and its picture as a URI."""
    sizes: dict[str, list[tuple[int, int]]] = defaultdict(list)
    tokens: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for config in configs:
        for split in config.splits:
            rows = release.rows(config.name, split, ["text", "render"])
            for row in itertools.islice(rows, 0, None, config.count(split) // _MOST_ROWS + 1):
                if held := json.loads(row["render"]).get("sizes"):
                    sizes[config.task] += map(tuple, held)
                    tokens[config.task].append((max(len(row["text"]), 1), vision_tokens(held)))
    return {
        "Page sizes": _scatter(sizes, "width (px)", "height (px)"),
        "Vision tokens against text length": _scatter(
            tokens, "characters of text", f"vision tokens ({TOKEN_SIZE} x {TOKEN_SIZE} px)"
        ),
    }


def _scatter(points: Points, across: str, up: str) -> str:
    with matplotlib.style.context("default"):
        figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
        axes = figure.add_subplot(xscale="log", yscale="log", xlabel=across, ylabel=up)
        for index, (task, held) in enumerate(points.items()):
            # Crowded tasks lie underneath.
            look: dict[str, Any] = {
                "color": f"C{index % 10}",
                "marker": "o^s"[index // 10 % 3],
                "zorder": 2 + 1 / len(held),
            }
            axes.plot(*zip(*held, strict=True), linestyle="", markersize=3, alpha=0.55, label=task, **look)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:,.0f}")
            axis.set_minor_formatter("")
        axes.spines[["top", "right"]].set_visible(False)
        if points:
            figure.legend(loc="outside right upper", frameon=False, fontsize=8, markerscale=2)
        file = io.BytesIO()
        figure.savefig(file, format="png", metadata={"Software": None})
    return data_uri("png", file.getvalue())
