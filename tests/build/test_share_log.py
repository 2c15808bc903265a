"""The log that each share leaves."""

import pytest

from support.builds import Toy


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def log(toy, index=0):
    return (toy.out / f".pixelworld/logs/shard-{index}-of-2.log").read_text()


def test_each_share_logs_its_own_shards_and_a_repeat_appends(cli, toy):
    for index in (0, 1, 0):
        assert f"shard-{index}-of-2.log" in cli(*toy.arguments("--shard", f"{index}/2", "--workers", 1)).stdout
    assert "Built 0 shards" in cli(*toy.arguments()).stdout
    for shard in toy.release.manifest.shards():
        assert sum(f"Built {shard.path}: {shard.rows} rows" in log(toy, index) for index in (0, 1)) == 1
    assert [log(toy, index).count("Finished with status 0") for index in (0, 1)] == [2, 1]


def test_a_share_that_fails_logs_the_cause(toy):
    toy.file("red-test").unlink()
    toy.build(shard=(0, 2))
    assert "Not built: toy:" in log(toy) and "red-test.jsonl" in log(toy) and "status 3" in log(toy)


def test_an_interrupted_share_logs_what_it_had_done(toy):
    def interrupt(label, done, total):
        if label == "images" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        toy.build(shard=(0, 2), progress=interrupt, workers=1)
    assert log(toy).count(" Built ") == 1 and "KeyboardInterrupt" in log(toy).splitlines()[-1]


@pytest.mark.parametrize("flags", [["--dry-run"], ["--set", "name=cot"]])
def test_a_share_that_never_starts_writes_nothing(cli, toy, flags):
    cli(*toy.arguments("--shard", "0/2", *flags))
    assert not toy.out.exists()
