"""Fields inside records, named as in `question.stem`, and the rows that a nested record holds."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .records import Cells, RowError, folded, listed

Field = tuple[str | int, ...]  # the keys, and positions in lists, that lead to it from the record
Values = dict[Field, Any]  # one question's
Rows = Iterable[tuple[str, Values]]  # each after its place


def spelled(field: Field) -> str:
    return ".".join(map(str, field))


class Fields:
    """The fields that the first records show, with their values there."""

    def __init__(self, columns: Sequence[str], sample: Iterable[Cells], outer: str = "") -> None:
        self.counts, self.outer = Counter(columns), outer
        self.values: dict[Field, list[Any]] = {(name,): [] for name in columns}  # the shallowest first
        level: list[tuple[Field, Any]] = [((), record) for record in sample]
        while level:
            deeper: list[tuple[Field, Any]] = []
            for field, value in level:
                if isinstance(value, list):
                    deeper += [(field, item) for item in value if isinstance(item, dict)]
                elif isinstance(value, dict):
                    for key, item in value.items():
                        self.values.setdefault((*field, key), []).append(item)
                        deeper.append(((*field, key), item))
            level = deeper

    def __str__(self) -> str:
        return f"Columns found: {listed(map(spelled, self.values))}."

    def find(self, name: str, near: Field = ()) -> list[Field]:
        """Returns what `name` may mean: a field beside `near` or in an object around it, or else one at any depth."""
        found = self.around(name, near) or self.anywhere(name)
        if not found and self.outer and name.startswith(f"{self.outer}."):
            return self.find(name.removeprefix(f"{self.outer}."), near)
        return found or self._by_position(name, near)

    def around(self, name: str, near: Field = ()) -> list[Field]:
        return next(filter(None, (self.within(scope, name) for scope in scopes(near))), [])

    def within(self, scope: Field, name: str) -> list[Field]:
        inside = {field: spelled(field[len(scope) :]) for field in self.values if field[: len(scope)] == scope}
        found = [field for field, rest in inside.items() if rest == name][:1]
        found = found or [field for field, rest in inside.items() if folded(rest) == folded(name)]
        return [field for field in found for _ in range(self.counts[str(field[0])] if len(field) == 1 else 1)]

    def anywhere(self, name: str) -> list[Field]:
        found = [field for field in self.values if folded(spelled(field)).endswith(f".{folded(name)}")]
        return [field for field in found if len(field) == len(found[0])]

    def beside(self, near: Field) -> list[Field]:
        """Returns the fields of the object that holds `near`, and of those around it."""
        around = scopes(near)
        return [field for field in self.values if field[:-1] in around and field not in around and field[-1]]

    def lists_above(self, field: Field) -> list[Field]:
        """Returns the lists of which each item has its own `field`."""
        outers = (field[:depth] for depth in range(1, len(field)) if not isinstance(field[depth], int))
        return [outer for outer in outers if any(isinstance(value, list) for value in self.values.get(outer, ()))]

    def _by_position(self, name: str, near: Field) -> list[Field]:
        """Returns the field of a name such as `turns.0.text`."""
        steps = name.split(".")
        keys = [step for step in steps if not step.isdecimal()]
        found = self.find(".".join(keys), near) if 0 < len(keys) < len(steps) and steps[0] == keys[0] else []
        if len(found) != 1 or len(found[0]) < len(keys):
            return []
        outer, inner = found[0][: -len(keys)], iter(found[0][-len(keys) :])
        return [(*outer, *(int(step) if step.isdecimal() else next(inner) for step in steps))]


@dataclass(frozen=True)
class Flattener:
    """Makes a row of each question in a record. What stands around a list of questions, they all share."""

    question: Field
    wanted: Collection[Field]
    paired: Collection[Field]  # as a list beside the questions, each of these holds an item for every question
    plural: bool  # whether a list of texts is several questions, and not the sentences of one

    def rows(self, place: str, record: Cells) -> Rows:
        if len(self.question) <= 1 and not self.plural:
            return [(place, {field: value_at(record, field) for field in self.wanted})]
        return self._below(place, record, 0, self.wanted, {})

    def _below(self, place: str, value: Any, depth: int, wanted: Collection[Field], around: Values) -> Rows:
        """Yields the rows in `value`, which lies `depth` steps along the way to the question and holds `wanted`."""
        step = self.question[depth : depth + 1]
        if isinstance(value, list) and (isinstance(step[0], str) if step else self.plural):
            lists = self._lists_beside(around, len(value))
            for index, item in enumerate(value):
                own = around | {field: items[index] for field, items in lists.items()}
                yield from self._below(f"{place}, {self.question[depth - 1]} {index + 1}", item, depth, wanted, own)
            return
        inner = [field for field in wanted if step and field[depth : depth + 1] == step]
        around = around | {field: value_at(value, field[depth:]) for field in wanted if field not in inner}
        if step:
            yield from self._below(place, value_at(value, step), depth + 1, inner, around)
        else:
            yield place, around

    def _lists_beside(self, around: Values, count: int) -> dict[Field, list[Any]]:
        lists = {}
        for field in self.paired:
            cell = around.get(field)
            if isinstance(items := cell.get("text") if isinstance(cell, dict) else cell, list):
                if len(items) != count:
                    raise RowError(f"column {spelled(field)!r} lists {len(items)} item(s) for {count} question(s)")
                lists[field] = items
        return lists


def scopes(field: Field) -> list[Field]:
    """Returns the objects around a field, from the nearest to the record itself."""
    return [field[:depth] for depth in reversed(range(max(len(field), 1)))]


def value_at(value: Any, field: Field) -> Any:
    """Returns the value of a field. Through a list, this is a list too: `answers.text` is the text of each answer."""
    for depth, step in enumerate(field):
        if isinstance(value, list) and isinstance(step, str):
            return [value_at(item, field[depth:]) for item in value]
        if isinstance(value, list) and isinstance(step, int):
            value = value[step] if step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value
