"""The tool with which a model goes back from a page to its exact text."""

from collections.abc import Sequence
from typing import Any

READ_PAGE: dict[str, Any] = {
    "type": "function",
    "function": {
        "name": "read_page",
        "description": "Get the exact text of a page that was shown as an image. Use it when you cannot read a detail.",
        "parameters": {
            "type": "object",
            "properties": {"page": {"type": "integer", "description": "The page's number, counted from 1."}},
            "required": ["page"],
        },
    },
}


def page_text(texts: Sequence[str], page: object) -> str:
    """Return the text of a page. A model chose `page`, so a wrong one gets an answer that says so, and no error."""
    numbers = {str(number): text for number, text in enumerate(texts, 1)}
    known = f"The pages are numbered from 1 to {len(texts)}." if texts else "No page was shown."
    return numbers.get(str(page).strip().removesuffix(".0"), f"There is no page {page!r:.40}. {known}")
