import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import pixelworld
from pixelworld.evaluation.runs import journal
from pixelworld.release.reader import Release
from pixelworld.renderers.style import load_style
from pixelworld.tasks.registry import select
from support import runs, written_runs
from support.model_server import ModelServer, completion, failure

no_figures = written_runs.no_figures
pytestmark = pytest.mark.usefixtures("no_figures")

SMALL = {"width": 224, "height": 28, "padding": 4}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return select([str(runs.write_tasks(tmp_path_factory.mktemp("sweep") / "own"))])[0]


@pytest.fixture
def no_plot(monkeypatch):
    monkeypatch.setattr("pixelworld.evaluation.sweep.folder.plot", lambda outcome: {})


@pytest.fixture
def reader(tmp_path):
    """A server whose model reads type of 12 px or more, and answers every text."""
    known = {}

    def script(call):
        key = call.images()[-1] if call.images() else call.text()
        if key not in known:
            release = Release.open(tmp_path / "sweep" / "release")
            rows = (row for config in release.manifest.configs for row in release.rows(config))
            known.update({row["images"][-1]["bytes"] if row["images"] else row["prompt"]: row for row in rows})
        return f"Answer: {known[key]['answer'] if json.loads(known[key]['render']).get('size', 12) >= 12 else 0}"

    with ModelServer(script) as server:
        yield server


@pytest.fixture
def sweep(task, reader, tmp_path):
    def run(vary, **keywords):
        usual = {"model": "qwen2.5-vl", "style": "clean", "set": SMALL, "limit": 4, "margin": 40, "workers": 1}
        served = {"base_url": reader.url, "retries": 0, "concurrency": 1}
        return pixelworld.sweep(task, vary=vary, out=tmp_path / "sweep", **served | usual | keywords)

    return run


def test_the_cheapest_setting_that_is_not_shown_to_lose_is_chosen(sweep, reader, capsys):
    result = sweep({"font_size": [8, 14, 30]}, limit=6)
    assert capsys.readouterr() == ("", "") and len(reader.calls) == 4 * 12
    assert [(one.score, one.verdict) for one in result.points] == [(0, "loses"), (1, "within"), (1, "within")]
    pages = [call.images() for call in reader.calls[24:36]]
    assert result.cheapest.image_tokens == sum(pixelworld.image_tokens(one, "qwen2.5-vl") for one in pages) / 12
    assert load_style(result.out / "cheapest.toml").font_size == result.style.font_size == (14, 14)

    rows = list(csv.DictReader((result.out / "sweep.csv").read_text().splitlines()))
    assert [(row["font_size"], row["gap"]) for row in rows] == [("", ""), ("8", "-1.0"), ("14", "0.0"), ("30", "0.0")]
    assert r"font\_size & Rows" in (result.out / "sweep.tex").read_text()
    words = {part.text for part in ElementTree.parse(result.out / "sweep.svg").iter()}
    assert {"Image tokens a row", "chosen: font_size=14", "font_size=8", "30"} <= words
    assert 'src="data:image/png' in result._repr_html_()


