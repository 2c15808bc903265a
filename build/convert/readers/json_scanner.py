"""JSON, one value at a time, with numbers as they are spelt.

`json` and Arrow hold a whole list in memory, and ijson neither keeps a number's spelling nor gives a record's line.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from ....errors import UsageError
from ..records import MOST_CHARACTERS, MOST_DEPTH
from .decoding import too_long


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} stands twice in one object")
    return record


def _constant(word: str) -> str | float:
    """A bare NaN is how Python writes a missing value, so it is kept apart from the text "NaN"."""
    return float(word) if word == "NaN" else word


AS_TYPED = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=_constant, object_pairs_hook=_without_repeats
)
BLOCK = 1 << 16
NOT_SPACE = re.compile(r"\S")


class Scanner:
    """Walks the outer brackets of a stream, and leaves the values in them to the standard decoder."""

    def __init__(self, stream: TextIO, path: Path) -> None:
        self.stream, self.path = stream, path
        self.text, self.at, self.line = "", 0, 1
        self.characters = 0  # read so far

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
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
                if end - self.at > MOST_CHARACTERS:
                    raise too_long(self.path, self.line)
                if end - self.at > 2 * MOST_DEPTH and isinstance(value, list | dict) and _is_too_deep(value):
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
        """The next value, but of a list only the first item, so that its length costs no memory."""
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
        if (held := len(self.text) - self.at) > MOST_CHARACTERS + BLOCK:
            raise too_long(self.path, self.line)
        more = self.stream.read(max(BLOCK, held))
        self.characters += len(more)
        if more:
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

    def _too_deep(self) -> UsageError:
        return UsageError(
            f"{self.path}, line {self.line}: a record is nested beyond the limit of {MOST_DEPTH} levels. Flatten it."
        )

    def _fault(self, line: int, cause: str) -> UsageError:
        return UsageError(
            f"{self.path}, line {line}: this is not valid JSON ({cause}). Mend it there: JSON has no comments, "
            "code fences, single quotes or commas after a last item."
        )


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MOST_DEPTH):
        inside = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in inside if isinstance(item, list | dict)]):
            return False
    return True
