"""Draws every setting before a model is asked, and tells what its pages cost."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import xxhash

from ...build.api import render
from ...errors import SourceError, UsageError
from ...release.manifest import MANIFEST, Config
from ...release.reader import Release
from ...tasks.base import Task
from ...vision.profiles.lookup import find_profile, load_profile
from ...vision.profiles.profile import ModelProfile
from ..report.columns import Column
from ..report.costs import Cost
from .grid import Setting

USUAL_PROFILE = "qwen2.5-vl"


@dataclass(frozen=True)
class Drawn:
    setting: Setting
    config: Config
    text: Config | None
    sizes: dict[str, list[tuple[int, int]]]  # of each row's images, by id
    digest: str  # of all that the model is sent
    notes: list[str]

    def tokens(self, profile: ModelProfile, ids: Collection[str]) -> float:
        return fmean(profile.tokens(self.sizes[row_id]) for row_id in ids)


def check(task: Task, keywords: Mapping[str, Any]) -> None:
    """Raises what is wrong with the flags or the source, and writes nothing."""
    render(task, **keywords, dry_run=True).check()


def draw(task: Task, setting: Setting, modality: str, keywords: Mapping[str, Any]) -> Drawn:
    """`keywords` are those of `render`."""
    # A modality that is not asked would take time and might not fit the setting. One that was asked before must stay.
    held = Release.open(keywords["out"]).manifest.configs if (keywords["out"] / MANIFEST).exists() else {}
    wanted = {"text", modality, *(one.modality for one in held.values() if one.variant.endswith(setting.style.name))}
    narrowed = replace(task, modalities=[one for one in task.modalities if one in wanted])
    built = render(narrowed, style=setting.style, **keywords)
    for cause in built.refused.values():
        raise UsageError(f"the setting {setting.label} cannot be drawn, and no model was asked. {cause}")
    for cause in built.missing.values():
        raise SourceError(cause)
    configs = {config.modality: config for config in built.configs}
    sizes, sent = {}, xxhash.xxh3_64()
    for row in Release.open(built.out).rows(configs[modality].name, "test", ["id", "prompt", "images", "render"]):
        sizes[row["id"]] = [(width, height) for width, height in json.loads(row["render"]).get("sizes", ())]
        for part in (row["prompt"].encode(), *(image["bytes"] for image in row["images"])):
            sent.update(part)
    return Drawn(setting, configs[modality], configs.get("text"), sizes, sent.hexdigest(), built.notes)


def twins(drawn: Sequence[Drawn]) -> Iterator[str]:
    """Notes on settings whose pages are the same. If all are, there is nothing to measure."""
    alike = defaultdict(list)
    for one in drawn:
        alike[one.digest].append(one.setting.label)
    if len(alike) == 1 and len(drawn) > 1:
        raise UsageError(
            f"every setting draws the very same pages, so no model was asked: {', '.join(drawn[0].setting.values)} "
            "changes nothing for these rows in this style. Vary another key, or change the base with --style or --set."
        )
    yield from (f"These settings draw the same pages: {'; '.join(same)}." for same in alike.values() if len(same) > 1)


def image_tokens(
    drawn: Sequence[Drawn], columns: Sequence[Column], model: str, profile: ModelProfile | None
) -> tuple[list[float], str, list[str]]:
    """The mean of each setting, who counted them, and notes. One counter serves all, or they would not compare."""
    costs = [(Cost.of([*column.replies.values()]), len(column.replies)) for column in columns]
    if profile is None and all(cost.image_tokens and not cost.image_tokens_estimated for cost, _ in costs):
        return [(cost.image_tokens or 0) / replies for cost, replies in costs], "the model", []
    known = profile or find_profile(model) or drawn[0].setting.style.profile
    used = known or load_profile(USUAL_PROFILE)
    guessed = (
        f"There is no profile for {model}, so image tokens are counted as {used.name} would count them. "
        "--profile names the model's own family."
    )
    means = [one.tokens(used, column.rows) for one, column in zip(drawn, columns, strict=True)]
    return means, f"the {used.name} profile", [] if known else [guessed]
