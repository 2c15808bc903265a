import csv
import json
from pathlib import Path

import pytest

from pixelworld.evaluation.study.file import StudyFile
from support import runs
from support.model_server import ModelServer

no_charts = runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")
EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"
TOP = 'tasks = ["gsm8k"]\nsource = "sample"\nlimit = 2\nworkers = 1\n'


def model(server, name="small", more=""):
    return f'[[models]]\nmodel = "org/{name}"\nbase_url = "{server.url}"\nretries = 0\n{more}\n'


@pytest.fixture
def study(cli, tmp_path):
    def run(text, *flags):
        (tmp_path / "study.toml").write_text(text)
        return cli("study", tmp_path / "study.toml", "--out", tmp_path / "out", *flags)

    return run


@pytest.fixture
def server():
    with ModelServer(lambda call: "Answer: 1") as running:
        yield running


def reported(tmp_path):
    results = json.loads((tmp_path / "out" / "report.json").read_text())["results"]
    return {(one["model"], one["config"]): one["answered"] for one in results}


def test_a_study_asks_everything_once_and_then_only_what_was_added(study, server, tmp_path):
    def asked(text, *flags):
        before = len(server.calls)
        done = study(text, *flags)
        assert done.returncode == 0, done.stderr
        return len(server.calls) - before

    top, small = f'{TOP}prompts = ["direct", "cot"]\n', model(server, more="parameters = 2e9")
    assert [asked(top + small), asked(top + small)] == [8, 0]
    both = small + model(server, "large", 'name = "Large"')
    assert asked(top + both) == 8
    assert asked(top + both, "--limit", 3) == 8
    assert len(reported(tmp_path)) == 8 and set(reported(tmp_path).values()) == {3}
    shrinking = study(top + both)
    assert shrinking.returncode == 2 and "--replace" in shrinking.stderr and set(reported(tmp_path).values()) == {3}
    assert asked(top.replace("limit = 2", "limit = 3").replace('"gsm8k"', '"gsm8k", "arc_easy"') + small) == 12
    assert sorted(path.name for path in (tmp_path / "out" / "runs").iterdir()) == ["Large", "org-small"]
    with (tmp_path / "out" / "summary.csv").open() as file:
        assert {row["model"] for row in csv.DictReader(file)} == {"org/small"}


def test_what_is_taken_out_of_the_file_leaves_the_report_and_keeps_its_replies(study, server, tmp_path):
    whole = TOP.replace('"gsm8k"', '"gsm8k", "arc"') + model(server) + model(server, more="prefill = true")
    assert study(whole).returncode == 0
    before, calls = reported(tmp_path), len(server.calls)
    assert before["org/small", "arc_peap+prefill"] == 4
    assert study(TOP.replace("gsm8k", "arc_easy") + model(server)).returncode == 0
    assert reported(tmp_path) == {("org/small", "arc_text"): 2, ("org/small", "arc_peap"): 2}
    assert study(whole).returncode == 0
    assert reported(tmp_path) == before and len(server.calls) == calls


def test_a_server_that_is_down_is_named_and_the_others_go_on(study, server, tmp_path, monkeypatch):
    with ModelServer(None) as down:
        pass
    done = study(TOP + model(down, "absent") + model(server))
    assert done.returncode == 1 and "org/absent: cannot reach the server" in done.stderr
    assert {name for name, _ in reported(tmp_path)} == {"org/small"}
    assert "not whole: org/absent" in (tmp_path / "out" / "summary.tex").read_text()


def test_a_task_that_cannot_be_built_is_named_once_and_in_the_report(study, server, tmp_path):
    (tmp_path / "copies").mkdir()
    done = study(TOP.replace('"gsm8k"', '"gsm8k", "lookup_small"').replace("sample", "copies") + model(server))
    assert done.returncode == 1 and "\n  gsm8k: " in done.stderr and "gsm8k: gsm8k" not in done.stderr
    assert "not whole: gsm8k" in (tmp_path / "out" / "report.md").read_text()


@pytest.mark.parametrize(
    ("other", "status"), [("", 2), ("transcribe_first = true", 2), ("prefill = true", 0), ("configs = 'arc'", 0)]
)
def test_one_question_cannot_have_two_token_limits(study, server, other, status):
    first = model(server, more="max_tokens = 16\nconfigs = 'gsm8k'")
    text = TOP.replace('"gsm8k"', '"gsm8k", "arc_easy"') + first + model(server, more=f"max_tokens = 32\n{other}")
    done = study(text, "--dry-run")
    assert done.returncode == status and ("models 1 and 2" in done.stderr) == bool(status)
    requests = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("  org/small")]
    assert requests == ([] if status else ["12" if "prefill" in other else "8"])


def test_one_model_asked_in_two_ways_has_one_run(study, server, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "from-the-environment")
    (tmp_path / "system.txt").write_text("Be brief.")
    own = 'system_prompt = "system.txt"\napi_key_env = "MY_KEY"\n'
    assert (
        study(TOP + model(server, more=own) + model(server, more=f'{own}configs = "*_peap"\nshots = 1')).returncode == 0
    )
    assert [config for _, config in reported(tmp_path)] == ["gsm8k_text", "gsm8k_peap", "gsm8k_peap+1-shot"]
    assert {(call.text(0), call.headers["Authorization"]) for call in server.calls} == {
        ("Be brief.", "Bearer from-the-environment")
    }


