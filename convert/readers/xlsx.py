"""xlsx, with each cell as the spreadsheet shows it: the stored value in its number format."""

import re
import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from ...errors import UsageError
from ..records import LOOKAHEAD, ColumnMatcher, Numeral, Reading, Records, Unreadable, folded, listed, reported_as
from .tables import NO_RECORDS, Cell, Header, Line, find_header, given_header, grid_records

DAMAGED = "{} is not a readable xlsx workbook. Save it again as xlsx without a password, or as CSV."
LOCAL_FORMATS = {*range(23, 37), *range(50, 164)}  # built in, but unknown to openpyxl, which calls them General
TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|AM/PM|E[+-]0+|[0#?.,]*[0#?][0#?,]*|y+|m+|d+|h+|s+|.', re.I)
DIGITS = re.compile(r"[0#?.,]*[0#?][0#?,]*")
COLOUR = re.compile(r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\]", re.I)
# These follow the reader's locale, so the file does not say in which order day and month were typed.
LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
EXACT = Context(prec=400, rounding=ROUND_HALF_UP)

Moment = date | time | timedelta


@contextmanager
def open_workbook(path: Path, reading: Reading, matcher: ColumnMatcher) -> Iterator[Records]:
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
            given = reading.columns
            if header := given_header(head, given, str(path)) if given else find_header(head, matcher):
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
    """Returns the sheets with each formula's saved value, or else with the formula itself."""
    from openpyxl import load_workbook  # slow to import

    with reported_as(DAMAGED.format(path)):
        book = load_workbook(stack.enter_context(path.open("rb")), read_only=True, data_only=values, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state too few rows
    return {sheet.title: sheet for sheet in book.worksheets}


def _lines(path: Path, sheet: Any) -> Generator[Line, None, None]:
    with ExitStack() as stack, reported_as(DAMAGED.format(path)):
        typed = None
        for number, row in enumerate(sheet.rows, 1):
            cells = [_cell(cell) for cell in row]
            # A formula that was never calculated looks like an empty cell, and only a second reading tells them apart.
            if any(hasattr(cell, "row") and cell.value is None and cell.data_type != "str" for cell in row):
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
        return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), cell.value).replace("\r\n", "\n")
    if cell.style_array.numFmtId in LOCAL_FORMATS:
        return Unreadable("has a format that depends on the computer's language. Save the sheet as CSV")
    return displayed(cell.value, cell.number_format)


def displayed(value: float | Moment, code: str) -> str | Unreadable:
    try:
        if isinstance(value, Moment):
            return _moment(value, _sections(LOCAL_DATES.get(code, code))[0])
        # Spreadsheets keep 15 digits, which is why 0.1 + 0.2 shows as 0.3.
        return Numeral(_number(Decimal(value if isinstance(value, int) else f"{value:.15g}"), code))
    except (NotImplementedError, ArithmeticError):
        return Unreadable(f"has the number format {code!r}, which cannot be reproduced. Save the sheet as CSV")


def _sections(code: str) -> list[list[str]]:
    """Returns the tokens of each part between semicolons."""
    tokens = TOKEN.findall(code)
    cuts = [-1, *(index for index, token in enumerate(tokens) if token == ";"), len(tokens)]
    return [tokens[start + 1 : stop] for start, stop in pairwise(cuts)]


def _literal(token: str) -> str:
    if token[0] in "_*" or COLOUR.fullmatch(token):
        return ""  # alignment and colour
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]  # a currency sign, before a locale
    if token[0] == "[" or token in ("e", "b", "g"):
        raise NotImplementedError  # conditions, other calendars and numerals
    return token[1:-1] if token[0] == '"' else token[-1] if token[0] == "\\" else token


