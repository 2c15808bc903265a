"""The plan's sizes against those of the build."""

import pytest

from pixelworld import render
from support.builds import Toy, record


def ratio(report):
    written = sum(shard.bytes for config in report.configs for shard in config.shards())
    return sum(task.output_bytes for task in report.plan.tasks) / written


@pytest.mark.parametrize("task", ["mmmu_pro", "gsm8k"])
def test_real_rows_are_estimated_within_a_fifth(shared_data, tmp_path, task):
    assert 0.8 < ratio(render(task, source=shared_data / "hub", out=tmp_path, limit=20, workers=1)) < 1.2


def test_the_estimate_follows_the_rows_and_then_the_release(tmp_path):
    toy = Toy(tmp_path)
    toy.write("red-test", [record(f"r{n}", f"Question {n} is long. " * 60) for n in range(18)])
    flags = {"subsets": {"toy": ["red"]}, "workers": 1}
    assert 0.7 < ratio(toy.build(**flags)) < 1.3
    assert ratio(toy.build(**flags)) == pytest.approx(1, abs=0.001)
