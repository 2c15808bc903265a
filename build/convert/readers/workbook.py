"""xlsx, with each cell as the spreadsheet shows it."""

import warnings
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from ....errors import UsageError
from ..records import LOOKAHEAD, NO_RECORDS, Reading, Records, Unreadable, Wanted, folded, listed
from .grid import Cell, Header, Line, find_header, given_header, grid_records
from .number_formats import displayed

DAMAGE = (BadZipFile, zlib.error, SyntaxError, EOFError, LookupError, ValueError, TypeError, OSError)
LOCAL_FORMATS = {*range(23, 37), *range(50, 164)}  # built in, but unknown to openpyxl, which calls them General


@contextmanager
def open_workbook(path: Path, reading: Reading, wanted: Wanted) -> Iterator[Records]:
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
        sheets = _sheets(path, stack, values=True)
        names = [name for name in sheets if reading.part is None or folded(name) == folded(reading.part)]
        if not names:
            raise UsageError(f"{path} has no sheet {reading.part!r}. Sheets found: {listed(sheets)}.")
        heads: dict[str, list[Line]] = {}
        headers: dict[str, Header] = {}
        for name in [name for name in names if sheets[name].sheet_state == "visible"] or names:
            with closing(_lines(path, sheets[name])) as lines:
                head = heads[name] = list(islice(lines, LOOKAHEAD))
            if header := given_header(head, reading.header, str(path)) if reading.header else find_header(head, wanted):
                headers[name] = header
        if len(fitting := [name for name, header in headers.items() if header.fits]) > 1:
            raise UsageError(f"{path} has the columns on several sheets: {listed(fitting)}. Choose one with --part.")
        if not headers:
            yield NO_RECORDS
            return
        sheet = max(headers, key=lambda name: headers[name].rank)
        lines = stack.enter_context(closing(_lines(path, sheets[sheet])))
        yield grid_records(headers[sheet], heads[sheet], lines, str(path), f"sheet {sheet!r}, row")


def _sheets(path: Path, stack: ExitStack, values: bool) -> dict[str, Any]:
    """With each formula's saved value, or else with the formula itself."""
    with _damage_reported(path):
        book = load_workbook(stack.enter_context(path.open("rb")), read_only=True, data_only=values, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state too few rows
    return {sheet.title: sheet for sheet in book.worksheets}


def _lines(path: Path, sheet: Any) -> Generator[Line, None, None]:
    with ExitStack() as stack, _damage_reported(path):
        typed = None
        for number, row in enumerate(sheet.rows, 1):
            cells = [_cell(cell) for cell in row]
            # A formula that was never calculated looks like an empty cell, and only a second reading tells them apart.
            if any(cell is not EMPTY_CELL and cell.value is None and cell.data_type != "str" for cell in row):
                typed = typed or enumerate(_sheets(path, stack, values=False)[sheet.title].rows, 1)
                for at, cell in enumerate(next(same for other, same in typed if other == number)):
                    if cell.data_type == "f" and row[at].value is None and row[at].data_type != "str":
                        cells[at] = Unreadable("is a formula that was never calculated. Open the workbook and save it")
            yield number, cells


def _cell(cell: Any) -> Cell:
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        return Unreadable(f"holds the spreadsheet error {cell.value}. Mend the formula")
    if isinstance(cell.value, bool):
        return "TRUE" if cell.value else "FALSE"
    if isinstance(cell.value, str):
        return str(unescape(cell.value)).replace("\r\n", "\n")
    if cell.style_array.numFmtId in LOCAL_FORMATS:
        return Unreadable("has a format that depends on the computer's language. Save the sheet as CSV")
    return displayed(cell.value, cell.number_format)


@contextmanager
def _damage_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise UsageError(
            f"{path} is not a readable xlsx workbook ({error}). Save it again as xlsx without a password, or as CSV."
        ) from error
