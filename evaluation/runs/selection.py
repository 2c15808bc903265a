"""The configs that the names on a command line stand for."""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import UsageError
from ...release.manifest import Config, config_name
from ...release.patterns import is_pattern, matching_configs
from ...release.reader import Release
from ...tasks.registry import GROUPS

MODALITIES = ("text", "semi", "peap")


def find_configs(release: Release, names: Sequence[str], split: str = "test") -> list[Config]:
    """A name without a modality stands for all of them, and a group for those of its tasks that the release holds.

    Subsets of one task come back as one config.
    """
    if not names or not all(isinstance(name, str) for name in names):
        raise UsageError(f"the configs to ask are {names!r}. Name at least one, such as gsm8k_peap.")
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
    return configs


def variants_left_out(release: Release, names: Sequence[str], chosen: Sequence[Config]) -> list[str]:
    """A note for each task that was named without a modality, and has configs that the name does not reach."""
    known, asked = set(release.config_names()), {config.name for config in chosen}
    short = [name for name in names if name not in known and not is_pattern(name)]
    notes = []
    for task in dict.fromkeys(release.config(one).task for name in short for one in _meant(release, name)):
        configs = release.manifest.configs.values()
        if others := [config.name for config in configs if config.task == task and config.name not in asked]:
            notes.append(
                f"Not asked, as a name without a modality stands for one variant: {', '.join(others)}. "
                f"Name them too, or give the pattern '{task}_*'."
            )
    return notes


def _meant(release: Release, name: str) -> list[str]:
    known = set(release.config_names())
    if name in known:
        return [name]
    if is_pattern(name):
        return matching_configs(release, name)
    spelt_out = (f"{task}_{modality}" for task in GROUPS.get(name, [name]) for modality in MODALITIES)
    return [one for one in spelt_out if one in known] or [name]
