"""The second stage: which of a file's columns plays which role. The user names them, or they have usual names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..build.decoding import open_text
from ..commands import OptionalPath, Settings, flag, setting
from ..errors import UsageError
from .chats import is_chat
from .choices import COLUMN, choice_columns, holds_wrong_choices
from .fields import Field, Fields, Flattener, Rows, spelled
from .records import LOOKAHEAD, Cells, ColumnNames, Records, Row, RowError, folded, listed

ROLES = "template text context system tools choices answer target id subset table image".split()  # noqa: SIM905

# Taken in this order where the user names no column.
USUAL_TEXT = ("question", "prompt", "text", "problem", "questions")
USUAL_CHAT = ("messages", "conversations", "conversation", "contents", "input")
USUAL = {
    "answer": ("answer", "answers", "answerkey", "answer key", "correct answer", "right answer", "best answer"),
    "choices": ("choices", "options", "target scores", "mc1 targets"),
    "context": ("context", "passage", "paragraph", "article", "story"),
    "table": ("table",),
    "image": ("image", "images"),
}
VLMEVALKIT = {"index", "question", "image"}  # the columns that mark its files
USUAL_IN_CHATS = {
    "answer": USUAL["answer"],
    "target": ("completion",),
    "system": ("system", "system prompt", "system instruction", "systeminstruction", "instructions"),
    "tools": ("tools", "functions"),
    "image": USUAL["image"],
}
REQUEST_INPUT = ("body", "input")  # in a batch of OpenAI's Responses, a chat or its only turn
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}\n]+)\}|[{}]")
# A shell passes \n on as two characters. LaTeX's commands start in the same way.
LINE_BREAK = re.compile(r"\\n(?!(?:e|eq|eg|u|i|ot|otin|abla|mid|leq|geq|ewline)(?![A-Za-z]))")


class Columns(Settings):
    """Which column is which. A field inside a record is named as in a.b, and '' means that there is none."""

    text_column: str | None = setting("the question or the chat", default=None, metavar="C")
    template: str | None = setting("the question, with {column} for a cell", default=None, metavar="TEXT")
    template_file: OptionalPath = setting("the same, from a file", default=None, metavar="FILE")
    context_column: str | None = setting("the passage, which `semi` draws", default=None, metavar="C")
    answer_column: str | None = setting("the right answer, or a list of accepted ones", default=None, metavar="C")
    choices_column: ColumnNames = setting("a list of choices, or a column for each", default=None, metavar="C[,C...]")
    target_column: str | None = setting("the whole reply to train on", default=None, metavar="C")
    id_column: str | None = setting("a unique id, in place of the row's number", default=None, metavar="C")
    subset_column: str | None = setting("the subset, each of which gets its own score", default=None, metavar="C")
    table_column: str | None = setting("a table, as JSON", default=None, metavar="C")
    image_column: str | None = setting("pictures or PDFs: their bytes, base64 or paths", default=None, metavar="C")

    def check(self) -> None:
        given = [name for name in ("text_column", "template", "template_file") if getattr(self, name) is not None]
        if len(given) > 1:
            raise UsageError(f"{' and '.join(map(flag, given))} do not go together. Leave one out.")
        for mark in PLACEHOLDER.finditer(self.template_text):
            if mark[0] in ("{", "}"):
                raise UsageError(
                    f"The template has a lone {mark[0]} at character {mark.start() + 1}. Write {{column}} for a "
                    "column, and {{ or }} for a brace."
                )

    @cached_property
    def template_text(self) -> str:
        if self.template_file is None:
            return LINE_BREAK.sub("\n", self.template or "")
        if not self.template_file.is_file():
            raise UsageError(f"--template-file {self.template_file} is not a file.")
        with open_text(self.template_file, None) as (stream, _):
            return stream.read().removesuffix("\n")

    @cached_property
    def named(self) -> dict[str, list[str]]:
        """The columns of each role that the user spoke of. There are none where the user said so."""
        given = {role: names for role in ROLES if (names := getattr(self, f"{role}_column", None)) is not None}
        if self.template_text:
            names = dict.fromkeys(mark[1] for mark in PLACEHOLDER.finditer(self.template_text))
            given |= {"text": "", "template": names}
        return {role: list(filter(None, [names] if isinstance(names, str) else names)) for role, names in given.items()}

    def fill_template(self, texts: Sequence[str]) -> str:
        """Returns the template with a text for each of its columns. Texts are only pasted in."""
        by_name = dict(zip(self.named["template"], texts, strict=True))
        return PLACEHOLDER.sub(lambda mark: by_name[mark[1]] if mark[1] else mark[0][0], self.template_text)


@dataclass(frozen=True)
class ColumnRoles:
    """Where each part of a question lies in a file's records."""

    roles: Mapping[str, Sequence[Field]]  # only those that have a column
    named: Mapping[str, Sequence[str]]  # as in `Columns`
    question: Field  # each of its values is a row
    chats: bool
    fields: Fields

    def __str__(self) -> str:
        roles = {"chats" if role == "text" and self.chats else role: fields for role, fields in self.roles.items()}
        return "; ".join(f"{role} from {listed(map(spelled, fields))}" for role, fields in roles.items())

    @cached_property
    def used(self) -> list[Field]:
        return list(dict.fromkeys(field for fields in self.roles.values() for field in fields))

    @cached_property
    def unused(self) -> list[Field]:
        beside = self.fields.beside(self.question)
        return [field for field in beside if all(used[: len(field)] != field for used in self.used)]

    @cached_property
    def has_several_answers(self) -> bool:
        names = [folded(str(field[-1])) for field in self.roles.get("answer", ())]
        return "answers" in names or self.fields.counts.keys() >= VLMEVALKIT

    @cached_property
    def pools_choices(self) -> bool:
        """Whether one column holds the right choice and others the wrong ones."""
        answer = self.roles.get("answer", ())
        return any(field in answer or holds_wrong_choices(field) for field in self.roles.get("choices", ()))

    def rows(self, records: Iterable[Row], origin: str) -> Rows:
        """Yields the place and the values of each question."""
        paired = [one for role in ("template", "text", "answer", "target", "id") for one in self.roles.get(role, ())]
        for field in self.roles.get("choices", ())[:1]:  # one list of choices is shared by all questions
            cells = self.fields.values.get(field, ())
            if any(isinstance(cell, list) and cell and isinstance(cell[0], list) for cell in cells):
                paired.append(field)
        flattener = Flattener(self.question, self.used, paired, folded(spelled(self.question[-1:])) == "questions")
        for place, record in records:
            try:
                for name in record.keys() - self.fields.counts.keys():
                    if record[name] and self._would_use(folded(name)):
                        raise RowError(
                            f"column {name!r} would be lost, because columns are looked for in the first {LOOKAHEAD} "
                            "records or megabyte. Move this record to the top of the file"
                        )
                yield from flattener.rows(place, record)
            except RowError as error:
                raise UsageError(f"{origin}, {place}: {error}.") from error

    def _would_use(self, name: str) -> bool:
        is_choice = "choices" not in self.named and "choices" in self.roles and COLUMN.fullmatch(name)
        usual = USUAL_IN_CHATS if self.chats else USUAL
        return bool(is_choice) or any(name in usual[role] for role in usual.keys() - {*self.named, *self.roles})


