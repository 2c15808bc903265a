"""`pixelworld sweep`: one task in many styles, and the cheapest style that holds up."""

import argparse
from contextlib import closing

from ..errors import PixelWorldError
from ..evaluation.sweep.api import SweepObserver, sweep
from ..tasks.wording import PROMPTS
from .arguments import comma_list, positive
from .evaluate import Printer, add_asking_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("task", metavar="TASK", help="a task, a subset such as lookup_small, or a .py file")
    varied = "a key of the style and its values, such as font_size=10,14,20; several give every combination"
    add("--vary", metavar="KEY=A,B,C", action="append", required=True, help=varied)
    add("--out", metavar="DIR", required=True, help="the sweep's folder; an unfinished sweep is resumed")
    add("--run-code", action="store_true", help="run the code that the model writes, to score programs and charts")
    add = parser.add_argument_group("what to draw").add_argument
    add("--modality", choices=["peap", "semi"], help="the whole prompt as pixels (default), or only its context")
    add("--subsets", "--subset", type=comma_list, default=[], metavar="A,B", help="only these subsets of the task")
    add("--style", default="paper", metavar="NAME|FILE", help="the style that is varied (default: paper)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change one value of it for every setting")
    add("--source", default="hub", metavar="hub|sample|DIR", help="where the data comes from (default: hub)")
    add("--prompt", choices=PROMPTS, help="ask for the answer, for reasoning first, or with no form to copy")
    add("--instruction", metavar="TEXT", help="replace the lines that say how to answer")
    add("--seed", type=int, default=0, metavar="N", help="decides each row's look, and generated rows (default: 0)")
    add("--limit", type=positive, metavar="N", help="draw and ask the first N rows of each subset")
    add("--workers", type=positive, metavar="N", help="processes that draw (default: one a core)")
    add = parser.add_argument_group("how to choose").add_argument
    add("--margin", type=float, default=5.0, metavar="POINTS", help="the loss that you accept, out of 100 (default: 5)")
    add(
        "--against",
        choices=["text", "best"],
        default="text",
        help="measure it from the text (default) or the best setting",
    )
    add("--profile", metavar="FAMILY|FILE", help="count image tokens as this family of models does, such as qwen2.5-vl")
    add_asking_arguments(parser)


def run(args: argparse.Namespace) -> int:
    flags = {name: value for name, value in vars(args).items() if name not in ("command", "run")}
    with closing(_Printer(args.run_code)) as printer:
        result = sweep(**flags, observer=printer)
    print(result)
    print(f"\nWrote {', '.join(path.name for path in result.files)} in {result.out}.")
    print(f"Every reply is reported in {result.report.out}.")
    if result.errors:
        raise PixelWorldError(
            f"{len(result.errors):,} of the requests failed, the last with: {result.errors[-1]}. "
            "The sweep is unfinished without them; run the same command to ask them again."
        )
    return 0


class _Printer(Printer, SweepObserver):
    def drawing(self, setting: str, number: int, total: int) -> None:
        print(f"Drawing {number} of {total}: {setting}", flush=True)
