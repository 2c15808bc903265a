"""`pixelworld export`"""

import argparse

from ..release.manifest import SPLITS
from ..training.api import export
from ..training.options import OBJECTIVES
from ..training.trainers import TRAINERS
from .arguments import positive

_FLAGS = "format out split allow_test objective model targets_from run_code text_share seed limit skip_reserved"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("release", metavar="DIR", help="a release")
    add("config", metavar="CONFIG", help="such as gsm8k_peap")
    add("--format", required=True, choices=list(TRAINERS), help="the trainer; the last three learn from rewards")
    add("--out", required=True, metavar="DIR", help="a new or empty folder, or an earlier export")
    add("--split", choices=SPLITS, default="train", help="default: train")
    add("--allow-test", action="store_true", help="needed with --split test")
    add("--objective", choices=OBJECTIVES, default="answer", help="what the model is asked to do (default: answer)")
    add("--model", metavar="NAME", help="the family in whose coordinates `locate` writes boxes, such as qwen2.5-vl")
    add("--targets-from", metavar="RUN", help="take the targets from this run's correct replies to the rows as text")
    add("--run-code", action="store_true", help="run that run's programs, to see which are correct")
    add("--text-share", type=float, default=0.0, metavar="P", help="give this share of rows as tokens (default: 0)")
    add("--seed", type=int, default=0, metavar="N", help="chooses those rows, and the words to locate (default: 0)")
    add("--limit", type=positive, metavar="N", help="write only the first N rows")
    add("--skip-reserved", action="store_true", help="leave out rows whose text holds <image>, <|im_end|> or the like")


def run(args: argparse.Namespace) -> int:
    print(export(args.release, args.config, **{name: getattr(args, name) for name in _FLAGS.split()}))
    return 0
