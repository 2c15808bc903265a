"""Staged questions as a task like any other."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...renderers.blocks import Block, Code, FollowUp, Picture, Table, Text, transcript
from ...tasks import prompts
from ...tasks.base import Context, Example, Files, Modality, Part, Record, Task, Upstream, View
from ...tasks.sources.fetching import FolderSource
from ...vision.ocr import read_text
from .questions.answers import SEVERAL
from .staging import QUESTIONS, Staged

SHARD_BYTES = 200 << 20
OCR_SHARD_ROWS = 20  # OCR takes seconds a picture, so short shards are what spreads it over workers


class StagedSource(FolderSource):
    def __init__(self, staged: Staged) -> None:
        super().__init__(staged.folder)
        self.complete = staged.complete

    def fetch(self, task: Task, part: Part, limit: int | None = None, seed: int = 0) -> Files:
        return replace(super().fetch(task, part, limit, seed), complete=self.complete)


def staged_task(staged: Staged, name: str, split: str, licence: str | None) -> Task:
    columns, ocr = staged.layout.columns, staged.pages_for_ocr > 0
    # Without OCR, tokens cannot say what a picture shows; without a question, `semi` would be `peap` again.
    modalities: list[Modality] = ["peap"] if columns.image and not staged.ocr else ["text", "peap"]
    if (columns.table or columns.image or staged.rows_with_context == staged.rows) and (
        columns.text or columns.template
    ):
        modalities.append("semi")
    row_bytes = staged.picture_bytes // staged.rows
    return Task(
        name=name,
        upstream=Upstream(folder=staged.folder, licence=licence or "not stated", redistributable=bool(licence)),
        parts=[Part(files=[QUESTIONS], split=split, source_split=split)],
        convert=partial(to_example, staged.folder, staged.several_right),
        modalities=modalities,
        notes="Made with `pixelworld convert`." + (" Text in its pictures was read by OCR." if ocr else ""),
        shard_rows=OCR_SHARD_ROWS if ocr else max(1, min(Task.shard_rows, SHARD_BYTES // max(row_bytes, 1))),
        row_bytes=row_bytes,
    )


def to_example(folder: Path, several_right: bool, record: Record, context: Context | None = None) -> Example:
    choices, answers, names, earlier = (record.get(key, []) for key in ("choices", "answers", "pictures", "earlier"))
    text, passage, instruction, code = (record.get(key, "") for key in ("text", "context", "instruction", "code"))
    if several_right:  # said of every question, or the wording would give away which have several
        instruction = instruction.replace(prompts.LETTER, SEVERAL)
    tables = [Table(record["table"][0], record["table"][1:])] if "table" in record else []
    material: list[Block] = [*(Picture((folder / name).read_bytes()) for name in names), *tables]
    material += [Code(passage, code) if code else Text(passage)] if passage else []
    listing = [Code(text, code)] if code and text and not passage else []
    words = "\n".join(filter(None, ["" if listing else text, prompts.options(choices), instruction]))
    said = [*(turn for role, turn in earlier if role == "user"), *filter(None, [words])]
    blocks = [*material, *listing, *map(Text, said[:1]), *map(FollowUp, said[1:])]
    views = {}
    if record.get("ocr"):
        layers = record.get("layers", [None] * len(names))
        pages = [layer or _text_of(folder / name) for name, layer in zip(names, layers, strict=True)]
        views["text"] = View("\n\n".join(filter(None, [*pages, transcript(blocks)])))
    meta = {
        "unlabelled": not answers,
        "language": record.get("language"),
        "chat": earlier and [{"role": role, "content": turn} for role, turn in (*earlier, ("user", words))],
    }
    asked = [*names, transcript(tables), passage, *(turn for _, turn in earlier), text, prompts.options(choices)]
    return Example(
        blocks=blocks,
        context=material if passage else (),
        views=views,
        answer=answers[0] if answers else "",
        answers=answers,
        choices=choices,
        target=record.get("target", ""),
        metric=record["metric"],
        meta={key: value for key, value in meta.items() if value},
        source_id=record["id"],
        question="\n".join(asked),
    )


def _text_of(picture: Path) -> str:
    """Kept beside the picture, since every modality asks for it."""
    kept = picture.with_suffix(".txt")
    if not kept.exists():
        scratch = picture.with_suffix(f".{os.getpid()}")
        scratch.write_bytes(read_text(picture.read_bytes()).encode())
        scratch.replace(kept)
    return kept.read_bytes().decode()
