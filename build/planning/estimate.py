"""How large a part's rows will be. Where its records can be read already, a few are drawn to find out."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ...errors import PixelWorldError
from ...release.manifest import Config
from ...release.schema import Row
from ...tasks.base import Entry, Files, Part, Task
from ...tasks.reading import outcomes
from ..options import Options
from ..rows import RowMaker
from .sizes import row_bytes

TRIAL_ROWS = 8
_TRIAL_CHARACTERS = 30_000
_COMPRESSED = 0.4  # what Parquet leaves of the text columns


@dataclass
class Estimate:
    row_bytes: int  # of one record, in all modalities together
    records: list[Row] = field(default_factory=list)  # the `render` records of the rows that were drawn


def estimate_part(
    task: Task, part: Part, files: Files | None, rows: int, options: Options, held: Sequence[Config], sample: bool
) -> Estimate:
    """`held` are the release's configs that this build would replace or share."""
    sections = [s for config in held for s in config.sections if (s.subset, s.split) == (part.subset, part.split)]
    checked = options.reader is not None  # the drawn rows also show how large that model sees the type
    if not checked and len(sections) == len(task.modalities) and all(s.rows >= max(rows / 2, 1) for s in sections):
        return Estimate(sum(sum(shard.bytes for shard in section.shards) // section.rows for section in sections))
    costly = task.extras or options.style.table_engine != "native"  # video, OCR or matplotlib
    worth_it = checked or (not sample and (task.row_bytes or rows > 2 * TRIAL_ROWS))
    if files and worth_it and not costly and not options.shard:
        with suppress(PixelWorldError):  # the build reports it, with its row
            if entries := list(_trial_entries(task, part, files, rows, options)):
                return _drawn(task, entries, options, sample)
    task = replace(task, row_bytes=0) if sample else task  # the sample's pictures are small
    characters = None if sample else part.prompt_length
    return Estimate(sum(row_bytes(task, modality, options.style, characters) for modality in task.modalities))


def _trial_entries(task: Task, part: Part, files: Files, rows: int, options: Options) -> Iterator[Entry]:
    """Pairs spread over the part, since a source is often sorted by subject."""
    characters = 0
    for start in sorted({rows * place // TRIAL_ROWS // 2 * 2 for place in range(1, TRIAL_ROWS, 2)}):
        for entry in outcomes(task, part, files, options.wording_for(task), start, min(start + 2, rows)):
            if isinstance(entry, Entry):
                yield entry
                characters += len(entry.example.text)
                if characters > _TRIAL_CHARACTERS:
                    return


def _drawn(task: Task, entries: Sequence[Entry], options: Options, sample: bool) -> Estimate:
    size, records = 0.0, []
    for modality in task.modalities:
        prompt = options.wording_for(task).kind
        maker = RowMaker(modality=modality, prompt=prompt, style=options.style, seed=options.seed, sample=sample)
        for row, _ in maker.make(entries):
            size += sum(map(len, row["images"]))
            size += _COMPRESSED * sum(len(value) for value in row.values() if isinstance(value, str))
            records += [json.loads(row["render"])] * (modality != "text")
    return Estimate(round(size / len(entries)), records)
