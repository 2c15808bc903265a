"""Writes the gallery: one HTML file that holds its pictures and loads nothing."""

import os
from pathlib import Path

import jinja2

from ...errors import UsageError
from ..reader import Release
from ..sampling import pick_rows
from .cards import make_card
from .file import is_gallery, save
from .plots import make_plots


def write_gallery(release: Release, path: Path, rows: int) -> int:
    """Show `rows` rows of each config that has images, and at least one of each subset. Returns how many in all."""
    if os.path.lexists(path) and not is_gallery(path):
        raise UsageError(f"{path} is in the way, and is not a gallery. Move it, or name another file with --out.")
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
    save(path, page)
    return len(cards)
