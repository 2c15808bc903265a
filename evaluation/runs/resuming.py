"""Whether a command may join what the run folder holds, and which of its replies still stand."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import xxhash

from ...errors import UsageError
from ...release.manifest import Config, digest
from ...release.reader import DamagedShardError, Release
from .condition import Condition
from .folder import REPLIES, RUN_FILE, Run
from .journal import Record
from .settings import RunSettings

_HASHED = ("id", "prompt", "images")


def resume(release: Release, settings: RunSettings) -> Run:
    """Return the run that the command goes on with, which is empty in a new folder. It writes nothing."""
    out = settings.out
    new = Run(root=out, model=settings.model, server=settings.server, release=str(release.root.resolve()))
    old = Run.open(out) if (out / RUN_FILE).exists() else new
    # What was never answered binds nothing, so a misspelt model does not spoil the folder.
    asked = {name: condition for name, condition in old.conditions.items() if old.was_asked(condition)}
    run = replace(old, conditions=asked, server=new.server, release=new.release) if asked else new
    run.name, run.parameters = settings.name or run.name, settings.parameters or run.parameters
    if run.lost_prompts:
        raise UsageError(
            f"{out} holds replies of a server that cut prompts or dropped images. Mend it, and give another --out."
        )
    if asked and (old.model, old.server is None) != (new.model, new.server is None):
        where = "run locally" if old.server is None else "through a server"
        raise UsageError(f"{out} holds replies of {old.model}, {where}. Give another --out for another model.")
    for condition in run.conditions.values():
        config = release.manifest.configs.get(condition.config)
        if config is None or not _holds_the_same_rows(release, config, run, condition):
            raise UsageError(
                f"{out} holds replies on another release: {condition.config} in {release.root} is "
                f"{'missing' if config is None else 'not the one that was asked'}. Give another --out; "
                f"`pixelworld report {out}` still works."
            )
    return run


def _holds_the_same_rows(release: Release, config: Config, run: Run, condition: Condition) -> bool:
    """Return whether the config is the one that was asked, or one with more rows, as after a higher --limit."""
    if all(fingerprint(config, condition.split, name) == was.fingerprint for name, was in condition.subsets.items()):
        return True
    replies = run.replies(condition)
    rows = release.rows(config.name, condition.split, _HASHED, replies) if condition.split in config.splits else ()
    same = [content_hash(row) == replies[row["id"]].get("content_hash") for row in rows]
    return bool(same) and all(same)


def check_settings(run: Run, old: Condition, new: Condition) -> None:
    """Refuse to ask a condition in another way than its replies were asked. Only the token limit may rise."""
    if old.max_tokens > new.max_tokens:
        difference = f"--max-tokens {old.max_tokens}, which can only be raised"
    elif old.system_prompt != new.system_prompt:
        difference = "no --system-prompt" if old.system_prompt is None else "another --system-prompt"
    elif old.processor != new.processor:
        difference = " ".join(f"--processor {option}" for option in old.processor) or "no --processor"
    elif old.request != new.request:
        fields = (f"--request {key}={json.dumps(value)}" for key, value in old.request.items())
        difference = " ".join(fields) or "no --request"
    elif old.boxes and old.boxes != new.boxes:
        difference = f"--boxes {old.boxes}"
    elif any(new.subsets.get(name, was).examples != was.examples for name, was in old.subsets.items()):
        difference = "other examples, which --seed and the release's train split decide"
    else:
        return
    raise UsageError(f"{run.root} holds {old.name} asked with {difference}. Keep to that, or give another --out.")


def fingerprint(config: Config, split: str, subset: str) -> str:
    return digest([s.fingerprint for s in config.sections if (s.split, s.subset) == (split, subset)])


def content_hash(row: Mapping[str, Any]) -> str:
    """Hash the row as it was read. Each reply keeps this, so that one to a damaged row is known after the repair."""
    hasher = xxhash.xxh3_64(row["prompt"].encode())
    for image in row["images"]:
        hasher.update(image["bytes"])
    return hasher.hexdigest()


def stale_replies(release: Release, condition: Condition, replies: Mapping[str, Record]) -> set[str]:
    """Return the ids of the replies that were given to something else than the row that the release holds."""
    hashes = {row_id: reply["content_hash"] for row_id, reply in replies.items() if "content_hash" in reply}
    rows = release.rows(condition.config, condition.split, _HASHED, hashes) if hashes else ()
    return {row["id"] for row in rows if content_hash(row) != hashes[row["id"]]}


def forget_unchecked(run: Run, release: Release, error: DamagedShardError) -> int:
    """Drop and count the replies of format 1 to a damaged shard's subset, which do not say what they answered."""
    forgotten = 0
    for condition in run.conditions.values():
        sections = release.config(condition.config).sections_of(condition.split)
        subsets = {section.subset for section in sections if error.shard in section.shards}
        sound = {row_id for row_id, row in run.rows(condition).items() if row["subset"] not in subsets}
        if subsets:
            replies = run.replies(condition).items()
            doubtful = {row_id for row_id, reply in replies if "content_hash" not in reply} - sound
            run.forget(condition, REPLIES, doubtful)
            forgotten += len(doubtful)
    return forgotten
