"""Finds the records in JSON: one after another, in a list, in a list inside an object, or as an object's values."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ....errors import UsageError
from ..records import LOOKAHEAD, Cells, Reading, Records, Row, Wanted, listed
from .decoding import open_text
from .json_scanner import Scanner

SAMPLE_CHARACTERS = 1 << 20  # where records are long, fewer of them are looked at ahead
CHAT = "messages"  # the column of a record that is only a list of turns
MOST_MEMBERS = 1000  # that are kept of an object around the records


@dataclass(frozen=True)
class Around:
    """The object around the records."""

    key: str | None  # of their list; None where each of its values is a record
    texts: Cells = field(default_factory=dict)  # its other members, such as a passage, which every record shares


@contextmanager
def open_json(path: Path, reading: Reading, wanted: Wanted) -> Iterator[Records]:
    with open_text(path, reading.encoding) as (stream, notes):
        bare = _is_bare_chat(Scanner(stream, path), wanted)
        stream.seek(0)
        around = _around(Scanner(stream, path), reading.part, wanted)
        stream.seek(0)
        scanner = Scanner(stream, path)
        rows, head = _bare_chats(scanner) if bare else _rows(scanner, around, wanted), []
        if not bare and around is None and scanner.peek() == "{":
            rows = _turned_if_columns(rows, wanted)
        for row in rows:
            head.append(row)
            if len(head) == LOOKAHEAD or scanner.characters > SAMPLE_CHARACTERS:
                break
        sample = [cells for _, cells in head]
        columns = list(dict.fromkeys(chain.from_iterable(sample)))
        outer = around.key or "" if around else ""
        yield Records(columns, lambda _: chain(head, rows), notes=notes, sample=sample, outer=outer)


def _is_bare_chat(scanner: Scanner, wanted: Wanted) -> bool:
    """Whether the file opens with a list of turns, which is one record rather than a list of them."""
    if scanner.peek() != "[":
        return False
    first = next((scanner.value() for _ in scanner.items("[]")), None)
    return isinstance(first, dict) and wanted.lists_above(first) is None and wanted.lists_above({CHAT: [first]}) == 0


def _bare_chats(scanner: Scanner) -> Iterator[Row]:
    while scanner.peek():
        yield f"line {scanner.line}", {CHAT: scanner.value()}


def _around(scanner: Scanner, part: str | None, wanted: Wanted) -> Around | None:
    members: dict[str, Any] = {}
    for key in scanner.members() if scanner.peek() == "{" else ():
        value = scanner.start_of_value()
        if len(members) < MOST_MEMBERS or key == part:
            members[key] = value
    texts = {key: value for key, value in members.items() if isinstance(value, str)}
    firsts = {key: value[0] for key, value in members.items() if isinstance(value, list) and value}
    lists = [key for key, first in firsts.items() if isinstance(first, dict) or key == part]
    if part is not None:
        if part not in lists:
            raise UsageError(f"{scanner.path} has no list named {part!r}. Lists of records found: {listed(lists)}.")
        return Around(part, texts)
    if not members or scanner.peek() or wanted.lists_above(members) == 0:
        return None
    if all(isinstance(value, dict) and wanted.lists_above(value) is not None for value in members.values()):
        return Around(None)
    lists = [key for key in lists if wanted.lists_above({**texts, **firsts[key]}, key) is not None] or lists
    # A list beside that of the questions may hold their answers. Then the object is one record.
    if not lists or any(wanted.uses(key) for key in members.keys() - texts.keys() - {lists[0]}):
        return None
    if len(lists) > 1:
        raise UsageError(f"{scanner.path} holds several lists of records: {listed(lists)}. Choose one with --part.")
    return Around(lists[0], texts)


def _rows(scanner: Scanner, around: Around | None, wanted: Wanted) -> Iterator[Row]:
    for number, shared in enumerate(_before_each_record(scanner, around), 1):
        place = f"line {scanner.line}" + (f" (record {number})" if number != scanner.line else "")
        is_text = scanner.peek() == '"'
        record = scanner.value()
        if isinstance(record, list) and wanted.lists_above({CHAT: record}) == 0:
            record = {CHAT: record}
        if not is_text and not isinstance(record, dict):
            raise UsageError(f'{scanner.path}, {place}: a record must be a text or an object, as in {{"text": "..."}}.')
        yield place, {**shared, **({"text": record} if is_text else record)}


def _turned_if_columns(rows: Iterator[Row], wanted: Wanted) -> Iterator[Row]:
    """A file that is one object may hold a table column by column, as pandas writes it by default."""
    first = list(islice(rows, 2))
    table = first[0][1] if len(first) == 1 and wanted.fits(first[0][1]) else {}
    # Lists alone may be a sentence's words and their tags, so they are columns only beside answers or the like.
    lists = any(map(wanted.uses, table))
    indexes = [_index_of(column, lists) for column in table.values()]
    if len(indexes) > 1 and indexes[0] and all(index == indexes[0] for index in indexes):
        for number, key in enumerate(indexes[0], 1):
            yield f"record {number}", {name: column[key] for name, column in table.items()}
    else:
        yield from chain(first, rows)


def _index_of(column: Any, lists: bool) -> list[str] | list[int]:
    """The keys of a column's cells. A list of objects is no column, but a chat or a list of questions."""
    if isinstance(column, dict) and all(key.isdecimal() for key in column):
        return list(column)
    if lists and isinstance(column, list) and not any(isinstance(cell, dict) for cell in column):
        return list(range(len(column)))
    return []


def _before_each_record(scanner: Scanner, around: Around | None) -> Iterator[Cells]:
    """Stops before each record, and gives the cells that it takes from the object around it."""
    if around is None:
        while mark := scanner.peek():
            yield from ({} for _ in (scanner.items("[]") if mark == "[" else [None]))
        return
    for name in scanner.members():
        if around.key is None:
            scanner.peek()
            yield {"id": name}
        elif name == around.key:
            yield from (around.texts for _ in scanner.items("[]"))
        else:
            scanner.start_of_value()
