"""`pixelworld render`, and the flags that `convert` shares with it."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..build.options import Options
from ..build.pipeline import build_release
from ..errors import UsageError
from ..release.store import Store
from ..renderers.style import TABLE_ENGINES, load_style
from ..tasks.base import Task
from ..tasks.registry import select
from ..tasks.sources.fetching import Source, open_source
from .arguments import comma_list, positive, user_path
from .build_output import BuildPrinter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--tasks", type=comma_list, default=["paper"], metavar="A,B", help="tasks, groups or .py files (default: paper)"
    )
    add("--source", default="hub", metavar="hub|sample|DIR", help="where the data comes from (default: hub)")
    add("--revision", type=_revision, action="append", default=[], metavar="TASK=REV", help="replace a pin on the Hub")
    add("--out", type=user_path, default=Path("pixelworld"), metavar="DIR", help="the release (default: pixelworld)")
    add("--splits", type=comma_list, default=["test"], metavar="test,train", help="default: test")
    add("--prompt", choices=["direct", "cot"], help="a variant, where it is not the task's default")
    add_build_arguments(parser)


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--limit", type=positive, metavar="N", help="rows per subset")
    add("--seed", type=int, default=0, metavar="N", help="decides every row's look (default: 0)")
    add("--style", default="paper", metavar="paper|clean|FILE", help="a preset or a TOML file (default: paper)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change one value of the style")
    add("--table-engine", choices=TABLE_ENGINES, help="default: native")
    add("--workers", type=positive, metavar="N", help="processes (default: one a core)")
    add("--shard", type=_share, metavar="I/N", help="build one of N shares; a run without it finishes the release")
    add("--executor", choices=["local", "ray"], default="local", help="default: local")
    add("--strict", action="store_true", help="fail where a character would be drawn as an escape")
    add("--dry-run", action="store_true", help="check the sources, print the plan and stop")


def run(args: argparse.Namespace) -> int:
    tasks = select(args.tasks)
    revisions = dict(args.revision)
    if unknown := sorted(revisions.keys() - {task.name for task in tasks}):
        raise UsageError(f"--revision names {unknown[0]}, which is not one of --tasks.")
    options = options_from(args, out=args.out, splits=args.splits, prompt=args.prompt)
    return build_and_print(tasks, open_source(args.source, revisions), options)


def options_from(args: argparse.Namespace, **others: Any) -> Options:
    """`others` are the fields of `Options` that `add_build_arguments` has no flag for."""
    engine = [f"table_engine={args.table_engine}"] if args.table_engine else []
    shared = ("limit", "seed", "workers", "shard", "executor", "strict", "dry_run")
    style = load_style(args.style, [*args.set, *engine])
    return Options(style=style, **{name: getattr(args, name) for name in shared}, **others)


def build_and_print(tasks: Sequence[Task], source: Source, options: Options) -> int:
    with BuildPrinter(options) as printer:
        report = build_release(tasks, source, options, printer)
    printer.summary(report)
    return report.exit_status


def demo_folder(out: str = "pixelworld") -> str:
    """Where `make demo` writes: `out`, unless that holds anything but a sample."""
    try:
        taken = Store(Path(out)).holds_real_rows()
    except UsageError:
        taken = True
    return f"{out}-sample" if taken else out


def _revision(value: str) -> tuple[str, str]:
    task, _, revision = value.partition("=")
    if not task or not revision:
        raise argparse.ArgumentTypeError(f"{value!r} is not TASK=REV, such as gsm8k=main")
    return task, revision


def _share(value: str) -> tuple[int, int]:
    """Job arrays count from 0 or from 1, so share N is share 0."""
    match = re.fullmatch(r"(\d+)/(\d+)", value)
    if not match or int(match[2]) < max(int(match[1]), 1):
        raise argparse.ArgumentTypeError(f"{value!r} is not I/N, with I from 0 to N-1 or from 1 to N")
    return int(match[1]) % int(match[2]), int(match[2])
