"""JSON Lines, a JSON list, or an object around such a list: one record at a time, with numbers as they are spelt.

`json` and Arrow hold a whole list in memory, and ijson neither keeps a number's spelling nor gives a record's line.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ....errors import UsageError
from ..records import LOOKAHEAD, Fits, Reading, Records, Row, listed
from .decoding import open_text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {max(keys, key=keys.count)!r} stands twice in one object")
    return record


AS_TYPED = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_without_repeats)
BLOCK = 1 << 16
NOT_SPACE = re.compile(r"\S")


class Scanner:
    """Walks the outer brackets of a stream, and leaves the values in them to the standard decoder."""

    def __init__(self, stream: TextIO, path: Path) -> None:
        self.stream, self.path = stream, path
        self.text, self.at, self.line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while not (found := NOT_SPACE.search(self.text, self.at)):
            if not self._read_on():
                return ""
        self._advance(found.start())
        return found[0]

    def take(self, marks: str) -> str:
        mark = self.peek()
        if not mark or mark not in marks:
            raise self._fault(self.line, "expecting " + " or ".join(map(repr, marks)))
        self.at += 1
        return mark

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = AS_TYPED.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                if (self._near_end(error.pos) or error.msg.startswith("Unterminated")) and self._read_on():
                    continue
                line = self.line + self.text.count("\n", self.at, error.pos)
                raise self._fault(line, error.msg.removesuffix(" at").removesuffix(" starting")) from error
            except (ValueError, RecursionError) as error:
                raise self._fault(self.line, str(error)) from error
            if not (self._near_end(end) and self._read_on()):
                self._advance(end)
                return value

    def items(self, brackets: str) -> Iterator[None]:
        """Stops before each item between these brackets, for the caller to read it."""
        self.take(brackets[0])
        if self.peek() == brackets[1]:
            self.at += 1
            return
        while True:
            self.peek()
            yield
            if self.take("," + brackets[1]) != ",":
                return

    def members(self) -> Iterator[str]:
        for _ in self.items("{}"):
            if self.peek() != '"':
                raise self._fault(self.line, "expecting a key in double quotes")
            key = self.value()
            self.take(":")
            yield key

    def _near_end(self, position: int) -> bool:
        """Whether the block's end may have cut a number, a word or an escape."""
        return position > len(self.text) - 16

    def _advance(self, position: int) -> None:
        self.line += self.text.count("\n", self.at, position)
        self.at = position

    def _read_on(self) -> bool:
        more = self.stream.read(max(BLOCK, len(self.text) - self.at))
        if more:
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

    def _fault(self, line: int, cause: str) -> UsageError:
        return UsageError(
            f"{self.path}, line {line}: this is not valid JSON ({cause}). Mend it there: JSON has no comments, "
            "code fences, single quotes or commas after a last item."
        )


@contextmanager
def open_json(path: Path, reading: Reading, fits: Fits) -> Iterator[Records]:
    with open_text(path, reading.encoding) as (stream, notes):
        key = _records_key(Scanner(stream, path), reading.part, fits)
        stream.seek(0)
        rows = _rows(Scanner(stream, path), key)
        head = list(islice(rows, LOOKAHEAD))
        columns = list(dict.fromkeys(name for _, cells in head for name in cells))
        yield Records(columns, lambda _: chain(head, rows), notes=notes)


def _records_key(scanner: Scanner, part: str | None, fits: Fits) -> str | None:
    """The key of the list of records, where the file is one object around it."""
    keys: list[str] = []
    lists: dict[str, bool] = {}  # of objects, and whether the first has the wanted columns
    for key in scanner.members() if scanner.peek() == "{" else ():
        keys.append(key)
        if scanner.peek() != "[":
            scanner.value()
            continue
        for index, _ in enumerate(scanner.items("[]")):
            item = scanner.value()
            if index == 0 and (isinstance(item, dict) or key == part):
                lists[key] = isinstance(item, dict) and fits(item)
    if part is not None:
        if part not in lists:
            raise UsageError(f"{scanner.path} has no list named {part!r}. Lists of records found: {listed(lists)}.")
        return part
    if not lists or scanner.peek() or fits(keys):
        return None
    fitting = [key for key, fit in lists.items() if fit] or list(lists)
    if len(fitting) > 1:
        raise UsageError(f"{scanner.path} holds several lists of records: {listed(fitting)}. Choose one with --part.")
    return fitting[0]


def _rows(scanner: Scanner, key: str | None) -> Iterator[Row]:
    for number, _ in enumerate(_before_each_record(scanner, key), 1):
        place = f"line {scanner.line}" + (f" (record {number})" if number != scanner.line else "")
        is_text = scanner.peek() == '"'
        record = scanner.value()
        if not is_text and not isinstance(record, dict):
            raise UsageError(f'{scanner.path}, {place}: a record must be a text or an object, as in {{"text": "..."}}.')
        yield place, {"text": record} if is_text else record


def _before_each_record(scanner: Scanner, key: str | None) -> Iterator[None]:
    if key is None:
        while mark := scanner.peek():
            yield from scanner.items("[]") if mark == "[" else [None]
        return
    for name in scanner.members():
        if name == key:
            yield from scanner.items("[]")
        elif scanner.peek() == "[":
            for _ in scanner.items("[]"):
                scanner.value()
        else:
            scanner.value()
