"""Finds the columns that the user named, and those with the usual names, among a file's fields."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....errors import UsageError
from ..records import Cells, Records, folded, listed
from .chats import is_chat
from .choices import choice_columns
from .columns import USUAL, USUAL_CHAT, USUAL_IN_CHATS, USUAL_TEXT, Columns
from .fields import Field, Fields, spelled
from .layout import Layout


@dataclass(frozen=True)
class ColumnFinder:
    given: Columns

    def fits(self, names: Iterable[str]) -> bool:
        given, have = self.given, set(map(folded, names))
        needs_usual = given.text is None and not (given.template or given.table or given.image)
        if needs_usual and have.isdisjoint(USUAL_TEXT + USUAL_CHAT):
            return False
        return bool(given.names or needs_usual) and have.issuperset(map(folded, given.names))

    def uses(self, name: str) -> bool:
        usual = (other for role, names in USUAL.items() if getattr(self.given, role) is None for other in names)
        return folded(name) in {folded(other.partition(".")[0]) for other in (*self.given.names, *usual)}

    def lists_above(self, record: Cells, outer: str = "") -> int | None:
        fields = Fields(list(record), [record], outer)
        found = self._text(fields) or self._otherwise_shown(fields)
        return len(fields.lists_above(found[0])) if len(found) == 1 else None

    def layout(self, records: Records, origin: str) -> Layout:
        given = replace(self.given, id=self.given.id or "id", image="image") if records.pictures else self.given
        fields = Fields(records.columns, records.sample, records.outer)
        where = f"{origin}, {records.header}" if records.header else origin
        text = self._text(fields)
        if not (text or given.text or given.template or given.table or given.image):
            raise UsageError(
                f"{where}: no column is named question, prompt, text or messages. {_found(fields)} Say what to show "
                "with --text-column or --template. If a table has no header row, name its columns with --columns."
            )
        found = text or self._otherwise_shown(fields)
        question = _only(str(found[0][-1]), found, fields, where) if found else ()
        places = {name: _only(name, fields.find(name, question), fields, where) for name in given.names}
        chats = bool(text) and _holds_chats(question, fields)
        chosen = {"text": text, "context": [places[given.context]] if given.context else []}
        free = [field for field in fields.beside(question) if field not in {question, *places.values()}]
        for role, names in _usual_names(text, chats, fields).items():
            if getattr(given, role) is None:
                found = _first([field for field in fields.around(name, question) if field in free] for name in names)
                if found and (role != "image" or any(fields.values[found[0]])):
                    chosen[role] = [_only(spelled(found[0]), found, fields, where)]
        chosen["context"] = [_inside(field, ["text"], fields) for field in chosen["context"]]
        if given.choices is None and not chats and "choices" not in chosen:
            answer = places[given.answer] if given.answer else next(iter(chosen.get("answer", ())), None)
            answers = fields.values.get(answer, []) if answer else None
            chosen["choices"] = choice_columns({field: fields.values[field] for field in free}, answers)
        places |= {spelled(field): field for found in chosen.values() for field in found}
        named = {role: [spelled(field) for field in found] for role, found in chosen.items()}
        roles: dict[str, Any] = {role: one if role == "choices" else "".join(one) for role, one in named.items()}
        columns = replace(given, **roles)
        return Layout(given, columns, {name: places[name] for name in columns.names}, question, chats, fields)

    def _text(self, fields: Fields) -> list[Field]:
        """The field of the question's text. Several, where a name is ambiguous."""
        if self.given.template or self.given.text == "":
            return []
        found = fields.find(self.given.text) if self.given.text else self._usual_text(fields)
        return [_inside(field, ("stem", *USUAL_TEXT), fields) for field in found]

    def _usual_text(self, fields: Fields) -> list[Field]:
        def chats(found: list[Field]) -> list[Field]:
            return [field for field in found if _holds_chats(field, fields)]

        given = self.given
        text, chat = _first(map(fields.around, USUAL_TEXT)), _first(map(chats, map(fields.around, USUAL_CHAT)))
        # Chat sets often repeat their first turn as `prompt`, and quizzes often come with a chat made of each question.
        is_quiz = given.answer or given.choices or _first(map(fields.around, USUAL["answer"] + USUAL["choices"]))
        if found := (text or chat) if is_quiz else (chat or text):
            return found
        deeper = _first(map(fields.anywhere, ("question", "questions")))
        if deeper or given.table:
            return deeper
        others = chats(fields.beside(()))  # under any name, unless there are several, such as `chosen` and `rejected`
        return _first(map(chats, map(fields.anywhere, USUAL_CHAT))) or (others if len(others) == 1 else [])

    def _otherwise_shown(self, fields: Fields) -> list[Field]:
        """Of a template's columns, a table and a picture, the one that lies in most lists."""
        found = [fields.find(name) for name in (*self.given.shown, *self.given.of("table"), *self.given.of("image"))]
        return max(found, key=lambda one: len(fields.lists_above(one[0])), default=[]) if all(found) else []


def _usual_names(text: list[Field], chats: bool, fields: Fields) -> dict[str, Sequence[str]]:
    if chats:
        return {**USUAL_IN_CHATS}
    if not text or text == [("text",)]:  # a template says all that is shown, and a bare text asks about no passage
        return {**USUAL, "context": ()}
    return {**USUAL, "context": (*USUAL["context"], "text")} if fields.lists_above(text[0]) else {**USUAL}


def _holds_chats(field: Field, fields: Fields) -> bool:
    return any(is_chat(cell, folded(str(field[-1])) in USUAL_CHAT) for cell in fields.values.get(field, ()))


def _inside(field: Field, names: Iterable[str], fields: Fields) -> Field:
    """Where the field is an object around a text, as `question` may be around `stem`, that text."""
    found = [] if _holds_chats(field, fields) else _first(fields.within(field, name) for name in names)
    return found[0] if found else field


def _first(attempts: Iterable[list[Field]]) -> list[Field]:
    return next(filter(None, attempts), [])


def _only(name: str, found: list[Field], fields: Fields, where: str) -> Field:
    if not found:
        raise UsageError(f"{where}: there is no column {name!r}. {_found(fields)}")
    if len(found) > 1:
        remedy = "Rename all but one" if len(found[0]) == 1 else f"Name one in full, such as {spelled(found[0])}"
        raise UsageError(f"{where}: {len(found)} columns are named {name!r}. {remedy}. {_found(fields)}")
    return found[0]


def _found(fields: Fields) -> str:
    return f"Columns found: {listed(map(spelled, fields.values))}."
