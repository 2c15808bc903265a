"""Takes apart answers that were joined by bare commas, which may also stand between thousands."""

import re

# A comma beside a space is part of an answer.
_COMMA = re.compile(r"(?<=\S),+(?=\S)")
_THOUSANDS = re.compile(r"(?<![\w.])[1-9]\d{0,2}(?:,\d{3}(?!\d))+")


def split_answers(joined: str, pages: str = "") -> list[str]:
    """Every answer. `pages` is the text that answers the question; it tells 165,180 from 165 and 180."""
    numbers = list(_THOUSANDS.finditer(joined))
    inside = {place for number in numbers for place in range(*number.span())}
    doubtful = {number.start() + place for number in numbers for place in _joints(number[0], pages)}
    # A number that may be a list is accepted both ways.
    answers = (answer.strip(",") for kept in (inside, inside - doubtful) for answer in _split(joined, kept))
    return list(dict.fromkeys(answer for answer in answers if any(map(str.isalnum, answer))))


def _split(joined: str, kept: set[int]) -> list[str]:
    cuts = [comma.start() for comma in _COMMA.finditer(joined) if comma.start() not in kept]
    return [joined[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]


def _joints(number: str, pages: str) -> list[int]:
    """The commas of this number that may join answers: all if a group returns, else one beside a page's number."""
    groups = number.split(",")
    commas = [place for place, character in enumerate(number) if character == "," and number[place + 1] != "0"]
    if len(groups[0]) < 3 or _holds(pages, number):
        return []
    if groups[0] in groups[1:] or any(_holds(pages, group) for group in groups if len(commas) == len(groups) - 1):
        return commas
    return [place for place in commas if _holds(pages, number[:place]) or _holds(pages, number[place + 1 :])]


def _holds(text: str, number: str) -> bool:
    return bool(re.search(rf"(?<!\d)(?<!\d[,.]){number.replace(',', ',?')}(?![,.]?\d)", text))
