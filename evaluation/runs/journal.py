"""JSON Lines files that survive a kill at any moment."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def read(path: Path, *keys: str) -> Iterator[Record]:
    """Yield the records that have an id and `keys`. A torn line is passed over, so its row counts as not asked."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        for line in file:
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if isinstance(record, dict) and isinstance(record.get("id"), str) and all(key in record for key in keys):
                yield record


def drop_torn_end(path: Path) -> None:
    """Cut off a last line that a kill left unfinished."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        for line in file:
            if not line.endswith(b"\n"):
                try:
                    json.loads(line)
                except ValueError:
                    os.truncate(path, file.tell() - len(line))


class Journal:
    """Appends records from any thread. Each is with the operating system before `add` returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()

    def add(self, record: Record) -> None:
        with self._lock, self.path.open("a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    file.write(b"\n")  # or this record would share the fate of the torn one before it
            file.write(json.dumps(record).encode() + b"\n")
