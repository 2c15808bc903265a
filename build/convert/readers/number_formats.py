"""A workbook stores a number and a format code. What the user typed, and sees, is the two together."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

from ..records import Unreadable

Moment = date | time | timedelta

TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|AM/PM|E[+-]0+|[0#?.,]*[0#?][0#?,]*|y+|m+|d+|h+|s+|.', re.I)
DIGITS = re.compile(r"[0#?.,]*[0#?][0#?,]*")
COLOUR = re.compile(r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\]", re.I)
# These follow the reader's locale, so the file does not say in which order day and month were typed.
LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


class UnsupportedError(Exception):
    pass


def displayed(value: float | Moment, code: str) -> str | Unreadable:
    try:
        if isinstance(value, Moment):
            return _moment(value, _sections(LOCAL_DATES.get(code, code))[0])
        # Spreadsheets keep 15 digits, which is why 0.1 + 0.2 shows as 0.3.
        return _number(Decimal(value if isinstance(value, int) else f"{value:.15g}"), code)
    except (UnsupportedError, ArithmeticError):
        return Unreadable(f"has the number format {code!r}, which cannot be reproduced. Save the sheet as CSV")


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token[0] in "_*" or COLOUR.fullmatch(token):
        return ""  # alignment and colour
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]  # a currency sign, before a locale
    if token[0] == "[" or token in ("e", "b", "g"):
        raise UnsupportedError  # conditions, other calendars and numerals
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
                raise UnsupportedError
            value = Context(prec=patterns[0].count("0"), rounding=ROUND_HALF_UP).plus(value)
            power = value.adjusted() if value else 0
            value = value.scaleb(-power)
            shown[token] = token[0] + ("-" if power < 0 else token[1].strip("-")) + f"{abs(power):0{len(token) - 2}}"
    digits = _digit_groups(value, patterns) if len(patterns) > 1 else [_digits(value, pattern) for pattern in patterns]
    if "/" in tokens and len(patterns) > 1:
        raise UnsupportedError  # a fraction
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
        raise UnsupportedError
    rest, groups = _digits(value, "".join(patterns)), []
    for pattern in reversed(patterns[1:]):
        groups.append(rest[-len(pattern) :])
        rest = rest[: -len(pattern)]
    return [rest, *reversed(groups)]


def _moment(value: Moment, tokens: list[str]) -> str:
    if isinstance(value, timedelta):
        span, value = value, datetime(1900, 1, 1) + value
    else:
        span = timedelta()
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.lower() for token in tokens]
    if span < timedelta() or (any(_other_language(code) for code in codes) and re.search("mmm|ddd", "".join(codes))):
        raise UnsupportedError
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
            raise UnsupportedError
        else:
            parts.append(_literal(token))
    return "".join(parts).strip()


def _other_language(code: str) -> bool:
    """Whether a locale tag asks for month names that are not English."""
    tag = re.fullmatch(r"\[\$-(.+)\]", code)
    return tag is not None and not (tag[1].endswith("09") or tag[1].startswith("en"))
