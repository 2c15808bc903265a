"""A Hub repository at one commit, read through `huggingface_hub` and its cache."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from huggingface_hub import (
    HfApi,
    HfFileSystem,
    constants,
    get_cached_repo_tree,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
)
from huggingface_hub.errors import CachedRepoTreeNotFoundError
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from ...errors import SourceError
from ..base import Task
from ..paths import matching, series, stays_inside
from .hub_client import REQUEST_SECONDS, HubClient, UnreachableError

PEEK_BYTES = 1 << 16
PARALLEL_DOWNLOADS = 8

_COMMIT = re.compile("[0-9a-f]{40}")

Result = TypeVar("Result")


@dataclass(frozen=True)
class Listing:
    commit: str
    sizes: dict[str, int]
    whole: bool = True  # False if it was pieced together from cached files


def _listing(commit: str, tree: Iterable[object]) -> Listing:
    files = (entry for entry in tree if isinstance(entry, RepoFile) and stays_inside(entry.path))
    return Listing(commit, {file.path: file.size for file in files})


class Hub:
    def __init__(self, bars: bool) -> None:
        self._client, self._bars = HubClient(), bars
        self._opened: dict[tuple[str, str, str], HubRepository | SourceError] = {}

    def open(self, task: Task, revision: str) -> "HubRepository":
        """One look-up serves, or fails, all of a task's parts."""
        key = (task.name, task.upstream.repo, revision)
        if key not in self._opened:
            try:
                self._opened[key] = HubRepository(self._client, *key, self._bars)
            except SourceError as error:
                self._opened[key] = error
        opened = self._opened[key]
        if isinstance(opened, SourceError):
            raise opened
        return opened


