"""`pixelworld render`, and the flags that `convert` shares with it."""

import argparse
from pathlib import Path

from ..build.api import render
from ..errors import UsageError
from ..release.store import Store
from ..renderers.style import TABLE_ENGINES
from ..tasks.wording import PROMPTS
from .arguments import comma_list, positive, user_path
from .build_output import BuildPrinter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    named = "tasks, subsets such as glue_sst2, groups or .py files (default: paper)"
    add("--tasks", type=comma_list, default=["paper"], metavar="A,B", help=named)
    add("--subsets", type=comma_list, default=[], metavar="A,B", help="only these subsets of the tasks")
    add("--source", default="hub", metavar="hub|sample|DIR", help="where the data comes from (default: hub)")
    add("--revision", action="append", default=[], metavar="TASK=REV", help="replace a pin on the Hub")
    add("--out", type=user_path, default=Path("pixelworld"), metavar="DIR", help="the release (default: pixelworld)")
    add("--splits", type=comma_list, default=["test"], metavar="test,train", help="default: test")
    add("--prompt", choices=PROMPTS, help="ask for the answer, for reasoning first, or with no form to copy")
    add("--instruction", metavar="TEXT", help="replace the lines that say how to answer; {form} names the answer")
    add("--model", metavar="NAME", help="warn if this model would shrink the type; --set model=NAME shapes the pages")
    add_build_arguments(parser)


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--limit", type=positive, metavar="N", help="rows per subset")
    add("--seed", type=int, default=0, metavar="N", help="decides every row's look (default: 0)")
    add("--style", default="paper", metavar="paper|clean|dense|FILE", help="a preset or a TOML file (default: paper)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change one value of the style")
    add("--table-engine", choices=TABLE_ENGINES, help="default: native")
    add("--workers", type=positive, metavar="N", help="processes (default: one a core)")
    add("--shard", metavar="I/N", help="build one of N shares; a run without it finishes the release")
    add("--executor", choices=["local", "ray"], default="local", help="default: local")
    add("--strict", action="store_true", help="fail at an escaped character, or an absent or damaged picture")
    add("--dry-run", action="store_true", help="check the sources, print the plan and stop")


def run(args: argparse.Namespace) -> int:
    flags = {name: value for name, value in vars(args).items() if name not in ("command", "run")}
    with BuildPrinter() as printer:
        report = render(**flags, progress=printer)
    printer.summary(report)
    return report.exit_status


def demo_folder(out: str = "pixelworld") -> str:
    """Where `make demo` writes: `out`, unless that holds anything but a sample."""
    try:
        taken = Store(Path(out)).holds_real_rows()
    except UsageError:
        taken = True
    return f"{out}-sample" if taken else out
