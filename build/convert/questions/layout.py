"""Where each part of a question lies in a file's records, and the rows that this makes of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..records import LOOKAHEAD, Cells, Row, RowError, folded, listed
from .choices import COLUMN
from .columns import ROLES, USUAL, Columns
from .fields import Field, Fields, spelled, value_at


@dataclass(frozen=True)
class Layout:
    given: Columns  # what the user said
    columns: Columns  # with the usual names filled in
    places: Mapping[str, Field]  # of each name in `columns`
    question: Field  # each of its values is a row
    chats: bool
    fields: Fields

    @property
    def outermost(self) -> list[str]:
        """The columns that a reader must give."""
        return list(dict.fromkeys(str(field[0]) for field in self.places.values()))

    @property
    def unused(self) -> list[Field]:
        used = self.places.values()
        return [field for field in self.fields.beside(self.question) if all(one[: len(field)] != field for one in used)]

    def __str__(self) -> str:
        names = {role: self.columns.of(role) for role in ROLES}
        names["text"] = self.columns.shown
        titles = {"text": "template" if self.columns.template else "chats" if self.chats else "text"}
        return "; ".join(
            f"{titles.get(role, role)} from {listed(spelled(self.places[name]) for name in found)}"
            for role, found in names.items()
            if found
        )

    def rows(self, place: str, record: Cells) -> Iterator[Row]:
        """A row for each question in the record. What stands around a list of questions, they all share."""
        for name in record.keys() - self.fields.counts.keys():
            if record[name] and self._is_awaited(folded(name)):
                raise RowError(
                    f"column {name!r} would be lost, because columns are looked for in the first {LOOKAHEAD} records "
                    "or megabyte. Move this record to the top of the file"
                )
        if len(self.question) <= 1 and not self._plural:
            yield place, {name: value_at(record, field) for name, field in self.places.items()}
        else:
            yield from self._below(place, record, 0, self.places, {})

    def _is_awaited(self, name: str) -> bool:
        is_choice = self.given.choices is None and self.columns.choices and COLUMN.fullmatch(name)
        unset = (role for role in USUAL if getattr(self.given, role) is None and not self.columns.of(role))
        return bool(is_choice) or any(name in USUAL[role] for role in unset)

    @cached_property
    def _plural(self) -> bool:
        """Another list of texts may be the sentences or words of one question."""
        return folded(spelled(self.question[-1:])) == "questions"

    @cached_property
    def _paired(self) -> list[str]:
        """As a list beside the questions, these hold an item for each. One list of choices is shared by all."""
        columns = self.columns
        cells = [
            (name, cell) for name in columns.of("choices") for cell in self.fields.values.get(self.places[name], ())
        ]
        choices = [name for name, cell in cells if isinstance(cell, list) and cell and isinstance(cell[0], list)]
        return [*columns.shown, *columns.of("answer"), *columns.of("target"), *columns.of("id"), *choices[:1]]

    def _below(self, place: str, value: Any, depth: int, wanted: Mapping[str, Field], cells: Cells) -> Iterator[Row]:
        """`value` lies `depth` steps along the way to the question, and holds `wanted`. `cells` lie around it."""
        step = self.question[depth : depth + 1]
        if isinstance(value, list) and (isinstance(step[0], str) if step else self._plural):
            lists = self._lists_beside(cells, len(value))
            for index, item in enumerate(value):
                own = {**cells, **{name: items[index] for name, items in lists.items()}}
                yield from self._below(f"{place}, {self.question[depth - 1]} {index + 1}", item, depth, wanted, own)
            return
        inner = {name: field for name, field in wanted.items() if step and field[depth : depth + 1] == step}
        cells = {**cells, **{name: value_at(value, wanted[name][depth:]) for name in wanted if name not in inner}}
        if step:
            yield from self._below(place, value_at(value, step), depth + 1, inner, cells)
        else:
            yield place, cells

    def _lists_beside(self, cells: Cells, count: int) -> dict[str, list[Any]]:
        lists = {}
        for name in self._paired:
            cell = cells.get(name)
            if isinstance(items := cell.get("text") if isinstance(cell, dict) else cell, list):
                if len(items) != count:
                    raise RowError(f"column {name!r} lists {len(items)} item(s) for {count} question(s). Give each one")
                lists[name] = items
        return lists
