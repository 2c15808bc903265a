"""`pixelworld harness`"""

import argparse
from pathlib import Path

from ..evaluation.harnesses.lmms_folder import write_folder
from ..release.reader import Release


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("release", metavar="DIR", help="a release")
    add("configs", metavar="CONFIG", nargs="*", help="the configs to write tasks for (default: all)")
    add("--out", metavar="DIR", type=Path, required=True, help="the folder for lmms-eval's --include_path")
    add("--run-code", action="store_true", help="let the tasks run model-written programs in a sandbox")


def run(args: argparse.Namespace) -> int:
    tasks, notes = write_folder(Release.open(args.release), args.configs, args.out, args.run_code)
    print(*notes, f"Tasks written to {args.out}: {len(tasks)}. Run one with:", sep="\n")
    print(f"  python -m lmms_eval --include_path {args.out} --tasks {tasks[0]} --model MODEL")
    return 0
