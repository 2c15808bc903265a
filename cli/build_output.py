# FORWARD
import argparse
from contextlib import ExitStack

from ..build.progress import Progress
from ..renderers.style import TABLE_ENGINES
from .arguments import positive


class BuildPrinter(Progress, ExitStack):
    def summary(self, report: object) -> None:
        print(report)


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
