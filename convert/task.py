"""Staged problems as a task like any other."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from ..files import write_file
from ..renderers.blocks import Block, Code, FollowUp, Picture, Table, Text, transcript
from ..tasks import prompts
from ..tasks.base import Context, Example, Modality, Part, Record, Task, Upstream, View
from ..vision.ocr import read_text
from .answers import SEVERAL
from .readers import HUB_PREFIX
from .staging import Staged

SHARD_BYTES = 200 << 20
OCR_SHARD_ROWS = 20  # OCR takes seconds a picture, so short shards are what spreads it over workers


def staged_task(staged: Staged) -> Task:
    settings, ocr, row_bytes = staged.settings, staged.layers[False] > 0, staged.size // staged.rows
    origin, split, subsets = settings.origin, settings.split, sorted(staged.subsets)
    folder, licence = staged.folder, settings.licence
    file = origin if origin.startswith(HUB_PREFIX) else str(Path(origin).resolve())
    # Without OCR, tokens cannot say what a picture shows. Without a question, `semi` would be `peap` again.
    modalities: list[Modality] = ["peap"] if staged.rows_with["pictures"] and not staged.ocr else ["text", "peap"]
    if staged.rows_with["material"] == staged.rows and staged.rows_with["text"]:
        modalities.append("semi")
    return Task(
        name=settings.name,
        upstream=Upstream(folder=folder, file=file, licence=licence or "not stated", redistributable=bool(licence)),
        parts=[Part(files=[f"{subset}.jsonl"], subset=subset, split=split, source_split=split) for subset in subsets],
        convert=partial(to_example, folder, staged.several_right),
        modalities=modalities,
        extras={"rapidocr": "ocr", "onnxruntime": "ocr"} if ocr else {},
        notes="Made with `pixelworld convert`." + (" Text in its pictures was read by OCR." if ocr else ""),
        shard_rows=OCR_SHARD_ROWS if ocr else max(1, min(Task.shard_rows, SHARD_BYTES // row_bytes)),
        row_bytes=row_bytes if staged.rows_with["pictures"] else 0,
    )


def to_example(folder: Path, several_right: bool, record: Record, context: Context | None = None) -> Example:
    """Returns the example of a staged problem."""
    choices, answers, names, chat = (record.get(key, []) for key in ("choices", "answers", "pictures", "chat"))
    text, passage, instruction, code = (record.get(key, "") for key in ("text", "context", "instruction", "code"))
    if several_right:  # said of every question, or the wording would give away which have several
        instruction = instruction.replace(prompts.LETTER, SEVERAL)
    pictures = [Picture((folder / name).read_bytes()) for name in names]
    material: list[Block] = [*pictures]
    material += [Table(record["table"][0], record["table"][1:])] if "table" in record else []
    material += [Code(passage, code.lower()) if code else Text(passage)] if passage else []
    listing = [Code(text, code.lower())] if code and text and not passage else []
    words = "\n".join(filter(None, ["" if listing else text, prompts.options(choices), instruction]))
    blocks = [*material, *listing, *([Text(words)] if words else [])]
    if turns := [message for message in chat if message["role"] == "user"]:
        text = "\n".join(turn["content"] for turn in turns)
        chat = [message | {"content": words} if message is turns[-1] else message for message in chat]
        said = [*(turn["content"] for turn in turns[:-1]), words]
        blocks = _chat_blocks(said, pictures, record["pictures_per_turn"])
    views = {}
    if record.get("ocr"):
        layers = record.get("layers", [None] * len(names))
        pages = [layer or _text_of(folder / name) for name, layer in zip(names, layers, strict=True)]
        views["text"] = View("\n\n".join(filter(None, [*pages, transcript(blocks)])))
    meta = {"unlabelled": not answers, "language": record.get("language")}
    meta |= {"chat": len(chat) > 1 and chat, "tools": record.get("tools")}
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
        question=text,
    )


def _chat_blocks(said: Sequence[str], pictures: Sequence[Picture], counts: Sequence[int]) -> list[Block]:
    """Returns the user's turns. A later turn's text comes before its pictures, since that text marks its start."""
    rest = iter(pictures)
    blocks: list[Block] = [*islice(rest, counts[0]), *map(Text, filter(None, said[:1]))]
    for text, count in zip(said[1:], counts[1:], strict=True):
        blocks += [FollowUp(text), *islice(rest, count)]
    return blocks


def _text_of(picture: Path) -> str:
    """Returns what OCR reads. It is kept beside the picture, since every modality asks for it."""
    kept = picture.with_suffix(".txt")
    if not kept.exists():
        write_file(kept, read_text(picture.read_bytes()))
    return kept.read_bytes().decode()
