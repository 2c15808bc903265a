"""`pixelworld convert`"""

import argparse
import sys
from pathlib import Path

from ..build.convert.conversion import own_task
from ..build.convert.questions.answers import FORMS, SPELLINGS
from ..build.convert.questions.columns import Columns
from ..build.convert.questions.recipe import Recipe
from ..build.convert.questions.template import Template
from ..build.convert.readers.decoding import open_text
from ..build.convert.readers.files import FORMATS
from ..build.convert.readers.plain import PIECES
from ..build.convert.records import Reading
from ..build.convert.staging import Staged
from ..errors import UsageError
from ..release.manifest import SPLITS
from .arguments import comma_list
from .render import add_build_arguments, build_and_print, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="CSV, TSV, JSON, JSONL, Parquet, xlsx, text, PDF, picture(s), or hub:OWNER/NAME")
    add("--name", required=True, help="the task's name, which starts the names of its configs")
    add("--out", required=True, type=Path, metavar="DIR", help="the release to make, or to add to")
    add("--split", choices=SPLITS, default="test", help="the split to make (default: test)")
    add("--licence", "--license", metavar="NAME", help="the data's licence; without it, `publish` leaves the task out")

    columns = parser.add_argument_group("columns")
    add = columns.add_mutually_exclusive_group().add_argument
    add("--text-column", metavar="C", help="default: the one named question, prompt or text")
    add("--template", metavar="TEXT", help="the question, with {column} for a cell")
    add("--template-file", metavar="FILE", type=Path, help="the same, from a file")
    add = columns.add_argument
    add("--answer-column", metavar="C", help="default: the one named answer or answers, if any; '' for none")
    add("--choices-column", metavar="C[,C...]", type=comma_list, help="a list, or one column each; default: choices")
    add("--target-column", metavar="C", help="the whole reply to train on (default: the answer)")
    add("--id-column", metavar="C", help="default: the row's number, from 0")
    add("--table-column", metavar="C", help="a table, as JSON")
    add("--image-column", metavar="C", help="pictures or PDFs, or their paths")
    add("--ocr", action="store_true", help="read those pictures, to make a text config too")
    add("--skip-incomplete", action="store_true", help="leave out and count rows in which a needed cell is empty")

    add = parser.add_argument_group("scoring").add_argument
    add("--metric", choices=list(FORMS), help="default: choice if there are choices, else exact")
    add("--answer-is", choices=SPELLINGS, help="how an answer names its choice (default: by letter or text)")
    add = parser.add_argument_group("closing lines").add_mutually_exclusive_group().add_argument
    add("--prompt", choices=("direct", "cot"), help="ask for the answer alone (default), or for reasoning first")
    add("--instruction", metavar="TEXT", help="your own closing lines; '' for none")

    add = parser.add_argument_group("reading").add_argument
    add("--format", choices=list(FORMATS), help="default: by the file's name")
    add("--encoding", metavar="NAME", help="such as cp1251 (default: guessed, and printed unless it is UTF-8)")
    add("--no-quoting", action="store_true", help="quotes in this CSV or TSV file are ordinary characters")
    add("--rows", choices=list(PIECES), default="line", help="what a row of plain text is (default: line)")
    add("--part", metavar="NAME", help="the sheet, the key of the JSON list, or the Hub split to read")
    add("--config", metavar="NAME", help="of the Hub data set")
    add("--revision", metavar="REV", help="of the Hub data set")
    add_build_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options = options_from(args, out=args.out, splits=(args.split,), prompt=args.prompt)
    if options.executor != "local":
        raise UsageError(
            "convert stages its rows on this machine, where Ray's workers may not see them. Use --workers."
        )
    reading = Reading(
        file_format=args.format,
        encoding=args.encoding,
        quoting=not args.no_quoting,
        rows=args.rows,
        part=args.part,
        config=args.config,
        revision=args.revision,
    )
    roles = ("text", "answer", "choices", "target", "id", "table", "image")
    recipe = Recipe(
        columns=Columns(template=_template(args), **{role: getattr(args, f"{role}_column") for role in roles}),
        metric=args.metric,
        answer_is=args.answer_is,
        instruction=args.instruction,
        prompt=args.prompt or "direct",
        ocr=args.ocr,
        skip_incomplete=args.skip_incomplete,
    )
    with own_task(args.file, args.name, reading, recipe, options, args.licence) as (task, source):
        _print_reading(source.staged)
        return build_and_print([task], source, options)


def _template(args: argparse.Namespace) -> Template | None:
    if args.template_file is None:
        # A shell passes \n on as two characters. LaTeX's \neq or \nu belongs in a --template-file.
        return None if args.template is None else Template(args.template.replace("\\n", "\n"))
    if not args.template_file.is_file():
        raise UsageError(f"--template-file {args.template_file} is not a file.")
    with open_text(args.template_file, None) as (stream, _):
        return Template(stream.read().removesuffix("\n"))


def _print_reading(staged: Staged) -> None:
    roles = {role: name for role, name in vars(staged.recipe.columns).items() if name}
    used = "; ".join(f"{role} from {_names(name)}" for role, name in roles.items())
    lines = [f"Read {staged.rows:,} row(s): {used}.", *staged.notes]
    if "answer" not in roles:
        can = "cannot be scored or transcribed" if roles.keys() & {"image", "table"} else "can only be transcribed"
        lines.append(f"There is no answer column, so in `evaluate` these rows {can}.")
    print(*lines, sep="\n", file=sys.stderr)


def _names(column: str | list[str] | Template) -> str:
    names = column.names if isinstance(column, Template) else [column] if isinstance(column, str) else column
    return ", ".join(map(repr, names)) or "no column"
