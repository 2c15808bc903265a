"""How well the patch masks find the renderer's own ink on real pages, and how long they take.

PIXELWORLD_TEST_DATA=DIR python -m bench.masks [--rows N] [--patch N] [--merge N]
"""

import argparse
import io
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PIL import Image

from pixelworld.renderers.rendering import render
from pixelworld.renderers.style import load_style
from pixelworld.tasks import reading
from pixelworld.tasks.base import Entry, Task
from pixelworld.tasks.registry import select
from pixelworld.tasks.sources.fetching import Source, open_source
from pixelworld.vision.masks import Mask, auto_mask, variance_mask

from .data import source_name

TASKS = ("glue", "superglue", "mmlu_pro", "arc", "gsm8k", "mbpp", "tablebench")
RULES = {"auto": auto_mask, "variance": variance_mask}
COLUMNS = "style, task, rule, pages, cells pruned, blank cells pruned, ink kept, inked cells kept, CPU ms a page"


def spread_entries(task: Task, source: Source, rows: int) -> Iterator[Entry]:
    """About `rows` test rows, shared equally among the subsets and evenly spaced within each."""
    parts = [part for part in task.parts if part.split == "test"]
    for part in parts:
        files = source.fetch(task, part, None)
        count = reading.count(task, part, files)
        for index in np.unique(np.linspace(0, count - 1, -(-rows // len(parts))).astype(int)).tolist():
            yield from filter(None, reading.entries(task, part, files, task.default_prompt, index, index + 1))


def stored_pages(entries: Sequence[Entry], style: str) -> Iterator[tuple[Image.Image, Mask]]:
    """Each page as decoded from its file, with the pixels that any ink touches."""
    for entry in entries:
        rendering = render(entry.example.view("peap").blocks, load_style(style), seed=0, key=entry.id)
        for data, ink in zip(rendering.encoded(), rendering.ink(), strict=True):
            page = Image.open(io.BytesIO(data))
            page.load()
            yield page, ink


def judge(rule: Callable[..., Mask], page: Image.Image, ink: Mask, patch: int, merge: int) -> Counter[str]:
    """A cell is blank if it holds no ink pixel at all. Ink is counted in pixels, however faint."""
    start = time.process_time_ns()
    keep = rule(page, patch, merge)
    elapsed = time.process_time_ns() - start
    side = patch * merge
    padded = np.pad(ink, [(0, -length % side) for length in ink.shape])
    inked = padded.reshape(len(keep), side, -1, side).sum(axis=(1, 3))
    return Counter(
        pages=1,
        nanoseconds=elapsed,
        cells=keep.size,
        pruned=int((~keep).sum()),
        blank=int((inked == 0).sum()),
        blank_pruned=int((inked[~keep] == 0).sum()),
        ink=int(inked.sum()),
        ink_kept=int(inked[keep].sum()),
    )


def table_line(labels: Sequence[str], tally: Counter[str]) -> str:
    inked_pruned = tally["pruned"] - tally["blank_pruned"]
    figures = (
        str(tally["pages"]),
        f"{tally['pruned'] / tally['cells']:.1%}",
        f"{tally['blank_pruned'] / max(tally['blank'], 1):.1%}",
        f"{tally['ink_kept'] / tally['ink']:.3%}",
        f"{1 - inked_pruned / (tally['cells'] - tally['blank']):.1%}",
        f"{tally['nanoseconds'] / tally['pages'] / 1e6:.2f}",
    )
    return f"| {' | '.join([*labels, *figures])} |"


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description="Judge the patch masks against the renderer's ink.")
    parser.add_argument("--rows", type=int, default=100, help="for each task")
    parser.add_argument("--patch", type=int, default=14)
    parser.add_argument("--merge", type=int, default=2)
    args = parser.parse_args(argv)
    source = open_source(source_name())
    entries = {task.name: list(spread_entries(task, source, args.rows)) for task in select(TASKS)}

    print(f"| {COLUMNS.replace(', ', ' | ')} |\n{'| --- ' * (COLUMNS.count(',') + 1)}|")
    for style in ("paper", "clean"):
        totals: dict[str, Counter[str]] = {name: Counter() for name in RULES}
        for task, rows in entries.items():
            tallies: dict[str, Counter[str]] = {name: Counter() for name in RULES}
            for page, ink in stored_pages(rows, style):
                for name, rule in RULES.items():
                    tallies[name].update(judge(rule, page, ink, args.patch, args.merge))
            print(table_line([style, task, "auto"], tallies["auto"]), flush=True)
            for name in RULES:
                totals[name].update(tallies[name])
        for name in RULES:
            print(table_line([style, "all", name], totals[name]))


if __name__ == "__main__":
    main(sys.argv[1:])
