import csv
import io
import re

import pytest

from pixelworld.evaluation.report.layout.examples import MAX_CHARACTERS, clipped
from pixelworld.evaluation.report.layout.formats import Table, csv_text, latex, latex_tables


@pytest.mark.parametrize("name", ["=1+1", "+1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "\uff1d1"])
def test_a_spreadsheet_runs_no_name(name):
    header, row = csv.reader(io.StringIO(csv_text([{name: name, "gap": -0.25, "p": 3e-12, "none": None}])))
    assert header[0] == row[0] == f"'{name}" and row[1:] == ["-0.25", "3e-12", ""]


def test_other_names_come_back_from_csv_as_they_were():
    names = ['a,"b"', "two\nlines", "Qwen/Qwen2.5-VL", "模型"]
    assert [row["name"] for row in csv.DictReader(io.StringIO(csv_text([{"name": name} for name in names])))] == names


def test_latex_sets_every_name_as_it_is_spelt():
    assert latex(r"a_b & 5% #1 $x^2$ \input{f}") == (
        r"a\_b \& 5\% \#1 \$x\textasciicircum{}2\$ \textbackslash{}input\{f\}"
    )
    assert latex("--fast\n\n[x]") == "-{}-fast {[}x{]}"


def test_a_latex_table_keeps_its_columns_whatever_the_names():
    table = Table("", "A & B", ["Name", "Gap"], [["*a&b -> c\\", "-1.5 to +2.0"], ["  sub", "-"]])
    lines = latex_tables([table], ["a note\n\\end{document}"]).splitlines()
    assert lines[1] == r"% a note \end{document}" and r"\begin{tabular}{lr}" in lines
    rows = [re.split(r" (?<!\\)& ", line) for line in lines if line.endswith(r" \\")]
    assert rows[1:] == [[r"{*}a\&b $\to$ c\textbackslash{}", r"$-$1.5 to +2.0 \\"], [r"\quad sub", r"- \\"]]


def test_a_long_text_keeps_both_ends():
    shown = clipped("start" + "x" * 100_000 + "end")
    assert shown.startswith("start") and shown.endswith("end") and len(shown) < MAX_CHARACTERS + 100
    assert "96,008 characters are not shown" in shown
