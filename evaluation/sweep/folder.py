"""A sweep's folder: a release, a run, and the files that sum them up."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pixelworld

from ...errors import UsageError
from ...renderers.style import Style
from ...scoring.version import SCORER_VERSION
from ..report.layout.formats import csv_text, latex_tables
from ..runs import journal
from ..runs.folder import RUN_FILE, Run
from .grid import style_file
from .outcome import Outcome
from .plot import plot
from .table import records, table

FORMAT, FORMAT_VERSION = "pixelworld-sweep", 1
RELEASE, RUN = "release", "run"
ROWS_FILE, PLOT, STYLE = "sweep-rows.json", "sweep.png", "cheapest.toml"


def check_folder(root: Path, task: str, rows: Mapping[str, object]) -> None:
    """`rows` are the flags that decide which rows are drawn. Once the folder holds replies, they must stay."""
    if not (root / ROWS_FILE).is_file():
        if root.is_file() or (root.is_dir() and any(not path.name.startswith(".") for path in root.iterdir())):
            raise UsageError(f"{root} exists and is not a sweep. Give --out a new or empty folder.")
        return
    run = Run.open(root / RUN) if (root / RUN / RUN_FILE).exists() else None
    if run is None or not any(map(run.was_asked, run.arms.values())):
        return
    # If the record is damaged, the run still refuses rows that are not those it was asked.
    with suppress(json.JSONDecodeError, AttributeError):
        for name, was in json.loads((root / ROWS_FILE).read_bytes()).items():
            if {"task": task, **rows}.get(name, was) != was:
                held = f"of {was}" if name == "task" else f"with no --{name}" if was is None else f"with --{name} {was}"
                raise UsageError(f"{root} holds a sweep {held}. Keep to that, or give another --out.")


def mark_folder(root: Path, task: str, rows: Mapping[str, object]) -> None:
    journal.replace(root / ROWS_FILE, [json.dumps({"task": task, **rows}, indent=1)])


def write_files(outcome: Outcome, style: Style | None, root: Path) -> list[Path]:
    versions = {"pixelworld_version": pixelworld.__version__, "scorer_version": SCORER_VERSION}
    said = [*outcome.conclusion, *outcome.notes]
    texts = {
        "sweep.csv": csv_text(records(outcome)),
        "sweep.tex": latex_tables([table(outcome)], said),
        "sweep.json": json.dumps(
            {"format": FORMAT, "format_version": FORMAT_VERSION, **versions, **asdict(outcome)}, indent=1
        ),
    }
    if style is None:
        (root / STYLE).unlink(missing_ok=True)  # the choice of an earlier margin
    else:
        texts[STYLE] = style_file(style, [f"From a sweep of {outcome.model} on {outcome.task}.", *outcome.conclusion])
    for name, text in texts.items():
        journal.replace(root / name, [text])
    pictures = [root / PLOT, (root / PLOT).with_suffix(".svg")]
    plot(outcome, pictures)
    return [*pictures, *(root / name for name in texts)]
