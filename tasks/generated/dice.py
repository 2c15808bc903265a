"""Records that are made from a seed. Each depends on its seed, subset, split and position alone."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

from ..base import Files, Part, Record

T = TypeVar("T")

SAMPLE_ROWS = 3


class Dice:
    """Built on `random()` alone, the one method whose results Python promises to keep across versions."""

    def __init__(self, label: str) -> None:
        self._random = random.Random(label).random

    def below(self, stop: int) -> int:
        return int(self._random() * stop)

    def one(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def several(self, items: Sequence[T], count: int) -> list[T]:
        """Different items, in a random order."""
        places: dict[int, None] = {}
        while len(places) < min(count, len(items)):
            places[self.below(len(items))] = None
        return [items[place] for place in places]


class SeedReader:
    """Gives each record its `dice`, its `index`, and whether it is of the `sample`."""

    def count(self, files: Files, part: Part) -> int:
        return SAMPLE_ROWS if files.sample else part.expected or 0

    def read(self, files: Files, part: Part, start: int, stop: int) -> Iterator[tuple[str, Record]]:
        for index in range(start, min(stop, self.count(files, part))):
            dice = Dice(f"{files.seed} {part.subset} {part.split} {index}")
            # The seed is in the id, so that replies to one seed's rows cannot be scored against another's.
            yield f"{files.seed}-{index}", {"dice": dice, "index": index, "sample": files.sample}
