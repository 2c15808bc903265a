"""Staged questions as a task like any other."""

import os
from functools import partial
from pathlib import Path

from ...renderers.blocks import Block, Picture, Table, Text, transcript
from ...tasks import prompts
from ...tasks.base import Context, Example, Modality, Part, Record, Task, Upstream, View
from ...vision.ocr import read_text
from .staging import QUESTIONS, Staged

SHARD_BYTES = 200 << 20
OCR_SHARD_ROWS = 20  # OCR takes seconds a picture, so short shards are what spreads it over workers


def staged_task(staged: Staged, name: str, split: str, licence: str | None) -> Task:
    columns, ocr = staged.recipe.columns, staged.recipe.ocr
    # Without OCR, tokens cannot say what a picture shows; without a question, `semi` would be `peap` again.
    modalities: list[Modality] = ["peap"] if columns.image and not ocr else ["text", "peap"]
    if (columns.table or columns.image) and (columns.text or columns.template):
        modalities.append("semi")
    row_bytes = staged.picture_bytes // staged.rows
    return Task(
        name=name,
        upstream=Upstream(folder=staged.folder, licence=licence or "not stated", redistributable=bool(licence)),
        parts=[Part(files=[QUESTIONS], split=split, source_split=split)],
        convert=partial(to_example, staged.folder),
        modalities=modalities,
        notes="Made with `pixelworld convert`." + (" The text of its pictures was read by OCR." if ocr else ""),
        shard_rows=OCR_SHARD_ROWS if ocr else max(1, min(Task.shard_rows, SHARD_BYTES // max(row_bytes, 1))),
        row_bytes=row_bytes,
    )


def to_example(folder: Path, record: Record, context: Context) -> Example:
    choices, answers, names = (record.get(key, []) for key in ("choices", "answers", "pictures"))
    asked = [record.get("text", ""), prompts.options(choices)]
    words = "\n".join(filter(None, [*asked, record.get("instruction")]))
    pictures = [Picture((folder / name).read_bytes()) for name in names]
    tables = [Table(record["table"][0], record["table"][1:])] if "table" in record else []
    blocks: list[Block] = [*pictures, *tables, *([Text(words)] if words else [])]
    views = {}
    if record.get("ocr"):
        pages = [_text_of(folder / name) for name in names]
        views["text"] = View("\n\n".join(filter(None, [*pages, transcript(blocks)])))
    return Example(
        blocks=blocks,
        views=views,
        answer=answers[0] if answers else "",
        answers=answers,
        choices=choices,
        target=record.get("target", ""),
        metric=record["metric"],
        meta={} if answers else {"unlabelled": True},
        source_id=record["id"],
        question="\n".join([*names, transcript(tables), *asked]),
    )


def _text_of(picture: Path) -> str:
    """Kept beside the picture, since every modality asks for it."""
    kept = picture.with_suffix(".txt")
    if not kept.exists():
        scratch = picture.with_suffix(f".{os.getpid()}")
        scratch.write_bytes(read_text(picture.read_bytes()).encode())
        scratch.replace(kept)
    return kept.read_bytes().decode()
