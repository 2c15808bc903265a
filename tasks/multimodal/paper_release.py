"""Rows of the PixelWorld paper's own release, the only source of its SlideVQA and Wiki-SS questions and texts."""

from collections.abc import Sequence

from ...renderers.blocks import Block, Text
from ..base import Example, Part, PromptKind, Record, View
from .pictures import document_question, picture
from .stored_prompts import take_apart

REPO = "TIGER-Lab/PixelWorld"
REVISION = "c3221a19719d2e91690e9f403d370436659b2384"

NOTES = (
    "Rows, pictures and texts are those of the paper's release, asked in our words. `semi` is the paper's setting; "
    "`peap` draws the question too. A stored prompt that cannot be taken apart is used whole, whatever the prompt "
    'kind, and its row has `"stored_prompt": "whole"` in `meta`.'
)


def part(split: str, expected: int) -> Part:
    """One split alone: the whole repository is 313 GB."""
    columns = ["ID", "Text_Prompt", "Img_Prompt", "Images", "Answer"]
    return Part(files=[f"data/{split}-*.parquet"], source_split=split, columns=columns, expected=expected)


def stored_answer(record: Record) -> str:
    answer = record["Answer"]
    return "" if answer is None else ",".join(answer) if isinstance(answer, list) else str(answer)


def example(record: Record, noun: str, kind: PromptKind, alternatives: Sequence[str] = ()) -> Example | None:
    answer = stored_answer(record)
    if not answer.strip():
        return None
    pictures = [picture(cell, f"Images[{index}]") for index, cell in enumerate(record["Images"])]
    blocks: list[Block]
    if pieces := take_apart(record["Text_Prompt"], len(pictures)):
        blocks, views = document_question(noun, pictures, pieces.texts, pieces.question, kind)
    else:
        blocks, views = [*pictures, Text(record["Img_Prompt"])], {"text": View(record["Text_Prompt"])}
    return Example(
        blocks=blocks,
        views=views,
        answer=answer,
        answers=list(dict.fromkeys([answer, *alternatives])),
        metric="rouge_l",
        meta={"stored_prompt": "taken_apart" if pieces else "whole"},
        source_id=record["ID"],
        question=pieces.question if pieces else record["Img_Prompt"],
    )
