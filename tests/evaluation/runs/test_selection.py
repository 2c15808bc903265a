import pytest

from pixelworld.errors import UsageError
from pixelworld.evaluation.runs.selection import find_configs
from pixelworld.progress import collected_notes
from pixelworld.release.reader import Release
from support import runs

quiz, evaluate, no_charts = runs.quiz, runs.evaluate, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")


def test_a_group_stands_for_its_tasks_in_the_release(cli, tmp_path):
    cli("render", "--tasks", "gsm8k", "--source", "sample", "--limit", 1, "--workers", 1, "--out", tmp_path)
    release = Release.open(tmp_path)
    assert [config.name for config in find_configs(release, ["paper", "gsm8k_peap"])] == ["gsm8k_text", "gsm8k_peap"]
    with pytest.raises(UsageError, match="pixel_reasoner"):
        find_configs(release, ["pixel_reasoner"])


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("sums_*peap", dict.fromkeys(("sums_peap", "sums_cot_peap", "sums_clean_peap"), ("odd", "even"))),
        ("*_odd_text", {"sums_text": ("odd",)}),
        ("[cd]*s_sem?", {"clips_semi": ("main",), "dots_semi": ("main",)}),
    ],
)
def test_a_pattern_stands_for_the_configs_that_it_matches(quiz, pattern, expected):
    found = find_configs(Release.open(quiz), [pattern])
    assert {one.name: set(one.subsets) for one in found} == {name: set(parts) for name, parts in expected.items()}


def test_a_pattern_without_a_match_is_refused(quiz):
    with pytest.raises(UsageError, match="matches 'arc_"):
        find_configs(Release.open(quiz), ["arc_*"])


def test_the_variants_that_a_task_name_leaves_out_are_named(quiz):
    release = Release.open(quiz)

    def notes(*names):
        with collected_notes() as said:
            find_configs(release, names)
        return said

    [note] = notes("sums", "sums_cot_text", "dots_semi")
    assert "sums_clean_peap" in note and "sums_cot_peap" in note and "sums_cot_text" not in note
    assert notes("sums_peap") == notes("sums_*") == []


@pytest.mark.parametrize(
    ("options", "name", "expected"),
    [
        (["--style=clean"], "sums", {"sums_text", "sums_clean_peap"}),
        (["--style=clean"], "sums_odd", {"sums_text", "sums_clean_peap"}),
        (["--prompt=cot"], "sums", {"sums_cot_text", "sums_cot_peap"}),
        (["--prompt=cot", "--style=clean"], "sums_cot", {"sums_cot_text", "sums_cot_clean_peap"}),
    ],
)
def test_a_bare_name_reaches_pixels_that_are_only_a_variant(evaluate, quiz, tmp_path, options, name, expected):
    runs.render(quiz.with_name("quiz-source") / "tasks.py", tmp_path / "release", "--limit=1", *options)
    done = evaluate(lambda call: "1", name, release=tmp_path / "release")
    assert done.returncode == 0 and {one["config"] for one in runs.read_report(tmp_path / "run")["results"]} == expected
