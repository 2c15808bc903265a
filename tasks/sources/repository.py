"""What a source must know about one repository, the paths inside it, and the simplest kind: a folder."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol


class Repository(Protocol):
    root: Path  # where fetched files lie
    revision: str
    description: str  # for messages

    def find(self, pattern: str) -> list[str]:
        """The paths that match a glob pattern, sorted."""

    def has(self, path: str) -> bool: ...

    def size(self, path: str) -> int:
        """The file's bytes, whether or not it is on this machine."""

    def is_local(self, path: str) -> bool: ...

    def check_access(self, paths: Sequence[str]) -> None:
        """Fail now if these files could not be fetched."""

    def peek(self, path: str) -> tuple[Sequence[str] | None, int | None]:
        """The columns and the row count of a file that is not local, as far as a small read tells them."""

    def fetch(self, paths: Sequence[str]) -> None: ...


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


class Folder:
    def __init__(self, root: Path, revision: str = "local") -> None:
        self.root, self.revision, self.description = root, revision, str(root)

    def find(self, pattern: str) -> list[str]:
        if not stays_inside(pattern):
            return []
        found = self.root.glob(f"{pattern}/*" if pattern.endswith("**") else pattern)
        return matching((path.relative_to(self.root).as_posix() for path in found if path.is_file()), pattern)

    def has(self, path: str) -> bool:
        return stays_inside(path) and (self.root / path).is_file()

    def size(self, path: str) -> int:
        return (self.root / path).stat().st_size

    def is_local(self, path: str) -> bool:
        return True

    def check_access(self, paths: Sequence[str]) -> None:
        """Reading a file tells whether it can be read."""

    def peek(self, path: str) -> tuple[Sequence[str] | None, int | None]:
        return None, None

    def fetch(self, paths: Sequence[str]) -> None:
        """The files are read where they lie."""
