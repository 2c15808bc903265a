"""Reads the user's data once, into checked questions in a scratch folder. Every fault shows before a page is drawn.

The staged file is a function of the questions alone, so a file saved in another way resumes the same build.
"""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ...errors import UsageError, import_extra
from ...tasks.base import Record
from .questions.recipe import QuestionMaker, Recipe
from .readers.files import HUB_PREFIX, open_records
from .records import IncompleteRowError, Reading, Row, RowError, listed

QUESTIONS = "questions.jsonl"  # beside it lie the pictures, each named after its SHA-256

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Staged:
    folder: Path
    rows: int
    complete: bool  # False where a limit left rows unread
    recipe: Recipe  # with the columns that were found
    picture_bytes: int
    notes: list[str]


def stage(origin: str, reading: Reading, recipe: Recipe, split: str, limit: int | None, folder: Path) -> Staged:
    with (
        open_records(origin, reading, recipe.columns.fits, split) as records,
        (folder / QUESTIONS).open("w", encoding="utf-8", newline="\n") as file,
        closing(sqlite3.connect(folder / "ids.sqlite")) as ids,
    ):
        if not records.columns:
            raise UsageError(f"{origin} holds no rows. Check that it was saved whole.")
        columns, spellings = recipe.columns.settled(records, origin)
        recipe = replace(recipe, columns=columns, ocr=recipe.ocr or records.pictures)
        maker = QuestionMaker(recipe, spellings, Path() if origin.startswith(HUB_PREFIX) else Path(origin).parent)
        if recipe.ocr:
            import_extra("rapidocr", "ocr", "Reading the text of pictures")
        used = list(dict.fromkeys(spellings.values()))
        checker = Checker(maker, origin, ids)
        rows = picture_bytes = 0
        source = records.read(used)
        for question in islice(checker.questions(source), limit):
            picture_bytes += sum(map(len, question["pictures"]))
            question["pictures"] = [_keep(picture, folder) for picture in question["pictures"]]
            file.write(_to_json({name: value for name, value in question.items() if value}) + "\n")
            rows += 1
        complete = next(source, None) is None
    if not rows:
        cause = " ".join(checker.notes()) or "Check that it was saved whole."
        raise UsageError(f"{origin} holds no rows to convert, only the columns {listed(records.columns)}. {cause}")
    notes = [*records.notes, *checker.notes()]
    if unused := [name for name in records.columns if name and name not in used and not records.pictures]:
        notes.append(f"Columns not used: {listed(unused)}.")
    return Staged(folder, rows, complete, recipe, picture_bytes, notes)


class Checker:
    """Makes the questions, and counts what the user should hear of. Ids are compared on disk, to keep memory flat."""

    def __init__(self, maker: QuestionMaker, origin: str, ids: sqlite3.Connection) -> None:
        self.maker, self.origin, self.ids = maker, origin, ids
        self.counts: Counter[str] = Counter()
        self.first: dict[str, str] = {}
        ids.executescript("PRAGMA journal_mode = OFF; CREATE TABLE ids (id PRIMARY KEY, place) WITHOUT ROWID")

    def questions(self, rows: Iterator[Row]) -> Iterator[Record]:
        for position, (place, cells) in enumerate(rows):
            try:
                question, gaps = self.maker.make(cells)
            except IncompleteRowError as error:
                if not self.maker.recipe.skip_incomplete:
                    raise UsageError(
                        f"{self.origin}, {place}: {error}. Fill it in, or pass --skip-incomplete to skip such rows."
                    ) from error
                self._count(f"Left out, because {error}", place)
                continue
            except RowError as error:
                raise UsageError(f"{self.origin}, {place}: {error}.") from error
            for name in gaps:
                self._count(f"The template's column {name!r} is empty", place)
            if question["id"]:
                self._claim(question["id"], place)
            yield question | {"id": question["id"] or str(position)}

    def notes(self) -> list[str]:
        return [f"{what}: {count:,} row(s), first at {self.first[what]}." for what, count in self.counts.items()]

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


def _keep(picture: bytes, folder: Path) -> str:
    name = hashlib.sha256(picture).hexdigest()
    if not (folder / name).exists():
        (folder / name).write_bytes(picture)
    return name
