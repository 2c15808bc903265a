"""Whether a release can be written to a folder, and loaded from it."""

import os
import re
import shutil
from pathlib import Path

from ...errors import UsageError
from ...release.manifest import MANIFEST

# What `load_dataset` takes for a pattern, a chain of file systems or a script. It expands variables too.
_MISREAD = re.compile(r"[*?]|\[.+?\]|::|\.py$")


def check_destination(out: Path) -> list[str]:
    """Refuses a folder that will not do. Returns a warning instead where the name is not the user's to choose."""
    if not ((folder := _nearest_existing(out)).is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"{out} cannot be written: {folder} is no folder of yours. Name another with --out.")
    if (fault := _fault(out)) and not (out / MANIFEST).exists():
        raise UsageError(f"{fault} Name another folder with --out.")
    fault = fault or _fault(out.resolve())
    return [f"{fault} Move the release before you load it."] if fault else []


def free_bytes(out: Path) -> int:
    return shutil.disk_usage(_nearest_existing(out)).free


def _fault(path: Path) -> str | None:
    name = str(path)
    if (shown := os.fsencode(name).decode(errors="backslashreplace")) != name:
        return f"load_dataset cannot open {shown}, since that name is not UTF-8."
    if found := _MISREAD.search(name):
        return f"load_dataset cannot open {name}, since it gives {found[0]!r} in a name a meaning of its own."
    if os.path.expandvars(name) != name:
        return f"load_dataset cannot open {name}, since it takes the $ for the start of a variable."
    return None


def _nearest_existing(out: Path) -> Path:
    folder = out.resolve()
    return next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110 - never raises
