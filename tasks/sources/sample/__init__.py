"""The model-written sample: a few questions for every subset, in each upstream's own schema.

The module named after a task has `files() -> SampleFiles`, which maps paths in upstream's repository to their
content. They are written to the cache, and from there read like any copy of that repository.
"""

import functools
import hashlib
import importlib
import importlib.metadata
import importlib.util
import io
import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from ....errors import SourceError
from ...base import Record
from ...cache import cache_folder

# Records become Parquet, JSON Lines or JSON by the path's ending. Bytes are written as they are.
SampleFiles = Mapping[str, Sequence[Record] | bytes]

_INVENTORY = ".inventory.json"


def sample_folder(task_name: str) -> Path | None:
    """The folder that stands for the task's repository, or None if the task has no sample."""
    if importlib.util.find_spec(f"{__name__}.{task_name}") is None:
        return None
    folder = cache_folder("sample") / f"{task_name}-{_content_key()}"
    if not _is_intact(folder):
        try:
            with FileLock(f"{folder}.lock"):
                if not _is_intact(folder):
                    _write(importlib.import_module(f"{__name__}.{task_name}").files(), folder)
        except OSError as error:
            raise SourceError(
                f"{task_name}: cannot write the sample to {folder} ({error}). Set PIXELWORLD_CACHE to another folder."
            ) from error
    return folder


def parquet(records: Sequence[Record], types: Mapping[str, pa.DataType] | None = None) -> bytes:
    """`types` names the columns whose upstream type is not the one that Arrow infers."""
    columns = {name: pa.array([record[name] for record in records], (types or {}).get(name)) for name in records[0]}
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer)
    return buffer.getvalue()


@functools.cache
def _content_key() -> str:
    """Covers all that decides the files: the text of the samples and their tasks, and the libraries that encode."""
    here = Path(__file__).parent
    tasks = here.parents[1]
    key = hashlib.sha256(f"{pa.__version__} {importlib.metadata.version('pillow')}".encode())
    for path in sorted([*here.rglob("*"), *tasks.glob("*.py"), *tasks.glob("benchmarks/*.py")]):
        if path.is_file() and path.parent.name != "__pycache__":
            key.update(path.name.encode() + path.read_bytes())
    return key.hexdigest()[:16]


def _is_intact(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / _INVENTORY).read_bytes())
        return all((folder / path).stat().st_size == size for path, size in sizes.items())
    except (OSError, ValueError):
        return False


def _write(files: SampleFiles, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".writing-") as scratch:
        draft = Path(scratch, "draft")
        sizes = {}
        for path, content in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            sizes[path] = (draft / path).write_bytes(_encode(path, content))
        (draft / _INVENTORY).write_text(json.dumps(sizes))
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)


def _encode(path: str, content: Sequence[Record] | bytes) -> bytes:
    if isinstance(content, bytes):
        return content
    if path.endswith(".parquet"):
        return parquet(content)
    if path.endswith(".jsonl"):
        return "".join(json.dumps(record) + "\n" for record in content).encode()
    return json.dumps(list(content)).encode()
