import json
import re
import shutil
import subprocess
import sys
import threading

import pytest

import pixelworld
from pixelworld.files import claim
from pixelworld.release.reader import Release
from pixelworld.scoring.grading import Grade
from support import runs
from support.model_server import ModelServer, completion, failure
from support.runs import SUMS, adder, comparison, number, read_lines, read_report, rows_by_request

quiz, evaluate, no_charts = runs.quiz, runs.evaluate, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")


@pytest.fixture
def find(quiz):
    return rows_by_request(quiz, "sums_text", "sums_peap", "sums_cot_peap", "sums_clean_peap")


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


def test_one_command_gives_the_gap_and_its_uncertainty(evaluate, find, run):
    done = evaluate(adder(find, lambda row: number(row) < 6), "sums")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("48 requests to scripted\n")
    assert re.search(r"100.0 +75.0 +-25.0", done.stdout)
    found = comparison(read_report(run), "modality", "sums_peap")["overall"]
    assert [found[name] for name in ("rows", "gap", "lost", "won", "agreement")] == [24, -0.25, 6, 0, 0.75]
    assert found["p"] == pytest.approx(2 / 2**6) and -0.5 < found["interval"][0] < -0.25 < found["interval"][1] < 0
    replies = read_lines(run / "sums_peap" / "replies.jsonl")
    assert len(replies) == 2 * SUMS
    assert all(one["seconds"] > 0 and (one["prompt_tokens"], one["completion_tokens"]) == (107, 2) for one in replies)


def test_requests_are_concurrent(evaluate):
    together = threading.Barrier(4, timeout=60)
    done = evaluate(lambda call: str(together.wait()), "sums_odd_text", "--concurrency", 4)
    assert done.returncode == 0 and len(done.calls) == SUMS


def test_a_sample_is_the_same_in_every_config_and_grows_without_asking_twice(evaluate, find, run):
    configs = ["sums_text", "sums_peap", "sums_cot_peap", "sums_clean_peap"]
    first = evaluate(adder(find), *configs, "--limit", 2)
    ids = [{reply["id"] for reply in read_lines(run / name / "replies.jsonl")} for name in configs]
    assert len(ids[0]) == 4 and ids == ids[:1] * 4 and "--limit 2" in first.stdout
    assert len(evaluate(adder(find), "sums_odd_text").calls) == SUMS - 2
    assert len(evaluate(adder(find), "sums_text").calls) == SUMS - 2
    again = evaluate(adder(find), "sums_text", "sums_odd_text")
    assert again.calls == [] and again.stdout.startswith("0 requests")
    assert [result["caveats"] for result in read_report(run)["results"]] == [[], *[["limited"]] * 3]


def test_a_failed_request_is_not_wrong_and_is_asked_again(evaluate, find, run):
    def flaky(call):
        return failure(503, "busy") if call.images() and number(find(call)) < 3 else adder(find)(call)

    done = evaluate(flaky, "sums")
    assert done.returncode == 1 and "3 of the requests failed" in done.stderr and "Partial" in done.stdout
    report = read_report(run)
    peap = report["results"][1]
    assert (peap["overall"]["score"], peap["answered"], peap["failed"], peap["partial"]) == (1, 21, 3, True)
    assert comparison(report, "modality", "sums_peap")["overall"]["rows"] == 21

    done = evaluate(adder(find), "sums")
    assert done.returncode == 0 and sorted(number(find(call)) for call in done.calls) == [0, 1, 2]
    assert "Partial" not in done.stdout


def test_hopeless_rows_stop_a_run_and_then_wait_for_the_others(evaluate, find, run):
    hopeless = set()

    def script(call):
        if len(hopeless) < 20:
            hopeless.add(call.text())
        return failure(400, "too long") if call.text() in hopeless else adder(find)(call)

    done = evaluate(script, "sums_text", "--concurrency", 1)
    assert (done.returncode, len(done.calls)) == (1, 20) and "too long" in done.stderr
    evaluate(script, "sums_text", "--concurrency", 1)
    assert len(read_lines(run / "sums_text" / "replies.jsonl")) == 4


def test_a_permanent_failure_stops_at_once_and_binds_the_folder_to_nothing(evaluate, find):
    done = evaluate(lambda call: failure(404, "no such model"), "sums", "--concurrency", 2, model="misspelt")
    assert done.returncode == 1 and len(done.calls) <= 2 and "Check --model" in done.stderr
    assert evaluate(adder(find), "sums", "--limit", 1, "--max-tokens", 5).returncode == 0


