"""`pixelworld publish`: what of a release goes to the Hugging Face Hub, and in which order.

Shards go first, under new paths, while the old card still points at the old ones. One commit then switches the
manifest and the card. A journal in the repository lists the shards of ours that no manifest does, so that a run that
is cut short leaves nothing that a later one would take for someone else's.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from ..commands import UserPath, command, setting
from ..errors import PixelWorldError, UsageError
from ..files import scratch_folder
from ..progress import Watched, log
from ..tables import Table, file_size
from ..tasks.registry import TASKS
from ..tasks.sources.hub_client import (
    REQUEST_SECONDS,
    TOKEN_ADVICE,
    RateLimitError,
    Waiter,
    describe_error,
    http_status,
)
from .card import CARD, is_our_card, make_card
from .manifest import MANIFEST, Manifest, Shard
from .reader import Release
from .verify import check_release

JOURNAL = ".pixelworld-upload.json"
FILES_A_COMMIT = 90  # the Hub advises about 100
BYTES_A_COMMIT = 10_000_000_000

Result = TypeVar("Result")


class PublishSettings(Watched):
    """The settings of `publish`."""

    release: UserPath = setting("the release's folder", metavar="DIR", kw_only=False)
    repo: str = setting("the Hub data set, which is created if need be", metavar="OWNER/NAME")
    private: bool = setting("create the data set as a private one", default=False)
    allow_sample: bool = setting("publish the sample", default=False)
    allow_partial: bool = setting("publish although rows or tasks are missing", default=False)
    dry_run: bool = setting("list the files and their sizes, and upload nothing", default=False)

    def check(self) -> None:
        try:
            validate_repo_id(self.repo)
            self.repo.index("/")
        except ValueError as error:
            raise UsageError(f"--repo takes OWNER/NAME, such as me/pixelworld, not {self.repo!r}.") from error


class _Repository:
    """The data set on the Hub. The token stays with `huggingface_hub`."""

    def __init__(self, repo: str, scratch: Path, private: bool) -> None:
        self.repo, self._scratch, self._private, self._waiter = repo, scratch, private, Waiter()
        self._api = HfApi()
        self.url = f"{self._api.endpoint}/datasets/{repo}"

    def open(self) -> dict[str, str | None]:
        """Create the repository if need be. Return its files, each with its SHA-256 if the Hub knows it."""
        if not get_token():
            raise UsageError(f"publishing needs a Hub token with write access: {TOKEN_ADVICE}.")
        self._ask(lambda: self._api.create_repo(self.repo, repo_type="dataset", private=self._private, exist_ok=True))
        info = self._ask(lambda: self._api.dataset_info(self.repo, expand=["private"], timeout=REQUEST_SECONDS))
        if self._private and not info.private:
            raise UsageError(f"{self.repo} exists and is public. Make it private on the Hub, or leave out --private.")
        tree = self._ask(lambda: list(self._api.list_repo_tree(self.repo, repo_type="dataset", recursive=True)))
        return {file.path: file.lfs.sha256 if file.lfs else None for file in tree if isinstance(file, RepoFile)}

    def fetch(self, path: str) -> Path:
        return Path(
            self._ask(lambda: self._api.hf_hub_download(self.repo, path, repo_type="dataset", cache_dir=self._scratch))
        )

    def commit(self, message: str, files: Mapping[str, Path | bytes], removed: Sequence[str]) -> None:
        def request() -> object:
            operations: list[CommitOperation] = [CommitOperationAdd(path, content) for path, content in files.items()]
            operations += map(CommitOperationDelete, removed)
            return self._api.create_commit(self.repo, operations, commit_message=message, repo_type="dataset")

        self._ask(request)

    def _ask(self, request: Callable[[], Result]) -> Result:
        try:
            with self._waiter.listening(bars=True):
                return self._waiter.persist(request)
        except RateLimitError as error:
            raise PixelWorldError(f"publishing to {self.url} stopped: {error}; what is uploaded is kept.") from None
        except Exception as error:  # the client, its HTTP library and its storage each have their own
            remedy = (
                f"Use a token that may write there: {TOKEN_ADVICE}."
                if http_status(error) in (401, 403)
                else "Check the connection and run the command again; what is uploaded is kept."
            )
            raise PixelWorldError(f"publishing to {self.url} failed ({describe_error(error)}). {remedy}") from None


@command(PublishSettings)
def publish(settings: PublishSettings) -> str:
    """Verify a release, upload what may be redistributed, and say what was done."""
    release = Release.open(settings.release)
    manifest = _public_manifest(release, settings)
    check_release(release, settings.progress)
    if not is_our_card((release.root / CARD).read_bytes()):
        log.info(f"Your edits to {release.root / CARD} are not published: the card is made anew from the manifest.")
    for task, info in release.manifest.tasks.items():
        if task not in manifest.tasks:
            log.info(f"Leaving out {task}, which may not be redistributed (licence: {info.licence}).")
    texts = {MANIFEST: manifest.to_json().encode(), CARD: make_card(manifest, settings.repo).encode()}
    if settings.dry_run:
        sizes = {shard.path: shard.bytes for shard in manifest.shards()} | {
            path: len(data) for path, data in texts.items()
        }
        listing = Table([], [[path, file_size(size)] for path, size in sizes.items()])
        return f"{listing}\nWould publish {len(sizes):,} files, {file_size(sum(sizes.values()))}, to {settings.repo}."
    with scratch_folder() as scratch:
        return _upload(manifest, texts, _Repository(settings.repo, scratch, settings.private), settings)


def _public_manifest(release: Release, settings: PublishSettings) -> Manifest:
    """Return the manifest without the tasks that may not be redistributed, or refuse the release."""
    held = release.manifest
    if held.sample and not settings.allow_sample:
        raise UsageError(
            f"{release.root} is the sample, not the benchmarks. Build a real release with `make render-all`, "
            "or publish this one with --allow-sample."
        )
    withheld = [name for name, info in held.tasks.items() if not info.redistributable]
    # Why a task is missing may name the user's folders.
    manifest = replace(held, missing=dict.fromkeys(held.missing, "it was not built")).without(withheld)
    if not manifest.configs:
        raise UsageError(
            f"nothing in {release.root} may be redistributed ({', '.join(withheld) or 'it is empty'}). "
            "If the data is your own, convert it again with --licence NAME."
        )
    # The absence of a task that would be left out anyway makes nothing partial.
    lacking = {name: "it was not built" for name in held.missing if _redistributable(name)}
    if (gaps := replace(manifest, missing=lacking).gaps()) and not settings.allow_partial:
        raise UsageError(
            f"{release.root} is partial: {'; '.join(gaps[:5])}{'; and more' if gaps[5:] else ''}. "
            "Build the rest, or publish it with --allow-partial."
        )
    return manifest


def _redistributable(task: str) -> bool:
    return task not in TASKS or TASKS[task].upstream.redistributable


def _upload(manifest: Manifest, texts: Mapping[str, bytes], target: _Repository, settings: PublishSettings) -> str:
    present = target.open()
    ours = _our_files(manifest, target, present, settings.allow_partial)
    shards = manifest.shards()
    fresh = [shard for shard in shards if present.get(shard.path) != shard.sha256]
    if foreign := [shard.path for shard in fresh if shard.path in present and shard.path not in ours]:
        raise UsageError(f"{target.repo} holds a file {foreign[0]} that PixelWorld did not upload. Move it away there.")
    uploaded = 0
    for batch in _batches(fresh):
        ours.update(shard.path for shard in batch)
        files: dict[str, Path | bytes] = {shard.path: settings.release / shard.path for shard in batch}
        target.commit(f"Add {len(batch)} shards", files | {JOURNAL: _journal(sorted(ours))}, [])
        settings.progress("shards uploaded", uploaded := uploaded + len(batch), len(fresh))
    stale = sorted((ours & present.keys()) - {shard.path for shard in shards})
    _switch(texts, target, stale, has_journal=bool(fresh) or JOURNAL in present)
    return (
        f"Published {target.url}: {len(fresh):,} shards uploaded, {len(shards) - len(fresh):,} already there, "
        f"{len(stale):,} old ones removed."
    )


def _our_files(
    manifest: Manifest, target: _Repository, present: Mapping[str, str | None], allow_partial: bool
) -> set[str]:
    """Return the shards that earlier runs uploaded. Refuse a repository in which publishing would lose something."""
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
        if (lost := sorted(before.configs.keys() - manifest.configs)) and not allow_partial:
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


def _switch(texts: Mapping[str, bytes], target: _Repository, stale: Sequence[str], has_journal: bool) -> None:
    """Old shards go with the new card or after it, never before: the repository loads at every commit."""
    files: dict[str, Path | bytes] = dict(texts)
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
