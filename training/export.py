"""A config as conversations in a trainer's format, streamed into Parquet files that hold the images."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from ..build.shard import GROUP_BYTES, GROUP_IMAGE_ROWS
from ..errors import UsageError
from ..release.manifest import Config
from ..release.questions import QuestionSet, stored_hash, stored_hashes
from ..release.reader import Release
from ..release.schema import Row
from ..release.store import file_sha256
from ..tasks.prompts import TRANSCRIBE
from .export_folder import replacing, seal
from .trainers import DATA, TRAINERS, Summary

OBJECTIVES = ("answer", "transcribe")
FILE_BYTES = 500 << 20

_COLUMNS = ("id", "text", "prompt", "images", "target", "meta", "render")


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    trainer: str
    split: str = "train"
    allow_test: bool = False
    objective: str = "answer"
    text_share: float = 0.0
    seed: int = 0
    limit: int | None = None
    skip_reserved: bool = False


@dataclass(frozen=True)
class Turn:
    """One request and the reply to learn."""

    id: str
    prompt: str
    images: list[bytes]
    reply: str


@dataclass
class Tally:
    rows: int = 0
    rows_with_images: int = 0
    largest_image: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    first_left_out: dict[str, str] = field(default_factory=dict)

    def leave_out(self, row_id: str, reason: str) -> None:
        self.left_out[reason] += 1
        self.first_left_out.setdefault(reason, row_id)

    def add(self, turn: Turn) -> None:
        self.rows += 1
        self.rows_with_images += bool(turn.images)
        for data in turn.images:
            with Image.open(io.BytesIO(data)) as image:
                self.largest_image = max(self.largest_image, image.width * image.height)


def export(release: Release, config_name: str, out: Path, options: ExportOptions) -> tuple[Summary, Tally]:
    config, trainer, tally = release.config(config_name), TRAINERS[options.trainer], Tally()
    _check(config, options)
    text_config = _text_config(release, config, options.split) if options.text_share else config
    rows = _mixed_rows(release, config, text_config, options)
    if options.split == "train" and "test" in config.splits:
        rows = _without(QuestionSet(stored_hashes(release, config, "test")), rows, tally)
    turns = islice(_turns(rows, options, tally), options.limit)
    has_images = _has_images(release, text_config if options.text_share == 1 else config, options.split)
    with replacing(out) as folder:
        paths = _write(turns, folder, options, has_images, tally)
        if not paths:
            reasons = "; ".join(f"{count:,} {reason}" for reason, count in tally.left_out.items())
            raise UsageError(f"{config.name} has no {options.split} rows to export ({reasons or 'it is empty'}).")
        summary = Summary(config.name, options.split, paths, has_images, tally.largest_image)
        for name, text in trainer.files(summary).items():
            (folder / name).write_text(text, encoding="utf-8")
        origin = {"config": config.name, "fingerprint": config.fingerprint(options.split), "sample": release.sample}
        seal(folder, {**origin, **asdict(options), **vars(tally)})
    return summary, tally


def is_text_row(row_id: str, seed: int, share: float) -> bool:
    """Decided by the id alone, so a larger share or limit only adds text rows."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{row_id}".encode()).digest()[:6]) < share * (1 << 48)


def _check(config: Config, options: ExportOptions) -> None:
    if options.split == "test" and not options.allow_test:
        raise UsageError(
            "a model trained on test rows can no longer be scored on them. If you mean to, add --allow-test."
        )
    if options.split == "train" and "train" not in config.splits:
        raise UsageError(
            f"{config.name} has no train split in this release. Add one with `pixelworld render --splits train` or "
            "`pixelworld convert --split train`, or export its test rows with --split test --allow-test."
        )
    if config.modality == "text" and (options.text_share or options.objective == "transcribe"):
        raise UsageError(f"--text-share and --objective transcribe need pages, and {config.name} has none. Use peap.")
    if options.text_share and options.objective == "transcribe":
        raise UsageError("--text-share does not go with --objective transcribe: a row of text has nothing to read.")


