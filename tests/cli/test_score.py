import gzip
import json
from dataclasses import replace

import pytest

from pixelworld.evaluation.score import score as score_file
from pixelworld.release.reader import Release


@pytest.fixture
def lines(sample_release):
    def targets(config):
        rows = Release.open(sample_release).rows(config, columns=["id", "target"])
        return [json.dumps({"id": row["id"], "response": row["target"]}).encode() for row in rows]

    return targets


@pytest.fixture
def score(cli, sample_release, tmp_path):
    def run(config, lines, *flags):
        (tmp_path / "replies.jsonl").write_bytes(b"\n".join(lines))
        return cli("score", sample_release, config, tmp_path / "replies.jsonl", *flags)

    return run


def reply(line, response):
    return json.dumps({**json.loads(line), "response": response}).encode()


def test_a_whole_run(score, lines):
    done = score("glue_peap", lines("glue_peap"))
    assert (done.returncode, done.stderr) == (0, "")
    assert "accuracy 100.00, f1 100.00" in done.stdout
    assert done.stdout.splitlines()[-2].split()[:3] == ["glue_peap", "(sample)", "100.00"]
    assert "not a benchmark result" in done.stdout


def test_faults_are_reported_by_line_and_the_rest_is_scored(score, lines):
    first, second, third, *rest = lines("gsm8k_text")
    faulty = [
        b"\xef\xbb\xbf" + reply(first, "") + b"\r",
        b"",
        first,
        b'{"id": "other", "response": "1"}',
        second[:-9],
        reply(second, None),
        b"[1]",
        b"\xff",
        b'{"response": "1"}',
        third,
    ]
    done = score("gsm8k_text", faulty, "--json")
    result = json.loads(done.stdout)
    kinds = {problem["line"]: problem["kind"] for problem in result["problems"]}
    assert kinds == {3: "duplicate", 4: "unknown", **dict.fromkeys(range(5, 10), "broken")}
    assert all(f"line {line}:" in done.stderr for line in kinds)
    assert result["missing"] == [json.loads(line)["id"] for line in (second, *rest)]
    assert result["missing"][0] in done.stderr
    assert (result["score"], result["unanswered_share"], result["partial"], result["sample"]) == (0.5, 0.5, True, True)
    assert "(sample, partial)" in score("gsm8k_text", faulty).stdout


def test_all_rows_of_a_limited_release_are_not_partial(cli, tmp_path):
    release, path = tmp_path / "release", tmp_path / "replies.jsonl"
    done = cli("render", "--tasks", "gsm8k", "--source", "sample", "--limit", 2, "--workers", 1, "--out", release)
    assert done.returncode == 0, done.stderr
    rows = Release.open(release).rows("gsm8k_text", columns=["id"])
    path.write_text("\n".join(json.dumps({"id": row["id"], "response": "1"}) for row in rows))
    table = cli("score", release, "gsm8k_text", path).stdout
    assert "(sample, limited)" in table and "partial" not in table.lower()
    result = json.loads(cli("score", release, "gsm8k_text", path, "--json").stdout)
    assert (result["partial"], result["limited"]) == (False, True)


def test_code_is_not_scored_without_the_flag(score, lines):
    result = json.loads(score("mbpp_peap", lines("mbpp_peap"), "--json").stdout)
    assert (result["score"], result["not_scored"], result["partial"]) == (None, result["rows"], True)
    table = score("tablebench_semi", lines("tablebench_semi")).stdout
    assert "not scored" in next(line for line in table.splitlines() if line.startswith("visualization"))
    assert "100.00" in next(line for line in table.splitlines() if line.startswith("tablebench_semi"))
    assert "--run-code" in table


def test_code_is_scored_with_the_flag(score, lines):
    first, second, *_ = lines("mbpp_peap")
    lacking = reply(second, "```python\nimport not_installed\n```")
    result = json.loads(score("mbpp_peap", [first, lacking], "--run-code", "--json").stdout)
    assert (result["score"], result["not_scored"]) == (0.5, 0)
    assert any("'not_installed' is not installed" in note for note in result["notes"])


def test_mvbench_averages_its_subsets_and_names_an_absent_one(sample_release, lines, tmp_path, monkeypatch):
    release = Release.open(sample_release)
    whole = release.config("mvbench_semi")
    kept = tuple(section for section in whole.sections if section.subset != "fine_grained_pose")
    config = replace(whole, sections=kept, absent=("fine_grained_pose/test",))
    release = replace(release, manifest=replace(release.manifest, configs={config.name: config}))
    wrong = f"/{kept[0].subset}/".encode()
    (tmp_path / "r").write_bytes(b"\n".join(reply(line, "") if wrong in line else line for line in lines(config.name)))
    monkeypatch.setattr(Release, "open", lambda path: release)
    result = score_file(sample_release, config.name, tmp_path / "r").to_dict()
    assert (len(result["subsets"]), result["score"]) == (19, pytest.approx(18 / 19))
    assert result["figures"]["recipe_acc"] == pytest.approx(1800 / 19)
    assert any("fine_grained_pose" in note for note in result["notes"])


def test_a_compressed_file(cli, sample_release, lines, tmp_path):
    path = tmp_path / "replies.jsonl.gz"
    path.write_bytes(gzip.compress(b"\n".join(lines("infovqa_semi"))))
    done = cli("score", sample_release, "infovqa_semi", path)
    assert all(one in done.stdout for one in (" anls 100.00", "recipe_acc 100.00", "recipe_anls 1.0000"))


def test_unusable_input_is_refused(cli, score, lines, sample_release, tmp_path):
    for done, message in (
        (score("gsm8k_text", []), "holds no reply"),
        (score("gsm8k_text", lines("arc_text")), "line 1: unknown id"),
        (score("gsm8k_txt", []), "gsm8k_text"),
        (cli("score", sample_release, "gsm8k_text", tmp_path / "absent"), "cannot read"),
        (cli("score", sample_release, "gsm8k_text", tmp_path), "cannot read"),
    ):
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr


def test_a_reply_that_never_closes_the_templates_thought_holds_no_answer(score, lines):
    cut_off, *others = lines("gsm8k_text")
    closed = [reply(line, "Hm.</think>" + json.loads(line)["response"]) for line in others]
    result = json.loads(score("gsm8k_text", [cut_off, *closed], "--json").stdout)
    assert (result["unanswered"], result["score"]) == (1, pytest.approx(len(closed) / (len(closed) + 1)))
    assert "cut off while thinking" in result["notes"][0]


def test_a_rows_language_reaches_the_grader(score, sample_release):
    rows = [row for row in Release.open(sample_release).rows("mgsm_de_text") if len(row["answer"]) <= 3]
    # In German this is a thousand times the gold, and in English it is the gold.
    replies = [json.dumps({"id": row["id"], "response": f"{row['answer']}.000"}).encode() for row in rows]
    assert json.loads(score("mgsm_de_text", replies, "--json").stdout)["score"] == 0


def test_the_score_comes_with_its_interval_its_rules_and_a_users_metric(score, lines):
    result = json.loads(score("arc_text", lines("arc_text"), "--json").stdout)
    assert 0 < result["interval"][0] < result["score"] == 1 and 0.15 < result["chance"] < 0.35
    assert sum(result["rules"].values()) == result["rows"]
    own = json.loads(score("arc_text", lines("arc_text"), "--json", "--metric", "operator:contains").stdout)
    assert (own["score"], own["metric"]) == (0, "contains")
