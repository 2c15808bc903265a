"""A table for a terminal, as Markdown, as LaTeX and as CSV. In each of them a name stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

NOTHING = "-"

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# An underscore inside a word, as in a config's name, is no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]<|&~$#]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # which the \\ that ends the line before would take for its own
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
)
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\n]")


@dataclass(frozen=True)
class Table:
    key: str  # what it shows, for the page to put a chart beside it
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]  # a subset's line has its name indented, under its task's
    legend: str = ""
    words: tuple[int, ...] = (0,)  # the columns that are not numbers

    def is_words(self, column: int) -> bool:
        return column in self.words or column - len(self.header) in self.words


def without_empty(table: Table, optional: Collection[str]) -> Table:
    """Leaves out those of the `optional` columns that hold nothing. They must lie between the columns of words."""
    kept = [
        column
        for column, name in enumerate(table.header)
        if name not in optional or any(row[column] not in (NOTHING, "") for row in table.rows)
    ]
    header, *rows = ([row[column] for column in kept] for row in (table.header, *table.rows))
    return replace(table, header=header, rows=rows)


def share(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}%" if whole else NOTHING


def points(value: float | None, sign: str = "") -> str:
    return NOTHING if value is None else f"{round(100 * value, 1) + 0.0:{sign}.1f}"


def between(interval: tuple[float, float] | None, sign: str = "") -> str:
    return " to ".join(points(end, sign) for end in interval) if interval else NOTHING


def printable(text: str) -> str:
    return _CONTROLS.sub("?", text)


def text_table(table: Table) -> list[str]:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [table.title]
    for row in rows:
        cells = (cell.ljust(widths[i]) if table.is_words(i) else cell.rjust(widths[i]) for i, cell in enumerate(row))
        lines.append("  " + "  ".join(cells).rstrip())
    return [*map(printable, lines), *([f"  {printable(table.legend)}"] if table.legend else []), ""]


def markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).replace("\n", " "))


def markdown_table(table: Table) -> list[str]:
    rows = [[markdown(row[0]).replace("  ", "&emsp;", 1), *map(markdown, row[1:])] for row in table.rows]
    rule = ["---" if table.is_words(column) else "---:" for column in range(len(table.header))]
    lines = [f"## {markdown(table.title)}", ""]
    lines += [*(f"| {' | '.join(row)} |" for row in ([*map(markdown, table.header)], rule, *rows)), ""]
    return lines + ([markdown(table.legend), ""] if table.legend else [])


def latex(text: str) -> str:
    escaped = " ".join(printable(text).split()).translate(_LATEX)
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # or two of them would be set as one other sign


def latex_tables(tables: Iterable[Table], notes: Iterable[str]) -> str:
    """Floats to `\\input` in a paper. The notes, which a reader of the figures should know, go first as comments."""
    lines = [r"% Needs \usepackage{booktabs}.", *(f"% {' '.join(printable(note).split())}" for note in notes)]
    for table in tables:
        columns = "".join("l" if table.is_words(column) else "r" for column in range(len(table.header)))
        caption = latex(f"{table.title}. {table.legend}")
        lines += ["", r"\begin{table}", r"\centering\small", rf"\caption{{{caption}}}"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", _latex_row(table, table.header), r"\midrule"]
        lines += [_latex_row(table, row) for row in table.rows]
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines)


def _latex_row(table: Table, row: Sequence[str]) -> str:
    cells = []
    for column, cell in enumerate(row):
        text = latex(cell).replace(r" -\textgreater{} ", r" $\to$ ")
        cells.append(text if table.is_words(column) else re.sub(r"(?<!\S)-(?=\d)", "$-$", text))
    return (r"\quad " if row[0].startswith(" ") else "") + " & ".join(cells) + r" \\"


def ends(name: str, interval: tuple[float, float] | None) -> dict[str, float | None]:
    """An interval as two columns of a CSV file."""
    return {f"{name}_low": interval[0] if interval else None, f"{name}_high": interval[1] if interval else None}


def csv_text(records: Sequence[Mapping[str, object]], header: Sequence[str] = ()) -> str:
    """Numbers stay numbers. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    names = list(dict.fromkeys([*header, *(name for record in records for name in record)]))
    written = io.StringIO()
    rows: list[Sequence[object]] = [names, *([record.get(name) for name in names] for record in records)]
    csv.writer(written, lineterminator="\n").writerows([_csv_cell(cell) for cell in row] for row in rows)
    return written.getvalue().removesuffix("\n")


def _csv_cell(value: object) -> object:
    if isinstance(value, float):
        return float(f"{value:.6g}") + 0.0 if abs(value) < 1 else round(value, 6)
    if isinstance(value, str):
        return ("'" if _FORMULA.match(value) else "") + printable(value)
    return value
