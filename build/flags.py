"""The keywords that `render` and `convert` share, in every form that a caller may give them, become `Options`."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..renderers.style import Style, load_style
from .options import Options
from .planning.destination import check_name

StyleChanges = Mapping[str, object] | Iterable[str] | str


def make_options(
    *,
    out: str | Path,
    splits: str | Iterable[str],
    style: str | Path | Style,
    set: StyleChanges,
    table_engine: str | None,
    shard: str | tuple[int, int] | None,
    **others: Any,
) -> Options:
    """`others` are fields of `Options`, which checks them."""
    if not isinstance(out, str | os.PathLike) or not os.fspath(out):
        raise UsageError(f"out must be the path of a folder, not {out!r}.")
    check_name(out := Path(out).expanduser())
    engine = [f"table_engine={table_engine}"] if table_engine else []
    return Options(
        out=out,
        splits=tuple(named(splits)),
        style=load_style(style, [*assignments(set), *engine]),
        shard=None if shard is None else _share(shard),
        **others,
    )


def listed(values: object) -> list[Any]:
    """One value where a list is wanted is a list of one."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def named(names: object) -> list[Any]:
    """Names come as a list or, as on the command line, joined by commas."""
    if isinstance(names, str) and not os.path.isfile(names):  # noqa: PTH113 - Path.is_file raises for a long text
        return [name.strip() for name in names.split(",") if name.strip()]
    return listed(names)


def assignments(changes: StyleChanges) -> list[str]:
    if isinstance(changes, Mapping):
        return [f"{key}={json.dumps(value, default=str, ensure_ascii=False)}" for key, value in changes.items()]
    return [str(change) for change in listed(changes)]


def _share(share: str | tuple[int, int]) -> tuple[int, int]:
    """Job arrays count from 0 or from 1, so share N is share 0."""
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", "/".join(map(str, listed(share))))
    if not match or int(match[2]) < max(int(match[1]), 1):
        raise UsageError(f"--shard {share!r} is not I/N, with I from 0 to N-1 or from 1 to N.")
    return int(match[1]) % int(match[2]), int(match[2])
