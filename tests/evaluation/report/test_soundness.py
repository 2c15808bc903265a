"""What the report knows to be unsound, no format hands out."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import pixelworld
from pixelworld.evaluation.report.api import REPORT_FILES
from support import written_runs
from support.written_runs import PEAP, SEMI, TEXT, WRONG, losing

write, no_figures = written_runs.write, written_runs.no_figures

CUT = {"response": "Let me see", "cut_off": True}
FORMAT_1 = Path(__file__).parents[1] / "sweep" / "format1" / "run"


def texts(report):
    """The terminal's output and every file but the PDFs, with single spaces."""
    files = {path.name: path.read_text() for path in report.files if path.suffix != ".pdf"}
    return {name: " ".join(text.split()) for name, text in (files | {"terminal": str(report)}).items()}


def gap_of(run):
    return pixelworld.report(run).comparisons[0].overall


def replies(**by_modality):
    """Replies whose first ones have the listed changes."""
    return lambda condition, n: dict(enumerate(by_modality.get(condition.modality, ()))).get(n, {})


def test_a_gap_made_by_the_token_limit_has_no_p_and_no_interval_in_any_format(write):
    report = pixelworld.report(write(TEXT, PEAP, rows=40, reply=losing(20, CUT)))
    gap, said = report.comparisons[0].overall, texts(report)
    assert (gap.gap, gap.p, gap.p_adjusted, gap.interval, gap.holds) == (-0.5, None, None, None, None)
    for name in ("summary.csv", "comparisons.csv"):
        [line] = csv.DictReader((report.out / name).read_text().splitlines())
        assert line["p"] == line["gap_low"] == line["gap_high"] == "" and "cut off" in line["withheld"]
    assert all("cut off" in text and "0.001" not in text for name, text in said.items() if not name.endswith("svg"))
    assert "interval withheld" in said["gaps.svg"] and "cut off" in said["scores.svg"]
    assert "token limit" in said["summary.tex"].partition(r"\caption")[2]


def test_every_format_says_that_the_prompts_could_not_be_checked(write):
    said = texts(pixelworld.report(write(TEXT, PEAP, server="127.0.0.1:1")))
    assert len(said) > 9 and all("could not be checked" in text for text in said.values())
    assert all("could not be checked" in said[name].partition(r"\caption")[2] for name in ("summary.tex", "report.tex"))


