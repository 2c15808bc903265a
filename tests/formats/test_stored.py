"""Each folder here was written by the first version of its format. They must open for ever: never rewrite one."""

import re
import shutil
from pathlib import Path

import pytest

from pixelworld import grade
from pixelworld.release.reader import Release


@pytest.fixture(params=sorted(Path(__file__).parent.glob("v*")), ids=lambda path: path.name)
def stored(request, tmp_path):
    return Path(shutil.copytree(request.param, tmp_path / "stored"))


def test_a_stored_release_opens_whole(cli, stored):
    assert cli("verify", stored / "release").returncode == 0
    rows = list(Release.open(stored / "release").rows("gsm8k_clean_peap"))
    assert [(len(row["images"]), grade(row, row["target"]).score) for row in rows] == [(1, 1), (1, 1)]


def test_a_stored_run_is_reported_whole(cli, stored):
    done = cli("report", stored / "run", "--release", stored / "release")
    assert done.returncode == 0 and re.search(r"text -> clean_peap +2 +100.0 +50.0 +-50.0", done.stdout)
