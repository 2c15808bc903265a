"""The solved examples that `--shots` puts before each question."""

from collections.abc import Collection

from ...errors import UsageError
from ...release.manifest import Config
from ...release.reader import Release
from .condition import Condition
from .journal import Record
from .sample import rank

SPLIT = "train"
_COLUMNS = ("id", "prompt", "images", "answer", "target", "meta", "render")


def choose_examples(
    release: Release, config: Config, subset: str, count: int, seed: int, asked: Collection[str]
) -> list[str]:
    """Ids from the subset's `train` rows, ranked by a hash as samples are, so every modality gets the same ones."""
    sections = [one for one in release.config(config.name).sections if (one.split, one.subset) == (SPLIT, subset)]
    ids = [row["id"] for one in sections for shard in one.shards for row in release.shard_rows(shard, ["id"])]
    ids = sorted(set(ids).difference(asked), key=lambda row_id: rank(row_id, seed))
    if len(ids) < count:
        raise UsageError(
            f"--shots {count} takes its examples from the train split, never from the rows that are asked, and "
            f"{config.only(subset).name if len(config.subsets) > 1 else config.name} has {len(ids)} such rows in "
            f"{release.root}. If the task has a train split, add it with `pixelworld render --splits test,train`."
        )
    return ids[:count]


def read_examples(release: Release, condition: Condition) -> dict[str, list[Record]]:
    """Each subset's examples, in order."""
    wanted = {row_id for subset in condition.subsets.values() for row_id in subset.examples}
    rows = {row["id"]: row for row in release.rows(condition.config, SPLIT, _COLUMNS, wanted)} if wanted else {}
    return {name: [rows[row_id] for row_id in subset.examples] for name, subset in condition.subsets.items()}
