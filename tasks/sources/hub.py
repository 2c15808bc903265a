"""A Hub repository at one commit, read through `huggingface_hub` and its cache."""

import hashlib
import io
import json
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from huggingface_hub import HfApi, constants, get_session, hf_hub_download, hf_hub_url
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, validate_repo_id  # type: ignore[attr-defined]

from ...errors import SourceError
from ..base import Task
from ..cache import cache_folder
from ..paths import matching, stays_inside
from .hub_client import REQUEST_SECONDS, HubClient, UnreachableError
from .repository import series

PEEK_BYTES = 1 << 16
PARALLEL_DOWNLOADS = 8

_COMMIT = re.compile("[0-9a-f]{40}")

Result = TypeVar("Result")


@dataclass(frozen=True)
class Listing:
    commit: str
    sizes: dict[str, int]
    whole: bool = True  # False if it was pieced together from cached files


class Hub:
    def __init__(self) -> None:
        self._client = HubClient()
        self._opened: dict[tuple[str, str, str], HubRepository | SourceError] = {}

    def open(self, task: Task, revision: str) -> "HubRepository":
        """One look-up serves, or fails, all of a task's parts."""
        key = (task.name, task.upstream.repo, revision)
        if key not in self._opened:
            try:
                self._opened[key] = HubRepository(self._client, *key)
            except SourceError as error:
                self._opened[key] = error
        opened = self._opened[key]
        if isinstance(opened, SourceError):
            raise opened
        return opened


class HubRepository:
    def __init__(self, client: HubClient, task: str, repo: str, revision: str) -> None:
        try:
            validate_repo_id(repo)
        except ValueError as error:
            raise SourceError(f"{task}: {repo!r} is not a Hub id, which has the form owner/name.") from error
        self._client, self._task, self._repo, self.revision = client, task, repo, revision
        self._storage = Path(constants.HF_HUB_CACHE).expanduser().resolve() / "--".join(["datasets", *repo.split("/")])
        self._listing = self._list()
        self._peeked: dict[str, tuple[Sequence[str] | None, int | None]] = {}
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

    def download_bytes(self, path: str) -> int:
        return 0 if self.is_local(path) else self._listing.sizes[path]

    def check_access(self, paths: Sequence[str]) -> None:
        # A gated repository shows its listing to anyone, so only a file tells.
        remote = next((path for path in paths if not self.is_local(path)), None)
        if remote is not None and not self._admitted:
            self._read(remote, 0, 1)

    def peek(self, path: str) -> tuple[Sequence[str] | None, int | None]:
        if path not in self._peeked:
            try:
                self._peeked[path] = self._peek(path)
            except (ValueError, OSError, pa.ArrowException):
                # What cannot be understood here is reported, with its place, once the file is read.
                self._peeked[path] = (None, None)
        return self._peeked[path]

    def fetch(self, paths: Sequence[str]) -> None:
        missing = [path for path in paths if not self.is_local(path)]
        self.check_access(missing)
        if len(missing) == 1:
            self._download(missing[0])
        elif missing:
            pool = ThreadPoolExecutor(PARALLEL_DOWNLOADS)
            try:
                list(pool.map(self._download, missing))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, request: Callable[[], Result]) -> Result:
        return self._client.ask(request, self._task, self._repo, self.revision)

    def _list(self) -> Listing:
        """A commit's files never change, so its listing is asked for once. A branch's is asked for on every run."""
        key = hashlib.sha256(f"{self._client.endpoint} {self._repo} {self.revision}".encode()).hexdigest()
        note = cache_folder("listings") / f"{key}.json"
        remembered = None
        with suppress(OSError, ValueError, TypeError):
            remembered = Listing(**json.loads(note.read_bytes()))
        if remembered and _COMMIT.fullmatch(self.revision):
            return remembered
        try:
            listing = self._ask(self._request_listing)
        except UnreachableError:
            if cached := remembered or self._list_cached_files():
                return cached
            raise
        with suppress(OSError):
            note.write_text(json.dumps(asdict(listing)))
        return listing

    def _request_listing(self) -> Listing:
        info = HfApi(endpoint=self._client.endpoint).dataset_info(
            self._repo, revision=self.revision, files_metadata=True, timeout=REQUEST_SECONDS
        )
        if not info.sha or not _COMMIT.fullmatch(info.sha):
            raise ValueError("the answer names no commit")
        files = [file for file in info.siblings or () if stays_inside(file.rfilename)]
        return Listing(info.sha, {file.rfilename: file.size or 0 for file in files})

    def _list_cached_files(self) -> Listing | None:
        """What `datasets` or `hf download` left in the cache."""
        commit = self.revision
        with suppress(OSError):
            commit = (self._storage / "refs" / self.revision).read_text().strip()
        snapshot = self._storage / "snapshots" / commit
        if not _COMMIT.fullmatch(commit) or not snapshot.is_dir():
            return None
        cached = [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*") if path.is_file()]
        # Uncached files of a series are listed too, so that half a split never passes for the whole.
        return Listing(commit, {member: 0 for path in cached for member in series(path)}, whole=False)

    def _peek(self, path: str) -> tuple[Sequence[str] | None, int | None]:
        size = self._listing.sizes[path]
        if path.endswith(".parquet") and size:
            tail = self._read(path, max(0, size - PEEK_BYTES), size)
            footer_bytes = int.from_bytes(tail[-8:-4], "little") + 8
            if tail.endswith(b"PAR1") and len(tail) < footer_bytes <= size:
                tail = self._read(path, size - footer_bytes, size)
            metadata = pq.read_metadata(io.BytesIO(tail))
            return metadata.schema.to_arrow_schema().names, metadata.num_rows
        if path.endswith(".jsonl") and size:
            first = json.loads(self._read(path, 0, min(size, PEEK_BYTES)).partition(b"\n")[0])
            return (list(first) if isinstance(first, dict) else None), None
        return None, None

    def _read(self, path: str, start: int, stop: int) -> bytes:
        url = hf_hub_url(self._repo, path, repo_type="dataset", revision=self.revision, endpoint=self._client.endpoint)

        def request() -> bytes:
            headers = {**build_hf_headers(), "Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
            response = get_session().get(url, headers=headers, timeout=REQUEST_SECONDS)
            if response.status_code != 416:  # an empty file has no first byte
                hf_raise_for_status(response)
            return response.content

        content = self._ask(request)
        self._admitted = True
        return content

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
