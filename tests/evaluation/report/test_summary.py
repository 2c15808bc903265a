"""Reports of runs that are written here directly, so that any way of asking can be had without a model."""

import csv
import json
from dataclasses import replace

import pytest

import pixelworld
from pixelworld.evaluation.runs import journal
from pixelworld.evaluation.runs.arm import Arm, Subset
from pixelworld.evaluation.runs.folder import CODE_GRADES, REPLIES, ROWS, Run
from pixelworld.scoring.version import SCORER_VERSION
from support import runs

no_charts = runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")

GOLDS = "AAAAABBC"
TEXT = Arm(
    **{"task": "quiz", "variant": "", "modality": "text", "prompt": "direct", "average": "rows", "sample": False},
    **{"fast": False, "tools": False, "transcribe": False, "max_tokens": 16, "system_prompt": None, "processor": []},
    subsets={"main": Subset(fingerprint="f", rows=8, chosen=8, limit=None, seed=0, release_limit=None)},
    all_subsets=["main"],
    absent=[],
)
SEMI, PEAP = replace(TEXT, modality="semi"), replace(TEXT, modality="peap")


@pytest.fixture
def write(tmp_path):
    """Every reply is right, unless `reply` says otherwise."""

    def run(*arms, row=None, reply=None, meta=None, name="run", model="m", scorer=SCORER_VERSION):
        made = Run(root=tmp_path / name, model=model, server=None, release="gone", scorer_version=scorer)
        for arm in arms:
            made.arms[arm.name] = arm
            same = {"subset": "main", "text": "?", "choices": list("wxyz"), "pixel_hash": arm.modality != "text"}
            same |= {"meta": json.dumps(meta or {"metric": "choice"}), **(row or {})}
            rows = [{"id": str(n), "answer": gold, "answers": [gold], **same} for n, gold in enumerate(GOLDS)]
            said = [{"id": r["id"], "response": f"Answer: {r['answer']}", "seconds": 1, **(reply or {})} for r in rows]
            journal.replace(made.path(arm, ROWS), map(json.dumps, rows))
            journal.replace(made.path(arm, REPLIES), map(json.dumps, said))
        made.save()
        return made.root

    return run


def compared(report, *kinds):
    found = (one for one in report.comparisons if one.kind in kinds)
    return {(one.base.config.removeprefix("quiz_"), one.other.config.removeprefix("quiz_")) for one in found}


def test_each_way_of_asking_meets_the_one_that_it_adds_least_to(write):
    ways = [{}, {"prefill": "Answer:"}, {"prefill": "Answer:", "shots": 3}, {"likelihood": True}, {"split": "train"}]
    others = [replace(SEMI, transcribe_first=True), replace(SEMI, shots=1), replace(PEAP, prefill="Answer:")]
    report = pixelworld.report(write(*(replace(arm, **way) for arm in (TEXT, SEMI) for way in ways), *others))
    modes = ["", "+prefill", "+3-shot+prefill", "+likelihood", "+train"]
    assert compared(report, "modality") == {
        *((f"text{mode}", f"semi{mode}") for mode in modes),
        ("text", "semi+transcribe-first"),
        ("text+prefill", "peap+prefill"),
    }
    assert {pair for pair in compared(report, "way") if pair[0].startswith("semi")} == {
        *(("semi", f"semi{mode}") for mode in ("+prefill", "+likelihood", "+transcribe-first", "+1-shot")),
        ("semi+prefill", "semi+3-shot+prefill"),
    }
    assert compared(report, "semi") == {("semi+prefill", "peap+prefill")}
    assert "quiz_semi+1-shot is not compared with the text" in str(report) and "train rows" in str(report)


def test_fast_meets_plain_and_its_control_in_score_and_time(write):
    arms = [TEXT, SEMI, replace(SEMI, fast=True), replace(SEMI, fast=True, prune_random=True)]
    arms.append(replace(SEMI, fast=True, fast_encoder=True))
    report = pixelworld.report(write(*arms, reply={"cpu_seconds": 2}))
    assert compared(report, "fast") == {("semi", "semi+fast"), ("semi", "semi+fast-encoder")}
    assert compared(report, "random") == {("semi", "semi+random"), ("semi+random", "semi+fast")}
    times = str(report).partition("Time and tokens")[2]
    assert "semi+random -> semi+fast" in times and "16.0 -> 16.0" in times


def test_twelve_styles_have_one_baseline_each(write):
    report = pixelworld.report(write(TEXT, *(replace(PEAP, variant=f"size{size}") for size in range(8, 20))))
    assert len(compared(report, "modality")) == 12 and len(report.comparisons) == 23
    assert {base for base, _ in compared(report, "style")} == {"size8_peap"}
    assert max(map(len, str(report).splitlines())) < 130


def test_a_score_comes_with_its_interval_and_the_blind_levels(write):
    report = pixelworld.report(write(TEXT))
    score = report.results[0].overall
    assert (score.score, score.chance, score.majority) == (1, 0.25, 0.625) and "63.1 to 100.0" in str(report)
    [row] = csv.DictReader((report.out / "report.csv").read_text().splitlines())
    assert [row[name] for name in ("config", "score", "chance", "majority")] == ["quiz_text", "1.0", "0.25", "0.625"]
    assert "25.0 & 62.5" in (report.out / "report.tex").read_text()


