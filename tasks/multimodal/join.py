"""Pairs each record of one set of files with its partner in another, holding only their keys in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ..base import Files, Part, Record
from ..formats import within
from ..paths import matching
from ..reading import file_records


@dataclass(frozen=True)
class JoinReader:
    """Yields the records of `left`, in their order, each with its record of `right` under "partner"."""

    left: Part
    right: Part
    key: str

    def part(self, *, source_split: str, expected: int) -> Part:
        files = [*self.left.files, *self.right.files]
        return Part(files=files, source_split=source_split, expected=expected, whole=True)

    def count(self, files: Files, part: Part) -> int:
        return len(self._partners(files))

    def take(self, files: Files, part: Part, indices: Sequence[int]) -> Iterator[tuple[str, Record]]:
        places = self._partners(files)
        partners = self._right_records(files, [places[index] for index in within(indices, 0, len(places))])
        for position, record in file_records(_own(files, self.left), self.left, indices):
            yield position, {**record, "partner": next(partners)}

    def _right_records(self, files: Files, places: list[int]) -> Iterator[Record]:
        """The records at these places, in one pass over the files for each ascending run of them."""
        turns = [index for index in range(1, len(places)) if places[index] < places[index - 1]]
        for start, stop in pairwise([0, *turns, len(places)]):
            yield from (record for _, record in file_records(_own(files, self.right), self.right, places[start:stop]))

    def _partners(self, files: Files) -> list[int]:
        """For each record on the left, the place of its record on the right."""
        left, right = self._places(files, self.left), self._places(files, self.right)
        if alone := [key for key in left if key not in right]:
            raise ValueError(
                f"{self.right.files[0]} has no partner for {len(alone)} of the rows of {self.left.files[0]}, "
                f"the first being {self.key} {alone[0]}"
            )
        return [right[key] for key in left]

    def _places(self, files: Files, side: Part) -> dict[object, int]:
        places: dict[object, int] = {}
        for _, record in file_records(_own(files, side), replace(side, columns=[self.key])):
            if record[self.key] in places:
                raise ValueError(f"{side.files[0]} holds {self.key} {record[self.key]} twice")
            places[record[self.key]] = len(places)
        return places


def _own(files: Files, side: Part) -> Files:
    return replace(files, paths=tuple(path for pattern in side.files for path in matching(files.paths, pattern)))
