"""The first stage: a file's records, from the reader that its name calls for."""

import re
from contextlib import AbstractContextManager
from pathlib import Path

from ...build.decoding import open_text
from ...errors import UsageError
from ..records import ColumnMatcher, Reading, Records
from .arrow import open_dataset, open_parquet
from .json_files import open_json
from .pictures import PICTURE_SUFFIXES, open_pictures
from .tables import open_delimited
from .text import open_plain
from .xlsx import open_workbook

HUB_PREFIX = "hub:"
SUFFIXES = {
    "csv": (".csv", ".tsv", ".tab"),
    "json": (".json", ".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow", ".feather"),
    "xlsx": (".xlsx", ".xlsm"),
    "text": (".txt", ".text", ".md"),
    "pictures": PICTURE_SUFFIXES,
}


def open_records(origin: str, reading: Reading, matcher: ColumnMatcher, split: str) -> AbstractContextManager[Records]:
    """Opens a path or "hub:OWNER/NAME". Of a data set with splits, `split` is read unless --part names another."""
    path, kind = Path(origin), "hub" if origin.startswith(HUB_PREFIX) else _format(Path(origin), reading, matcher)
    if (reading.config or reading.revision) and kind != "hub":
        raise UsageError(f"--config and --revision are for Hub data sets, and {origin} is not one. Leave them out.")
    if reading.part is not None and kind not in ("json", "xlsx", "hub", "arrow"):
        raise UsageError(f"--part chooses a sheet, a JSON list or a split, and {origin} has none. Leave it out.")
    if reading.columns and kind not in ("csv", "xlsx"):
        raise UsageError(f"--columns is for CSV, TSV and xlsx files without a header row, not for {origin}.")
    if kind == "hub" and not re.fullmatch(r"hub:\w[\w.-]*/\w[\w.-]*", origin):
        raise UsageError(f"{origin} does not name a Hub data set. Write {HUB_PREFIX}OWNER/NAME.")
    if kind in ("hub", "arrow"):
        return open_dataset(path if kind == "arrow" else origin.removeprefix(HUB_PREFIX), reading, split)
    readers = {"csv": open_delimited, "json": open_json, "parquet": open_parquet, "xlsx": open_workbook}
    return (readers | {"text": open_plain, "pictures": open_pictures})[kind](path, reading, matcher)


def _format(path: Path, reading: Reading, matcher: ColumnMatcher) -> str:
    if path.is_dir():
        return "arrow" if (path / "dataset_dict.json").is_file() or any(path.glob("*.arrow")) else "pictures"
    if not path.is_file():
        raise UsageError(f"{path} is not a file or a folder. For a Hub data set, write {HUB_PREFIX}OWNER/NAME.")
    name = path.name.lower()
    kind = next((kind for kind, ends in SUFFIXES.items() if name.removesuffix(".gz").endswith(ends)), None)
    if reading.format or (reading.columns and kind in (None, "text")):
        return reading.format or "csv"
    if kind == "text" and reading.rows in (None, "line"):  # Excel saves tab-separated cells as .txt
        with open_text(path, reading.encoding) as (stream, _):
            names = [name.strip('"') for name in stream.readline(4096).strip().split("\t")]
        return "csv" if len(names) > 1 and matcher.fits(names) else "text"
    if kind is None and reading.rows in ("paragraph", "file"):
        return "text"  # such as a source file, whatever its suffix
    if kind is None or (name.endswith(".gz") and kind not in ("csv", "json", "text")):
        raise UsageError(
            f"The format of {path} cannot be told from its name. If it is one of {', '.join(SUFFIXES)}, say which with "
            "--format, or name a source file's language with --code. Otherwise unpack it, or save it as CSV or xlsx."
        )
    return kind
