import pytest

from pixelworld.errors import UsageError
from pixelworld.evaluation.runs.selection import find_configs, variants_left_out
from pixelworld.release.reader import Release
from support import runs

quiz = runs.quiz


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
        return variants_left_out(release, names, find_configs(release, names))

    [note] = notes("sums", "sums_cot_text", "dots_semi")
    assert "sums_clean_peap" in note and "sums_cot_peap" in note and "sums_cot_text" not in note
    assert notes("sums_peap") == notes("sums_*") == []
