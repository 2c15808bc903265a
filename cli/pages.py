"""`pixelworld pages`."""

import argparse

from ..build.pages.api import Pages, pages
from ..build.pages.folder import LEGEND
from .arguments import user_path
from .printing import print_columns

_FLAGS = ("model", "out", "style", "set", "code", "tokenizer", "encoding", "dry_run")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=user_path, metavar="FILE", help="a document or a source file, as plain text")
    add("--model", required=True, metavar="NAME", help="a family such as qwen2.5-vl, a Hub id or a profile's TOML file")
    add("--out", type=user_path, metavar="DIR", help="the folder for the pages (default: FILE's name and .pages)")
    add("--style", default="dense", metavar="NAME|FILE", help="a preset or a TOML file (default: dense)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change the style, as in compression=3")
    add("--code", metavar="LANGUAGE", help="draw it as code (default: by the file's name)")
    add("--tokenizer", metavar="ID|PATH", help="count text tokens with this (default: the model's, if it is at hand)")
    add("--encoding", metavar="NAME", help="the file's encoding (default: detected)")
    add("--dry-run", action="store_true", help="print the cost, and write nothing")


def run(args: argparse.Namespace) -> int:
    _print(pages(args.file, **{flag: getattr(args, flag) for flag in _FLAGS}))
    return 0


def _print(result: Pages) -> None:
    where = f"in {result.out}" if result.out else "not written"
    counted = f"by the tokenizer of {result.tokenizer}" if result.tokenizer else "estimated, as no tokenizer is at hand"
    density = result.characters / result.image_tokens
    rows = [
        ["Pages", f"{len(result.sizes):,}", f"{where}; {result.font_size} px type"],
        ["Image tokens", f"{result.image_tokens:,}", f"for {result.model}; {density:.1f} characters each"],
        ["Text tokens", f"{result.text_tokens:,}", counted],
        ["Ratio", f"{result.ratio:.2f}", "text tokens for each image token"],
    ]
    if result.legend:
        rows.append(
            ["Legend tokens", f"{result.legend_tokens:,}", f"send {LEGEND} with the pages: it explains the marks"]
        )
    print_columns(rows, numbers=[1])
    for note in result.notes:
        print(note)
