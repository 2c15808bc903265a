"""Writes report.md, report.json and report.html."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import jinja2

from ...vision.data_uri import data_uri
from ..runs.journal import replace
from .charts import charts
from .columns import Column
from .examples import Gallery, galleries
from .pages import find_pages
from .summary import Summary
from .tables import tables
from .text import as_markdown

FORMAT, FORMAT_VERSION = "pixelworld-report", 1
PAGE = "report.html"


def write_report(summary: Summary, columns: Sequence[Column], out: Path) -> list[Path]:
    shown = list(galleries(summary, columns))
    texts = {
        out / "report.md": as_markdown(summary, shown),
        out / "report.json": json.dumps(
            {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(summary)}, indent=1
        ),
        out / PAGE: _as_html(summary, shown),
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
        pages=find_pages(answer for gallery in shown for example in gallery.examples for answer in example.answers),
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
