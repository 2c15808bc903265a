import random

import pytest

from pixelworld.errors import SourceError
from pixelworld.tasks import reading
from pixelworld.tasks.base import Part
from pixelworld.tasks.multimodal import join
from pixelworld.tasks.multimodal.join import JoinReader
from pixelworld.tasks.sources.fetching import open_source
from support.task_data import REPO, make_task, write

READER = JoinReader(
    left=Part(files=["left/*.parquet"], columns=["id"]),
    right=Part(files=["right/*.parquet"], columns=["id", "picture"], where={"wanted": True}),
    key="id",
)
PART = READER.part(source_split="test", expected=120)
TASK = make_task(parts=[PART], reader=READER)


def fetch(root, left, right, limit=None):
    for number, keys in enumerate((left[:50], left[50:])):
        write(root / REPO / f"left/{number}.parquet", [{"id": key} for key in keys], row_group_size=20)
    rows = [{"id": key, "wanted": wanted, "picture": f"{key} {wanted}"} for key in right for wanted in (False, True)]
    for number, records in enumerate((rows[:75], rows[75:])):
        write(root / REPO / f"right/{number}.parquet", records, row_group_size=20)
    return open_source(root).fetch(TASK, PART, limit)


@pytest.mark.parametrize("order", [range(120), range(119, -1, -1), random.Random(0).sample(range(130), 130)])
def test_any_slice_is_paired_by_key(tmp_path, order):
    files = fetch(tmp_path, range(120), order, limit=1)
    assert reading.count(TASK, PART, files) == 120
    for start, stop in ((0, 120), (48, 53), (119, 200), (7, 7)):
        found = [(row, record["partner"]["picture"]) for row, record in READER.take(files, PART, range(start, stop))]
        assert found == [(str(key), f"{key} True") for key in range(start, min(stop, 120))]


def test_sides_in_the_same_order_are_read_once(tmp_path, monkeypatch):
    files, passes = fetch(tmp_path, range(120), range(120)), []

    def spy(files, part, *indices):
        passes.append(part.columns)
        return reading.file_records(files, part, *indices)

    monkeypatch.setattr(join, "file_records", spy)
    assert len(list(READER.take(files, PART, range(30, 120, 3)))) == 30
    assert passes.count(["id", "picture"]) == 1


@pytest.mark.parametrize(
    ("right", "message"),
    [(range(2, 120), "no partner for 2 of the rows .* id 0"), ([*range(120), 7], "holds id 7 twice")],
)
def test_a_lone_or_repeated_key_is_named_before_any_row_is_read(tmp_path, right, message):
    with pytest.raises(SourceError, match=message):
        fetch(tmp_path, range(120), right)
