"""`pixelworld.recall`: how well a model recalls the user's own document from text and from pages, and at what cost."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import regex

from ..build.settings import Drawing, Phrasing, StyleName, Working
from ..commands import Converted, Count, GivenPairs, UserPath, command, setting
from ..compression.drawing import LabelledText
from ..compression.exact_strings import Span, exact_spans
from ..compression.pages import read_document
from ..errors import UsageError
from ..files import Outputs, claim, write_file
from ..renderers.blocks import Text
from ..renderers.text.colors import without_ansi
from ..tables import NOTHING, Table, csv_file
from ..tasks.base import Context, Example, Part, Record, Task, Upstream, View
from ..tasks.generated import Dice, SeedReader
from ..tasks.prompts import closing
from ..vision.profiles.profile import families
from .report.labels import between, points
from .runs.settings import Asking
from .sweep.api import Sweep, sweep
from .sweep.grid import to_axes
from .sweep.outcome import Point

Kind = Literal["words", "exact", "scrambled"]

MARKER, RESULTS = "recall.json", "recall.csv"
FORMAT = {"format": "pixelworld-recall", "format_version": 1}
# What is asked, and whether the exact strings go beside the pages. Scrambled text has none.
SWEEPS: tuple[tuple[Kind, bool], ...] = (
    ("words", False),
    ("words", True),
    ("exact", False),
    ("exact", True),
    ("scrambled", False),
)
_WORD = regex.compile(r"(?<!\S)\p{L}{5,20}(?![\w'’\-])")
_CUE_WORDS = range(4, 13)
_TRIES = 20  # for each question that is wanted


class RecallSettings(Phrasing, Drawing, Working, Asking):
    """The document, and the questions about it."""

    file: UserPath = setting("a log or a document, as plain text", metavar="FILE", kw_only=False)
    out: UserPath = setting("the folder for the results; unfinished work is resumed", metavar="DIR")
    vary: Annotated[Converted[GivenPairs, dict[str, list[str]]], to_axes] = setting(
        "the densities, as a key of the style and its values",
        default="font_size=8,10,14",
        metavar="KEY=A,B,C",
        repeated=True,
    )
    style: StyleName = setting("the style that is varied", default="dense", metavar="NAME|FILE")
    questions: Count = setting("of each kind, if the document has that many", default=50, metavar="N")
    characters: Count = setting("of the passage that each question comes with", default=8000, metavar="N")
    encoding: str | None = setting("the file's encoding (default: detected)", default=None, metavar="NAME")


@dataclass(frozen=True)
class Cloze:
    """What follows a few words that stand only once in a passage."""

    passage: str
    cue: Span
    answer: Span


@dataclass(frozen=True)
class Quiz:
    """Turns a question's number into its example."""

    questions: tuple[Cloze, ...]
    kind: Kind
    with_legend: bool

    def __call__(self, record: Record, context: Context) -> Example:
        question = self.questions[record["index"]]
        text = _scrambled(question.passage, record["dice"]) if self.kind == "scrambled" else question.passage
        cue, wanted = " ".join(text[slice(*question.cue)].split()), "string" if self.kind == "exact" else "word"
        asked = f'Which {wanted} comes right after "{cue}" in the text?\n{closing(f"that {wanted}", context.prompt)}'
        labelled = LabelledText(text, exact_spans(text) if self.with_legend else ())
        return Example(
            blocks=[Text(text), Text(asked)],
            context=[Text(text)],
            views={"semi": View(f"{labelled.legend}\n{asked}".lstrip(), [Text(labelled.labelled)])},
            answer=text[slice(*question.answer)],
        )


@dataclass(frozen=True, repr=False)
class Recall:
    """It prints as its table. `sweeps` has each kind of question, with and without the exact strings as tokens."""

    sweeps: dict[tuple[Kind, bool], Sweep]
    notes: list[str]
    out: Path

    @property
    def lines(self) -> list[tuple[str, str, Point, float | None]]:
        """The kind of question, how the text was sent, the result, and what always giving one answer would score."""
        return [
            (kind, "text" if not point.values else "pages and strings" if with_legend else "pages", point, blind)
            for (kind, with_legend), done in self.sweeps.items()
            for blind in [done.outcome.majority]
            for point in done.outcome.all_points
        ]

    def records(self) -> list[dict[str, Any]]:
        return [
            {"asked": kind, "sent_as": sent, **point.values, "rows": point.rows, "score": point.score}
            | dict(zip(("score_low", "score_high"), point.interval or (None, None), strict=True))
            | {"blind": blind, "prompt_tokens": point.prompt_tokens, "image_tokens": point.image_tokens}
            | {"caveats": "; ".join(point.caveats)}
            for kind, sent, point, blind in self.lines
        ]

    def check(self) -> None:
        """Raise if a request failed."""
        for done in self.sweeps.values():
            done.check()

    def __repr__(self) -> str:
        header = ["Asked", "Sent as", "Rows", "Score", "95% interval", "Blind", "Tokens", "Image tokens", "Caveats"]
        rows = [
            [
                *(kind, f"{sent}, {point.label}" if point.values else sent, str(point.rows)),
                *(points(point.score), between(point.interval), points(blind)),
                *(f"{tokens:,.0f}" if tokens else NOTHING for tokens in (point.prompt_tokens, point.image_tokens)),
                "; ".join(point.caveats),
            ]
            for kind, sent, point, blind in self.lines
        ]
        legend = "Tokens are a whole request's."
        if any(blind is not None for *_, blind in self.lines):
            legend += " Blind is the score of always giving the commonest answer."
        table = Table(header, rows, "Recall", legend, words=(0, 1, -1)).without_empty(["Blind", "Caveats"])
        return "\n".join([str(table), *self.notes, f"Wrote {self.out / RESULTS}. Each sweep has a folder beside it."])


