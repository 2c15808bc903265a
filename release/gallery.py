"""`pixelworld gallery`: one HTML file that shows a release, holds its pictures and loads nothing."""

import glob
import io
import itertools
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from ..commands import Count, OptionalPath, Settings, UserPath, command, setting
from ..errors import UsageError
from ..files import Outputs
from ..vision.masks import auto_mask
from ..vision.pictures import data_uri
from .manifest import Config, counted
from .reader import Release
from .sampling import pick_rows
from .schema import Row

GALLERY = "gallery.html"
TOKEN_SIZE = 28  # the side of one of Qwen2-VL's vision tokens, and of the mask's cells
_PICTURE_SIZE, _FRAME_SIZE = (1024, 1024), (256, 256)
_MASKED_PIXELS = 5_000_000
_UNSHOWN = ("blocks", "drawn", "sizes", "transcript")
_PLOTTED_ROWS = 1500  # of a config, evenly spaced
_EARLIER_OPENING = b'<!doctype html>\n<meta name="generator" content="PixelWorld gallery">\n'  # before ledgers


class GallerySettings(Settings):
    """The settings of `gallery`."""

    release: UserPath = setting("the release's folder", metavar="DIR", kw_only=False)
    rows: Count = setting("rows of each config, with at least one of each subset", default=4, metavar="N")
    out: OptionalPath = setting(f"the page to write (default: DIR/{GALLERY})", default=None, metavar="FILE")


@dataclass(frozen=True)
class _Image:
    uri: str
    width: int  # as stored, whatever the size shown
    height: int
    frame: bool
    blank_cells: str  # an SVG path over the cells that PEAP-Fast would prune
    blank_share: float | None


@dataclass(frozen=True)
class _Card:
    config: Config
    row: Row
    images: list[_Image]
    font: str
    settings: dict[str, str]


@command(GallerySettings)
def gallery(settings: GallerySettings) -> str:
    """Write a page that shows some rows of each config that has images, and say where it is."""
    import jinja2

    release = Release.open(settings.release)
    path = settings.out or release.root / GALLERY
    outputs = _outputs(path)
    configs = sorted(release.manifest.configs.values(), key=lambda config: (config.task, config.name))
    cards = [
        _card(config, row)
        for config in configs
        for _, row in pick_rows(release, [config], max(settings.rows, len(config.subsets)))
    ]
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    )
    page = template.render(
        sample=release.sample,
        gaps=release.manifest.gaps(),
        rows=sum(shard.rows for shard in release.manifest.shards()),
        configs=configs,
        cards=cards,
        plots=_plots(release, configs),
        filters={
            "task": sorted({card.config.task for card in cards}),
            "subset": sorted({card.row["subset"] for card in cards}),
            "modality": sorted({card.config.modality for card in cards}),
            "style": sorted({card.config.style["name"] for card in cards if card.config.style}),
            "config": sorted({card.config.name for card in cards}),
            "font": sorted({card.font for card in cards} - {""}),
        },
    )
    with outputs.rewriting():
        outputs.write(path.name, page)
    return f"Wrote a gallery of {counted(len(cards), 'row')}: {path.resolve()}"


def remove_gallery(folder: Path) -> None:
    """Delete a release's gallery, unless it is the user's own file or was edited."""
    if (folder / GALLERY).exists():
        with suppress(UsageError), _outputs(folder / GALLERY).rewriting():
            pass


def _outputs(path: Path) -> Outputs:
    return Outputs(
        path.parent, "gallery", [glob.escape(path.name)], lambda old: old.read_bytes().startswith(_EARLIER_OPENING)
    )


def _vision_tokens(sizes: list[list[int]]) -> int:
    return sum(-(-width // TOKEN_SIZE) * -(-height // TOKEN_SIZE) for width, height in sizes)


def _card(config: Config, row: Row) -> _Card:
    record, meta = json.loads(row["render"]), json.loads(row["meta"])
    frames = meta["frames"] if meta.get("video") else 0
    images = [
        _image(image["bytes"], drawn, index < frames)
        for index, (image, drawn) in enumerate(zip(row.pop("images"), record["drawn"], strict=True))
    ]
    settings = {key: value for key, value in record.items() if key not in _UNSHOWN}
    settings |= {"seed": config.seed, "vision tokens": _vision_tokens(record["sizes"])}
    return _Card(config, row, images, record.get("font", ""), {key: _words(v) for key, v in settings.items()})


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={item}" for key, item in value.items())
    return ", ".join(map(_words, value)) or "none" if isinstance(value, list) else str(value)


def _image(data: bytes, drawn: bool, frame: bool) -> _Image:
    """Our pages are shown byte for byte. Large source pictures are shrunk, to keep the page small."""
    image = Image.open(io.BytesIO(data))
    (width, height), kind = image.size, str(image.format).lower()
    path, share = "", None
    if not frame and width * height <= _MASKED_PIXELS:
        blank = ~auto_mask(image, TOKEN_SIZE // 2, 2)
        side = TOKEN_SIZE
        path = "".join(f"M{x * side} {y * side}h{side}v{side}h-{side}z" for y, x in zip(*blank.nonzero(), strict=True))
        share = float(blank.mean())
    bounds = _FRAME_SIZE if frame else _PICTURE_SIZE
    if not drawn and (width > bounds[0] or height > bounds[1]):
        image.thumbnail(bounds)
        file = io.BytesIO()
        image.convert("RGB").save(file, "JPEG", quality=85)
        kind, data = "jpeg", file.getvalue()
    return _Image(data_uri(kind, data), width, height, frame, path, share)


def _plots(release: Release, configs: Sequence[Config]) -> dict[str, str]:
    """Return each plot's description, and its picture as a URI."""
    sizes: dict[str, list[tuple[int, int]]] = defaultdict(list)
    tokens: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for config in configs:
        for split in config.splits:
            rows = release.rows(config.name, split, ["text", "render"])
            for row in itertools.islice(rows, 0, None, config.count(split) // _PLOTTED_ROWS + 1):
                if held := json.loads(row["render"]).get("sizes"):
                    sizes[config.task] += map(tuple, held)
                    tokens[config.task].append((max(len(row["text"]), 1), _vision_tokens(held)))
    return {
        "Page sizes": _scatter(sizes, "width (px)", "height (px)"),
        "Vision tokens against text length": _scatter(
            tokens, "characters of text", f"vision tokens ({TOKEN_SIZE} x {TOKEN_SIZE} px)"
        ),
    }


def _scatter(points: Mapping[str, Sequence[tuple[int, int]]], across: str, up: str) -> str:
    import matplotlib.style  # a build imports this module too
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    with matplotlib.style.context("default"):
        figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
        axes = figure.add_subplot(xscale="log", yscale="log", xlabel=across, ylabel=up)
        for index, (task, held) in enumerate(points.items()):
            # Crowded tasks lie underneath.
            look: dict[str, Any] = {
                "color": f"C{index % 10}",
                "marker": "o^s"[index // 10 % 3],
                "zorder": 2 + 1 / len(held),
            }
            axes.plot(*zip(*held, strict=True), linestyle="", markersize=3, alpha=0.55, label=task, **look)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:,.0f}")
            axis.set_minor_formatter("")
        axes.spines[["top", "right"]].set_visible(False)
        if points:
            figure.legend(loc="outside right upper", frameon=False, fontsize=8, markerscale=2)
        file = io.BytesIO()
        figure.savefig(file, format="png", metadata={"Software": None})
    return data_uri("png", file.getvalue())