@pytest.mark.usefixtures("no_plot")
class TestWithoutPlot:
    def test_nothing_is_asked_twice_and_a_stale_choice_is_removed(self, sweep, reader):
        first = sweep("font_size=8,14", margin=5)
        replies = first.report.out / first.points[1].config / "replies.jsonl"
        replies.write_bytes(replies.read_bytes()[:-20])  # as a kill leaves it
        reader.calls.clear()
        assert sweep("font_size=8,14", margin=5).cheapest.label == "font_size=14" and len(reader.calls) == 1

        result = sweep("font_size=8", margin=5)
        assert len(reader.calls) == 1 and "Every setting is shown to lose more than 5 points" in str(result)
        assert result.style is None and not (result.out / "cheapest.toml").exists()
        assert sweep("font_size=8,14", against="best").cheapest.verdict == "baseline"
        with pytest.raises(pixelworld.PixelWorldError, match="holds a sweep with --limit 4"):
            sweep("font_size=8", limit=5)

    def test_too_few_rows_show_nothing_and_an_unknown_model_is_said_to_be_guessed(self, sweep):
        result = sweep("font_size=8,14", subsets="odd", limit=3, model="mine")
        assert "3 rows are too few to show anything" in str(result) and "no profile for mine" in str(result)
        assert result.outcome.task == "sums_odd" and {one.verdict for one in result.points} == {"unclear"}
        assert result.cheapest.label == "font_size=14"  # and not the cheaper one that got every row wrong

    def test_a_budget_shows_the_type_size_that_it_gave(self, sweep):
        result = sweep("token_budget=6,60", limit=1, set={"model": "qwen2.5-vl"})
        small, large = (one.type_size for one in result.points)
        assert small.median < large.median and small.used <= small.budget == 6
        assert (
            "Type (px)" in str(result)
            and "Type size under a token budget" in (result.report.out / "report.md").read_text()
        )

    @pytest.mark.parametrize(
        ("vary", "keywords", "message"),
        [
            ("token_budget=200,1", {}, "token_budget=1 cannot be drawn, and no model was asked"),
            ("grain_sigma=5,50", {}, "the very same pages"),
            ("font_size=8", {"modality": "semi"}, "drawn only as peap"),
            ("font_size=8", {"margin": float("nan")}, "--margin"),
            ("font_size=8", {"limit": 0}, "limit"),
            ("font_size=8", {"profile": "nobody"}, "no profile"),
            ("font_size=8", {"fast": True}, "--fast"),
            ("font_size=8", {"max_token": 5}, "Did you mean max_tokens"),
        ],
    )
    def test_mistakes_cost_no_model_time(self, sweep, reader, vary, keywords, message):
        with pytest.raises(pixelworld.PixelWorldError, match=message):
            sweep(vary, **{"limit": 1} | keywords)
        assert reader.calls == []

    def test_the_command_passes_its_flags_on_and_fails_while_requests_do(self, cli, reader, tmp_path):
        def run(*more, out=tmp_path / "sweep"):
            drawn = ["lookup_small", "--vary", "font_size=8,14", "--style", "clean", "--limit", 2, "--workers", 1]
            asked = ["--model", "m", "--base-url", reader.url, "--retries", 0, "--max-tokens", 7]
            return cli("sweep", *drawn, *asked, "--out", out, *more)

        working, reader.script = reader.script, lambda call: failure(500) if call.images() else "?"
        done = run("--modality", "semi")
        assert done.returncode == 1 and "4 of the requests failed" in done.stderr and "No setting has" in done.stdout
        reader.script = working
        assert "Chance scores 20.0" in run("--modality", "semi").stdout and reader.calls[-1].body["max_tokens"] == 7
        assert run().returncode == 0 and len(reader.calls) == 2 + 4 + 4 + 4
        assert len(list(journal.read(tmp_path / "sweep" / "run" / "lookup_text" / "replies.jsonl"))) == 2
        assert "is not a sweep" in run(out=tmp_path).stderr

    @pytest.mark.parametrize("text_too", [False, True])
    def test_nothing_is_chosen_while_replies_are_cut_off(self, sweep, reader, text_too):
        working = reader.script

        def thinking(call):
            cut = call.body["max_tokens"] < 20 and (text_too or call.images())
            return completion("Hm", finish="length") if cut else working(call)

        reader.script = thinking
        result = sweep("font_size=14,30", max_tokens=8)
        assert result.cheapest is None and not (result.out / "cheapest.toml").exists()
        _, *rows = csv.DictReader((result.out / "sweep.csv").read_text().splitlines())
        assert all((row["p"], row["gap_low"], row["chosen"]) == ("", "", "False") for row in rows)
        assert all("cut off" in (result.out / f"sweep.{suffix}").read_text() for suffix in ("csv", "json", "tex"))
        assert sweep("font_size=14,30", max_tokens=32).cheapest.label == "font_size=14"

    @pytest.mark.parametrize(
        ("vary", "key"), [("style=document,scan,handwriting", "markdown"), (["style=scan", "scan=0.5,2"], "scan")]
    )
    def test_the_styles_of_real_documents_are_swept_and_come_back_from_the_file(self, sweep, reader, vary, key):
        result = sweep(vary, limit=1, subsets="odd", set={"width": 448, "height": 56})
        assert len({call.images()[0] for call in reader.calls if call.images()}) == len(result.points)
        chosen = load_style(result.out / "cheapest.toml")
        assert replace(chosen, name=result.style.name) == result.style and getattr(chosen, key)

    def test_a_style_file_that_the_user_changed_is_kept(self, sweep, reader):
        mine = sweep("font_size=8,14").out / "cheapest.toml"
        mine.write_text("font_size = 13")
        reader.calls.clear()
        with pytest.raises(pixelworld.PixelWorldError, match=r"cheapest\.toml is in the way"):
            sweep("font_size=8,16")
        assert mine.read_text() == "font_size = 13" and reader.calls == []

    def test_a_sweep_of_format_1_goes_on_from_its_own_pages_and_shows_no_key(self, cli, tmp_path):
        stored = Path(__file__).parents[1] / "evaluation" / "sweep" / "format1"
        out = Path(shutil.copytree(stored, tmp_path / "old", copy_function=shutil.copy))
        replies, key = out / "run" / "gsm8k_text" / "replies.jsonl", "placeholder-key-0123456789"
        replies.write_text(replies.read_text().splitlines()[0] + "\n")
        assert key in (out / "run" / "report.md").read_text()
        drawn = ["gsm8k", "--source", "sample", "--style", "clean", "--limit", 2, "--out", out]
        drawn += [f"--set={change}" for change in ("width=280", "height=56", "padding=4")]
        with ModelServer(lambda call: "Answer: 0") as server:
            asked = ["--model", "scripted", "--base-url", server.url]
            asked += ["--request", f'extra_headers={{"x-api-key": "{key}"}}']
            done = cli("sweep", *drawn, *asked, "--vary", "font_size=8,10")
            more = cli("sweep", *drawn, *asked, "--vary", "font_size=8,12")
        assert (done.returncode, len(server.calls)) == (0, 1), done.stderr
        assert [one["rows"] for one in json.loads((out / "sweep.json").read_text())["points"]] == [2, 2]
        assert more.returncode == 2 and "font_size=12 would not compare" in more.stderr
        assert (out / "release" / "manifest.json").read_bytes() == (stored / "release" / "manifest.json").read_bytes()
        assert not [path for path in out.rglob("*.*") if path.is_file() and key.encode() in path.read_bytes()]
