import json
import pkgutil

import pytest
import yaml

from pixelworld.release.reader import Release


class Loader(yaml.SafeLoader):
    """Resolves `!function` as lmms-eval does."""


Loader.add_constructor("!function", lambda loader, node: pkgutil.resolve_name(node.value))


def totals(task, rows, replies):
    results = [task["process_results"](row, [reply]) for row, reply in zip(rows, replies, strict=True)]
    results = json.loads(json.dumps(results))
    return {one["metric"]: one["aggregation"]([row[one["metric"]] for row in results]) for one in task["metric_list"]}


@pytest.fixture
def written(cli, sample_release, tmp_path):
    def write(config, *flags):
        assert cli("harness", sample_release, config, "--out", tmp_path, *flags).returncode == 0
        task = yaml.load((tmp_path / f"pixelworld_{config}.yaml").read_text(), Loader)
        return task, list(Release.open(sample_release).rows(config))

    return write


def test_every_config_gets_a_task_but_those_that_need_code_run(cli, sample_release, tmp_path):
    done = cli("harness", sample_release, "--out", tmp_path)
    names = Release.open(sample_release).config_names()
    code = {
        name for name in names if name.startswith(("mbpp", "humaneval", "cruxeval_input", "tablebench_visualization"))
    }
    assert {path.stem for path in tmp_path.glob("*.yaml")} == {f"pixelworld_{name}" for name in set(names) - code}
    assert all(f"Left out {name}" in done.stdout for name in code)


def test_a_task_uses_our_measures(written):
    task, rows = written("glue_text")
    replies = ["" if row["subset"] == "cola" else row["target"] for row in rows]
    assert totals(task, rows, replies)["score"] == pytest.approx(8 / 9)
    assert "sample" in task["task_alias"]
    assert task["generation_kwargs"]["until"] == []


@pytest.mark.parametrize(
    ("config", "figures"),
    [
        ("xquad_semi", {"em", "f1", "official"}),
        ("tablebench_data_analysis_text", {"rouge_l", "official"}),
        ("mgsm_peap", set()),
    ],
)
def test_a_task_reports_the_figures_that_its_metric_has(written, config, figures):
    task, rows = written(config)
    result = totals(task, rows, [row["target"] for row in rows])
    assert {name for name, value in result.items() if value == 1} == {"score", *figures} and len(result) == 4 + len(
        figures
    )


def test_a_rows_language_decides_how_a_number_is_read(written):
    task, rows = written("mgsm_text")
    rows = {row["subset"]: row | {"answer": "70000", "answers": ["70000"]} for row in rows}
    assert [totals(task, [rows[language]], ["Answer: 70.000"])["score"] for language in ("de", "en")] == [1, 0]


@pytest.mark.parametrize("failure", ["[LMMS_EVAL_REQUEST_FAILED after 5 retries] 429", "[LMMS_EVAL_BUDGET_EXCEEDED]"])
def test_a_failed_request_is_no_wrong_answer(written, failure):
    task, rows = written("vstar_semi")
    result = totals(task, rows[:2], [rows[0]["target"], failure])
    assert (result["score"], result["recipe_acc"], result["failed_requests"]) == (1, 100, 1)


def test_a_cut_off_thought_is_no_answer_where_most_replies_show_that_the_template_opens_them(written):
    task, rows = written("gsm8k_text")
    first, second, guess = (row["target"] for row in rows[:3])
    assert totals(task, rows[:3], [f"Hm.</think>{first}", f"Hm.</think>{second}", guess])["score"] == 2 / 3
    assert totals(task, rows[:3], [f"Hm.</think>{first}", second, guess])["score"] == 1


def test_code_runs_only_with_the_flag(cli, written, sample_release, tmp_path):
    done = cli("harness", sample_release, "mbpp_text", "--out", tmp_path / "none")
    assert (done.returncode, "--run-code" in done.stderr, (tmp_path / "none").exists()) == (2, True, False)
    task, rows = written("mbpp_text", "--run-code")
    assert totals(task, rows[:1], [rows[0]["target"]])["score"] == 1


def test_only_its_own_task_files_are_replaced(cli, sample_release, tmp_path):
    for config in ("gsm8k_text", "gsm8k_peap", "gsm8k_text"):
        assert cli("harness", sample_release, config, "--out", tmp_path).returncode == 0
    edited = tmp_path / "pixelworld_gsm8k_peap.yaml"
    edited.write_text(mine := edited.read_text() + "# mine\n")
    done = cli("harness", sample_release, "gsm8k_peap", "--out", tmp_path)
    assert (done.returncode, "in the way" in done.stderr, edited.read_text()) == (2, True, mine)
