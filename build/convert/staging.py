"""Reads the user's data once, into checked questions in a scratch folder. Every fault shows before a page is drawn.

The staged file is a function of the questions alone, so a file saved in another way resumes the same build.
"""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from ...errors import UsageError, import_extra
from ...tasks.base import Record
from .checker import Checker
from .questions.fields import spelled
from .questions.finding import ColumnFinder
from .questions.layout import Layout
from .questions.recipe import QuestionMaker, Recipe
from .readers.files import HUB_PREFIX, open_records
from .readers.pictures import Page
from .records import Reading, listed

QUESTIONS = "questions.jsonl"  # beside it lie the pictures, each named after its SHA-256
PLACES = "places.jsonl"  # where each question stands in the user's file

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass
class Staged:
    origin: str
    folder: Path
    layout: Layout
    ocr: bool  # whether the text of pictures is wanted
    complete: bool = True  # False where a limit left rows unread
    rows: int = 0
    rows_with_context: int = 0
    rows_with_answers: int = 0
    several_right: bool = False  # whether any question has several right choices
    picture_bytes: int = 0
    pages_with_text: int = 0
    pages_for_ocr: int = 0
    notes: list[str] = field(default_factory=list)

    def add(self, question: Record) -> Record:
        """Counts the question, and gives it as it is stored."""
        self.rows += 1
        self.rows_with_context += bool(question["context"])
        self.rows_with_answers += bool(question["answers"])
        self.several_right |= question["metric"] == "choice" and any(len(gold) > 1 for gold in question["answers"])
        pages: Sequence[Page] = question["pictures"]
        texts = [page.text for page in pages] if self.ocr else []
        if None in texts and not self.pages_for_ocr:
            import_extra("rapidocr", "ocr", "Reading the text of pictures")
        self.pages_for_ocr += texts.count(None)
        self.pages_with_text += len(texts) - texts.count(None)
        stored = question | {"pictures": [self._keep(page.picture) for page in pages], "layers": any(texts) and texts}
        return {name: value for name, value in stored.items() if value}

    def _keep(self, picture: bytes) -> str:
        self.picture_bytes += len(picture)
        name = hashlib.sha256(picture).hexdigest()
        if not (self.folder / name).exists():
            (self.folder / name).write_bytes(picture)
        return name


def stage(origin: str, reading: Reading, recipe: Recipe, split: str, limit: int | None, folder: Path) -> Staged:
    finder = ColumnFinder(recipe.columns)
    with (
        open_records(origin, reading, finder, split) as records,
        (folder / QUESTIONS).open("w", encoding="utf-8", newline="\n") as file,
        (folder / PLACES).open("w", encoding="ascii") as places,
        closing(sqlite3.connect(folder / "ids.sqlite")) as ids,
    ):
        if not records.columns:
            raise UsageError(f"{origin} holds no rows. Check that it was saved whole.")
        layout, recipe = finder.layout(records, origin), replace(recipe, ocr=recipe.ocr or records.pictures)
        maker = QuestionMaker(recipe, layout, Path() if origin.startswith(HUB_PREFIX) else Path(origin).parent)
        checker, staged = Checker(maker, origin, ids), Staged(origin, folder, layout, recipe.ocr)
        rows = checker.rows(records.read(layout.outermost))
        for place, question in islice(checker.questions(rows), limit):
            file.write(_to_json(staged.add(question)) + "\n")
            places.write(json.dumps(place) + "\n")
        staged.complete = next(rows, None) is None
    if not staged.rows:
        cause = " ".join(checker.notes()) or "Check that it was saved whole."
        raise UsageError(f"{origin} holds no rows to convert, only the columns {listed(records.columns)}. {cause}")
    checker.check_golds(staged.rows)
    staged.notes = [*records.notes, *checker.notes()]
    if staged.pages_with_text:
        staged.notes.append(
            f"The text of {staged.pages_with_text:,} page(s) is from a PDF's text layer, and that of "
            f"{staged.pages_for_ocr:,} from OCR."
        )
    if layout.unused and not records.pictures:
        staged.notes.append(f"Columns not used: {listed(map(spelled, layout.unused))}.")
    return staged
