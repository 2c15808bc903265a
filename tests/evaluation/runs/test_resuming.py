import json
import shutil

import pytest

from pixelworld.release.reader import DamagedShardError, Release
from support import runs
from support.runs import SUMS, read_lines

quiz, evaluate, no_charts = runs.quiz, runs.evaluate, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")


@pytest.fixture
def copy(quiz, tmp_path):
    return shutil.copytree(quiz, tmp_path / "copy")


def damage(root):
    """Zeroes some bytes inside a page of sums_odd_peap, which Parquet does not notice. Returns the repair."""
    path = root / Release.open(root).config("sums_odd_peap").shards()[0].path
    sound = path.read_bytes()
    page = list(Release.open(root).rows("sums_odd_peap"))[5]["images"][0]["bytes"]
    at = sound.index(page[200:232])
    path.write_bytes(sound[:at] + bytes(32) + sound[at + 32 :])
    return lambda: path.write_bytes(sound)


def test_a_checked_release_notices_damage_even_after_a_first_reading(copy):
    release = Release.open(copy).checked()
    assert len(list(release.rows("sums_odd_peap"))) == SUMS
    damage(copy)
    assert len(list(Release.open(copy).rows("sums_odd_peap"))) == SUMS
    with pytest.raises(DamagedShardError, match="SHA-256"):
        list(release.rows("sums_odd_peap"))


def test_a_damaged_shard_stops_the_run_before_anything_is_asked(evaluate, copy):
    damage(copy)
    done = evaluate(lambda call: "1", "sums", release=copy)
    assert (done.returncode, done.calls) == (1, []) and "is damaged" in done.stderr and "Delete it" in done.stderr


def test_a_reply_to_a_page_that_was_damaged_after_the_check_is_asked_again(evaluate, copy, tmp_path, monkeypatch):
    repair = damage(copy)
    with monkeypatch.context() as patch:
        patch.setattr(Release, "check", lambda self, shard: None)
        evaluate(lambda call: "old", "sums_odd_peap", release=copy)
    repair()
    done = evaluate(lambda call: "new", "sums_odd_peap", release=copy)
    replies = read_lines(tmp_path / "run" / "sums_peap" / "replies.jsonl")
    assert [reply["response"] for reply in replies] == ["old"] * (SUMS - 1) + ["new"] and "damaged" in done.stderr


@pytest.mark.parametrize(("format_1", "asked_again"), [(True, SUMS), (False, 0)])
def test_damage_costs_only_the_replies_that_cannot_be_checked(evaluate, copy, tmp_path, format_1, asked_again):
    evaluate(lambda call: "1", "sums_peap", release=copy)
    path = tmp_path / "run" / "sums_peap" / "replies.jsonl"
    if format_1:
        old = [{key: one[key] for key in ("id", "response", "seconds")} for one in read_lines(path)]
        path.write_text("".join(json.dumps(one) + "\n" for one in old))
    repair = damage(copy)
    assert ("are dropped" in evaluate(lambda call: "1", "sums_peap", release=copy).stderr) == format_1
    repair()
    assert len(evaluate(lambda call: "1", "sums_peap", release=copy).calls) == asked_again
