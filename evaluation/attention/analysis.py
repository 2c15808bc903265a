"""Compare a model's attention on one row as text, as pixels, and as pruned pixels."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...errors import UsageError
from ...release.messages import Message
from ...release.reader import Release
from ...release.redraw import draw_again, stored_blocks
from ...renderers.blocks import Picture
from ...renderers.rendering import Rendering
from ...renderers.style import Style
from ..backends.base import Request
from .measures import Grid, Weights, blank_shares, on_boxes, on_spans, rank_correlation, word_spans

if TYPE_CHECKING:
    from .capture import AttentionRecorder


@dataclass(frozen=True)
class DrawnRow:
    """A stored row, and its pages drawn again for the sake of their word boxes and their ink."""

    id: str
    text: str
    prompt: str
    images: list[bytes]
    rendering: Rendering
    start: int  # where in `text` the drawn part begins


@dataclass(frozen=True)
class AttentionMap:
    """One way of showing the row to the model. The text reading has no grids, and none of the figures after them."""

    name: str
    reply: str
    prompt_tokens: int
    on_words: Weights
    grids: list[Grid] | None = None
    correlation: float | None = None  # with the text reading, by word
    partial_correlation: float | None = None  # the same with word length held fixed: long words collect more
    blank_tokens: float | None = None
    blank_attention: float | None = None

    def summary(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("name", "on_words", "grids")}


def load_row(release: Release, config_name: str, row_id: str | None) -> DrawnRow:
    """Return the row with this id, in any split, or else the config's first."""
    config = release.config(config_name)
    if config.style is None or config.seed is None:
        raise UsageError(f"{config_name} has no pages. Name its peap config, whose rows hold the text too.")
    ids = None if row_id is None else [row_id]
    row = next((row for split in config.splits for row in release.rows(config_name, split, ids=ids)), None)
    if row is None:
        known = (row["id"] for split in config.splits for row in release.rows(config_name, split, ["id"]))
        raise UsageError(
            f"{config_name} has no row {row_id!r}. Its ids look like {next(known, 'nothing: it is empty')}."
        )

    stored = stored_blocks(row)
    blocks = [block for block in stored if not isinstance(block, Picture)]
    if not blocks or blocks != stored:
        raise UsageError(
            f"{row['id']} holds pictures from its source, whose words have no known boxes. "
            "Choose a row that is drawn from text alone, such as one of superglue_peap."
        )
    rendering = draw_again(row, Style.from_dict(config.style), config.seed)
    if rendering.record()["pixel_hash"] != json.loads(row["render"])["pixel_hash"]:
        raise UsageError(
            f"this installation draws {row['id']} differently from the release, so its word boxes would be wrong. "
            "Render the release again, or install the versions in its manifest."
        )
    if not rendering.words:
        raise UsageError(f"{row['id']} has no word boxes. Render it with the default table engine.")
    start = max(row["text"].find(blocks[0].text), 0)
    images = [image["bytes"] for image in row["images"]]
    return DrawnRow(row["id"], row["text"], row["prompt"], images, rendering, start)


def compare(recorder: "AttentionRecorder", drawn: DrawnRow, max_tokens: int) -> list[AttentionMap]:
    """Return the attention on the row as text, as pixels and as pruned pixels."""
    words, ink = drawn.rendering.words, drawn.rendering.ink()
    spans = word_spans([word.text for word in words], drawn.text, drawn.start)
    lengths = spans[:, 1] - spans[:, 0]
    shared = lengths > 0
    text = recorder.read_text(drawn.text, max_tokens)
    in_text = on_spans(text.weights, text.spans, spans)
    readings = [AttentionMap("text", text.reply, text.prompt_tokens, in_text)]

    request = Request([Message("user", [*drawn.images, drawn.prompt])], max_tokens)
    sizes = [page.size for page in drawn.rendering.pages]
    for name, fast in (("peap", False), ("peap-fast", True)):
        seen = recorder.read_pages(request, fast)
        on_page = on_boxes(seen.grids, sizes, [word.page for word in words], [word.box for word in words])
        correlations = [rank_correlation(in_text[shared], on_page[shared], held) for held in (None, lengths[shared])]
        figures = (*correlations, *blank_shares(seen.grids, ink))
        readings.append(AttentionMap(name, seen.reply, seen.prompt_tokens, on_page, seen.grids, *figures))
    return readings
