"""The speed of the document, scan and handwriting styles, how much is typeset, and how well Tesseract reads them."""

import argparse
import shutil

from pixelworld.renderers.rendering import render
from pixelworld.renderers.style import load_style
from pixelworld.tables import Table
from pixelworld.tasks.base import Entry

from .clock import Clock
from .data import real_rows
from .ocr import error_rate

STYLES = ("paper", "document", "scan", "handwriting")
READ = ("document", "scan", "scan scan=2", "scan scan=3", "handwriting")
WARM_UP = 20


def speed(title: str, entries: list[Entry]) -> list[str]:
    """Return the CPU time from text to files. The styles take turns by row, so none meets a row that it has drawn."""
    clock = Clock()
    for index, entry in enumerate(entries):
        name = STYLES[index % len(STYLES)]
        with clock.measure(name if index >= WARM_UP else "start-up"):
            render(entry.example.blocks, load_style(name), seed=0, key=entry.id).encoded()
    return [title, *(f"{clock[name]:.1f} ({clock[name] / clock['paper']:.1f}x)" for name in STYLES)]


def typeset(problems: list[Entry]) -> list[str]:
    style = load_style("document")
    plain = [entry for entry in problems if "[asy]" not in entry.example.text]
    counts = [render(entry.example.blocks, style, seed=0, key=entry.id).record()["latex"] for entry in plain]
    whole = sum(not count["as_source"] for count in counts)
    return [
        str(len(plain)),
        f"{whole / len(plain):.1%}",
        *(f"{sum(each[key] for each in counts):,}" for key in counts[0]),
    ]


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=40, help="for Tesseract")
    count = parser.parse_args(argv).rows
    prose, problems = real_rows("gsm8k").entries(0, 500), real_rows("math500").entries(0, 500)
    rows = [speed("GSM8K", prose), speed("MATH-500", problems)]
    print(Table(["Task", *STYLES], rows, "Time per row by style", "In ms, and over the paper style's.").markdown())
    print(
        Table(
            ["Problems", "Wholly typeset", "Formulas set", "As source"], [typeset(problems)], "Typesetting"
        ).markdown()
    )
    if shutil.which("tesseract"):
        styles = {each: load_style(name, changes) for each in READ for name, *changes in [each.split()]}
        rows = [[name, f"{error_rate(prose[:count], style):.2%}"] for name, style in styles.items()]
        print(Table(["Style", f"Character errors on {count} rows"], rows, "Legibility by style").markdown())


if __name__ == "__main__":
    main()
