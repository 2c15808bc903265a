"""Published programs and upstream's reference solutions, all run in the sandbox."""

from pixelworld.release.reader import Release
from pixelworld.scoring.grading import grade_many, read_meta
from pixelworld.tasks.registry import TASKS
from pixelworld.tasks.sources.fetching import open_source
from support.published import official, published, source_rows


def agreement(pairs):
    grades = grade_many(((row, record["response"]) for record, row in pairs), run_code=True)
    agreed = [result.score == official(record) for (record, _), result in zip(pairs, grades, strict=True)]
    print(f"{sum(agreed)} of {len(agreed)}")
    return sum(agreed) / len(agreed)


def test_mbpp(shared_data):
    flags = ("needs_typing_import", "some_block_passes")
    pairs = [pair for pair in published(shared_data, "mbpp") if not any(pair[0]["extra"][flag] for flag in flags)]
    assert agreement(pairs) >= 0.98


def test_charts(shared_data, request):
    pairs = [pair for pair in published(shared_data, "tablebench") if pair[0]["extra"].get("rerun_agrees")]
    # Each takes over a second, so all are run only where this file is asked for by name.
    named = any("test_code_agreement" in argument for argument in request.config.args)
    assert agreement(pairs if named else pairs[::10]) >= 0.9


def test_chart_targets_score_full_marks(sample_release):
    rows = list(Release.open(sample_release).rows("tablebench_visualization_text"))
    assert [result.score for result in grade_many(((row, row["target"]) for row in rows), True)] == [1] * len(rows)


def test_every_humaneval_solution_passes_whole_or_as_a_body(shared_data):
    rows = list(source_rows(open_source(shared_data / "hub"), TASKS["humaneval"], "direct"))
    bodies = [row["answer"].removeprefix(read_meta(row)["stub"].strip("\n")) for row in rows]
    replies = [*((row, row["target"]) for row in rows), *zip(rows, bodies, strict=True)]
    assert not any(f"def {read_meta(row)['entry_point']}(" in body for row, body in zip(rows, bodies, strict=True))
    assert [result.score for result in grade_many(replies, run_code=True)] == [1] * 2 * 164


def test_published_humaneval_programs_keep_their_verdicts(shared_data):
    rows = source_rows(open_source(shared_data / "hub"), TASKS["humaneval"], "direct")
    by_number = {row["id"].rpartition("/")[2]: row for row in rows}
    records = [record for record, _ in published(shared_data, "humaneval")]
    replies = ((by_number[one["source_id"].removeprefix("HumanEval/")], one["response"]) for one in records)
    scores = [result.score for result in grade_many(replies, run_code=True)]
    assert scores == [one["extra"]["pixelworld_score"] for one in records]
