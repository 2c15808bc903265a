"""The report for a terminal, and as Markdown."""

import re
from collections.abc import Iterator, Sequence

from ..summary import Summary
from .examples import Gallery, clipped
from .formats import markdown, markdown_table, printable, text_table
from .tables import tables


def versions(summary: Summary) -> str:
    return f"Graded by PixelWorld {summary.pixelworld_version}, with version {summary.scorer_version} of the scorer."


def as_text(summary: Summary) -> str:
    lines = [line for table in tables(summary) for line in text_table(table)]
    return "\n".join([*lines, *(f"Note: {printable(note)}" for note in summary.notes), versions(summary)])


def as_markdown(summary: Summary, galleries: Sequence[Gallery]) -> str:
    lines = ["# PixelWorld report", "", versions(summary), ""]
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
            before = (f"{caption}: {text}" for caption, text in answer.before.items())
            yield from (markdown(answer.label), "", *map(_fenced, (*before, *said)))


def _fenced(text: str) -> str:
    """A fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(clipped(text).replace(chr(13), ''))}\n{fence}\n"
