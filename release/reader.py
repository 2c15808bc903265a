"""Reads a release, in flat memory and without `datasets`."""

import difflib
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import PixelWorldError, UsageError
from .manifest import MANIFEST, Config, Manifest, Shard
from .schema import COLUMNS, Row

__all__ = ["Config", "Release", "unknown_config"]


def unknown_config(name: str, known: Iterable[str], where: str) -> UsageError:
    nearest = difflib.get_close_matches(name.lower().replace("-", "_"), list(known), n=4, cutoff=0)
    return UsageError(f"there is no config {name!r} {where}. The nearest: {', '.join(nearest) or 'none'}.")


@dataclass(frozen=True)
class Release:
    root: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Release":
        root = Path(folder)
        if not (root / MANIFEST).is_file():
            raise UsageError(
                f"{root} is not a release: it has no {MANIFEST}. Build one with `pixelworld render --out {root}`; "
                "an unfinished build is finished by the same command, without --shard."
            )
        return cls(root, Manifest.read(root / MANIFEST))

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
        try:
            with pq.ParquetFile(path) as file:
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
            raise PixelWorldError(
                f"cannot read the shard {path}: {error}. If it is there, delete it; then repeat the "
                "`pixelworld render` command that built it."
            ) from error
