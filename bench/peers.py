"""CPU time from text to PNG, beside Skia and Pango. All draw equal pages, in turns, and share our PNG writer."""

import argparse
import io
import random
from collections.abc import Sequence

import numpy as np
from PIL import Image

from pixelworld import Style, render_text
from pixelworld.renderers.fonts.faces import FALLBACK_FACES
from pixelworld.renderers.fonts.loading import load_face
from pixelworld.renderers.painting import encode
from pixelworld.tables import Table

from .clock import Clock
from .data import column, cut_into, prose
from .engines import FONT, Pango, Skia

PADDING, DENSE_CHARACTERS = 10, 18_000
PLAIN = {"fonts": (FONT,), "padding": PADDING, "noises": (), "format": "png"}
SHORT = Style(**PLAIN, font_size=18, width=768, height=256)
DENSE = Style(**PLAIN, font_size=9, width=1024, max_height=1536)


def identifiers(count: int) -> list[str]:
    """Pages of hexadecimal words of 8 to 40 characters, none of which comes twice."""
    chance = random.Random(0)
    return cut_into(iter(lambda: chance.randbytes(chance.randint(4, 20)).hex(), None), DENSE_CHARACTERS, count)


def last_inked_row(png: bytes) -> int:
    return int(np.flatnonzero(np.asarray(Image.open(io.BytesIO(png))).min(axis=1) < 255)[-1])


def compare(title: str, texts: Sequence[str], style: Style, turn: int) -> list[str]:
    """No text is drawn twice by one contender. The first fifth warms the caches, and is not counted."""
    size, peers = style.font_size[0], {}
    for peer in (Skia, Pango):
        try:
            peers[peer.__name__] = peer(size, round(size * style.line_height), PADDING)
        except (ImportError, OSError) as error:
            print(f"{title}: {peer.__name__} is skipped ({error}); {peer.missing}")
    clock, warm = Clock(), Clock()
    for start in range(0, len(texts), turn):
        batch, timer = texts[start : start + turn], clock if start >= len(texts) // 5 else warm
        with timer.measure("ours", len(batch)):
            ours = [render_text(text, style=style).encoded()[0] for text in batch]
        sizes = [Image.open(io.BytesIO(png)).size for png in ours]
        for name, engine in peers.items():
            with timer.measure(name, len(batch)):
                theirs = [encode(engine.draw(text, *page), "png", 0) for text, page in zip(batch, sizes, strict=True)]
            if abs(last_inked_row(theirs[0]) - last_inked_row(ours[0])) > 3 * size:
                raise SystemExit(f"{name} did not draw the page that we did, so the times would mean nothing.")
    speeds = (f"{clock[name] / clock['ours']:.2f}x" if name in peers else "skipped" for name in ("Skia", "Pango"))
    return [title, f"{clock['ours']:.2f}", *speeds]


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=50, help="dense pages, with 25 short ones for each")
    count = parser.parse_args(argv).pages
    for font in FALLBACK_FACES:  # start-up; the peers have no fallback, and draw boxes
        load_face(font)
    rows = [
        compare("Short", column("gsm8k", "main", "question")[: 25 * count], SHORT, 25),
        compare("Dense", cut_into(iter(" ".join(prose()).split()), DENSE_CHARACTERS, count), DENSE, 2),
        compare("Random identifiers", identifiers(count), DENSE, 2),
    ]
    header = ["Pages", "ms a page", "Our speed over Skia's", "Over Pango's"]
    print(Table(header, rows, "Beside Skia and Pango").markdown())


if __name__ == "__main__":
    main()
