"""Writes the gallery: one HTML file that holds its pictures and loads nothing."""

import os
from pathlib import Path

import jinja2

from ...errors import UsageError
from ..picking import pick_rows
from ..release import Release
from .cards import make_card
from .plots import make_plots

GALLERY = "gallery.html"
_OPENING = b'<!doctype html>\n<meta name="generator" content="PixelWorld gallery">'


def write_gallery(release: Release, path: Path, rows: int) -> int:
    """Show `rows` rows of each config that has images, and at least one of each subset. Returns how many in all."""
    _refuse_foreign_file(path)
    configs = sorted(release.manifest.configs.values(), key=lambda config: (config.task, config.name))
    cards = [
        make_card(config, row)
        for config in configs
        for _, row in pick_rows(release, [config], max(rows, len(config.subsets)))
    ]
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    )
    page = template.render(
        sample=release.sample,
        gaps=release.manifest.gaps(),
        rows=sum(shard.rows for shard in release.manifest.shards()),
        configs=configs,
        cards=cards,
        plots=make_plots(release, configs),
        filters={
            "task": sorted({card.config.task for card in cards}),
            "subset": sorted({card.row["subset"] for card in cards}),
            "modality": sorted({card.config.modality for card in cards}),
            "config": sorted({card.config.name for card in cards}),
            "font": sorted({card.font for card in cards} - {""}),
        },
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        scratch.write_bytes(_OPENING + b"\n" + page.encode())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
    return len(cards)


def _refuse_foreign_file(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(_OPENING)) == _OPENING:
                return
    if os.path.lexists(path):
        raise UsageError(f"{path} is in the way, and is not a gallery. Move it, or name another file with --out.")
