"""Takes a release's test questions out of the train splits that it holds already, without their sources.

Only the shards that hold one are written again, under a new name. They count once the manifest is replaced.
"""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace

import pyarrow as pa

from ..progress import log
from ..release.manifest import Manifest, Section, Shard, counted, digest
from ..release.questions import leaked_rows
from ..release.reader import Release, open_shard
from ..release.store import Store
from .estimate import shard_path
from .shard import ShardCounts, write_shard


def decontaminated(release: Release) -> Manifest:
    """Return the release's manifest, in which no train split holds a test question."""
    leaked, configs = leaked_rows(release), {}
    for name, config in release.manifest.configs.items():
        sections = (_section_without(release, section, leaked.get(section.content, [])) for section in config.sections)
        configs[name] = kept = replace(config, sections=tuple(sections))
        if lost := kept.changes().test_questions - config.changes().test_questions:
            log.warning(f"Took {counted(lost, 'test question')} out of the train split of {name}.")
    return replace(release.manifest, configs=configs)


def _section_without(release: Release, section: Section, ids: list[str]) -> Section:
    if not ids:
        return section
    fingerprint, unwanted, shards = digest(section.fingerprint, ids), set(ids), list(section.shards)
    for index, shard in enumerate(section.shards):
        if any(row["id"] in unwanted for row in release.shard_rows(shard, ["id"])):
            path = shard_path(f"{shard.path.rpartition('-')[0]}-{fingerprint}", index)
            shards[index] = _shard_without(release, shard, unwanted, path)
    return replace(section, content=digest(section.content, ids), fingerprint=fingerprint, shards=tuple(shards))


def _shard_without(release: Release, shard: Shard, ids: Collection[str], path: str) -> Shard:
    release.check(shard)  # or its damage would get a new hash
    tally = ShardCounts(unlabelled=shard.unlabelled, test_questions=shard.test_questions, damaged=shard.damaged)

    def row_groups() -> Iterator[pa.Table]:
        with open_shard(release.root / shard.path) as file:
            for group in map(file.read_row_group, range(file.num_row_groups)):
                kept = group.filter([row_id not in ids for row_id in group["id"].to_pylist()])
                tally.test_questions += len(group) - len(kept)
                for record in kept["render"].to_pylist():
                    tally.add_row(json.loads(record))
                if len(kept):
                    yield kept

    return write_shard(Store(release.root), path, row_groups(), tally)
