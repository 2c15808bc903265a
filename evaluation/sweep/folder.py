"""A sweep's folder: a release, a run, and the files that sum them up."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from ...errors import UsageError
from ...files import Outputs, write_file
from ...renderers.style import Style
from ...tables import csv_file, latex_file
from ..report.api import written_together
from ..runs.folder import RUN_FILE, Run
from ..score import versions
from .grid import style_file
from .outcome import SweepOutcome
from .plot import SUFFIXES, plot
from .table import records, table

FORMAT = {"format": "pixelworld-sweep", "format_version": 2}
RELEASE, RUN, ROWS_FILE, STYLE = "release", "run", "sweep-rows.json", "cheapest.toml"


def outputs(root: Path) -> Outputs:
    """Return the files that sum the sweep up, or refuse if one of them is the user's."""
    names = [STYLE, *(f"sweep.{suffix}" for suffix in ("csv", "json", "tex", *SUFFIXES))]
    return Outputs(root, "results", names, lambda path: written_together(path, root / "sweep.json", "pixelworld-sweep"))


def check_rows(root: Path, task: str, deciding: Mapping[str, object]) -> int | None:
    """Refuse other flags `deciding` the rows than those of the folder's replies. Return its format, if it has any."""
    run = Run.open(root / RUN) if (root / RUN / RUN_FILE).exists() else None
    if run is None or not any(map(run.was_asked, run.conditions.values())):
        return None
    try:
        stored = dict(json.loads((root / ROWS_FILE).read_bytes()))
    except (ValueError, TypeError):
        raise UsageError(f"{root / ROWS_FILE} is damaged. Restore it, or give another --out.") from None
    if (version := stored.get("format_version", 1)) not in (1, FORMAT["format_version"]):
        raise UsageError(f"{root} is a sweep of format version {version}. Install a newer PixelWorld.")
    for name, value in {"task": task, **deciding}.items():
        if (was := stored.get(name, value)) != value:
            held = f"of {was}" if name == "task" else f"with no --{name}" if was is None else f"with --{name} {was}"
            raise UsageError(f"{root} holds a sweep {held}. Keep to that, or give another --out.")
    return int(version)


def record_rows(root: Path, task: str, deciding: Mapping[str, object]) -> None:
    write_file(root / ROWS_FILE, json.dumps({**FORMAT, "task": task, **deciding}, indent=1) + "\n")


def write_files(files: Outputs, outcome: SweepOutcome, style: Style | None) -> list[Path]:
    """Write the results. The style file of an earlier choice goes, if there is none now."""
    contents: dict[str, str | bytes] = {
        **{f"sweep.{suffix}": picture for suffix, picture in plot(outcome).items()},
        "sweep.csv": csv_file(records(outcome)),
        "sweep.tex": latex_file([table(outcome)], [*outcome.conclusion, *outcome.notes]),
        "sweep.json": json.dumps({**FORMAT, **versions(), **asdict(outcome)}, indent=1) + "\n",
    }
    if style:
        contents[STYLE] = style_file(
            style, [f"From a sweep of {outcome.model} on {outcome.task}.", *outcome.conclusion]
        )
    with files.rewriting():
        return [files.write(name, content) for name, content in contents.items()]
