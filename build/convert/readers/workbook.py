"""xlsx, with each cell as the spreadsheet shows it.

openpyxl's parts are driven one by one, because even its read-only mode holds every text and a stub of every row.
"""

import tempfile
import warnings
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, iterparse
from zipfile import BadZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from ....errors import UsageError
from ..records import LOOKAHEAD, Fits, Reading, Records, Unreadable, folded, listed
from .grid import Cell, Header, Line, find_header, rows_below
from .number_formats import displayed

DAMAGE = (BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError, TypeError)
TAG = f"{{{SHEET_MAIN_NS}}}"


@contextmanager
def open_workbook(path: Path, reading: Reading, fits: Fits) -> Iterator[Records]:
    with ExitStack() as stack:
        book = Workbook(path, stack)
        names = [name for name in book.sheets if reading.part is None or folded(name) == folded(reading.part)]
        if not names:
            raise UsageError(f"{path} has no sheet {reading.part!r}. Sheets found: {listed(book.sheets)}.")
        headers: dict[str, Header] = {}
        for name in [name for name in names if name not in book.hidden] or names:
            with closing(book.lines(name)) as lines:
                if header := find_header(islice(lines, LOOKAHEAD), fits):
                    headers[name] = header
        if len(fitting := [name for name, header in headers.items() if header.fits]) > 1:
            raise UsageError(f"{path} has the columns on several sheets: {listed(fitting)}. Choose one with --part.")
        if not headers:
            yield Records([], lambda _: iter(()))
            return
        sheet = max(headers, key=lambda name: headers[name].rank)
        header, unit = headers[sheet], f"sheet {sheet!r}, row"
        rows = rows_below(header, stack.enter_context(closing(book.lines(sheet))), str(path), unit)
        yield Records(header.names, lambda _: rows, f"{unit} {header.number}", header.notes)


class Workbook:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path = path
        self.strings = StringsOnDisk(*(stack.enter_context(tempfile.TemporaryFile()) for _ in range(2)))  # noqa: SIM115
        with self._damage_reported(), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            reader = ExcelReader(stack.enter_context(path.open("rb")), read_only=True, data_only=True, keep_links=False)
            reader.read_manifest()
            reader.read_workbook()
            self.archive, self.book = reader.archive, reader.wb
            apply_stylesheet(self.archive, self.book)
            found = list(reader.parser.find_sheets())
            self.sheets = {sheet.name: link.target for sheet, link in found}
            self.hidden = {sheet.name for sheet, _ in found if sheet.state != "visible"}
            if part := reader.package.find(SHARED_STRINGS):
                with self.archive.open(part.PartName[1:]) as xml:
                    for item in _children(xml, "sst"):
                        runs = item.findall(f"{TAG}t") + item.findall(f"{TAG}r/{TAG}t")
                        self.strings.append("".join(run.text or "" for run in runs))

    def lines(self, sheet: str) -> Generator[Line, None, None]:
        book = self.book
        with self._damage_reported(), self.archive.open(self.sheets[sheet]) as xml:
            parser = WorkSheetParser(xml, self.strings, True, book.epoch, book._date_formats, book._timedelta_formats)
            for row in _children(xml, "sheetData"):
                number, parsed = parser.parse_row(row)
                parser.row_dimensions.clear()
                cells = {cell["column"]: self._cell(cell, element) for cell, element in zip(parsed, row, strict=True)}
                yield number, [cells.get(column, "") for column in range(1, max(cells, default=0) + 1)]

    def _cell(self, cell: dict[str, Any], element: Element) -> Cell:
        value = cell["value"]
        if value is None:
            if element.find(f"{TAG}f") is not None and cell["data_type"] != "str":
                return Unreadable("is a formula that was never calculated. Open the workbook and save it again")
            return ""
        if cell["data_type"] == "e":
            return Unreadable(f"holds the spreadsheet error {value}. Mend the formula")
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        if isinstance(value, str):
            return str(unescape(value)).replace("\r\n", "\n")
        number = self.book._cell_styles[cell["style_id"] or 0].numFmtId
        if number >= BUILTIN_FORMATS_MAX_SIZE:
            return displayed(value, self.book._number_formats[number - BUILTIN_FORMATS_MAX_SIZE])
        if number not in BUILTIN_FORMATS:
            return Unreadable("has a format that depends on the computer's language. Save the sheet as CSV")
        return displayed(value, BUILTIN_FORMATS[number])

    @contextmanager
    def _damage_reported(self) -> Iterator[None]:
        try:
            yield
        except (*DAMAGE, OSError) as error:
            raise UsageError(
                f"{self.path} is not a readable xlsx workbook ({error}). Save it again as xlsx without a password, "
                "or as CSV."
            ) from error


class StringsOnDisk:
    """A list of texts in two files: the texts, and where each ends."""

    def __init__(self, texts: IO[bytes], ends: IO[bytes]) -> None:
        self.texts, self.ends, self.size = texts, ends, 0
        ends.write(bytes(8))

    def append(self, text: str) -> None:
        self.size += self.texts.write(text.encode())
        self.ends.write(self.size.to_bytes(8))

    def __getitem__(self, index: int) -> str:
        self.ends.seek(8 * index)
        if len(bounds := self.ends.read(16)) < 16:
            raise IndexError(f"a cell refers to text {index}, which is missing")
        start, end = int.from_bytes(bounds[:8]), int.from_bytes(bounds[8:])
        self.texts.seek(start)
        return self.texts.read(end - start).decode()


def _children(xml: IO[bytes], parent_tag: str) -> Iterator[Element]:
    """The elements directly in `parent_tag`, each forgotten once it is read."""
    parent, depth = None, 0
    for event, element in iterparse(xml, ("start", "end")):
        if parent is None:
            parent = element if element.tag == TAG + parent_tag else None
        elif element is parent:
            return
        elif (depth := depth + (1 if event == "start" else -1)) == 0:
            yield element
            parent.clear()
