"""One table for the terminal, Markdown, LaTeX and CSV. In each of them, a user's text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

NOTHING = "-"
LATEX_ROWS = 44  # what fits on a page

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# An underscore inside a word, as in a config's name, is no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]<|&~$#]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # which the \\ that ends the line before would take for its own
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
)
# pdfLaTeX stops at a character that its fonts lack. It has these, and can put these accents on a Latin letter.
_NOT_ASCII = re.compile(r"[^\x00-\x7fßæÆøØœŒłŁ]+")
_ACCENTED = re.compile("(?:[A-Za-z][\u0300-\u0303\u0308\u030a\u030c\u0327])+")
# Shrinks the table in box 0 to the width of the page, if it is wider and the paper uses graphicx.
_FIT = r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\n]")


@dataclass(frozen=True)
class Table:
    """Rows of finished cells. A row whose first cell is indented belongs to the one above it."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    legend: str = ""
    words: tuple[int, ...] = (0,)  # the columns that are not numbers; a negative one counts from the end

    @classmethod
    def of(
        cls, rows: Sequence[Mapping[str, str]], title: str = "", legend: str = "", words: Collection[str] = ()
    ) -> "Table":
        """Return the table of rows that hold their cells by column. The first column and `words` are not numbers."""
        header = list(dict.fromkeys(name for row in rows for name in row))
        cells = [[row.get(name, "" if name in words else NOTHING) for name in header] for row in rows]
        return cls(header, cells, title, legend, (0, *(place for place, name in enumerate(header) if name in words)))

    def __str__(self) -> str:
        body = self._tabulated([[printable(cell).replace("\n", " ") for cell in row] for row in self._all], "plain")
        lines = [line.rstrip() for line in body.splitlines()]
        if self.title:
            lines = [printable(self.title), *(f"  {line}" for line in lines)]
        return "\n".join([*lines, *([f"  {printable(self.legend)}"] if self.legend else [])])

    def markdown(self) -> str:
        rows = [[markdown(row[0]).replace("  ", "&emsp;", 1), *map(markdown, row[1:])] for row in self._all]
        parts = [self.title and f"## {markdown(self.title)}", self._tabulated(rows, "pipe"), markdown(self.legend)]
        return "\n\n".join(filter(None, parts))

    def latex(self) -> str:
        """Return a float to `\\input` in a paper that uses booktabs, or several if the rows need several pages."""
        columns = "".join("l" if self.is_words(column) else "r" for column in range(len(self.header)))
        lines = []
        for start in range(0, len(self.rows), LATEX_ROWS):
            caption = latex(f"{self.title}, continued. " if start else f"{self.title}. ") + f" {latex(self.legend)}"
            lines += [r"\begin{table*}[tp]", r"\centering\footnotesize", rf"\caption{{{caption}}}\smallskip"]
            lines += [
                rf"\sbox0{{\begin{{tabular}}{{{columns}}}",
                r"\toprule",
                self._latex_row(self.header),
                r"\midrule",
            ]
            lines += map(self._latex_row, self.rows[start : start + LATEX_ROWS])
            lines += [r"\bottomrule", r"\end{tabular}}", _FIT, r"\usebox0", r"\end{table*}"]
        return "\n".join(lines)

    def is_words(self, column: int) -> bool:
        return column in self.words or column - len(self._all[0]) in self.words

    def without_empty(self, optional: Collection[str]) -> "Table":
        """Return the table without those of the `optional` columns that hold nothing."""
        if not self.rows:
            return self
        kept = [
            column
            for column, name in enumerate(self.header)
            if name not in optional or any(row[column] not in (NOTHING, "") for row in self.rows)
        ]
        header, *rows = ([row[column] for column in kept] for row in self._all)
        words = tuple(place for place, column in enumerate(kept) if self.is_words(column))
        return replace(self, header=header, rows=rows, words=words)

    @property
    def _all(self) -> list[Sequence[str]]:
        return [self.header, *self.rows] if self.header else [*self.rows]

    def _tabulated(self, rows: list[list[str]], style: str) -> str:
        from tabulate import tabulate

        aligned = ["left" if self.is_words(column) else "right" for column in range(len(rows[0]))]
        header = rows.pop(0) if self.header and style == "pipe" else ()
        return tabulate(
            rows, header, style, colalign=aligned if rows else None, disable_numparse=True, preserve_whitespace=True
        )

    def _latex_row(self, row: Sequence[str]) -> str:
        if len(row) > 1 and not any(row[1:]):  # a heading of the rows below
            return rf"\multicolumn{{{len(row)}}}{{l}}{{\bfseries {latex(row[0])}}} \\"
        cells = []
        for column, cell in enumerate(row):
            text = latex(cell).replace(r" -\textgreater{} ", r" $\to$ ")
            cells.append(text if self.is_words(column) else re.sub(r"(?<![^\s(])-(?=\d)", "$-$", text))
        return (r"\quad " if row[0].startswith(" ") else "") + " & ".join(cells) + r" \\"


def printable(text: str) -> str:
    return _CONTROLS.sub("?", text)


def markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).replace("\n", " "))


def latex(text: str) -> str:
    escaped = " ".join(printable(unicodedata.normalize("NFC", text)).split()).translate(_LATEX)
    escaped = re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # or two of them would be set as one other sign
    return _NOT_ASCII.sub(lambda run: _for_any_engine(run[0]), escaped)


def _for_any_engine(letters: str) -> str:
    """Return the letters for LuaLaTeX and XeLaTeX, with their code points for pdfLaTeX where it lacks them."""
    if max(letters) < "\u0180" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", letters)):
        return letters
    codes = " ".join(f"U+{ord(letter):04X}" for letter in letters)
    return rf"\ifdefined\Umathcode{{}}{letters}\else{{}}({codes})\fi{{}}"


def latex_file(tables: Iterable[Table], notes: Iterable[str]) -> str:
    """Return the tables as floats. The notes, which a reader of the figures should know, go first as comments."""
    comments = [
        r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit.",
        *(f"% {' '.join(printable(note).split())}" for note in notes),
    ]
    return "\n\n".join(["\n".join(comments), *(table.latex() for table in tables)]) + "\n"


def csv_file(records: Sequence[Mapping[str, object]], header: Sequence[str] = ()) -> str:
    """Return the records as CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    names = list(dict.fromkeys([*header, *(name for record in records for name in record)]))
    written = io.StringIO()
    rows: list[Sequence[object]] = [names, *([record.get(name) for name in names] for record in records)]
    csv.writer(written, lineterminator="\n").writerows([_csv_cell(cell) for cell in row] for row in rows)
    return written.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, float):
        return float(f"{value:.6g}") + 0.0 if abs(value) < 1 else round(value, 6)
    if isinstance(value, str):
        return ("'" if _FORMULA.match(value) else "") + printable(value)
    return value


def file_size(count: float) -> str:
    """Return a number of bytes as people read it, such as "1.2 MB"."""
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.{int(unit != 'B' and count < 9.95)}f} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"
