"""Paths inside a repository."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path


def matching(paths: Iterable[str], pattern: str) -> list[str]:
    """As in a shell, `*` stays inside one folder, `**` spans folders, and neither matches a hidden name."""
    return sorted(path for path in paths if _matches(path.split("/"), pattern.removeprefix("./").split("/")))


def _matches(names: Sequence[str], patterns: Sequence[str]) -> bool:
    if not names or not patterns:
        return not names and not patterns
    visible = not names[0].startswith(".") or patterns[0].startswith(".")
    if patterns[0] == "**":
        rest = patterns[1:] or ["*"]
        return _matches(names, rest) or (visible and _matches(names[1:], patterns))
    return visible and fnmatchcase(names[0], patterns[0]) and _matches(names[1:], patterns[1:])


def stays_inside(path: str) -> bool:
    """Paths can come from data, and must not lead out of the repository."""
    return not Path(path).is_absolute() and ".." not in re.split(r"[/\\]", path)


def series(path: str) -> list[str]:
    """Every file of the series that a name such as test-00002-of-00004.parquet belongs to."""
    shard = re.fullmatch(r"(.*-)\d{5}(-of-(\d{5})\.\w+)", path)
    return [f"{shard[1]}{index:05d}{shard[2]}" for index in range(int(shard[3]))] if shard and int(shard[3]) else [path]
