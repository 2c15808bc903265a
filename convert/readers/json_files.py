"""Finds the records in JSON: one after another, in a list, in a list inside an object, or as an object's values.

`json` and Arrow hold a whole list in memory, and ijson neither keeps a number's spelling nor gives a record's line.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ...build.decoding import open_text
from ...errors import UsageError
from ..cells import AS_TYPED
from ..records import LOOKAHEAD, MAX_CHARACTERS, MAX_DEPTH, Cells, ColumnMatcher, Reading, Records, Row, listed
from .text import too_long

BLOCK = 1 << 16
NOT_SPACE = re.compile(r"\S")
SAMPLE_CHARACTERS = 1 << 20  # where records are long, fewer of them are looked at ahead
CHAT = "messages"  # the column of a record that is only a list of turns
MAX_MEMBERS = 1000  # that are kept of an object around the records


class Scanner:
    """Walks the outer brackets of a stream, and leaves the values in them to the standard decoder."""

    def __init__(self, stream: TextIO, path: Path) -> None:
        self.stream, self.path = stream, path
        self.text, self.at, self.line = "", 0, 1
        self.characters = 0  # read so far

    def peek(self) -> str:
        """Returns the next character that is not a space, or "" at the end."""
        while not (found := NOT_SPACE.search(self.text, self.at)):
            self._advance(len(self.text))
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
            except ValueError as error:
                raise self._fault(self.line, str(error)) from error
            except RecursionError:
                raise self._too_deep() from None
            if not (self._near_end(end) and self._read_on()):
                if end - self.at > MAX_CHARACTERS:
                    raise too_long(self.path, self.line)
                if end - self.at > 2 * MAX_DEPTH and isinstance(value, list | dict) and _is_too_deep([value]):
                    raise self._too_deep()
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

    def start_of_value(self) -> Any:
        """Returns the next value, but of a list only the first item, so that its length costs no memory."""
        if self.peek() != "[":
            return self.value()
        items = (self.value() for _ in self.items("[]"))
        return [item for index, item in enumerate(items) if index == 0]

    def _near_end(self, position: int) -> bool:
        """Whether the block's end may have cut a number, a word or an escape."""
        return position > len(self.text) - 16

    def _advance(self, position: int) -> None:
        self.line += self.text.count("\n", self.at, position)
        self.at = position

    def _read_on(self) -> bool:
        if (held := len(self.text) - self.at) > MAX_CHARACTERS + BLOCK:
            raise too_long(self.path, self.line)
        more = self.stream.read(max(BLOCK, held))
        self.characters += len(more)
        if more:
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

    def _too_deep(self) -> UsageError:
        return UsageError(f"{self.path}, line {self.line}: a record is nested beyond the limit of {MAX_DEPTH} levels.")

    def _fault(self, line: int, cause: str) -> UsageError:
        return UsageError(
            f"{self.path}, line {line}: this is not valid JSON ({cause}). Mend it there: JSON has no comments, "
            "code fences, single quotes or commas after a last item."
        )


def _is_too_deep(level: list[Any]) -> bool:
    for _ in range(MAX_DEPTH):
        inside = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in inside if isinstance(item, list | dict)]):
            return False
    return True


@dataclass(frozen=True)
class Envelope:
    """The object around the records."""

    key: str | None  # of their list; None where each of its values is a record
    texts: Cells = field(default_factory=dict)  # its other members, such as a passage, which every record shares


@contextmanager
def open_json(path: Path, reading: Reading, matcher: ColumnMatcher) -> Iterator[Records]:
    with open_text(path, reading.encoding) as (stream, notes):
        bare = _is_bare_chat(Scanner(stream, path), matcher)
        stream.seek(0)
        envelope = _envelope(Scanner(stream, path), reading.part, matcher)
        stream.seek(0)
        scanner = Scanner(stream, path)
        chats = ((f"line {scanner.line}", {CHAT: scanner.value()}) for _ in iter(scanner.peek, ""))
        rows, head = chats if bare else _rows(scanner, envelope, matcher), []
        if not bare and envelope is None and scanner.peek() == "{":
            rows = _turned_if_columns(rows, matcher)
        for row in rows:
            head.append(row)
            if len(head) == LOOKAHEAD or scanner.characters > SAMPLE_CHARACTERS:
                break
        sample = [cells for _, cells in head]
        columns = list(dict.fromkeys(chain.from_iterable(sample)))
        outer = envelope.key or "" if envelope else ""
        yield Records(columns, lambda _: chain(head, rows), notes=notes, sample=sample, outer=outer)


