import csv
from dataclasses import replace

import pytest

import pixelworld
from pixelworld.evaluation.report import grades
from pixelworld.evaluation.report.examples import MAX_CHARACTERS, clipped
from pixelworld.evaluation.runs import journal
from pixelworld.evaluation.runs.folder import CODE_GRADES, REPLIES, ROWS
from pixelworld.scoring.version import SCORER_VERSION
from support import runs, written_runs
from support.written_runs import PEAP, SEMI, TEXT, WRONG, losing, write_lines

write, no_figures = written_runs.write, written_runs.no_figures
pytestmark = pytest.mark.usefixtures("no_figures")


def details(report):
    """The words of report.md, without the marks of its tables."""
    return " ".join((report.out / "report.md").read_text().replace("|", " ").replace("\\", "").split())


def compared(report, *kinds):
    found = (one for one in report.comparisons if one.kind in kinds)
    return {(one.base.config.removeprefix("quiz_"), one.other.config.removeprefix("quiz_")) for one in found}


def test_each_way_of_asking_meets_the_one_that_it_adds_least_to(write):
    ways = [{}, {"prefill": "Answer:"}, {"prefill": "Answer:", "shots": 3}, {"likelihood": True}, {"split": "train"}]
    others = [replace(SEMI, transcribe_first=True), replace(SEMI, shots=1), replace(PEAP, prefill="Answer:")]
    report = pixelworld.report(
        write(*(replace(condition, **way) for condition in (TEXT, SEMI) for way in ways), *others)
    )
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
    conditions = [TEXT, SEMI, replace(SEMI, fast=True), replace(SEMI, fast=True, prune_random=True)]
    conditions.append(replace(SEMI, fast=True, fast_encoder=True))
    report = pixelworld.report(write(*conditions, reply={"cpu_seconds": 2}))
    assert compared(report, "fast") == {("semi", "semi+fast"), ("semi", "semi+fast-encoder")}
    assert compared(report, "random") == {("semi", "semi+random"), ("semi+random", "semi+fast")}
    times = details(report).partition("Time and tokens")[2]
    assert "semi+random -> semi+fast" in times and "16.0 -> 16.0" in times


def test_twelve_styles_have_one_baseline_each(write):
    report = pixelworld.report(write(TEXT, *(replace(PEAP, variant=f"size{size}") for size in range(8, 20))))
    assert len(compared(report, "modality")) == 12 and len(report.comparisons) == 23
    assert {base for base, _ in compared(report, "style")} == {"size8_peap"}
    assert str(report).count("peap") == 12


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
        return own.image_tokens, own.text_tokens, "~200.0" in details(report)

    assert cost("qwen2.5-vl", prompt_tokens=70, image_tokens=64, text_tokens=6) == (8 * 64, 8 * 6, False)
    assert cost("qwen2.5-vl", prompt_tokens=230) == (8 * 200, 8 * 30, True)
    assert cost("qwen2.5-vl", prompt_tokens=90) == cost("unknown", prompt_tokens=230) == (None, None, False)


def test_thinking_budgets_requests_and_rows_left_out_are_told(write):
    condition = replace(
        PEAP, request={"reasoning_effort": "low"}, subsets={"main": replace(TEXT.subsets["main"], left_out=3)}
    )
    reply = {"response": "", "cut_off": True, "cut_off_thinking": True, "reasoning_tokens": 16}
    report = pixelworld.report(
        write(condition, reply=reply, row={"type_size": 11, "budget": {"budget": 100, "used": 96}})
    )
    said = details(report)
    assert "8 of the replies were cut off at --max-tokens 16, 8 of them while the model was still thinking" in said
    assert report.results[0].cost.reasoning_tokens == 128 and "quiz_peap 100 96 11 11 11" in said
    assert "62.5 3 rows left out" in said and '--request reasoning_effort="low"' in said


def test_runs_that_differ_in_a_request_are_told_apart(write):
    report = pixelworld.report(write(TEXT, PEAP), write(replace(TEXT, request={"temperature": 1}), SEMI, name="hot"))
    assert report.summary.models == ["m", "m (run 2: hot)"] and "differ in --request" in details(report)


def test_second_figures_are_shown(write):
    report = pixelworld.report(
        write(TEXT, meta={"metric": "span"}, row={"answers": ["red car"]}, reply={"response": "car"})
    )
    assert "Config em f1" in details(report) and "quiz_text 0.00 66.67" in details(report)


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
        write_lines(kept, lines)
        return pixelworld.report(run)

    assert old_verdict("another program").scores == {"quiz_text": None}
    row = next(journal.read(run / "quiz_text" / ROWS))
    report = old_verdict(pixelworld.grade(row, response).extracted)
    assert report.scores == {"quiz_text": 0} and "another version of the scorer" in str(report)

    def grade_many(fresh, *options):
        first = pixelworld.grade(row, response)
        return [replace(first, failed=True) if one["id"] == "0" else replace(first, score=1.0) for one, _ in fresh]

    monkeypatch.setattr(grades, "grade_many", grade_many)
    report = pixelworld.report(run, run_code=True)
    assert report.scores == {"quiz_text": 1} and report.results[0].ungraded == 1 and "1 not graded" in str(report)
    assert [one["id"] for one in journal.read(kept) if "scorer_version" not in one] == ["0"]


