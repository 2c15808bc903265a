"""How many characters the dense style holds in a token, and how many of them Tesseract misreads."""

import argparse
import inspect
import io
import json.decoder
import random
import shutil
import string
import textwrap

from PIL import Image
from rapidfuzz.distance import Levenshtein

from pixelworld import image_tokens, render_text
from pixelworld.renderers.dense.marks import BLANKS, CUT, TOKEN
from pixelworld.renderers.style import load_style
from pixelworld.tables import Table

from .data import cut_into, prose
from .ocr import tesseract

MODEL, ENLARGEMENT = "qwen2.5-vl", 4
STYLE = load_style("dense", [f"model={MODEL}"])


def samples() -> dict[str, str]:
    chance = random.Random(0)
    words = iter(lambda: "".join(chance.choices(string.ascii_letters + string.digits, k=chance.randint(8, 20))), None)
    return {
        "Prose": "\n\n".join(prose()[:100]),
        "Code": "".join(map(inspect.getsource, (textwrap, json.decoder, random))),
        "Random identifiers": cut_into(words, 60_000, 1)[0],
    }


def error_rate(text: str) -> float:
    """Tesseract's alphabet lacks our marks, so whatever it reads for one counts as an error."""
    read: list[str] = []
    for page in render_text(text, style=STYLE).pages:
        large = page.resize((page.width * ENLARGEMENT, page.height * ENLARGEMENT), Image.Resampling.LANCZOS)
        large.save(file := io.BytesIO(), "PNG", compress_level=1)
        read += tesseract(file.getvalue())
    shown = "".join(word or BLANKS[blank] for word, _, blank in TOKEN.findall(text))
    if any(mark in shown for mark in (*BLANKS.values(), CUT)):
        # Spaces beside a mark mean nothing, so none is compared.
        return Levenshtein.distance("".join(read), shown) / len(shown)
    return Levenshtein.distance(" ".join(read), text) / len(text)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=3000, help="of each sample, for Tesseract")
    length = parser.parse_args(argv).characters
    rows = (
        [
            name,
            f"{len(text):,}",
            f"{len(text) / image_tokens(render_text(text, style=STYLE), MODEL):.1f}",
            f"{error_rate(text[:length].rstrip()):.1%}" if shutil.which("tesseract") else "no tesseract on PATH",
        ]
        for name, text in samples().items()
    )
    header = ["Text", "Characters", "Characters a token", "Tesseract's errors"]
    print(Table(header, list(rows), "The dense style").markdown())


if __name__ == "__main__":
    main()