def _is_bare_chat(scanner: Scanner, matcher: ColumnMatcher) -> bool:
    """Whether the file opens with a list of turns, which is one record rather than a list of them."""
    if scanner.peek() != "[":
        return False
    first = next((scanner.value() for _ in scanner.items("[]")), None)
    return isinstance(first, dict) and matcher.lists_above(first) is None and matcher.lists_above({CHAT: [first]}) == 0


def _envelope(scanner: Scanner, part: str | None, matcher: ColumnMatcher) -> Envelope | None:
    members: dict[str, Any] = {}
    for key in scanner.members() if scanner.peek() == "{" else ():
        value = scanner.start_of_value()
        if len(members) < MAX_MEMBERS or key == part:
            members[key] = value
    texts = {key: value for key, value in members.items() if isinstance(value, str)}
    firsts = {key: value[0] for key, value in members.items() if isinstance(value, list) and value}
    lists = [key for key, first in firsts.items() if isinstance(first, dict) or key == part]
    if part is not None:
        if part not in lists:
            raise UsageError(f"{scanner.path} has no list named {part!r}. Lists of records found: {listed(lists)}.")
        return Envelope(part, texts)
    if not members or scanner.peek() or matcher.lists_above(members) == 0:
        return None
    if all(isinstance(value, dict) and matcher.lists_above(value) is not None for value in members.values()):
        return Envelope(None)
    lists = [key for key in lists if matcher.lists_above({**texts, **firsts[key]}, key) is not None] or lists
    # A list beside that of the questions may hold their answers. Then the object is one record.
    if not lists or any(matcher.uses(key) for key in members.keys() - texts.keys() - {lists[0]}):
        return None
    if len(lists) > 1:
        raise UsageError(f"{scanner.path} holds several lists of records: {listed(lists)}. Choose one with --part.")
    return Envelope(lists[0], texts)


def _rows(scanner: Scanner, envelope: Envelope | None, matcher: ColumnMatcher) -> Iterator[Row]:
    for number, shared in enumerate(_before_each_record(scanner, envelope), 1):
        place = f"line {scanner.line}" + (f" (record {number})" if number != scanner.line else "")
        is_text = scanner.peek() == '"'
        record = scanner.value()
        if isinstance(record, list) and matcher.lists_above({CHAT: record}) == 0:
            record = {CHAT: record}
        if not is_text and not isinstance(record, dict):
            raise UsageError(f'{scanner.path}, {place}: a record must be a text or an object, as in {{"text": "..."}}.')
        yield place, {**shared, **({"text": record} if is_text else record)}


def _turned_if_columns(rows: Iterator[Row], matcher: ColumnMatcher) -> Iterator[Row]:
    """Yields the rows of a table that one object holds column by column, as pandas writes it by default."""
    first = list(islice(rows, 2))
    table = first[0][1] if len(first) == 1 and matcher.fits(first[0][1]) else {}
    # Lists alone may be a sentence's words and their tags, so they are columns only beside answers or the like.
    lists = any(map(matcher.uses, table))
    indexes = [_index_of(column, lists) for column in table.values()]
    if len(indexes) > 1 and indexes[0] and all(index == indexes[0] for index in indexes):
        for number, key in enumerate(indexes[0], 1):
            yield f"record {number}", {name: column[key] for name, column in table.items()}
    else:
        yield from chain(first, rows)


def _index_of(column: Any, lists: bool) -> list[str] | list[int]:
    """Returns the keys of a column's cells. A list of objects is no column, but a chat or a list of questions."""
    if isinstance(column, dict) and all(key.isdecimal() for key in column):
        return list(column)
    if lists and isinstance(column, list) and not any(isinstance(cell, dict) for cell in column):
        return list(range(len(column)))
    return []


def _before_each_record(scanner: Scanner, envelope: Envelope | None) -> Iterator[Cells]:
    """Stops before each record, and gives the cells that it takes from the object around it."""
    if envelope is None:
        while mark := scanner.peek():
            yield from ({} for _ in (scanner.items("[]") if mark == "[" else [None]))
        return
    for name in scanner.members():
        if envelope.key is None:
            scanner.peek()
            yield {"id": name}
        elif name == envelope.key:
            yield from (envelope.texts for _ in scanner.items("[]"))
        else:
            scanner.start_of_value()
