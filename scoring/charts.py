"""TableBench's charts: run the program beside its table, and compare what it plots with the gold series."""

import ast
import csv
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import UsageError
from .sandbox.plotted import READERS, number
from .sandbox.runner import Limits, run_program

_LIMITS = Limits(seconds=15)


def check_chart(program: str, gold: str, table: Mapping[str, Any], chart_type: str) -> tuple[bool, str]:
    """Return whether the program ran, and what is wrong with its chart: "" if nothing."""
    if chart_type not in READERS:
        raise UsageError(f"unknown chart type {chart_type!r}. Use one of: {', '.join(READERS)}.")
    wanted = gold_values(gold)
    if chart_type == "pie":
        wanted = [value / sum(wanted) for value in wanted]
    outcome = run_program([program], _LIMITS, {"table.csv": _csv(table), **_font_list()}, chart_type)
    if outcome.error:
        return False, outcome.error
    if outcome.plotted is None:
        return True, f"the program drew no {chart_type} chart"
    return True, "" if same_values(outcome.plotted, wanted) else "the chart shows other values"


def gold_values(gold: str) -> list[float]:
    try:
        series = ast.literal_eval(re.sub(r"\b(?:np\.)?nan\b", "None", gold.partition("=")[2].strip()))
        return list(_flat(series))
    except (SyntaxError, ValueError, TypeError) as error:
        raise UsageError(f"a chart's gold must be `y_references = [[numbers]]`, not {gold[:60]!r}. Mend it.") from error


def _flat(series: Any) -> Iterator[float]:
    if isinstance(series, list | tuple):
        for item in series:
            yield from _flat(item)
    else:
        yield math.nan if series is None else number(series)


def same_values(plotted: Sequence[float], wanted: Sequence[float]) -> bool:
    """Compare in any order, to two decimals, with as many gaps. A value such as 2.005 may be rounded either way."""
    first, second = (sorted(value for value in values if not math.isnan(value)) for values in (plotted, wanted))
    if (len(plotted), len(first)) != (len(wanted), len(second)):
        return False
    return all(round(a, 2) == round(b, 2) or abs(a - b) <= 0.005 + 1e-9 for a, b in zip(first, second, strict=True))


def _csv(table: Mapping[str, Any]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([table["columns"], *table["data"]])
    return out.getvalue().encode(errors="replace")


@cache
def _font_list() -> dict[str, bytes]:
    """Return matplotlib's list of fonts, which every program would otherwise spend its time on building."""
    import matplotlib.font_manager

    return {path.name: path.read_bytes() for path in Path(matplotlib.get_cachedir()).glob("fontlist-*.json")}
