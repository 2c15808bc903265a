"""Questions about pictures. Pictures pass through as files, and are decoded only to find a damaged one."""

from collections.abc import Iterable, Sequence

from ...errors import RenderError
from ...renderers.blocks import Block, Picture, Text
from ...vision.pictures import prepared
from .. import prompts
from ..base import DamagedError, PromptKind, Record, View


def picture(cell: Record | None, name: str = "image") -> Picture:
    """A cell of an Image column."""
    if not cell or not cell["bytes"]:
        file = f" ({cell['path']})" if cell and cell.get("path") else ""
        raise DamagedError(f"The picture in {name}{file} is missing.")
    return Picture(cell["bytes"])


def damage_in(blocks: Iterable[Block]) -> DamagedError | None:
    """What is wrong with the first picture that cannot be decoded. One that is too large is sound, and is refused."""
    for data in dict.fromkeys(block.data for block in blocks if isinstance(block, Picture)):
        try:
            prepared(data)
        except RenderError as error:
            if isinstance(error.__cause__, OSError | ValueError | SyntaxError):
                return DamagedError(str(error))
    return None


def document_question(
    noun: str, pictures: Sequence[Picture], texts: Sequence[str], question: str, kind: PromptKind
) -> tuple[list[Block], dict[str, View]]:
    """An example's blocks and views, where `text` reads the documents' texts and the other modalities see them."""
    source = f"the {noun}" if len(pictures) == 1 else f"the {noun}s"
    asked = f"Question: {question}\n{prompts.closing('a number or a short phrase', kind)}"
    headings = [f"{noun.capitalize()} {number}:\n" if len(texts) > 1 else "" for number in range(1, len(texts) + 1)]
    quoted = [heading + (text.strip() or "(no text)") for heading, text in zip(headings, texts, strict=True)]
    as_text = "\n\n".join([f"Answer the question from the text of {source}.", *quoted, asked])
    return [*pictures, Text(f"Answer the question from {source} shown.\n{asked}")], {"text": View(as_text)}
