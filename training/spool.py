"""Holds a training set's rows on disk while they are sampled and shuffled, so that memory stays flat.

It is a temporary SQLite file, which is gone when the process ends, even if that is killed.
"""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from ..errors import PixelWorldError
from ..release.reader import Release
from ..release.schema import Row
from ..tasks.reading import sample_rank
from .objectives import TrainingExample
from .sources import SourceRow

_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE candidates (config, subset, unit, source);
    CREATE TABLE picks (split, place, shard, id, pick);
    CREATE INDEX picks_by_shard ON picks (shard, id);
    CREATE TABLE images (shard, id, images, UNIQUE (shard, id));
"""
_SUBSETS_IN_TURN = """
    SELECT rowid FROM candidates WHERE config = ?
    ORDER BY row_number() OVER (PARTITION BY subset ORDER BY sample_rank(unit, ?), rowid), subset
"""


class Pick(NamedTuple):
    """One row of a training set."""

    config: str  # as the user named it
    source: SourceRow
    position: int  # of the source row, among all candidates
    number: int  # of the example, among those that the source row gives
    example: TrainingExample


class Spool:
    """The candidates, which are the rows that may be taken, the picks, and the picks' images."""

    def __init__(self, database: sqlite3.Connection) -> None:
        database.executescript(_TABLES)
        database.create_function("sample_rank", 2, lambda name, seed: sample_rank(name, int(seed)))
        self._run = database.execute

    def add_candidate(self, config: str, source: SourceRow) -> None:
        values = [config, source.columns["subset"], source.unit, pickle.dumps(source)]
        self._run("INSERT INTO candidates VALUES (?, ?, ?, ?)", values)

    def remove_candidate(self, position: int) -> None:
        self._run("DELETE FROM candidates WHERE rowid = ?", [position])

    def candidates(self, config: str, seed: int) -> Iterator[tuple[int, SourceRow]]:
        """Yield the config's rows with their positions. Each subset is a hash sample, and the subsets take turns."""
        for (position,) in self._run(_SUBSETS_IN_TURN, [config, str(seed)]):
            yield position, self._load("SELECT source FROM candidates WHERE rowid = ?", position)

    def add_pick(self, split: str, place: int | bytes, pick: Pick) -> None:
        values = [split, place, pick.source.shard.path, pick.source.columns["id"], pickle.dumps(pick)]
        self._run("INSERT INTO picks VALUES (?, ?, ?, ?, ?)", values)

    def picks(self, split: str) -> Iterator[Pick]:
        """Yield the split's rows in the order of their places."""
        for (rowid,) in self._run("SELECT rowid FROM picks WHERE split = ? ORDER BY place, rowid", [split]):
            yield self._load("SELECT pick FROM picks WHERE rowid = ?", rowid)

    def fetch_images(self, release: Release) -> None:
        """Copy the images of all picks from the release, reading each shard once."""
        for shard in release.manifest.shards():
            ids = {row_id for (row_id,) in self._run("SELECT id FROM picks WHERE shard = ?", [shard.path])}
            for row in release.shard_rows(shard, ["id", "images"], ids) if ids else ():
                self._run("INSERT INTO images VALUES (?, ?, ?)", [shard.path, row["id"], pickle.dumps(row["images"])])

    def images(self, source: SourceRow) -> list[Row]:
        """Return a pick's images: those that it was drawn again with, or else those that were fetched."""
        query = "SELECT images FROM images WHERE shard = ? AND id = ?"
        return list(source.columns.get("images") or self._load(query, source.shard.path, source.columns["id"]))

    def _load(self, query: str, *key: object) -> Any:
        return pickle.loads(self._run(query, key).fetchone()[0])


@contextmanager
def temporary_spool() -> Iterator[Spool]:
    try:
        with closing(sqlite3.connect("")) as database:
            yield Spool(database)
    except sqlite3.OperationalError as error:
        raise PixelWorldError(
            f"the rows could not be sorted in a temporary file ({error}). Set TMPDIR to a folder with room for them."
        ) from error
