"""Draws every setting before a model is asked, and tells what its pages cost."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import xxhash

from ...build.api import render
from ...build.result import BuildResult
from ...errors import SourceError, UsageError
from ...progress import log
from ...release.manifest import MANIFEST, Config
from ...release.reader import Release
from ...tasks.base import Task
from ...vision.profiles.profile import load_profile
from ..report.results import Result
from ..runs.settings import Asking
from .grid import Variant

USUAL_PROFILE = "qwen2.5-vl"


@dataclass(frozen=True)
class Drawn:
    variant: Variant
    config: Config
    text: Config | None
    sizes: list[list[tuple[int, int]]]  # of each row's images
    digest: str  # of all that the model is sent
    notes: Sequence[str] = ()


def check(task: Task, keywords: Mapping[str, Any]) -> None:
    """Raise what is wrong with the flags or the source, and write nothing."""
    _render(task, **keywords, dry_run=True).check()


def draw(task: Task, variants: Sequence[Variant], modality: str, keywords: Mapping[str, Any]) -> list[Drawn]:
    """Add each variant to the release. `keywords` are those of `render`."""
    drawn = []
    for number, variant in enumerate(variants, 1):
        log.info(f"Drawing {number} of {len(variants)}: {variant.label}")
        # A modality that is not asked would take time and might not fit the setting. One asked before must stay.
        wanted = {"text", modality, *_held(keywords["out"], variant)}
        narrowed = replace(task, modalities=[one for one in task.modalities if one in wanted])
        built = _render(narrowed, style=variant.style, **keywords)
        for cause in built.refused.values():
            raise UsageError(f"the setting {variant.label} cannot be drawn, and no model was asked. {cause}")
        for cause in built.missing.values():
            raise SourceError(cause)
        configs = {config.modality: config for config in built.configs}
        drawn.append(replace(_read(built.out, variant, configs[modality], configs.get("text")), notes=built.notes))
    return drawn


def find(release: Path, variant: Variant, modality: str) -> Drawn:
    """Return a variant as a sweep of format 1 drew it. Drawing it again would change the rows under its replies."""
    if not (config := _held(release, variant).get(modality)):
        raise UsageError(
            f"an earlier PixelWorld drew the pages in {release.parent}, and those of {variant.label} would not "
            "compare with them. Keep to the values that it holds, or give another --out."
        )
    configs = Release.open(release).manifest.configs.values()
    return _read(release, variant, config, next((one for one in configs if one.modality == "text"), None))


def twins(drawn: Sequence[Drawn]) -> Iterator[str]:
    """Yield notes on settings whose pages are the same. If all are, there is nothing to measure."""
    alike = defaultdict(list)
    for one in drawn:
        alike[one.digest].append(one.variant.label)
    if len(alike) == 1 and len(drawn) > 1:
        raise UsageError(
            f"every setting draws the very same pages, so no model was asked: {', '.join(drawn[0].variant.values)} "
            "changes nothing for these rows in this style. Vary another key, or change the base with --style or --set."
        )
    yield from (f"These settings draw the same pages: {'; '.join(same)}." for same in alike.values() if len(same) > 1)


def image_tokens(drawn: Sequence[Drawn], results: Sequence[Result], asking: Asking) -> tuple[list[float], str]:
    """Return the mean of each setting, and who counted them. One counter serves all, or they would not compare."""
    if not asking.profile and all(one.cost.image_tokens and not one.cost.image_tokens_estimated for one in results):
        return [one.per_row(one.cost.image_tokens) or 0.0 for one in results], "the model"
    known = asking.family or drawn[0].variant.style.profile
    profile = known or load_profile(USUAL_PROFILE)
    guessed = "" if known else f", as there is no profile for {asking.model} (--profile names its family)"
    return [fmean(map(profile.tokens, one.sizes)) for one in drawn], f"the {profile.name} profile{guessed}"


def _render(task: Task, **keywords: Any) -> BuildResult:
    """Render without printing a plan, since a sweep has up to 200 of them."""
    level = log.level
    log.setLevel("WARNING")
    try:
        return render(task, **keywords, replace=True)
    finally:
        log.setLevel(level)


def _held(release: Path, variant: Variant) -> dict[str, Config]:
    """Return the variant's configs that the release holds, by modality."""
    configs = Release.open(release).manifest.configs if (release / MANIFEST).exists() else {}
    return {one.modality: one for one in configs.values() if one.variant.endswith(variant.style.name)}


def _read(release: Path, variant: Variant, config: Config, text: Config | None) -> Drawn:
    sizes, sent = [], xxhash.xxh3_64()
    for row in Release.open(release).rows(config.name, "test", ["prompt", "images", "render"]):
        sizes.append([(width, height) for width, height in json.loads(row["render"]).get("sizes", ())])
        for part in (row["prompt"].encode(), *(image["bytes"] for image in row["images"])):
            sent.update(part)
    return Drawn(variant, config, text, sizes, sent.hexdigest())
