"""`pixelworld evaluate`: ask a model, then report the run."""

import argparse
import sys
import threading
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import PixelWorldError, UsageError
from ..evaluation.backends.base import Backend
from ..evaluation.backends.server import KEY_VARIABLE, ServerBackend, server_address
from ..evaluation.runs.folder import Run, claim
from ..evaluation.runs.plan import MAX_TOKENS, MAX_TOKENS_WITH_TOOLS, Plan, Settings, find_configs, make_plan
from ..evaluation.runs.runner import Runner
from ..release.reader import Release
from .arguments import positive
from .report import show_report

_SERVER_FLAGS = ("concurrency", "retries", "timeout")
_LOCAL_FLAGS = ("batch_size", "device", "processor")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("release", metavar="DIR", type=Path, help="a release")
    add("configs", metavar="CONFIG", nargs="+", help="such as gsm8k_peap; a task or a group stands for its configs")
    add("--model", metavar="NAME", required=True, help="the server's name for it, or a Hub id or folder to run here")
    add("--out", metavar="RUN", type=Path, required=True, help="the run's folder; an unfinished run is resumed")
    add("--limit", metavar="N", type=positive, help="ask a seeded sample of N rows a subset")
    add("--seed", metavar="N", type=int, default=0, help="of the sample (default: 0)")
    tokens = f"the longest reply (default: {MAX_TOKENS}, or {MAX_TOKENS_WITH_TOOLS} a turn with --tools)"
    add("--max-tokens", metavar="N", type=positive, help=tokens)
    add("--system-prompt", metavar="FILE", type=Path, help="send this file's text as the system turn")
    add("--run-code", action="store_true", help="run the code that the model writes, to score MBPP and charts")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--tools", action="store_true", help="let the model zoom in and select video frames")
    add("--transcribe", action="store_true", help="the control: ask the model only to read each page")
    add = parser.add_argument_group("through a server").add_argument
    add("--base-url", metavar="URL", help=f"an OpenAI-compatible API; its key is read from {KEY_VARIABLE}")
    add("--concurrency", metavar="N", type=positive, help="requests at once (default: 8)")
    add("--retries", metavar="N", type=_whole, help="further tries of a request, with back-off (default: 5)")
    add("--timeout", metavar="SECONDS", type=positive, help="of one try (default: 600)")
    add = parser.add_argument_group("with transformers, on this machine").add_argument
    add("--fast", action="store_true", help="PEAP-Fast: prune blank patches")
    add("--batch-size", metavar="N", type=positive, help="requests in one batch")
    option = "an option of the image processor, such as size.longest_edge=1024; repeatable"
    add("--processor", metavar="KEY=VALUE", action="append", help=option)
    add("--device", metavar="NAME", help="such as cpu or cuda:1 (default: a GPU if there is one)")


def _whole(value: str) -> int:
    if not value.isdecimal():
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number")
    return int(value)


def run(args: argparse.Namespace) -> int:
    settings = _settings(args)
    release = Release.open(args.release)
    configs = find_configs(release, args.configs)
    with claim(args.out):
        plan = make_plan(release, configs, settings, args.out)
        _announce(plan, args.run_code)
        errors = _ask(args, release, plan)
        show_report([plan.run], args.out, run_code=args.run_code)
    if errors:
        raise PixelWorldError(
            f"{len(errors):,} of the requests failed, the last with: {errors[-1]}. "
            "They are left out of the scores; run the same command to ask them again."
        )
    return 0


def _settings(args: argparse.Namespace) -> Settings:
    served = args.base_url is not None
    if served and args.fast:
        raise UsageError("--fast prunes patches inside the model, which a server cannot do. Leave out --base-url.")
    for name in _given(args, _LOCAL_FLAGS if served else _SERVER_FLAGS):
        remedy = "does not apply to a server" if served else "needs --base-url"
        raise UsageError(f"--{name.replace('_', '-')} {remedy}. Leave it out.")
    return Settings(
        model=args.model,
        server=server_address(args.base_url) if served else None,
        limit=args.limit,
        seed=args.seed,
        fast=args.fast,
        tools=args.tools,
        transcribe=args.transcribe,
        max_tokens=args.max_tokens,
        processor=args.processor or (),
        system_prompt=_system_prompt(args.system_prompt) if args.system_prompt else None,
    )


def _given(args: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _system_prompt(path: Path) -> str:
    try:
        if text := path.read_text("utf-8-sig").strip():
            return text
        cause = "it is empty"
    except (OSError, UnicodeDecodeError) as error:
        cause = str(error)
    raise UsageError(f"cannot use {path} as the system prompt: {cause}. Give --system-prompt a UTF-8 text file.")


def _announce(plan: Plan, run_code: bool) -> None:
    pending = sum(len(work.pending) for work in plan.work)
    more = ", and up to 4 more for each row that calls tools" if any(w.arm.tools for w in plan.work) else ""
    print(f"{pending:,} request{'' if pending == 1 else 's'} to {plan.run.model}{more if pending else ''}")
    for work in plan.work:
        saved = len(work.rows) - len(work.pending)
        print(f"  {work.arm.name}: {len(work.pending):,}" + (f" ({saved:,} already answered)" if saved else ""))
    for name in plan.skipped:
        print(f"  {name}: left out, as it has no row that can be asked in this way")
    if not run_code and any(work.has_code for work in plan.work):
        print("Code is saved but not scored without --run-code, which `pixelworld report` takes too.")
    print(flush=True)


def _ask(args: argparse.Namespace, release: Release, plan: Plan) -> list[str]:
    """Returns the errors of the requests that failed."""
    # A model that cannot be loaded leaves the folder as it was, and a finished run loads none.
    backend = _backend(args, plan.run) if any(work.pending for work in plan.work) else None
    plan.save()
    errors: list[str] = []
    for work in plan.work:
        if backend and work.pending:
            with tqdm(desc=work.arm.name, total=len(work.pending), unit="row", disable=None, leave=False) as bar:
                runner = Runner(backend, release, plan.run, work, bar.update)
                try:
                    runner.run()
                except PixelWorldError as error:
                    kept = " The replies so far are kept, and the same command goes on from them."
                    raise type(error)(f"{error}{kept if plan.run.was_asked(work.arm) else ''}") from None
            errors += runner.errors.values()
    return errors


def _backend(args: argparse.Namespace, run: Run) -> Backend:
    if args.base_url is None:
        from ..evaluation.backends.local import LocalBackend

        return LocalBackend(
            args.model,
            fast=args.fast,
            batch_size=args.batch_size,
            device=args.device,
            processor_options=args.processor or (),
        )
    lock = threading.Lock()

    def note(text: str) -> None:
        with lock:
            if text not in run.notes:
                tqdm.write(f"pixelworld: {text}", file=sys.stderr)
                run.notes.append(text)
                run.save()

    return ServerBackend(args.model, args.base_url, on_note=note, **_given(args, _SERVER_FLAGS))