def test_a_dry_run_sends_nothing_and_prices_each_model(study, server, tmp_path):
    priced = model(server, "gpt-4o", "input_price = 2.5\noutput_price = 10\nmax_tokens = 100\napi_key_env = 'UNSET'")
    done = study(TOP + priced + model(server), "--dry-run")
    assert done.returncode == 0 and server.calls == server.probes == [] and not (tmp_path / "out" / "runs").exists()
    [line] = [line.split() for line in done.stdout.splitlines() if "org/gpt-4o" in line]
    requests, text, images, prompt_cost, reply_tokens, reply_cost = (float(cell.replace(",", "")) for cell in line[1:])
    assert (requests, reply_tokens, reply_cost) == (4, 400, 0.004) and images >= 2 * 255
    assert prompt_cost == pytest.approx((text + images) * 2.5 / 1e6, abs=1e-4)
    assert "smallest gap" in done.stdout and "org/small: its family is unknown" in done.stdout


@pytest.mark.parametrize(
    ("top", "own", "words"),
    [
        (TOP + 'promts = ["cot"]', "", "Did you mean prompts?"),
        (TOP + 'prompts = ["cot", "slow"]', "", "prompt is 'slow'"),
        (TOP + 'modalities = ["pixels"]', "", "Choose among text"),
        (TOP + 'style = "absent.toml"', "", "absent.toml"),
        (TOP + "max_tokens = 0", "", "model 1: max_tokens is 0"),
        (TOP + "[[renders]]\nstlye = 'clean'", "", "render 1: there is no setting stlye"),
        (TOP.replace("gsm8k", "gsm9k"), "", "gsm8k"),
        (TOP.replace("= 2", "= 0"), "", "limit is 0"),
        (TOP.replace("sample", "nowhere"), "", "nowhere"),
        ("", "", "names no task"),
        ("tasks = [", "", "not valid TOML"),
        (TOP, "max_token = 5", "model 2: there is no setting max_token. Did you mean max_tokens?"),
        (TOP, "max_tokens = 'many'", "model 2: max_tokens is 'many'"),
        (TOP, "prompts = ['cot']", "above the first [[models]]"),
        (TOP, "fast = true", "a server cannot"),
        (TOP, "name = 'org/small'", "taken for model 1"),
        (TOP, "api_key_env = 'NOT_SET_ANYWHERE'", "NOT_SET_ANYWHERE is not set"),
        (TOP, "api_key = 'hunter2-hunter2'", "api_key_env"),
        (TOP, "request = {extra_headers = {x-api-key = 'hunter2-hunter2'}}", "api_key_env"),
        (TOP, """request = 'extra_headers={"Authorization": "Bearer hunter2"}'""", "api_key_env"),
    ],
)
def test_a_fault_anywhere_in_the_file_is_refused_before_any_work(study, server, tmp_path, top, own, words):
    done = study(f"{top}\n{model(server)}{model(server, 'large', own)}")
    assert done.returncode == 2 and words in done.stderr and "hunter2" not in done.stderr
    assert server.calls == [] and not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["arc_text", "arc_easy_text", "arc_*text"])
def test_configs_are_named_with_their_subset_or_as_the_report_names_them(study, server, tmp_path, name):
    assert study(TOP.replace("gsm8k", "arc_easy") + model(server, more=f'configs = "{name}"')).returncode == 0
    assert reported(tmp_path) == {("org/small", "arc_text"): 2}


def test_configs_that_the_study_lacks_are_refused_before_any_model_is_asked(study, server):
    done = study(TOP + model(server) + model(server, "large", 'configs = "arc"'))
    assert (done.returncode, server.calls) == (2, []) and "gsm8k_peap" in done.stderr


def test_a_folder_of_other_things_is_left_alone(study, server, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "summary.tex").write_text("mine")
    assert study(TOP + model(server)).returncode == 2
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["summary.tex"]


@pytest.mark.parametrize(
    "path", sorted(EXAMPLES.glob("*/study.toml")) + sorted(EXAMPLES.glob("studies/*.toml")), ids=lambda path: path.stem
)
def test_the_studies_of_the_manual_are_valid(path, tmp_path):
    assert StudyFile.read(path, tmp_path).models


def test_run_code_scores_the_programs_that_a_first_run_saved(study, server, tmp_path):
    server.script = lambda call: "```python\ndef wrong():\n    return 1\n```"

    def score(*flags):
        assert study(TOP.replace("gsm8k", "mbpp") + 'modalities = "text"\n' + model(server), *flags).returncode == 0
        return json.loads((tmp_path / "out" / "report.json").read_text())["results"][0]["overall"]["score"]

    assert (score(), score("--run-code"), len(server.calls)) == (None, 0, 4)  # two rows of each of two subsets
