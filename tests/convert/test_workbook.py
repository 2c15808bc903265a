import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from pixelworld.convert.readers.xlsx import displayed
from pixelworld.convert.records import Unreadable
from pixelworld.errors import UsageError
from support.own_data import pairs

MOMENT = datetime(2024, 3, 5, 14, 7, 9)


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (7, "General", "7"),
        (0.1 + 0.2, "General", "0.3"),
        (1e-7, "General", "0.0000001"),
        (7, "000", "007"),
        (1.5, "0.00", "1.50"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.0#", ".5"),
        (-1234567.891, "#,##0.00", "-1,234,567.89"),
        (0.125, "0.0%", "12.5%"),
        (1234, '"$"#,##0_);[Red]("$"#,##0)', "$1,234"),
        (-1234, '"$"#,##0_);[Red]("$"#,##0)', "($1,234)"),
        (3, "#,##0.00\\ [$€-407]", "3.00 €"),
        (0, '0;-0;"none"', "none"),
        (0, '_(* #,##0.00_);_(* \\(#,##0.00\\);_(* "-"??_);_(@_)', "-"),
        (4, 'General" kg"', "4 kg"),
        (1500000, '0.0,,"M"', "1.5M"),
        (99990, "0.00E+00", "1.00E+05"),
        (0.00123, "0.0E+00", "1.2E-03"),
        (12345678, "000-00-0000", "012-34-5678"),
        (MOMENT, "mm-dd-yy", "2024-03-05"),
        (MOMENT, "dd/mm/yyyy hh:mm", "05/03/2024 14:07"),
        (MOMENT, "DD.MM.YY", "05.03.24"),
        (MOMENT, "[$-409]dddd\\,\\ mmmm\\ d\\,\\ yyyy;@", "Tuesday, March 5, 2024"),
        (MOMENT, "h:mm:ss AM/PM", "2:07:09 PM"),
        (date(2024, 3, 5), "d-mmm-yy", "5-Mar-24"),
        (time(0, 7, 9, 250000), "mm:ss.00", "07:09.25"),
        (timedelta(hours=30, minutes=5), "[h]:mm:ss", "30:05:00"),
    ],
)
def test_numbers_as_shown(value, code, shown):
    assert displayed(value, code) == shown


@pytest.mark.parametrize(
    ("value", "code"), [(1.5, "# ?/?"), (5, "[>9]0;0.0"), (MOMENT, "[$-407]mmmm"), (5, "##0.0E+0")]
)
def test_other_formats_are_refused_not_guessed(value, code):
    assert isinstance(displayed(value, code), Unreadable)


def workbook(folder, sheets, formats=None, hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cell, code in (formats or {}).items():
        sheet[cell].number_format = code
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_the_sheet_and_the_header_are_found_and_cells_stay_as_shown(tmp_path):
    rows = [["Quiz"], [], [None, "Question ", "ANSWER", "notes"], [None, "a_x000D_\nb", 7, "#REF!"], []]
    rows += [[None, " é", 1.5], [None, date(2024, 1, 2), True], [None, "NA", "007"]]
    sheets = {"Read me": [["Exported today"]], "Old": [["question"], ["x"]], "Quiz": rows}
    path = workbook(tmp_path, sheets, {"C4": "000", "C6": "0.00"}, hidden=["Old"])
    assert pairs(path) == [("a\nb", "007"), (" é", "1.50"), ("2024-01-02", "TRUE"), ("NA", "007")]
    assert pairs(path, part="old") == [("x",)]


@pytest.mark.parametrize(("cell", "message"), [("#DIV/0!", "spreadsheet error #DIV/0!"), ("=1+1", "never calculated")])
def test_cells_without_a_value_are_named(tmp_path, cell, message):
    with pytest.raises(UsageError, match=f"sheet 'S', row 3: column 'answer' .*{message}"):
        pairs(workbook(tmp_path, {"S": [["text", "answer"], ["a", 1], ["b", cell]]}))


def test_two_fitting_sheets_need_a_choice(tmp_path):
    path = workbook(tmp_path, {"Test": [["text"], ["a"]], "Train": [["text"], ["b"]]})
    with pytest.raises(UsageError, match=r"'Test', 'Train'. Choose one with --part"):
        pairs(path)
    with pytest.raises(UsageError, match="Sheets found: 'Test', 'Train'"):
        pairs(path, part="Dev")


def test_shared_and_rich_texts_as_excel_stores_them(tmp_path):
    with zipfile.ZipFile(workbook(tmp_path, {"S": [[1]]})) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    rich = '<r><t>Ca</t></r><r><rPr><b/></rPr><t>fé</t></r><rPh sb="0" eb="1"><t>hint</t></rPh>'
    texts = ["<t>text</t>", rich, "<t>007</t>"]
    cells = (f'<row r="{row}"><c r="B{row}" t="s"><v>{text}</v></c></row>' for row, text in enumerate((0, 2, 1, 2), 1))
    override = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
    space = f'xmlns="{SHEET_MAIN_NS}"'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", f"{override}</Types>")
    parts["xl/sharedStrings.xml"] = f"<sst {space}><si>{'</si><si>'.join(texts)}</si></sst>"
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet {space}><sheetData>{''.join(cells)}</sheetData></worksheet>"
    with zipfile.ZipFile(tmp_path / "shared.xlsx", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    assert pairs(tmp_path / "shared.xlsx") == [("007",), ("Café",), ("007",)]
