"""Which way each paragraph runs. Unicode's rule, the first letter, is misled by "A." and by Latin names."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex
from bidi import get_base_level

from .characters import RIGHT_TO_LEFT, beyond_ascii, bidi_levels, segmentable
from .locales import is_right_to_left

_WORD = regex.compile(r"(\p{bc=L}[\p{bc=L}\p{M}]*)|[\p{bc=R}\p{bc=AL}][\p{bc=R}\p{bc=AL}\p{M}\u200c]*")
_EXPLICIT = re.compile("^\u200e|[\u202a-\u202e\u2066-\u2069]")
_LABEL = re.compile(r"\s*\w+(?: \w+)?:\s*")  # such as "Options:", which does not part a question from its list
# What a word counts for. Names are written in Latin letters inside any language.
_WORD_WEIGHT, _NAME_WEIGHT = 3, 1


class Bidi(NamedTuple):
    """Embedding levels (UAX 9). Odd levels run from right to left."""

    base: int = 0
    levels: Sequence[int] = ()  # one for each character; empty if all are 0


def starts_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(get_base_level(segmentable(text)))


def runs_right_to_left(text: str, expected: bool = False) -> bool:
    """Return whether it starts that way, or is mostly so. `expected` is what the locale or the text before suggests."""
    if not RIGHT_TO_LEFT.search(beyond_ascii(text)):
        return False
    if (by_first_letter := starts_right_to_left(text)) or _EXPLICIT.search(text):
        return by_first_letter
    words: list[str] = _WORD.findall(text)  # "" for each right-to-left word
    against = sum(_WORD_WEIGHT if word.islower() else _NAME_WEIGHT for word in words if word)
    # Left-to-right words at both ends are usually a sentence around a quotation.
    needed = 4 * against if words and words[-1] and not expected else against
    return words.count("") * _WORD_WEIGHT >= max(needed, 1)


def bidi_of(text: str, right_to_left: bool) -> Bidi:
    if not right_to_left and not RIGHT_TO_LEFT.search(beyond_ascii(text)):
        return Bidi()
    base, levels = bidi_levels(text, int(right_to_left))
    for tab in re.finditer("\t", text):
        levels[tab.start()] = base
    return Bidi(base, levels)


def own_bidi(text: str) -> Bidi:
    """Return the levels of a text that stands by itself."""
    return Bidi() if text.isascii() else bidi_of(text, runs_right_to_left(text))


def directions(paragraphs: Sequence[str], leads: Mapping[int, str], locale: str) -> Iterator[Bidi]:
    """Yield each paragraph's levels. A list stands on the side of the paragraph that it follows."""
    expected, before = is_right_to_left(locale), None
    for is_list, indices in itertools.groupby(range(len(paragraphs)), leads.__contains__):
        if is_list:
            items = [(leads[index], paragraphs[index][len(leads[index]) :]) for index in indices]
            yield from _list_directions(items, expected, before)
            continue
        for index in indices:
            text = paragraphs[index]
            own = runs_right_to_left(text, expected or bool(before))
            # A row of numbers under a right-to-left header belongs to its columns.
            own = own or (bool(before) and "\t" in text and "\t" in paragraphs[index - 1])
            if _WORD.search(text) and not (before and _LABEL.fullmatch(text)):
                before = own
            yield bidi_of(text, own)


def _list_directions(items: Sequence[tuple[str, str]], expected: bool, before: bool | None) -> Iterator[Bidi]:
    """Yield the levels of (marker, text) items. `before` is whether the last words ran from right to left."""
    owns = [runs_right_to_left(body, expected or bool(before)) for _, body in items]
    votes = [
        runs_right_to_left(lead) or (own and not (before is False and re.search("[A-Za-z]", lead)))
        for (lead, body), own in zip(items, owns, strict=True)
        if _WORD.search(body) or runs_right_to_left(lead)
    ]
    base = bool(before) or 2 * sum(votes) > len(votes)
    for (lead, body), own in zip(items, owns, strict=True):
        inner = bidi_of(body, own).levels or [0] * len(body)
        raised = 2 if base and not own else 0
        yield Bidi(int(base), [*(bidi_of(lead, base).levels or [0] * len(lead)), *(level + raised for level in inner)])
