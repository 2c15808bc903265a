"""Writes a report's files."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import jinja2

from ...vision.data_uri import data_uri
from ..runs.journal import replace
from .columns import Column
from .layout.charts import charts
from .layout.examples import Gallery, clipped, galleries
from .layout.formats import csv_text, latex_tables
from .layout.pages import find_pages
from .layout.records import COMPARED, comparison_records, score_records
from .layout.tables import tables
from .layout.text import as_markdown, versions
from .summary import Summary

FORMAT, FORMAT_VERSION = "pixelworld-report", 1
PAGE = "report.html"


def write_report(summary: Summary, columns: Sequence[Column], out: Path) -> list[Path]:
    shown = galleries(summary, columns)
    texts = {
        out / "report.md": as_markdown(summary, shown),
        out / "report.json": json.dumps(
            {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(summary)}, indent=1
        ),
        out / PAGE: _as_html(summary, shown),
        out / "report.csv": csv_text(score_records(summary)),
        out / "comparisons.csv": csv_text(comparison_records(summary), COMPARED),
        out / "report.tex": latex_tables(tables(summary), [versions(summary), *summary.notes]),
    }
    for path, text in texts.items():
        replace(path, [text])
    return list(texts)


def _as_html(summary: Summary, shown: Sequence[Gallery]) -> str:
    return _template().render(
        summary=summary,
        tables=tables(summary),
        charts={key: data_uri("svg+xml", svg) for key, svg in charts(summary).items()},
        galleries=shown,
        pages=find_pages(shown),
        versions=versions(summary),
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["clipped"] = clipped
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
