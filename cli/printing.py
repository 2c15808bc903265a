"""Figures and columns for the terminal."""

from collections.abc import Sequence


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.{int(unit != 'B' and count < 9.95)}f} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def print_columns(rows: Sequence[Sequence[str]], numbers: Sequence[int] = ()) -> None:
    """`numbers` are the columns that are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.rjust(widths[i]) if i in numbers else cell.ljust(widths[i]) for i, cell in enumerate(row))
        print("  ".join(cells).rstrip())
