"""An example becomes a row."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import RenderError, SourceError
from ..release.messages import with_legend
from ..release.questions import Question, cluster_hash
from ..release.redraw import describe_blocks, describe_settings, style_of_row
from ..release.schema import Row
from ..renderers.blocks import Block, Code, Text, transcript
from ..renderers.rendering import Rendering, render
from ..renderers.style import Style
from ..tasks.base import Entry, Modality, PromptKind, View

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def is_plain_text(blocks: Sequence[Block]) -> bool:
    return all(isinstance(block, Text | Code) for block in blocks)


@dataclass(frozen=True, kw_only=True)
class RowMaker:
    """Everything beside the example that decides a row."""

    modality: Modality
    prompt: PromptKind
    style: Style
    seed: int
    sample: bool
    strict: bool = False

    def make(self, entries: Sequence[Entry]) -> list[tuple[Row, Row]]:
        """Return each row, with its `render` record.

        One stage is done for all entries before the next: encoding a page empties the CPU's caches, which makes
        whatever follows it slow.
        """
        views = [entry.example.view(self.modality) for entry in entries]
        renderings: dict[int, Rendering] = {}
        images: dict[int, list[bytes]] = {}
        index = 0
        try:
            for index, view in enumerate(views):
                if view.blocks:
                    key, style = entries[index].id, style_of_row(self.style, entries[index].example.meta)
                    renderings[index] = render(view.blocks, style, seed=self.seed, key=key, strict=self.strict)
            for rendering in renderings.values():
                rendering.paint_ahead()
            for index, rendering in renderings.items():
                images[index] = rendering.encoded()
        except RenderError as error:
            key = entries[index].id
            raise RenderError(str(error) if key in str(error) else f"row {key}: {error}") from error
        return [self._row(entry, views[i], renderings.get(i), images.get(i, [])) for i, entry in enumerate(entries)]

    @functools.cached_property
    def _settings(self) -> Row:
        return describe_settings(self.style, self.seed)

    def _row(self, entry: Entry, view: View, rendering: Rendering | None, images: list[bytes]) -> tuple[Row, Row]:
        example = entry.example
        text = example.text
        record: Row = {}
        if rendering:
            record = rendering.record()
            record["blocks"] = describe_blocks(view.blocks, text, record["drawn"])
            if any(record["drawn"]):
                record |= self._settings
            if is_plain_text(view.blocks) and transcript(view.blocks) == text:
                record["transcript"] = True
        legend = rendering.legend if rendering else ""
        row = {
            "id": entry.id,
            "task": entry.task,
            "subset": entry.subset,
            "source_id": entry.source_id,
            "text": text,
            "prompt": with_legend(legend, view.prompt) if legend else view.prompt,
            "images": images,
            "choices": example.choices,
            "answers": example.answers or ([example.answer] if example.answer else []),
            "answer": example.answer,
            "target": example.target or (example.answer and f"Answer: {example.answer}"),
            "meta": self._meta(entry),
            "render": _to_json(record) if record else "{}",
        }
        return row, record

    def _meta(self, entry: Entry) -> str:
        meta = {
            **entry.example.meta,
            "metric": entry.example.metric,
            "measure": entry.example.measure,
            "source_split": entry.source_split,
            "prompt_kind": self.prompt,
            "question_hash": str(Question.of_example(entry.example)),
        }
        if cluster := cluster_hash(entry.example):
            meta["cluster"] = cluster
        if self.sample:
            meta["sample"] = True
        try:
            return _to_json(meta)
        except (TypeError, ValueError) as error:
            raise SourceError(f"row {entry.id}: its meta cannot be stored as JSON: {error}") from error