@pytest.mark.usefixtures("no_figures")
class TestWithoutFigures:
    @pytest.mark.parametrize(
        ("changes", "reason"),
        [
            ({"peap": [WRONG] * 18 + [CUT] * 2}, None),
            ({"peap": [{"cut_off": True}] * 40}, None),  # right before they were cut off
            ({"peap": [WRONG] * 20, "text": [CUT] * 3}, None),  # which can only widen the gap
            ({"peap": [WRONG] * 2 + [CUT] * 18}, "cut off"),  # what remains could be chance
            ({"text": [CUT] * 20}, "cut off"),
            ({"text": [CUT] * 40, "peap": [CUT] * 40}, "cut off"),  # no gap is a finding too
            ({"peap": [WRONG | {"transcript_cut_off": True}] * 20}, "cut off"),
            ({"peap": [WRONG] * 20 + [None] * 2}, None),
            ({"peap": [None] * 20}, "missing"),
            ({"peap": [WRONG] * 8, "text": [{}] * 20 + [None] * 20}, "missing"),
        ],
    )
    def test_a_gap_is_withheld_only_if_doubtful_replies_could_explain_it(self, write, changes, reason):
        gap = gap_of(write(TEXT, PEAP, rows=40, reply=replies(**changes)))
        assert (gap.p is None, gap.interval is None) == (bool(reason), bool(reason))
        assert reason in gap.withheld if reason else gap.withheld is None

    def test_only_the_subset_with_cut_off_replies_loses_its_interval(self, write):
        halves = {"subsets": dict.fromkeys("ab", TEXT.subsets["main"]), "all_subsets": ["a", "b"]}
        run = write(replace(TEXT, **halves), replace(PEAP, **halves), rows=40, reply=replies(peap=[CUT, WRONG] * 15))
        [found] = pixelworld.report(run).comparisons
        assert found.subsets["a"].withheld and found.subsets["b"].interval and found.overall.holds

    def test_an_old_run_whose_server_lost_prompts_shows_no_finding(self, write):
        note = "the server counted too few tokens for the images of some prompts, so it seems to drop them"
        assert "dropped images" in gap_of(write(TEXT, PEAP, rows=40, reply=losing(30), notes=[note])).withheld

    def test_pixels_that_were_asked_otherwise_than_the_text_show_no_finding(self, write):
        run = write(TEXT, replace(PEAP, system_prompt="Be brief."), rows=40, reply=losing(30))
        assert "--system-prompt" in gap_of(run).withheld

    @pytest.mark.parametrize(
        "shared",
        [
            {"meta": lambda condition, n: {"cluster": str(n // 14)}},
            {"row": lambda condition, n: {"text": f"{'Read this. ' * 60}\n{f'Passage {n // 14}. ' * 30}\nWhy {n}?"}},
            {"row": lambda condition, n: {"text": f"| a | b |\n| --- | --- |\n| {n // 14} | 1 |\nWhy {n}?"}},
            {"row": lambda condition, n: {"pixel_hash": None if condition.modality == "text" else str(n // 14)}},
        ],
        ids=["stored", "old passage", "old table", "old picture"],
    )
    def test_one_lost_passage_of_three_is_no_finding(self, write, shared):
        apart, together = (gap_of(write(TEXT, SEMI, rows=40, reply=losing(14), **how)) for how in ({}, shared))
        assert apart.p < 0.001 and apart.interval[1] < 0 and apart.holds
        assert together.p == 1 and together.interval[1] > 0 and not together.holds

    @pytest.mark.parametrize("name", ["report.tex", "report.md", "summary.csv", "figures/gaps.pdf"])
    def test_a_users_file_is_never_replaced(self, cli, write, tmp_path, name):
        thesis = tmp_path / "thesis"
        (thesis / "figures").mkdir(parents=True)
        (thesis / name).write_text("mine")
        done = cli("report", write(TEXT), "--out", thesis)
        assert done.returncode == 2 and name in done.stderr
        assert [path.read_text() for path in thesis.rglob("*") if path.is_file()] == ["mine"]

    def test_a_report_replaces_itself_beside_a_users_files_until_it_is_edited(self, cli, write, tmp_path):
        (tmp_path / "report.bib").write_text("mine")
        run = write(TEXT)
        assert [cli("report", run, "--out", tmp_path).returncode for _ in range(2)] == [0, 0]
        (tmp_path / "summary.tex").write_text("edited")
        assert cli("report", run, "--out", tmp_path).returncode == 2
        assert (tmp_path / "summary.tex").read_text() == "edited" and (tmp_path / "report.bib").exists()

    def test_a_report_of_format_1_is_replaced_with_all_its_keys_and_without_the_runs_secret(self, cli, tmp_path):
        run = Path(shutil.copytree(FORMAT_1, tmp_path / "run", copy_function=shutil.copy))
        old, done = json.loads((run / "report.json").read_text()), cli("report", run)
        new = json.loads((run / "report.json").read_text())
        assert done.returncode == 0 and old.keys() <= new.keys()
        for part in ("results", "comparisons"):
            assert old[part][0].keys() <= new[part][0].keys() and len(old[part]) == len(new[part])
            assert old[part][0]["overall"].keys() <= new[part][0]["overall"].keys()
        written = [(run / name).read_text() for name in REPORT_FILES if (run / name).exists()]
        assert "placeholder-key" in json.dumps(old) and "placeholder-key" not in "".join([done.stdout, *written])
