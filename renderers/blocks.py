"""What can be shown. Plain data: nothing here draws."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Text:
    """Prose, drawn exactly as typed."""

    text: str


@dataclass(frozen=True, slots=True)
class FollowUp(Text):
    """A later user turn of a chat. It starts on a page of its own."""


@dataclass(frozen=True, slots=True)
class Code:
    """Drawn in a monospaced face. `language` is a Pygments name, used only for highlighting."""

    text: str
    language: str = "python"


@dataclass(frozen=True, slots=True)
class Table:
    """A grid. Strings are drawn as they are, `None` as `null`, and anything else as `str` gives it.

    A column that is a tuple or a list, such as `("Rain", "May")`, is a header of several levels.
    """

    columns: Sequence[object]
    rows: Sequence[Sequence[object]]

    def cells(self) -> list[list[str]]:
        """Return the header and every row, as the strings that are shown. A header's levels are joined by slashes."""
        levels = self.header_levels()
        header = [" / ".join(filter(None, path)) for path in zip(*levels, strict=True)] if levels else self.columns
        return [_strings(row) for row in (header, *self.rows)]

    def header_levels(self) -> list[list[str]]:
        """Return the header's rows from the top, or nothing if its columns are plain names."""
        if not any(isinstance(column, list | tuple) for column in self.columns):
            return []
        paths = [_strings(column if isinstance(column, list | tuple) else [column]) or [""] for column in self.columns]
        return [list(level) for level in itertools.zip_longest(*paths, fillvalue="")]

    @property
    def text(self) -> str:
        """The same cells as tokens: a Markdown table, in which `|` and line breaks are escaped."""
        lines = [[_markdown_cell(cell) for cell in row] for row in self.cells()]
        lines.insert(1, ["---"] * len(self.columns))
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


@dataclass(frozen=True, slots=True)
class MarkdownTable(Table):
    """A table that was found in a text. Its cells may hold emphasis and formulas."""


@dataclass(frozen=True, slots=True)
class Picture:
    """An encoded image file. It becomes an image of its own, between the pages drawn before and after it."""

    data: bytes


Block = Text | Code | Table | Picture


def transcript(blocks: Iterable[Block]) -> str:
    """Return the blocks as tokens. Each starts on a new line, as it does on the page; pictures add nothing."""
    return "\n".join(block.text for block in blocks if not isinstance(block, Picture))


def _strings(cells: Iterable[object]) -> list[str]:
    return ["null" if cell is None else str(cell) for cell in cells]


def _markdown_cell(cell: str) -> str:
    return cell.replace("|", "\\|").replace("\r\n", "<br>").replace("\n", "<br>").replace("\r", "<br>")