def _number(value: Decimal, code: str) -> str:
    if code in ("General", "@"):
        return f"{value:f}"
    sections = _sections(code)
    index = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    tokens = sections[index]
    sign = "-" if value < 0 and index == 0 else ""
    value = abs(value).scaleb(2 * tokens.count("%"))
    patterns = [token for token in tokens if DIGITS.fullmatch(token)]
    shown = {token: f"{value:f}" for token in tokens if token.lower() == "general"}
    for token in tokens:
        if re.fullmatch(r"E[+-]0+", token, re.I):
            if not patterns or not re.fullmatch(r"0(\.0+)?", patterns[0]):
                raise NotImplementedError
            value = Context(prec=patterns[0].count("0"), rounding=ROUND_HALF_UP).plus(value)
            power = value.adjusted() if value else 0
            value = value.scaleb(-power)
            shown[token] = token[0] + ("-" if power < 0 else token[1].strip("-")) + f"{abs(power):0{len(token) - 2}}"
    digits = _digit_groups(value, patterns) if len(patterns) > 1 else [_digits(value, pattern) for pattern in patterns]
    if "/" in tokens and len(patterns) > 1:
        raise NotImplementedError  # a fraction
    parts = [digits.pop(0) if token in patterns else shown.get(token) or _literal(token) for token in tokens]
    return sign + "".join(parts).strip()


def _digits(value: Decimal, pattern: str) -> str:
    bare = pattern.rstrip(",")
    value = value.scaleb(-3 * (len(pattern) - len(bare)))  # each comma at the end divides by a thousand
    before, point, after = bare.partition(".")
    whole, _, fraction = f"{value.quantize(Decimal(1).scaleb(-len(after)), context=EXACT):f}".partition(".")
    whole = whole.lstrip("0").rjust(before.count("0"), "0")
    if "," in before:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole)
    return whole + point + fraction.rstrip("0").ljust(after.count("0"), "0")


def _digit_groups(value: Decimal, patterns: list[str]) -> list[str]:
    """Digits spread between literals, as in 000-00-0000."""
    if set("".join(patterns)) - set("0#"):
        raise NotImplementedError
    rest, groups = _digits(value, "".join(patterns)), []
    for pattern in reversed(patterns[1:]):
        groups.append(rest[-len(pattern) :])
        rest = rest[: -len(pattern)]
    return [rest, *reversed(groups)]


def _moment(value: Moment, tokens: list[str]) -> str:
    span = value if isinstance(value, timedelta) else timedelta()
    value = datetime(1900, 1, 1) + value if isinstance(value, timedelta) else value
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.lower() for token in tokens]
    if span < timedelta() or (any(_other_language(code) for code in codes) and re.search("mmm|ddd", "".join(codes))):
        raise NotImplementedError
    if not any(re.fullmatch(r"\.0+", code) for code in codes):
        moment += timedelta(microseconds=500_000)
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    month, day = MONTHS[moment.month - 1], DAYS[moment.weekday()]
    names = {"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": day[:3], "dddd": day}
    names |= {"yy": f"{moment.year % 100:02}", "yyyy": f"{moment.year:04}", "am/pm": "AM" if moment.hour < 12 else "PM"}
    names |= {"." + "0" * places: f".{moment.microsecond:06}"[: places + 1] for places in (1, 2, 3)}
    numbers = {"d": moment.day, "h": hour, "s": moment.second}
    elapsed = {unit: round(span.total_seconds()) // size for unit, size in (("h", 3600), ("m", 60), ("s", 1))}
    fields = [(index, code.strip("[]")[0]) for index, code in enumerate(codes) if re.fullmatch(r"\[?[ymdhs]+\]?", code)]
    parts = []
    for index, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        if code in names:
            parts.append(names[code])
        elif re.fullmatch(r"\[(hh?|mm?|ss?)\]", code):
            parts.append(f"{elapsed[code[1]]:0{len(code) - 2}}")
        elif code in ("m", "mm"):
            # `m` is the minute after an hour or before a second, and otherwise the month.
            before = [unit for at, unit in fields if at < index][-1:]
            after = [unit for at, unit in fields if at > index][:1]
            parts.append(f"{moment.minute if before == ['h'] or after == ['s'] else moment.month:0{len(code)}}")
        elif code[0] in numbers and len(code) <= 2:
            parts.append(f"{numbers[code[0]]:0{len(code)}}")
        elif code[0] in "ymdhsa0#?":
            raise NotImplementedError
        else:
            parts.append(_literal(token))
    return "".join(parts).strip()


def _other_language(code: str) -> bool:
    """Whether a locale tag asks for month names that are not English."""
    tag = re.fullmatch(r"\[\$-(.+)\]", code)
    return tag is not None and not (tag[1].endswith("09") or tag[1].startswith("en"))
