"""The report for a terminal, and as Markdown."""

import re
from collections.abc import Iterator, Sequence

from .examples import Gallery
from .summary import Summary
from .tables import Table, tables

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# An underscore inside a word, as in a config's name, is no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]<|&~$#]|(?<![^\W_])_|_(?![^\W_])")


def as_text(summary: Summary) -> str:
    lines = []
    for table in tables(summary):
        lines += [table.title, *("  " + "  ".join(row).rstrip() for row in _aligned(table))]
        lines += [f"  {table.legend}", ""] if table.legend else [""]
    lines += [f"Note: {note}" for note in summary.notes]
    return _CONTROLS.sub("?", "\n".join(lines))


def as_markdown(summary: Summary, galleries: Sequence[Gallery]) -> str:
    lines = ["# PixelWorld report", ""]
    lines += [*(f"- {_escaped(note)}" for note in summary.notes), ""] if summary.notes else []
    for table in tables(summary):
        rows = [[_escaped(row[0]).replace("  ", "&emsp;", 1), *map(_escaped, row[1:])] for row in table.rows]
        rule = ["---" if table.is_words(column) else "---:" for column in range(len(table.header))]
        lines += [f"## {_escaped(table.title)}", ""]
        lines += [*(f"| {' | '.join(row)} |" for row in ([*map(_escaped, table.header)], rule, *rows)), ""]
        lines += [_escaped(table.legend), ""] if table.legend else []
    for gallery in galleries:
        lines += _gallery(gallery)
    return "\n".join(lines).rstrip()


def _aligned(table: Table) -> Iterator[list[str]]:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield [cell.ljust(widths[i]) if table.is_words(i) else cell.rjust(widths[i]) for i, cell in enumerate(row)]


def _gallery(gallery: Gallery) -> Iterator[str]:
    yield from (f"## {_escaped(gallery.title)}", "")
    for example in gallery.examples:
        yield from (f"### {_escaped(example.row['id'])}: {example.verdict}", "", _fenced(example.row["text"]))
        yield from ("Gold:", "", _fenced(example.row["answer"]))
        for answer in example.answers:
            said = (text for turn in answer.turns for text in (turn["text"], turn.get("result")) if text is not None)
            yield from (_escaped(answer.label), "", *map(_fenced, said))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _CONTROLS.sub("?", text).replace("\n", " "))


def _fenced(text: str) -> str:
    """A fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{_CONTROLS.sub('?', text.replace(chr(13), ''))}\n{fence}\n"