def _text_config(release: Release, config: Config, split: str) -> Config:
    """The text config, if it holds the very same questions."""

    def questions(config: Config) -> list[tuple[str, str, int]]:
        return [
            (section.subset, section.content, section.rows) for section in config.sections if section.split == split
        ]

    text_config = release.manifest.text_config(config)
    if text_config is None or questions(text_config) != questions(config):
        raise UsageError(
            f"--text-share needs a text config with the same {split} rows as {config.name}, and this release has "
            "none. Build both with one command, or leave out --text-share."
        )
    return text_config


def _has_images(release: Release, config: Config, split: str) -> bool:
    return config.modality != "text" or any(
        row["render"] != "{}" for row in release.rows(config.name, split, ["render"])
    )


def _mixed_rows(release: Release, config: Config, text_config: Config, options: ExportOptions) -> Iterator[Row]:
    rows = release.rows(config.name, options.split, _COLUMNS)
    if not options.text_share:
        return rows
    pairs = zip(rows, release.rows(text_config.name, options.split, _COLUMNS), strict=True)
    return (text if is_text_row(row["id"], options.seed, options.text_share) else row for row, text in pairs)


def _without(test: QuestionSet, rows: Iterable[Row], tally: Tally) -> Iterator[Row]:
    """A train split holds test questions if it was built before the test split."""
    for row in rows:
        if stored_hash(row) in test:
            tally.leave_out(row["id"], "with a question that is in the test split")
        else:
            yield row


def _turns(rows: Iterable[Row], options: ExportOptions, tally: Tally) -> Iterator[Turn]:
    reserved = TRAINERS[options.trainer].reserved
    for row in rows:
        prompt, reply = row["prompt"], row["target"]
        if options.objective == "transcribe":
            prompt, reply, drawn = TRANSCRIBE, row["text"], json.loads(row["render"])
            if not drawn.get("transcript"):
                tally.leave_out(row["id"], "with a table or a picture, which `text` does not transcribe")
                continue
            if drawn["substitutions"]:
                tally.leave_out(row["id"], "with a character that is drawn as an escape")
                continue
        elif not reply:
            can_transcribe = json.loads(row["render"]).get("transcript")
            raise UsageError(
                f"row {row['id']} has no answer to train on. Convert a file that holds the answers, with "
                "--answer-column or --target-column."
                + (" Or export it with --objective transcribe." if can_transcribe else "")
            )
        if found := reserved.search(prompt) or reserved.search(reply):
            if not options.skip_reserved:
                raise UsageError(
                    f"row {row['id']} holds the text {found[0]!r:.60}, which would be taken for a placeholder in "
                    f"--format {options.trainer} and cannot be escaped. Pass --skip-reserved to leave out such rows."
                )
            tally.leave_out(row["id"], "with text that the trainer reserves")
            continue
        yield Turn(row["id"], prompt, [image["bytes"] for image in row["images"]], reply)


def _write(turns: Iterable[Turn], folder: Path, options: ExportOptions, has_images: bool, tally: Tally) -> list[str]:
    schema = TRAINERS[options.trainer].schema(has_images)
    tables = (pa.Table.from_pylist(group, schema) for group in _groups(turns, options, tally))
    paths: list[str] = []
    (folder / DATA).mkdir()
    for first in tables:
        scratch = folder / "unnamed.parquet"
        with scratch.open("wb") as file, pq.ParquetWriter(file, schema, use_dictionary=False) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
                if file.tell() > FILE_BYTES - 2 * GROUP_BYTES:
                    break
        paths.append(f"{DATA}/{options.split}-{len(paths):05}-{file_sha256(scratch)[:12]}.parquet")
        scratch.rename(folder / paths[-1])
    return paths


def _groups(turns: Iterable[Turn], options: ExportOptions, tally: Tally) -> Iterator[list[Row]]:
    content = TRAINERS[options.trainer].content
    group: list[Row] = []
    size = 0
    for turn in turns:
        tally.add(turn)
        messages = [
            {"role": "user", "content": content(turn.prompt, len(turn.images))},
            {"role": "assistant", "content": content(turn.reply, 0)},
        ]
        images = [{"bytes": data, "path": None} for data in turn.images]
        group.append({"id": turn.id, "messages": messages, "images": images})
        size += len(turn.prompt) + len(turn.reply) + sum(map(len, turn.images))
        if len(group) >= GROUP_IMAGE_ROWS or size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
