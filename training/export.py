"""`pixelworld export`: plan a training set, say what it will cost, and write it in a trainer's format."""

import functools
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..build.shard import GROUP_BYTES, GROUP_IMAGE_ROWS
from ..commands import UserPath, command, setting
from ..files import EVERYTHING, Outputs, file_sha256
from ..progress import Watched, log
from ..release.manifest import digest
from ..release.schema import Row
from ..scoring.custom import metric_name
from ..scoring.grading import CODE_METRICS
from ..tables import Table, file_size
from ..vision.profiles.profile import ModelProfile, load_profile
from .objectives import image_sizes
from .plan import VALIDATION, Plan
from .settings import TrainingSettings
from .spool import Pick, temporary_spool
from .usage import INSTRUCTIONS, Contents, side_files, split_folder

RECORD = "export.json"
FORMAT = {"format": "pixelworld-export", "format_version": 2}
FILE_BYTES = 500 << 20
DEFAULT_MODEL = "qwen2.5-vl"  # whose image tokens are counted
_TURN_TOKENS = 64  # that a chat template adds to a turn, at most


class ExportSettings(TrainingSettings, Watched):
    out: UserPath = setting("a new or empty folder, or an earlier export", metavar="DIR")


@dataclass(frozen=True, repr=False)
class Export:
    """A finished export. It prints as the command does."""

    out: Path
    files: list[Path]  # of Parquet, without the validation split's
    rows: int
    rows_with_images: int
    validation_files: list[Path]
    validation_rows: int
    left_out: dict[str, int]  # rows of the release, by reason
    notes: list[str]
    usage: str  # the settings to give the trainer

    def __repr__(self) -> str:
        written = f"Wrote {self.rows:,} rows to {self.out}: {self.rows_with_images:,} with images."
        held_out = f" {self.validation_rows:,} more are the validation split." * bool(self.validation_rows)
        return "\n".join([written + held_out, *self.notes, self.usage])


@dataclass
class Tally:
    """What the rows of a split hold."""

    rows: Counter[str] = field(default_factory=Counter)  # by config, as are the next two
    image_tokens: Counter[str] = field(default_factory=Counter)
    size: Counter[str] = field(default_factory=Counter)  # in bytes, estimated
    rows_with_images: int = 0
    chats: int = 0
    programs: int = 0  # that a reward has to run
    longest_prompt: int = 0

    @classmethod
    def of(cls, picks: Iterable[Pick], model: ModelProfile) -> "Tally":
        tally = cls()
        for pick in picks:
            config, source, example = pick.config, pick.source, pick.example
            sizes = image_sizes(source.columns)
            tokens = model.tokens([sizes[page] for page in example.pages])
            share_of_row = len(example.pages) / len(sizes) if sizes else 1
            tally.rows[config] += 1
            tally.image_tokens[config] += tokens
            tally.size[config] += round(share_of_row * source.shard.bytes / source.shard.rows)
            tally.rows_with_images += bool(example.pages)
            tally.chats += len(example.request) > 1
            tally.programs += "row" in example.truth and json.loads(source.columns["meta"])["metric"] in CODE_METRICS
            # No text has more tokens than bytes.
            text = sum(len(message.text.encode()) + _TURN_TOKENS for message in example.request)
            tally.longest_prompt = max(tally.longest_prompt, tokens + 2 * len(example.pages) + text)
        return tally


@command(ExportSettings)
def export(settings: ExportSettings) -> Export:
    """Write a training set from one config or a mixture of several, in a trainer's format."""
    out, main = settings.out, settings.split
    outputs = Outputs(out, "export", EVERYTHING, functools.partial(_is_of_format_1, out))
    with outputs.rewriting(), temporary_spool() as spool:
        plan = Plan(settings, spool)
        model = settings.model or load_profile(DEFAULT_MODEL)
        tallies = {split: Tally.of(spool.picks(split), model) for split in plan.splits}
        log.info(f"{_costs(tallies, model)}\n")

        has_images = any(tally.rows_with_images for tally in tallies.values())
        schema = settings.trainer.schema(has_images)
        spool.fetch_images(plan.release)
        paths = {
            split: _write_split(_row_groups(plan, split, tally.rows.total(), settings), schema, split, outputs)
            for split, tally in tallies.items()
        }

        contents = Contents(
            name=next(iter(plan.configs)) if len(plan.configs) == 1 else "mixture",
            out=out.resolve(),
            paths=paths,
            digest=digest([file_sha256(outputs.draft(path)) for path in chain(*paths.values())]),
            has_images=has_images,
            largest_image=_largest_image(plan),
            longest_prompt=max(tally.longest_prompt for tally in tallies.values()),
            model=model.name,
            has_code=any(tally.programs for tally in tallies.values()),
        )
        for name, text in side_files(settings.format, contents).items():
            outputs.write(name, text)
        outputs.write(RECORD, _record(plan, tallies, contents))
    return Export(
        out=out,
        files=[out / path for path in paths[main]],
        rows=tallies[main].rows.total(),
        rows_with_images=tallies[main].rows_with_images,
        validation_files=[out / path for path in paths.get(VALIDATION, ())],
        validation_rows=settings.validation,
        left_out=plan.total_left_out(),
        notes=[*plan.notes(), *_notes(tallies[main], settings)],
        usage="\n".join(INSTRUCTIONS[settings.format](contents)),
    )


