"""How large rows will be, how a part is cut into shards, and how large a model will see the type.

Where a part's records can be read already, a few are drawn for the plan. The shards never depend on that, nor on the
machine.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..errors import PixelWorldError
from ..release.manifest import Config
from ..release.schema import Row
from ..renderers.style import Style
from ..tasks.base import Entry, Files, Part, Task
from ..tasks.reading import count, outcomes
from ..vision.profiles.cost import SMALLEST_LEGIBLE, page_scales, shrunk_type
from ..vision.profiles.profile import ModelProfile
from .rows import RowMaker
from .settings import Options

SHARD_BYTES = 300_000_000  # by estimate, which leaves room under the Hub's habit of 500 MB
TEXT_SHARD_ROWS = 20_000
SMALL_SHARD_ROWS = 500  # about a second of drawing
FILES_PER_FOLDER = 5_000  # the Hub allows 10,000

_TEXT_ROW_BYTES = 400
# Measured on the text benchmarks.
_PIXELS_PER_CHARACTER = 500
_BYTES_PER_PIXEL = {("jpeg", True): 0.45, ("jpeg", False): 0.15, ("png", True): 2.7, ("png", False): 0.07}
_DENSE_PIXELS_PER_CHARACTER = 45  # at 8 px
_DENSE_BYTES_PER_PIXEL = 0.5

TRIAL_ROWS = 8
_TRIAL_CHARACTERS = 30_000
_COMPRESSED = 0.4  # what Parquet leaves of the text columns


def row_bytes(task: Task, modality: str, style: Style, characters: int | None = None) -> int:
    """Return a row's likely size. `characters` is the length of a typical prompt, once the records can be read."""
    if modality == "text":
        return characters or _TEXT_ROW_BYTES
    if style.dense:  # its pages are full, and no larger than their text
        pixels = (characters or task.prompt_length) * _DENSE_PIXELS_PER_CHARACTER * (style.font_size[1] / 8) ** 2
        rate = max(_BYTES_PER_PIXEL[style.format, bool(style.noises)], _DENSE_BYTES_PER_PIXEL)
        return 2 * _TEXT_ROW_BYTES + task.row_bytes + round(pixels * style.scale**2 * rate)
    pixels = max((characters or task.prompt_length) * _PIXELS_PER_CHARACTER, style.width[0] * style.height)
    page = pixels * style.scale**2 * _BYTES_PER_PIXEL[style.format, bool(style.noises)]
    return _TEXT_ROW_BYTES + task.row_bytes + round(page)