@pytest.mark.parametrize(("meta", "chance"), [({}, None), ({"chance": 0.2}, 0.2), ({"measure": "matthews"}, 0)])
def test_chance_without_options(write, meta, chance):
    report = pixelworld.report(write(TEXT, row={"choices": []}, meta={"metric": "exact", **meta}))
    assert report.results[0].overall.chance == pytest.approx(chance)


def test_image_tokens_are_the_models_own_count_or_else_marked_as_worked_out(write):
    def cost(model, **reply):
        report = pixelworld.report(write(PEAP, model=model, reply=reply, row={"page_sizes": [[280, 560]]}))
        own = report.results[0].cost
        return own.image_tokens, own.text_tokens, "~200.0" in str(report)

    assert cost("qwen2.5-vl", prompt_tokens=70, image_tokens=64, text_tokens=6) == (8 * 64, 8 * 6, False)
    assert cost("qwen2.5-vl", prompt_tokens=230) == (8 * 200, 8 * 30, True)
    assert cost("qwen2.5-vl", prompt_tokens=90) == cost("unknown", prompt_tokens=230) == (None, None, False)


def test_thinking_budgets_requests_and_rows_left_out_are_told(write):
    arm = replace(
        PEAP, request={"reasoning_effort": "low"}, subsets={"main": replace(TEXT.subsets["main"], left_out=3)}
    )
    reply = {"response": "", "cut_off": True, "cut_off_thinking": True, "reasoning_tokens": 16}
    report = pixelworld.report(write(arm, reply=reply, row={"type_size": 11, "budget": {"budget": 100, "used": 96}}))
    said = " ".join(str(report).split())
    assert "in 8 of the replies, thinking used up --max-tokens 16" in said and "were cut off at" not in said
    assert report.results[0].cost.reasoning_tokens == 128 and "quiz_peap 100 96 11 11 11" in said
    assert "62.5 3 rows left out" in said and '--request reasoning_effort="low"' in said


def test_runs_that_differ_in_a_request_are_told_apart(write):
    report = pixelworld.report(write(TEXT, PEAP), write(replace(TEXT, request={"temperature": 1}), SEMI, name="hot"))
    assert report.summary.models == ["m", "m (run 2: hot)"] and "they differ in --request" in str(report)


def test_second_figures_are_shown(write):
    report = pixelworld.report(
        write(TEXT, meta={"metric": "span"}, row={"answers": ["red car"]}, reply={"response": "car"})
    )
    assert "em f1 quiz_text 0.00 66.67" in " ".join(str(report).split())


def test_an_older_run_is_said_to_be_graded_anew(write):
    assert "graded anew" not in str(pixelworld.report(write(TEXT)))
    report = pixelworld.report(write(TEXT, scorer=None))
    stored = runs.read_report(report.out)
    assert (stored["scorer_version"], stored["pixelworld_version"]) == (SCORER_VERSION, pixelworld.__version__)
    assert "version 1 of the scorer, and was graded anew" in str(report)


def test_an_older_verdict_on_code_stands_only_for_the_same_program_and_until_code_is_run(write, monkeypatch):
    response = "```python\ndef f():\n    return 1\n```"
    run = write(TEXT, meta={"metric": "python", "tests": ["assert f() == 1"]}, reply={"response": response})
    kept = run / "quiz_text" / CODE_GRADES

    def old_verdict(program):
        lines = ({"id": str(n), "response": response, "grade": {"extracted": program, "score": 0.0}} for n in range(8))
        journal.replace(kept, map(json.dumps, lines))
        return pixelworld.report(run)

    assert old_verdict("another program").scores == {"quiz_text": None}
    row = next(journal.read(run / "quiz_text" / ROWS))
    report = old_verdict(pixelworld.grade(row, response).extracted)
    assert report.scores == {"quiz_text": 0} and "another version of the scorer" in str(report)

    def grade_many(fresh, run_code):
        first = pixelworld.grade(row, response)
        return [replace(first, failed=True) if one["id"] == "0" else replace(first, score=1.0) for one, _ in fresh]

    monkeypatch.setattr("pixelworld.evaluation.report.columns.grade_many", grade_many)
    report = pixelworld.report(run, run_code=True)
    assert report.scores == {"quiz_text": 1} and report.results[0].ungraded == 1 and "1 not graded" in str(report)
    assert [one["id"] for one in journal.read(kept) if "scorer_version" not in one] == ["0"]


def test_the_function_is_quiet_and_its_result_shows_itself(write, capsys):
    run = write(TEXT, model="<b>")
    report = pixelworld.report([str(run)], out=run / "elsewhere")
    assert capsys.readouterr() == ("", "") and all(path.parent.name == "elsewhere" for path in report.files)
    assert report._repr_html_().startswith("<iframe sandbox") and report._repr_html_().count("<") == 2
    for runs_given in ([], "", 3):
        with pytest.raises(pixelworld.PixelWorldError, match="folder"):
            pixelworld.report(runs_given)


def test_ways_that_all_results_share_are_named_once_and_stay_in_the_data(write):
    arms = [replace(arm, likelihood=True, dtype="bfloat16") for arm in (TEXT, SEMI, replace(SEMI, fast=True))]
    report = pixelworld.report(write(*arms))
    assert str(report).count("+likelihood+bfloat16") == 1 and "quiz: semi -> semi+fast" in str(report)
    assert list(report.scores) == [arm.name for arm in arms]
    assert all(arms[2].name in (report.out / name).read_text() for name in ("report.csv", "report.json"))
