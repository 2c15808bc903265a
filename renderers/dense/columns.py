"""Sets the rows of a narrow table in several columns, side by side."""

import itertools
from collections.abc import Iterator, Sequence

from ..geometry import Look, PlacedLine, Stamp, Strip, moved

_FEWEST_ROWS = 6  # in a column; with fewer, its header would cost more than the column saves


def in_columns(rows: Sequence[Strip], look: Look, used: int) -> Iterator[Strip]:
    """Each column has the header, and is read to its end before the next. `used` is the height of what lies above."""
    header, gap = rows[0].header, look.size
    pitch = max(row.width for row in rows) + gap
    count = min((look.width - 2 * look.margin + gap) // pitch, len(rows) // _FEWEST_ROWS)
    if header is None or count < 2:
        yield from rows
        return
    page = look.max_height - 2 * look.padding - header.height
    room = page - used if page - used >= sum(row.height for row in rows[:_FEWEST_ROWS]) else page
    while rows:
        # The last columns are levelled.
        level = sum(row.height for row in rows) // count + max(row.height for row in rows) - 1
        items: list[PlacedLine | Stamp] = []
        width = height = 0
        for left in range(0, count * pitch, pitch)[:: -1 if header.flush_right else 1]:
            ends = itertools.accumulate(row.height for row in rows)
            taken = max(1, sum(1 for _ in itertools.takewhile(min(room, level).__ge__, ends)))
            column, rows, y = rows[:taken], rows[taken:], 0
            for strip in (header, *column) if column else ():
                items += moved(strip.items, left, y)
                y += strip.height
                width, height = max(width, left + strip.width), max(height, y)
        yield Strip(width, height, items, flush_right=header.flush_right)
        room = page
