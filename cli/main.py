"""The `pixelworld` command. Each subcommand is a module with `add_arguments(parser)` and `run(args) -> int`."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

import pixelworld

from ..errors import PixelWorldError

COMMANDS = {
    "list": "list the tasks and their configs",
    "render": "build a release",
    "verify": "check a release",
    "gallery": "write a static page that shows a release",
    "publish": "upload a release to the Hugging Face Hub",
    "convert": "make a release from your own data",
    "pages": "turn a document or a source file into pages for a model, and say what they cost",
    "export": "write a config in a trainer's format",
    "evaluate": "run a model on configs of a release",
    "score": "score a file of replies",
    "report": "compare runs: the gap between text and pixels",
    "sweep": "draw a task in many styles, ask a model, and plot score against cost",
    "attention": "draw a model's attention over text and over pixels",
    "harness": "write a task folder for lmms-eval",
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="pixelworld", description="Benchmarks as paired text and pixels.")
    parser.add_argument("--version", action="version", version=f"pixelworld {pixelworld.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported, which keeps start-up short.
        if argv and argv[0] == name:
            module = importlib.import_module(f".{name}", __package__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # a path need not be UTF-8, nor the terminal
    try:
        args = parse(sys.argv[1:] if argv is None else argv)
        return int(args.run(args))
    except PixelWorldError as error:
        return _fail(str(error), error.exit_status)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error}. Check the path, its permissions and the free disk space, then run it again.", 1)
    except KeyboardInterrupt:
        return _fail("interrupted. What was finished is kept: run the same command to go on.", 130)


def _fail(message: str, status: int) -> int:
    print(f"pixelworld: {message}", file=sys.stderr)
    return status
