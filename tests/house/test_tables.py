import csv
import io
import re

import pytest

from pixelworld.tables import Table, csv_file, latex, latex_file

TABLE = Table(["Task", "Gap", "Cut"], [["a|b_", "-1.50", "-"], ["  007\x1b", "10", "-"]], "Gaps").without_empty(["Cut"])


def test_cells_stay_as_given_and_numbers_align_right():
    assert str(TABLE).splitlines() == ["Gaps", "  Task      Gap", "  a|b_    -1.50", "    007?     10"]


def test_text_stays_text_in_every_format():
    assert r"a\|b\_" in TABLE.markdown() and "&emsp;007?" in TABLE.markdown()
    assert r"a\textbar{}b\_ & $-$1.50 \\" in TABLE.latex()
    assert csv_file([{"name": "=1+1", "gap": -0.5}]) == "name,gap\n'=1+1,-0.5\n"


@pytest.mark.parametrize("name", ["=1+1", "+1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "\uff1d1"])
def test_a_spreadsheet_runs_no_name(name):
    header, row = csv.reader(io.StringIO(csv_file([{name: name, "gap": -0.25, "p": 3e-12, "none": None}])))
    assert header[0] == row[0] == f"'{name}" and row[1:] == ["-0.25", "3e-12", ""]


def test_other_names_come_back_from_csv_as_they_were():
    names = ['a,"b"', "two\nlines", "Qwen/Qwen2.5-VL", "模型"]
    assert [row["name"] for row in csv.DictReader(io.StringIO(csv_file([{"name": name} for name in names])))] == names


def test_latex_sets_every_name_as_it_is_spelt():
    assert latex(r"a_b & 5% #1 $x^2$ \input{f}") == (
        r"a\_b \& 5\% \#1 \$x\textasciicircum{}2\$ \textbackslash{}input\{f\}"
    )
    assert latex("--fast\n\n[x]") == "-{}-fast {[}x{]}"


def test_a_latex_table_keeps_its_columns_whatever_the_names():
    table = Table(["Name", "Gap"], [["*a&b -> c\\", "-1.5 to +2.0"], ["  sub", "-"]], "A & B")
    lines = latex_file([table], ["a note\n\\end{document}"]).splitlines()
    assert lines[1] == r"% a note \end{document}" and r"\sbox0{\begin{tabular}{lr}" in lines
    rows = [re.split(r" (?<!\\)& ", line) for line in lines if line.endswith(r" \\")]
    assert rows[1:] == [[r"{*}a\&b $\to$ c\textbackslash{}", r"$-$1.5 to +2.0 \\"], [r"\quad sub", r"- \\"]]
