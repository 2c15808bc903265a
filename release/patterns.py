"""Configs named by a shell-style pattern, such as `glue_*_peap`."""

from fnmatch import fnmatchcase

from ..errors import UsageError
from .manifest import config_name
from .reader import Release


def is_pattern(name: str) -> bool:
    return any(character in name for character in "*?[")


def matching_configs(release: Release, pattern: str) -> list[str]:
    """The names that match, without the subsets of a config that matches whole."""
    found = {config.name: config for config in release.manifest.all_configs() if fnmatchcase(config.name, pattern)}
    if not found:
        raise UsageError(
            f"no config in {release.root} matches {pattern!r}. `pixelworld list {release.root}` shows them all."
        )
    return [
        name
        for name, config in found.items()
        if config.subset is None or config_name(config.task, None, config.variant, config.modality) not in found
    ]
