"""Which rows a limit takes, and which a check or the gallery looks at. Both are the same on every run."""

import heapq
import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from ..tasks.reading import sample_rank
from .manifest import Config, Section
from .reader import Release
from .schema import Row

Item = TypeVar("Item")


def unit_name(row_id: str, subset: str, meta: Mapping[str, Any]) -> str:
    """Return the name of what is taken or left as a whole: a MultiRC question with its candidates, or else the row."""
    return json.dumps([subset, meta["group"]]) if "group" in meta else row_id


def hash_sample(named: Iterable[tuple[str, Item]], limit: int | None, seed: int) -> list[Item]:
    """Return `limit` of the items, or as few more as keep those of the last name together.

    Names are ranked by a hash with the seed. So the sample is the same in every modality and variant, and a larger
    one contains a smaller.
    """
    units: dict[str, list[Item]] = defaultdict(list)
    for name, item in named:
        units[name].append(item)
    chosen: list[Item] = []
    for name in sorted(units, key=lambda name: sample_rank(name, seed)):
        if limit is not None and len(chosen) >= limit:
            break
        chosen += units[name]
    return chosen


def sampled_ids(rows: Iterable[Mapping[str, Any]], limit: int | None, seed: int) -> set[str]:
    """Return the ids of a hash sample of each subset. The rows need `id`, `subset` and `meta`."""
    subsets: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for row in rows:
        subsets[row["subset"]].append((unit_name(row["id"], row["subset"], json.loads(row["meta"])), row["id"]))
    return {row_id for named in subsets.values() for row_id in hash_sample(named, limit, seed)}


def pick_rows(
    release: Release, configs: Sequence[Config], count: int, wanted: Callable[[Row], object] = bool
) -> Iterator[tuple[Config, Row]]:
    """Yield up to `count` whole rows, spread over configs and subsets.

    Their `render` record must be `wanted`; by default, they must have images.
    """

    def of_section(config: Config, section: Section) -> list[tuple[str, str, str]]:
        rows = release.section_rows([section], ["id", "render"])
        ids = (row["id"] for row in rows if wanted(json.loads(row["render"])))
        first = heapq.nsmallest(count, ids, key=lambda row_id: sample_rank(row_id, 0))
        return [(config.name, section.split, row_id) for row_id in first]

    by_config = (in_turn(of_section(config, section) for section in config.sections) for config in configs)
    picked = in_turn(by_config)[:count]
    for config in configs:
        for split in config.splits:
            if ids := {row_id for *place, row_id in picked if place == [config.name, split]}:
                yield from ((config, row) for row in release.rows(config.name, split, ids=ids))


def in_turn(groups: Iterable[Iterable[Item]]) -> list[Item]:
    """Return the first item of each group, then the second of each, and so on."""
    return [item for turn in itertools.zip_longest(*groups) for item in turn if item is not None]