class ColumnFinder:
    """Finds the columns of each role, given the names in `Columns.named`. Readers use it to find the records."""

    def __init__(self, named: Mapping[str, Sequence[str]]) -> None:
        self.named = named
        self.names = [name for names in named.values() for name in names]
        self.needs_text = "template" not in named and not any(map(named.get, ("text", "table", "image")))

    def fits(self, names: Iterable[str]) -> bool:
        have = set(map(folded, names))
        shows_text = not have.isdisjoint(USUAL_TEXT + USUAL_CHAT) if self.needs_text else bool(self.names)
        return shows_text and have.issuperset(map(folded, self.names))

    def uses(self, name: str) -> bool:
        usual = (other for role in ("answer", "choices", "context") if role not in self.named for other in USUAL[role])
        return folded(name) in {folded(other.partition(".")[0]) for other in (*self.names, *usual)}

    def lists_above(self, record: Cells, outer: str = "") -> int | None:
        fields = Fields(list(record), [record], outer)
        found = self._text(fields) or self._otherwise_shown(fields)
        return len(fields.lists_above(found[0])) if len(found) == 1 else None

    def layout(self, records: Records, origin: str) -> ColumnRoles:
        """Returns the columns of each role, or refuses a name that is absent or ambiguous."""
        named = {"id": ["id"], **self.named, "image": ["image"]} if records.pictures else self.named
        fields = Fields(records.columns, records.sample, records.outer)
        where = f"{origin}, {records.header}" if records.header else origin
        text = self._text(fields)
        if not text and self.needs_text and not records.pictures:
            raise UsageError(
                f"{where}: no column is named question, prompt, text or messages. {fields} Say what to show "
                "with --text-column or --template. If a table has no header row, name its columns with --columns."
            )
        shown = text or self._otherwise_shown(fields)
        question = _only(str(shown[0][-1]), shown, fields, where) if shown else ()
        chats = bool(text) and _holds_chats(question, fields)
        roles = {role: [_only(one, fields.find(one, question), fields, where) for one in named[role]] for role in named}
        roles["text"] = text
        taken = {question, *(field for role in roles for field in roles[role])}
        free = [field for field in fields.beside(question) if field not in taken]
        for role, names in _usual_names(text, chats, fields).items():
            among = free + roles["choices"] if role == "answer" and len(roles.get("choices", ())) > 1 else free
            found = _first([field for field in fields.around(name, question) if field in among] for name in names)
            if role not in named and found and (role not in ("table", "image") or any(fields.values[found[0]])):
                roles[role] = [_only(spelled(found[0]), found, fields, where)]
        if "choices" not in roles and not chats:
            answers = fields.values.get(roles["answer"][0], []) if roles.get("answer") else None
            roles["choices"] = choice_columns({field: fields.values[field] for field in free}, answers)
        return ColumnRoles({role: roles[role] for role in ROLES if roles.get(role)}, named, question, chats, fields)

    def _text(self, fields: Fields) -> list[Field]:
        """Returns the field of the question's text. Several, where a name is ambiguous."""
        if "text" not in self.named:
            found = self._usual_text(fields)
        else:
            found = [field for name in self.named["text"] for field in fields.find(name)]
        return [_text_inside(field, fields) for field in found]

    def _usual_text(self, fields: Fields) -> list[Field]:
        def chats(found: list[Field]) -> list[Field]:
            return [field for field in found if _holds_chats(field, fields)]

        text, chat = _first(map(fields.around, USUAL_TEXT)), _first(map(chats, map(fields.around, USUAL_CHAT)))
        # Chat sets often repeat their first turn as `prompt`, and quizzes often come with a chat made of each question.
        is_quiz = any(self.named.get(role) or _first(map(fields.around, USUAL[role])) for role in ("answer", "choices"))
        deeper = _first(map(fields.anywhere, ("question", "questions")))
        if (found := _first((text, chat, deeper) if is_quiz else (chat, text, deeper))) or self.named.get("table"):
            return found
        others = chats(fields.beside(()))  # under any name, unless there are several, such as `chosen` and `rejected`
        return _first(map(chats, map(fields.anywhere, USUAL_CHAT))) or (others if len(others) == 1 else [])

    def _otherwise_shown(self, fields: Fields) -> list[Field]:
        """Returns, of a template's columns, a table and a picture, the one that lies in most lists."""
        found = [fields.find(name) for role in ("template", "table", "image") for name in self.named.get(role, ())]
        return max(found, key=lambda one: len(fields.lists_above(one[0])), default=[]) if all(found) else []


