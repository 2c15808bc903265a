"""Reads the user's data once, into checked problems in a scratch folder. Every fault shows before a page is drawn.

The staged files are a function of the problems alone, so a file saved in another way resumes the same build.
"""

import hashlib
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from ..errors import UsageError, import_extra
from ..release.manifest import slug
from .answers import ENGLISH_NUMBER, FORMS, TWO_READINGS
from .columns import VLMEVALKIT, ColumnFinder, ColumnRoles
from .fields import Rows, spelled
from .problems import Problem, ProblemMaker
from .readers import HUB_PREFIX, open_records
from .records import LOOKAHEAD, IncompleteRowError, Row, RowError, folded, listed
from .settings import ConvertSettings

PLACES = "places.sqlite"  # where each id stands in the user's file
MAX_SUBSETS = 1000
HUB_BYTES = 50 << 20  # with --limit, this much of a Hub data set is fetched to sample from


@dataclass
class Staged:
    """A folder with SUBSET.jsonl for each subset, and the pictures under their SHA-256."""

    folder: Path
    settings: ConvertSettings
    layout: ColumnRoles
    ocr: bool  # whether the text of pictures is wanted
    subsets: dict[str, str] = field(default_factory=dict)  # what the file calls each
    gold_letters: set[str] = field(default_factory=set)
    rows_with: Counter[str] = field(default_factory=Counter)  # by the name of a problem's field
    layers: Counter[bool] = field(default_factory=Counter)  # pages to read, by whether they bring their text
    size: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return self.rows_with["id"]

    @property
    def several_right(self) -> bool:
        return any(len(gold) > 1 for gold in self.gold_letters)

    def stored(self, problem: Problem) -> str:
        """Counts the problem, keeps its pictures, and returns its line."""
        settings, layers = self.settings, [page.text for page in problem.pictures if self.ocr]
        if None in layers and not self.layers[False]:
            import_extra("rapidocr", "ocr", "Reading the text of pictures")
        record = vars(problem) | {"ocr": self.ocr, "code": settings.code, "language": settings.language}
        record["pictures"] = [self._keep(page.picture) for page in problem.pictures]
        record["layers"] = any(layers) and layers
        record = {name: value for name, value in record.items() if value and name != "remarks"}
        self.rows_with.update([*record, *(["material"] if problem.follows_material else [])])
        self.layers.update(layer is not None for layer in layers)
        self.gold_letters.update(problem.answers if problem.choices else ())
        self.size += len(line := json.dumps(record) + "\n")
        return line

    def place_of(self, subset: str, key: str) -> str:
        with closing(sqlite3.connect(self.folder / PLACES)) as places:
            return _place(places, f"{subset}/{key}")

    def subset_named(self, value: str) -> str:
        """Returns the name that a subset has in ids and in the names of configs."""
        name = slug(re.sub(r"\b#", "sharp", value).replace("++", "pp"))  # or C++ and C# would be C
        if not name or len(name.encode()) > 100:
            raise RowError(f"the subset {value!r:.90} cannot be part of a config's name. Give it a short one")
        if folded(other := self.subsets.setdefault(name, value)) != folded(value):
            raise RowError(f"the subsets {other!r} and {value!r} would both be named {name}. Rename one")
        if len(self.subsets) > MAX_SUBSETS:
            raise RowError(f"there are more than {MAX_SUBSETS:,} subsets. Name a coarser --subset-column")
        return name

    def _keep(self, picture: bytes) -> str:
        path = self.folder / hashlib.sha256(picture).hexdigest()
        self.size += len(picture) if path.exists() else path.write_bytes(picture)
        return path.name


def stage(settings: ConvertSettings, folder: Path) -> Staged:
    """Runs the three stages: reads the records, finds their columns, and makes a problem of each row."""
    origin, finder, is_hub = settings.origin, ColumnFinder(settings.named), settings.origin.startswith(HUB_PREFIX)
    reading = replace(settings, rows="file") if settings.code and not settings.rows else settings
    with open_records(origin, reading, finder, settings.split) as records:
        if not records.columns:
            raise UsageError(f"{origin} holds no rows. Check that it was saved whole.")
        layout = finder.layout(records, origin)
        read = records.read(list(dict.fromkeys(str(column[0]) for column in layout.used)))
        rows = layout.rows(_with_shared_pictures(read, folder) if set(records.columns) >= VLMEVALKIT else read, origin)
        head = list(islice(rows, LOOKAHEAD))
        maker = ProblemMaker(settings, layout, Path() if is_hub else Path(origin).parent, settings.seed)
        staged, enough = Staged(folder, settings, layout, settings.ocr or records.pictures), settings.limit
        remarks = _add_rows(staged, chain(head, rows), maker.fitted_to(head, origin), enough if is_hub else None)
    if not staged.rows:
        cause = " ".join(remarks) or "Check that it was saved whole."
        raise UsageError(f"{origin} holds no rows to convert, only the columns {listed(records.columns)}. {cause}")
    if settings.metric_name in FORMS.keys() - {"choice"} and staged.rows_with["choices"] == staged.rows:
        raise UsageError(f"--metric {settings.metric} grades no choices. Leave it out, or pass --choices-column ''.")
    staged.notes = [f"Read {staged.rows:,} row(s): {layout}.", *records.notes, *remarks, *_notes(staged)]
    if layout.unused and not records.pictures:
        staged.notes.append(f"Columns not used: {listed(map(spelled, layout.unused))}.")
    return staged