def _costs(tallies: dict[str, Tally], model: ModelProfile) -> Table:
    costs = {
        (split, config): (rows, tally.image_tokens[config], tally.size[config])
        for split, tally in tallies.items()
        for config, rows in sorted(tally.rows.items())
    }
    if len(costs) > 1:
        rows, tokens, size = map(sum, zip(*costs.values(), strict=True))
        costs["all", ""] = rows, tokens, size
    cells = [[*names, f"{rows:,}", f"{tokens:,}", file_size(size)] for names, (rows, tokens, size) in costs.items()]
    return Table(["split", "config", "rows", f"image tokens ({model.name})", "size (about)"], cells, words=(0, 1))


def _row_groups(plan: Plan, split: str, total: int, settings: ExportSettings) -> Iterator[list[Row]]:
    group: list[Row] = []
    size = 0
    for index, pick in enumerate(plan.spool.picks(split)):
        group.append(settings.trainer.record(pick.example, pick.config, index, plan.spool.images(pick.source)))
        size += len(pick.source.columns["text"]) + sum(len(image["bytes"]) for image in group[-1]["images"])
        if len(group) >= GROUP_IMAGE_ROWS or size >= GROUP_BYTES or index + 1 == total:
            yield group
            settings.progress(f"{split} rows", index + 1, total)
            group, size = [], 0


def _write_split(groups: Iterator[list[Row]], schema: pa.Schema, split: str, outputs: Outputs) -> list[str]:
    """Write Parquet files of at most FILE_BYTES, and return their names."""
    paths: list[str] = []
    for first in groups:
        paths.append(f"{split_folder(split)}/{split}-{len(paths):05}.parquet")
        with (
            outputs.draft(paths[-1]).open("wb") as file,
            pq.ParquetWriter(file, schema, use_dictionary=False) as writer,
        ):
            for group in chain([first], groups):
                writer.write_table(pa.Table.from_pylist(group, schema))
                if file.tell() > FILE_BYTES - 2 * GROUP_BYTES:
                    break
    return paths


def _largest_image(plan: Plan) -> int:
    """Return the pixels of the largest image in any split of the configs: a trainer has one limit for all it reads."""
    stored = (
        row
        for name, config in plan.configs.items()
        for split in config.splits
        for row in plan.release.rows(name, split, ["render"])
    )
    chosen = (pick.source.columns for split in plan.splits for pick in plan.spool.picks(split))  # some were drawn again
    return max((width * height for row in chain(stored, chosen) for width, height in image_sizes(row)), default=0)


def _record(plan: Plan, tallies: dict[str, Tally], contents: Contents) -> str:
    """Return how the export was made, without the paths of this machine."""
    settings = plan.settings
    asked = settings.keywords(TrainingSettings) | {
        "model": settings.model and settings.model.name,
        "metric": metric_name(settings.metric) if settings.metric else None,
        "targets_from": settings.targets_from and settings.targets_from.name,
    }
    del asked["release"]
    record = {
        **FORMAT,
        "settings": asked,
        "fingerprints": {name: config.fingerprint(settings.split) for name, config in plan.configs.items()},
        "sample": plan.release.sample,
        "rows": {split: tally.rows for split, tally in tallies.items()},
        "left_out": plan.total_left_out(),
        "digest": contents.digest,
    }
    return json.dumps(record, indent=1) + "\n"


def _notes(tally: Tally, settings: ExportSettings) -> Iterator[str]:
    if tally.chats and settings.format == "easyr1":
        yield f"easyr1 takes one user turn, so the turns of {tally.chats:,} chat(s) are written out in it."
    if tally.programs:
        yield f"{tally.programs:,} row(s) are rewarded by running the model's code, which needs run_code."


def _is_of_format_1(out: Path, path: Path) -> bool:
    """Return whether an export of format 1, which kept its files' hashes in its record, wrote this file."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads((out / RECORD).read_bytes())
        hashes = record["files"] | {RECORD: file_sha256(out / RECORD)}
        return bool(
            record["format"] == FORMAT["format"] and hashes[path.relative_to(out).as_posix()] == file_sha256(path)
        )
    return False
