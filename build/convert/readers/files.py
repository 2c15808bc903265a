"""Chooses the reader for what the user named."""

import re
from contextlib import AbstractContextManager
from pathlib import Path

from ....errors import UsageError
from ..records import Reading, Records, Wanted
from .arrow import open_hub, open_parquet
from .decoding import open_text
from .delimited import open_delimited
from .json_files import open_json
from .pictures import SUFFIXES, open_pictures
from .plain import open_plain

HUB_PREFIX = "hub:"


def open_workbook(path: Path, reading: Reading, wanted: Wanted) -> AbstractContextManager[Records]:
    from . import workbook  # openpyxl is slow to import

    return workbook.open_workbook(path, reading, wanted)


# A format's reader and its file suffixes.
FORMATS = {
    "csv": (open_delimited, (".csv", ".tsv", ".tab")),
    "json": (open_json, (".json", ".jsonl", ".ndjson")),
    "parquet": (open_parquet, (".parquet", ".pq")),
    "xlsx": (open_workbook, (".xlsx", ".xlsm")),
    "text": (open_plain, (".txt", ".text", ".md")),
    "pictures": (open_pictures, SUFFIXES),
}


def open_records(origin: str, reading: Reading, wanted: Wanted, split: str) -> AbstractContextManager[Records]:
    if origin.startswith(HUB_PREFIX):
        repo = origin.removeprefix(HUB_PREFIX)
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo):
            raise UsageError(f"{origin} does not name a Hub data set. Write {HUB_PREFIX}OWNER/NAME.")
        _check_flags(origin, "hub", reading)
        return open_hub(repo, reading, split)
    path = Path(origin)
    if not path.is_file() and not path.is_dir():
        raise UsageError(f"{path} is not a file or a folder. For a Hub data set, write {HUB_PREFIX}OWNER/NAME.")
    kind = "pictures" if path.is_dir() else reading.file_format or _format(path, reading, wanted)
    _check_flags(origin, kind, reading)
    return FORMATS[kind][0](path, reading, wanted)


def _check_flags(origin: str, kind: str, reading: Reading) -> None:
    if (reading.config or reading.revision) and kind != "hub":
        raise UsageError(f"--config and --revision are for Hub data sets, and {origin} is not one. Leave them out.")
    if reading.part is not None and kind not in ("json", "xlsx", "hub"):
        raise UsageError(f"--part chooses a sheet, a JSON list or a Hub split, and {origin} has none. Leave it out.")
    if reading.header and kind not in ("csv", "xlsx"):
        raise UsageError(f"--columns is for CSV, TSV and xlsx files without a header row, not for {origin}.")


def _format(path: Path, reading: Reading, wanted: Wanted) -> str:
    name = path.name.lower()
    kind = next((kind for kind, (_, ends) in FORMATS.items() if name.removesuffix(".gz").endswith(ends)), None)
    if reading.header and kind in (None, "text"):
        return "csv"
    if kind == "text" and reading.rows == "line" and _opens_with_header(path, reading, wanted):
        return "csv"  # Excel saves tab-separated cells as .txt
    if kind is None and reading.rows != "line":
        return "text"  # such as a source file, whatever its suffix
    if kind is None or (name.endswith(".gz") and kind not in ("csv", "json", "text")):
        raise UsageError(
            f"The format of {path} cannot be told from its name. If it is one of {', '.join(FORMATS)}, say which with "
            "--format, or name a source file's language with --code. Otherwise unpack it, or save it as CSV or xlsx."
        )
    return kind


def _opens_with_header(path: Path, reading: Reading, wanted: Wanted) -> bool:
    with open_text(path, reading.encoding) as (stream, _):
        names = [name.strip('"') for name in stream.readline(4096).strip().split("\t")]
    return len(names) > 1 and wanted.fits(names)
