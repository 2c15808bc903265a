"""Tasks of lm-evaluation-harness, against the harness's own evaluation of the same replies."""

import csv
import json
import random
import subprocess
import sys
from pathlib import Path

import lm_eval
import pytest
import yaml
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager

import pixelworld
from pixelworld.errors import SourceError, UsageError
from pixelworld.release.reader import Release
from pixelworld.tasks.lm_eval import _compiling_once, _loading_from
from support.task_data import write
from support.tiny_models import save_tiny_model

CAPITALS = {
    "task": "capitals",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": "capitals.jsonl"}},
    "test_split": "test",
    "doc_to_text": "Q: {{question}}\nA:",
    "doc_to_target": "city",
    "metric_list": [{"metric": "exact_match", "ignore_case": True}],
    "metadata": {"version": 7},
}


class Scripted(LM):
    """Answers by a function of the request, and keeps the prompts."""

    def __init__(self, answer):
        super().__init__()
        self.answer, self.prompts = answer, []

    def generate_until(self, requests):
        self.prompts += [request.args[0] for request in requests]
        return [self.answer(request.args[0]) for request in requests]

    def loglikelihood(self, requests):
        self.prompts += [request.args[0] for request in requests if request.idx == 0]
        return [(self.answer(request.args[0], request.args[1][1:]), False) for request in requests]

    def loglikelihood_rolling(self, requests):
        raise NotImplementedError


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def manager(monkeypatch):
    """The harness with three of its families alone, since indexing them all is slow."""
    folders = [Path(lm_eval.tasks.__file__).parent / name for name in ("gsm8k", "arc", "mmlu/default")]
    manager = TaskManager(include_path=folders, include_defaults=False)
    monkeypatch.setattr("lm_eval.tasks.TaskManager", lambda: manager)
    return manager


def render(spec, name, **settings):
    pixelworld.render([f"lm-eval:{spec}"], out="out", style="clean", workers=1, **settings)
    return list(Release.open("out").rows(f"lm_eval_{name}_text"))


def own_task(tmp_path, **changes):
    cities = {"Peru": "Lima", "Norway": "Oslo"}
    write(tmp_path / "capitals.jsonl", [{"question": f"Capital of {k}?", "city": v} for k, v in cities.items()])
    (tmp_path / "capitals.yaml").write_text(yaml.safe_dump(CAPITALS | changes))
    return "capitals.yaml"


def harness_samples(name, model, rows, manager, hub):
    """The harness's verdicts, in the order of the rows. It draws examples as it goes, so it is asked every row."""
    with _loading_from(hub), _compiling_once():
        results = lm_eval.simple_evaluate(model, tasks=[name], task_manager=manager, bootstrap_iters=0)
    assert [model.prompts[int(row["source_id"])] for row in rows] == [row["prompt"] for row in rows]
    return [results["samples"][name][int(row["source_id"])] for row in rows]


def test_gsm8k_has_the_harnesss_prompts_and_its_score_as_official(shared_data, manager):
    rows = render("gsm8k", "gsm8k", source=shared_data / "hub", limit=40)
    forms = ["So it is {0}.\n#### {0}", "The answer is {0}.", "#### {0}1", "#### {0}."]
    replies = {row["prompt"]: forms[place % 4].format(row["answer"]) for place, row in enumerate(rows)}
    samples = harness_samples("gsm8k", Scripted(lambda text: replies.get(text, "")), rows, manager, shared_data / "hub")
    grades = [pixelworld.grade(row, replies[row["prompt"]]) for row in rows]
    assert [grade.metrics["official"] for grade in grades] == [sample["exact_match"] for sample in samples]
    assert (sum(grade.metrics["official"] for grade in grades), sum(grade.score for grade in grades)) == (20, 30)


