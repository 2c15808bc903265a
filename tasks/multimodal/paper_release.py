"""Rows of the PixelWorld paper's own release, the only source of its SlideVQA and Wiki-SS questions and texts.

It stores finished prompts, so the question and the pictures' texts are cut back out of them.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...renderers.blocks import Block, Text
from ..base import Example, Part, PromptKind, Record, View
from .pictures import document_question, picture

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


# An instruction, the references, the question, and a paragraph on how to answer. The references are free text and
# may hold any of these words, so they run up to the last question.
_SHAPE = re.compile(r".*?^References:(?P<references>.*)\n\nQuestion: (?P<question>.*?\S)\s*\n\nAnswer\b", re.S | re.M)


@dataclass(frozen=True)
class StoredPrompt:
    question: str
    texts: list[str]  # one for each picture, or a single one where the borders between them are not certain


def take_apart(prompt: str, pictures: int) -> StoredPrompt | None:
    """The question and the texts in a finished prompt, or None if it has another shape."""
    match = _SHAPE.match(prompt)
    if not match:
        return None
    references = match["references"].strip()
    texts = _listed(references) or _numbered(references, pictures) or [references]
    return StoredPrompt(match["question"].strip(), texts)


def _listed(references: str) -> list[str] | None:
    """Wiki-SS: a Python list."""
    if not references.startswith("["):
        return None
    try:
        texts = ast.literal_eval(references)
    except (ValueError, SyntaxError, TypeError):
        return None
    return texts if isinstance(texts, list) and all(isinstance(text, str) for text in texts) else None


def _numbered(references: str, count: int) -> list[str] | None:
    """SlideVQA: lines numbered from 0. A slide's own numbered list can look the same; then nothing is guessed."""
    marks = [mark for mark in re.finditer(r"^(\d+)\.(?: |\Z)", references, re.M) if int(mark[1]) < count]
    if not marks or marks[0].start() or [int(mark[1]) for mark in marks] != list(range(count)):
        return None
    ends = [*(mark.start() for mark in marks[1:]), len(references)]
    return [references[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)]
