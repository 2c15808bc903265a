"""`pixelworld.report`: grade runs, compare them, and write the report's files."""

import html
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

import jinja2

from ...commands import Converted, GivenPath, OptionalPath, command, setting, to_list, to_path
from ...files import Outputs
from ...progress import log
from ...release.reader import Release
from ...scoring.sandbox.runner import missing_guards
from ...tables import Table, csv_file, latex_file, markdown, printable
from ...vision.pictures import data_uri
from ..runs.folder import Run
from . import overview
from .comparisons import Comparison
from .details import details, readings
from .examples import Gallery, clipped, galleries
from .figures import CAPTIONS, SUFFIXES, ReportFigure, draw_figures, figure_path, stored_figures
from .graded import Graded, grade_runs
from .grades import Grading
from .labels import versions, with_short_names
from .pages import find_pages
from .records import COMPARED, comparison_records, score_records, summary_records
from .results import Result
from .summary import Summary, summarise

FORMAT = {"format": "pixelworld-report", "format_version": 2}
PAGE, RECORD = "report.html", "report.json"
_FILES_OF_FORMAT_1 = (PAGE, "report.md", RECORD, "report.csv", "comparisons.csv", "report.tex")
_FIGURES = tuple(figure_path(name, suffix) for name in CAPTIONS for suffix in SUFFIXES)
REPORT_FILES = (*_FILES_OF_FORMAT_1, "summary.csv", "summary.tex", *_FIGURES)


def _to_folders(given: object) -> list[Path]:
    paths = [to_path(one) for item in to_list(given) for one in to_list(item)]
    if not paths:
        raise ValueError("Name a folder that `pixelworld evaluate` wrote.")
    return list({path.resolve(): path for path in paths}.values())


class ReportSettings(Grading):
    """What to report, and where."""

    runs: Annotated[Converted[GivenPath | Iterable[GivenPath], list[Path]], _to_folders] = setting(
        "folders written by `pixelworld evaluate`", metavar="RUN", kw_only=False, repeated=True
    )
    out: OptionalPath = setting("the folder for the report's files, if not the first RUN", default=None, metavar="DIR")
    release: OptionalPath = setting("where to find the pages, if the release has moved", default=None, metavar="DIR")


@dataclass(frozen=True, repr=False)
class Report:
    """It prints as its first screen, and a notebook shows its page. `summary` holds every figure of report.json."""

    summary: Summary
    graded: list[Graded]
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
        summary = with_short_names(self.summary)
        tables = (str(table) for table in (overview.table(summary), readings(summary)) if table.rows)
        closing = [*(f"Note: {note}" for note in summary.notes), versions(summary), f"Details: {self.out / PAGE}"]
        return "\n\n".join([_lines(overview.sentences(summary)), *tables, _lines(closing)])

    def _repr_html_(self) -> str:
        # In a frame, the page's styles leave the notebook's alone.
        page = html.escape((self.out / PAGE).read_text("utf-8"))
        return f'<iframe sandbox title="Report" srcdoc="{page}" style="width:100%;height:40rem;border:0"></iframe>'


@command(ReportSettings)
def report(settings: ReportSettings) -> Report:
    """Compare the runs that `evaluate` wrote, and write the report's page, tables and figures."""
    return write_report([Run.open(path) for path in settings.runs], settings)


def write_report(runs: Sequence[Run], settings: ReportSettings, notes: Sequence[str] = ()) -> Report:
    """Report the conditions and subsets that `runs` list, which may be fewer than their folders hold."""
    if settings.release:
        root = Release.open(settings.release).root
        for run in runs:
            run.release = str(root)
    outputs = report_outputs(settings.out or settings.runs[0])
    unconfined = []
    if settings.run_code and (missing := missing_guards()):
        unconfined.append(f"This system cannot restrict the model's code in: {', '.join(missing)}.")
        log.warning(unconfined[0])
    graded = grade_runs(runs, settings)
    summary = summarise(graded, settings.metric_name)
    summary.notes.extend([*notes, *unconfined])
    with outputs.rewriting():
        figures = _figures(summary, outputs.folder)
        files = [outputs.write(name, content) for name, content in _files(summary, graded, figures)]
    return Report(summary, graded, outputs.folder, files)


def report_outputs(folder: Path) -> Outputs:
    """Return the report's files in `folder`, or refuse if one of them is the user's."""
    return Outputs(folder, "report", REPORT_FILES, earlier=_is_of_format_1)


def written_together(path: Path, record: Path, format_name: str) -> bool:
    """Return whether `path` was written with `record`, a JSON file of format 1, and was not changed since.

    Format 1 kept no hashes, but wrote all its files within moments.
    """
    try:
        stored, apart = json.loads(record.read_bytes()), abs(path.stat().st_mtime - record.stat().st_mtime)
        return bool((stored["format"], stored["format_version"]) == (format_name, 1) and apart < 60)
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _is_of_format_1(path: Path) -> bool:
    return path.name in _FILES_OF_FORMAT_1 and written_together(path, path.with_name(RECORD), "pixelworld-report")


def _figures(summary: Summary, folder: Path) -> list[ReportFigure]:
    """Return the folder's own figures if they show this summary, since drawing takes most of a report's time."""
    stored = stored_figures(folder)
    unchanged = (folder / RECORD).exists() and (folder / RECORD).read_text("utf-8") == _record(summary, stored)
    return stored if unchanged else draw_figures(with_short_names(summary))


def _record(summary: Summary, figures: Sequence[ReportFigure]) -> str:
    return json.dumps(FORMAT | asdict(summary) | {"drawn": [one.name for one in figures]}, indent=1) + "\n"


def _files(
    whole: Summary, graded: Sequence[Graded], figures: Sequence[ReportFigure]
) -> Iterator[tuple[str, str | bytes]]:
    """Yield the name and the content of each file. Those for programs keep the whole names."""
    summary, shown = with_short_names(whole), galleries(whole, graded)
    sentences, first, tables = overview.sentences(summary), overview.table(summary), details(summary)
    said = [*sentences, *summary.notes, versions(summary)]
    page = _template().render(
        summary=summary,
        sentences=sentences,
        first=overview.grouped(first) if first.rows else readings(summary),
        figures={CAPTIONS[one.name]: data_uri("svg+xml", one.files["svg"]) for one in figures},
        tables=tables,
        galleries=shown,
        pages=find_pages(shown),
        versions=versions(summary),
    )
    notes = "\n".join(f"- {markdown(note)}" for note in (*summary.notes, versions(summary)))
    opening = ["# PixelWorld report", markdown(" ".join(sentences)), *([first.markdown()] if first.rows else []), notes]
    yield PAGE, page
    yield "summary.csv", csv_file(summary_records(whole), ["model"])
    yield "summary.tex", latex_file([overview.paper_table(summary) if first.rows else readings(summary)], said)
    yield "report.md", "\n\n".join([*opening, *map(Table.markdown, tables), *map(Gallery.markdown, shown)]) + "\n"
    yield RECORD, _record(whole, figures)
    yield "report.csv", csv_file(score_records(whole))
    yield "comparisons.csv", csv_file(comparison_records(whole), COMPARED)
    yield "report.tex", latex_file(tables, said)
    yield from ((figure_path(one.name, suffix), file) for one in figures for suffix, file in one.files.items())


def _lines(sentences: Iterable[str]) -> str:
    return "\n".join(map(printable, sentences))


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["clipped"] = clipped
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