def test_the_function_is_quiet_and_its_result_shows_itself(write, capsys):
    run = write(TEXT, model="<b>")
    report = pixelworld.report([str(run)], out=run / "elsewhere")
    assert capsys.readouterr() == ("", "") and all(run / "elsewhere" in path.parents for path in report.files)
    assert report._repr_html_().startswith("<iframe sandbox") and report._repr_html_().count("<") == 2
    for runs_given in ([], "", 3):
        with pytest.raises(pixelworld.PixelWorldError, match="runs is"):
            pixelworld.report(runs_given)


def test_ways_that_all_results_share_are_named_once_and_stay_in_the_data(write):
    conditions = [
        replace(condition, likelihood=True, dtype="bfloat16") for condition in (TEXT, SEMI, replace(SEMI, fast=True))
    ]
    report = pixelworld.report(write(*conditions))
    assert str(report).count("+likelihood+bfloat16") == 1 and "quiz: semi -> semi+fast" in details(report)
    assert list(report.scores) == [condition.name for condition in conditions]
    assert all(conditions[2].name in (report.out / name).read_text() for name in ("report.csv", "report.json"))


def test_a_long_text_keeps_both_ends():
    shown = clipped("start" + "x" * 100_000 + "end")
    assert shown.startswith("start") and shown.endswith("end") and len(shown) < MAX_CHARACTERS + 100
    assert "96,008 characters are not shown" in shown


def test_replies_are_counted_by_the_rule_that_read_them(write):
    replies = ["Answer: A", "Answer: A", "A", ""]
    report = pixelworld.report(write(TEXT, rows=4, reply=lambda condition, n: {"response": replies[n]}))
    rules = report.results[0].rules
    assert list(rules.values()) == [2, 1, 1] and f"Config {' '.join(rules)}" in details(report)


def test_the_benchmarks_own_score_stands_beside_ours(write):
    row = {"answer": "-5", "answers": ["-5"], "choices": []}
    report = pixelworld.report(write(TEXT, PEAP, meta={"metric": "span"}, row=row, reply={"response": "Answer: 5"}))
    [line] = csv.DictReader((report.out / "summary.csv").read_text().splitlines())
    assert (line["pixels"], line["pixels_official"]) == ("0.0", "1.0") and "100.0 / 100.0" in str(report)


def test_always_abstaining_is_scored_where_the_task_allows_it(write):
    def row(condition, n):
        gold = "unanswerable" if n < 3 else "Paris"
        return {"answer": gold, "answers": [gold], "choices": []}

    report = pixelworld.report(write(TEXT, row=row, meta={"metric": "span", "abstain": "unanswerable"}))
    score = report.results[0].overall
    assert (score.abstain, score.majority) == (3 / 8, 5 / 8) and "Abstain" in str(report) and "37.5" in str(report)


def test_the_text_that_read_page_returned_is_in_the_cost(write):
    turns = [{"text": "call", "tool": "read_page", "result": "the page", "tokens": 40}, {"text": "Answer: A"}]
    report = pixelworld.report(write(replace(PEAP, tools=True), reply={"turns": turns, "prompt_tokens": 300}))
    [result] = report.results
    assert (result.cost.read_page_tokens, result.tools.pages_read) == (320, 8) and "40.0 300.0" in details(report)


def test_a_reply_is_graded_again_only_if_it_or_the_scorer_changes(write, monkeypatch):
    run, graded, grade_many = write(TEXT, PEAP, reply=losing(3)), [], grades.grade_many
    monkeypatch.setattr(grades, "grade_many", lambda fresh, *more: graded.extend(fresh) or grade_many(fresh, *more))
    first = pixelworld.report(run).summary
    assert pixelworld.report(run).summary == first and len(graded) == 16
    journal.Journal(run / "quiz_text" / REPLIES).add({"id": "0", "seconds": 1, **WRONG})
    assert pixelworld.report(run).scores["quiz_text"] == 7 / 8 and len(graded) == 17
    (run / "quiz_peap" / grades.GRADES).write_text("[")
    assert pixelworld.report(run).scores["quiz_peap"] == 5 / 8 and len(graded) == 25
    monkeypatch.setattr(grades, "SCORER_VERSION", SCORER_VERSION + 1)
    assert pixelworld.report(run).scores["quiz_peap"] == 5 / 8 and len(graded) == 41


def test_a_users_metric_is_named_and_its_grades_are_never_kept(write):
    run = write(TEXT, PEAP)
    for worth in (0.25, 0.5):
        report = pixelworld.report(run, metric=lambda row, reply, worth=worth: worth)
        assert set(report.scores.values()) == {worth}
    assert "scored by <lambda>" in (run / "summary.csv").read_text()
    assert set(pixelworld.report(run).scores.values()) == {1}


def test_two_runs_of_one_name_on_other_weights_are_two_models(write):
    report = pixelworld.report(write(TEXT, served_model="a"), write(PEAP, name="later", served_model="b"))
    assert report.summary.models == ["m", "m (run 2: later)"] and not report.comparisons
