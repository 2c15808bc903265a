"""Whether a release can be written to a folder, and loaded from it."""

import os
import re
import shutil
from pathlib import Path

from ..errors import UsageError
from ..release.manifest import MANIFEST

# What `load_dataset` takes for a pattern, a chain of file systems or a script. It expands variables too.
_MISREAD = re.compile(r"[*?]|\[.+?\]|::|\.py$")
# Its own loaders, which it prefers to a folder of the same name.
_LOADERS = re.compile(r"arrow|csv|hdf5|json|pandas|parquet|text|webdataset|xml|(audio|image|pdf|video)folder")
_LONGEST_NAME = 200  # bytes; it makes longer file names from the folder's


def check_destination(out: Path) -> list[str]:
    """Refuse a folder that cannot be written or loaded. Return what the user must know to load from it."""
    # A release that stands under such a name already may be added to.
    if (fault := _fault(out)) and not any(map(os.path.isfile, (out, out / MANIFEST))):
        raise UsageError(f"{fault} Name another folder with --out.")
    if not ((folder := _nearest_existing(out)).is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"{out} cannot be written: {folder} is no folder of yours. Name another with --out.")
    if fault := _fault(out) or _fault(out.resolve()):
        return [f"{fault} Move the release before you load it."]
    if _LOADERS.fullmatch(str(out)):
        return [f'load_dataset takes "{out}" for one of its own loaders. Load this release as "./{out}".']
    return []


def free_bytes(out: Path) -> int:
    return shutil.disk_usage(_nearest_existing(out)).free


def _fault(path: Path) -> str | None:
    name = str(path)
    if (shown := os.fsencode(name).decode(errors="backslashreplace")) != name:
        return f"load_dataset cannot open {shown}, since that name is not UTF-8."
    if found := _MISREAD.search(name):
        return f"load_dataset would misread {name}, since it gives {found[0]!r} in a name a meaning of its own."
    if os.path.expandvars(name) != name:
        return f"load_dataset cannot open {name}, since it takes the $ for the start of a variable."
    if len(path.name.encode()) > _LONGEST_NAME:
        return f"load_dataset cannot open {name}, since the folder's name is over {_LONGEST_NAME} bytes long."
    return None


def _nearest_existing(out: Path) -> Path:
    folder = out.resolve()
    return next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110 - never raises
