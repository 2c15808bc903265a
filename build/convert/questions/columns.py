"""Which of a file's columns plays which part."""

from collections.abc import Sequence
from dataclasses import dataclass

from .template import Template

ROLES = ("text", "context", "system", "choices", "answer", "target", "id", "table", "image")

# Taken in this order where the user names no column.
USUAL_TEXT = ("question", "prompt", "text", "problem", "questions")
USUAL_CHAT = ("messages", "conversations", "conversation")
USUAL = {
    "answer": ("answer", "answers", "answerkey", "answer key"),
    "choices": ("choices", "options"),
    "context": ("context", "passage", "paragraph", "article", "story"),
}
USUAL_IN_CHATS = {
    "answer": USUAL["answer"],
    "target": ("completion",),
    "system": ("system", "system prompt"),
    "image": ("image", "images"),
}


@dataclass(frozen=True, kw_only=True)
class Columns:
    """None leaves the choice to the usual names; "" says that there is no such column."""

    text: str | None = None
    template: Template | None = None
    context: str | None = None
    system: str | None = None
    choices: Sequence[str] | None = None
    answer: str | None = None
    target: str | None = None
    id: str | None = None
    table: str | None = None
    image: str | None = None

    def of(self, role: str) -> list[str]:
        names = getattr(self, role)
        return list(filter(None, [names] if isinstance(names, str) else names or ()))

    @property
    def shown(self) -> list[str]:
        """The columns of the question itself."""
        return self.template.names if self.template else self.of("text")

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.shown, *(name for role in ROLES for name in self.of(role))]))
