"""A row of the user's cells becomes a question, or an error that names the column."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ....errors import UsageError
from ....scoring.names import Metric
from ....tasks import prompts
from ....tasks.base import Record
from ....tasks.wording import PLAIN, PromptName
from ..readers.pictures import pictures_in
from ..records import Cells, IncompleteRowError, RowError, folded
from .answers import FORMS, gold_answers
from .cells import is_nan, passage_of, table_of, text_of
from .chats import PICTURE, Turn, chat_of, other_keys, reply_of
from .choices import Choices, checked_choices, listed_choices
from .columns import Columns
from .fields import spelled
from .layout import Layout

T = TypeVar("T")

LONG_GOLD = (
    "The answer has several lines, which a reply will hardly match. Name a worked solution with --target-column, "
    "or pass --metric number if it ends in '#### 42'"
)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What the user wants made of each row."""

    columns: Columns
    metric: Metric | None = None  # `choice` where there are choices, else `exact`
    answer_is: str | None = None
    instruction: str | None = None  # in place of the lines that ask for "Answer: ..."
    prompt: PromptName = "direct"
    code: str | None = None  # the language of the context or, without one, of the question
    language: str | None = None
    ocr: bool = False
    skip_incomplete: bool = False


class QuestionMaker:
    """A recipe applied to one file. Paths of pictures start at `folder`."""

    def __init__(self, recipe: Recipe, layout: Layout, folder: Path) -> None:
        self.recipe, self.layout, self.folder = recipe, layout, folder
        self.chats = layout.chats
        self.columns = columns = layout.columns
        self.spellings = {name: spelled(field) for name, field in layout.places.items()}
        self.metric: Metric = recipe.metric or ("choice" if columns.choices else "exact")
        self._check_flags()
        form, asks = FORMS[self.metric], columns.answer or columns.choices
        usual = PLAIN.format(form=form) if recipe.prompt == "plain" else prompts.closing(form, recipe.prompt)
        own = recipe.instruction
        self.instruction = (usual if asks else "") if own is None else own.replace("{form}", form)
        self.remarks: list[str] = []  # on the last row

    def make(self, cells: Cells) -> Record:
        columns, recipe, self.remarks = self.columns, self.recipe, []
        pictures = self._read(cells, columns.image, lambda cell: pictures_in(cell, self.folder))
        turns = self._turns(cells, len(pictures)) if self.chats else [Turn("user", self._text(cells))]
        reply = turns.pop().text if turns[-1].role == "assistant" else ""
        choices = self._choices(cells) if columns.choices else Choices()
        answers = self._answers(cells, choices) if columns.answer else []
        target = self._read(cells, columns.target, reply_of) or reply
        if self.chats and not (target or answers):
            raise IncompleteRowError("the chat ends on a turn of the user's, which has no reply")
        if recipe.metric and not answers:
            answers = self._answers({columns.text or "": target}, choices, columns.text)
        if columns.answer and self.metric == "exact" and answers and "\n" in answers[0]:
            self.remarks.append(LONG_GOLD)
        if answers and not target:
            # Only the usual instruction asks for an "Answer:" line.
            target = (
                prompts.reply(answers[0]) if recipe.instruction is None and recipe.prompt != "plain" else answers[0]
            )
        return {
            "id": self._read(cells, columns.id, text_of).strip(),
            "text": turns[-1].text,
            "choices": choices.texts,
            "answers": answers,
            "target": target,
            "table": self._read(cells, columns.table, table_of),
            "pictures": pictures,
            # A chat's own reply does not follow our instruction.
            "instruction": "" if reply and recipe.instruction is None else self.instruction,
            "metric": self.metric,
            "ocr": recipe.ocr,
            "context": self._context(cells),
            "earlier": turns[:-1],
            "code": recipe.code,
            "language": recipe.language,
        }

    def _read(self, cells: Cells, name: str | None, parse: Callable[[Any], T], needed: bool = True) -> T:
        cell = cells.get(name) if name else None
        try:
            value = parse(None if is_nan(cell) else cell)  # which is what pandas makes of an empty cell
        except RowError as error:
            raise type(error)(f"column {self.spellings[name or '']!r} {error}") from error
        if name and needed and not (value.strip() if isinstance(value, str) else value):
            raise IncompleteRowError(f"column {self.spellings[name]!r} is empty")
        return value

    def _text(self, cells: Cells) -> str:
        if not (template := self.columns.template):
            return self._read(cells, self.columns.text, text_of)
        values = {name: self._read(cells, name, text_of, needed=False) for name in template.names}
        gaps = [self.spellings[name] for name, value in values.items() if not value.strip()]
        if gaps and len(gaps) == len(values):
            raise IncompleteRowError(f"the template has nothing to show: {', '.join(map(repr, gaps))} is empty")
        self.remarks += [f"The template's column {name!r} is empty" for name in gaps]
        return template.fill(values)

    def _context(self, cells: Cells) -> str:
        named = self.recipe.columns.context is not None  # one that was found by its name may have gaps
        try:
            context = self._read(cells, self.columns.context, passage_of, needed=named)
        except RowError as error:
            raise error if named else RowError(f"{error}. If it is no passage, pass --context-column ''") from None
        if self.columns.context and not context.strip():
            self.remarks.append(f"There is no semi config, because column {self.columns.context!r} is empty")
            return ""
        return context

    def _turns(self, cells: Cells, pictures: int) -> list[Turn]:
        name, system = self.columns.text, self._read(cells, self.columns.system, text_of, needed=False)
        turns = self._read(cells, name, lambda cell: chat_of(cell, system) if cell else [])
        self.remarks += [f"A turn's {key!r} is not kept" for key in sorted(other_keys(cells[name or ""]))]
        if pictures:
            first = next(index for index, turn in enumerate(turns) if turn.role == "user")
            turns[first] = Turn("user", turns[first].text.replace(PICTURE, "").strip())
            if any(PICTURE in turn.text for turn in turns) or not turns[first].text:
                raise IncompleteRowError(f"pictures can stand only beside the text of the first turn of {name!r}")
        elif any(turn.role == "user" and PICTURE in turn.text for turn in turns) and self.recipe.columns.image is None:
            raise IncompleteRowError(
                f"column {name!r} has {PICTURE} where a picture belongs (name the pictures with --image-column, or "
                "pass --image-column '' if it is only text)"
            )
        return turns

    def _choices(self, cells: Cells) -> Choices:
        names = self.columns.of("choices")
        if len(names) == 1:
            texts, labels = self._read(cells, names[0], listed_choices)
        else:
            texts, labels = [self._read(cells, name, text_of, needed=False) for name in names], names
        choices = checked_choices(texts, labels)
        if list(choices.texts) != list(choices.as_typed):
            self.remarks.append("The file's own labels, such as (A), are taken off the choices")
        return choices

    def _answers(self, cells: Cells, choices: Choices, name: str | None = None) -> list[str]:
        name = name or self.columns.answer or ""
        plural = folded(name).rpartition(".")[2] == "answers"
        return self._read(
            cells, name, lambda cell: gold_answers(cell, plural, self.metric, choices, self.recipe.answer_is)
        )

    def _check_flags(self) -> None:
        recipe, columns = self.recipe, self.columns
        if recipe.metric and not (columns.answer or self.chats):
            raise UsageError("--metric needs answers to compare with. Name their column with --answer-column.")
        if (self.metric == "choice" or recipe.answer_is) and not columns.choices:
            raise UsageError("--metric choice and --answer-is need the choices. Name them with --choices-column.")
        if columns.choices and self.metric != "choice":
            raise UsageError(
                f"--metric {self.metric} does not grade choices. Leave it out, or pass --choices-column ''."
            )
        if recipe.ocr and not columns.image:
            raise UsageError("--ocr needs pictures to read. Name their column with --image-column.")
        if recipe.code and not (columns.shown or columns.context):
            raise UsageError("--code needs a text to draw as code. Name its column with --text-column.")
        if self.chats and (columns.choices or columns.context or columns.table or recipe.code or recipe.ocr):
            raise UsageError(
                f"{columns.text!r} holds chats, which are shown as they are. Leave out --choices-column, "
                "--context-column, --table-column, --code and --ocr."
            )
