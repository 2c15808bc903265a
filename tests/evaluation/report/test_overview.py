"""The first screen, summary.csv, summary.tex and the figures."""

import csv
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import pixelworld
from pixelworld.evaluation.report.figures import ReportFigure
from pixelworld.evaluation.report.plots import wrapped
from support import written_runs
from support.written_runs import PEAP, SEMI, TEXT, WRONG, losing

write, no_figures = written_runs.write, written_runs.no_figures


def both(**changes):
    return [replace(condition, **changes) for condition in (TEXT, PEAP)]


def summary_lines(report):
    return list(csv.DictReader((report.out / "summary.csv").read_text().splitlines()))


def test_several_runs_give_every_figure_and_stale_ones_go(write, tmp_path):
    def reply(condition, n):
        return losing(4)(condition, n) | {"prompt_tokens": 50 if condition.modality == "text" else 300}

    conditions = [*both(), *both(prompt="cot", variant="cot")]
    small = write(*conditions, reply=reply, model="maker/Small-500M", name="small")
    large = write(*conditions, reply=reply, model="$\\frac{$ <b>", name="large", parameters=7e9)
    report = pixelworld.report(small, large, out=tmp_path / "both")
    assert report.summary.parameters == {"maker/Small-500M": 5e8, "$\\frac{$ <b>": 7e9}
    figures = tmp_path / "both" / "figures"
    for name in ("scores", "gaps", "gap_by_size", "prompts", "tokens"):
        drawing = ElementTree.parse(figures / f"{name}.svg").getroot()
        assert drawing.get("width") == "237.6pt" and (figures / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    words = {part.text for part in ElementTree.parse(figures / "gaps.svg").iter()}
    assert {"Small-500M", "$\\frac{$ <b>", "quiz (cot)"} <= words
    pixelworld.report(write(TEXT), out=tmp_path / "both")
    assert sorted(path.name for path in figures.iterdir()) == ["scores.pdf", "scores.svg"]


def test_long_names_stay_whole_in_every_figure_without_what_all_lines_of_a_task_share(write, tmp_path):
    def reply(condition, n):
        return losing(4)(condition, n) | {"prompt_tokens": 50}

    task, model = "reading_comprehension_in_tables", "Qwen2.5-VL-7B-Instruct-tuned-on-pages"
    text, pages = both(task=task, dtype="float32")
    conditions = [text, pages, replace(pages, fast=True, fast_encoder=True)]
    runs = [write(*conditions, reply=reply, model=f"{model}-{size}", name=f"m{size}") for size in (1, 2)]
    for count in (1, 2):
        figures = pixelworld.report(*runs[:count], out=tmp_path / f"of{count}").out / "figures"
        for name in ("scores", "gaps", "tokens"):
            drawn = "".join("".join(ElementTree.parse(figures / f"{name}.svg").getroot().itertext()).split())
            assert task in drawn and "peap+fast-encoder" in drawn and "float32" not in drawn and "…" not in drawn
            assert count == 1 or (f"{model}-1" in drawn and f"{model}-2" in drawn)


def test_the_figures_of_a_large_study_fit_a_page_and_name_each_series_once(write, tmp_path):
    def asked(task):
        return [replace(one, task=task) for one in ((TEXT, SEMI, PEAP) if task == "task0" else (TEXT, PEAP))]

    direct = [condition for task in range(7) for condition in asked(f"task{task}")]
    conditions = [*direct, *(replace(one, prompt="cot", variant="cot") for one in direct)]
    names = ("a-17B", "b-24B", "c-17B-128E")
    runs = [write(*conditions, rows=1, name=name, model=name) for name in names]
    figures = pixelworld.report(runs, out=tmp_path / "all").out / "figures"
    for path in figures.glob("*.svg"):
        assert float(ElementTree.parse(path).getroot().get("height").removesuffix("pt")) <= 9 * 72, path.name
    words = [part.text or "" for part in ElementTree.parse(figures / "gap_by_size.svg").iter()]
    series = {f"{prompt}, {page}" for prompt in ("direct", "cot") for page in ("semi", "peap")}
    assert {word for word in words if word.startswith(("direct", "cot"))} == series and {"17", "24"} <= set(words)
    assert "no interval is drawn" in (said := " ".join(" ".join(words).split())) and "known: c-17B-128E" in said


def test_a_name_of_any_length_fits_and_keeps_both_its_ends():
    lines = wrapped("start" + "x" * 500 + "+end", 24).splitlines()
    assert len(lines) == 4 and max(map(len, lines)) <= 24
    assert lines[0].startswith("start") and lines[1] == "…" and lines[-1].endswith("+end")


def test_figures_are_drawn_again_only_if_they_changed_or_are_gone(write, monkeypatch):
    def draw(summary):
        drawn.append(summary.results[0].overall.rows)
        return [ReportFigure("scores", dict.fromkeys(("pdf", "svg"), str(len(drawn)).encode()))]

    drawn, run = [], write(TEXT, rows=3)
    monkeypatch.setattr("pixelworld.evaluation.report.api.draw_figures", draw)
    pixelworld.report(run)
    pixelworld.report(run)
    assert drawn == [3] and (run / "figures" / "scores.pdf").read_text() == "1"
    (run / "figures" / "scores.pdf").unlink()
    pixelworld.report(run)
    pixelworld.report(write(TEXT, rows=5, name="more"), out=run)
    assert drawn == [3, 3, 5] and (run / "figures" / "scores.svg").read_text() == "3"


@pytest.mark.usefixtures("no_figures")
class TestWithoutFigures:
    def test_a_gap_holds_only_after_the_correction_for_their_number(self, write):
        lost = {"large": 20, "small": 6, "none": 0}
        conditions = [condition for task in lost for condition in both(task=task)]
        report = pixelworld.report(write(*conditions, rows=40, reply=lambda c, n: losing(lost[c.task])(c, n)))
        large, small, none = summary_lines(report)
        assert (large["text"], large["pixels"], large["gap"], large["rows"]) == ("1.0", "0.5", "-0.5", "40")
        assert (small["p"], small["p_adjusted"]) == ("0.03125", "0.0625")
        assert [line["holds"] for line in (large, small, none)] == ["True", "False", "False"]
        assert "Of 3 gaps, 1 holds" in str(report) and "On large, m scores 50.0 points lower" in str(report)
        assert re.search(r"\n  large +40 +25.0 +100.0 +50.0 +-50.0 +-\d\d.\d to -\d\d.\d +yes\n", str(report))
        page = (report.out / "report.html").read_text()
        assert page.partition("<details")[0].count("<table") == 1 and "<details open" not in page
        assert (report.out / "summary.tex").read_text().count(r"\toprule") == 1

    def test_a_model_that_stopped_early_is_named_once(self, write):
        run = write(*both(), *both(task="later"), reply=lambda condition, n: {} if condition.task == "quiz" else None)
        report = pixelworld.report(run)
        assert "Some rows have no reply from m yet" in str(report).partition("\n\n")[0]
        assert [note.partition(". ")[0] for note in report.notes] == [
            "Partial: m has no reply yet in later_text, later_peap"
        ]

    def test_one_task_shows_a_line_for_each_subset(self, write):
        halves = both(subsets=dict.fromkeys("ab", TEXT.subsets["main"]), all_subsets=["a", "b"])
        run = write(*halves, reply=lambda condition, n: WRONG if n % 2 and condition.modality == "peap" else {})
        assert re.search(r"\n +a +4 .* 100.0 +100.0 .*\n +b +4 .* 100.0 +0.0 ", str(pixelworld.report(run)))

    def test_models_stand_side_by_side_under_one_prompt_whatever_is_usual_for_a_task(self, write):
        usually_direct = [replace(TEXT, task="a"), replace(TEXT, task="a", prompt="cot", variant="cot")]
        usually_cot = [replace(TEXT, task="b", variant="direct"), replace(TEXT, task="b", prompt="cot")]

        def reply(condition, n):
            return WRONG if condition.prompt == "direct" else {}

        runs = [write(*usually_direct, *usually_cot, reply=reply, name=name, model=name) for name in "xy"]
        scores = {one.setting: one.standings[0].scores for one in pixelworld.report(runs).summary.rankings}
        assert scores == {"direct_text": {"a": 0, "b": 0}, "cot_text": {"a": 1, "b": 1}}

    def test_the_words_of_a_prefill_are_quoted_exactly(self, write):
        report = pixelworld.report(write(*both(prefill=" Answer:")))
        assert '--prefill " Answer:"' in (report.out / "report.md").read_text()

    def test_a_large_study_still_fits_one_table_of_a_paper(self, write, tmp_path):
        conditions = [condition for task in range(12) for condition in both(task=f"task{task}")]
        report = pixelworld.report([write(*conditions, rows=1, name=name, model=name) for name in "abcd"])
        table = (report.out / "summary.tex").read_text()
        assert table.count(r"\toprule") == 1 and r"Task & a & b & c & d \\" in table and table.count("task11") == 1

    @pytest.mark.parametrize(
        ("model", "task", "published"),
        [
            ("Qwen/Qwen2-VL-7B-Instruct", "gsm8k", ("0.6679", "0.5671")),
            ("gpt-4o-2024-08-06", "gsm8k", ("0.9052", "0.8946")),
            ("Qwen/Qwen2.5-VL-7B-Instruct", "gsm8k", ("", "")),
            ("gpt-4o-mini", "gsm8k", ("", "")),
            ("gpt-4o", "mathverse", ("", "")),
            ("gpt-4o", "glue", ("", "")),  # one of its nine subsets
        ],
    )
    def test_the_papers_score_stands_beside_ours_only_for_what_it_measured(self, write, model, task, published):
        report = pixelworld.report(write(*both(task=task), model=model))
        [line] = summary_lines(report)
        assert (line["text_in_paper"], line["pixels_in_paper"]) == published
        assert ("from other pages and prompts" in str(report)) == bool(published[0])

    def test_a_transcription_splits_the_gap(self, write):
        def reply(condition, n):
            return {"response": "?" if n >= 3 else "!"} if condition.transcribe else losing(4)(condition, n)

        report = pixelworld.report(write(TEXT, PEAP, replace(PEAP, transcribe=True), reply=reply))
        [line] = summary_lines(report)
        assert (line["gap"], line["gap_misread"], line["gap_rest"]) == ("-0.5", "-0.375", "-0.125")
        assert "-37.5 points lie on pages that it misread" in str(report)

    def test_every_task_shows_rows_that_pixels_lost(self, write):
        conditions = [condition for task in range(22) for condition in both(task=f"task{task}")]
        page = (pixelworld.report(write(*conditions, rows=2, reply=losing(1))).out / "report.html").read_text()
        assert page.count("right as text, wrong as pixels (1 of 1)") == page.count("Answer: D") == 22

    def test_a_row_that_several_ways_lost_is_shown_and_counted_once(self, write):
        report = pixelworld.report(write(TEXT, SEMI, PEAP, reply=losing(5)))
        gallery = (report.out / "report.md").read_text().split("wrong as pixels (4 of 5)")[1].split("\n## ")[0]
        assert re.findall(r"### (\d): lost", gallery) == list("0123")
        assert gallery.count("quiz_semi") == gallery.count("quiz_peap") == 2
