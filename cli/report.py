"""`pixelworld report`: compare runs."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..evaluation.report.columns import load_columns
from ..evaluation.report.files import write_report
from ..evaluation.report.summary import summarise
from ..evaluation.report.text import as_text
from ..evaluation.runs.folder import Run
from ..release.reader import Release
from ..scoring.sandbox.runner import missing_guards


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", metavar="RUN", type=Path, nargs="+", help="folders written by `pixelworld evaluate`")
    add("--out", metavar="DIR", type=Path, help="for report.md, report.json and report.html (default: the first RUN)")
    add("--release", metavar="DIR", type=Path, help="where to find the pages, if the release has moved")
    add("--run-code", action="store_true", help="run the model's code that has not been scored yet")


def run(args: argparse.Namespace) -> int:
    runs = [Run.open(path) for path in {path.resolve(): path for path in args.runs}.values()]
    if args.release:
        root = Release.open(args.release).root
        for one in runs:
            one.release = str(root)
    show_report(runs, args.out or args.runs[0], run_code=args.run_code)
    return 0


def show_report(runs: Sequence[Run], out: Path, *, run_code: bool) -> None:
    if run_code and (missing := missing_guards()):
        print(
            f"pixelworld: warning: this system cannot restrict the model's code in: {', '.join(missing)}.",
            file=sys.stderr,
        )
    columns = load_columns(runs, run_code)
    summary = summarise(columns)
    print(as_text(summary), flush=True)
    print("Wrote", ", ".join(map(str, write_report(summary, columns, out))))
