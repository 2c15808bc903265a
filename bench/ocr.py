"""Character errors when Tesseract reads GSM8K `paper` pages back, for every text face."""

import argparse
import os
import shutil
import subprocess

from rapidfuzz.distance import Levenshtein

from pixelworld.renderers.fonts.faces import CODE_FACES, TEXT_FACES
from pixelworld.renderers.rendering import render
from pixelworld.renderers.style import Style
from pixelworld.tables import Table
from pixelworld.tasks.base import Entry

from .data import real_rows


def tesseract(page: bytes) -> list[str]:
    command, environment = ["tesseract", "stdin", "stdout", "--psm", "6"], {**os.environ, "OMP_THREAD_LIMIT": "1"}
    return subprocess.run(command, input=page, env=environment, capture_output=True, check=True).stdout.decode().split()


def error_rate(entries: list[Entry], style: Style) -> float:
    errors = characters = 0
    for entry in entries:
        pages = render(entry.example.blocks, style, seed=0, key=entry.id).encoded()
        text = " ".join(entry.example.text.split())
        errors += Levenshtein.distance(" ".join(word for page in pages for word in tesseract(page)), text)
        characters += len(text)
    return errors / characters


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=40)
    parser.add_argument("--faces", nargs="+", default=TEXT_FACES + CODE_FACES)
    args = parser.parse_args(argv)
    if not shutil.which("tesseract"):
        print("OCR: skipped, as tesseract is not on PATH")
        return
    entries = real_rows("gsm8k").entries(0, args.rows)
    rows = ([face, f"{error_rate(entries, Style(fonts=(face,))):.2%}"] for face in args.faces)
    header = ["Face", f"Character errors on {len(entries)} rows"]
    print(Table(header, list(rows), "Legibility").markdown())


if __name__ == "__main__":
    main()
