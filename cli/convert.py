"""`pixelworld convert`"""

import argparse
import signal
import sys
from pathlib import Path

from ..build.convert.api import convert
from ..build.convert.questions.answers import FORMS, SPELLINGS
from ..build.convert.readers.files import FORMATS
from ..build.convert.readers.plain import PIECES
from ..release.manifest import SPLITS
from ..tasks.wording import PROMPTS
from .arguments import user_path
from .build_output import BuildPrinter
from .render import add_build_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="CSV, TSV, JSON, JSONL, Parquet, xlsx, text, PDF, picture(s), or hub:OWNER/NAME")
    add("--name", required=True, help="the task's name, which starts the names of its configs")
    add("--out", required=True, type=user_path, metavar="DIR", help="the release to make, or to add to")
    add("--split", choices=SPLITS, default="test", help="the split to make (default: test)")
    add("--licence", "--license", metavar="NAME", help="the data's licence; without it, `publish` leaves the task out")

    columns = parser.add_argument_group(
        "columns", "A field inside a record is named as in a.b, and '' means that there is none."
    )
    add = columns.add_mutually_exclusive_group().add_argument
    add("--text-column", metavar="C", help="the question or chat (default: question, prompt, text or messages)")
    add("--template", metavar="TEXT", help="the question, with {column} for a cell")
    add("--template-file", metavar="FILE", type=Path, help="the same, from a file")
    add = columns.add_argument
    add("--context-column", metavar="C", help="the passage, which `semi` draws (default: context or passage)")
    add("--answer-column", metavar="C", help="default: answer or answers")
    add("--choices-column", metavar="C[,C...]", help="a list, or a column each (default: choices, options or A,B,...)")
    add("--target-column", metavar="C", help="the whole reply to train on (default: the answer)")
    add("--id-column", metavar="C", help="default: the row's number, from 0")
    add("--table-column", metavar="C", help="a table, as JSON")
    add("--image-column", metavar="C", help="pictures or PDFs, or their paths")
    add("--code", metavar="LANGUAGE", help="draw the context or, without one, the text as code")
    add("--language", metavar="TAG", help="such as de or zh-Hans, for grading and for the forms of letters")
    add("--ocr", action="store_true", help="read those pictures, to make a text config too")
    add("--skip-incomplete", action="store_true", help="leave out and count rows in which a needed cell is empty")

    add = parser.add_argument_group("scoring").add_argument
    add("--metric", choices=list(FORMS), help="default: choice if there are choices, else exact")
    add("--answer-is", choices=SPELLINGS, help="how an answer names its choice (default: by letter or text)")
    add = parser.add_argument_group("closing lines").add_mutually_exclusive_group().add_argument
    add("--prompt", choices=PROMPTS, help="ask for the answer (default), for reasoning first, or with no form to copy")
    add("--instruction", metavar="TEXT", help="your own closing lines; '' for none")

    add = parser.add_argument_group("reading").add_argument
    add("--format", choices=list(FORMATS), help="default: by the file's name")
    add("--encoding", metavar="NAME", help="such as cp1251 (default: guessed, and printed unless it is UTF-8)")
    add("--columns", metavar="A,B,C", help="the names of the columns, for a table without a header row")
    add(
        "--quoting",
        action="store_true",
        help="quotes in this CSV or TSV file enclose cells, even where they join lines",
    )
    add("--no-quoting", action="store_true", help="quotes in this CSV or TSV file are ordinary characters")
    add("--rows", choices=PIECES, help="what a row of plain text is (default: line, or file with --code)")
    add("--part", metavar="NAME", help="the sheet, the key of the JSON list, or the Hub split to read")
    add("--config", metavar="NAME", help="of the Hub data set")
    add("--revision", metavar="REV", help="of the Hub data set")
    add_build_arguments(parser)


def run(args: argparse.Namespace) -> int:
    flags = {name: value for name, value in vars(args).items() if name not in ("command", "run")}
    if args.template:  # a shell passes \n on as two characters; LaTeX's \neq or \nu belongs in a --template-file
        flags["template"] = args.template.replace("\\n", "\n")
    # By default this signal ends Python at once, which would leave the copy of the rows behind.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with BuildPrinter() as printer:
            report = convert(**flags, progress=printer)
    finally:
        signal.signal(signal.SIGTERM, before)
    printer.summary(report)
    return report.exit_status
