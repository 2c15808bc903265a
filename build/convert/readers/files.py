"""Chooses the reader for what the user named."""

import importlib
import re
from contextlib import AbstractContextManager
from pathlib import Path

from ....errors import UsageError
from ..records import Fits, Reading, Records
from . import pictures

HUB_PREFIX = "hub:"

# A format's reader, imported only when it is used, and its file suffixes.
FORMATS = {
    "csv": ("delimited.open_delimited", (".csv", ".tsv", ".tab")),
    "json": ("json_files.open_json", (".json", ".jsonl", ".ndjson")),
    "parquet": ("arrow.open_parquet", (".parquet", ".pq")),
    "xlsx": ("workbook.open_workbook", (".xlsx", ".xlsm")),
    "text": ("plain.open_plain", (".txt", ".text", ".md")),
    "pictures": ("pictures.open_pictures", pictures.SUFFIXES),
}


def open_records(origin: str, reading: Reading, fits: Fits, split: str) -> AbstractContextManager[Records]:
    if origin.startswith(HUB_PREFIX):
        from .arrow import open_hub

        repo = origin.removeprefix(HUB_PREFIX)
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo):
            raise UsageError(f"{origin} does not name a Hub data set. Write {HUB_PREFIX}OWNER/NAME.")
        return open_hub(repo, reading, split)
    path = Path(origin)
    if not path.is_file() and not path.is_dir():
        raise UsageError(f"{path} is not a file or a folder. For a Hub data set, write {HUB_PREFIX}OWNER/NAME.")
    kind = "pictures" if path.is_dir() else reading.file_format or _format(path)
    if reading.config or reading.revision:
        raise UsageError(f"--config and --revision are for Hub data sets, and {path} is not one. Leave them out.")
    if reading.part is not None and kind not in ("json", "xlsx"):
        raise UsageError(f"--part chooses a sheet, a JSON list or a Hub split, and {path} has none. Leave it out.")
    module, function = FORMATS[kind][0].split(".")
    reader = getattr(importlib.import_module(f".{module}", __package__), function)
    records: AbstractContextManager[Records] = reader(path, reading, fits)
    return records


def _format(path: Path) -> str:
    for kind, (_, suffixes) in FORMATS.items():
        if path.suffix.lower() in suffixes:
            return kind
    raise UsageError(
        f"The format of {path} cannot be told from its name. If it is one of {', '.join(FORMATS)}, say which with "
        "--format. Otherwise unpack it, or save it as CSV or xlsx."
    )
