"""`pixelworld score`"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from ..evaluation.config_scores import Scores, score_file, versions
from ..release.reader import Release
from ..scoring.measures import shown
from .printing import print_columns

_MOST_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("release", metavar="DIR", help="a release")
    add("config", metavar="CONFIG", help="such as gsm8k_peap")
    add("replies", metavar="REPLIES.jsonl", type=Path, help='lines of {"id", "response"}')
    add("--run-code", action="store_true", help="run model-written programs (MBPP, HumanEval, charts) in a sandbox")
    add("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    scores = score_file(Release.open(args.release), args.config, args.replies, args.run_code)
    _warn([f"{args.replies}, line {problem.line}: {problem.message}" for problem in scores.problems], _MOST_LISTED)
    _warn([f"missing id {row_id!r}" for row_id in scores.missing], 5)
    if args.json:
        print(json.dumps(scores.to_dict(), indent=2))
        return 0
    print("Graded by scorer {scorer_version} of PixelWorld {pixelworld_version}.".format(**versions()))
    print_columns(_table(scores), numbers=(1, 2, 3))
    for note in scores.notes():
        print(note)
    return 0


def _warn(warnings: Sequence[str], most: int) -> None:
    for warning in warnings[:most]:
        print(f"warning: {warning}", file=sys.stderr)
    if len(warnings) > most:
        print(f"warning: and {len(warnings) - most:,} more such; --json lists all", file=sys.stderr)


def _table(scores: Scores) -> list[tuple[str, ...]]:
    marks = {"sample": scores.sample, "partial": scores.partial, "limited": scores.limited}
    flags = [word for word, holds in marks.items() if holds]
    subsets = scores.subsets if len(scores.subsets) > 1 else []
    whole = scores.config.name + (f" ({', '.join(flags)})" if flags else "")
    cells: list[tuple[str, ...]] = [("", "score", "rows", "no answer", "")]
    for name, subset in (*zip(subsets, subsets, strict=True), (whole, None)):
        result = scores.of(subset)
        if result["score"] is None:
            score, unanswered = "not scored" if result["not_scored"] or result["failed"] else "missing", "-"
        else:
            score, unanswered = shown("score", result["score"]), f"{result['unanswered_share']:.1%}"
        beside = ", ".join(f"{figure} {shown(figure, value)}" for figure, value in result["figures"].items())
        cells.append((name, score, f"{result['scored']:,}/{result['rows']:,}", unanswered, beside))
    return cells
