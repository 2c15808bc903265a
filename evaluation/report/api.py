"""`pixelworld.report`: grade runs, compare them, and write the report's files."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import UsageError, as_path
from ...release.reader import Release
from ...scoring.sandbox.runner import missing_guards
from ..runs.folder import Run
from .columns import load_columns
from .comparisons import Comparison
from .files import PAGE, write_report
from .layout.text import as_text
from .results import Result
from .summary import Summary, summarise


@dataclass(frozen=True, repr=False)
class Report:
    """It prints as its tables, and a notebook shows its page. `summary` holds every figure of report.json."""

    summary: Summary
    out: Path
    files: list[Path]

    @property
    def results(self) -> list[Result]:
        return self.summary.results

    @property
    def comparisons(self) -> list[Comparison]:
        return self.summary.comparisons

    @property
    def notes(self) -> list[str]:
        return self.summary.notes

    @property
    def scores(self) -> dict[str, float | None]:
        """Out of 1, by config. With several models, a key is "MODEL, CONFIG"."""
        several = len(self.summary.models) > 1
        return {f"{one.model}, {one.config}" if several else one.config: one.overall.score for one in self.results}

    def __repr__(self) -> str:
        return as_text(self.summary)

    def _repr_html_(self) -> str:
        # In a frame, the page's styles leave the notebook's alone.
        page = html.escape((self.out / PAGE).read_text("utf-8"))
        return f'<iframe sandbox title="Report" srcdoc="{page}" style="width:100%;height:40rem;border:0"></iframe>'


def report(
    *runs: str | Path | Sequence[str | Path],
    out: str | Path | None = None,
    release: str | Path | None = None,
    run_code: bool = False,
    on_note: Callable[[str], object] | None = None,
) -> Report:
    """Compare the runs that `evaluate` wrote, and write the report into `out`, or else into the first run.

    `release` says where the pages are, if the release has moved. `run_code` runs the model's code that has not
    been scored yet, and `on_note` is told beforehand if this system cannot confine it.
    """
    given = [as_path(one, "a run") for item in runs for one in (item if isinstance(item, list | tuple) else [item])]
    if not given:
        raise UsageError("there is no run to report. Name a folder that `pixelworld evaluate` wrote.")
    folder = given[0] if out is None else as_path(out, "--out")
    opened = [Run.open(path) for path in {path.resolve(): path for path in given}.values()]
    if release is not None:
        root = Release.open(as_path(release, "--release")).root
        for run in opened:
            run.release = str(root)
    if folder.is_file():
        raise UsageError(f"{folder} is a file. Give --out a folder for the report's files.")
    warnings = []
    if run_code and (missing := missing_guards()):
        warnings.append(f"This system cannot restrict the model's code in: {', '.join(missing)}.")
        if on_note:
            on_note(warnings[0])
    columns = load_columns(opened, run_code)
    summary = summarise(columns)
    summary.notes.extend(warnings)
    return Report(summary, folder, write_report(summary, columns, folder))
