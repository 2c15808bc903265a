"""CPU time per row from source to Parquet, beside baselines that take turns with it in the same process."""

import argparse
import contextlib
import functools
import io
import runpy
import tempfile
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from pixelworld import RenderTransform, Table
from pixelworld.build.rows import RowMaker
from pixelworld.build.shard import Job, build_shard
from pixelworld.renderers.document import render
from pixelworld.renderers.fonts import load_face
from pixelworld.renderers.style import PRESETS
from pixelworld.tasks.base import Entry

from .data import Rows, real_rows

TEXTS = {"GSM8K": ("gsm8k", "main"), "MMLU-Pro": ("mmlu_pro", "physics"), "QQP": ("glue", "qqp")}
WARM_UP, SHARD_ROWS, SHARDS = 290, 250, 4
SLOW_ROWS = 10  # of each shard, for baselines that take a large part of a second

Baseline = Callable[[str, Path], object]


class Clock:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = Counter()  # type: ignore[assignment]
        self.rows: Counter[str] = Counter()

    @contextlib.contextmanager
    def measure(self, name: str, rows: int = 1) -> Iterator[None]:
        start = time.process_time()
        yield
        self.seconds[name] += time.process_time() - start
        self.rows[name] += rows

    def __getitem__(self, name: str) -> float:
        """Milliseconds a row."""
        return 1000 * self.seconds[name] / self.rows[name]


def build(rows: Rows, style: str, start: int, stop: int, folder: Path, modality: str = "peap") -> None:
    maker = RowMaker(modality=modality, prompt=rows.task.default_prompt, style=PRESETS[style], seed=0, sample=False)  # type: ignore[arg-type]
    path = f"{rows.task.name}-{style}-{start}.parquet"
    build_shard(Job(**rows._asdict(), maker=maker, start=start, stop=stop, path=path, row_bytes=0), folder)


@functools.cache
def pillow_font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(load_face(name).data), size, layout_engine=ImageFont.Layout.BASIC)


def draw_with_pillow(text: str, font: ImageFont.FreeTypeFont, padding: int, size: tuple[int, int]) -> None:
    """The plain way at its quickest: grey, no shaping, wrapping by character count, PNG level 1."""
    columns = int((size[0] - 2 * padding) / font.size * 1.9)
    wrapped = "\n".join(textwrap.fill(line, columns) for line in text.splitlines())
    page = Image.new("L", size, 255)
    ImageDraw.Draw(page).multiline_text((padding, padding), wrapped, fill=0, font=font)
    page.save(io.BytesIO(), "PNG", compress_level=1)


def run_baselines(entries: list[Entry], clock: Clock, other: Baseline | None, folder: Path) -> None:
    for entry in entries:
        rendering = render(entry.example.blocks, PRESETS["paper"], seed=0, key=entry.id)
        pages, record = rendering.pages, rendering.record()
        with clock.measure("jpeg"):
            for page in pages:
                page.save(io.BytesIO(), "JPEG", quality=85)
        font, size = pillow_font(record["font"], record["size"]), (record["width"], sum(p.height for p in pages))
        with clock.measure("pillow"):
            draw_with_pillow(entry.example.text, font, record["padding"], size)
    for entry in entries[:: len(entries) // SLOW_ROWS] if other else ():
        with clock.measure("other"):
            other(entry.example.text, folder / "other.png")  # type: ignore[misc]


def text_speed(title: str, rows: Rows, other: Baseline | None, folder: Path) -> None:
    for style in PRESETS:
        build(rows, style, 0, WARM_UP, folder)
    clock = Clock()
    for start in range(WARM_UP, WARM_UP + SHARDS * SHARD_ROWS, SHARD_ROWS):
        # Each style must meet rows that no other has left in the caches.
        style = list(PRESETS)[(start - WARM_UP) // SHARD_ROWS % 2]
        with clock.measure(style, SHARD_ROWS):
            build(rows, style, start, start + SHARD_ROWS, folder)
        baselines = Clock()
        run_baselines(rows.entries(start, start + SHARD_ROWS), baselines, other if style == "paper" else None, folder)
        for name in ("jpeg", "other") if style == "paper" else ("pillow",):
            clock.seconds[name] += baselines.seconds[name]
            clock.rows[name] += baselines.rows[name]
    paper, clean = clock["paper"], clock["clean"]
    print(f"{title}, paper: {paper:.2f} ms a row, {paper / clock['jpeg']:.2f}x JPEG alone ({clock['jpeg']:.2f} ms)")
    if other:
        print(f"{title}, paper: {clock['other'] / paper:.0f}x faster than --baseline ({clock['other']:.0f} ms)")
    pillow = clock["pillow"]
    print(f"{title}, clean: {clean:.2f} ms a row, {pillow / clean:.1f}x faster than Pillow ({pillow:.2f} ms)")


def table_speed(folder: Path) -> None:
    if not find_spec("dataframe_image"):
        print("Tables: skipped, as the tables extra is not installed")
        return
    import dataframe_image
    import pandas as pd

    rows, clock = real_rows("tablebench", "numerical_reasoning"), Clock()
    build(rows, "paper", 0, 100, folder, "semi")
    with clock.measure("native", 40):
        build(rows, "paper", 100, 140, folder, "semi")
    for index, entry in enumerate(rows.entries(99, 140)):
        (table,) = (block for block in entry.example.blocks if isinstance(block, Table))
        with clock.measure("library" if index else "start-up"):
            frame = pd.DataFrame(table.rows, columns=table.columns)
            dataframe_image.export(frame, io.BytesIO(), table_conversion="matplotlib", max_rows=-1, max_cols=-1)
    native, library = clock["native"], clock["library"]
    print(f"Tables: {native:.1f} ms a row, {library / native:.0f}x faster than dataframe_image ({library:.0f} ms)")


def transform_speed() -> None:
    transform, clock = RenderTransform(), Clock()
    texts = [entry.example.text for entry in real_rows("gsm8k").entries(0, 1000)]
    transform.set_epoch(1)
    for start in range(0, len(texts), 8):
        with clock.measure("pages", 0):
            pages = sum(map(len, transform({"text": texts[start : start + 8]})["images"]))
        clock.rows["pages"] += pages
    print(f"On the fly, GSM8K: {1000 / clock['pages']:.0f} pages a second on one core")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", metavar="FILE", help="a Python file whose draw(text, path) is another renderer")
    args = parser.parse_args(argv)
    other = runpy.run_path(args.baseline)["draw"] if args.baseline else None
    with tempfile.TemporaryDirectory() as folder:
        for title, (task, subset) in TEXTS.items():
            text_speed(title, real_rows(task, subset), other, Path(folder))
        table_speed(Path(folder))
    transform_speed()


if __name__ == "__main__":
    main()
