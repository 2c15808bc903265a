import pytest

from pixelworld.errors import UsageError
from pixelworld.evaluation.runs.selection import find_configs
from pixelworld.release.reader import Release


def test_a_group_stands_for_its_tasks_in_the_release(cli, tmp_path):
    cli("render", "--tasks", "gsm8k", "--source", "sample", "--limit", 1, "--workers", 1, "--out", tmp_path)
    release = Release.open(tmp_path)
    assert [config.name for config in find_configs(release, ["paper", "gsm8k_peap"])] == ["gsm8k_text", "gsm8k_peap"]
    with pytest.raises(UsageError, match="pixel_reasoner"):
        find_configs(release, ["pixel_reasoner"])
