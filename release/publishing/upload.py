"""What of a release goes to the Hub, and in which order.

Shards go first, under new paths, while the old card still points at the old ones. One commit then switches the
manifest and the card. A journal in the repository lists the shards of ours that no manifest does, so that a run that
is cut short leaves nothing that a later one would take for someone else's.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import UsageError
from ...tasks.registry import TASKS
from ..card import CARD, is_our_card, make_card
from ..manifest import MANIFEST, Manifest, Shard
from ..reader import Release
from .hub_target import HubTarget

JOURNAL = ".pixelworld-upload.json"
FILES_A_COMMIT = 90  # the Hub advises about 100
BYTES_A_COMMIT = 10_000_000_000


@dataclass(frozen=True)
class Publication:
    root: Path
    manifest: Manifest
    texts: dict[str, bytes]  # the manifest and the card
    withheld: dict[str, str]  # the tasks that may not be redistributed, with their licences
    allow_partial: bool


@dataclass(frozen=True)
class Outcome:
    uploaded: int
    kept: int
    removed: int


def prepare(release: Release, repo: str, *, allow_sample: bool = False, allow_partial: bool = False) -> Publication:
    held = release.manifest
    if held.sample and not allow_sample:
        raise UsageError(
            f"{release.root} is the sample, not the benchmarks. Build a real release with `make render-all`, "
            "or publish this one with --allow-sample."
        )
    withheld = {name: info.licence for name, info in held.tasks.items() if not info.redistributable}
    # Why a task is missing may name the user's folders.
    manifest = replace(held, missing=dict.fromkeys(held.missing, "it was not built")).without(withheld)
    if not manifest.configs:
        raise UsageError(
            f"nothing in {release.root} may be redistributed ({', '.join(withheld) or 'it is empty'}). "
            "If the data is your own, convert it again with --licence NAME."
        )
    # The absence of a task that would be left out anyway makes nothing partial.
    lacking = {name: "it was not built" for name in held.missing if _redistributable(name)}
    if (gaps := replace(manifest, missing=lacking).gaps()) and not allow_partial:
        raise UsageError(
            f"{release.root} is partial: {'; '.join(gaps[:5])}{'; and more' if gaps[5:] else ''}. "
            "Build the rest, or publish it with --allow-partial."
        )
    texts = {MANIFEST: manifest.to_json().encode(), CARD: make_card(manifest, repo).encode()}
    return Publication(release.root, manifest, texts, withheld, allow_partial)


def _redistributable(task: str) -> bool:
    return task not in TASKS or TASKS[task].upstream.redistributable


def upload(publication: Publication, target: HubTarget, advance: Callable[[int], object]) -> Outcome:
    """`advance` hears how many more bytes are on the Hub."""
    present = target.open()
    ours = _our_files(publication, target, present)
    shards = publication.manifest.shards()
    fresh = [shard for shard in shards if present.get(shard.path) != shard.sha256]
    if foreign := [shard.path for shard in fresh if shard.path in present and shard.path not in ours]:
        raise UsageError(f"{target.repo} holds a file {foreign[0]} that PixelWorld did not upload. Move it away there.")
    advance(sum(shard.bytes for shard in shards) - sum(shard.bytes for shard in fresh))
    for batch in _batches(fresh):
        ours.update(shard.path for shard in batch)
        files: dict[str, Path | bytes] = {shard.path: publication.root / shard.path for shard in batch}
        target.commit(f"Add {len(batch)} shards", files | {JOURNAL: _journal(sorted(ours))}, [])
        advance(sum(shard.bytes for shard in batch))
    stale = sorted((ours & present.keys()) - {shard.path for shard in shards})
    _switch(publication, target, stale, has_journal=bool(fresh) or JOURNAL in present)
    return Outcome(len(fresh), len(shards) - len(fresh), len(stale))


def _our_files(publication: Publication, target: HubTarget, present: dict[str, str | None]) -> set[str]:
    """The shards that earlier runs uploaded. Refuses a repository in which publishing would lose something."""
    ours: set[str] = set()
    if CARD in present and not is_our_card(target.fetch(CARD).read_bytes()):
        raise UsageError(
            f"the {CARD} of {target.repo} was not written by PixelWorld, or was edited since. "
            "Rename or delete it there, or publish to another repository."
        )
    if MANIFEST in present:
        try:
            before = Manifest.read(target.fetch(MANIFEST))
        except UsageError as error:
            raise UsageError(
                f"the {MANIFEST} of {target.repo} is someone else's, or of a newer PixelWorld. "
                "Publish to another repository, or install a newer PixelWorld."
            ) from error
        if (lost := sorted(before.configs.keys() - publication.manifest.configs)) and not publication.allow_partial:
            raise UsageError(
                f"{target.repo} holds configs that this release lacks, and publishing would remove them: "
                f"{', '.join(lost)}. Build them too, or publish with --allow-partial."
            )
        ours.update(shard.path for shard in before.shards())
    if JOURNAL in present:
        try:
            ours.update(json.loads(target.fetch(JOURNAL).read_bytes())["shards"])
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(f"the {JOURNAL} of {target.repo} is damaged. Delete it there.") from error
    return ours


def _switch(publication: Publication, target: HubTarget, stale: Sequence[str], has_journal: bool) -> None:
    """Old shards go with the new card or after it, never before: the repository loads at every commit."""
    files: dict[str, Path | bytes] = dict(publication.texts)
    message = "Update the manifest and the card"
    while len(stale) > FILES_A_COMMIT:
        now, stale = stale[:FILES_A_COMMIT], stale[FILES_A_COMMIT:]
        target.commit(message, files | {JOURNAL: _journal(stale)}, now)
        files, message, has_journal = {}, "Remove old shards", True
    target.commit(message, files, [*stale, *[JOURNAL] * has_journal])


def _journal(paths: Sequence[str]) -> bytes:
    return json.dumps({"shards": paths}).encode()


def _batches(shards: Sequence[Shard]) -> list[list[Shard]]:
    batches: list[list[Shard]] = []
    for shard in shards:
        last = batches[-1] if batches else []
        if 0 < len(last) < FILES_A_COMMIT and sum(each.bytes for each in last) + shard.bytes <= BYTES_A_COMMIT:
            last.append(shard)
        else:
            batches.append([shard])
    return batches
