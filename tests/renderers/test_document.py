"""Markdown and mathematics, as the document style draws them."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelworld import render_text
from pixelworld.renderers.formulas import outline
from support.pages import draw, ink_outside_boxes, lines_of, pixels


def document(text, **changes):
    return draw(text, markdown=True, latex=True, **changes)


def shown(rendering):
    return [" ".join(word.text for word in line) for line in lines_of(rendering)]


def counts(text):
    return tuple(document(text).record()["latex"].values())


@pytest.mark.parametrize(
    "text",
    [
        "Tea costs $5 and cake $7.50, or $12.50 in all.",
        "From $5-$9, $3/$4, US$5 and A$7, 5$ and 10$, $ 5 + $ 3, or $5, which is 10$.",
        "It costs $5.\nHe pays $x.",
        "A. $\\pi r\nB. $\\pi",
        "Send $225 at 31\\textcent an ounce, or pay$ now",
        "Rated $$ or $$$ by most",
        "echo $HOME/$USER $a.$b $a$b ${a}${b}",
        "=$A$1+$B$2 and $('#a').x($('#b'))",
        "Price: $$, rating: $$",
        "C:\\users\\$name\\%temp% and int *a, *b; int* c",
        "$..$\n.##.\n$..$",
        "#####\n#$@$#\n#P$.#\n#$..#",
        "Title\n~~~~~\ntext\n\nOther\n~~~~~\nmore",
        "价格是$5，另一个是$8。",
        "2*x*y and a * b * c and x**2 + y**2 and f(*args, **kwargs) and (*p)*(*q)",
        "snake_case, _private_, __init__ and ___ blanks",
        "<b>tags</b> &amp; [links](http://a.b) and C:\\new\\* and ``quotes'' or `this' and `that'",
        "#### 18\n# of apples: 5\n#hashtag",
        "# Add them up\ntotal = a + b",
        "7. seven\n7. again\n- 5 degrees",
        "- old line\n- older line\n+ new line",
    ],
)
def test_what_only_looks_like_markup_is_drawn_as_typed(text):
    assert np.array_equal(np.asarray(document(text).pages[0]), pixels(text))
    assert counts(text) == (0, 0)


@pytest.mark.parametrize(
    "formula",
    [
        r"$\begin{pmatrix} -1 & -2 \\ 3 & 4 \end{pmatrix}$",
        "\\[f(x) = \\begin{cases} 1 & \\text{if $x > 0$} \\\\\n 0 & \\text{else} \\end{cases}\\]",
        "\\begin{align*}\nx   &= 1 \\\\\ny   &= 2 \\\\\nz   &= 3 \\tag{1}\n\\end{align*}",
        "\\begin{tabular}{|l|c|}\\hline\nGrade & $9^{th}$ \\\\ \\hline\n\\end{tabular}",
        "$$\n\\sum_{i=1}^n i\n$$",
        r"\(a*b*c\)",
        "$ x + 1 $",
        "the $n$th",
        r"2$\pi$",
        r"$\$5$ each",
        f"${'x + ' * 60}x$",
    ],
)
def test_mathematics_is_typeset(formula):
    rendering = document(text := f"Take {formula} here.")
    assert counts(text) == (1, 0) and rendering.sizes[0][0] == 512
    assert "".join("".join(shown(rendering)).split()) == "".join(text.split())
    assert not any(page.any() for page in ink_outside_boxes(rendering))


def test_a_displayed_formula_is_centred_on_a_line_of_its_own():
    before, [formula], after = lines_of(document(r"So \[x^2\]. Then"))
    assert abs(formula.box[0] + formula.box[2] - 512) < 6 and before[0].box[0] == after[0].box[0]


def test_nothing_in_a_formula_is_lost_or_changed():
    assert outline("5% of x", False).width == outline(r"5\% of x", False).width
    assert outline(r"x = 1 \\ 2 = y", True).width < 1.1 * outline("x = 1", True).width
    assert counts(r"$\\frac{1}{2}$ $\begin{matrix}a\\bc\end{matrix}$") == (1, 1)
    assert 'data-c="F7"' in outline(r"6 \div 3", False).body
    assert counts(r"$\color{red} x$ $\nosuch$ $\llap{far}x$ $x$") == (1, 3)


def test_a_formula_changes_no_later_one_in_any_thread():
    assert counts(r"$\def\mine{1}\mine$ $\DeclareMathOperator{\mine}{m}\mine$ $\mine$") == (0, 3)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(outline.__wrapped__, "x^2", False).result() == outline("x^2", False)


def test_headings_are_larger_and_emphasis_loses_its_signs():
    rendering = document("# Title\n## Title\nTitle **Title** *Title* `a*b*c`, \\$5")
    assert shown(rendering) == ["Title", "Title", "Title Title Title a*b*c, $5"]
    first, second, plain, bold, _ = (word.box[2] - word.box[0] for word in rendering.words[:5])
    assert first > second > bold > plain
    assert len({document(text).record()["pixel_hash"] for text in ("word", "*word*", "**word**", "`word`")}) == 4


def test_list_items_get_bullets():
    assert np.array_equal(np.asarray(document("- one\n* two").pages[0]), pixels("• one\n• two"))


def test_a_table_is_ruled_and_a_ragged_one_stays_as_typed():
    rendering = document("Before\n\n| a | b |\n|:--|--:|\n| $|x|$ | **c** \\| d |\n\nAfter")
    assert [word.text for word in rendering.words] == ["Before", "a", "b", "$|x|$", "c", "|", "d", "After"]
    assert rendering.record()["latex"]["typeset"] == 1 and ink_outside_boxes(rendering)[0].any()
    assert "|---|---|" in shown(document("| a | b |\n|---|---|\n| 1 | 2 | 3 |"))


def test_fenced_code_is_shown_exactly_without_its_fences():
    code = ["# A **b** $x$", "| a | b |", "|---|---|"]
    assert shown(document("\n".join(["```md", *code, "```"]))) == code


PIECES = [*"$$*`#|-\\{}^_ \n\nxא中", "**", "\\[", "\\]", "$x^2$", "- a", "# A", "\\frac12", "```", "word ", "\x1b[1m"]


@settings(max_examples=120)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(100, 300))
def test_no_word_is_lost_and_boxes_hold_all_ink(text, width):
    rendering = document(text, width=width, ansi="color")
    if "|" not in text:  # a table's rules are in no box
        assert not any(page.any() for page in ink_outside_boxes(rendering))
    if "```" not in text:  # a fence's language is not shown
        assert "".join(word.text for word in rendering.words).count("word") == text.count("word")
    assert "".join(rendering.page_texts) == text


def test_math500_is_wholly_typeset(shared_data):
    lines = (shared_data / "hub/HuggingFaceH4/MATH-500/test.jsonl").read_text().splitlines()
    problems = [problem for line in lines[::4] if "[asy]" not in (problem := json.loads(line)["problem"])]

    def is_whole(problem):
        sheets = render_text(problem, style="document")._sheets.values()
        runs = (run for sheet in sheets for line in sheet.lines for run in line.runs)
        return not any("\\" in run.text or run.text.count("$") > 1 for run in runs if run.stamp is None)

    assert sum(map(is_whole, problems)) >= 0.98 * len(problems)
