"""The paper's release stores finished prompts. This cuts the question and the pictures' texts back out of them."""

import ast
import re
from dataclasses import dataclass

# An instruction, the references, the question, and a paragraph on how to answer. The references are free text and
# may hold any of these words, so they run up to the last question.
_SHAPE = re.compile(r".*?^References:(?P<references>.*)\n\nQuestion: (?P<question>.*?\S)\s*\n\nAnswer\b", re.S | re.M)


@dataclass(frozen=True)
class Pieces:
    question: str
    texts: list[str]  # one for each picture, or a single one where the borders between them are not certain


def take_apart(prompt: str, pictures: int) -> Pieces | None:
    """None if the prompt has another shape."""
    match = _SHAPE.match(prompt)
    if not match:
        return None
    references = match["references"].strip()
    texts = _listed(references) or _numbered(references, pictures) or [references]
    return Pieces(match["question"].strip(), texts)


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
