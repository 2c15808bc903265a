"""The test questions that a training split must leave out."""

import json
from collections.abc import Iterable, Iterator

import numpy as np

from .manifest import Config
from .reader import Release
from .schema import Row


class QuestionSet:
    """Question hashes at eight bytes each, since a copy travels with every training shard's job."""

    def __init__(self, hashes: Iterable[str]) -> None:
        self._sorted = np.unique(np.fromiter((int(value, 16) for value in hashes), np.uint64))

    def __contains__(self, question_hash: str) -> bool:
        value = np.uint64(int(question_hash, 16))
        place = self._sorted.searchsorted(value)
        return bool(place < len(self._sorted) and self._sorted[place] == value)


def stored_hashes(release: Release, config: Config, split: str) -> Iterator[str]:
    for shard in config.shards(split):
        yield from map(stored_hash, release.shard_rows(shard, ["meta"]))


def stored_hash(row: Row) -> str:
    return str(json.loads(row["meta"])["question_hash"])
