"""`pixelworld verify`."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence

from tqdm import tqdm

from ..release.reader import Release
from ..release.spot_checks import Reading, Redrawn, read_back, rerender
from ..release.verify import find_problems
from ..renderers.document import RENDERER_VERSION
from ..vision import ocr
from .arguments import positive
from .printing import print_columns, size

_WORST_ROWS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("release", metavar="DIR", help="the release's folder")
    parser.add_argument("--rerender", type=positive, metavar="N", help="draw N rows again and compare pixel hashes")
    parser.add_argument("--ocr", type=positive, metavar="N", help="read N rows' pages back (needs the ocr extra)")


def run(args: argparse.Namespace) -> int:
    release = Release.open(args.release)
    if args.ocr:
        ocr.load_engine()
    if not check(release):
        return 1
    for gap in release.manifest.gaps():
        print(f"Note: {gap.rstrip('.')}.")
    problems: list[str] = []
    if args.rerender:
        outcomes = list(tqdm(rerender(release, args.rerender), "Drawing", args.rerender, leave=False, disable=None))
        problems = [outcome.problem for outcome in outcomes if outcome.problem]
        _print_redrawn(outcomes)
    if args.ocr:
        _print_readings(list(tqdm(read_back(release, args.ocr), "Reading", args.ocr, leave=False, disable=None)))
    _print_problems(problems)
    return int(bool(problems))


def check(release: Release) -> bool:
    """Print the outcome of the checks that need no drawing, and tell whether the release is sound."""
    shards = release.manifest.shards()
    total = sum(shard.bytes for shard in shards)
    with tqdm(desc="Checking", total=total, unit="B", unit_scale=True, leave=False, disable=None) as bar:
        problems = find_problems(release, bar.update)
    _print_problems(problems)
    if not problems:
        print(
            f"{release.root}{' (the sample)' if release.sample else ''} is sound: {len(shards):,} shards, "
            f"{sum(shard.rows for shard in shards):,} rows, {size(total)}. "
            "Checked hashes, counts, schema, ids, pairing, train against test, and the card."
        )
    return not problems


def _print_problems(problems: Sequence[str]) -> None:
    for problem in problems:
        print(f"pixelworld: {problem}", file=sys.stderr)


def _print_redrawn(outcomes: Sequence[Redrawn]) -> None:
    print(f"Drew {len(outcomes):,} rows again: {outcomes.count(Redrawn()):,} have the same pixels.")
    for version, count in Counter(outcome.other_renderer for outcome in outcomes if outcome.other_renderer).items():
        print(
            f"Renderer {RENDERER_VERSION} draws {count:,} of them differently from renderer {version}, which drew the "
            f"release. That is no fault: only renderer {version} gives their pixels again."
        )


def _print_readings(readings: Sequence[Reading]) -> None:
    if not readings:
        print("No row has pages that were drawn from its text alone, so none was read back.")
        return
    print(f"\nOCR read {len(readings):,} rows back with {_rate(readings)} character errors, its own included.")
    for heading in ("task", "font"):
        names = sorted({getattr(reading, heading) for reading in readings})
        groups = {name: [reading for reading in readings if getattr(reading, heading) == name] for name in names}
        print()
        lines = [[name, str(len(group)), _rate(group)] for name, group in groups.items()]
        print_columns([[heading, "rows", "errors"], *lines], numbers=(1, 2))
    worst = sorted(readings, key=lambda reading: -reading.errors / max(reading.characters, 1))[:_WORST_ROWS]
    print()
    lines = [[each.id, each.config, f"{each.font} {each.size}", _rate([each])] for each in worst]
    print_columns([["worst rows", "config", "font", "errors"], *lines], numbers=(3,))


def _rate(readings: Sequence[Reading]) -> str:
    return f"{sum(each.errors for each in readings) / max(sum(each.characters for each in readings), 1):.2%}"