def shard_ranges(task: Task, modality: str, records: int, bytes_per_row: int) -> list[tuple[int, int]]:
    """Return equal shares of `records`. A small part is still cut, into an even number, so that no worker idles."""
    fitting = max(SHARD_BYTES // bytes_per_row, 1)
    if modality == "text":
        shards = math.ceil(records / min(fitting, task.shard_rows if task.row_bytes else TEXT_SHARD_ROWS))
    else:
        shards = math.ceil(records / min(fitting, task.shard_rows, max(SMALL_SHARD_ROWS, math.ceil(records / 8))))
        shards = min(records, shards + shards % 2 if shards > 1 else shards)
    return list(pairwise(records * index // shards for index in range(shards + 1))) if records else []


def shard_path(folder: str, index: int) -> str:
    overflow = index // FILES_PER_FOLDER
    return f"{folder}{f'.{overflow}' if overflow else ''}/{index:05d}.parquet"


@dataclass
class SizeEstimate:
    row_bytes: int  # of one record, in all modalities together
    records: list[Row] = field(default_factory=list)  # the `render` records of the rows that were drawn


def estimate_part(
    task: Task, part: Part, files: Files | None, rows: int, options: Options, held: Sequence[Config], sample: bool
) -> SizeEstimate:
    """Return the size of a part's rows. `held` are the configs that this build would replace or share."""
    sections = [s for config in held for s in config.sections if (s.subset, s.split) == (part.subset, part.split)]
    checked = options.reader is not None  # the drawn rows also show how large that model sees the type
    if not checked and len(sections) == len(task.modalities) and all(s.rows >= max(rows / 2, 1) for s in sections):
        return SizeEstimate(sum(sum(shard.bytes for shard in section.shards) // section.rows for section in sections))
    costly = task.extras or options.page_style.table_engine != "native"  # video, OCR or matplotlib
    worth_it = checked or (not sample and (task.row_bytes or rows > 2 * TRIAL_ROWS))
    if files and worth_it and not costly and not options.shard:
        with suppress(PixelWorldError):  # the build reports it, with its row
            if entries := list(_trial_entries(task, part, files, options)):
                return _drawn(task, entries, options, sample)
    task = replace(task, row_bytes=0) if sample else task  # the sample's pictures are small
    characters = None if sample else part.prompt_length
    return SizeEstimate(sum(row_bytes(task, modality, options.page_style, characters) for modality in task.modalities))


def _trial_entries(task: Task, part: Part, files: Files, options: Options) -> Iterator[Entry]:
    """Yield pairs of entries spread over the part, since a source is often sorted by subject."""
    characters, rows = 0, count(task, part, files)
    for start in sorted({rows * place // TRIAL_ROWS // 2 * 2 for place in range(1, TRIAL_ROWS, 2)}):
        for entry in outcomes(task, part, files, options.wording_for(task), start, min(start + 2, rows)):
            if isinstance(entry, Entry):
                yield entry
                characters += len(entry.example.text)
                if characters > _TRIAL_CHARACTERS:
                    return


def _drawn(task: Task, entries: Sequence[Entry], options: Options, sample: bool) -> SizeEstimate:
    size, records = 0.0, []
    for modality in task.modalities:
        prompt = options.wording_for(task).kind
        maker = RowMaker(modality=modality, prompt=prompt, style=options.page_style, seed=options.seed, sample=sample)
        for row, _ in maker.make(entries):
            size += sum(map(len, row["images"]))
            size += _COMPRESSED * sum(len(value) for value in row.values() if isinstance(value, str))
            records += [json.loads(row["render"])] * (modality != "text")
    return SizeEstimate(round(size / len(entries)), records)


def type_notes(task: str, records: Iterable[Row], options: Options, rows: str) -> Iterator[str]:
    """Yield a note on the type that the model sees. `rows` says whose `render` records these are, as "rows tried"."""
    if (model := options.reader) is None:
        return
    shaped = model == options.page_style.profile
    drawn, small, smallest = 0, 0, float(SMALLEST_LEGIBLE)
    for record in (record for record in records if "size" in record):
        drawn += 1
        # A dense page is small on purpose, and is drawn to be read at that size.
        size = shrunk_type(record, model) or (
            _as_drawn(record, model) if shaped and not options.page_style.dense else None
        )
        if size and size < SMALLEST_LEGIBLE:
            small, smallest = small + 1, min(smallest, size)
    if small:
        remedy = (
            "Raise font_size, min_font_size or token_budget, or use the dense style, which is made for small type."
            if shaped
            else f"Add --set model={model.name} to get pages that it does not shrink."
        )
        yield (
            f"{model.name} would see the type of {task} below {SMALLEST_LEGIBLE} px in {small:,} of {drawn:,} {rows}, "
            f"at worst at {smallest:.1f} px, which is hard to read. {remedy}"
        )
    elif drawn and not shaped:
        yield f"{model.name} shrinks the type of {task} below {SMALLEST_LEGIBLE} px in none of {drawn:,} {rows}."


def _as_drawn(record: Row, model: ModelProfile) -> float:
    """Return the size of type that the model does not shrink, and may enlarge."""
    scales = zip(page_scales(record["sizes"], model), record["drawn"], strict=True)
    return float(record["size"] * max(min((scale or 1 for scale, drawn in scales if drawn), default=1), 1))