@pytest.mark.parametrize("name", ["arc_challenge", "mmlu_anatomy"])
def test_the_likeliest_choice_gets_the_harnesss_verdict(shared_data, manager, name):
    def likelihood(prompt, choice):
        return -random.Random(prompt + choice).random() * len(choice)

    rows = render(name, name, source=shared_data / "hub", limit=100)
    samples = harness_samples(name, Scripted(likelihood), rows, manager, shared_data / "hub")
    for row, sample in zip(rows, samples, strict=True):
        best = max(row["choices"], key=lambda choice, row=row: likelihood(row["prompt"], choice))
        assert pixelworld.grade(row, best).score == sample["acc"], row["id"]
    assert 5 < sum(sample["acc"] for sample in samples) < 50
    assert ("needs_likelihood" in json.loads(rows[0]["meta"])) == (name == "arc_challenge")


def test_a_models_likelihoods_give_the_harnesss_acc_and_acc_norm(shared_data, manager, tmp_path):
    rows, config = render("arc_easy", "arc_easy", source=shared_data / "hub", limit=20), "lm_eval_arc_easy_text"
    model = save_tiny_model("qwen2_5_vl", tmp_path / "model")
    pixelworld.evaluate("out", config, model=model, likelihood=True, out="run")
    replies = map(json.loads, Path(f"run/{config}+likelihood/replies.jsonl").read_text().splitlines())
    by_id = {reply["id"]: reply["log_likelihoods"] for reply in replies}
    saved = {(row["prompt"], choice): value for row in rows for choice, value in by_id[row["id"]].items()}
    samples = harness_samples("arc_easy", Scripted(lambda *key: saved.get(key, 0)), rows, manager, shared_data / "hub")
    theirs = [sum(sample[metric] for sample in samples) / len(rows) for metric in ("acc", "acc_norm")]
    ours = next(csv.DictReader(Path("run/report.csv").read_text().splitlines()))
    assert [float(ours["score"]), float(ours["acc_norm"])] == pytest.approx(theirs) and theirs[0] != theirs[1]


def test_cot_lists_the_choices_that_the_harness_hides(tmp_path):
    spec = own_task(tmp_path, output_type="multiple_choice", doc_to_choice=["Oslo", "Lima"], metric_list=None)
    row = render(spec, "capitals_cot", prompt="cot")[0]
    assert row["prompt"].startswith("Q: Capital of Peru?\nA. Oslo\nB. Lima\nThink step by step")
    assert row["answer"] == "B"


def test_a_local_task_records_its_versions_and_scores_without_the_harness(tmp_path):
    rows = render(own_task(tmp_path), "capitals")
    assert [(row["prompt"], row["answer"]) for row in rows][1] == ("Q: Capital of Norway?\nA:", "Oslo")
    assert Release.open("out").manifest.tasks["lm_eval_capitals"].versions == {
        "lm-eval": lm_eval.__version__,
        "capitals": "7",
    }
    write(tmp_path / "replies.jsonl", [{"id": row["id"], "response": "lima"} for row in rows])
    program = "import sys; sys.modules['lm_eval'] = None; from pixelworld.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "score", "out", "lm_eval_capitals_text", "replies.jsonl"]
    assert "50.0" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_members_of_a_group_are_subsets(tmp_path):
    own_task(tmp_path)
    members = [CAPITALS | {"task": name} for name in ("north", "South-2")]
    (tmp_path / "group.yaml").write_text(yaml.safe_dump({"group": "world", "task": members}))
    assert {row["subset"] for row in render("group.yaml", "world")} == {"north", "south_2"}


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"output_type": "loglikelihood_rolling"}, "loglikelihood_rolling"),
        ({"metric_list": [{"metric": "bleu"}]}, "bleu"),
        ({"filter_list": [{"name": "vote", "filter": [{"function": "majority_vote"}]}]}, "majority_vote"),
        ({"process_results": "own"}, "process_results"),
    ],
)
def test_what_we_cannot_reproduce_is_refused_by_name(tmp_path, changes, named):
    with pytest.raises(UsageError, match=named):
        render(own_task(tmp_path, **changes), "capitals")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"doc_to_text": "{{absent}}"}, "absent"), ({"dataset_path": "acme/gone"}, "has no folder acme/gone")],
)
def test_a_task_that_does_not_load_names_the_cause(tmp_path, changes, cause):
    with pytest.raises(SourceError, match=cause):
        render(own_task(tmp_path, **changes), "capitals", source=tmp_path)
