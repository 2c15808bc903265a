"""Pairs each record of one set of files with its partner in another, holding only their keys in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..base import Files, Part, Record
from ..paths import matching
from ..reading import FileReader

# A partner at most this far ahead is reached by reading on. Opening the file again costs about a row group.
_READ_ON = 50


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

    def read(self, files: Files, part: Part, start: int, stop: int) -> Iterator[tuple[str, Record]]:
        reader, partners, right_files = FileReader(), self._partners(files), _own(files, self.right)
        right_rows = reader.count(right_files, self.right)
        ahead: Iterator[tuple[int, tuple[str, Record]]] = iter(())
        reached = right_rows
        for position, record in reader.read(_own(files, self.left), self.left, start, stop):
            wanted = partners[record[self.key]]
            if not reached < wanted <= reached + _READ_ON:
                ahead = enumerate(reader.read(right_files, self.right, wanted, right_rows), wanted)
            reached, (_, partner) = next(item for item in ahead if item[0] == wanted)
            yield position, {**record, "partner": partner}

    def _partners(self, files: Files) -> dict[object, int]:
        """For each key on the left, the place of its record on the right."""
        left, right = self._places(files, self.left), self._places(files, self.right)
        if alone := [key for key in left if key not in right]:
            raise ValueError(
                f"{self.right.files[0]} has no partner for {len(alone)} of the rows of {self.left.files[0]}, "
                f"the first being {self.key} {alone[0]}"
            )
        return {key: right[key] for key in left}

    def _places(self, files: Files, side: Part) -> dict[object, int]:
        reader, files = FileReader(), _own(files, side)
        places: dict[object, int] = {}
        for _, record in reader.read(files, replace(side, columns=[self.key]), 0, reader.count(files, side)):
            if record[self.key] in places:
                raise ValueError(f"{side.files[0]} holds {self.key} {record[self.key]} twice")
            places[record[self.key]] = len(places)
        return places


def _own(files: Files, side: Part) -> Files:
    return replace(files, paths=tuple(path for pattern in side.files for path in matching(files.paths, pattern)))