def _usual_names(text: list[Field], chats: bool, fields: Fields) -> Mapping[str, Sequence[str]]:
    if chats:
        return USUAL_IN_CHATS
    if not text or text == [("text",)]:  # a template says all that is shown, and a bare text asks about nothing else
        return {role: USUAL[role] for role in ("answer", "choices")}
    passages = ["hint"] if fields.counts.keys() >= VLMEVALKIT else ["text"] if fields.lists_above(text[0]) else []
    return {**USUAL, "context": (*USUAL["context"], *passages)}


def _holds_chats(field: Field, fields: Fields) -> bool:
    is_usual = folded(str(field[-1])) in USUAL_CHAT
    return field == REQUEST_INPUT or any(is_chat(cell, is_usual) for cell in fields.values.get(field, ()))


def _text_inside(field: Field, fields: Fields) -> Field:
    """Returns the text in an object, as `question` may be one around `stem`; else the field itself."""
    found = [] if _holds_chats(field, fields) else _first(fields.within(field, name) for name in ("stem", *USUAL_TEXT))
    return found[0] if found else field


def _first(attempts: Iterable[list[Field]]) -> list[Field]:
    return next(filter(None, attempts), [])


def _only(name: str, found: list[Field], fields: Fields, where: str) -> Field:
    if not found:
        raise UsageError(f"{where}: there is no column {name!r}. {fields}")
    if len(found) > 1:
        remedy = "Rename all but one" if len(found[0]) == 1 else f"Name one in full, such as {spelled(found[0])}"
        raise UsageError(f"{where}: {len(found)} columns are named {name!r}. {remedy}. {fields}")
    return found[0]
