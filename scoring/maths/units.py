"""The unit at the end of a value. math-verify drops units unread, so that 5 cm² would equal 5 cm³ and 5 km."""

import re
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_letters

from ..extraction.numerals import SCALE

# Each unit's names, what it measures, and its size beside the others of that kind.
_UNITS = {
    "mm|millimet(?:er|re)s?": ("length", "0.001"),
    "cm|centimet(?:er|re)s?|厘米": ("length", "0.01"),
    "dm|decimet(?:er|re)s?": ("length", "0.1"),
    "km|kilomet(?:er|re)s?|千米|公里": ("length", "1000"),
    "m|met(?:er|re)s?|米": ("length", "1"),
    "in|inch(?:es)?": ("length", "0.0254"),
    "ft|foot|feet": ("length", "0.3048"),
    "yds?|yards?": ("length", "0.9144"),
    "mi|miles?": ("length", "1609.344"),
    "m[lL]|cc|millilit(?:er|re)s?": ("volume", "0.000001"),
    "L|[lL]it(?:er|re)s?": ("volume", "0.001"),
    "mg|milligrams?": ("mass", "0.001"),
    "kg|kilograms?": ("mass", "1000"),
    "g|grams?": ("mass", "1"),
    "lbs?|pounds?": ("mass", "453.59237"),
    "oz|ounces?": ("mass", "28.349523125"),
    "s|secs?|seconds?": ("time", "1"),
    "mins?|minutes?": ("time", "60"),
    "h|hrs?|hours?": ("time", "3600"),
    "days?": ("time", "86400"),
    "weeks?": ("time", "604800"),
    "months?": ("calendar", "1"),
    "years?": ("calendar", "12"),
    "ha|hectares?": ("length2", "10000"),
    "N|newtons?": ("force", "1"),
    "J|joules?": ("energy", "1"),
    "kJ": ("energy", "1000"),
    "kWh": ("energy", "3600000"),
    "W|watts?": ("power", "1"),
    "kW": ("power", "1000"),
    "° ?C": ("celsius", "1"),
    "° ?F": ("fahrenheit", "1"),
    "cents?|¢": ("money", "1"),
    "dollars?": ("money", "100"),
    "°": ("degrees", "1"),
    "rad(?:ians?)?": ("radians", "1"),
    "%": ("percent", "1"),
    "units?": ("length", "0"),  # of any size
}
_NAME = "|".join(_UNITS)
_POWERS = {"square": 2, "sq": 2, "squared": 2, "cubic": 3, "cu": 3, "cubed": 3}
_UNIT = re.compile(
    rf"(?:(?P<before>square|sq|cubic|cu)\.? )?(?<![A-Za-z\\])(?P<name>{_NAME})\.?"
    r"(?: ?\^\{ ?(?P<power>[2-9]) ?\}| (?P<after>squared|cubed))?"
    rf"(?:(?: ?/ ?| per )(?P<per>{_NAME})(?: ?\^\{{(?P<per_power>[23])\}})?)?$"
)
_BEARING = re.compile(r"([NS]) ?(\d+(?:\.\d+)?) ?°? ?([EW])")
# The name of what is counted, as in "12 red apples", but no word that changes the number.
_CHANGES_IT = rf"(?:or|not|plus|minus|over|root|squared|cubed|factorial|half|halves|thirds?|\w+ths|wrong|(?i:{SCALE}))"
_NOUN = re.compile(
    rf"(?<=[\d}}i°])(?:(?: (?!{_CHANGES_IT}\b)(?:[A-Za-z]{{3,}}|of|in))+| ?[^\x00-\u036f\u2000-\u2bff]+)$"
)


@dataclass(frozen=True)
class Unit:
    kind: str  # equal for units that can be converted
    size: Fraction  # 0 where it is not known


def measured(text: str) -> tuple[str, Unit | None]:
    """Split a value into its formula and its unit."""
    text = re.sub(r"\bmph$", "mi/h", re.sub(r"(?<=[\d°]) ?T$", "", text.strip()))  # a true bearing's T
    text = re.sub(r"(?<=[cmk]m)([23])$", r"^{\1}", text)
    if bearing := _BEARING.fullmatch(text):
        start, turn = (0, 1) if bearing[1] == "N" else (180, -1)
        degrees = (start + turn * float(bearing[2]) * (1 if bearing[3] == "E" else -1)) % 360
        return f"{degrees:g}", Unit("degrees", Fraction(1))
    if base := re.fullmatch(r"(\d+) ?_ ?\{? ?(\d+) ?\}?", text):
        return base[1], Unit(f"base {base[2]}", Fraction(1))
    found = _UNIT.search(text)
    if found is None or not _follows_a_value(text[: found.start()], found):
        shorter = _NOUN.sub("", text)
        return (text, None) if shorter == text else measured(shorter)
    kind, size = _named(found["name"])
    power = int(found["power"] or _POWERS.get(found["before"] or found["after"], 1))
    if not size and power == 1:  # "24 units" is also said of areas
        return text[: found.start()].strip(), None
    kind, size = ("length3", size) if kind == "volume" else (f"{kind}{power if power > 1 else ''}", size**power)
    if found["per"]:
        (per_kind, per_size), per_power = _named(found["per"]), int(found["per_power"] or 1)
        kind, size = f"{kind}/{per_kind}{per_power}", size / (per_size or 1) ** per_power
    return text[: found.start()].strip(), Unit(kind, size)


def with_dollars_named(text: str, other: str) -> str:
    """Turn a dollar sign into a unit if the other side is in cents. Otherwise it is dropped."""
    in_cents = re.search(r"\bcents?\b|¢", other)
    return re.sub(r"(?:\\\$|\$(?!.*\$)) ?([\d.,]*\d)\$?$", r"\1 dollars", text) if in_cents else text


def _follows_a_value(value: str, unit: re.Match[str]) -> bool:
    """Return whether the name is a unit here: the m of "2m" and "3+2 m" is, and that of "3+2m" is a variable."""
    if len(unit["name"]) == 1 and unit["name"] in ascii_letters and not unit["before"]:
        return bool(re.search(r"(?:(?:[\d})]|\\pi) .|^[\d.]+[mgL])$", value + unit["name"]))
    return bool(re.search(r"(?:[\d})]|\\pi|\b[a-z]) ?$", value))


def _named(name: str) -> tuple[str, Fraction]:
    return next((kind, Fraction(size)) for names, (kind, size) in _UNITS.items() if re.fullmatch(names, name))
