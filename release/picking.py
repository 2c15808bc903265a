"""Picks rows to look at: the same ones on every run, spread over configs and subsets."""

import heapq
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import xxhash

from .manifest import Config, Section
from .reader import Release
from .schema import Row

Item = TypeVar("Item")


def pick_rows(
    release: Release, configs: Sequence[Config], count: int, wanted: Callable[[Row], object] = bool
) -> Iterator[tuple[Config, Row]]:
    """Up to `count` whole rows whose `render` record is `wanted`; by default, those that have images."""

    def of_section(config: Config, section: Section) -> list[tuple[str, str, str]]:
        rows = (row for shard in section.shards for row in release.shard_rows(shard, ["id", "render"]))
        ids = (row["id"] for row in rows if wanted(json.loads(row["render"])))
        return [(config.name, section.split, row_id) for row_id in heapq.nsmallest(count, ids, key=_rank)]

    by_config = (_in_turn(of_section(config, section) for section in config.sections) for config in configs)
    picked = _in_turn(by_config)[:count]
    for config in configs:
        for split in config.splits:
            if ids := {row_id for *place, row_id in picked if place == [config.name, split]}:
                yield from ((config, row) for row in release.rows(config.name, split, ids=ids))


def _rank(row_id: str) -> int:
    return xxhash.xxh3_64_intdigest(row_id.encode())


def _in_turn(groups: Iterable[Sequence[Item]]) -> list[Item]:
    return [item for turn in itertools.zip_longest(*groups) for item in turn if item is not None]
