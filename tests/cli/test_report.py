import base64
import json
import re
import shutil
from html.parser import HTMLParser

import pytest

from pixelworld.release.reader import Release
from support import runs, written_runs
from support.model_server import failure
from support.runs import adder, comparison, number, read_report, rows_by_request

quiz, evaluate, no_figures = runs.quiz, runs.evaluate, written_runs.no_figures

MARKUP = "</pre><script>alert(1)</script><img src=x>\n```\n# Heading\n````\n[link](x) \x1b[2J \ud800 $\\frac$"


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.text, self.images = set(), "", []
        self.feed((folder / "report.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            self.images.append(dict(attributes)["src"])

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def find(quiz):
    return rows_by_request(quiz, *(f"sums_{name}" for name in ("text", "peap", "cot_text", "cot_peap", "clean_peap")))


def test_prompts_and_styles_are_compared_one_trait_at_a_time(evaluate, quiz, find, tmp_path):
    def wrong(row):
        noisy = json.loads(row["render"])["pixel_hash"] not in clean
        return number(row) < (2 if "Think" in row["text"] else 12 if noisy else 6)

    release = Release.open(quiz)
    clean = {json.loads(row["render"])["pixel_hash"] for row in release.rows("sums_clean_peap")}
    evaluate(adder(find, wrong), "sums", "sums_cot", "sums_clean_peap")
    report = read_report(tmp_path / "run")
    gaps = {
        (one["kind"], one["base"]["config"], one["other"]["config"]): round(24 * one["overall"]["gap"])
        for one in report["comparisons"]
    }
    assert gaps == {
        ("modality", "sums_text", "sums_peap"): -12,
        ("modality", "sums_text", "sums_clean_peap"): -6,
        ("modality", "sums_cot_text", "sums_cot_peap"): -2,
        ("prompt", "sums_text", "sums_cot_text"): 0,
        ("prompt", "sums_peap", "sums_cot_peap"): 10,
        ("style", "sums_peap", "sums_clean_peap"): 6,
    }
    gap = comparison(report, "modality", "sums_peap")
    assert (gap["subsets"]["odd"]["lost"], len(gap["lost_ids"])) == (6, 12)
    assert gap["overall"]["other_cost"]["prompt_tokens"] == 24 * 107
    charts = [
        base64.b64decode(uri.partition(",")[2]).decode() for uri in Page(tmp_path / "run").images if "svg" in uri[:20]
    ]
    assert len(charts) == 4 and all("95% interval" in chart for chart in charts)


def test_replies_stay_text(evaluate, find, tmp_path):
    done = evaluate(
        lambda call: MARKUP if call.images() else adder(find)(call), "sums_odd", "--limit", 1, model="<b>|$x$"
    )
    assert done.returncode == 0 and "\x1b" not in done.stdout
    page = Page(tmp_path / "run")
    assert not page.tags & {"script", "b", "a"} and all(uri.startswith("data:image/") for uri in page.images)
    assert MARKUP.partition("\ud800")[0] in page.text
    markdown = (tmp_path / "run" / "report.md").read_text()
    outside = re.sub(r"^(`{3,})text\n.*?^\1$", "", markdown, flags=re.DOTALL | re.MULTILINE)
    assert "<script>" in markdown and "Heading" not in outside and not re.search(r"(?<!\\)[<`$]", outside)


@pytest.mark.usefixtures("no_figures")
class TestWithoutCharts:
    def test_a_run_outlives_its_release(self, evaluate, cli, quiz, find, tmp_path):
        release, run = shutil.copytree(quiz, tmp_path / "release"), tmp_path / "run"
        evaluate(adder(find, lambda row: True), "sums", "--limit", 1, release=release)
        report = read_report(run)
        assert len(Page(run).images) == 2

        moved = release.rename(tmp_path / "moved")
        for _ in ("gone", "rebuilt"):
            assert cli("report", run).returncode == 0 and read_report(run) == report
            assert Page(run).images == [] and "has moved or changed" in Page(run).text
            runs.render(quiz.with_name("quiz-source") / "tasks.py", release, "--seed", "1")
        cli("report", run, "--release", moved)
        assert len(Page(run).images) == 2

    def test_the_page_stays_within_its_size(self, evaluate, cli, find, tmp_path, monkeypatch):
        evaluate(adder(find, lambda row: True), "sums", "--limit", 2)
        sizes = [len(uri) for uri in Page(tmp_path / "run").images]
        monkeypatch.setattr("pixelworld.evaluation.report.pages.MAX_BYTES", sum(sizes) - 1)
        cli("report", tmp_path / "run")
        page = Page(tmp_path / "run")
        assert (len(sizes), len(page.images)) == (4, 3) and "To keep this file small" in page.text

    def test_a_missing_benchmark_is_not_averaged(self, evaluate, cli, tmp_path):
        evaluate(
            lambda call: "red" if len(call.images()) == 1 else "grey", "dots", "clips", out=tmp_path / "a", model="a"
        )
        evaluate(lambda call: "blue", "dots", out=tmp_path / "b", model="b")
        cli("report", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "both")
        tables = (tmp_path / "both" / "report.md").read_text().replace("|", "")
        assert re.search(r"\n a +33\.3 +0\.0 +33\.3 \n b +33\.3 +missing +33\.3 \n", tables)
        between = comparison(read_report(tmp_path / "both"), "model", "dots_semi")["overall"]
        assert (between["lost"], between["won"], between["agreement"]) == (1, 1, 0)

    def test_runs_of_one_model_complete_each_other_unless_they_clash(self, evaluate, cli, find, tmp_path):
        plans = {"odd": ["sums_odd"], "even": ["sums_even", "sums_odd_text"], "short": ["sums_text", "--max-tokens", 9]}
        for name, args in plans.items():
            evaluate(adder(find), *args, "--limit", 2, out=tmp_path / name)
        shutil.copytree(tmp_path / "odd", tmp_path / "again")
        done = cli("report", *(tmp_path / name for name in (*plans, "again", "odd")))
        report = read_report(tmp_path / "odd")
        assert report["models"] == ["scripted", "scripted (run 3: short)", "scripted (run 4: again)"]
        assert report["comparisons"][0]["overall"]["rows"] == 4
        assert "2 rows were answered in several runs" in done.stdout

    def test_half_a_multirc_question_is_not_scored(self, evaluate, sample_release, tmp_path):
        options = ["superglue_multirc_text", "--limit", 1]
        evaluate(lambda call: "True" if call.number else failure(500), *options, release=sample_release)
        [result] = read_report(tmp_path / "run")["results"]
        assert result["answered"] > 0 and (result["overall"]["rows"], result["overall"]["score"]) == (0, None)

    def test_what_is_not_a_sound_run_is_refused(self, evaluate, cli, find, tmp_path):
        run = tmp_path / "run"
        evaluate(adder(find), "sums_text", "--limit", 1)

        def refusal():
            done = cli("report", run)
            assert done.returncode == 2
            return done.stderr

        (run / "sums_text" / "rows.jsonl").write_text("")
        assert "Repeat the `pixelworld evaluate` command" in refusal()
        assert evaluate(adder(find), "sums_text", "--limit", 1).calls == [] and cli("report", run).returncode == 0
        path = run / "run.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), "format_version": 99}))
        assert "newer PixelWorld" in refusal()
        path.write_text("[")
        assert "damaged" in refusal()
        path.unlink()
        assert "is not a run" in refusal()