def _with_shared_pictures(records: Iterable[Row], folder: Path) -> Iterator[Row]:
    """VLMEvalKit spells a picture once, and later rows give that row's `index` in its place."""
    with closing(sqlite3.connect(folder / "shared.sqlite")) as shared:
        shared.execute("CREATE TABLE pictures (key PRIMARY KEY, cell)")
        for place, record in records:
            if isinstance(cell := record.get("image"), str):
                [cell] = shared.execute("SELECT cell FROM pictures WHERE key = ?", (cell,)).fetchone() or [cell]
                shared.execute("REPLACE INTO pictures VALUES (?, ?)", (str(record.get("index")), cell))
            yield place, {**record, "image": cell}


def _add_rows(staged: Staged, rows: Rows, maker: ProblemMaker, enough: int | None) -> list[str]:
    """Stages a problem for each row, and returns the remarks on them. Ids are compared on disk, for flat memory."""
    remarks: Counter[str] = Counter()
    first: dict[str, str] = {}
    with closing(sqlite3.connect(staged.folder / PLACES)) as places, places, ExitStack() as files:
        places.executescript("PRAGMA journal_mode = OFF; CREATE TABLE places (id PRIMARY KEY, place) WITHOUT ROWID")
        subset = None
        for position, (place, row) in enumerate(rows):
            try:
                problem = maker.make(row)
                problem.id, problem.subset = problem.id or str(position), staged.subset_named(problem.subset)
                _claim_id(places, problem, place)
                if subset != (subset := problem.subset):
                    files.close()
                    file = files.enter_context((staged.folder / f"{subset}.jsonl").open("a", newline="\n"))
                file.write(staged.stored(problem))
                said = problem.remarks
            except RowError as error:
                is_incomplete = isinstance(error, IncompleteRowError)
                if not (is_incomplete and staged.settings.skip_incomplete):
                    remedy = " Mend it, or pass --skip-incomplete to skip such rows." if is_incomplete else ""
                    raise UsageError(f"{staged.settings.origin}, {place}: {error}.{remedy}") from error
                said = ["Left out, because " + re.sub(r"turn \d+", "a turn", str(error))]
            remarks.update(said)
            first |= {remark: place for remark in said if remark not in first}
            if enough and staged.rows >= enough and staged.size > HUB_BYTES:
                break
    if (place := first.get(TWO_READINGS, "")) and (english := first.get(ENGLISH_NUMBER)):
        raise UsageError(
            f"{staged.settings.origin}, {place}: the answer may mean decimals or thousands, since {english} has a "
            "number in English form. If all have, leave out --language. Otherwise write all as that language does."
        )
    return [f"{what}: {count:,} row(s), first at {first[what]}." for what, count in remarks.items()]


def _claim_id(places: sqlite3.Connection, problem: Problem, place: str) -> None:
    key = f"{problem.subset}/{problem.id}"
    if not places.execute("INSERT OR IGNORE INTO places VALUES (?, ?)", (key, place)).rowcount:
        other = _place(places, key)
        raise RowError(f"the id {problem.id!r} is also that of {other}. Make the ids unique, or leave out --id-column")


def _place(places: sqlite3.Connection, key: str) -> str:
    return str(places.execute("SELECT place FROM places WHERE id = ?", (key,)).fetchone()[0])


def _notes(staged: Staged) -> Iterator[str]:
    """Yields what the user should know of the rows as a whole."""
    rows_with, layers = staged.rows_with, staged.layers
    if layers[True]:
        yield f"{layers[True]:,} page(s) take their text from a PDF's text layer, and {layers[False]:,} from OCR."
    if 0 < rows_with["material"] < staged.rows:
        yield "There is no semi config, because not every question follows a passage, a table or a picture."
    if staged.several_right:
        yield "Some questions have several right choices. A reply must name them all, and no other."
    if len(staged.gold_letters) == 1 and rows_with["choices"] > 7:
        yield f"Every right choice is {min(staged.gold_letters)}."
    if not rows_with["answers"] and rows_with["target"] and staged.layout.chats:
        yield "These chats can be exported. To score a model against their last turns too, pass --metric."
    elif not rows_with["answers"]:
        can = "cannot be scored" if rows_with["pictures"] or rows_with["table"] else "can only be transcribed"
        yield f"There is no --answer-column, so in `evaluate` these rows {can}."
