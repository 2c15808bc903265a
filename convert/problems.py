"""The third stage: a row's values become a question or a chat, or an error that names the column."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import prod
from pathlib import Path
from typing import Any, TypeVar

from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound

from ..commands import setting
from ..errors import UsageError
from ..release.manifest import ONLY_SUBSET
from ..release.messages import tools_as_text
from ..scoring.custom import metric_name
from ..scoring.names import METRICS, OwnMetric
from ..tasks import prompts
from .answers import FORMS, LETTERS, NUMBERS, Spelling, answers_in, number_habits, open_golds, result_of, right_places
from .cells import is_nan, passage_of, table_of, text_of, unpacked
from .chats import PICTURE, chat_of, left_out, tools_of, turn_text, with_pictures
from .choices import Choices, checked_choices, cites_labels, listed_choices, shuffled, without_labels, wrong_choices
from .columns import REQUEST_INPUT, ColumnRoles, Columns
from .fields import Field, Rows, Values, spelled
from .readers.pictures import PicturePage, pictures_in
from .records import IncompleteRowError, RowError, listed

T = TypeVar("T")

OPTIONAL_ROLES = ("context", "table", "image")  # where found by its usual name, such a column may have gaps
LETTERED_ROWS = 20  # fewer rows that the file letters itself keep their order, whatever their golds
LABELLED = "The file's own labels, such as (A), are taken off the choices"
WORKED = "The answer is the result of a worked solution"


class Recipe(Columns):
    """What to make of each row."""

    metric: OwnMetric | None = setting(f"{', '.join(FORMS)}, or your own", default=None, metavar="NAME")
    answer_is: Spelling | None = setting("how an answer names its choice, if not by letter or text", default=None)
    prompt: prompts.PromptName | None = setting(
        "ask for the answer, for reasoning first, or with no form", default=None
    )
    instruction: str | None = setting("your own closing lines; '' for none", default=None, metavar="TEXT")
    code: str | None = setting("draw the context or, without one, the text as code", default=None, metavar="LANGUAGE")
    language: str | None = setting("such as de or zh-Hans, for numbers, words and letters", default=None, metavar="TAG")
    ocr: bool = setting("read the pictures, to make a text config too", default=False)
    skip_incomplete: bool = setting("leave out and count rows in which a needed cell is empty", default=False)

    def check(self) -> None:
        if self.prompt and self.instruction is not None:
            raise UsageError("--prompt and --instruction do not go together. Leave one out.")
        if self.language is not None and not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", self.language):
            raise UsageError(f"--language {self.language!r} is not a language tag. Use one such as de or zh-Hans.")
        if self.metric_name in set(METRICS) - set(FORMS):
            raise UsageError(f"--metric must be one of {', '.join(FORMS)} or your own, not {self.metric!r}.")
        try:
            find_lexer_class_by_name("text" if self.code is None else self.code)
        except ClassNotFound:
            raise UsageError(f"--code {self.code!r} is not a language that Pygments knows, as cpp is.") from None

    @cached_property
    def metric_name(self) -> str | None:
        return None if self.metric is None else metric_name(self.metric)


@dataclass(kw_only=True)
class Problem:
    """A question, or the last turn of a chat."""

    id: str = ""
    subset: str = ONLY_SUBSET
    text: str = ""
    context: str = ""
    table: Sequence[Sequence[str | None]] | None = None  # the header first
    pictures: Sequence[PicturePage] = ()
    choices: Sequence[str] = ()
    answers: Sequence[str] = ()
    target: str = ""
    instruction: str = ""
    metric: str = "exact"
    chat: Sequence[dict[str, Any]] = ()  # all messages before the target, in OpenAI's form and without pictures
    pictures_per_turn: Sequence[int] = ()  # of the user's turns
    tools: Sequence[dict[str, Any]] = ()
    remarks: Sequence[str] = ()  # what the user should hear of this row

    @property
    def follows_material(self) -> bool:
        """Whether it has a passage, a table or pictures, and all stand before the question."""
        return bool(self.context or self.table or self.pictures) and not any(self.pictures_per_turn[1:])

    def names_absent_choice(self, choices: int = 0) -> bool:
        """Whether its gold is a letter that it does not show, or may be a position among so many `choices`."""
        if not self.answers or self.choices or self.pictures or self.table or len(self.chat) > 1:
            return False
        gold, shown = self.answers[0], "\n".join((self.context, self.text, self.instruction))
        if letter := LETTERS.fullmatch(gold):  # "A" alone may be a word
            return not {"A", "B", letter[1].upper()} <= set(re.findall(r"[A-Z]+", shown.upper()))
        return choices > 1 and gold in map(str, range(min(choices, 9) + 1)) and not re.search(r"\d", shown)


@dataclass(frozen=True)
class ProblemMaker:
    """A recipe applied to one file. Paths of pictures start at `folder`."""

    recipe: Recipe
    layout: ColumnRoles
    folder: Path = Path()
    seed: int = 0
    # What no single row can tell, and `fitted_to` learns from the first.
    labelled: bool = True  # choices start with labels
    by_letter: bool = False  # answers are letters
    fixed_place: bool = False  # the right choice always stands in the same place
    replies: bool = False  # chats end on a reply
    worked: bool = True  # answers are worked solutions
    open_metric: str = "exact"

    def __post_init__(self) -> None:
        recipe, roles = self.recipe, self.layout.roles.keys()
        if (recipe.metric_name == "choice" or recipe.answer_is) and "choices" not in roles:
            raise UsageError("--metric choice and --answer-is need the choices. Name them with --choices-column.")
        if recipe.metric and not (roles & {"answer", "choices"} or self.layout.chats):
            raise UsageError("--metric needs answers to compare with. Name their column with --answer-column.")
        if self.layout.pools_choices and "answer" not in roles:
            raise UsageError("The choices are only the wrong ones. Name the right one's column with --answer-column.")
        if recipe.ocr and "image" not in roles:
            raise UsageError("--ocr needs pictures to read. Name their column with --image-column.")
        if recipe.code and not roles & {"text", "template", "context"}:
            raise UsageError("--code needs a text to draw as code. Name its column with --text-column.")
        if self.layout.chats and (roles & {"choices", "context", "table"} or recipe.code or recipe.ocr):
            raise UsageError("Chats are shown as they are. Leave out choices, context, table, --code and --ocr.")

    def fitted_to(self, rows: Rows, origin: str) -> "ProblemMaker":
        """Returns a maker that follows the habits of a file's first rows."""
        problems, letters = {}, 0
        for place, row in rows:
            with suppress(RowError):  # it is reported when the row's turn comes
                problems[place] = self.make(row)
                letters += any(LETTERS.fullmatch(answer.upper()) for answer in self._answers(row))
        self._check_choices_are_shown(problems, origin)
        quizzes = [problem for problem in problems.values() if problem.choices]
        labelled = 10 * sum(LABELLED in quiz.remarks for quiz in quizzes) >= 9 * len(quizzes)
        results = [problem.answers[0] for problem in problems.values() if WORKED in problem.remarks]
        worked = 2 * len(results) > len(problems) - len(quizzes)
        metric = "exact" if not worked else "number" if all(map(NUMBERS["."].fullmatch, results)) else "math"
        may_shuffle = "target" not in self.layout.roles and (len(quizzes) >= LETTERED_ROWS or not (letters or labelled))
        fixed_place = may_shuffle and _has_fixed_place(quizzes)
        by_letter = letters >= max(0.9 * len(quizzes), 10)  # a few rows may number their choices, as in ARC
        maker = replace(self, labelled=labelled, by_letter=by_letter, fixed_place=fixed_place, open_metric=metric)
        return replace(maker, replies=any(problem.target for problem in problems.values()), worked=worked)

    def _check_choices_are_shown(self, problems: dict[str, Problem], origin: str) -> None:
        """One gold of "C" may be a vitamin. Where most are such, the choices are elsewhere."""
        unused = self.layout.unused
        cells = (unpacked(cell) for column in unused for cell in self.layout.fields.values[column])
        longest = max((len(cell) for cell in cells if isinstance(cell, list | dict)), default=0)
        places = [place for place, problem in problems.items() if problem.names_absent_choice(longest)]
        is_likely = 2 * len(places) > len(problems) and (longest > 1 or len(unused) > 1 or len(places) > 3)
        if is_likely and "choices" not in self.layout.named:
            raise UsageError(
                f"{origin}, {places[0]}: the answer {problems[places[0]].answers[0]!r} seems to name a choice, but no "
                f"choices are shown. Columns not used: {listed(map(spelled, unused))}. Name the choices with "
                "--choices-column, or pass --choices-column '' if there are none."
            )

    def make(self, row: Values) -> Problem:
        problem = self._chat(row) if self.layout.chats else self._question(row)
        is_open = "choices" in self.layout.roles and not problem.choices
        if is_open and (not problem.answers or problem.metric == "choice" or problem.names_absent_choice()):
            raise IncompleteRowError("the question has no choices (if the file has none, pass --choices-column '')")
        problem.id = self._read(row, "id", text_of).strip()
        problem.subset = self._read(row, "subset", text_of).strip() or ONLY_SUBSET
        return problem

    def _question(self, row: Values) -> Problem:
        (text, remarks), choices = self._text(row), self._choices(row)
        metric, order, reasoning = self.recipe.metric_name or self.open_metric, list(range(len(choices.texts))), ""
        if choices.texts:
            remarks += [LABELLED] if choices.as_typed != choices.texts else []
            if self.layout.pools_choices or (self.fixed_place and not cites_labels(text, choices.texts)):
                order = shuffled(choices.texts, text, self.seed)
                remarks.append("The choices are shuffled by --seed, since the right one has a fixed place")
            letters = ", ".join(sorted(prompts.letter(order.index(place)) for place in choices.right))
            golds, metric = [letters] if letters else [], "choice" if metric in FORMS else metric
        else:
            golds = self._golds(row, "answer", answers := self._answers(row), metric)
            remarks += dict.fromkeys(number_habits(answers, metric, self.recipe.language))
            if golds[:1] != answers[:1] and result_of(answers[0]):
                remarks.append(WORKED)
                reasoning = re.sub(r"<<.*?>>|\s*####.*\Z", "", answers[0]) if self.recipe.prompt == "cot" else ""
        return Problem(
            text=text,
            context=self._read(row, "context", passage_of),
            table=self._read(row, "table", table_of),
            pictures=self._read(row, "image", partial(pictures_in, folder=self.folder)),
            choices=[choices.texts[place] for place in order],
            answers=golds,
            target=self._read(row, "target", turn_text) or self._target(golds, reasoning),
            instruction=self._instruction(metric, asks=bool(golds or order)),
            metric=metric,
            remarks=remarks,
        )

    def _chat(self, row: Values) -> Problem:
        system, metric = self._read(row, "system", turn_text, needed=False), self.recipe.metric_name or self.open_metric
        if self.layout.question == REQUEST_INPUT and isinstance(text := row[REQUEST_INPUT], str):
            row = row | {REQUEST_INPUT: [{"role": "user", "content": text}]}
        chat = self._read(row, "text", lambda cell: chat_of(cell, system, self.folder) if cell else [])
        reply = tools_as_text([chat.pop()])[0].text if chat[-1].role == "assistant" else ""
        answers, target = self._answers(row), self._read(row, "target", turn_text) or reply
        if not (target or answers) and (self.replies or self.recipe.metric):
            raise IncompleteRowError(f"the chat ends on a turn of the {chat[-1].role}'s, which has no reply")
        golds = self._golds(row, "answer", answers, metric)
        if self.recipe.metric and not golds:
            golds = self._golds(row, "text", [target.strip()], metric)
        if pictures := self._read(row, "image", partial(pictures_in, folder=self.folder)):
            chat = with_pictures(chat, [page.picture for page in pictures])
        turns = [message for message in chat if message.role == "user"]
        if any(PICTURE in turn.text for turn in turns) and "image" not in self.layout.named:
            raise IncompleteRowError(f"the chat has {PICTURE} and no picture (for text, pass --image-column '')")
        return Problem(
            text=turns[-1].text,
            pictures=[PicturePage(picture) for turn in turns for picture in turn.images],
            answers=golds,
            target=target or self._target(golds),
            instruction=self._instruction(metric, asks=bool(answers) and not reply),  # its own reply ignores ours
            metric=metric,
            chat=[replace(message, parts=[message.text]).to_openai() for message in chat],
            pictures_per_turn=[len(turn.images) for turn in turns],
            tools=self._read(row, "tools", tools_of, needed=False),
            remarks=[f"A turn's {key!r} is not kept" for key in sorted(left_out(row[self.layout.question]))],
        )

    def _read(self, row: Values, role: str, parse: Callable[[Any], T], needed: bool = True) -> T:
        """Returns the parsed cell of a role's one column, or what `parse` makes of nothing if it has none."""
        if role not in self.layout.roles:
            return parse(None)
        [column], is_guess = self.layout.roles[role], role in OPTIONAL_ROLES and role not in self.layout.named
        value = _cell(row, column, parse, f". If it is no {role}, pass --{role}-column ''" if is_guess else "")
        is_empty = not (value.strip() if isinstance(value, str) else value)
        if is_empty and needed and not is_guess:
            raise IncompleteRowError(f"column {spelled(column)!r} is empty")
        return parse(None) if is_empty else value

    def _text(self, row: Values) -> tuple[str, list[str]]:
        """Returns the question's words, and remarks on them."""
        if not self.recipe.template_text:
            return self._read(row, "text", text_of), []
        columns = self.layout.roles.get("template", ())
        texts = [_cell(row, column, text_of) for column in columns]
        gaps = [repr(spelled(column)) for column, text in zip(columns, texts, strict=True) if not text.strip()]
        if gaps and len(gaps) == len(texts):
            raise IncompleteRowError(f"the template has nothing to show: {', '.join(gaps)} is empty")
        return self.recipe.fill_template(texts), [f"The template's column {name} is empty" for name in gaps]

    def _answers(self, row: Values) -> list[str]:
        return self._read(row, "answer", lambda cell: answers_in(cell, self.layout.has_several_answers))

    def _golds(self, row: Values, role: str, answers: list[str], metric: str) -> list[str]:
        golds = partial(open_golds, answers, metric, self.recipe.language, self.worked)
        return self._read(row, role, lambda _: golds()) if answers else []

    def _choices(self, row: Values) -> Choices:
        """Returns the choices in the file's order, with the places of the right ones."""
        if not (columns := self.layout.roles.get("choices")):
            return Choices()
        if self.layout.pools_choices:
            texts = [self._read(row, "answer", text_of)]
            for column in columns:
                texts += _cell(row, column, partial(wrong_choices, plural=str(column[-1]).lower().endswith("s")))
            texts = list(dict.fromkeys(filter(None, map(str.strip, texts))))
            return checked_choices(Choices(texts if len(texts) > 1 else (), right=[0]))
        if len(columns) == 1:
            expect_scores = "answer" not in self.layout.roles or "score" in spelled(columns[0]).lower()
            choices = _cell(row, columns[0], partial(listed_choices, expect_scores=expect_scores))
        else:
            choices = Choices([_cell(row, column, text_of) for column in columns], [str(one[-1]) for one in columns])
        choices = without_labels(checked_choices(choices), self.labelled)
        if choices.right or not choices.texts or not (answers := self._answers(row)):
            return choices
        places = partial(right_places, answers, choices, self.recipe.answer_is, self.by_letter)
        return choices._replace(right=self._read(row, "answer", lambda _: places()))

    def _instruction(self, metric: str, asks: bool) -> str:
        form = FORMS.get(metric, FORMS["exact"])
        if self.recipe.instruction is not None:
            return self.recipe.instruction.replace("{form}", form)
        prompt = self.recipe.prompt or "direct"
        return (prompts.PLAIN.format(form=form) if prompt == "plain" else prompts.closing(form, prompt)) if asks else ""

    def _target(self, golds: Sequence[str], reasoning: str = "") -> str:
        """Returns the reply to train on. Only the usual instruction asks for an "Answer:" line."""
        if golds and self.recipe.instruction is None and self.recipe.prompt != "plain":
            return prompts.reply(golds[0], reasoning)
        return golds[0] if golds else ""


def _cell(row: Values, column: Field, parse: Callable[[Any], T], remedy: str = "") -> T:
    try:
        return parse(None if is_nan(row[column]) else row[column])  # which is what pandas makes of an empty cell
    except RowError as error:
        raise type(error)(f"column {spelled(column)!r} {error}{remedy}") from error


def _has_fixed_place(quizzes: Sequence[Problem]) -> bool:
    """Whether different right choices share one place, which chance would do for under 1 file in 100."""
    letters = {answer[0] for quiz in quizzes for answer in quiz.answers}
    texts = {quiz.choices[ord(answer[0]) - ord("A")] for quiz in quizzes for answer in quiz.answers}
    return len(letters) == 1 < len(texts) and prod(len(quiz.choices) for quiz in quizzes[1:]) > 100
