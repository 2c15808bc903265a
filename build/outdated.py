"""What a build leaves behind in the release that does not fit the new rows."""

from collections.abc import Iterator
from itertools import chain

from ..release.manifest import Config, Section, counted
from ..release.questions import QuestionSet, stored_hash, stored_hashes
from ..release.reader import Release
from ..tasks.base import Task


def outdated(release: Release, task: Task, built: Config) -> Iterator[str]:
    """A note for each thing that the user may want to build again."""
    # A training split from an earlier build could not know the test questions that arrive now.
    if len(built.splits) > 1 and all(part.split != "train" for part in task.parts):
        test = QuestionSet(stored_hashes(release, built, "test"))
        if shared := sum(question in test for question in stored_hashes(release, built, "train")):
            yield (
                f"The train split of {task.name} now holds {counted(shared, 'test question')}. "
                "Build the train split again to leave them out."
            )
    others = (config for config in release.manifest.configs.values() if config.task == task.name)
    if old := sorted(config.name for config in others if _holds_other_rows(release, config, built)):
        yield (
            f"These variants of {task.name} still hold the old rows: {', '.join(old)}. "
            "Build each again with its own style and prompt, or they cannot be compared with the new ones."
        )


def _holds_other_rows(release: Release, config: Config, built: Config) -> bool:
    ours = {(section.subset, section.split): section for section in built.sections}
    for theirs in config.sections:
        if (new := ours.get((theirs.subset, theirs.split))) is None:
            continue
        if config.task_version != built.task_version:
            return True
        # Other files may hold the same questions, as when only the prompt or the limit differs.
        if theirs.source_digest != new.source_digest:
            shorter = min(theirs, new, key=lambda section: section.rows)
            pairs = zip(_questions(release, theirs), _questions(release, new), strict=False)
            if (theirs.rows != new.rows and shorter.limit is None) or any(first != second for first, second in pairs):
                return True
    return False


def _questions(release: Release, section: Section) -> Iterator[tuple[object, ...]]:
    rows = chain.from_iterable(release.shard_rows(shard, ["id", "answers", "meta"]) for shard in section.shards)
    return ((row["id"], row["answers"], stored_hash(row)) for row in rows)
