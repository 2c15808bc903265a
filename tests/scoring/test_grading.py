import json

import pytest

from pixelworld import grade
from pixelworld.errors import UsageError
from pixelworld.release.reader import Release
from pixelworld.scoring.grading import CODE_METRICS, COLUMNS, grade_many, grade_transcript, read_meta
from pixelworld.scoring.measures import Sheet, mark
from support.published import official, published, row, states_several_answers


@pytest.fixture(scope="module")
def tasks(sample_release):
    """The rows of one config of each task."""
    release = Release.open(sample_release)
    configs = {config.task: config for config in map(release.config, release.config_names(subsets=False))}
    return {task: list(release.rows(config.name, columns=[*COLUMNS, "target"])) for task, config in configs.items()}


def test_empty_replies_score_nothing_on_every_task(tasks):
    for task, rows in tasks.items():
        sheet = Sheet(mark(one, grade(one, "")) for one in rows)
        assert (task, sheet.score(), sheet.unanswered()) == (task, 0, len(rows))


def test_every_target_scores_full_marks(tasks):
    """Charts are slow to run: tests/extras has them."""
    rows = [one for some in tasks.values() for one in some if read_meta(one)["metric"] != "chart"]
    grades = grade_many(((one, one["target"]) for one in rows), run_code=True)
    assert [one["id"] for one, result in zip(rows, grades, strict=True) if not result.correct] == []


def test_a_copy_of_the_prompt_is_no_answer(tasks):
    rows = [one for some in tasks.values() for one in some if read_meta(one)["metric"] not in CODE_METRICS]
    assert [one["id"] for one in rows if grade(one, one["text"]).extracted is not None] == []


def test_many_grades_keep_their_order():
    program = row("python", "", tests=["assert f() == 1"])
    replies = [(program, "def f(): return 1"), (row("number", "2"), "3"), (program, ""), (row("number", "2"), "2")]
    assert [result.score for result in grade_many(replies, run_code=True)] == [1, 0, 0, 1]
    assert [result.score for result in grade_many(replies)] == [None, 0, 0, 1]


def test_meta_may_be_parsed_and_a_response_may_be_none():
    one = row("number", "2")
    assert grade({**one, "meta": json.loads(one["meta"])}, "2").score == 1
    assert grade(one, None).score == 0


@pytest.mark.parametrize(
    "one, response, message",
    [
        ({"answer": "2"}, "2", "not a PixelWorld row"),
        ({"answer": "2", "meta": "{"}, "2", "not a PixelWorld row"),
        (row("bleu", "2"), "2", "unknown metric 'bleu'"),
        (row("number", "2"), ["2"], "not list"),
        (row("exact", "", unlabelled=True), "2", "--answer-column"),
        (row("python", ""), "2", "needs assertions"),
    ],
)
def test_bad_input_is_named(one, response, message):
    with pytest.raises(UsageError, match=message):
        grade(one, response)


@pytest.mark.parametrize(
    "reply, rate", [("one  two\nsix", 0), ("```\none two six\n```", 0), ("One two six", 1 / 11), ("", 1), ("z" * 22, 2)]
)
def test_a_transcript_is_graded_by_its_character_errors(reply, rate):
    one = row("label", "yes", text="one two six", measure="matthews")
    figures = Sheet([mark(one, grade_transcript(one, reply))]).figures()
    assert figures == pytest.approx({"score": max(0, 1 - rate), "cer": rate})


def as_published(result):
    return result.metrics.get("official", result.score)


@pytest.mark.parametrize("name", ["mmlu_pro", "mmmu_pro", "gsm8k", "tablebench", "mathvista"])
def test_agreement_with_official_verdicts(shared_data, name):
    agreed = [
        as_published(grade(one, record["response"])) == pytest.approx(official(record), abs=1e-4)
        for record, one in published(shared_data, name)
        if not ("chart_type" in record["extra"] or record["extra"].get("rule") == "last_letter")
        and not states_several_answers(record)
    ]
    print(f"{name}: {sum(agreed)} of {len(agreed)}")
    # MathVista's verdicts come from a model judge, which also credits replies that choose nothing.
    assert sum(agreed) / len(agreed) >= (0.93 if name == "mathvista" else 0.97)


def test_agreement_with_tablebenchs_leaderboard(shared_data):
    records = [record for record, _ in published(shared_data, "tablebench") if "chart_type" not in record["extra"]]
    agreed = [
        grade(row("tablebench", one["gold"], qsubtype=one["extra"]["qsubtype"]), one["response"]).metrics["official"]
        == pytest.approx(one["extra"]["score_2025"], abs=1e-4)
        for one in records
    ]
    print(f"tablebench, leaderboard: {sum(agreed)} of {len(agreed)}")
    assert sum(agreed) / len(agreed) >= 0.99


@pytest.mark.parametrize("name", ["squad_v2", "cruxeval"])
def test_agreement_on_bare_answers(shared_data, name):
    """BERT abstains with an empty answer, and our prompt asks for a word."""
    pairs = [
        (grade(one, said["response"] or "unanswerable"), official(said)) for said, one in published(shared_data, name)
    ]
    ours = sum(result.score == pytest.approx(wanted, abs=1e-4) for result, wanted in pairs)
    theirs = sum(as_published(result) == pytest.approx(wanted, abs=1e-4) for result, wanted in pairs)
    print(f"{name}: {ours} by the score and {theirs} by the official figure, of {len(pairs)}")
    assert min(ours, theirs) / len(pairs) >= 0.98


def test_every_docvqa_score_is_reproduced(shared_data):
    records, rows = zip(*published(shared_data, "docvqa"), strict=True)
    grades = [grade(one, record["response"]) for record, one in zip(records, rows, strict=True)]
    assert list(map(as_published, grades)) == pytest.approx(list(map(official, records)), abs=1e-6)
    figures = Sheet(map(mark, rows, grades)).figures()
    assert (round(figures["recipe_anls"], 4), round(figures["recipe_acc"], 2)) == (0.6446, 58.21)
