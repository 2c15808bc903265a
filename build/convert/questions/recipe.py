"""A row of the user's cells becomes a question, or an error that names the column."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any, TypeVar

from ....errors import UsageError
from ....scoring.golds import gold_fault
from ....scoring.names import Metric
from ....tasks import prompts
from ....tasks.base import PromptKind, Record
from ..readers.pictures import pictures_in
from ..records import IncompleteRowError, RowError
from .answers import FORMS, check_number, choice_letter
from .cells import labels_of, list_of, table_of, text_of, unpacked
from .columns import Columns

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What the user wants made of each row."""

    columns: Columns
    metric: Metric | None = None  # `choice` where there are choices, else `exact`
    answer_is: str | None = None
    instruction: str | None = None  # in place of the lines that ask for "Answer: ..."
    prompt: PromptKind = "direct"
    ocr: bool = False
    skip_incomplete: bool = False


class QuestionMaker:
    """A recipe applied to one file, whose spelling of each column's name is in `spellings`."""

    def __init__(self, recipe: Recipe, spellings: Mapping[str, str], folder: Path) -> None:
        self.recipe, self.columns, self.spellings, self.folder = recipe, recipe.columns, spellings, folder
        self.metric: Metric = recipe.metric or ("choice" if self.columns.choices else "exact")
        if recipe.metric and not self.columns.answer:
            raise UsageError("--metric needs answers to compare with. Name their column with --answer-column.")
        if (self.metric == "choice" or recipe.answer_is) and not self.columns.choices:
            raise UsageError("--metric choice and --answer-is need the choices. Name them with --choices-column.")
        if self.columns.choices and self.metric != "choice":
            raise UsageError(
                f"--metric {self.metric} does not grade choices. Leave it out, or pass --choices-column ''."
            )
        if recipe.ocr and not self.columns.image:
            raise UsageError("--ocr needs pictures to read. Name their column with --image-column.")
        asks = self.columns.answer or self.columns.choices
        usual = prompts.closing(FORMS[self.metric], recipe.prompt) if asks else ""
        self.instruction = usual if recipe.instruction is None else recipe.instruction

    def make(self, cells: Mapping[str, Any]) -> tuple[Record, list[str]]:
        """The question's fields, and the template's columns that are empty in this row."""
        columns = self.columns

        def read(name: str | None, parse: Callable[[Any], T], needed: bool = False) -> T:
            try:
                value = parse(cells.get(self.spellings[name]) if name else None)
            except RowError as error:
                raise RowError(f"column {self.spellings[name or '']!r} {error}") from error
            if name and needed and not (value.strip() if isinstance(value, str) else value):
                raise IncompleteRowError(f"column {self.spellings[name]!r} is empty")
            return value

        gaps = []
        if columns.template:
            values = {name: read(name, text_of) for name in columns.template.names}
            gaps = [self.spellings[name] for name, value in values.items() if not value.strip()]
            if gaps and len(gaps) == len(values):
                raise IncompleteRowError(f"the template has nothing to show: {', '.join(map(repr, gaps))} is empty")
            text = columns.template.fill(values)
        else:
            text = read(columns.text, text_of, needed=True)
        if len(names := columns.choices or ()) == 1:
            choices = read(names[0], _choice_list, needed=True)
            labels = read(names[0], lambda cell: labels_of(unpacked(cell)))
        else:
            choices, labels = [read(name, text_of).strip() for name in names], list(names)
        choices = _checked(choices) if names else []
        answers = read(columns.answer, lambda cell: self._answers(cell, choices, labels), needed=True)
        target = read(columns.target, text_of, needed=True)
        if answers and not target:
            # The user's own instruction does not ask for an "Answer:" line.
            target = prompts.reply(answers[0]) if self.recipe.instruction is None else answers[0]
        question = {
            "id": read(columns.id, text_of, needed=True).strip(),
            "text": text,
            "choices": choices,
            "answers": answers,
            "target": target,
            "table": read(columns.table, table_of, needed=True),
            "pictures": read(columns.image, lambda cell: pictures_in(cell, self.folder), needed=True),
            "instruction": self.instruction,
            "metric": self.metric,
            "ocr": self.recipe.ocr,
        }
        return question, gaps

    def _answers(self, cell: Any, choices: list[str], labels: list[str]) -> list[str]:
        # Text that spells a list may be the answer itself, so only a column named `answers` is unpacked.
        several = (self.columns.answer or "").strip().lower() == "answers"
        texts = list_of(unpacked(cell) if several else cell)
        answers = list(dict.fromkeys(filter(None, map(str.strip, [text_of(cell)] if texts is None else texts))))
        if self.metric == "choice":
            if len(answers) > 1:
                raise RowError("holds several answers, and a question with choices takes one. Keep the right one")
            return [choice_letter(answer, choices, labels, self.recipe.answer_is) for answer in answers]
        for answer in answers if self.metric == "number" else ():
            check_number(answer)
        if fault := gold_fault(self.metric, answers, choices):
            raise RowError(f"holds {answers[0]!r:.60}, which {fault}")
        return answers


def _choice_list(cell: Any) -> list[str]:
    choices = list_of(unpacked(cell))
    if choices is None and text_of(cell).strip():
        raise RowError(
            'is not a list such as ["red", "green"]. Write it so, or give each choice a column and name them all, '
            "as in --choices-column A,B,C"
        )
    return [choice.strip() for choice in choices or ()]


def _checked(choices: list[str]) -> list[str]:
    """Without the empty ones at the end: a row may have fewer choices than the file has columns."""
    while choices and not choices[-1]:
        choices.pop()
    if not 2 <= len(choices) <= len(ascii_uppercase):
        fault = IncompleteRowError if len(choices) < 2 else RowError
        raise fault(f"the question has {len(choices)} choice(s), and needs 2 to {len(ascii_uppercase)}")
    if "" in choices:
        raise IncompleteRowError(f"choice {prompts.letter(choices.index(''))} is empty, and a later one is not")
    return choices
