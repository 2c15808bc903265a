"""A table that is wider than a model's page goes on in further tables, rather than be shrunk."""

import bisect
from collections.abc import Iterator, Sequence

from ..blocks import Table
from ..dense.letters import dense_shaper
from ..geometry import Look
from ..layout import Drawable, table_engine
from ..style import Style


def with_narrow_tables(blocks: Sequence[Drawable], look: Look, style: Style) -> list[Drawable]:
    if style.table_engine != "native":
        return list(blocks)
    return [part for block in blocks for part in (_split(block, look, style) if isinstance(block, Table) else [block])]


def _split(table: Table, look: Look, style: Style) -> Iterator[Table]:
    """Each part starts with the first column, which usually names the rows."""
    cells, count = [list(row) for row in (table.columns, *table.rows)], len(table.columns)
    shaper = dense_shaper(look.font, look.forms, look.size) if style.dense else None

    def part(start: int, end: int) -> Table:
        header, *rows = ([row[0], *row[start:end]] for row in cells)
        return Table(header, rows)

    def is_too_wide(table: Table) -> bool:
        return table_engine(table, look, style, shaper).width > look.max_width - 2 * look.margin

    if count < 3 or not is_too_wide(table):
        yield table
        return
    start = 1
    while start < count:
        # No column is narrower than a letter.
        ends = range(start + 2, min(count, start + look.max_width // look.size) + 1)
        end = start + 1 + bisect.bisect_left(ends, True, key=lambda end, start=start: is_too_wide(part(start, end)))  # type: ignore[misc]
        yield part(start, end)
        start = end
