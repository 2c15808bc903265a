"""Reads a release, in flat memory and without `datasets`."""

import difflib
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import PixelWorldError, UsageError
from ..tasks.cache import file_sha256
from .manifest import MANIFEST, Config, Manifest, Shard
from .schema import COLUMNS, Row

__all__ = ["Config", "DamagedShardError", "Release", "unknown_config"]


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
        """The same release, which checks each shard before it reads from it."""
        return replace(self, checks_hashes=True)

    def check(self, shard: Shard) -> None:
        """Parquet reads a damaged image without complaint. A file that passed is hashed again only if it changes."""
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
        """The split's rows in stored order; with `ids`, only those. `meta` and `render` stay JSON strings."""
        shards = self.config(config_name).shards(split)
        if unknown := [name for name in columns or () if name not in COLUMNS]:
            raise UsageError(f"there is no column {unknown[0]!r}. The columns: {', '.join(COLUMNS)}.")
        wanted = None if ids is None else frozenset(ids)
        return (row for shard in shards for row in self.shard_rows(shard, columns, wanted))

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


def _unreadable(path: Path, error: Exception) -> PixelWorldError:
    return PixelWorldError(
        f"cannot read the shard {path}: {error}. If it is there, delete it; then repeat the "
        "`pixelworld render` command that built it."
    )
