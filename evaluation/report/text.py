"""The report for a terminal, and as Markdown."""

import re
from collections.abc import Iterator, Sequence

from .examples import Gallery
from .formats import markdown, markdown_table, printable, text_table
from .summary import Summary
from .tables import tables


def as_text(summary: Summary) -> str:
    lines = [line for table in tables(summary) for line in text_table(table)]
    return "\n".join([*lines, *(f"Note: {printable(note)}" for note in summary.notes)])


def as_markdown(summary: Summary, galleries: Sequence[Gallery]) -> str:
    lines = ["# PixelWorld report", ""]
    lines += [*(f"- {markdown(note)}" for note in summary.notes), ""] if summary.notes else []
    for table in tables(summary):
        lines += markdown_table(table)
    for gallery in galleries:
        lines += _gallery(gallery)
    return "\n".join(lines).rstrip()


def _gallery(gallery: Gallery) -> Iterator[str]:
    yield from (f"## {markdown(gallery.title)}", "")
    for example in gallery.examples:
        yield from (f"### {markdown(example.row['id'])}: {example.verdict}", "", _fenced(example.row["text"]))
        yield from ("Gold:", "", _fenced(example.row["answer"]))
        for answer in example.answers:
            said = (text for turn in answer.turns for text in (turn["text"], turn.get("result")) if text is not None)
            yield from (markdown(answer.label), "", *map(_fenced, said))


def _fenced(text: str) -> str:
    """A fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text.replace(chr(13), ''))}\n{fence}\n"
