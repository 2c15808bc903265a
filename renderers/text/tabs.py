"""Tab stops that line up the columns of neighbouring lines."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from .lines import TAB_SPACES, Stops


def column_stops(paragraphs: Sequence[str], width: Callable[[str], int], space: int) -> dict[int, Stops]:
    """For each paragraph that is a row of tab-separated cells. A column starts at the first ordinary stop that is a
    space or more past the widest cell before it."""
    tab = TAB_SPACES * space
    found: dict[int, Stops] = {}
    for group in _groups(paragraphs):
        rows = [paragraphs[index].split("\t") for index in group]
        stops = [0]
        for column in itertools.zip_longest(*(row[:-1] for row in rows), fillvalue=""):
            stops.append(-(-(stops[-1] + max(map(width, column)) + space) // tab) * tab)
        for index, row in zip(group, rows, strict=True):
            places = itertools.accumulate(len(cell) + 1 for cell in row[:-1])
            found[index] = {place - 1: stop for place, stop in zip(places, stops[1:], strict=False)}
    return found


def _groups(paragraphs: Sequence[str]) -> Iterator[range]:
    start = 0
    for index, (above, below) in enumerate(itertools.pairwise([*paragraphs, ""]), 1):
        if not _are_rows(above, below):
            if index - start > 1:
                yield range(start, index)
            start = index


def _are_rows(above: str, below: str) -> bool:
    """Tabs that only indent make no columns, and lines of different depth share theirs only if they have as many."""
    if "\t" not in above or "\t" not in below:
        return False
    inner = [text.lstrip("\t").count("\t") for text in (above, below)]
    if above.count("\t") == below.count("\t"):
        return any(inner)
    return all(inner) and above.count("\t") - inner[0] == below.count("\t") - inner[1]
