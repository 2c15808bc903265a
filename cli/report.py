"""`pixelworld report`: compare runs."""

import argparse
import sys

from ..evaluation.report.api import Report, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", metavar="RUN", nargs="+", help="folders written by `pixelworld evaluate`")
    add("--out", metavar="DIR", help="the folder for the report's files (default: the first RUN)")
    add("--release", metavar="DIR", help="where to find the pages, if the release has moved")
    add("--run-code", action="store_true", help="run the model's code that has not been scored yet")


def run(args: argparse.Namespace) -> int:
    print_report(report(args.runs, out=args.out, release=args.release, run_code=args.run_code, on_note=warn))
    return 0


def warn(note: str) -> None:
    print(f"pixelworld: warning: {note}", file=sys.stderr)


def print_report(made: Report) -> None:
    print(made)
    print("Wrote", ", ".join(map(str, made.files)))
