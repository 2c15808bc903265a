"""What a source must know about one repository, and the simplest kind: a folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from ..paths import matching, stays_inside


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