class HubRepository:
    def __init__(self, client: HubClient, task: str, repo: str, revision: str, bars: bool) -> None:
        try:
            validate_repo_id(repo)
        except ValueError as error:
            raise SourceError(f"{task}: {repo!r} is not a Hub id, which has the form owner/name.") from error
        self._client, self._task, self._repo, self.revision = client, task, repo, revision
        self._bars = bars
        self._storage = Path(constants.HF_HUB_CACHE).expanduser().resolve() / "--".join(["datasets", *repo.split("/")])
        self._listing = self._list()
        self._peeked: dict[str, tuple[Sequence[str] | None, int | None]] = {}
        self._files = HfFileSystem(endpoint=client.endpoint, skip_instance_cache=True)
        self._admitted = False
        self.revision = self._listing.commit
        self.root = self._storage / "snapshots" / self.revision
        self.description = f"{repo} at revision {self.revision}"

    def find(self, pattern: str) -> list[str]:
        found = matching(self._listing.sizes, pattern)
        if not found and not self._listing.whole:
            raise self._client.unreachable(self._task, self._repo)
        return found

    def has(self, path: str) -> bool:
        if path not in self._listing.sizes and not self._listing.whole:
            raise self._client.unreachable(self._task, self._repo)
        return path in self._listing.sizes

    def is_local(self, path: str) -> bool:
        return (self.root / path).is_file()

    def size(self, path: str) -> int:
        return (self.root / path).stat().st_size if self.is_local(path) else self._listing.sizes[path]

    def check_access(self, paths: Sequence[str]) -> None:
        # A gated repository shows its listing to anyone, so only a file tells.
        remote = next((path for path in paths if not self.is_local(path)), None)
        if remote is not None and not self._admitted:
            endpoint = self._client.endpoint
            url = hf_hub_url(self._repo, remote, repo_type="dataset", revision=self.revision, endpoint=endpoint)
            self._ask(lambda: get_hf_file_metadata(url))
            self._admitted = True

    def peek(self, path: str) -> tuple[Sequence[str] | None, int | None]:
        if not path.endswith((".parquet", ".jsonl")) or not self._listing.sizes[path]:
            return None, None
        if path not in self._peeked:
            self._peeked[path] = self._ask(lambda: self._peek(path))
            self._admitted = True
        return self._peeked[path]

    def fetch(self, paths: Sequence[str]) -> None:
        if not (missing := [path for path in paths if not self.is_local(path)]):
            return
        self.check_access(missing)
        with self._client.waiter.listening(self._bars):
            if len(missing) == 1:  # in this thread, where Ctrl-C stops it
                return self._download(missing[0])
            pool = ThreadPoolExecutor(PARALLEL_DOWNLOADS)
            try:
                list(pool.map(self._download, missing))
            except Exception:  # left running, the others would disturb the next task. Only Ctrl-C does not wait
                pool.shutdown(cancel_futures=True)
                raise
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, request: Callable[[], Result]) -> Result:
        return self._client.ask(request, self._task, self._repo, self.revision)

    def _list(self) -> Listing:
        """A commit's files never change, so a listing that the library has kept will do. A branch may have moved."""
        if _COMMIT.fullmatch(self.revision) and (kept := self._kept_listing(self.revision)):
            return kept
        try:
            return self._ask(lambda: self._client.waiter.within(REQUEST_SECONDS, self._request_listing))
        except UnreachableError:
            if cached := self._list_cached_files():
                return cached
            raise

    def _request_listing(self) -> Listing:
        api, commit = HfApi(endpoint=self._client.endpoint), self.revision
        if not _COMMIT.fullmatch(commit):
            commit = api.dataset_info(self._repo, revision=self.revision, expand=["sha"]).sha or ""
        if not _COMMIT.fullmatch(commit):
            raise ValueError("the answer names no commit")
        # A snapshot of no file makes the library note the branch's commit, and keep the listing, for offline use.
        api.snapshot_download(self._repo, repo_type="dataset", revision=self.revision, ignore_patterns="*")
        # Where files are cached, it hides a failure to list. Asking directly brings that out.
        return self._kept_listing(commit) or _listing(
            commit, api.list_repo_tree(self._repo, repo_type="dataset", revision=commit, recursive=True)
        )

    def _kept_listing(self, commit: str) -> Listing | None:
        with suppress(CachedRepoTreeNotFoundError):
            return _listing(commit, get_cached_repo_tree(self._repo, repo_type="dataset", revision=commit))
        return None

    def _list_cached_files(self) -> Listing | None:
        """What an earlier run, `datasets` or `hf download` left in the cache."""
        commit = self.revision
        with suppress(OSError):
            commit = (self._storage / "refs" / self.revision).read_text().strip()
        snapshot = self._storage / "snapshots" / commit
        if not _COMMIT.fullmatch(commit) or not snapshot.is_dir():
            return None
        cached = [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*") if path.is_file()]
        # Uncached files of a series are listed too, so that half a split never passes for the whole.
        sizes = {member: 0 for path in cached for member in series(path)}
        return self._kept_listing(commit) or Listing(commit, sizes, whole=False)

    def _peek(self, path: str) -> tuple[Sequence[str] | None, int | None]:
        name, size = f"datasets/{self._repo}@{self.revision}/{path}", self._listing.sizes[path]
        with self._files.open(name, block_size=PEEK_BYTES, size=size) as file:
            try:
                if path.endswith(".parquet"):
                    metadata = pq.read_metadata(file)
                    return metadata.schema.to_arrow_schema().names, metadata.num_rows
                first = json.loads(file.read(PEEK_BYTES).partition(b"\n")[0])
                return (list(first) if isinstance(first, dict) else None), None
            except (ValueError, OSError, pa.ArrowException) as error:
                if isinstance(error, OSError) and type(error) is not OSError:  # the connection's, not Arrow's
                    raise
        return None, None  # the file's fault is reported, with its place, once it is read

    def _download(self, path: str) -> None:
        def request() -> object:
            return hf_hub_download(
                self._repo,
                path,
                repo_type="dataset",
                revision=self.revision,
                endpoint=self._client.endpoint,
                cache_dir=self._storage.parent,
            )

        self._client.download(request, self._task, self._repo, self.revision)
