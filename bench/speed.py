"""CPU time per row from source to Parquet, beside baselines that take turns with it in the same process."""

import argparse
import functools
import io
import itertools
import runpy
import tempfile
import textwrap
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from pixelworld import RenderTransform, Table
from pixelworld.build.estimate import row_bytes
from pixelworld.build.rows import RowMaker
from pixelworld.build.shard import Job, build_shard
from pixelworld.renderers.fonts.faces import FALLBACK_FACES
from pixelworld.renderers.fonts.loading import load_face
from pixelworld.renderers.rendering import render
from pixelworld.renderers.style import PRESETS
from pixelworld.tables import Table as Results
from pixelworld.tasks import reading
from pixelworld.tasks.base import Entry, Modality
from pixelworld.tasks.prompts import Wording
from pixelworld.tasks.registry import TASKS

from .clock import Clock
from .data import Rows, real_rows

MMLU_PRO_SUBSETS = [part.subset for part in TASKS["mmlu_pro"].parts][::5]
TEXTS = {"GSM8K": ("gsm8k", ["main"]), "MMLU-Pro": ("mmlu_pro", MMLU_PRO_SUBSETS), "QQP": ("glue", ["qqp"])}
MOST_ROWS, SHARD_ROWS = 1320, 330  # of a subset; of a turn
SLOW_BASELINE_ROWS = 50  # of a task, evenly spaced, for one that takes a large part of a second
PILLOW_STEP = 5

STYLES = ("paper", "clean")

Baseline = Callable[[str, Path], object]


def build(rows: Rows, style: str, start: int, stop: int, folder: Path, modality: Modality = "peap") -> None:
    maker = RowMaker(modality=modality, prompt=rows.task.default_prompt, style=PRESETS[style], seed=0, sample=False)
    path, size = f"{rows.task.name}-{rows.part.subset}-{start}.parquet", row_bytes(rows.task, modality, PRESETS[style])
    build_shard(
        Job(
            **rows._asdict(),
            maker=maker,
            wording=Wording(maker.prompt),
            indices=range(start, stop),
            path=path,
            row_bytes=size,
        ),
        folder,
    )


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


def paper_baselines(entries: list[Entry], clock: Clock, other: Baseline | None, step: int, folder: Path) -> None:
    for entry in entries:
        pages = render(entry.example.blocks, PRESETS["paper"], seed=0, key=entry.id).pages
        with clock.measure("jpeg"):
            for page in pages:
                page.save(io.BytesIO(), "JPEG", quality=85)
    if other:
        for entry in entries[::step]:
            with clock.measure("other"):
                other(entry.example.text, folder / "other.png")


def clean_baseline(entries: list[Entry], clock: Clock) -> None:
    for entry in entries:
        record = render(entry.example.blocks, PRESETS["clean"], seed=0, key=entry.id).record()
        font, height = pillow_font(record["font"], record["size"]), sum(height for _, height in record["sizes"])
        with clock.measure("pillow"):
            draw_with_pillow(entry.example.text, font, record["padding"], (record["width"], height))


def text_speed(title: str, parts: list[Rows], other: Baseline | None, folder: Path) -> list[str]:
    """The styles take turns by shard, so that neither meets rows that the other has left in the caches."""
    clock, styles = Clock(), itertools.cycle(STYLES)
    counts = [min(reading.count(*rows), MOST_ROWS) for rows in parts]
    step = max(sum(counts) // len(STYLES) // SLOW_BASELINE_ROWS, 1)
    for rows, count in zip(parts, counts, strict=True):
        for start in range(0, count, SHARD_ROWS):
            stop, style = min(start + SHARD_ROWS, count), next(styles)
            with clock.measure(style, stop - start):
                build(rows, style, start, stop, folder)
            if style == "paper":
                paper_baselines(rows.entries(start, stop), clock, other, step, folder)
            else:
                clean_baseline(rows.entries(start, stop)[::PILLOW_STEP], clock)
    paper, clean = clock["paper"], clock["clean"]
    against_other = [f"{clock['other'] / paper:.0f}x"] if other else []
    ratios = f"{paper / clock['jpeg']:.2f}x", f"{clock['pillow'] / clean:.1f}x"
    return [title, f"{paper:.2f}", ratios[0], f"{clean:.2f}", ratios[1], *against_other]


def table_speed(folder: Path) -> str:
    if not find_spec("dataframe_image"):
        return "skipped, as the tables extra is not installed"
    import dataframe_image
    import pandas as pd

    warnings.filterwarnings("ignore", "Glyph .* missing")  # the library's own font has no CJK
    rows, clock = real_rows("tablebench", "numerical_reasoning"), Clock()
    build(rows, "paper", 0, 100, folder, "semi")
    with clock.measure("native", 100):
        build(rows, "paper", 100, 200, folder, "semi")
    for index, entry in enumerate(rows.entries(99, 200)[::4]):
        (table,) = (block for block in entry.example.blocks if isinstance(block, Table))
        with clock.measure("library" if index else "start-up"):
            frame = pd.DataFrame(table.rows, columns=table.columns)
            dataframe_image.export(frame, io.BytesIO(), table_conversion="matplotlib", max_rows=-1, max_cols=-1)
    native, library = clock["native"], clock["library"]
    return f"{native:.1f} ms a row, {library / native:.0f}x as fast as `dataframe_image`"


def transform_speed() -> str:
    transform, clock = RenderTransform(), Clock()
    texts = [entry.example.text for entry in real_rows("gsm8k").entries(0, 1000)]
    transform.set_epoch(1)
    for start in range(0, len(texts), 8):
        with clock.measure("pages", 0):
            pages = sum(map(len, transform({"text": texts[start : start + 8]})["images"]))
        clock.rows["pages"] += pages
    return f"{1000 / clock['pages']:.0f} pages a second on one core"


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", metavar="FILE", help="a Python file whose draw(text, path) is another renderer")
    args = parser.parse_args(argv)
    other = runpy.run_path(args.baseline)["draw"] if args.baseline else None
    with tempfile.TemporaryDirectory() as folder:
        # Start-up, set aside: loading fonts, and filling the caches as a worker does in its first seconds.
        for font in FALLBACK_FACES:
            load_face(font)
        build(real_rows("arc", "easy"), "paper", 0, 2000, Path(folder))
        header = ["Task", "`paper`, ms a row", "Over its JPEG encoding", "`clean`, ms a row", "Speed over Pillow's"]
        rows = (
            text_speed(title, [real_rows(task, subset) for subset in subsets], other, Path(folder))
            for title, (task, subsets) in TEXTS.items()
        )
        print(
            Results(
                header + ["`paper`'s speed over the baseline's"] * bool(other), list(rows), "Time per row"
            ).markdown()
        )
        others = [["Tables", table_speed(Path(folder))], ["`RenderTransform`", transform_speed()]]
        print(Results(["Work", "Result"], others, "Tables, and drawing on the fly").markdown())


if __name__ == "__main__":
    main()