def test_a_killed_run_resumes_past_a_torn_line(evaluate, quiz, find, run):
    def fatal(call):
        if call.number == 5:
            process.kill()
            process.wait()
        return adder(find)(call)

    with ModelServer(fatal) as server:
        options = ["--model", "scripted", "--base-url", server.url, "--out", run, "--concurrency", "1"]
        process = subprocess.Popen([sys.executable, "-m", "pixelworld", "evaluate", quiz, "sums_odd_text", *options])
        assert process.wait() == -9
    path = run / "sums_text" / "replies.jsonl"
    assert len(read_lines(path)) == 5
    path.write_bytes(path.read_bytes()[:-20])

    done = evaluate(adder(find), "sums_odd_text")
    assert len(done.calls) == SUMS - 4
    assert len([json.loads(line) for line in path.read_text().splitlines()]) == SUMS
    assert not {call.text() for call in done.calls} & {call.text() for call in server.calls[:4]}
    [result] = read_report(run)["results"]
    assert (result["answered"], result["caveats"]) == (SUMS, ["1 of 2 subsets"])


def test_a_run_refuses_to_mix(evaluate, quiz, find, run, tmp_path):
    evaluate(adder(find), "sums_peap", "--limit", 1)
    before = {path: path.read_bytes() for path in run.rglob("*.json*")}
    other = tmp_path / "other"
    runs.render(quiz.with_name("quiz-source") / "tasks.py", other, "--seed", "1")
    (tmp_path / "prompt.txt").write_text("Be kind.")
    refusals = {
        "another model": evaluate(adder(find), "sums_text", model="another"),
        "another release": evaluate(adder(find), "sums_text", release=other),
        "--max-tokens 2048": evaluate(adder(find), "sums_peap", "--max-tokens", 9),
        "no --system-prompt": evaluate(adder(find), "sums_peap", "--system-prompt", tmp_path / "prompt.txt"),
    }
    with claim(run, "run", "run.json"):
        refusals["another run is writing"] = evaluate(adder(find), "sums_peap")
    for words, done in refusals.items():
        assert (done.returncode, done.calls) == (2, []) and words in done.stderr
    assert before == {path: path.read_bytes() for path in run.rglob("*.json*")}

    moved = shutil.copytree(quiz, tmp_path / "moved")
    assert len(evaluate(adder(find), "sums_peap", "--limit", 2, release=moved).calls) == 2


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["sums_pep"], "sums_peap"),
        (["sums", "--fast"], "a server cannot"),
        (["sums", "--batch-size", 2], "--batch-size"),
        (["sums", "--tools", "--transcribe"], "not allowed with"),
        (["sums", "--system-prompt", "absent.txt"], "UTF-8 text file"),
        (["sums_text", "dots_semi", "--transcribe"], "no page drawn from its text"),
    ],
)
def test_wrong_usage_asks_nothing(evaluate, args, words):
    done = evaluate(lambda call: "", *args)
    assert (done.returncode, done.calls) == (2, []) and words in done.stderr


def test_a_folder_of_other_things_is_left_alone(evaluate, run):
    run.mkdir()
    (run / "thesis.tex").write_text("mine")
    assert evaluate(lambda call: "", "sums").returncode == 2
    assert [path.name for path in run.iterdir()] == ["thesis.tex"]