@command(RecallSettings)
def recall(settings: RecallSettings) -> Recall:
    """Ask a model for words and exact strings of a file: as text, as pages, and as pages with those strings as tokens.

    Scrambled text is the control, since a model guesses prose that it cannot read. The same call resumes.
    """
    text, notes = read_document(settings.file, settings.encoding)
    text = without_ansi(text)
    exact = exact_spans(text)
    taken = {start for start, _ in exact}
    words = _questions(text, [one.span() for one in _WORD.finditer(text) if one.start() not in taken], settings)
    questions = {"words": words, "exact": _questions(text, exact, settings), "scrambled": words}
    if not any(questions.values()):
        raise UsageError(
            f"{settings.file} has no word that the words before it single out. Give a longer, less repetitive text."
        )
    notes += [f"Nothing could be asked of the kind '{kind}'." for kind, found in questions.items() if not found]

    keywords = settings.keywords(Phrasing) | settings.keywords(Drawing)
    keywords |= settings.keywords(Working) | settings.keywords(Asking)
    shaped = [f"model={settings.family.name}"] if settings.family and settings.family.name in families() else []
    keywords["set"] = [*([] if "model" in settings.vary else shaped), *settings.set]
    with claim(settings.out, "recall", MARKER):
        outputs = Outputs(settings.out, "results", [RESULTS])
        write_file(settings.out / MARKER, json.dumps(FORMAT) + "\n")
        sweeps = {}
        for kind, with_legend in SWEEPS:
            if questions[kind] and (exact or not with_legend):
                task = _task(Quiz(questions[kind], kind, with_legend))
                out = settings.out / task.name
                sweeps[kind, with_legend] = sweep(task, vary=settings.vary, modality="semi", out=out, **keywords)
        result = Recall(sweeps, notes, settings.out)
        with outputs.rewriting():
            outputs.write(RESULTS, csv_file(result.records()))
    return result


def _questions(text: str, answers: list[Span], settings: RecallSettings) -> tuple[Cloze, ...]:
    """Return questions about a seeded sample of `answers`, each at a random depth of its passage."""
    dice, found = Dice(f"recall {settings.seed}"), []
    for start, end in dice.several(answers, _TRIES * settings.questions):
        first = max(0, min(start - dice.below(settings.characters), len(text) - settings.characters))
        first += len(regex.match(r"\S*\s*", text, pos=first, endpos=start)[0]) if first else 0
        last = regex.match(r"\S{0,500}", text, pos=min(len(text), max(end, first + settings.characters))).end()
        passage, before = text[first:last], [word.start() for word in regex.finditer(r"\S+", text[first:start])]
        spaced = " ".join(passage.split())
        for cue in ((before[-count], start - first) for count in _CUE_WORDS if count <= len(before)):
            if spaced.count(" ".join(passage[slice(*cue)].split())) == 1:
                found.append(Cloze(passage, cue, (start - first, end - first)))
                break
        if len(found) == settings.questions:
            break
    return tuple(found)


def _scrambled(text: str, dice: Dice) -> str:
    """Return the text with the letters of each word in a random order."""
    return str(regex.sub(r"\p{L}+", lambda word: "".join(dice.several(word[0], len(word[0]))), text))


def _task(quiz: Quiz) -> Task:
    return Task(
        name=f"{quiz.kind}_with_strings" if quiz.with_legend else quiz.kind,
        upstream=Upstream(generated=True, redistributable=False),
        parts=[Part(files=[], expected=len(quiz.questions), prompt_length=len(quiz.questions[0].passage))],
        convert=quiz,
        reader=SeedReader(),
        modalities=("semi",) if quiz.with_legend else ("text", "semi"),
    )
