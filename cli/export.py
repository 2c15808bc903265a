"""`pixelworld export`"""

import argparse
from pathlib import Path

from ..release.manifest import SPLITS
from ..release.reader import Release
from ..training.export import OBJECTIVES, ExportOptions, export
from ..training.trainers import TRAINERS
from .arguments import positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("release", metavar="DIR", type=Path, help="a release")
    add("config", metavar="CONFIG", help="such as gsm8k_peap")
    add("--format", required=True, choices=list(TRAINERS), help="the trainer")
    add("--out", required=True, type=Path, metavar="DIR", help="a new or empty folder, or an earlier export")
    add("--split", choices=SPLITS, default="train", help="default: train")
    add("--allow-test", action="store_true", help="needed with --split test")
    add("--objective", choices=OBJECTIVES, default="answer", help="what the reply is (default: answer)")
    add("--text-share", type=share, default=0.0, metavar="P", help="give this share of rows as tokens (default: 0)")
    add("--seed", type=int, default=0, metavar="N", help="chooses those rows (default: 0)")
    add("--limit", type=positive, metavar="N", help="only the first N rows")
    add("--skip-reserved", action="store_true", help="leave out rows whose text holds <image> or the like")


def share(value: str) -> float:
    if not 0 <= float(value) <= 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a number from 0 to 1")
    return float(value)


def run(args: argparse.Namespace) -> int:
    names = ("split", "allow_test", "objective", "text_share", "seed", "limit", "skip_reserved")
    options = ExportOptions(trainer=args.format, **{name: getattr(args, name) for name in names})
    release = Release.open(args.release)
    summary, tally = export(release, args.config, args.out, options)
    print(f"Wrote {tally.rows:,} rows to {args.out}: {tally.rows_with_images:,} with images.")
    for reason, count in tally.left_out.items():
        print(f"Left out {count:,} row(s) {reason}, such as {tally.first_left_out[reason]}.")
    if release.sample:
        print("These are sample rows, not the benchmark.")
    print(TRAINERS[args.format].usage(summary, str(args.out.resolve())))
    return 0
