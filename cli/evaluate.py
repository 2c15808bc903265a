"""`pixelworld evaluate`: ask a model, then report the run."""

import argparse
import sys
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import PixelWorldError
from ..evaluation.api import Observer, evaluate
from ..evaluation.backends.refusals import KEY_VARIABLE
from ..evaluation.runs.condition import ANSWER
from ..evaluation.runs.plan import MAX_TOKENS, MAX_TOKENS_WITH_TOOLS, Plan
from ..evaluation.runs.settings import BOX_SYSTEMS, DTYPES, Settings
from ..release.manifest import SPLITS
from .arguments import positive
from .report import print_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("release", metavar="DIR", type=Path, help="a release")
    add(
        "configs", metavar="CONFIG", nargs="+", help="such as gsm8k_peap, a task, a group, or a pattern such as 'arc_*'"
    )
    add("--out", metavar="RUN", required=True, help="the run's folder; an unfinished run is resumed")
    add("--split", choices=SPLITS, default="test", help="the rows to ask (default: test)")
    add("--limit", metavar="N", type=positive, help="ask a seeded sample of N rows a subset")
    add("--seed", metavar="N", type=int, default=0, help="of the sample and of --shots (default: 0)")
    add("--run-code", action="store_true", help="run the code that the model writes, to score programs and charts")
    add_asking_arguments(parser)


def add_asking_arguments(parser: argparse.ArgumentParser) -> None:
    """Whom to ask, and how."""
    add = parser.add_argument
    add("--model", metavar="NAME", required=True, help="the server's name for it, or a Hub id or folder to run here")
    tokens = f"the longest reply (default: {MAX_TOKENS}, or {MAX_TOKENS_WITH_TOOLS} a turn with --tools)"
    add("--max-tokens", metavar="N", type=positive, help=tokens)
    add("--system-prompt", metavar="FILE", type=Path, help="send this file's text as the system turn")
    field = "add a field to each request, such as reasoning_effort=low; repeatable"
    add("--request", metavar="KEY=JSON", action="append", help=field)
    add = parser.add_argument_group("ways to ask, which one run can hold side by side").add_argument
    prefill = f"begin the answer for the model, with TEXT or else with {ANSWER!r}"
    add("--prefill", metavar="TEXT", nargs="?", const=True, default=False, help=prefill)
    add("--likelihood", action="store_true", help="take the most probable option, and generate nothing (local models)")
    add("--shots", metavar="N", type=_whole, default=0, help="show N solved examples from the train split first")
    add(
        "--image-prompt", metavar="TEXT", help="send this beside the pages of a peap config, in place of the usual line"
    )
    add("--tools", action="store_true", help="let the model zoom in and select video frames")
    boxes = "with --tools, the units of a box that is not in fractions (default: those of the model's family)"
    add("--boxes", choices=BOX_SYSTEMS, help=boxes)
    add("--transcribe-first", action="store_true", help="have the pages read out, then ask about that transcript")
    add("--transcribe", action="store_true", help="the control: ask the model only to read each page")
    add = parser.add_argument_group("through a server").add_argument
    add("--base-url", metavar="URL", help=f"an OpenAI-compatible API; its key is read from {KEY_VARIABLE}")
    add("--concurrency", metavar="N", type=positive, help="requests at once (default: 8)")
    add("--retries", metavar="N", type=_whole, help="further tries of a request, with back-off (default: 5)")
    add("--timeout", metavar="SECONDS", type=float, help="of one try (default: 600)")
    add = parser.add_argument_group("with transformers, on this machine").add_argument
    add("--fast", action="store_true", help="PEAP-Fast: prune blank patches")
    add("--fast-encoder", action="store_true", help="thin them out in the vision encoder alone (SmolVLM)")
    add("--prune-random", action="store_true", help="the control of --fast: prune as many patches, at random")
    add("--dtype", choices=DTYPES, help="of the weights (default: float32 on a CPU, else the checkpoint's)")
    add("--batch-size", metavar="N", type=positive, help="requests in one batch")
    option = "an option of the image processor, such as size.longest_edge=1024; repeatable"
    add("--processor", metavar="KEY=VALUE", action="append", help=option)
    add("--device", metavar="NAME", help="such as cpu or cuda:1 (default: a GPU if there is one)")


def _whole(value: str) -> int:
    if not value.isdecimal():
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number")
    return int(value)


def asking_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """Those of the parsed flags that are fields of `Settings`."""
    return {field.name: getattr(args, field.name) for field in fields(Settings) if hasattr(args, field.name)}


def run(args: argparse.Namespace) -> int:
    with closing(Printer(args.run_code)) as printer:
        asking = asking_keywords(args)
        result = evaluate(args.release, args.configs, out=args.out, run_code=args.run_code, observer=printer, **asking)
    print_report(result.report)
    if result.errors:
        raise PixelWorldError(
            f"{len(result.errors):,} of the requests failed, the last with: {result.errors[-1]}. "
            "They are left out of the scores; run the same command to ask them again."
        )
    if ungraded := sum(one.ungraded for one in result.report.results):
        raise PixelWorldError(
            f"this machine failed to grade {ungraded:,} of the replies, for the reason in the report's notes. "
            "They are left out of the scores; run the same command to grade them again."
        )
    return 0


class Printer(Observer):
    def __init__(self, run_code: bool) -> None:
        self._run_code = run_code
        self._bar: Any = tqdm(disable=True)

    def planned(self, plan: Plan) -> None:
        pending = sum(len(work.pending) for work in plan.work)
        more = ", and up to 4 more for each row that calls tools" if any(w.condition.tools for w in plan.work) else ""
        print(f"{pending:,} request{'' if pending == 1 else 's'} to {plan.run.model}{more if pending else ''}")
        for work in plan.work:
            saved = len(work.rows) - len(work.pending)
            print(
                f"  {work.condition.name}: {len(work.pending):,}" + (f" ({saved:,} already answered)" if saved else "")
            )
        for name in plan.skipped:
            print(f"  {name}: left out, as it has no row that can be asked in this way")
        if not self._run_code and any(work.has_code for work in plan.work):
            print("Code is saved but not scored without --run-code, which `pixelworld report` takes too.")
        print(flush=True)

    def started(self, condition: str, rows: int) -> None:
        self.close()
        self._bar = tqdm(desc=condition, total=rows, unit="row", disable=None, leave=False)

    def advanced(self) -> None:
        self._bar.update()

    def noted(self, note: str) -> None:
        tqdm.write(f"pixelworld: {note}", file=sys.stderr)

    def close(self) -> None:
        self._bar.close()
