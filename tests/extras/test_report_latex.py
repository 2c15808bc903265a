"""Our LaTeX, in a real engine."""

import shutil
import subprocess
from dataclasses import replace

import pytest

import pixelworld
from pixelworld.tables import Table, latex_file
from support import written_runs
from support.written_runs import PEAP, TEXT, losing

write = written_runs.write

HOSTILE = [r"\input{absent}%", "a&b_c#d$e^f~{g", "[x]*\n\n\\end{document}", "模型 😀 مرحبا Ünï–þ«", "--'<|>`\"\x1b"]


def compiled(folder, *files, packages="booktabs"):
    """Return the log, after failing at any error."""
    engine = shutil.which("pdflatex") or pytest.skip("pdflatex is not on PATH")
    body = "".join(rf"\input{{{file}}}" for file in files)
    preamble = rf"\documentclass[twocolumn]{{article}}\usepackage{{{packages}}}"
    (folder / "paper.tex").write_text(rf"{preamble}\begin{{document}}\listoftables {body}\end{{document}}")
    for _ in range(2):  # the second pass reads the captions back
        command = [engine, "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


@pytest.mark.parametrize("tasks", [2, 12], ids=["a line for each model", "models side by side"])
def test_a_report_with_hostile_names_compiles_and_fits_its_pages(write, tmp_path, tasks):
    names = [*HOSTILE[:2], *(f"task_{n}" for n in range(tasks - 2))]
    conditions = [replace(condition, task=name) for name in names for condition in (TEXT, PEAP)]
    runs = [write(*conditions, reply=losing(n), name=str(n), model=model) for n, model in enumerate(HOSTILE)]
    out = pixelworld.report(runs, out=tmp_path / "paper").out
    compiled(out, "summary", "report")
    (out / "figure.tex").write_text(r"\includegraphics[width=\linewidth]{figures/gaps.pdf}")
    assert "Float too large" not in compiled(out, "summary", "report", "figure", packages="booktabs,graphicx")


def test_every_latin_letter_and_sign_compiles(tmp_path):
    letters = [chr(code) for code in (*range(0x250), *range(0x300, 0x370), *range(0x2000, 0x2070))]
    batches = ["".join(letters[start : start + 40]) for start in range(0, len(letters), 40)]
    tables = [Table(["first", "second"], [[f"{one}a", f"a{one}{one}"] for one in batch], batch) for batch in batches]
    (tmp_path / "table.tex").write_text(latex_file(tables, letters))
    compiled(tmp_path, "table")
