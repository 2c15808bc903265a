"""The release's folder: which files in it are ours, and how they appear and go.

A file is ours if the manifest or a receipt lists it. A receipt is written before its shard appears, and for an old
shard before the manifest forgets it, so a crash at any point leaves no file of ours unaccounted for.
"""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..errors import UsageError
from ..files import file_sha256, locked
from .card import CARD, is_our_card, make_card
from .manifest import MANIFEST, Manifest, Shard

STATE = ".pixelworld"
REAL_FOLDER = "data"
SAMPLE_FOLDER = "sample"
_ORIGINS_FORMAT = {"format": "pixelworld-origins", "format_version": 1}


class Provenance(NamedTuple):
    """Where the rows of a task's split came from. It is kept beside the release, and never published."""

    file: str  # the name of the user's own file, if the task has one
    place: str  # a hash of that file's path, or else of the source


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._receipts = root / STATE / "receipts"
        self._scratch = root / STATE / "scratch"
        self._origins = f"{STATE}/origins.json"

    @contextmanager
    def locked(self, share: tuple[int, int] | None = None) -> Iterator[None]:
        """Wait for the release, which takes one whole build at a time or any number of different `--shard` jobs."""

        def lock(name: str) -> AbstractContextManager[None]:
            busy = f"Waiting for another build that is writing into {self.root}."
            return locked(self.root / STATE / name, busy, wait=True)

        with ExitStack() as stack:
            if share:
                with lock("build.lock"):
                    stack.enter_context(lock("job-{}-of-{}.lock".format(*share)))
            else:
                stack.enter_context(lock("build.lock"))
                # A job takes its lock while it holds the main one, so none can start now.
                for path in (self.root / STATE).glob("job-*.lock"):
                    with lock(path.name):
                        path.unlink(missing_ok=True)
                self._sweep()  # first too, since a full disk may be why the last run stopped
                stack.callback(self._sweep)
            yield

    def share_log(self, index: int, count: int) -> Path:
        return self.root / STATE / "logs" / f"shard-{index}-of-{count}.log"

    def origins(self) -> dict[str, Provenance]:
        """Return the origin of each "<task>/<split>". A release that is older or was downloaded has none."""
        try:
            recorded = json.loads((self.root / self._origins).read_bytes())["origins"]
            return {key: Provenance(*origin) for key, origin in recorded.items()}
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return {}

    def record_origins(self, origins: Mapping[str, Provenance]) -> None:
        self._replace(
            {self._origins: json.dumps({**_ORIGINS_FORMAT, "origins": {**self.origins(), **origins}}, sort_keys=True)}
        )

    def manifest(self) -> Manifest | None:
        """Return the present manifest. Refuse a folder in which ours would replace someone else's, or their card."""
        if self.root.exists() and not self.root.is_dir():
            raise UsageError(f"{self.root} is a file. Name a folder with --out.")
        manifest = Manifest.read(self.root / MANIFEST) if os.path.lexists(self.root / MANIFEST) else None
        card = self.root / CARD
        if os.path.lexists(card) and not (card.is_file() and is_our_card(card.read_bytes())):
            raise UsageError(
                f"{card} was not written by PixelWorld, or was edited since, and a release needs that name for its "
                "card. Move it away, or name another folder with --out."
            )
        return manifest

    def holds_real_rows(self) -> bool:
        """Return whether it holds anything but a sample, even in an unfinished build."""
        manifest = self.manifest()
        return (manifest is not None and not manifest.sample) or any((self._receipts / REAL_FOLDER).rglob("*.json"))

    def receipts(self) -> dict[str, Shard]:
        """Return our shards that the manifest may not list."""
        shards = []
        for path in self._receipts.rglob("*.json"):
            with suppress(ValueError, TypeError):  # emptied by a power cut: that shard is simply built again
                shards.append(Shard(**json.loads(path.read_bytes())))
        return {shard.path: shard for shard in shards}

    def intact(self, shard: Shard) -> bool:
        """Return whether the file is as recorded. Only a file that changed after its record is read."""
        path, receipt = self.root / shard.path, self._receipt(shard)
        try:
            status = path.stat()
            recorded = (receipt if receipt.exists() else self.root / MANIFEST).stat().st_mtime_ns
        except (FileNotFoundError, NotADirectoryError):
            return False
        return status.st_size == shard.bytes and (status.st_mtime_ns <= recorded or file_sha256(path) == shard.sha256)

    @contextmanager
    def scratch_file(self) -> Iterator[tuple[BinaryIO, Path]]:
        """Yield a new file on the release's file system. It is removed unless it has been moved."""
        self._scratch.mkdir(parents=True, exist_ok=True)
        path = self._scratch / f"{uuid.uuid4().hex}.tmp"
        try:
            with path.open("xb") as file:
                yield file, path
        finally:
            path.unlink(missing_ok=True)

    def add(self, shard: Shard, scratch: Path, overwrite: bool) -> None:
        """Move a finished shard into place."""
        target = self.root / shard.path
        ours = overwrite or self._receipt(shard).exists()
        if os.path.lexists(target) and not ours and not (target.is_file() and file_sha256(target) == shard.sha256):
            raise UsageError(f"{target} is in the way, and PixelWorld has no record of writing it. Move it away.")
        self._write_receipt(shard)
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.replace(target)

    def commit(self, manifest: Manifest, superseded: Iterable[Shard]) -> None:
        """Switch to `manifest`, and only then delete the superseded shards that it does not list."""
        previous = self.manifest()
        listed = {shard.path: shard for shard in manifest.shards()}
        dropped = (*superseded, *(previous.shards() if previous else ()))
        # One that was changed since we wrote it is no longer ours to delete.
        stale = [shard for shard in dropped if shard.path not in listed and self.intact(shard)]
        for shard in stale:
            self._write_receipt(shard)
        fresh = [shard for shard in listed.values() if self._receipt(shard).exists()]
        for folder in {folder for shard in fresh for folder in Path(shard.path).parents}:
            _sync_folder(self.root / folder)
        self._replace({CARD: make_card(manifest), MANIFEST: manifest.to_json()})
        for shard in stale:
            (self.root / shard.path).unlink(missing_ok=True)
            _remove_empty_parents(self.root / shard.path, self.root)
        for shard in (*dropped, *fresh):
            self._receipt(shard).unlink(missing_ok=True)
            _remove_empty_parents(self._receipt(shard), self.root)

    def _sweep(self) -> None:
        """Remove what killed processes left half written. No other build may be running."""
        for path in self._scratch.glob("*.tmp"):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self._scratch.rmdir()

    def _receipt(self, shard: Shard) -> Path:
        return self._receipts / f"{shard.path}.json"

    def _write_receipt(self, shard: Shard) -> None:
        receipt = self._receipt(shard)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        with self.scratch_file() as (file, scratch):
            file.write(json.dumps(asdict(shard)).encode())
            file.close()
            scratch.replace(receipt)

    def _replace(self, texts: dict[str, str]) -> None:
        """All files are written before any is moved, so a full disk cannot leave one new and one old."""
        with ExitStack() as stack:
            moves = []
            for name, text in texts.items():
                target, data = self.root / name, text.encode()
                if not target.exists() or target.read_bytes() != data:
                    file, scratch = stack.enter_context(self.scratch_file())
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                    file.close()
                    moves.append((scratch, target))
            for scratch, target in moves:
                scratch.replace(target)
        _sync_folder(self.root)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # some file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove_empty_parents(path: Path, root: Path) -> None:
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()
