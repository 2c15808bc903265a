"""Reads a release, in flat memory and without `datasets`."""

import difflib
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import PixelWorldError, UsageError
from ..files import file_sha256
from .manifest import MANIFEST, Config, Manifest, Section, Shard, config_name
from .schema import COLUMNS, Row


class DamagedShardError(PixelWorldError):
    """A shard's bytes are not those that the manifest lists."""

    def __init__(self, root: Path, shard: Shard) -> None:
        super().__init__(root, shard)
        self.path, self.shard = root / shard.path, shard

    def __str__(self) -> str:
        return (
            f"the shard {self.path} is damaged: its SHA-256 is not the one in the manifest. Delete it, and repeat "
            "the `pixelworld render` or `convert` command that built it, or download it again."
        )


@contextmanager
def open_shard(path: Path) -> Iterator[pq.ParquetFile]:
    with pa.OSFile(os.fsencode(path)) as file:  # as bytes, since Arrow takes no other name that is not UTF-8
        yield pq.ParquetFile(file)


def unknown_config(name: str, known: Iterable[str], where: str) -> UsageError:
    nearest = difflib.get_close_matches(name.lower().replace("-", "_"), list(known), n=4, cutoff=0)
    return UsageError(f"there is no config {name!r} {where}. The nearest: {', '.join(nearest) or 'none'}.")


@dataclass(frozen=True)
class Release:
    root: Path
    manifest: Manifest
    checks_hashes: bool = False
    _sound: set[tuple[str, int, int]] = field(default_factory=set, compare=False, repr=False)

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Release":
        root = Path(folder)
        if not (root / MANIFEST).is_file():
            raise UsageError(
                f"{root} is not a release: it has no {MANIFEST}. Build one with `pixelworld render --out {root}`; "
                "an unfinished build is finished by the same command, without --shard."
            )
        return cls(root, Manifest.read(root / MANIFEST))

    def checked(self) -> "Release":
        """Return the same release, which checks each shard before it reads from it."""
        return replace(self, checks_hashes=True)

    def check(self, shard: Shard) -> None:
        """Raise if the shard is damaged, which Parquet would not notice. It is hashed again only if it changes."""
        path = self.root / shard.path
        try:
            status = path.stat()
            state = (shard.path, status.st_size, status.st_ctime_ns)
            if state not in self._sound and file_sha256(path) != shard.sha256:
                raise DamagedShardError(self.root, shard)
        except OSError as error:
            raise _unreadable(path, error) from error
        self._sound.add(state)

    @property
    def sample(self) -> bool:
        return self.manifest.sample

    def config_names(self, subsets: bool = True) -> list[str]:
        return [config.name for config in self.manifest.all_configs()] if subsets else list(self.manifest.configs)

    def config(self, name: str) -> Config:
        if name in self.manifest.configs:
            return self.manifest.configs[name]
        for config in self.manifest.all_configs():
            if config.name == name:
                return config
        raise unknown_config(name, self.config_names(), f"in {self.root}")

    def rows(
        self,
        config_name: str,
        split: str = "test",
        columns: Sequence[str] | None = None,
        ids: Collection[str] | None = None,
    ) -> Iterator[Row]:
        """Yield the split's rows in stored order; with `ids`, only those. `meta` and `render` stay JSON strings."""
        shards = self.config(config_name).shards(split)
        if unknown := [name for name in columns or () if name not in COLUMNS]:
            raise UsageError(f"there is no column {unknown[0]!r}. The columns: {', '.join(COLUMNS)}.")
        wanted = None if ids is None else frozenset(ids)
        return (row for shard in shards for row in self.shard_rows(shard, columns, wanted))

    def section_rows(self, sections: Iterable[Section], columns: Sequence[str]) -> Iterator[Row]:
        return (row for section in sections for shard in section.shards for row in self.shard_rows(shard, columns))

    def shard_rows(
        self, shard: Shard, columns: Sequence[str] | None = None, ids: Collection[str] | None = None
    ) -> Iterator[Row]:
        path = self.root / shard.path
        names = None if columns is None else list(columns)
        if self.checks_hashes:
            self.check(shard)
        try:
            with open_shard(path) as file:
                for group in range(file.num_row_groups):
                    if ids is None:
                        yield from file.read_row_group(group, names, use_threads=False).to_pylist()
                        continue
                    held = file.read_row_group(group, ["id"], use_threads=False)["id"].to_pylist()
                    if places := [place for place, row_id in enumerate(held) if row_id in ids]:
                        table = file.read_row_group(group, names, use_threads=False)
                        for place in places:
                            yield from table.slice(place, 1).to_pylist()
        except (OSError, pa.ArrowException, UnicodeDecodeError) as error:
            raise _unreadable(path, error) from error


def is_pattern(name: str) -> bool:
    return any(character in name for character in "*?[")


def matching_configs(release: Release, pattern: str) -> list[str]:
    """Return the names that match, without the subsets of a config that matches whole."""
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


def _unreadable(path: Path, error: Exception) -> PixelWorldError:
    return PixelWorldError(
        f"cannot read the shard {path}: {error}. If it is there, delete it; then repeat the "
        "`pixelworld render` command that built it."
    )
