"""An example becomes a row."""

import json
from dataclasses import dataclass

import xxhash

from ..errors import SourceError
from ..renderers.blocks import Code, Picture, Text, transcript
from ..renderers.document import render
from ..renderers.errors import RenderError
from ..renderers.style import Style
from ..tasks.base import Entry, Example, Modality, PromptKind
from .redraw import describe_blocks
from .schema import Row

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def question_hash(example: Example) -> str:
    """Equal for questions that differ only in case and spacing."""
    hasher = xxhash.xxh3_64()
    question = example.text if example.question is None else example.question
    hasher.update(" ".join(question.casefold().split()).encode(errors="surrogatepass"))
    if example.question is None:
        # "What is this?" about another picture is another question.
        for block in example.blocks:
            if isinstance(block, Picture):
                hasher.update(block.data)
    return hasher.hexdigest()


@dataclass(frozen=True, kw_only=True)
class RowMaker:
    """Everything beside the example that decides a row."""

    modality: Modality
    prompt: PromptKind
    style: Style
    seed: int
    sample: bool
    strict: bool = False

    def make(self, entry: Entry, question: str) -> tuple[Row, list[Row]]:
        """The row, and the substitutions made in drawing it."""
        example = entry.example
        text, view = example.text, example.view(self.modality)
        images: list[bytes] = []
        record: Row = {}
        if view.blocks:
            try:
                rendering = render(view.blocks, self.style, seed=self.seed, key=entry.id, strict=self.strict)
                images = rendering.encoded()
            except RenderError as error:
                raise RenderError(str(error) if entry.id in str(error) else f"row {entry.id}: {error}") from error
            record = rendering.record()
            record["blocks"] = describe_blocks(view.blocks, text, record["drawn"])
            if all(isinstance(block, Text | Code) for block in view.blocks) and transcript(view.blocks) == text:
                record["transcript"] = True
        row = {
            "id": entry.id,
            "task": entry.task,
            "subset": entry.subset,
            "source_id": entry.source_id,
            "text": text,
            "prompt": view.prompt,
            "images": images,
            "choices": example.choices,
            "answers": example.answers or ([example.answer] if example.answer else []),
            "answer": example.answer,
            "target": example.target or (example.answer and f"Answer: {example.answer}"),
            "meta": self._meta(entry, question),
            "render": _to_json(record) if record else "{}",
        }
        return row, record.get("substitutions", [])

    def _meta(self, entry: Entry, question: str) -> str:
        meta = {
            **entry.example.meta,
            "metric": entry.example.metric,
            "measure": entry.example.measure,
            "source_split": entry.source_split,
            "prompt_kind": self.prompt,
            "question_hash": question,
        }
        if self.sample:
            meta["sample"] = True
        try:
            return _to_json(meta)
        except (TypeError, ValueError) as error:
            raise SourceError(f"row {entry.id}: its meta cannot be stored as JSON: {error}") from error
