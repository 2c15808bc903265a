"""Takes a file's records through the recipe: names the place of each fault, and counts what the user should hear of."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator

from ...errors import UsageError
from ...tasks.base import Record
from .questions.cells import unpacked
from .questions.choices import NAMED
from .questions.fields import spelled
from .questions.recipe import QuestionMaker
from .records import IncompleteRowError, Row, RowError, listed

LETTERS = re.compile(NAMED + r"\(?([A-J]|(?<=\()[a-j])[.)]?(?:[, ]+[A-J])*")


class Checker:
    """Ids are compared on disk, to keep memory flat."""

    def __init__(self, maker: QuestionMaker, origin: str, ids: sqlite3.Connection) -> None:
        self.maker, self.layout, self.origin, self.ids = maker, maker.layout, origin, ids
        self.counts: Counter[str] = Counter()
        self.first: dict[str, str] = {}
        self.pointers, self.first_pointer = 0, ("", "")  # golds that seem to name a choice which is not shown
        self.unused_lists = self._lengths_of_unused_lists()
        ids.executescript("PRAGMA journal_mode = OFF; CREATE TABLE ids (id PRIMARY KEY, place) WITHOUT ROWID")

    def rows(self, records: Iterable[Row]) -> Iterator[Row]:
        for place, record in records:
            try:
                yield from self.layout.rows(place, record)
            except RowError as error:
                raise UsageError(f"{self.origin}, {place}: {error}.") from error

    def questions(self, rows: Iterator[Row]) -> Iterator[tuple[str, Record]]:
        for position, (place, cells) in enumerate(rows):
            try:
                question = self.maker.make(cells)
            except IncompleteRowError as error:
                if not self.maker.recipe.skip_incomplete:
                    raise UsageError(
                        f"{self.origin}, {place}: {error}. Mend it, or pass --skip-incomplete to skip such rows."
                    ) from error
                self._count("Left out, because " + re.sub(r"turn \d+", "a turn", str(error)), place)
                continue
            except RowError as error:
                raise UsageError(f"{self.origin}, {place}: {error}.") from error
            for remark in self.maker.remarks:
                self._count(remark, place)
            if question["id"]:
                self._claim(question["id"], place)
            if self._points_at_nothing(question):
                self.pointers += 1
                self.first_pointer = self.first_pointer if self.pointers > 1 else (place, question["answers"][0])
            yield place, question | {"id": question["id"] or str(position)}

    def check_golds(self, rows: int) -> None:
        """One gold of "C" may be a vitamin. Where most are such, the choices are in columns that were not used."""
        if 2 * self.pointers > rows and (self.unused_lists or len(self.layout.unused) > 1):
            place, gold = self.first_pointer
            raise UsageError(
                f"{self.origin}, {place}: the answer {gold!r} seems to name a choice, but no choices are shown, in "
                f"{self.pointers:,} of {rows:,} row(s). Columns not used: {listed(map(spelled, self.layout.unused))}. "
                "Name the choices with --choices-column, or pass --choices-column '' if there are none."
            )
        if 2 * self.pointers > rows:
            self.first[remark := "The answer is a letter that the question does not show"] = self.first_pointer[0]
            self.counts[remark] = self.pointers

    def notes(self) -> list[str]:
        return [f"{what}: {count:,} row(s), first at {self.first[what]}." for what, count in self.counts.items()]

    def _points_at_nothing(self, question: Record) -> bool:
        if question["choices"] or not question["answers"] or self.layout.given.choices is not None:
            return False
        if question["pictures"] or question["table"] or question["earlier"]:  # these may show the choices
            return False
        gold, shown = question["answers"][0], "\n".join(question[key] for key in ("context", "text", "instruction"))
        if letter := LETTERS.fullmatch(gold):
            return not {"A", "B", letter[1].upper()} <= set(
                re.findall(r"[A-Z]+", shown.upper())
            )  # "A" alone may be a word
        return len(gold) == 1 and gold.isdecimal() and int(gold) <= self.unused_lists and not re.search(r"\d", shown)

    def _lengths_of_unused_lists(self) -> int:
        """The most texts that a list in an unused column holds."""
        cells = (unpacked(cell) for field in self.layout.unused for cell in self.layout.fields.values[field])
        return max((len(cell) for cell in cells if isinstance(cell, list | dict) and len(cell) > 1), default=0)

    def _count(self, what: str, place: str) -> None:
        self.counts[what] += 1
        self.first.setdefault(what, place)

    def _claim(self, key: str, place: str) -> None:
        if not self.ids.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (key, place)).rowcount:
            [(other,)] = self.ids.execute("SELECT place FROM ids WHERE id = ?", (key,))
            raise UsageError(
                f"{self.origin}, {place}: the id {key!r} is also that of {other}. Make the ids unique, or leave out "
                "--id-column to number the rows."
            )
