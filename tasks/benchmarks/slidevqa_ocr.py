"""SlideVQA from its own gated repository. It has no text, so the text side is read from the slides by OCR."""

import functools
import hashlib
import importlib.metadata
import json
from contextlib import suppress
from pathlib import Path

from ...files import write_file
from ...vision import ocr
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream
from ..cache import cache_folder
from ..multimodal.pictures import damage_in, document_question, picture
from . import slidevqa

COLUMNS = ["qa_id", "deck_name", "question", "answer", "arithmetic_expression", "evidence_pages"]
PAGES = [f"page_{number}" for number in range(1, 21)]


def cached_text(picture: bytes) -> str:
    """The text of a slide. OCR is slow, and every modality and question that shows the slide needs it."""
    note = cache_folder("ocr") / f"{hashlib.sha256(_reader_identity() + picture).hexdigest()}.json"
    with suppress(OSError, ValueError):
        return str(json.loads(note.read_bytes()))
    text = ocr.read_text(picture)
    with suppress(OSError):
        write_file(note, json.dumps(text))
    return text


@functools.cache
def _reader_identity() -> bytes:
    versions = " ".join(map(importlib.metadata.version, ("rapidocr", "onnxruntime")))
    return versions.encode() + Path(ocr.__file__).read_bytes()


def convert(record: Record, context: Context) -> Example | None:
    if not record["answer"]:
        return None
    if not (pages := sorted(set(record["evidence_pages"] or ()))):
        raise ValueError("it names no evidence page")
    slides = [picture(record.get(f"page_{page}"), f"page_{page}") for page in pages]
    if damage := damage_in(slides):
        raise damage
    question, answer = record["question"].strip(), record["answer"].strip()
    texts = [cached_text(slide.data) for slide in slides]
    blocks, views = document_question("slide", slides, texts, question, context.prompt)
    expression = record["arithmetic_expression"]
    worked = context.prompt == "cot" and expression not in (None, "", "None")
    return Example(
        blocks=blocks,
        views=views,
        answer=answer,
        target=prompts.reply(answer, f"{expression} = {answer}" if worked else ""),
        metric="rouge_l",
        meta={"deck": record["deck_name"], "evidence_pages": pages},
        source_id=str(record["qa_id"]),
        question=question,
    )


TASK = Task(
    name="slidevqa_ocr",
    title="SlideVQA (own OCR)",
    upstream=Upstream(
        repo="NTT-hil-insight/SlideVQA",
        revision="e780ea258d734958befbfaed19fa059584642ca8",
        licence=slidevqa.LICENCE,
        citation=slidevqa.CITATION,
        redistributable=False,
    ),
    parts=[
        Part(files=[f"**/{split}-*.parquet"], split=split, source_split=split, columns=COLUMNS + PAGES, expected=rows)
        for split, rows in {"test": 2215, "train": 10617}.items()
    ],
    convert=convert,
    modalities=("text", "peap", "semi"),
    extras={"rapidocr": "ocr", "onnxruntime": "ocr"},
    notes="Every question of SlideVQA's own repository, with its evidence slides. The text side is RapidOCR's reading, "
    "so neither the rows nor the text are the paper's.",
    shard_rows=100,
    row_bytes=150_000,
)
