"""The `pixelworld` command. It calls a command's function, and prints what that logs and what it returns.

A result may have a `check()`, which raises if the work is not whole, or an `exit_status`. Both count after printing.
"""

import argparse
import io
import os
import pkgutil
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
    "pages": "turn a document, a log or a conversation into pages for a model, and say what they cost",
    "export": "write a training set from one config or a mixture",
    "evaluate": "run a model on configs of a release",
    "score": "score a file of replies",
    "report": "compare runs: the gap between text and pixels",
    "sweep": "draw a task in many styles, ask a model, and plot score against cost",
    "recall": "measure how well a model recalls your own document from text and from pages",
    "study": "ask several models about several tasks, from one file, and write one report",
    "attention": "draw a model's attention over text and over pixels",
    "harness": "write a task folder for lmms-eval",
}

# The functions of the commands that are not public names.
_HOMES = {
    "list": "cli.list:list_tasks",
    "verify": "release.verify:verify",
    "gallery": "release.gallery:gallery",
    "publish": "release.publish:publish",
    "score": "evaluation.score:score",
    "attention": "evaluation.attention.api:attention",
    "harness": "evaluation.harnesses.lmms_tasks:harness",
}


def run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="pixelworld", description="Benchmarks as paired text and pixels.")
    parser.add_argument("--version", action="version", version=f"pixelworld {pixelworld.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary)
    if not argv or argv[0] not in COMMANDS:
        parser.parse_args(argv[:1])  # prints the help, the version or an error, and exits

    # Only the chosen command is imported, which keeps start-up short.
    from .flags import parse_flags
    from .terminal import Terminal

    name = argv[0]
    function = pkgutil.resolve_name(f"pixelworld.{_HOMES[name]}") if name in _HOMES else getattr(pixelworld, name)
    keywords = parse_flags(commands.choices[name], function.settings, argv[1:])
    with Terminal() as terminal:
        if hasattr(function.settings, "progress"):
            keywords["progress"] = terminal.show_progress
        result = function(**keywords)
    if result is not None and (printed := str(result)):
        print(printed)
    if status := getattr(result, "exit_status", 0):
        return int(status)
    if hasattr(result, "check"):
        result.check()
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # a path need not be UTF-8, nor the terminal
    try:
        return run(sys.argv[1:] if argv is None else argv)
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
