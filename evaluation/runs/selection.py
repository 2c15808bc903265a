"""What a command names in a release: its configs, and the solved examples of --shots."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...errors import UsageError
from ...progress import log
from ...release.manifest import Config, config_name
from ...release.reader import Release, is_pattern, matching_configs
from ...tasks.reading import sample_rank
from ...tasks.registry import GROUPS

MODALITIES = ("text", "semi", "peap")


def find_configs(release: Release, names: Sequence[str], split: str = "test") -> list[Config]:
    """Return the configs that the names stand for. Subsets of one task come back as one config."""
    wanted: dict[str, set[str]] = {}
    for name in names:
        meant = [release.config(one) for one in _meant(release, name)]
        # A pattern or a group passes over what lacks the split, unless that is all there is.
        for config in [one for one in meant if split in one.splits] or meant:
            whole = config_name(config.task, None, config.variant, config.modality)
            wanted.setdefault(whole, set()).update(section.subset for section in config.sections_of(split))
    configs = []
    for whole, subsets in wanted.items():
        config = release.config(whole)
        configs.append(replace(config, sections=tuple(s for s in config.sections_of(split) if s.subset in subsets)))
    _note_other_variants(release, names, wanted)
    return configs


def _meant(release: Release, name: str) -> list[str]:
    if name in release.config_names():
        return [name]
    if is_pattern(name):
        return matching_configs(release, name)
    return [config.name for stem in GROUPS.get(name, [name]) for config in _with_modalities(release, stem)] or [name]


def _with_modalities(release: Release, stem: str) -> list[Config]:
    """Return each modality's config of this name, or else its variants, with the text that has their prompts."""
    variants = [config for config in release.manifest.all_configs() if _has_stem(config, stem)]
    chosen = []
    for modality in MODALITIES:
        own = [config for config in variants if config.modality == modality]
        chosen += [config for config in own if config.name == f"{stem}_{modality}"] or own
    prompts = {config.prompt for config in chosen}
    return [*(one for one in variants if one.modality == "text" and one.prompt in prompts), *chosen]


def _has_stem(config: Config, stem: str) -> bool:
    """Return whether `stem` is the config's task and subset, and perhaps the start of its variant."""
    whole = config_name(config.task, config.subset, "", "")
    return f"{stem}_".startswith(f"{whole}_") and config.name.startswith(f"{stem}_")


def _note_other_variants(release: Release, names: Sequence[str], asked: Collection[str]) -> None:
    short = [name for name in names if name not in release.config_names() and not is_pattern(name)]
    for task in dict.fromkeys(release.config(one).task for name in short for one in _meant(release, name)):
        configs = release.manifest.configs.values()
        if others := [config.name for config in configs if config.task == task and config.name not in asked]:
            log.warning(
                f"Not asked, as a name without a modality stands for one variant: {', '.join(others)}. "
                f"Name them too, or give the pattern '{task}_*'."
            )


def choose_examples(
    release: Release, config: Config, subset: str, count: int, seed: int, asked: Collection[str]
) -> list[str]:
    """Return ids of the subset's `train` rows, ranked by a hash as samples are, so every modality gets the same."""
    sections = [one for one in release.config(config.name).sections if (one.split, one.subset) == ("train", subset)]
    ids = [row["id"] for one in sections for shard in one.shards for row in release.shard_rows(shard, ["id"])]
    ids = sorted(set(ids).difference(asked), key=lambda row_id: sample_rank(row_id, seed))
    if len(ids) < count:
        raise UsageError(
            f"--shots {count} takes its examples from the train split, never from the rows that are asked, and "
            f"{config.only(subset).name if len(config.subsets) > 1 else config.name} has {len(ids)} such rows in "
            f"{release.root}. If the task has a train split, add it with `pixelworld render --splits test,train`."
        )
    return ids[:count]