def test_keys_reach_no_output_and_no_file(cli, quiz, run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-in-the-environment")

    def echo(call):
        said = f"{call.headers['Authorization']} {call.path}"
        return failure(500, said) if call.number % 2 else said

    with ModelServer(echo) as server:
        url = f"{server.url}?key=secret-in-the-address"
        done = cli("evaluate", quiz, "sums", "--limit=2", "--retries=0", "--model=m", "--base-url", url, "--out", run)
    misspelt = cli("evaluate", quiz, "sums", "--model=m", "--base-url", url.removeprefix("http://"), "--out", run)
    written = [path.read_text() for path in run.rglob("*") if path.is_file()]
    everything = "".join([done.stdout, done.stderr, misspelt.stderr, *written])
    assert misspelt.returncode == 2 and "[hidden]" in everything and "secret-in" not in everything


def test_cut_off_and_sampled_replies_are_said_in_the_report(evaluate):
    def script(call):
        return failure(400, "temperature") if "temperature" in call.body else completion("Well", finish="length")

    done = evaluate(script, "sums_text", "--limit", 1, "--max-tokens", 3)
    assert "2 of the replies were cut off at --max-tokens 3" in done.stdout and "not greedy" in done.stdout
    assert done.stderr.count("not greedy") == 1


def test_the_transcription_control_tells_misreading_from_bad_reasoning(evaluate, find, run):
    def reader(call):
        row = find(call)
        return row["text"].replace("100", "101") if number(row) in (0, 20) else row["text"]

    evaluate(adder(find, lambda row: number(row) < 3), "sums")
    done = evaluate(reader, "sums", "dots_semi", "--transcribe")
    assert len(done.calls) == 2 * SUMS and all("Transcribe" in call.text() for call in done.calls)
    [reading] = read_report(run)["readings"]
    assert (reading["exact"], reading["lost_and_misread"], reading["lost_but_read"]) == (22, 1, 2)
    assert reading["cer"] == pytest.approx((1 / 26 + 1 / 27) / 24)


def test_a_model_that_knows_every_target_scores_full_marks_on_every_task(evaluate, sample_release, run):
    release = Release.open(sample_release)
    other_targets = ("mbpp", "humaneval", "tablebench")
    names = [name for name in release.config_names(subsets=False) if not name.startswith(other_targets)]
    rows = {
        (row["prompt"], *(image["bytes"] for image in row["images"])): row["target"]
        for name in names
        for row in release.rows(name)
    }
    done = evaluate(lambda call: rows[call.text(), *call.images()], *names, "--limit", 1, release=sample_release)
    assert done.returncode == 0 and "Sample data" in done.stdout
    results = read_report(run)["results"]
    assert len(results) == len(names) and all(result["sample"] for result in results)
    # A correlation of one row is undefined, and CRUXEval's inputs are scored only by running them.
    others = {(name, s["score"]) for one in results for name, s in one["subsets"].items() if s["score"] != 1}
    assert {one for one in others if one[0] not in ("cola", "stsb")} == {("input", None)}
    multirc = list(release.rows("superglue_multirc_peap"))
    asked = {row["id"] for row in read_lines(run / "superglue_peap" / "rows.jsonl")}
    [group] = {json.dumps(json.loads(row["meta"])["group"]) for row in multirc if row["id"] in asked}
    assert all(row["id"] in asked for row in multirc if json.dumps(json.loads(row["meta"])["group"]) == group)


def test_code_runs_only_on_request_and_its_verdicts_are_kept(evaluate, cli, sample_release, run):
    find = rows_by_request(sample_release, "mbpp_text")
    done = evaluate(lambda call: find(call)["target"], "mbpp_text", "--limit", 1, release=sample_release)
    assert "--run-code" in done.stdout and read_report(run)["results"][0]["overall"]["score"] is None
    for flags in (["--run-code"], []):
        assert cli("report", run, *flags).returncode == 0
        assert read_report(run)["results"][0]["overall"]["score"] == 1


def test_code_that_lacked_a_package_is_noted_and_run_again(evaluate, cli, sample_release, run):
    find = rows_by_request(sample_release, "mbpp_text")
    options = ["mbpp_text", "--limit", 1, "--run-code"]
    done = evaluate(lambda call: "```python\nimport not_installed\n```", *options, release=sample_release)
    assert "'not_installed' is not installed" in done.stdout
    assert "'not_installed' is not installed" in cli("report", run).stdout

    # As if the package had been installed since: the same kept failure, of a program that now passes.
    targets = {row["id"]: row["target"] for row in map(find, done.calls)}
    for path in (run / "mbpp_text" / name for name in ("replies.jsonl", "code-grades.jsonl")):
        path.write_text("".join(json.dumps({**one, "response": targets[one["id"]]}) + "\n" for one in read_lines(path)))
    for flags, score in (([], 0), (["--run-code"], 1)):
        assert ("is not installed" in cli("report", run, *flags).stdout) == (score == 0)
        assert read_report(run)["results"][0]["overall"]["score"] == score


def test_an_absent_subset_and_a_short_source_are_stated_beside_the_score(evaluate, cli, quiz, find, tmp_path):
    path = shutil.copytree(quiz, tmp_path / "release") / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["configs"]["sums_text"]["absent"] = ["prime/test"]
    for section in manifest["configs"]["sums_text"]["sections"]:
        section.update(source_rows=12, expected_rows=1730)
    path.write_text(json.dumps(manifest))
    said = evaluate(adder(find), "sums_text", release=path.parent).stdout
    short = "/test has 12 rows in the source, where 1,730 were expected"
    assert all(text in said for text in ("without prime", "unexpected row count", short)) and "/train" not in said
    row = next(Release.open(path.parent).rows("sums_text"))
    (tmp_path / "replies.jsonl").write_text(json.dumps({"id": row["id"], "response": "1"}))
    scored = cli("score", path.parent, "sums_text", tmp_path / "replies.jsonl")
    assert short in scored.stdout + scored.stderr


def test_rows_without_gold_can_only_be_transcribed(evaluate, cli, tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"text": "Buy milk."}\n')
    release = tmp_path / "release"
    assert cli("convert", tmp_path / "notes.jsonl", "--name", "notes", "--out", release, "--workers", 1).returncode == 0
    done = evaluate(lambda call: "Buy milk.", "notes", release=release)
    assert (done.returncode, done.calls) == (2, []) and "--answer-column" in done.stderr
    assert evaluate(lambda call: "Buy milk.", "notes", "--transcribe", release=release).returncode == 0
    assert read_report(tmp_path / "run")["readings"][0]["exact"] == 1


def test_a_reply_that_this_machine_failed_to_grade_fails_the_command(evaluate, find, monkeypatch):
    with monkeypatch.context() as patched:
        failed = Grade(None, None, detail="not scored: no memory", failed=True)
        patched.setattr("pixelworld.evaluation.report.grades.grade_many", lambda fresh, *options: [failed] * len(fresh))
        done = evaluate(adder(find), "sums_odd_text", "--limit", 2)
    assert done.returncode == 1 and "failed to grade 2" in done.stderr and "no memory" in done.stdout
    again = evaluate(adder(find), "sums_odd_text", "--limit", 2)
    assert again.returncode == 0 and again.calls == []


def test_train_rows_without_gold_are_asked_for_their_replies_alone(evaluate, cli, tmp_path, run):
    (tmp_path / "notes.jsonl").write_text('{"text": "Buy milk."}\n')
    release = tmp_path / "release"
    cli("convert", tmp_path / "notes.jsonl", "--name", "notes", "--split", "train", "--out", release, "--workers", 1)
    done = evaluate(lambda call: "Which kind?", "notes_text", "--split", "train", release=release)
    assert done.returncode == 0 and "--targets-from" in done.stdout and not (run / "report.json").exists()
    assert read_lines(run / "notes_text+train" / "replies.jsonl")[0]["response"] == "Which kind?"


def test_a_dry_run_sends_and_writes_nothing_and_counts_what_is_left(evaluate, quiz, find, run):
    def dry():
        with ModelServer(None) as server:
            prices = {"input_price": 2.0, "output_price": 10}
            done = pixelworld.evaluate(
                quiz, "sums", model="gpt-4o", base_url=server.url, out=run, max_tokens=50, dry_run=True, **prices
            )
        assert server.calls == server.probes == []
        return done.outcome

    whole = dry()
    pages = [row["images"] for row in Release.open(quiz).rows("sums_peap")]
    assert not run.exists() and (whole.requests, whole.reply_tokens) == (4 * SUMS, 4 * SUMS * 50)
    assert whole.image_tokens == sum(pixelworld.image_tokens(images, "gpt-4o") for images in pages)
    assert whole.prompt_cost == (whole.text_tokens + whole.image_tokens) * 2 / 1e6 and whole.reply_cost == 0.024
    evaluate(adder(find), "sums_peap", "--max-tokens", 50, model="gpt-4o")
    assert (dry().requests, dry().image_tokens) == (2 * SUMS, 0) and "smallest gap" in str(whole)


def test_a_users_own_metric_gives_the_score(quiz, run):
    with ModelServer(lambda call: "four") as server:
        asking = {"model": "m", "base_url": server.url, "out": run, "limit": 2}
        with pytest.raises(pixelworld.PixelWorldError, match="no_such_module"):
            pixelworld.evaluate(quiz, "sums_odd_text", metric="no_such_module:metric", **asking)
        assert server.calls == []
        done = pixelworld.evaluate(quiz, "sums_odd_text", metric=lambda row, reply: len(reply) / 10, **asking)
    assert done.report.scores == {"sums_text": pytest.approx(0.4)}


def test_an_edited_report_in_the_run_stops_the_command_before_it_asks(evaluate, find, run):
    evaluate(adder(find), "sums_odd_text", "--limit", 1)
    (run / "report.md").write_text("My notes")
    done = evaluate(adder(find), "sums_odd_text")
    assert (done.returncode, done.calls, (run / "report.md").read_text()) == (2, [], "My notes")


def test_mmlu_pro_is_asked_with_worked_examples(evaluate, tmp_path):
    runs.render("mmlu_pro", tmp_path / "release", "--source=sample", "--splits=test,train", "--limit=1")
    done = evaluate(lambda call: "A", "mmlu_pro_text", "--shots", 1, release=tmp_path / "release")
    assert done.returncode == 0 and all(call.replies == 1 and "Answer:" in call.text(1) for call in done.calls)
