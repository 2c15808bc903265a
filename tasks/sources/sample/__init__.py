"""The model-written sample: a few questions for every subset, in each upstream's own layout and schema.

`data/<task>/` stands for a task's repository. MVBench's 700 frames are too many to ship, and are drawn when needed.
"""

import functools
import hashlib
import importlib.metadata
import json
from pathlib import Path

from ....errors import SourceError
from ....files import write_file
from ...cache import cache_folder

_HERE = Path(__file__).parent
_INVENTORY = ".inventory.json"


def sample_folder(task_name: str) -> Path | None:
    """The folder that stands for the task's repository, or None if the task has no sample."""
    if task_name == "mvbench":
        return _drawn_mvbench()
    folder = _HERE / "data" / task_name
    return folder if folder.is_dir() else None


def _drawn_mvbench() -> Path:
    """Builds that start together write the same bytes, a whole file at a time, and so need no lock."""
    folder = cache_folder("sample") / f"mvbench-{_drawing_key()}"
    if not _is_intact(folder):
        from .mvbench import files

        drawn = files()
        try:
            for path, content in drawn.items():
                write_file(folder / path, content)
            write_file(folder / _INVENTORY, json.dumps({path: len(content) for path, content in drawn.items()}))
        except OSError as error:
            raise SourceError(
                f"mvbench: cannot write the sample to {folder} ({error}). Set PIXELWORLD_CACHE to another folder."
            ) from error
    return folder


@functools.cache
def _drawing_key() -> str:
    """A digest of what decides the frames: the code here, and the library that draws them."""
    code = b"".join(path.read_bytes() for path in sorted(_HERE.glob("*.py")))
    return hashlib.sha256(importlib.metadata.version("pillow").encode() + code).hexdigest()[:16]


def _is_intact(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / _INVENTORY).read_bytes())
        return all((folder / path).stat().st_size == size for path, size in sizes.items())
    except (OSError, ValueError):
        return False
